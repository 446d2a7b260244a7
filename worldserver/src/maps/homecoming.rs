//! What the main loop does when a map is back from the pool.

use super::workers::Job;
use super::{Slot, State};
use crate::network::Outgoing;
use crate::storage::Save;
use crate::world::World;
use gridrealm_game::{Frames, Input, MapId, Output};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

impl World {
    /// `None` if the map has been given up since.
    pub(super) fn current_slot(&mut self, id: MapId, generation: u64) -> Option<&mut Slot> {
        Some(self.maps.slot(id)).filter(|slot| slot.generation == generation)
    }

    pub(super) fn map_came_home(&mut self, Job { id, generation, mut shard, due, sabotage, .. }: Job, work: Duration) {
        let Some(slot) = self.current_slot(id, generation) else { return };
        let delayed_update = catch_unwind(AssertUnwindSafe(|| {
            shard.map.delayed_update(&mut shard.outbox);
            assert!(!sabotage.panic_in_delayed_update, "debug map panic");
            shard.map.stats()
        }));
        let Ok(stats) = delayed_update else { return self.map_failed(id, generation, "it panicked") };
        let (frames, messages) = (std::mem::take(&mut shard.outbox.frames), std::mem::take(&mut shard.outbox.messages));
        (slot.stats, slot.state, slot.finished_tick) = (stats, State::Home(shard), slot.next_tick - 1);
        let (epoch, waiters) = (slot.epoch, std::mem::take(&mut slot.waiters));

        // A margin before the next beat, so that the frames cannot just miss it.
        let (mailbox, in_good_time) = (self.mailbox.clone(), due + self.settings.tick * 3 / 4);
        let written = move |mut frames: Frames| {
            let ended = Instant::now();
            frames.clear();
            let give_back = move |world: &mut World| {
                if let Some(slot) = world.current_slot(id, generation) {
                    slot.frames = Some(frames);
                    slot.timings.record(due, ended, work);
                }
            };
            if ended < in_good_time { mailbox.post_without_waking(give_back) } else { mailbox.post(give_back) }
        };
        // Before the messages, so that a player's last frame comes before its LoggedOut.
        self.network.deliver(Outgoing { frames, written: Some(Box::new(written)) });
        for message in messages {
            self.handle_map_output(id, (generation, epoch), message);
        }
        self.sessions.unpark(waiters);
    }

    fn handle_map_output(&mut self, map: MapId, (generation, epoch): (u64, u64), message: Output) {
        match message {
            Output::LoadGrid(grid) => {
                self.defer(self.content.clone().load_grid(map, grid), move |world, content| {
                    if let Some(slot) = world.current_slot(map, generation) {
                        slot.inbox.push(Input::GridLoaded(Box::new(content)));
                    }
                });
            }
            Output::Stranded(character) => self.turn_back(character, "the map's data did not load; try again later"),
            Output::Arrived(character) => self.character_arrived(character),
            Output::Departed(traveller) => self.send_on(traveller),
            Output::Left(character) => self.sessions.drop_avatar(character),
            Output::Returned(character, action) => self.action_returned(character, action),
            Output::Answer(number, answer) => self.order_answered(number, *answer),
            Output::SaveCharacter(character) => {
                self.sessions.note_hidden(character.id, character.hidden);
                self.store.save(Save::Character(character));
            }
            Output::SaveRespawn(spawn, at) => self.store.save(Save::Respawn { map, epoch, spawn, at }),
        }
    }
}
