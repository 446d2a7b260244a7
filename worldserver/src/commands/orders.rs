//! The parts of commands that run on a map, and the wait for their answers.

use super::{Caller, Handled, Reply};
use crate::sessions::SessionKey;
use crate::world::World;
use gridrealm_game::{Action, Answer, Order};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// How long a command waits for a map.
pub const PATIENCE: Duration = Duration::from_secs(10);
const BETWEEN_MAPS: &str = "That player is between maps; try again.";

type Continuation = Box<dyn FnOnce(&mut World, &Caller, Answer) -> Handled>;

struct Waiting {
    since: Instant,
    caller: Caller,
    then: Continuation,
}

#[derive(Default)]
pub(super) struct Orders {
    last_number: u64,
    waiting: BTreeMap<u64, Waiting>,
}

impl World {
    /// Has the player's map carry out an order, and goes on with its answer.
    pub(super) fn order_then(
        &mut self,
        caller: &Caller,
        player: SessionKey,
        order: Order,
        then: impl FnOnce(&mut World, &Caller, Answer) -> Handled + 'static,
    ) -> Handled {
        if !self.sessions.all.get(player).and_then(|it| it.avatar.as_ref()).is_some_and(|avatar| avatar.has_arrived) {
            return Err(BETWEEN_MAPS.into());
        }
        let orders = &mut self.commands.orders;
        orders.last_number += 1;
        let number = orders.last_number;
        orders.waiting.insert(number, Waiting { since: Instant::now(), caller: caller.clone(), then: Box::new(then) });
        self.send_to_map(player, Action::Order(number, Box::new(order)));
        Ok(Reply::Later)
    }

    pub(super) fn order(&mut self, caller: &Caller, player: SessionKey, order: Order) -> Handled {
        self.order_then(caller, player, order, |_, _, answer| answer.outcome.map(Reply::Now))
    }

    pub fn order_answered(&mut self, number: u64, answer: Answer) {
        if let Some(Waiting { caller, then, .. }) = self.commands.orders.waiting.remove(&number) {
            let handled = then(self, &caller, answer);
            self.conclude(&caller, handled);
        }
    }

    pub fn order_missed(&mut self, number: u64) {
        if let Some(waiting) = self.commands.orders.waiting.remove(&number) {
            self.conclude(&waiting.caller, Err(BETWEEN_MAPS.into()));
        }
    }

    pub fn expire_orders(&mut self, now: Instant) {
        while let Some(oldest) = self.commands.orders.waiting.first_entry().filter(|it| it.get().since + PATIENCE < now)
        {
            let caller = oldest.remove().caller;
            self.conclude(&caller, Err("The map did not answer.".into()));
        }
    }
}
