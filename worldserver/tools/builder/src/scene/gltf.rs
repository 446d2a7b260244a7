//! glTF 2.0, as text or binary. Only the geometry of the default scene is read, so no image need be there.

use super::{Instance, MAX_TRIANGLES, Scene};
use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use glam::{Affine3A, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gridrealm_spatial::built::Shape;
use gridrealm_spatial::read_file;
use std::path::Path;

/// Each changes the geometry, which without it would be read wrongly or not at all.
const UNREAD: [&str; 5] =
    ["draco_mesh_compression", "meshopt_compression", "mesh_quantization", "mesh_gpu_instancing", "accessor_float64"];

pub fn parse(file: &[u8], folder: &Path) -> Result<Scene> {
    let unreadable = |error| anyhow!("is not a glTF file, or is cut off or damaged: {error}");
    let is_whole = file.get(8..12).is_some_and(|length| length == (file.len() as u32).to_le_bytes());
    ensure!(is_whole || !file.starts_with(b"glTF"), "is cut off or damaged: it is not as long as its header says");
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let gltf::Gltf { document, mut blob } = gltf::Gltf::from_slice_without_validation(file).map_err(unreadable)?;
    let document = gltf::Document::from_json(geometry_of(document.into_json())?).map_err(unreadable)?;
    let load = |buffer: gltf::Buffer| match buffer.source() {
        gltf::buffer::Source::Bin => blob.take().context("lacks its binary part"),
        gltf::buffer::Source::Uri(uri) => {
            match uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
                Some((_, data)) => base64::prelude::BASE64_STANDARD.decode(data).context("has a damaged buffer"),
                None => Ok(read_file(&folder.join(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy()))?),
            }
        }
    };
    let buffers = document.buffers().map(load).collect::<Result<Vec<_>>>()?;
    let mut room = MAX_TRIANGLES;
    let shape = |mesh: gltf::Mesh| {
        shape(&mesh, &buffers, &mut room)
            .with_context(|| format!("mesh {} {}", mesh.index(), mesh.name().unwrap_or("")))
    };
    let mut scene = Scene { shapes: document.meshes().map(shape).collect::<Result<_>>()?, instances: Vec::new() };

    let roots = document.default_scene().or_else(|| document.scenes().next()).context("has no scene")?.nodes();
    let mut waiting: Vec<_> = roots.map(|node| (node, Affine3A::IDENTITY)).collect();
    let mut is_seen = vec![false; document.nodes().len()];
    while let Some((node, parent)) = waiting.pop() {
        ensure!(
            !std::mem::replace(&mut is_seen[node.index()], true),
            "node {} has two parents, or is its own",
            node.index()
        );
        let transform = parent * Affine3A::from_mat4(Mat4::from_cols_array_2d(&node.transform().matrix()));
        if let Some(mesh) = node.mesh() {
            let name = node.name().or(mesh.name()).map_or_else(|| format!("node {}", node.index()), String::from);
            scene.instances.push(Instance { name, shape: mesh.index(), transform });
        }
        waiting.extend(node.children().map(|child| (child, transform)));
    }
    Ok(scene)
}

/// Without its materials, whose extensions are of no concern here.
fn geometry_of(mut json: gltf::json::Root) -> Result<gltf::json::Root> {
    let mut extensions =
        json.extensions_required.iter().chain(json.extensions_used.iter().filter(|it| it.ends_with("instancing")));
    if let Some(extension) = extensions.find(|name| UNREAD.iter().any(|unread| name.ends_with(unread))) {
        bail!("uses {extension}, which is not read; export it again without that");
    }
    (json.materials, json.textures, json.images, json.animations, json.extensions_required) = Default::default();
    for primitive in json.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.material = None;
        // The library's own check looks these up before it has checked them.
        ensure!(
            primitive.attributes.values().all(|it| it.value() < json.accessors.len()),
            "names an accessor that it does not have"
        );
    }
    Ok(json)
}

/// The library trusts what an accessor says of itself.
fn check(accessor: &gltf::Accessor, buffers: &[Vec<u8>]) -> Result<()> {
    let view =
        accessor.view().filter(|_| accessor.sparse().is_none()).context("has a sparse accessor, which is not read")?;
    let (stride, count) = (view.stride().unwrap_or(accessor.size()), accessor.count());
    let end = stride
        .saturating_mul(count.saturating_sub(1))
        .saturating_add(accessor.offset())
        .saturating_add(accessor.size());
    let is_in_buffer = view.offset().saturating_add(view.length()) <= buffers[view.buffer().index()].len();
    ensure!(
        count > 0 && stride >= accessor.size() && end <= view.length() && is_in_buffer,
        "is cut off or damaged: accessor {} counts {count} elements, and its buffer does not hold them",
        accessor.index()
    );
    Ok(())
}

/// `room` is how many more triangles and vertices the file may have.
fn shape(mesh: &gltf::Mesh, buffers: &[Vec<u8>], room: &mut usize) -> Result<Shape> {
    let mut shape = Shape::default();
    for primitive in
        mesh.primitives().filter(|it| matches!(it.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
    {
        let Some(positions) = primitive.get(&gltf::Semantic::Positions) else { continue };
        ensure!(
            (positions.data_type(), positions.dimensions()) == (DataType::F32, Dimensions::Vec3),
            "has positions that are not three floats"
        );
        let is_index = |it: gltf::Accessor| {
            it.dimensions() == Dimensions::Scalar
                && matches!(it.data_type(), DataType::U8 | DataType::U16 | DataType::U32)
        };
        ensure!(primitive.indices().is_none_or(is_index), "has indices that are not whole numbers");
        primitive.indices().iter().chain([&positions]).try_for_each(|accessor| check(accessor, buffers))?;
        let size = positions.count().max(primitive.indices().map_or(0, |it| it.count())) / 3;
        *room = room.checked_sub(size).with_context(|| format!("takes the file over {MAX_TRIANGLES} triangles"))?;

        let (reader, first) = (primitive.reader(|buffer| Some(&buffers[buffer.index()])), shape.vertices.len() as u32);
        shape.vertices.extend(reader.read_positions().into_iter().flatten().map(Vec3::from_array));
        let indices: Vec<_> =
            reader.read_indices().map_or_else(|| (0..positions.count() as u32).collect(), |it| it.into_u32().collect());
        ensure!(indices.iter().all(|&index| (index as usize) < positions.count()), "has an index past its last vertex");
        let count =
            if primitive.mode() == Mode::Triangles { indices.len() / 3 } else { indices.len().saturating_sub(2) };
        let corners = |index: usize| match primitive.mode() {
            Mode::TriangleStrip => [index, index + 1 + index % 2, index + 2 - index % 2],
            Mode::TriangleFan => [0, index + 1, index + 2],
            _ => [3 * index, 3 * index + 1, 3 * index + 2],
        };
        shape.triangles.extend((0..count).map(|index| corners(index).map(|corner| first + indices[corner])));
    }
    Ok(shape)
}
