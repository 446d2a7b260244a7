//! Loading and unloading maps. One that panics, sticks or loses its saved state is thrown away and built again.

use super::{MapKey, Maps, Sabotage, Slot, State};
use crate::storage::{MapState, Owner};
use crate::world::World;
use gridrealm_game::{Frames, Input, MapId, MapStats};
use std::time::{Duration, Instant};
use tracing::{debug, error, info};

/// A map that fails this often in this time is closed.
const MAX_FAILURES: usize = 3;
const FAILURE_MEMORY: Duration = Duration::from_secs(300);

impl Maps {
    pub fn stand_down_watchdog(&self) {
        self.workers.watchdog.stand_down();
    }
}

impl World {
    /// For a map that has no slot yet.
    pub fn load_map(&mut self, key: MapKey) {
        if self.maps.add_slot(&self.content, key) {
            self.rebuild_map(key);
        }
    }

    /// Does nothing while it is in the middle of something.
    pub fn unload_map(&mut self, key: MapKey) {
        let is_at_rest = |slot: &Slot| {
            // An action for a player who has just left is still to be sent back.
            let has_actions = slot.inbox.iter().any(|input| matches!(input, Input::Action(..)));
            !matches!(slot.state, State::Running) && slot.waiters.is_empty() && !has_actions
        };
        if self.maps.get(key).is_some_and(is_at_rest) {
            self.maps.slots.remove(&key);
            debug!(target: "maps", "map {key} is unloaded");
            if self.maps.copies(key.map).next().is_none() {
                self.content.forget_grids_of(key.map);
            }
        }
    }

    pub(super) fn abandon_map(&mut self, key: MapKey, generation: u64) {
        self.maps.workers.replace_pool();
        self.map_failed(key, generation, "it was stuck for MaxCoreStuckTime");
    }

    pub fn save_rejected(&mut self, owner: Owner) {
        match owner {
            Owner::Character(id, epoch) => self.reload_character(id, epoch),
            Owner::Map(key, epoch) => {
                if let Some(slot) = self.maps.get(key).filter(|slot| slot.epoch == epoch) {
                    self.map_failed(key, slot.generation, "another worldserver has claimed it in the same database");
                }
            }
        }
    }

    pub(super) fn map_failed(&mut self, key: MapKey, generation: u64, cause: &str) {
        let next_generation = self.maps.next_generation();
        let Some(slot) = self.current_slot(key, generation) else { return };
        slot.failures.retain(|at| at.elapsed() < FAILURE_MEMORY);
        slot.failures.push(Instant::now());
        (slot.generation, slot.epoch) = (next_generation, u64::MAX);
        (slot.frames, slot.due, slot.inbox) = (Some(Frames::default()), None, Vec::new());
        (slot.sabotage, slot.stats) = (Sabotage::default(), MapStats::default());
        let waiters = std::mem::take(&mut slot.waiters);
        if slot.failures.len() < MAX_FAILURES {
            error!(target: "maps", "map {key} is being rebuilt, because {cause}");
            self.rebuild_map(key);
        } else {
            error!(target: "maps", "map {key} is closed, because {cause} once too often; `map reopen {}` tries it again", key.map);
            slot.state = State::Closed(format!("{cause}, {MAX_FAILURES} times"));
        }
        if self.shutdown.has_begun() {
            self.shutdown.failure = Some(format!("map {key} failed; its players keep their earlier saves"));
        }
        self.sessions.unpark(waiters);
        self.reenter_players_of(key);
    }

    /// Its claim follows the old map's pending saves in the stream.
    fn rebuild_map(&mut self, key: MapKey) {
        let (store, is_stored, slot) = (self.store.clone(), self.is_stored(key), self.maps.slot(key));
        slot.state = State::Rebuilding;
        let (generation, has_failed) = (slot.generation, !slot.failures.is_empty());
        let asked = is_stored.then(|| store.claim_map(key));
        let claim = async move {
            let Some(asked) = asked else { return Some(MapState::default()) };
            let saved = asked.await.ok();
            if saved.is_none() {
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            saved
        };
        self.defer(claim, move |world, saved| match saved {
            _ if world.current_slot(key, generation).is_none() => {}
            Some(saved) => {
                world.maps.build(&world.content, key, saved);
                if has_failed || key.instance == 0 {
                    info!(target: "maps", "map {key} is rebuilt");
                }
            }
            None if key.instance == 0 => world.rebuild_map(key),
            // Those who wait for a copy are not left between maps for as long as the database is away.
            None => {
                world.maps.slots.remove(&key).into_iter().for_each(|slot| world.sessions.unpark(slot.waiters));
                world.reenter_players_of(key);
            }
        });
    }

    pub fn reopen_map(&mut self, id: MapId) -> Result<(), String> {
        let definition = self.content.maps.get(&id).ok_or(format!("There is no map {id}."))?;
        definition.source.as_ref().map_err(|cause| format!("Mend its file and reload: {cause}"))?;
        let closed: Vec<_> = self.maps.keys().filter(|&key| key.map == id && !self.maps.is_open(key)).collect();
        for &key in &closed {
            self.maps.slot(key).failures.clear();
            self.rebuild_map(key);
        }
        if closed.is_empty() { Err(format!("Map {id} is not closed.")) } else { Ok(()) }
    }
}
