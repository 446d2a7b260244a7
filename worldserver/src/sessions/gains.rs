//! Experience is confirmed to a character only once the save that holds it is committed.

use crate::world::World;
use gridrealm_game::{Action, CharacterId};
use rustc_hash::FxHashMap;
use std::time::Duration;

const RETRY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Gains {
    /// By character and epoch, so an outage adds at most one entry for each.
    unconfirmed: FxHashMap<(CharacterId, u64), u32>,
    is_waiting: bool,
}

impl World {
    /// Its save is in the stream already.
    pub fn experience_earned(&mut self, character: CharacterId, epoch: u64, amount: u32) {
        let sum = self.sessions.gains.unconfirmed.entry((character, epoch)).or_default();
        *sum = sum.saturating_add(amount);
    }

    pub fn await_commit_of_gains(&mut self) {
        let gains = &mut self.sessions.gains;
        if gains.unconfirmed.is_empty() || std::mem::replace(&mut gains.is_waiting, true) {
            return;
        }
        let (batch, store) = (std::mem::take(&mut gains.unconfirmed), self.store.clone());
        let committed = async move {
            while store.next_commit().await.is_err() {
                tokio::time::sleep(RETRY).await;
            }
        };
        self.defer(committed, move |world, ()| {
            // One that has been loaded again since has it already.
            for ((character, epoch), amount) in batch {
                if world.sessions.avatar(character).is_some_and(|avatar| avatar.epoch == epoch) {
                    world.act_for(character, Action::ConfirmExperience(amount));
                }
            }
            world.sessions.gains.is_waiting = false;
            world.await_commit_of_gains();
        });
    }
}
