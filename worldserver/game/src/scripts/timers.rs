//! Scripts' timers, on the map's clock.

use super::Call;
use super::values::{Number, Reply, Request};
use crate::Map;
use crate::agenda::{Appointment, Task};
use crate::entities::Key;
use mlua::{Error, Function};
use std::collections::{BTreeMap, BTreeSet};

const MAX_TIMERS: usize = 10_000;
/// In seconds.
const SHORTEST_PERIOD: f32 = 0.05;

struct Timer {
    function: Function,
    owner: Option<Key>,
    period: Option<f32>,
    appointment: Appointment,
}

#[derive(Default)]
pub(super) struct Timers {
    all: BTreeMap<u64, Timer>,
    by_owner: BTreeSet<(Key, u64)>,
    count: u64,
}

impl Timers {
    pub fn len(&self) -> usize {
        self.all.len()
    }
}

impl Map {
    /// For `after` and `every`. An entity's timers end when it dies, evades or goes.
    pub(super) fn start_timer(&mut self, owner: Option<Key>, mut request: Request) -> Reply {
        let (Number(seconds), function): (_, Function) = request.take()?;
        let timers = &mut self.scripting.timers;
        if timers.len() >= MAX_TIMERS {
            return Err(Error::runtime(format!("a map has at most {MAX_TIMERS} timers")));
        }
        timers.count += 1;
        let (id, period) = (timers.count, (request.name == "every").then_some(seconds.max(SHORTEST_PERIOD)));
        let appointment = self.agenda.add(self.now.after(period.unwrap_or(seconds)), Task::ScriptTimer(id));
        timers.all.insert(id, Timer { function, owner, period, appointment });
        timers.by_owner.extend(owner.map(|owner| (owner, id)));
        request.reply(id)
    }

    pub(crate) fn script_timer_is_due(&mut self, id: u64) {
        self.scripting.waiting.push_back(Call::Timer(id));
    }

    /// A repeating one is only planned again now, so it is never waiting twice.
    pub(super) fn fire_timer(&mut self, id: u64) -> Option<Function> {
        let timer = self.scripting.timers.all.get_mut(&id)?;
        let function = timer.function.clone();
        match timer.period {
            Some(period) => {
                timer.appointment =
                    self.agenda.add(timer.appointment.0.after(period).max(self.now), Task::ScriptTimer(id))
            }
            None => self.cancel_timer(id),
        }
        Some(function)
    }

    pub(super) fn cancel_timer(&mut self, id: u64) {
        if let Some(timer) = self.scripting.timers.all.remove(&id) {
            self.agenda.cancel(timer.appointment);
            timer.owner.map(|owner| self.scripting.timers.by_owner.remove(&(owner, id)));
        }
    }

    pub(crate) fn cancel_timers_of(&mut self, owner: Key) {
        while let Some(&(_, id)) = self.scripting.timers.by_owner.range((owner, 0)..=(owner, u64::MAX)).next() {
            self.cancel_timer(id);
        }
    }

    pub(super) fn cancel_all_timers(&mut self) {
        while let Some(&id) = self.scripting.timers.all.keys().next() {
            self.cancel_timer(id);
        }
    }
}
