//! The navmesh of the grids that are loaded. Tiles are shared; only the links across their seams are a map's own.

mod buckets;
mod funnel;
pub mod mmaps;
mod seams;
mod search;
mod surface;
mod tile;

pub use tile::{Beyond, Kind, NavData, NavTile, Polygon};

use crate::coords::GRID_COUNT;
use crate::{GridCoord, Rect};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::sync::Arc;
use tile::Link;

/// How far a point may be from the mesh: sideways, and up or down on a first and then a second look.
const REACH: f32 = 3.0;
const RISES: [f32; 2] = [5.0, 50.0];
/// A point this near in height is on a polygon, and no other is looked for.
const UNDERFOOT: f32 = 0.75;
const BESIDE: f32 = 0.5;
const NO_SLOT: u16 = u16::MAX;

#[derive(Clone)]
struct Loaded {
    grid: GridCoord,
    tile: Arc<NavTile>,
    /// The polygons in the slots before it, so that each polygon has one number.
    base: u32,
    seams: [Seam; 4],
}

#[derive(Clone, Default)]
struct Seam {
    slot: u16,
    links: Vec<Link>,
    /// The polygon that each leaves, in order.
    sources: Vec<u32>,
}

/// A point on the mesh. It is good until a tile is loaded or unloaded.
#[derive(Clone, Copy, Debug)]
pub struct OnMesh {
    pub point: Vec3,
    pub kind: Kind,
    slot: u16,
    polygon: u32,
}

#[derive(Clone, Default)]
pub struct NavMesh {
    loaded: Vec<Loaded>,
    /// By grid index. Empty until there is a tile.
    slots: Vec<u16>,
    polygons: u32,
}

impl NavMesh {
    fn slot_of(&self, grid: GridCoord) -> Option<u16> {
        self.slots.get(grid.index()).copied().filter(|&slot| slot != NO_SLOT)
    }

    pub fn covers(&self, point: Vec3) -> bool {
        self.slot_of(GridCoord::of(point.xy())).is_some()
    }

    /// The highest step that the mesh here leads over.
    pub fn climb(&self, point: Vec3) -> f32 {
        self.slot_of(GridCoord::of(point.xy())).map_or(0.0, |slot| self.loaded[usize::from(slot)].tile.climb)
    }

    pub fn set(&mut self, grid: GridCoord, tile: Option<Arc<NavTile>>) {
        let old = self.slot_of(grid).map(|slot| self.loaded.swap_remove(slot.into()));
        if old.is_none() && tile.is_none() {
            return;
        }
        self.loaded.extend(tile.map(|tile| Loaded { grid, tile, base: 0, seams: Default::default() }));
        self.slots.resize(GRID_COUNT, NO_SLOT);
        (self.slots[grid.index()], self.polygons) = (NO_SLOT, 0);
        for (slot, loaded) in (0..).zip(&mut self.loaded) {
            (self.slots[loaded.grid.index()], loaded.base) = (slot, self.polygons);
            self.polygons += loaded.tile.cells.len() as u32;
        }
        (0..self.loaded.len()).for_each(|slot| (0..4).for_each(|side| self.mend_seam(slot, side, grid)));
    }

    /// Slots may have moved, and the seams of the grid that `changed` are joined anew.
    fn mend_seam(&mut self, slot: usize, side: usize, changed: GridCoord) {
        let ours = &self.loaded[slot];
        let beyond = ours.grid.offset(seams::GRID_STEPS[side]);
        let their_slot = beyond.and_then(|grid| self.slot_of(grid));
        if ours.grid == changed || beyond == Some(changed) {
            let join = |slot: u16| {
                let theirs = &self.loaded[usize::from(slot)].tile;
                seams::join((&ours.tile, &ours.tile.borders[side]), (theirs, &theirs.borders[side ^ 1]))
            };
            let (sources, links) = their_slot.map(join).into_iter().flatten().unzip();
            self.loaded[slot].seams[side] = Seam { slot: NO_SLOT, links, sources };
        }
        self.loaded[slot].seams[side].slot = their_slot.unwrap_or(NO_SLOT);
    }

    fn on(&self, slot: u16, polygon: u32, point: Vec3) -> OnMesh {
        OnMesh { point, kind: self.loaded[usize::from(slot)].tile.cells[polygon as usize].kind, slot, polygon }
    }

    /// The nearest point within 3 yards sideways, on a polygon of one of `kinds`.
    #[inline]
    pub fn nearest(&self, point: Vec3, kinds: u8) -> Option<OnMesh> {
        if let Some(slot) = self.slot_of(GridCoord::of(point.xy()))
            && let Some((polygon, z)) = self.loaded[usize::from(slot)].tile.underfoot(point, UNDERFOOT, kinds)
        {
            return Some(self.on(slot, polygon, point.with_z(z)));
        }
        // Most who are off the mesh are just beside it, and a small look is much quicker.
        let beside = self.nearest_within(point, BESIDE, RISES[0], kinds).filter(|(distance, _)| *distance <= BESIDE);
        let far = || RISES.into_iter().find_map(|rise| self.nearest_within(point, REACH, rise, kinds));
        beside.or_else(far).map(|(_, found)| found)
    }

    fn nearest_within(&self, point: Vec3, reach: f32, rise: f32, kinds: u8) -> Option<(f32, OnMesh)> {
        let (area, mut best) = (Rect::around(point.xy(), reach), None::<(f32, OnMesh)>);
        for slot in GridCoord::covering(area).filter_map(|grid| self.slot_of(grid)) {
            let tile = &self.loaded[usize::from(slot)].tile;
            for polygon in tile.near(area, kinds) {
                let found = tile.nearest_in(polygon, point.xy());
                let gap = (found - point).abs();
                // Straight over or under, a step's height counts for nothing, as in Detour.
                let distance = if gap.xy() == Vec2::ZERO { (gap.z - tile.climb).max(0.0) } else { gap.length() };
                if gap.xy().max_element() <= reach && gap.z <= rise && best.is_none_or(|best| distance < best.0) {
                    best = Some((distance, self.on(slot, polygon, found)));
                }
            }
        }
        best
    }
}
