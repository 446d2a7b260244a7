//! The navmesh of one cell, by Recast's voxels. Recast has y up: its (x, y, z) is our (y, z, x). It works from the
//! cell's corner, which keeps precision far from the origin.

use super::holes::open_holes;
use super::{Pool, Warn, is_walkable};
use crate::Agent;
use anyhow::Result;
use glam::{Vec2, Vec3, Vec3Swizzles};
use gridrealm_spatial::Bounds;
use gridrealm_spatial::bounds::encloses;
use gridrealm_spatial::coords::CELL_SIZE;
use gridrealm_spatial::nav::{Beyond, Kind, NavData, Polygon};
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, Contour, ContourSet, DetailNavmesh, HeightfieldBuilder,
    PolygonNavmesh,
};

const VOXEL_HEIGHT: f32 = 0.2;
/// A voxel is half the agent's radius.
const RADIUS: u16 = 2;
const BORDER: u16 = RADIUS + 3;
/// In voxels; smaller islands are dropped.
const LEAST_ISLAND: u16 = 64;
/// In voxels: the size under which regions are merged, and how far a wall's outline may stray. The next is tried
/// if some region's outline then crosses itself.
const ATTEMPTS: [(u16, f32); 4] = [(400, 1.3), (400, 0.9), (0, 1.3), (0, 0.6)];
/// Twice Detour's: fewer polygons make a faster search.
const MAX_CORNERS: u16 = 12;
/// In a neighbour's number, it marks an edge on the cell's border.
const ON_BORDER: u16 = 0x8000;

fn voxel_size(agent: &Agent) -> f32 {
    CELL_SIZE / (CELL_SIZE * f32::from(RADIUS) / agent.radius).floor()
}

/// How far round a cell its voxels reach, in yards.
pub fn border(agent: &Agent) -> f32 {
    f32::from(BORDER) * voxel_size(agent)
}

pub fn bake(corner: Vec2, triangles: &[[Vec3; 3]], pools: &[&Pool], agent: &Agent, warn: Warn) -> Result<NavData> {
    if !triangles.iter().any(|&corners| is_walkable(corners, agent)) {
        return Ok(NavData::default());
    }
    let (bounds, size, border) = (Bounds::of(triangles.iter().flatten().copied()), voxel_size(agent), border(agent));
    // On one lattice of heights, so that neighbouring cells round a floor alike.
    let bottom = (bounds.min.z / VOXEL_HEIGHT).floor() * VOXEL_HEIGHT - VOXEL_HEIGHT;
    let aabb = Aabb3d {
        min: [-border, bottom, -border].into(),
        max: [CELL_SIZE + border, bounds.max.z + 1.0, CELL_SIZE + border].into(),
    };
    let (height, climb) = ((agent.height / VOXEL_HEIGHT).ceil() as u16, (agent.climb / VOXEL_HEIGHT) as u16);
    let mut solid = HeightfieldBuilder { aabb, cell_size: size, cell_height: VOXEL_HEIGHT }.build()?;
    for &corners in triangles {
        let area = AreaType(if is_walkable(corners, agent) { Kind::Ground as u8 } else { 0 });
        solid.rasterize_triangle(corners.map(|it| (it - corner.extend(0.0)).yzx().to_array().into()), area, climb)?;
    }
    solid.filter_low_hanging_walkable_obstacles(climb);
    solid.filter_ledge_spans(height, climb);
    solid.filter_walkable_low_height_spans(height);
    let mut open = solid.into_compact(height, climb)?;
    open.erode_walkable_area(RADIUS);
    pools.iter().for_each(|pool| flood(&mut open, pool, corner));
    open.build_distance_field();
    let (mut contours, mut is_whole) = (ContourSet::default(), false);
    for (least_region, error) in ATTEMPTS {
        open.build_regions(BORDER, LEAST_ISLAND, least_region)?;
        contours = open.build_contours(error, 0, BuildContoursFlags::empty());
        let regions = open_holes(std::mem::take(&mut contours.contours));
        let is_sound =
            |it: &Contour| ContourSet { contours: vec![it.clone()], ..contours.clone() }.into_polygon_mesh(3).is_ok();
        let count = regions.len();
        contours.contours = regions.into_iter().flatten().filter(is_sound).collect();
        is_whole = contours.contours.len() == count;
        if is_whole {
            break;
        }
    }
    if !is_whole {
        warn(format!("some floors from {corner:.0} to {:.0} are too tangled for the navmesh", corner + CELL_SIZE));
    }
    let mesh = contours.into_polygon_mesh(MAX_CORNERS)?;
    Ok(convert(&mesh, &DetailNavmesh::new(&mesh, &open, 6.0 * size, VOXEL_HEIGHT)?, corner))
}

/// Marks the first floor under the liquid's surface in each column, and no storey below that.
fn flood(open: &mut CompactHeightfield, pool: &Pool, corner: Vec2) {
    let (origin, size) = (corner + Vec2::splat(open.aabb.min.x), open.cell_size);
    let (first, end) =
        (((pool.area.min - origin) / size).as_u16vec2(), ((pool.area.max - origin) / size + 1.0).as_u16vec2());
    for (x, y) in (first.x..end.x.min(open.height))
        .flat_map(|x| (first.y..end.y.min(open.width)).map(move |y| (x, y)))
        .collect::<Vec<_>>()
    {
        let height = |span: usize| open.aabb.min.y + f32::from(open.spans[span].y) * VOXEL_HEIGHT;
        let bed = open.cell_at(y, x).index_range().rfind(|&span| height(span) <= pool.top);
        let is_inside = encloses(pool.outline, origin + (Vec2::new(x.into(), y.into()) + 0.5) * size);
        if let Some(span) = bed.filter(|&span| is_inside && height(span) <= pool.below && open.areas[span].0 != 0) {
            open.areas[span] = AreaType(pool.kind as u8);
        }
    }
}

fn convert(mesh: &PolygonNavmesh, detail: &DetailNavmesh, corner: Vec2) -> NavData {
    // Recast puts its detail a voxel above the spans, whose tops are rounded up already.
    let in_world = |vertex: [f32; 3]| Vec3::from_array(vertex).zxy() + corner.extend(-1.5 * VOXEL_HEIGHT);
    let neighbours = mesh.polygon_neighbors.chunks(MAX_CORNERS.into());
    let polygons = mesh.polygons().zip(neighbours).zip(&mesh.areas).zip(&detail.meshes).map(
        |(((corners, neighbours), area), part)| {
            let beyond = |&neighbour: &u16| match neighbour {
                PolygonNavmesh::NO_CONNECTION => Beyond::Wall,
                ON_BORDER.. => Beyond::Open,
                _ => Beyond::Polygon(neighbour.into()),
            };
            let triangles =
                detail.triangles.iter().skip(part.base_triangle_index as usize).take(part.triangle_count as usize);
            Polygon {
                kind: [Kind::Water, Kind::Harmful]
                    .into_iter()
                    .find(|&kind| kind as u8 == area.0)
                    .unwrap_or(Kind::Ground),
                // A polygon's own corners come first in its detail.
                edges: (part.base_vertex_index..).zip(neighbours.iter().take(corners.count()).map(beyond)).collect(),
                surface: triangles.map(|corners| corners.map(|it| part.base_vertex_index + u32::from(it))).collect(),
            }
        },
    );
    NavData {
        vertices: detail.vertices.iter().map(|it| in_world(it.to_array())).collect(),
        polygons: polygons.collect(),
        climb: 0.0,
    }
}
