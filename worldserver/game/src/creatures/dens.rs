//! The spawns of the grids that are loaded, and the creature that each has.

use crate::entities::{Key, Pose};
use crate::movement::normalise_facing;
use crate::{Map, Spawn, SpawnId};
use gridrealm_spatial::GridCoord;
use rustc_hash::FxHashSet;
use std::sync::Arc;

pub(super) struct Den {
    pub spawn: Arc<Spawn>,
    /// Or its corpse.
    pub creature: Option<Key>,
}

impl Map {
    /// A spawn that was added to the world just now. If its grid is not loaded, it will come with the grid.
    pub(crate) fn add_spawn(&mut self, spawn: Arc<Spawn>) {
        if self.grids.is_loaded(GridCoord::of(spawn.home)) {
            self.add_den(spawn);
        }
    }

    /// Those that it already has, unchanged, are left as they are.
    pub(crate) fn set_spawns(&mut self, grid: GridCoord, spawns: Vec<Arc<Spawn>>) {
        let (grounded, floating): (Vec<_>, Vec<_>) =
            spawns.into_iter().partition(|it| self.ground.land(it.home, it.z).is_some());
        self.name_the_groundless(grid, "spawns", &floating.iter().map(|spawn| spawn.id).collect::<Vec<_>>());
        let unchanged =
            grounded.iter().filter(|&spawn| self.creatures.dens.get(&spawn.id).is_some_and(|den| den.spawn == *spawn));
        let unchanged: FxHashSet<_> = unchanged.map(|spawn| spawn.id).collect();
        for id in self.creatures.by_grid.remove(&grid).unwrap_or_default() {
            if unchanged.contains(&id) {
                self.creatures.by_grid.entry(grid).or_default().push(id);
                self.fill_den(id);
                // A reload may have given its faction an enemy.
                self.creature_of_spawn(id).into_iter().for_each(|key| self.note_keenness(key));
            } else {
                self.empty_den(id);
                self.creatures.dens.remove(&id);
            }
        }
        grounded.into_iter().filter(|spawn| !unchanged.contains(&spawn.id)).for_each(|spawn| self.add_den(spawn));
    }

    fn add_den(&mut self, spawn: Arc<Spawn>) {
        let (id, grid) = (spawn.id, GridCoord::of(spawn.home));
        // Its row may have been moved here from a grid that is still loaded.
        self.empty_den(id);
        if let Some(old) = self.creatures.dens.insert(id, Den { spawn, creature: None }) {
            self.creatures.by_grid.entry(GridCoord::of(old.spawn.home)).or_default().retain(|&other| other != id);
        }
        self.creatures.by_grid.entry(grid).or_default().push(id);
        self.fill_den(id);
    }

    /// Gives a den its creature or takes it away, as its respawn time, pool and group say.
    pub(super) fn fill_den(&mut self, id: SpawnId) {
        let Some(Den { spawn, creature }) = self.creatures.dens.get(&id) else { return };
        if self.creatures.respawns.is_pending(id) {
            return;
        } else if !self.creatures.switches.allow(spawn) {
            return self.empty_den(id);
        } else if creature.is_some_and(|key| self.is_alive(key)) {
            return;
        }
        let spawn = spawn.clone();
        self.empty_den(id);
        let Some(point) = self.ground.land(spawn.home, spawn.z) else { return };
        let pose = Pose { point, facing: normalise_facing(spawn.facing) };
        let key = self.add_creature(spawn, pose, None);
        self.creatures.dens.entry(id).and_modify(|den| den.creature = Some(key));
    }

    pub(super) fn empty_den(&mut self, id: SpawnId) {
        if let Some(key) = self.creatures.dens.get_mut(&id).and_then(|den| den.creature.take()) {
            self.remove_entity(key);
        }
    }

    pub(crate) fn creature_of_spawn(&self, id: SpawnId) -> Option<Key> {
        self.creatures.dens.get(&id)?.creature
    }

    /// Removes the creatures that belong to a grid, wherever they have wandered.
    pub(crate) fn remove_creatures_of(&mut self, grid: GridCoord) {
        self.set_spawns(grid, Vec::new());
        if self.creatures.dens.is_empty() && self.entities.summons.is_empty() {
            (self.creatures.dens, self.creatures.timers) = Default::default();
        }
    }
}
