//! From scene files to the models, placements and regions of a level.

mod gltf;
mod obj;

use crate::{Options, SourceKind, named, read_text};
use anyhow::{Context, Result, ensure};
use glam::{Affine3A, Vec3, Vec3Swizzles};
use gridrealm_spatial::built::Shape;
use gridrealm_spatial::collision::{gather_triangles, transform_triangle};
use gridrealm_spatial::coords::{GRID_SIZE, HALF_MAP, MAX_COORDINATE};
use gridrealm_spatial::regions::{Region, RegionKind};
use gridrealm_spatial::terrain::LiquidKind;
use gridrealm_spatial::{Bounds, GridCoord, read_file};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// In all, with each instance counted.
const MAX_TRIANGLES: usize = 50_000_000;
/// A smaller mesh is copied for each instance, which is faster to query than a model of its own.
const SHARE_FROM_TRIANGLES: usize = 32;
const MAX_HEIGHT: f32 = 5000.0;

type Triangle = [Vec3; 3];

#[derive(Default)]
struct Scene {
    shapes: Vec<Shape>,
    instances: Vec<Instance>,
}

struct Instance {
    name: String,
    shape: usize,
    transform: Affine3A,
}

/// A mesh and everywhere that it stands.
pub struct Part {
    pub triangles: Vec<Triangle>,
    pub places: Vec<Affine3A>,
}

#[derive(Default)]
pub struct Level {
    shared: Vec<Part>,
    /// In the world.
    loose: Vec<Triangle>,
    triangle_count: usize,
    pub regions: Vec<Region>,
    pub warnings: Vec<String>,
}

/// `area:Mill_Pond.001` is the area Mill Pond. The colon keeps a `water_tower` solid.
fn region_kind(name: &str) -> Option<RegionKind> {
    let is_copy_number = |ending: &str| ending.len() == 3 && ending.bytes().all(|byte| byte.is_ascii_digit());
    let name = name.rsplit_once('.').filter(|(_, ending)| is_copy_number(ending)).map_or(name, |(name, _)| name);
    let (class, label) = name.split_once(':').unwrap_or((name, ""));
    let label = label.replace('_', " ").trim().to_owned();
    Some(match class.trim().to_lowercase().as_str() {
        "area" if !label.is_empty() => RegionKind::Area(label),
        "zone" if !label.is_empty() => RegionKind::Zone(label),
        "water" => RegionKind::Liquid(LiquidKind::Water),
        "magma" => RegionKind::Liquid(LiquidKind::Magma),
        "slime" => RegionKind::Liquid(LiquidKind::Slime),
        _ => return None,
    })
}

fn region(kind: RegionKind, triangles: &[Triangle]) -> Region {
    let bounds = Bounds::of(triangles.iter().flatten().copied());
    let outlines =
        triangles.iter().map(|corners| corners.map(Vec3::xy)).filter(|&[a, b, c]| (b - a).perp_dot(c - a) != 0.0);
    // A flat shape marks all that is over and under it. A box marks what stands in it or on its floor.
    let is_column = bounds.size().z < 0.01 && !matches!(kind, RegionKind::Liquid(_));
    let (bottom, top) = if is_column { (f32::MIN, f32::MAX) } else { (bounds.min.z - 0.5, bounds.max.z) };
    Region { kind, outlines: outlines.map(Vec::from).collect(), bottom, top }
}

/// Equal corners are stored once.
pub fn to_shape(triangles: &[Triangle]) -> Shape {
    let (mut vertices, mut index_of) = (Vec::new(), HashMap::new());
    let mut index = |vertex: Vec3| {
        *index_of.entry(vertex.to_array().map(f32::to_bits)).or_insert_with(|| {
            vertices.push(vertex);
            vertices.len() as u32 - 1
        })
    };
    Shape { triangles: triangles.iter().map(|corners| corners.map(&mut index)).collect(), vertices }
}

impl Part {
    pub fn placed(&self, place: &Affine3A) -> impl Iterator<Item = Triangle> {
        self.triangles.iter().map(move |&corners| transform_triangle(place, corners))
    }
}

impl Level {
    pub fn has_models(&self) -> bool {
        !self.shared.is_empty() || !self.loose.is_empty()
    }

    pub fn add(&mut self, path: &Path, options: &Options) -> Result<()> {
        let scene = match SourceKind::of(path) {
            Some(SourceKind::Obj) => obj::parse(&read_text(path)?.replace('\r', "\n")),
            _ => gltf::parse(&read_file(path)?, path.parent().unwrap_or(path)),
        };
        let flat = named(path, scene.and_then(|scene| self.add_scene(scene, options.to_world())))?;
        self.warnings
            .extend((flat > 0).then(|| format!("{}: triangles with no area were left out: {flat}", path.display())));
        Ok(())
    }

    /// Gives the number of triangles that have no area.
    fn add_scene(&mut self, Scene { shapes, instances }: Scene, to_world: Affine3A) -> Result<usize> {
        let mut uses: Vec<Vec<Instance>> = shapes.iter().map(|_| Vec::new()).collect();
        instances.into_iter().for_each(|instance| uses[instance.shape].push(instance));
        let (mut flat, count_before) = (0, self.triangle_count);
        for (mut shape, instances) in
            shapes.into_iter().zip(uses).filter(|(it, uses)| !it.triangles.is_empty() && !uses.is_empty())
        {
            let object = format!("the object {:?}", instances[0].name);
            // A scene in millimetres has numbers past what a model may hold. A power of two changes no digit.
            let reach = Bounds::of(shape.vertices.iter().map(|it| it.abs())).max.max_element();
            let unit = if (MAX_COORDINATE..1e12).contains(&reach) {
                (reach / MAX_COORDINATE).log2().ceil().exp2()
            } else {
                1.0
            };
            shape.vertices.iter_mut().for_each(|vertex| *vertex /= unit);
            let mut part = Part {
                triangles: gather_triangles(&shape.vertices, &shape.triangles).context(object.clone())?,
                places: Vec::new(),
            };
            part.triangles.retain(|&[a, b, c]| (b - a).cross(c - a) != Vec3::ZERO);
            ensure!(!part.triangles.is_empty(), "{object}: all its triangles are degenerate, with no area");
            flat += shape.triangles.len() - part.triangles.len();
            self.triangle_count += part.triangles.len() * instances.len();
            ensure!(
                self.triangle_count <= MAX_TRIANGLES,
                "has over {MAX_TRIANGLES} triangles, with each instance counted"
            );
            let corners = Bounds::of(part.triangles.iter().flatten().copied()).corners();
            for Instance { name, transform, .. } in instances {
                let place = to_world * transform * Affine3A::from_scale(Vec3::splat(unit));
                let is_on_map = |corner: &Vec3| corner.abs().cmplt(Vec3::new(HALF_MAP, HALF_MAP, MAX_HEIGHT)).all();
                if let Some(corner) = corners.iter().map(|&it| place.transform_point3(it)).find(|it| !is_on_map(it)) {
                    anyhow::bail!(
                        "the object {name:?} reaches {corner}, and a map ends at {HALF_MAP:.0} yards across and {MAX_HEIGHT} up; check --scale"
                    );
                }
                match region_kind(&name) {
                    Some(kind) => self.regions.push(region(kind, &part.placed(&place).collect::<Vec<_>>())),
                    None if place.matrix3.inverse_or_zero() == glam::Mat3A::ZERO => {
                        anyhow::bail!("the object {name:?} is scaled to nothing")
                    }
                    None => part.places.push(place),
                }
            }
            if part.places.len() > 1 && part.triangles.len() >= SHARE_FROM_TRIANGLES {
                self.shared.push(part);
            } else {
                self.loose.extend(part.places.iter().flat_map(|place| part.placed(place)));
            }
        }
        ensure!(self.triangle_count > count_before, "has no triangles");
        Ok(flat)
    }

    pub fn merged(&self) -> Shape {
        let shared = self.shared.iter().flat_map(|part| part.places.iter().flat_map(|place| part.placed(place)));
        to_shape(&shared.chain(self.loose.iter().copied()).collect::<Vec<_>>())
    }

    /// What is not shared becomes one model, or in a large level one for each grid.
    pub fn take_parts(&mut self) -> Vec<Part> {
        let is_small = Bounds::of(self.loose.iter().flatten().copied()).size().xy().max_element() <= GRID_SIZE as f32;
        let mut by_grid = BTreeMap::<_, Vec<_>>::new();
        for corners in std::mem::take(&mut self.loose) {
            by_grid
                .entry((!is_small).then(|| GridCoord::of(Bounds::of(corners).centre().xy())))
                .or_default()
                .push(corners);
        }
        let loose = by_grid.into_values().map(|triangles| Part { triangles, places: vec![Affine3A::IDENTITY] });
        loose.chain(std::mem::take(&mut self.shared)).collect()
    }
}
