//! Noticing enemies, and calling for help. It is the players who look round for creatures, so those with nobody near
//! do no looking.

use crate::entities::{Among, Key};
use crate::{Map, Stance, Temper};
use std::time::Duration;

/// Between a guard's looks.
const WATCH: Duration = Duration::from_secs(1);

impl Map {
    pub(crate) fn note_keenness(&mut self, key: Key) {
        let (unit, temper) = (self.unit(key), self.creature(key).spawn.template.temper);
        let has_enemies = self.catalog.factions.get(&unit.faction).is_some_and(|faction| faction.has_enemies);
        let is_keen = has_enemies && matches!(temper, Temper::Aggressive | Temper::Guard) && self.master(key) == key;
        if is_keen {
            let (level, reach) = self.creatures.keenest.unwrap_or_default();
            self.creatures.keenest = Some((level.max(unit.level), reach.max(unit.reach)));
        }
        if std::mem::replace(&mut self.creature_mut(key).is_keen, is_keen) != is_keen {
            self.grids.member_mut(key, self.entities.all[key].cell).is_keen = is_keen;
        }
    }

    /// Between the edges of the bodies.
    fn aggro_radius(&self, level: u32, reach: f32, target: Key) -> f32 {
        let (tuning, target) = (&self.catalog.tuning, self.unit(target));
        let radius = tuning.aggro_radius - reach + level as f32 - target.level as f32;
        let radius = if target.is_stealthed {
            tuning.aggro_stealth
        } else {
            radius.max(tuning.aggro_least).min(tuning.aggro_most)
        };
        radius * self.rules.aggro_rate
    }

    fn notices(&self, key: Key, target: Key) -> bool {
        let Some(creature) = self.entities.creature(key).filter(|it| it.is_keen && it.is_idle()) else {
            return false;
        };
        let Some(unit) = self.living(key).filter(|_| self.stance(key, target) == Stance::Hostile) else { return false };
        let (here, there, tuning) = (self.point(key), self.point(target), &self.catalog.tuning);
        let gap = here.truncate().distance(there.truncate()) - unit.reach - self.unit(target).reach;
        gap <= self.aggro_radius(unit.level, unit.reach, target)
            && (here.z - there.z).abs() - unit.reach <= tuning.aggro_height
            && !unit.is_stunned
            && self.is_exposed(target, self.entities.all[key].audience.phases)
            && (creature.spawn.patrol.is_some() || self.is_within_leash(key, target))
            && self.has_sight(here, there)
    }

    pub(crate) fn be_noticed(&mut self, target: Key) {
        let Some((level, reach)) =
            self.creatures.keenest.filter(|_| self.is_alive(target) && self.rules.aggro_rate > 0.0)
        else {
            return;
        };
        let radius = self.aggro_radius(level, 0.0, target) + reach + self.unit(target).reach;
        for key in self.maybe_around(self.point(target), radius, Among::Keen) {
            if self.notices(key, target) {
                self.break_stealth(target);
                self.add_threat(key, target, 0.0);
            }
        }
    }

    pub(super) fn keep_watch(&mut self, key: Key) {
        let is_prey = |other| {
            !self.is_played(other) && self.can_attack(key, other) && !self.is_evading(other) && self.notices(key, other)
        };
        let radius = self.catalog.tuning.aggro_most * self.rules.aggro_rate;
        if let Some(&prey) = self.around(self.point(key), radius, is_prey).first() {
            self.add_threat(key, prey, 0.0);
        } else if self.grids.is_awake(self.entities.all[key].cell) {
            self.think_after(key, WATCH);
        }
    }

    /// Those who come call nobody in turn, so one pull cannot bring the whole camp.
    pub(crate) fn call_for_help(&mut self, key: Key) {
        let Some((enemy, faction)) = self.living(key).and_then(|unit| Some((self.top_threat(key)?, unit.faction)))
        else {
            return;
        };
        let here = self.point(key);
        let would_come = |other| {
            let is_free = |it: &super::Creature| {
                it.is_idle() && it.owner.is_none() && it.spawn.template.temper != Temper::Passive
            };
            self.entities.creature(other).is_some_and(is_free)
                && self.living(other).is_some_and(|unit| unit.faction == faction && faction != 0)
                && self.can_attack(other, enemy)
                && self.has_sight(here, self.point(other))
        };
        for helper in self.around(here, self.rules.assistance_radius, would_come) {
            self.start_fight(helper, enemy, false);
            self.add_threat(helper, enemy, 0.0);
        }
    }
}
