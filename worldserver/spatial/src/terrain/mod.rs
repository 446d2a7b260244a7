//! 3D terrain: a height field per grid, with areas, liquids and holes.

mod tile;
mod trinitycore;

pub use tile::{Liquid, LiquidKind, TerrainTile};
pub use trinitycore::{TerrainFolder, file_name, parse_file_name};

use crate::GridCoord;
use crate::coords::{GRIDS_PER_SIDE, in_bounds};
use glam::Vec2;
use std::sync::Arc;

/// Half the width of the smallest hole, in yards.
const PROBE_STEP: f32 = 4.0;

/// The tiles of one map that are loaded.
#[derive(Clone)]
pub struct Terrain {
    tiles: Box<[Option<Arc<TerrainTile>>]>,
}

impl Default for Terrain {
    fn default() -> Self {
        Self { tiles: vec![None; usize::from(GRIDS_PER_SIDE * GRIDS_PER_SIDE)].into() }
    }
}

impl Terrain {
    pub fn set(&mut self, grid: GridCoord, tile: Option<Arc<TerrainTile>>) {
        self.tiles[grid.index()] = tile;
    }

    pub fn tile(&self, point: Vec2) -> Option<&TerrainTile> {
        self.tiles[GridCoord::of(point).index()].as_deref().filter(|_| in_bounds(point))
    }

    pub(crate) fn is_passable(&self, from: Vec2, to: Vec2) -> bool {
        let steps = (from.distance(to) / PROBE_STEP).ceil() as u32;
        (1..steps).all(|step| {
            let point = from.lerp(to, step as f32 / steps as f32);
            self.tile(point).and_then(|tile| tile.height(point)).is_some()
        })
    }
}
