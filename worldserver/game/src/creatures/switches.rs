//! Which spawns are in the world at all: the members that each pool has drawn, and the spawn groups that are on.

use crate::{Condition, GameTime, Map, Spawn, SpawnId, Value};
use rustc_hash::FxHashSet;
use std::time::Duration;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Switches {
    /// A dead one keeps its place until it is due.
    drawn: FxHashSet<SpawnId>,
    groups_on: FxHashSet<u32>,
    check_at: GameTime,
}

impl Switches {
    pub fn allow(&self, spawn: &Spawn) -> bool {
        (spawn.pool == 0 || self.drawn.contains(&spawn.id))
            && (spawn.group == 0 || self.groups_on.contains(&spawn.group))
    }
}

impl Map {
    /// The dead take their places first, so that a restart cannot refill a pool early.
    pub(crate) fn fill_pools(&mut self) {
        let earlier = std::mem::take(&mut self.creatures.switches.drawn);
        for pool in self.layout.pools.values() {
            let mut members = pool.members.clone();
            self.rng.shuffle(&mut members);
            members.sort_by_key(|id| (!self.creatures.respawns.is_pending(*id), !earlier.contains(id)));
            self.creatures.switches.drawn.extend(members.into_iter().take(pool.limit));
        }
    }

    /// The place of one that is due goes to any free member of its pool, which is given.
    pub(super) fn draw_again(&mut self, id: SpawnId) -> Option<SpawnId> {
        let drawn = &mut self.creatures.switches.drawn;
        let pool = drawn
            .remove(&id)
            .then(|| self.layout.pools.values().find(|it| it.members.binary_search(&id).is_ok()))??;
        let free: Vec<_> = pool.members.iter().filter(|it| !drawn.contains(it)).collect();
        self.rng.choice(free).copied().inspect(|&next| _ = drawn.insert(next))
    }

    pub(crate) fn is_group_on(&self, group: u32) -> bool {
        group == 0 || self.creatures.switches.groups_on.contains(&group)
    }

    fn holds(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Always => true,
            Condition::Variable(name, range) => range.contains(&match self.variables.get(name) {
                Some(&Value::Integer(number)) => number,
                Some(&Value::Real(number)) => number as i64,
                Some(Value::Flag(true) | Value::Text(_)) => 1,
                Some(Value::Flag(false)) | None => 0,
            }),
            &Condition::Hours(from, to) => {
                let hour = self.now.millis() / 3_600_000 % 24;
                if from <= to { (from..to).contains(&hour) } else { !(to..from).contains(&hour) }
            }
            Condition::Players(range) => range.contains(&(self.players.count() as i64)),
            &Condition::Dead(spawn) => self.creatures.respawns.is_pending(spawn),
            &Condition::Alive(spawn) => !self.creatures.respawns.is_pending(spawn),
        }
    }

    pub(crate) fn switch_spawn_groups(&mut self) {
        if self.now < self.creatures.switches.check_at {
            return;
        }
        let on =
            self.layout.groups.iter().filter(|(_, group)| self.holds(&group.condition)).map(|(&id, _)| id).collect();
        self.creatures.switches.check_at = self.now + CHECK_INTERVAL;
        let was_on = std::mem::replace(&mut self.creatures.switches.groups_on, on);
        let changed: FxHashSet<_> = was_on.symmetric_difference(&self.creatures.switches.groups_on).copied().collect();
        if !changed.is_empty() {
            let dens = self.creatures.dens.iter().filter(|(_, den)| changed.contains(&den.spawn.group));
            dens.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.fill_den(id));
            self.switch_objects();
        }
    }
}
