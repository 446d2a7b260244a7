//! Death and return. Respawn times belong to the map, not to a grid, so unloading cannot touch them.

use super::{Activity, Creature};
use crate::entities::Key;
use crate::{GameTime, Map, Outbox, Output, Spawn, SpawnId};
use glam::Vec2;
use gridrealm_proto::{Died, event};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

pub(super) struct Respawns {
    by_spawn: FxHashMap<SpawnId, GameTime>,
    by_time: BTreeSet<(GameTime, SpawnId)>,
}

impl Respawns {
    pub fn new(times: Vec<(SpawnId, GameTime)>) -> Self {
        Self { by_time: times.iter().map(|&(id, at)| (at, id)).collect(), by_spawn: times.into_iter().collect() }
    }

    pub fn len(&self) -> usize {
        self.by_time.len()
    }

    pub fn is_pending(&self, id: SpawnId) -> bool {
        self.by_spawn.contains_key(&id)
    }

    fn set(&mut self, id: SpawnId, at: Option<GameTime>, out: &mut Outbox) {
        if let Some(earlier) = self.by_spawn.remove(&id) {
            self.by_time.remove(&(earlier, id));
        }
        if let Some(at) = at {
            self.by_spawn.insert(id, at);
            self.by_time.insert((at, id));
        }
        out.messages.push(Output::SaveRespawn(id, at));
    }
}

impl Map {
    /// `None` unless it is a living creature.
    pub(crate) fn kill(&mut self, key: Key, out: &mut Outbox) -> Option<Arc<Spawn>> {
        let spawn = self.entities.creature_mut(key).filter(|creature| !creature.is_dead())?.spawn.clone();
        self.start_activity(key, Activity::Dead);
        self.visibility.state_changed(key);
        self.visibility.event(key, event::Kind::Died(Died {}));
        self.set_timer(key, self.now + self.rules.corpse_decay);
        self.creatures.respawns.set(spawn.id, Some(self.now + spawn.respawn_delay), out);
        Some(spawn)
    }

    pub(crate) fn process_respawns(&mut self, out: &mut Outbox) {
        while let Some(&(_, id)) = self.creatures.respawns.by_time.first().filter(|(due, _)| *due <= self.now) {
            self.respawn(id, out);
        }
    }

    fn respawn(&mut self, id: SpawnId, out: &mut Outbox) {
        self.creatures.respawns.set(id, None, out);
        self.spawn_creature(id);
    }

    /// Brings back the selected corpse, or else the dead whose homes are in sight of `centre`. Gives their number.
    pub(crate) fn respawn_early(&mut self, selected: Option<Key>, centre: Vec2, out: &mut Outbox) -> usize {
        let corpse = selected.and_then(|key| self.entities.all[key].creature()).filter(|it| Creature::is_dead(it));
        let is_in_sight = |id: &SpawnId| {
            self.creatures
                .dens
                .get(id)
                .is_some_and(|den| den.spawn.home.distance(centre) <= self.rules.visibility_distance)
        };
        let chosen: Vec<_> = match corpse {
            Some(corpse) => vec![corpse.spawn.id],
            None => self.creatures.respawns.by_time.iter().map(|&(_, id)| id).filter(is_in_sight).collect(),
        };
        chosen.iter().for_each(|&id| self.respawn(id, out));
        chosen.len()
    }
}
