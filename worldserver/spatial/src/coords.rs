//! A map is 64 x 64 grids centred on the origin, and a grid is 8 x 8 cells.
//! As in TrinityCore's file names, indices grow as world coordinates shrink.

use crate::{Bounds, Rect};
use glam::Vec2;

pub const GRIDS_PER_SIDE: u16 = 64;
pub const GRID_COUNT: usize = (GRIDS_PER_SIDE * GRIDS_PER_SIDE) as usize;
pub const CELLS_PER_GRID: u16 = 8;
pub const GRID_SIZE: f64 = 1600.0 / 3.0;
pub const CELL_SIZE: f32 = (GRID_SIZE / CELLS_PER_GRID as f64) as f32;
/// The distance from the origin to each edge of a map.
pub const HALF_MAP: f32 = (GRID_SIZE * 32.0) as f32;
/// Nothing is this far from the origin on any axis, in yards; a file that says so is damaged.
pub const MAX_COORDINATE: f32 = 100_000.0;
const LAST_CELL: u16 = GRIDS_PER_SIDE * CELLS_PER_GRID - 1;

/// False for points outside the map and for those that are not finite.
pub fn in_bounds(point: Vec2) -> bool {
    point.x.abs() < HALF_MAP && point.y.abs() < HALF_MAP
}

/// A world coordinate in grids from the map's edge: 0 to 64 inside the map.
pub(crate) fn in_grids(coordinate: f32) -> f64 {
    32.0 - f64::from(coordinate) * (1.0 / GRID_SIZE)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct GridCoord {
    pub x: u8,
    pub y: u8,
}

impl GridCoord {
    /// Points outside the map get the nearest grid.
    pub fn of(point: Vec2) -> Self {
        let axis = |coordinate| (in_grids(coordinate) as u32).min(u32::from(GRIDS_PER_SIDE) - 1) as u8;
        Self { x: axis(point.x), y: axis(point.y) }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::covering(Rect::around(Vec2::ZERO, HALF_MAP))
    }

    #[inline]
    pub fn covering(area: Rect) -> impl Iterator<Item = Self> {
        let (first, last) = (Self::of(area.max), Self::of(area.min));
        let next = move |&Self { x, y }: &Self| match y < last.y {
            true => Some(Self { x, y: y + 1 }),
            false => (x < last.x).then_some(Self { x: x + 1, y: first.y }),
        };
        std::iter::successors(Some(first), next)
    }

    pub(crate) fn offset(self, (x, y): (i8, i8)) -> Option<Self> {
        let axis = |index: u8, step| index.checked_add_signed(step).filter(|&it| u16::from(it) < GRIDS_PER_SIDE);
        Some(Self { x: axis(self.x, x)?, y: axis(self.y, y)? })
    }

    pub fn bounds(self) -> Bounds {
        Bounds::of([self.point(Vec2::ONE).extend(-MAX_COORDINATE), self.point(Vec2::ZERO).extend(MAX_COORDINATE)])
    }

    pub fn index(self) -> usize {
        usize::from(self.x) * usize::from(GRIDS_PER_SIDE) + usize::from(self.y)
    }

    /// The world point at a share of the grid's width: (0, 0) is its largest corner and (1, 1) its smallest.
    pub fn point(self, share: Vec2) -> Vec2 {
        let axis = |index: u8, share: f32| ((32.0 - f64::from(index) - f64::from(share)) * GRID_SIZE) as f32;
        Vec2::new(axis(self.x, share.x), axis(self.y, share.y))
    }
}

impl std::fmt::Display for GridCoord {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellCoord {
    pub x: u16,
    pub y: u16,
}

impl CellCoord {
    /// Points outside the map get the nearest cell.
    pub fn of(point: Vec2) -> Self {
        let axis = |coordinate| ((in_grids(coordinate) * f64::from(CELLS_PER_GRID)) as u16).min(LAST_CELL);
        Self { x: axis(point.x), y: axis(point.y) }
    }

    pub fn grid(self) -> GridCoord {
        GridCoord { x: (self.x / CELLS_PER_GRID) as u8, y: (self.y / CELLS_PER_GRID) as u8 }
    }

    /// The square of cells that reaches `radius` cells from this one, cut at the map's edges.
    pub fn around(self, radius: u16) -> impl Iterator<Item = Self> {
        let corner = |axis: &dyn Fn(u16) -> u16| Self { x: axis(self.x), y: axis(self.y) };
        Self::between(corner(&|i| i.saturating_sub(radius)), corner(&|i| i.saturating_add(radius).min(LAST_CELL)))
    }

    /// Every cell that a circle may touch.
    pub fn covering(centre: Vec2, radius: f32) -> impl Iterator<Item = Self> {
        Self::between(Self::of(centre + radius), Self::of(centre - radius))
    }

    fn between(first: Self, last: Self) -> impl Iterator<Item = Self> {
        (first.x..=last.x).flat_map(move |x| (first.y..=last.y).map(move |y| Self { x, y }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grids_are_numbered_as_trinitycore_names_its_files() {
        let point = Vec2::new(-8950.0, -132.0);
        let grid = GridCoord::of(point);
        assert_eq!(grid, GridCoord { x: 48, y: 32 });
        assert!(point.cmplt(grid.point(Vec2::ZERO)).all() && point.cmpgt(grid.point(Vec2::ONE)).all());
    }

    #[test]
    fn cells_stop_at_the_edges() {
        assert_eq!(CellCoord::of(Vec2::splat(1e9)).around(2).count(), 9);
        assert_eq!(CellCoord::of(Vec2::splat(-1e9)).around(2).count(), 9);
        assert!(!in_bounds(Vec2::new(f32::NAN, 0.0)));
    }
}
