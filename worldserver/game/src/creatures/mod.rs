//! Creatures: made with their grid, run by timers, and costing nothing while nobody is near.

mod respawn;
mod wander;

use wander::Walk;

use crate::entities::{Key, Pose, Role};
use crate::movement::normalise_facing;
use crate::{GameTime, Map, Spawn, SpawnId};
use gridrealm_spatial::GridCoord;
use respawn::Respawns;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

pub(crate) struct Creature {
    pub spawn: Arc<Spawn>,
    home: glam::Vec3,
    pub level: u32,
    activity: Activity,
    /// Its one timer. An entry in the heap for any other time is stale.
    wake_at: Option<GameTime>,
}

enum Activity {
    Standing,
    Walking(Walk),
    Dead,
}

impl Creature {
    pub fn is_dead(&self) -> bool {
        matches!(self.activity, Activity::Dead)
    }

    pub fn walk(&self) -> Option<&Walk> {
        if let Activity::Walking(walk) = &self.activity { Some(walk) } else { None }
    }
}

/// A spawn in a loaded grid, with its creature or corpse if it has one.
struct Den {
    spawn: Arc<Spawn>,
    creature: Option<Key>,
}

pub(crate) struct Creatures {
    dens: FxHashMap<SpawnId, Den>,
    by_grid: FxHashMap<GridCoord, Vec<SpawnId>>,
    timers: BinaryHeap<Reverse<(GameTime, Key)>>,
    respawns: Respawns,
}

impl Creatures {
    pub fn new(respawns: Vec<(SpawnId, GameTime)>) -> Self {
        Self {
            dens: Default::default(),
            by_grid: Default::default(),
            timers: Default::default(),
            respawns: Respawns::new(respawns),
        }
    }

    pub fn bookkeeping(&self) -> usize {
        self.dens.len() + self.by_grid.len() + self.timers.len() + self.respawns.len()
    }
}

impl Map {
    /// A spawn that was added to the world just now. If its grid is not loaded, it will come with the grid.
    pub(crate) fn add_spawn(&mut self, spawn: Spawn) {
        let grid = GridCoord::of(spawn.home);
        if self.grids.is_loaded(grid) {
            self.add_spawns(grid, vec![spawn]);
        }
    }

    pub(crate) fn add_spawns(&mut self, grid: GridCoord, spawns: Vec<Spawn>) {
        let (grounded, floating): (Vec<_>, Vec<_>) =
            spawns.into_iter().partition(|it| self.ground.land(it.home, it.z).is_some());
        self.name_the_groundless(grid, "spawns", &floating.iter().map(|spawn| spawn.id).collect::<Vec<_>>());
        for spawn in grounded {
            let id = spawn.id;
            // Its row may have been moved here from a grid that is still loaded.
            self.empty_den(id);
            if let Some(old) = self.creatures.dens.remove(&id) {
                self.creatures.by_grid.entry(GridCoord::of(old.spawn.home)).or_default().retain(|&other| other != id);
            }
            self.creatures.by_grid.entry(grid).or_default().push(id);
            self.creatures.dens.insert(id, Den { spawn: Arc::new(spawn), creature: None });
            if !self.creatures.respawns.is_pending(id) {
                self.spawn_creature(id);
            }
        }
    }

    /// Replaces the corpse, if there still is one. Does nothing while the spawn's grid is not loaded.
    fn spawn_creature(&mut self, id: SpawnId) {
        self.empty_den(id);
        let Some(spawn) = self.creatures.dens.get(&id).map(|den| den.spawn.clone()) else { return };
        let Some(home) = self.ground.land(spawn.home, spawn.z) else { return };
        let pose = Pose { point: home, facing: normalise_facing(spawn.facing) };
        let level = self.rng.u32(spawn.template.levels.clone());
        let key = self.add_entity(
            pose,
            Role::Creature(Creature { spawn, home, level, activity: Activity::Standing, wake_at: None }),
        );
        self.creatures.dens.entry(id).and_modify(|den| den.creature = Some(key));
        self.rest(key);
    }

    fn empty_den(&mut self, id: SpawnId) {
        if let Some(key) = self.creatures.dens.get_mut(&id).and_then(|den| den.creature.take()) {
            self.remove_entity(key);
        }
    }

    /// Removes the creatures that belong to a grid, wherever they have wandered.
    pub(crate) fn remove_creatures_of(&mut self, grid: GridCoord) {
        for id in self.creatures.by_grid.remove(&grid).unwrap_or_default() {
            self.empty_den(id);
            self.creatures.dens.remove(&id);
        }
        if self.creatures.dens.is_empty() {
            (self.creatures.dens, self.creatures.timers) = Default::default();
        }
    }

    fn set_timer(&mut self, key: Key, at: GameTime) {
        if let Some(creature) = self.entities.creature_mut(key) {
            creature.wake_at = Some(at);
            self.creatures.timers.push(Reverse((at, key)));
        }
    }

    pub(crate) fn update_creatures(&mut self) {
        while let Some(key) = self.grids.woken.pop() {
            if self.entities.creature_mut(key).is_some_and(|creature| creature.wake_at.is_none()) {
                self.rest(key);
            }
        }
        while let Some(&Reverse((due, key))) = self.creatures.timers.peek().filter(|timer| timer.0.0 <= self.now) {
            self.creatures.timers.pop();
            let Some(creature) = self.entities.creature_mut(key).filter(|it| it.wake_at == Some(due)) else { continue };
            creature.wake_at = None;
            match &creature.activity {
                Activity::Standing => self.start_walk(key),
                Activity::Walking(walk) => {
                    let walk = walk.clone();
                    self.continue_walk(key, walk);
                }
                Activity::Dead => {
                    let id = creature.spawn.id;
                    self.empty_den(id);
                }
            }
        }
    }
}
