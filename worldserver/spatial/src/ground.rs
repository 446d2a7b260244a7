//! The questions that every kind of ground answers.

use crate::GridCoord;
use crate::terrain::Terrain;
use crate::tiles::TileMap;
use glam::{Vec2, Vec3};
use std::sync::Arc;

/// How far a client's idea of the surface may be below ours, in yards.
const SINK_TOLERANCE: f32 = 1.0;
/// How far a player may be above the surface: the top of a jump.
const RISE_TOLERANCE: f32 = 2.5;

#[derive(Clone)]
pub enum Ground {
    Terrain(Terrain),
    Tiles(Arc<TileMap>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Footing {
    /// A player can be here, at this height.
    At(f32),
    /// There is ground, at this height, but the point is above or below it.
    Off(f32),
    /// A wall, a hole, or a place with no ground.
    None,
}

impl Ground {
    /// The height of the surface, where one may stand.
    pub fn height(&self, point: Vec2) -> Option<f32> {
        match self {
            Self::Terrain(terrain) => terrain.tile(point)?.height(point),
            Self::Tiles(tiles) => tiles.is_walkable(point).then_some(0.0),
        }
    }

    /// Whether a player can stand or swim at `point`, at height `z` if one is given.
    pub fn footing(&self, point: Vec2, z: Option<f32>) -> Footing {
        let Some(floor) = self.height(point) else { return Footing::None };
        let (Some(z), Self::Terrain(terrain)) = (z, self) else { return Footing::At(floor) };
        let swimming = || {
            let liquid = terrain.tile(point).and_then(|tile| tile.liquid(point));
            liquid.is_some_and(|liquid| z <= liquid.level + RISE_TOLERANCE)
        };
        if z >= floor - SINK_TOLERANCE && (z <= floor + RISE_TOLERANCE || swimming()) {
            Footing::At(z)
        } else {
            Footing::Off(floor)
        }
    }

    /// Whether nothing lies between two places where one may stand.
    pub fn is_passable(&self, from: Vec3, to: Vec3) -> bool {
        match self {
            Self::Terrain(terrain) => terrain.is_passable(from.truncate(), to.truncate()),
            Self::Tiles(tiles) => tiles.is_passable(from.truncate(), to.truncate()),
        }
    }

    /// Frees what was loaded for one grid.
    pub fn unload(&mut self, grid: GridCoord) {
        if let Self::Terrain(terrain) = self {
            terrain.set(grid, None);
        }
    }
}
