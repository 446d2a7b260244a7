//! What is to happen at a time on the map's clock, or just not in the middle of a rule.

use crate::entities::Key;
use crate::spells::{Pulse, Shot};
use crate::{Destination, GameTime, Map, SpawnId};
use std::collections::BTreeMap;

pub(crate) enum Task {
    Land(Box<Shot>),
    Pulse(Box<Pulse>),
    /// For a summoned creature or a marker.
    Remove(Key),
    /// Takes a spawn's creature off the map until its respawn time.
    Despawn(SpawnId, Key),
    TurnToBones(Key),
    CallForHelp(Key),
    /// The number tells a step of the scene that is playing from one of a scene that it replaced.
    SceneStep {
        player: Key,
        scene: u32,
        step: usize,
        number: u32,
    },
    ScriptTimer(u64),
    Teleport(Key, Destination),
    SendBack(Key),
}

pub(crate) type Appointment = (GameTime, u64);

#[derive(Default)]
pub(crate) struct Agenda {
    tasks: BTreeMap<Appointment, Task>,
    count: u64,
}

impl Agenda {
    pub fn add(&mut self, at: GameTime, task: Task) -> Appointment {
        self.count += 1;
        self.tasks.insert((at, self.count), task);
        (at, self.count)
    }

    pub fn cancel(&mut self, appointment: Appointment) {
        self.tasks.remove(&appointment);
    }

    pub fn len(&self) -> usize {
        self.tasks.len()
    }
}

impl Map {
    pub(crate) fn soon(&mut self, task: Task) {
        self.agenda.add(self.now, task);
    }

    /// What these tasks add waits for the next call, so no chain of them can hold up the tick.
    pub(crate) fn run_agenda(&mut self) {
        let mut due = Vec::new();
        while let Some(first) = self.agenda.tasks.first_entry().filter(|first| first.key().0 <= self.now) {
            due.push(first.remove());
        }
        due.into_iter().for_each(|task| self.run_task(task));
    }

    fn run_task(&mut self, task: Task) {
        use Task::*;
        match task {
            Remove(key)
            | Despawn(_, key)
            | TurnToBones(key)
            | CallForHelp(key)
            | SceneStep { player: key, .. }
            | Teleport(key, _)
            | SendBack(key)
                if !self.entities.all.contains_key(key) => {}
            Land(shot) => self.land(&shot),
            Pulse(pulse) => self.pulse(pulse),
            Remove(key) => _ = self.remove_entity(key),
            Despawn(spawn, _) => self.despawn(spawn),
            TurnToBones(key) => self.turn_to_bones(key),
            CallForHelp(key) => self.call_for_help(key),
            SceneStep { player, scene, step, number } => self.show_scene_step(player, scene, step, number),
            ScriptTimer(timer) => self.script_timer_is_due(timer),
            Teleport(key, target) => self.teleport(key, target),
            SendBack(key) => self.depart(key, None),
        }
    }
}
