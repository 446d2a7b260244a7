//! Death and return. Respawn times belong to the map, not to a grid, so unloading cannot touch them.

use super::Mind;
use crate::agenda::Task;
use crate::entities::Key;
use crate::{GameTime, Map, Output, Rank, Spawn, SpawnId};
use glam::Vec2;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::time::Duration;

/// For how long a summoned creature's corpse lies.
const SHORT_DECAY: Duration = Duration::from_secs(10);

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
}

impl Map {
    fn set_respawn(&mut self, id: SpawnId, at: Option<GameTime>) {
        let Respawns { by_spawn, by_time } = &mut self.creatures.respawns;
        by_spawn.remove(&id).map(|earlier| by_time.remove(&(earlier, id)));
        by_spawn.extend(at.map(|at| (id, at)));
        by_time.extend(at.map(|at| (at, id)));
        self.outputs.push(Output::SaveRespawn(id, at));
    }

    /// `None` for one that is not to return.
    pub(crate) fn respawn_time(&self, key: Key) -> Option<GameTime> {
        let id = self.entities.creature(key)?.spawn.id;
        self.creatures.respawns.by_spawn.get(&id).copied().filter(|&at| at < GameTime::NEVER)
    }

    fn plan_respawn(&mut self, spawn: &Spawn) {
        if self.instance != 0 && spawn.template.rank == Rank::Boss {
            return self.set_respawn(spawn.id, Some(GameTime::NEVER));
        }
        let mut delay = Duration::from_secs(self.rng.u32(spawn.respawn_seconds.clone()).into());
        let is_dynamic = self.battle.is_none() && self.layout.groups.get(&spawn.group).is_some_and(|it| it.is_dynamic);
        if let Some((rate, least)) = self.rules.dynamic_respawn.filter(|&(_, least)| is_dynamic && delay > least) {
            let zone =
                self.ground.land(spawn.home, spawn.z).and_then(|home| self.ground.regions.whereabouts(home).zone);
            let factor = (f64::from(rate) / self.players.count_in(zone).max(1) as f64).min(1.0);
            delay = Duration::from_secs((delay.as_secs_f64() * factor).ceil() as u64).max(least);
        }
        self.set_respawn(spawn.id, Some(self.now + delay));
    }

    pub(crate) fn creature_died(&mut self, key: Key) {
        let creature = self.creature_mut(key);
        let (mind, spawn) = (std::mem::replace(&mut creature.mind, Mind::Idle), creature.spawn.clone());
        creature.pursuit = None;
        self.stand_still(key);
        if spawn.id == 0 {
            self.agenda.add(self.now + SHORT_DECAY, Task::Remove(key));
            return;
        }
        self.set_timer(key, self.now + self.rules.corpse_decay[spawn.template.rank as usize]);
        self.plan_respawn(&spawn);
        if let Mind::Fighting(fight) = mind {
            fight.first_striker.into_iter().for_each(|first| self.share_experience(key, first));
        }
    }

    /// Has a creature go without a death.
    pub(crate) fn dismiss(&mut self, key: Key) {
        let id = self.creature(key).spawn.id;
        self.soon(if id == 0 { Task::Remove(key) } else { Task::Despawn(id, key) });
    }

    pub(crate) fn despawn(&mut self, id: SpawnId) {
        if let Some(den) = self.creatures.dens.get(&id).filter(|_| !self.creatures.respawns.is_pending(id)) {
            self.plan_respawn(&den.spawn.clone());
        }
        self.empty_den(id);
    }

    pub(crate) fn process_respawns(&mut self) {
        while let Some(&(_, id)) = self.creatures.respawns.by_time.first().filter(|(due, _)| *due <= self.now) {
            self.respawn(id);
        }
    }

    fn respawn(&mut self, id: SpawnId) {
        self.set_respawn(id, None);
        let drawn = self.draw_again(id);
        [id].into_iter().chain(drawn).for_each(|id| self.fill_den(id));
    }

    /// Brings back the selected corpse, or else the dead whose homes are in sight of `centre`. Gives their number.
    pub(crate) fn respawn_early(&mut self, selected: Option<Key>, centre: Vec2) -> usize {
        let Respawns { by_spawn, by_time } = &self.creatures.respawns;
        let corpse =
            selected.and_then(|key| self.entities.creature(key)).filter(|it| by_spawn.contains_key(&it.spawn.id));
        let is_in_sight = |id: &SpawnId| {
            self.creatures
                .dens
                .get(id)
                .is_some_and(|den| den.spawn.home.distance(centre) <= self.rules.visibility_distance)
        };
        let chosen: Vec<_> = match corpse {
            Some(corpse) => vec![corpse.spawn.id],
            None => by_time.iter().map(|&(_, id)| id).filter(is_in_sight).collect(),
        };
        chosen.iter().for_each(|&id| self.respawn(id));
        chosen.len()
    }
}
