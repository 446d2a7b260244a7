//! Giving up a fight and running home. Nothing can touch a creature meanwhile, and it gets there in bounded time.

use super::{Mind, THOUGHT};
use crate::entities::{Key, Pose};
use crate::movement::normalise_facing;
use crate::scripts::Hook;
use crate::{GameTime, Map};
use gridrealm_proto::{Reason, Refusal};

/// In yards.
const AT_HOME: f32 = 1.0;

impl Map {
    pub(crate) fn is_evading(&self, key: Key) -> bool {
        self.entities.creature(key).is_some_and(|creature| matches!(creature.mind, Mind::Evading { .. }))
    }

    /// A minion only goes back to its owner. Any other summoned creature goes away.
    pub(crate) fn evade(&mut self, key: Key) {
        let until = self.now.after(self.catalog.tuning.evade_time);
        self.interrupt(key, Refusal::new(Reason::Interrupted, "it gave up"));
        self.set_victim(key, None);
        self.cancel_timers_of(key);
        self.entity_hook(key, Hook::OnEvade, Vec::new);
        let creature = self.creature_mut(key);
        let is_minion = creature.owner.is_some();
        (creature.mind, creature.pursuit) = (if is_minion { Mind::Idle } else { Mind::Evading { until } }, None);
        if is_minion {
            return self.halt(key);
        } else if creature.spawn.id == 0 {
            self.dismiss(key);
        }
        self.remove_auras(key, |_| true);
        self.unit_mut(key).cooldowns.clear();
        self.leave_combat(key);
        self.stand_still(key);
        self.keep_evading(key, until);
    }

    pub(super) fn keep_evading(&mut self, key: Key, until: GameTime) {
        let creature = self.creature(key);
        let (home, facing, is_walking) =
            (creature.home, normalise_facing(creature.spawn.facing), creature.walk.is_some());
        let is_on_its_way = is_walking || (self.point(key).distance(home) > AT_HOME && self.go_to(key, home, true));
        if is_on_its_way && self.now < until {
            return self.think_after(key, THOUGHT);
        }
        self.creature_mut(key).mind = Mind::Idle;
        // Or else one who is out of its reach could wear it down, engaging it again before it has regained anything.
        self.set_health(key, u32::MAX);
        self.put_creature(key, Pose { point: home, facing });
    }
}
