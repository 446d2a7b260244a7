//! A tile map as one instance has it: the shared map, and the tiles that its closed doors take out of use.

use super::boards::Boards;
use super::{Corners, TileKind, TileMap, jumps, tile_of};
use crate::collision::Placed;
use crate::{Outcome, Path};
use glam::{IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone)]
pub struct TileLayer {
    pub map: Arc<TileMap>,
    /// Shared until an object changes them.
    boards: Arc<Boards>,
    /// How many objects stand on each tile.
    covered: FxHashMap<IVec2, u32>,
}

impl TileLayer {
    pub fn new(map: TileMap) -> Self {
        let open = map.tiles().filter(|(_, kind)| *kind == TileKind::Walkable).map(|(tile, _)| tile);
        let boards = Arc::new(Boards::new(IVec2::new(map.width.into(), map.height.into()), open));
        Self { map: Arc::new(map), boards, covered: FxHashMap::default() }
    }

    /// Adds or takes away an object on each tile that it touches at `height`.
    pub(crate) fn cover(&mut self, placed: &Placed, height: f32, change: i32) {
        let (area, size) = (placed.bounds.footprint(), IVec2::new(self.map.width.into(), self.map.height.into()));
        let (first, last) = (tile_of(area.min).max(IVec2::ZERO), tile_of(area.max).min(size - 1));
        for tile in (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |y| IVec2::new(x, y))) {
            if self.map.kind(tile) == TileKind::Walkable && placed.surrounds(tile.as_vec2().extend(height), 0.499) {
                let count = self.covered.remove(&tile).unwrap_or(0).saturating_add_signed(change);
                self.covered.extend((count > 0).then_some((tile, count)));
                Arc::make_mut(&mut self.boards).set(tile, count == 0);
            }
        }
    }

    /// One who has been caught on an object's tile may leave it.
    pub(crate) fn lets_through(&self, from: Vec2, to: Vec2) -> bool {
        let stops =
            |tile| self.map.kind(tile) != TileKind::Walkable || (!self.boards.is_open(tile) && tile != tile_of(from));
        self.map.first_obstacle(from, to, stops).is_none()
    }

    pub(crate) fn path(&self, from: Vec2, to: Vec2, budget: u32) -> Path {
        if !self.map.is_walkable(from) {
            return Path::nowhere(from.extend(0.0));
        }
        let goal = tile_of(to.clamp(Vec2::splat(-1.0), Vec2::splat(f32::from(u16::MAX))));
        let (tiles, outcome) = jumps::search(&self.boards, self.map.corners, tile_of(from), goal, budget);
        // By way of the first and last tile's centre, since only from there is the way known to be clear.
        let points = [from].into_iter().chain(tiles.iter().map(|tile| tile.as_vec2()));
        let mut points: Vec<_> =
            points.chain((outcome == Outcome::Complete).then_some(to)).map(|it| it.extend(0.0)).collect();
        points.dedup();
        Path { points, outcome }
    }

    /// In steps, where corners are cut.
    pub(crate) fn distance(&self, from: Vec3, to: Vec3) -> f32 {
        if self.map.corners == Corners::Cut { (to - from).abs().max_element() } else { from.distance(to) }
    }
}
