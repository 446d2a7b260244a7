//! A map that panics, sticks or loses its saved state is thrown away and built again.

use super::{Maps, Sabotage, State};
use crate::storage::Owner;
use crate::world::World;
use gridrealm_game::{Frames, MapId, MapStats};
use std::time::{Duration, Instant};
use tracing::{error, info};

/// A map that fails this often in this time is closed.
const MAX_FAILURES: usize = 3;
const FAILURE_MEMORY: Duration = Duration::from_secs(300);

impl Maps {
    pub fn stand_down_watchdog(&self) {
        self.workers.watchdog.stand_down();
    }
}

impl World {
    pub(super) fn abandon_map(&mut self, id: MapId, generation: u64) {
        self.maps.workers.replace_pool();
        self.map_failed(id, generation, "it was stuck for MaxCoreStuckTime");
    }

    pub fn save_rejected(&mut self, owner: Owner) {
        match owner {
            Owner::Character(id, epoch) => self.reload_character(id, epoch),
            Owner::Map(id, epoch) => {
                let slot = self.maps.slot(id);
                if slot.epoch == epoch {
                    let generation = slot.generation;
                    self.map_failed(id, generation, "another worldserver has claimed it in the same database");
                }
            }
        }
    }

    pub(super) fn map_failed(&mut self, id: MapId, generation: u64, cause: &str) {
        let Some(slot) = self.current_slot(id, generation) else { return };
        slot.failures.retain(|at| at.elapsed() < FAILURE_MEMORY);
        slot.failures.push(Instant::now());
        (slot.generation, slot.epoch) = (generation + 1, 0);
        (slot.finished_tick, slot.next_tick) = (slot.next_tick, slot.next_tick + 1);
        (slot.frames, slot.due, slot.inbox) = (Some(Frames::default()), None, Vec::new());
        (slot.sabotage, slot.stats) = (Sabotage::default(), MapStats::default());
        let waiters = std::mem::take(&mut slot.waiters);
        if slot.failures.len() < MAX_FAILURES {
            error!(target: "maps", "map {id} is being rebuilt, because {cause}");
            self.rebuild_map(id);
        } else {
            error!(target: "maps", "map {id} is closed, because {cause} once too often; `map reopen {id}` tries it again");
            slot.state = State::Closed(format!("{cause}, {MAX_FAILURES} times"));
        }
        if self.shutdown.has_begun() {
            self.shutdown.failure = Some(format!("map {id} failed; its players keep their earlier saves"));
        }
        self.sessions.unpark(waiters);
        self.reenter_players_of(id);
    }

    /// Its claim follows the old map's pending saves in the stream.
    fn rebuild_map(&mut self, id: MapId) {
        self.maps.slot(id).state = State::Rebuilding;
        let store = self.store.clone();
        let claim = async move {
            loop {
                match store.claim_map(id).await {
                    Ok(saved) => return saved,
                    Err(_) => tokio::time::sleep(Duration::from_secs(1)).await,
                }
            }
        };
        self.defer(claim, move |world, saved| {
            world.maps.build(&world.content, id, saved);
            info!(target: "maps", "map {id} is rebuilt");
        });
    }

    pub fn reopen_map(&mut self, id: MapId) -> Result<(), String> {
        let definition = self.content.maps.get(&id).ok_or(format!("There is no map {id}."))?;
        definition.source.as_ref().map_err(|cause| format!("Mend its file and restart: {cause}"))?;
        if self.maps.is_open(id) {
            return Err(format!("Map {id} is not closed."));
        }
        self.maps.slot(id).failures.clear();
        self.rebuild_map(id);
        Ok(())
    }
}
