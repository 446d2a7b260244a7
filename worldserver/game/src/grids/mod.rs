//! Which cells are awake, and which grids are loaded. Only those in use take memory.

mod state;

use crate::entities::Key;
use crate::{GridContent, Map, Outbox, Output, SpawnId};
use glam::Vec2;
use gridrealm_spatial::coords::CELL_SIZE;
use gridrealm_spatial::{CellCoord, GridCoord};
use rustc_hash::FxHashMap;
use state::{Effect, Facts, GridState};
use std::collections::BTreeMap;

/// Cells wake, and grids start to load, at least this far beyond the visibility distance, in yards.
const LOOK_AHEAD: f32 = 30.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct GridCounts {
    /// Invalid, and on their way. All the grids that are not counted are Invalid too.
    pub loading: usize,
    pub idle: usize,
    pub active: usize,
    pub removal: usize,
}

struct Grid {
    state: GridState,
    loaded: bool,
    awake_cells: u8,
}

/// Anything but a player. It has what a search needs, so that the entities themselves stay out of the cache.
pub(crate) struct Member {
    pub key: Key,
    pub spot: Vec2,
    /// A creature that attacks on sight.
    pub is_keen: bool,
}

/// What an entity is to its cell.
#[derive(Clone, Copy)]
pub(crate) struct Presence {
    pub is_player: bool,
    /// Players and active objects keep the cells round them awake.
    pub wakes: bool,
    pub is_keen: bool,
}

#[derive(Default)]
struct Cell {
    players: Vec<Key>,
    others: Vec<Member>,
    wakers: u32,
    /// The cells in reach that hold a waker, and the pins.
    watchers: u32,
}

pub(crate) struct Grids {
    grids: BTreeMap<GridCoord, Grid>,
    cells: FxHashMap<CellCoord, Cell>,
    /// In cells.
    wake_radius: u16,
    /// Entities whose cell has just woken.
    pub woken: Vec<Key>,
}

impl Grids {
    pub fn new(visibility_distance: f32) -> Self {
        let wake_radius = ((visibility_distance + LOOK_AHEAD) / CELL_SIZE).ceil() as u16;
        Self { grids: BTreeMap::new(), cells: FxHashMap::default(), wake_radius, woken: Vec::new() }
    }

    /// So that an active creature also returns from death with nobody there.
    pub fn pin_for_good(&mut self, homes: &[Vec2]) {
        homes.iter().for_each(|&home| self.pin(CellCoord::of(home)));
    }

    pub fn unpin_for_good(&mut self, homes: &[Vec2]) {
        homes.iter().for_each(|&home| self.unpin(CellCoord::of(home)));
    }

    pub fn loaded(&self) -> impl Iterator<Item = GridCoord> {
        self.grids.iter().filter(|(_, grid)| grid.loaded).map(|(&coord, _)| coord)
    }

    pub fn is_empty(&self) -> bool {
        self.grids.is_empty()
    }

    pub fn is_loaded(&self, grid: GridCoord) -> bool {
        self.grids.get(&grid).is_some_and(|grid| grid.loaded)
    }

    pub fn is_awake(&self, cell: CellCoord) -> bool {
        self.cells.get(&cell).is_some_and(|cell| cell.watchers > 0)
    }

    pub fn members(&self, cell: CellCoord) -> (&[Key], &[Member]) {
        self.cells.get(&cell).map_or((&[], &[]), |cell| (&cell.players, &cell.others))
    }

    /// For an entity that is in that cell and is no player.
    pub fn member_mut(&mut self, key: Key, at: CellCoord) -> &mut Member {
        let cell = self.cells.get_mut(&at).expect("an entity's cell exists");
        cell.others.iter_mut().find(|member| member.key == key).expect("an entity is in its cell")
    }

    pub fn enter(&mut self, key: Key, spot: Vec2, Presence { is_player, wakes, is_keen }: Presence) {
        let at = CellCoord::of(spot);
        let cell = self.cells.entry(at).or_default();
        if is_player {
            cell.players.push(key)
        } else {
            cell.others.push(Member { key, spot, is_keen })
        }
        cell.wakers += u32::from(wakes);
        if wakes && cell.wakers == 1 {
            at.around(self.wake_radius).for_each(|near| self.pin(near));
        }
    }

    pub fn leave(&mut self, key: Key, at: CellCoord, Presence { is_player, wakes, .. }: Presence) {
        fn remove<T>(list: &mut Vec<T>, is_it: impl Fn(&T) -> bool) {
            list.swap_remove(list.iter().position(is_it).expect("an entity is in its cell"));
        }
        let cell = self.cells.get_mut(&at).expect("an entity's cell exists");
        if is_player {
            remove(&mut cell.players, |it| *it == key)
        } else {
            remove(&mut cell.others, |it| it.key == key)
        }
        cell.wakers -= u32::from(wakes);
        if wakes && cell.wakers == 0 {
            at.around(self.wake_radius).for_each(|near| self.unpin(near));
        }
        self.forget_if_unused(at);
    }

    pub fn change_cell(&mut self, key: Key, from: CellCoord, to: Vec2, presence: Presence) {
        // In this order, the cells near both never fall asleep in between.
        self.enter(key, to, presence);
        self.leave(key, from, presence);
    }

    /// Keeps one cell awake, and so its grid loaded, until `unpin`.
    pub fn pin(&mut self, at: CellCoord) {
        let cell = self.cells.entry(at).or_default();
        cell.watchers += 1;
        if cell.watchers == 1 {
            self.woken.extend(cell.others.iter().map(|member| member.key));
            let unloaded = Grid { state: GridState::Invalid { requested: false }, loaded: false, awake_cells: 0 };
            self.grids.entry(at.grid()).or_insert(unloaded).awake_cells += 1;
        }
    }

    pub fn unpin(&mut self, at: CellCoord) {
        let cell = self.cells.get_mut(&at).expect("a pinned cell exists");
        cell.watchers -= 1;
        if cell.watchers == 0 {
            self.grids.get_mut(&at.grid()).expect("an awake cell has a grid").awake_cells -= 1;
            self.forget_if_unused(at);
        }
    }

    fn forget_if_unused(&mut self, at: CellCoord) {
        if self.cells.get(&at).is_some_and(|it| it.watchers == 0 && it.players.is_empty() && it.others.is_empty()) {
            self.cells.remove(&at);
        }
    }

    pub fn counts(&self) -> GridCounts {
        let mut counts = GridCounts::default();
        for grid in self.grids.values() {
            *match grid.state {
                GridState::Invalid { .. } => &mut counts.loading,
                GridState::Idle => &mut counts.idle,
                GridState::Active => &mut counts.active,
                GridState::Removal { .. } => &mut counts.removal,
            } += 1;
        }
        counts
    }

    pub fn bookkeeping(&self) -> usize {
        self.cells.len()
    }
}

impl Map {
    pub(crate) fn update_grid_states(&mut self, out: &mut Outbox) {
        // One a tick, because this runs on the main loop.
        let mut to_unload = None;
        for (&coord, grid) in &mut self.grids.grids {
            let facts = Facts {
                loaded: grid.loaded,
                watched: grid.awake_cells > 0,
                clean_up_delay: self.rules.grid_clean_up_delay,
            };
            let (state, effect) = state::next(grid.state, &facts, self.now);
            match effect {
                Some(Effect::Load) => out.messages.push(Output::LoadGrid(coord)),
                Some(Effect::Unload) => {
                    to_unload.get_or_insert(coord);
                    continue;
                }
                None => {}
            }
            grid.state = state;
        }
        if let Some(coord) = to_unload {
            self.remove_rowless_of(coord);
            self.remove_creatures_of(coord);
            self.set_objects(coord, Vec::new());
            self.ground.set_grid(coord, None);
            self.grids.grids.remove(&coord);
            tracing::debug!(target: "maps", "map {} unloaded grid {coord}", self.id);
        }
    }

    pub(crate) fn populate_grid(&mut self, content: GridContent) {
        let Some(grid) = self.grids.grids.get_mut(&content.grid).filter(|grid| !grid.loaded) else { return };
        grid.loaded = true;
        self.ground.set_grid(content.grid, content.data.clone());
        tracing::debug!(target: "maps", "map {} loaded grid {} with {} spawns", self.id, content.grid, content.spawns.len());
        self.furnish_grid(content);
    }

    pub(crate) fn furnish_grid(&mut self, content: GridContent) {
        if self.grids.is_loaded(content.grid) {
            self.set_objects(content.grid, content.objects);
            self.set_spawns(content.grid, content.spawns);
        }
    }

    pub(crate) fn name_the_groundless(&self, grid: GridCoord, what: &str, guids: &[SpawnId]) {
        if let Some(guid) = guids.first() {
            let (map, count) = (self.id, guids.len());
            tracing::warn!(target: "maps", "map {map}, grid {grid}: {what} left out for lack of ground: {count}, such as guid {guid}");
        }
    }
}
