//! 3D terrain: for each grid a height field with areas, liquids and holes, the models on it, and its navmesh.

mod sight;
mod tile;
mod trinitycore;

pub use tile::{HeightSamples, Liquid, LiquidKind, SQUARE_SIZE, SQUARES, TerrainTile};
pub use trinitycore::{file_name, parse_file_name};

use crate::collision::{Hit, Interior, Placed, Scenery};
use crate::coords::{GRIDS_PER_SIDE, in_bounds};
use crate::nav::{NavMesh, NavTile};
use crate::{GridCoord, Ray, Rect};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::sync::Arc;

const SIDE: usize = GRIDS_PER_SIDE as usize;

/// All that is fixed in one grid. Instances of a map share it.
#[derive(Default)]
pub struct GridData {
    pub tile: Option<TerrainTile>,
    pub scenery: Scenery,
    pub nav: Option<Arc<NavTile>>,
}

/// What can stop a line of sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub enum Blockers {
    Buildings,
    /// Props too.
    Models,
    /// The height field too.
    All,
}

/// The grids of one map that are loaded. Any other is closed: nothing stands in it or sees through it.
#[derive(Clone)]
pub struct Terrain {
    /// A row is empty until it has a grid, since each copy of a dungeon has this table.
    rows: Box<[Vec<Option<Arc<GridData>>>; SIDE]>,
    pub nav: NavMesh,
}

impl Default for Terrain {
    fn default() -> Self {
        Self { rows: Box::new(std::array::from_fn(|_| Vec::new())), nav: NavMesh::default() }
    }
}

impl Terrain {
    pub fn set(&mut self, grid: GridCoord, data: Option<Arc<GridData>>) {
        self.nav.set(grid, data.as_ref().and_then(|data| data.nav.clone()));
        let row = &mut self.rows[grid.index() / SIDE];
        row.resize(SIDE, None);
        row[grid.index() % SIDE] = data;
    }

    #[inline]
    fn data(&self, grid: GridCoord) -> Option<&GridData> {
        self.rows[grid.index() / SIDE % SIDE].get(grid.index() % SIDE)?.as_deref()
    }

    pub fn loaded(&self) -> impl Iterator<Item = (GridCoord, &GridData)> {
        GridCoord::all().filter_map(|grid| Some((grid, self.data(grid)?)))
    }

    pub(crate) fn grid(&self, spot: Vec2) -> Option<&GridData> {
        self.data(GridCoord::of(spot)).filter(|_| in_bounds(spot))
    }

    pub fn tile(&self, spot: Vec2) -> Option<&TerrainTile> {
        self.grid(spot)?.tile.as_ref()
    }

    /// Of the height field alone.
    pub fn height(&self, spot: Vec2) -> Option<f32> {
        self.tile(spot)?.height(spot)
    }

    pub fn interior(&self, point: Vec3) -> Option<Interior> {
        self.grid(point.xy())?.scenery.interior(point)
    }

    /// Each grid that the ray's box touches.
    fn under(&self, ray: &Ray) -> impl Iterator<Item = (GridCoord, Option<&GridData>)> {
        let grids = GridCoord::covering(Rect::of([ray.origin.xy(), ray.at(1.0).xy()]));
        grids.map(|grid| (grid, self.data(grid)))
    }

    #[inline]
    pub(crate) fn blocks(&self, ray: &Ray, blockers: Blockers) -> bool {
        let home = GridCoord::of(ray.origin.xy());
        let Some(data) = self.data(home) else { return true };
        let counts = |placed: &Placed| blockers > Blockers::Buildings || !placed.is_prop;
        // A model is listed in each grid that it reaches. The last one tested is the likeliest to come up again.
        let mut tested = None;
        let note = |placed: &Placed| {
            tested = Some(placed.id);
            counts(placed)
        };
        if data.scenery.blocks(ray, note) {
            return true;
        }
        let lowest = ray.origin.z + ray.span.z.min(0.0);
        let rises_to_ray = |data: &GridData| data.tile.as_ref().is_some_and(|tile| lowest <= tile.height_range().1);
        let mut may_pierce = rises_to_ray(data);
        if GridCoord::of(ray.at(1.0).xy()) != home {
            for (grid, data) in self.under(ray).filter(|(grid, _)| *grid != home) {
                match data {
                    Some(data) if data.scenery.blocks(ray, |it| Some(it.id) != tested && counts(it)) => return true,
                    Some(data) => may_pierce |= rises_to_ray(data),
                    None if grid.bounds().grown(0.01).clip(ray, 1.0).is_some() => return true,
                    None => {}
                }
            }
        }
        may_pierce && blockers == Blockers::All && self.pierces_surface(ray).is_some()
    }

    pub(crate) fn first_hit(&self, ray: &Ray, blockers: Blockers) -> Option<Hit> {
        let surface = Some(self).filter(|_| blockers == Blockers::All).and_then(|it| it.pierces_surface(ray));
        let mut nearest = surface.map(|share| Hit { share, facing: 1.0 });
        for (grid, data) in self.under(ray) {
            match data {
                Some(data) => data.scenery.find_nearer(ray, &mut nearest),
                None => {
                    let entry = grid.bounds().grown(0.01).clip(ray, nearest.map_or(1.0, |hit| hit.share));
                    nearest = entry.map(|(share, _)| Hit { share, facing: 1.0 }).or(nearest);
                }
            }
        }
        nearest
    }
}
