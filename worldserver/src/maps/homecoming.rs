//! What the main loop does when a map is back from the pool.

use super::workers::Job;
use super::{MapKey, Slot, State};
use crate::network::Outgoing;
use crate::storage::{MapSave, Save};
use crate::world::World;
use gridrealm_game::{Frames, Input, Output};
use gridrealm_spatial::GridCoord;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The same failure of a script is logged at most once in this time, and so many different ones.
const FAILURE_MEMORY: Duration = Duration::from_secs(60);
const MAX_FAILURES_LOGGED: usize = 100;

impl World {
    /// `None` if the map has been given up or unloaded since.
    pub(super) fn current_slot(&mut self, key: MapKey, generation: u64) -> Option<&mut Slot> {
        self.maps.slots.get_mut(&key).filter(|slot| slot.generation == generation)
    }

    pub(super) fn map_came_home(&mut self, Job { key, generation, mut shard, due, sabotage, .. }: Job, work: Duration) {
        let Some(slot) = self.current_slot(key, generation) else { return };
        let delayed_update = catch_unwind(AssertUnwindSafe(|| {
            shard.map.delayed_update(&mut shard.outbox);
            assert!(!sabotage.panic_in_delayed_update, "debug map panic");
            shard.map.stats()
        }));
        let Ok(stats) = delayed_update else { return self.map_failed(key, generation, "it panicked") };
        let (frames, messages) = (std::mem::take(&mut shard.outbox.frames), std::mem::take(&mut shard.outbox.messages));
        (slot.stats, slot.state, slot.finished_tick) = (stats, State::Home(shard), slot.next_tick - 1);
        let (epoch, waiters) = (slot.epoch, std::mem::take(&mut slot.waiters));

        // A margin before the next beat, so that the frames cannot just miss it.
        let (mailbox, in_good_time) = (self.mailbox.clone(), due + self.settings.tick * 3 / 4);
        let written = move |mut frames: Frames| {
            let ended = Instant::now();
            frames.clear();
            let give_back = move |world: &mut World| {
                if let Some(slot) = world.current_slot(key, generation) {
                    slot.frames = Some(frames);
                    slot.timings.record(due, ended, work);
                }
            };
            if ended < in_good_time { mailbox.post_without_waking(give_back) } else { mailbox.post(give_back) }
        };
        // Before the messages, so that a player's last frame comes before its LoggedOut.
        self.network.deliver(Outgoing { frames, written: Some(Box::new(written)) });
        if !messages.is_empty() {
            self.save_tick(key, epoch, messages)
                .into_iter()
                .for_each(|message| self.handle_map_output(key, generation, message));
            self.await_commit_of_gains();
        }
        self.sessions.unpark(waiters);
    }

    /// Puts the tick's saves into the stream together, and gives the other messages.
    fn save_tick(&mut self, key: MapKey, epoch: u64, messages: Vec<Output>) -> Vec<Output> {
        let (mut saves, mut others, is_stored) = (Vec::new(), Vec::new(), self.is_stored(key));
        let of_map = |save| is_stored.then_some(Save::Map(key, epoch, save));
        for message in messages {
            match message {
                Output::SaveCharacter(character) => {
                    self.sessions.note_saved(&character);
                    saves.push(Save::Character(character));
                }
                Output::SaveRespawn(spawn, at) => saves.extend(of_map(MapSave::Respawn(spawn, at))),
                Output::SaveVariables(variables) => saves.extend(of_map(MapSave::Variables(variables))),
                other => others.push(other),
            }
        }
        self.store.save_together(saves);
        others
    }

    fn handle_map_output(&mut self, key: MapKey, generation: u64, message: Output) {
        match message {
            Output::LoadGrid(grid) => self.load_grid(key, generation, grid, true),
            Output::LoadSpawns(grid) => self.load_grid(key, generation, grid, false),
            Output::Stranded(character) => self.turn_back(character, "the map's data did not load; try again later"),
            Output::Arrived(character) => self.character_arrived(character),
            Output::Departed(traveller) => self.send_on(traveller),
            Output::Left(character) => self.drop_avatar(character),
            Output::Returned(character, action) => self.action_returned(character, action),
            Output::Answer(number, answer) => self.order_answered(number, *answer),
            Output::Earned(character, epoch, amount) => self.experience_earned(character, epoch, amount),
            Output::MemberState(character, state) => self.groups.note_state(character, state),
            Output::Fighting(character, is_fighting) => self.sessions.note_fighting(character, is_fighting),
            Output::BattleOver => self.battle_is_over(key.instance),
            Output::ScriptFailed(failure) => self.log_script_failure(key, failure),
            Output::SaveCharacter(_) | Output::SaveRespawn(..) | Output::SaveVariables(_) => {
                unreachable!("save_tick takes these")
            }
        }
    }

    fn load_grid(&mut self, key: MapKey, generation: u64, grid: GridCoord, with_ground: bool) {
        let (content, source) = (self.content.clone(), self.content.clone());
        let loading = async move {
            if with_ground { content.load_grid(key.map, grid).await } else { content.load_spawns(key.map, grid).await }
        };
        self.defer(loading, move |world, loaded| {
            let was_reloaded = !Arc::ptr_eq(&source, &world.content);
            match world.current_slot(key, generation) {
                None => {}
                Some(_) if was_reloaded => world.load_grid(key, generation, grid, with_ground),
                Some(slot) if with_ground => slot.inbox.push(Input::GridLoaded(Box::new(loaded))),
                Some(slot) => slot.inbox.push(Input::SpawnsLoaded(Box::new(loaded))),
            }
        });
    }

    fn log_script_failure(&mut self, key: MapKey, failure: String) {
        let logged = &mut self.maps.script_failures;
        while logged.pop_front_if(|(at, _)| at.elapsed() > FAILURE_MEMORY).is_some() {}
        if logged.len() < MAX_FAILURES_LOGGED && logged.iter().all(|(_, earlier)| *earlier != failure) {
            tracing::error!(target: "scripts", "map {key}: {failure}");
            logged.push_back((Instant::now(), failure));
        }
    }
}
