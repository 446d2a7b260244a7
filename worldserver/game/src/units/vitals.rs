//! Health and power, their regeneration, and being in combat.

use super::Unit;
use crate::entities::{Aspect, Key};
use crate::{GameTime, Map, Output, Stat};
use gridrealm_proto::PowerChanged;
use gridrealm_proto::server_message::Kind;

impl Unit {
    /// A second's worth of health and of power. In combat only power comes, and none drains.
    fn regeneration(&self) -> (f32, f32) {
        let (health, power) = (self.stats[Stat::HealthRegen], self.stats[Stat::PowerRegen]);
        let (health, power) = if self.is_in_combat() { (0.0, power.max(0.0)) } else { (health, power) };
        let unless = |is_done: bool, rate: f32| if is_done || self.is_dead() { 0.0 } else { rate };
        (unless(self.health >= self.max_health(), health), unless(self.power == self.resting_power(), power))
    }
}

impl Map {
    /// Held to its most. Dying and reviving take more than this.
    pub(crate) fn set_health(&mut self, key: Key, health: u32) {
        let unit = self.unit_mut(key);
        let health = health.min(unit.max_health());
        if std::mem::replace(&mut unit.health, health) != health {
            self.visibility.changed(key, Aspect::Health);
        }
        self.plan_regeneration(key);
    }

    pub(crate) fn set_power(&mut self, key: Key, power: u32) {
        let unit = self.unit_mut(key);
        let power = power.min(unit.max_power());
        if std::mem::replace(&mut unit.power, power) != power {
            self.visibility.send(key, Kind::PowerChanged(PowerChanged { power }));
        }
        self.plan_regeneration(key);
    }

    pub(crate) fn add_power(&mut self, key: Key, amount: f32) {
        self.set_power(key, self.unit(key).power.saturating_add_signed(amount as i32));
    }

    fn plan_regeneration(&mut self, key: Key) {
        let unit = self.unit(key);
        if unit.regenerate_at.is_none() && unit.regeneration() != (0.0, 0.0) {
            self.unit_mut(key).regenerate_at = Some(self.now.after(self.catalog.tuning.regeneration_interval.max(0.1)));
            self.reschedule(key);
        }
    }

    /// Combat lapses unless something renews it, so nobody can be stuck in it.
    pub(crate) fn stay_in_combat(&mut self, key: Key) {
        self.stay_in_combat_until(key, self.now.after(self.catalog.tuning.combat_time));
    }

    pub(crate) fn stay_in_combat_until(&mut self, key: Key, until: GameTime) {
        let unit = self.unit_mut(key);
        let was_in_combat = unit.is_in_combat();
        unit.combat_until = unit.combat_until.max(Some(until));
        if !was_in_combat {
            self.combat_changed(key);
            self.reschedule(key);
        }
    }

    fn combat_changed(&mut self, key: Key) {
        self.visibility.changed(key, Aspect::Combat);
        let news = self
            .entities
            .player(key)
            .map(|player| Output::Fighting(player.character.id, self.unit(key).is_in_combat()));
        self.outputs.extend(news);
    }

    pub(crate) fn leave_combat(&mut self, key: Key) {
        let unit = self.unit_mut(key);
        unit.hunters = Vec::new();
        if unit.combat_until.take().is_some() {
            self.combat_changed(key);
            self.plan_regeneration(key);
        }
    }

    pub(super) fn update_vitals(&mut self, key: Key) {
        let (now, seconds) = (self.now, self.catalog.tuning.regeneration_interval.max(0.1));
        if self.unit(key).combat_until.is_some_and(|until| until <= now) {
            self.leave_combat(key);
        }
        let unit = self.unit_mut(key);
        if unit.regenerate_at.take_if(|at| *at <= now).is_some() {
            // Away from zero, so that the slowest rate still gets there.
            let whole = |rate: f32| (rate.abs() * seconds).ceil().copysign(rate);
            let ((health_rate, power_rate), health) = (unit.regeneration(), unit.health);
            self.set_health(key, health.saturating_add(whole(health_rate) as u32));
            self.add_power(key, whole(power_rate));
        }
    }
}
