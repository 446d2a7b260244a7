//! Wavefront OBJ. Only positions, faces and the names of objects are read.

use super::{Instance, Scene};
use anyhow::{Result, anyhow};
use glam::{Affine3A, Vec3};
use gridrealm_spatial::bounds::sides;
use gridrealm_spatial::built::Shape;

pub fn parse(text: &str) -> Result<Scene> {
    let options = tobj::LoadOptions { ignore_lines: true, ignore_points: true, ..Default::default() };
    let (models, _materials) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))
        .map_err(|error| anyhow!("is not an OBJ file, or is cut off or damaged: {error}"))?;
    let mut scene = Scene::default();
    for tobj::Model { name, mesh } in models {
        let vertices: Vec<_> = mesh.positions.as_chunks().0.iter().copied().map(Vec3::from_array).collect();
        let (mut triangles, mut rest) = (Vec::new(), &mesh.indices[..]);
        // The list of sizes is empty if all are triangles.
        let mut sizes = mesh.face_arities.iter().map(|&size| size as usize).chain(std::iter::repeat(3));
        while let Some(face) = sizes.next().and_then(|size| rest.split_off(..size)) {
            triangulate(face, &vertices, &mut triangles);
        }
        scene.instances.push(Instance { name, shape: scene.shapes.len(), transform: Affine3A::IDENTITY });
        scene.shapes.push(Shape { vertices, triangles });
    }
    Ok(scene)
}

/// Editors export concave faces, such as a floor round a stairwell, which a fan would fill in.
fn triangulate(face: &[u32], vertices: &[Vec3], triangles: &mut Vec<[u32; 3]>) {
    let corners = || face.iter().map(|&index| vertices[index as usize] - vertices[face[0] as usize]);
    let normal = Some(face)
        .filter(|face| face.len() > 3)
        .and_then(|_| sides(&corners().collect::<Vec<_>>()).map(|(a, b)| a.cross(b)).sum::<Vec3>().try_normalize());
    let Some(normal) = normal else {
        return triangles.extend(face.windows(2).skip(1).map(|pair| [face[0], pair[0], pair[1]]));
    };
    let ((u, v), mut ears) = (normal.any_orthonormal_pair(), Vec::<u32>::new());
    earcut::Earcut::new().earcut(corners().map(|corner| [corner.dot(u), corner.dot(v)]), &[], &mut ears);
    for ear in ears.as_chunks::<3>().0 {
        let [a, b, c] = ear.map(|corner| face[corner as usize]);
        let [at_a, at_b, at_c] = [a, b, c].map(|index| vertices[index as usize]);
        triangles.push(if (at_b - at_a).cross(at_c - at_a).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] });
    }
}
