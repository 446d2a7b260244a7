//! A map's tick, phase by phase.

use crate::creatures::Creatures;
use crate::entities::Entities;
use crate::grids::{GridCounts, Grids};
use crate::movement::Portals;
use crate::objects::Objects;
use crate::players::Players;
use crate::visibility::Visibility;
use crate::{GameTime, Input, MapId, MapSetup, Outbox, Rules};
use gridrealm_spatial::Ground;
use std::time::Duration;

pub struct Map {
    pub(crate) id: MapId,
    pub(crate) name: String,
    pub(crate) rules: Rules,
    pub(crate) now: GameTime,
    pub(crate) rng: fastrand::Rng,
    pub(crate) ground: Ground,
    pub(crate) portals: Portals,
    pub(crate) grids: Grids,
    pub(crate) entities: Entities,
    pub(crate) players: Players,
    pub(crate) creatures: Creatures,
    pub(crate) objects: Objects,
    pub(crate) visibility: Visibility,
    pub(crate) moves: MoveCounts,
    pub(crate) searches_this_tick: u32,
    pub(crate) patches_this_tick: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct MoveCounts {
    pub accepted: u64,
    pub corrected: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct MapStats {
    pub players: usize,
    pub creatures: usize,
    pub objects: usize,
    pub grids: GridCounts,
    /// Cells, areas and timers in use. With nobody on the map it returns to what active creatures need.
    pub bookkeeping: usize,
    /// Since the map was built.
    pub moves: MoveCounts,
}

impl Map {
    pub fn new(setup: MapSetup) -> Self {
        Self {
            id: setup.id,
            name: setup.name,
            now: setup.now,
            rng: fastrand::Rng::with_seed(setup.seed),
            ground: setup.ground,
            portals: Portals::new(setup.portals),
            grids: Grids::new(setup.rules.visibility_distance, &setup.active_spawns),
            entities: Entities::new(setup.range_index),
            players: Players::default(),
            creatures: Creatures::new(setup.respawns),
            objects: Objects::default(),
            visibility: Visibility::new(&setup.rules, setup.now),
            moves: MoveCounts::default(),
            searches_this_tick: 0,
            patches_this_tick: 0,
            rules: setup.rules,
        }
    }

    /// Advances one tick, and empties `inbox`.
    pub fn update(&mut self, diff: Duration, inbox: &mut Vec<Input>, out: &mut Outbox) {
        (self.now, self.searches_this_tick, self.patches_this_tick) = (self.now + diff, 0, 0);
        self.ground.update(diff);
        self.handle_inputs(inbox, out);
        self.apply_gravity();
        self.place_travellers(out);
        self.process_respawns(out);
        self.reset_doors();
        self.update_creatures();
        // Last, so that clients and storage only ever see a finished step.
        self.visibility.publish(self.now, &self.entities, &mut out.frames);
        self.queue_saves(out);
    }

    /// Follows each `update`, on the main loop.
    pub fn delayed_update(&mut self, out: &mut Outbox) {
        self.update_grid_states(out);
    }

    fn handle_inputs(&mut self, inbox: &mut Vec<Input>, out: &mut Outbox) {
        for input in inbox.drain(..) {
            match input {
                Input::Action(character, action) => self.act(character, action, out),
                Input::Arrive(traveller) => self.receive(traveller),
                Input::GridLoaded(content) => self.populate_grid(*content),
                Input::AddSpawn(spawn) => self.add_spawn(*spawn),
                Input::SaveAll => self.save_all(out),
            }
        }
    }

    /// Whether ticks can be skipped until the next input.
    pub fn is_dormant(&self) -> bool {
        self.grids.is_empty()
    }

    pub fn stats(&self) -> MapStats {
        MapStats {
            players: self.players.count(),
            creatures: self.entities.all.len() - self.players.count() - self.objects.count(),
            objects: self.objects.count(),
            grids: self.grids.counts(),
            bookkeeping: self.grids.bookkeeping()
                + self.visibility.bookkeeping()
                + self.players.bookkeeping()
                + self.objects.bookkeeping()
                + self.creatures.bookkeeping(),
            moves: self.moves,
        }
    }
}
