//! Bakes a grid's navmesh, a cell at a time. Open country is cut straight from the terrain's squares; only a cell with
//! models, cliffs or holes goes through Recast, which takes a hundred times as long.

mod field;
mod holes;
mod open_country;
mod recast;

use crate::Agent;
use crate::height_map::HeightMap;
use anyhow::Result;
use field::Field;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use gridrealm_spatial::coords::{CELL_SIZE, CELLS_PER_GRID};
use gridrealm_spatial::nav::{Beyond, Kind, NavData};
use gridrealm_spatial::regions::{RegionKind, Regions};
use gridrealm_spatial::terrain::{LiquidKind, SQUARE_SIZE};
use gridrealm_spatial::{GridCoord, Rect};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

const SIDE: i32 = CELLS_PER_GRID as i32;
pub const CELLS: usize = (SIDE * SIDE) as usize;
/// What lies this near a cell can shape its mesh. It covers Recast's border at the largest agent.
pub const MARGIN: f32 = 2.0 * SQUARE_SIZE;
/// Shallower liquid is waded as if it were ground.
const WADING_DEPTH: f32 = 0.5;
/// Raise it when the same input would bake differently, so that old tiles are not kept.
const RECIPE: u32 = 2;

pub type Warn<'a> = &'a (dyn Fn(String) + Sync);

/// The part of a liquid that one outline covers.
#[derive(Debug)]
struct Pool<'a> {
    kind: Kind,
    outline: &'a [Vec2],
    /// Ground under this is in it.
    below: f32,
    top: f32,
    area: Rect,
}

/// All that one grid's navmesh is made from.
pub struct Input<'a> {
    /// The grid's least corner.
    corner: Vec2,
    field: Option<Field>,
    /// For each cell, those near enough to matter.
    triangles: Vec<Vec<[Vec3; 3]>>,
    pools: Vec<Pool<'a>>,
    agent: Agent,
}

fn is_walkable([a, b, c]: [Vec3; 3], agent: &Agent) -> bool {
    (b - a).cross(c - a).normalize_or_zero().z >= agent.slope.to_radians().cos()
}

impl<'a> Input<'a> {
    pub fn gather(
        grid: GridCoord,
        all: impl Iterator<Item = [Vec3; 3]>,
        heights: Option<&HeightMap>,
        regions: &'a Regions,
        agent: Agent,
    ) -> Self {
        let (area, mut triangles) = (grid.bounds().footprint(), vec![Vec::new(); CELLS]);
        let cell_of = |spot: Vec2| ((spot - area.min) / CELL_SIZE).floor().as_ivec2();
        for corners in all {
            let reach = Rect::of(corners.map(Vec3::xy)).grown(recast::border(&agent));
            let (first, last) = (cell_of(reach.min).max(IVec2::ZERO), cell_of(reach.max).min(IVec2::splat(SIDE - 1)));
            (first.y..=last.y)
                .for_each(|y| (first.x..=last.x).for_each(|x| triangles[(y * SIDE + x) as usize].push(corners)));
        }
        let mut pools = Vec::new();
        for region in regions.all() {
            let RegionKind::Liquid(liquid) = region.kind else { continue };
            let (kind, depth) =
                if liquid == LiquidKind::Water { (Kind::Water, WADING_DEPTH) } else { (Kind::Harmful, 0.0) };
            let pool = |outline: &'a Vec<Vec2>| Pool {
                kind,
                outline,
                below: region.top - depth,
                top: region.top,
                area: Rect::of(outline.iter().copied()),
            };
            pools.extend(region.outlines.iter().map(pool).filter(|pool| pool.area.overlaps(area.grown(MARGIN))));
        }
        Self {
            corner: area.min,
            field: heights.map(|heights| Field::sample(heights, area.min)),
            triangles,
            pools,
            agent,
        }
    }

    pub fn hash(&self) -> Sha256 {
        let mut hash = Sha256::new_with_prefix(format!("{RECIPE} {} {:?} {:?}", self.corner, self.agent, self.pools));
        let heights = self.field.iter().flat_map(Field::numbers);
        let corners = self.triangles.iter().flatten().flatten().flat_map(|corner| corner.to_array());
        hash.update(heights.chain(corners).flat_map(f32::to_le_bytes).collect::<Vec<_>>());
        hash
    }

    pub fn bake(&self, cell_done: &(dyn Fn() + Sync), warn: Warn) -> Result<NavData> {
        let pieces = (0..CELLS).into_par_iter().map(|index| self.bake_cell(index, warn).inspect(|_| cell_done()));
        let mut whole = NavData { climb: self.agent.climb, ..NavData::default() };
        for NavData { vertices, mut polygons, .. } in pieces.collect::<Result<Vec<_>>>()? {
            let (first_vertex, first_polygon) = (whole.vertices.len() as u32, whole.polygons.len() as u32);
            for polygon in &mut polygons {
                polygon.surface.as_flattened_mut().iter_mut().for_each(|vertex| *vertex += first_vertex);
                for (vertex, beyond) in &mut polygon.edges {
                    *vertex += first_vertex;
                    if let Beyond::Polygon(other) = beyond {
                        *other += first_polygon;
                    }
                }
            }
            whole.vertices.extend(vertices);
            whole.polygons.extend(polygons);
        }
        Ok(whole)
    }

    fn bake_cell(&self, index: usize, warn: Warn) -> Result<NavData> {
        let cell = IVec2::new(index as i32 % SIDE, index as i32 / SIDE);
        let corner = self.corner + cell.as_vec2() * CELL_SIZE;
        let area = Rect { min: corner, max: corner + CELL_SIZE }.grown(MARGIN);
        let pools: Vec<_> = self.pools.iter().filter(|pool| pool.area.overlaps(area)).collect();
        let Some(field) = &self.field else {
            return recast::bake(corner, &self.triangles[index], &pools, &self.agent, warn);
        };
        let (mut triangles, is_whole) = field.triangles_round(cell);
        if self.triangles[index].is_empty() && is_whole && triangles.iter().all(|&it| is_walkable(it, &self.agent)) {
            return Ok(open_country::bake(field, cell, &pools));
        }
        triangles.extend(&self.triangles[index]);
        recast::bake(corner, &triangles, &pools, &self.agent, warn)
    }
}
