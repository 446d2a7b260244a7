//! Swings: starting and stopping them, their timer, and what they need.

use super::attack_table::Swing;
use super::damage::Blow;
use crate::entities::{Aspect, Key};
use crate::{Map, SpellId, Stance, Stat};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{AttackStatus, HitKind, Reason, Refusal};
use std::time::Duration;

/// How soon a swing that is held up is tried again, and how late one may be without delaying the next.
const RETRY: Duration = Duration::from_millis(100);

impl Map {
    pub(crate) fn melee_range(&self, a: Key, b: Key) -> f32 {
        let reach = |key| self.living(key).map_or(0.0, |unit| unit.reach);
        self.catalog.tuning.melee_range.max(reach(a) + reach(b) + self.catalog.tuning.melee_leeway)
    }

    pub(crate) fn check_enemy(&self, key: Key, target: Key) -> Result<(), Refusal> {
        let fault = match &self.entities.all[target].unit {
            Some(unit) if unit.is_dead() => "is dead",
            Some(_) if self.stance(key, target) != Stance::Friendly => return Ok(()),
            Some(_) if self.is_played(target) && target != key => "is not your enemy here",
            _ => "cannot be attacked",
        };
        Err(Refusal::new(Reason::BadTarget, format!("{} {fault}", self.name_of(target))))
    }

    /// Creatures always face what they attack.
    pub(crate) fn obstacle(&self, key: Key, target: Key, range: f32, arc: f32, needs_sight: bool) -> Option<Obstacle> {
        let (pose, there) = (self.pose(key), self.point(target));
        if pose.point.distance(there) > range {
            Some(Obstacle::Distance)
        } else if self.entities.player(key).is_some() && !pose.faces(there, arc) {
            Some(Obstacle::Facing)
        } else {
            (needs_sight && key != target && !self.has_sight(pose.point, there)).then_some(Obstacle::Sight)
        }
    }

    pub(crate) fn start_attack(&mut self, key: Key, id: u32) -> Result<(), Refusal> {
        let target = (id != 0).then(|| self.in_view(key, id)).transpose()?;
        if let Some(target) = target {
            self.unit(key).check_able()?;
            self.check_enemy(key, target)?;
            if let Some(obstacle) = self.obstacle(key, target, self.melee_range(key, target), 360.0, true) {
                return Err(obstacle.refusal(self.name_of(target)));
            }
        }
        if !self.set_victim(key, target) {
            self.send_attack_status(key, None);
        }
        Ok(())
    }

    /// False if nothing changed. The swing timer runs on, so a change of target gains no swing.
    pub(crate) fn set_victim(&mut self, key: Key, victim: Option<Key>) -> bool {
        let unit = self.unit_mut(key);
        unit.pause = None;
        let has_changed = std::mem::replace(&mut unit.victim, victim) != victim;
        if has_changed {
            self.visibility.changed(key, Aspect::Combat);
            self.send_attack_status(key, None);
            self.reschedule(key);
        }
        has_changed
    }

    fn send_attack_status(&mut self, key: Key, paused: Option<Refusal>) {
        let entity = self.unit(key).victim.map_or(0, |victim| self.entities.all[victim].id);
        self.visibility.send(key, Kind::AttackStatus(AttackStatus { entity, paused }));
    }

    pub(crate) fn update_swing(&mut self, key: Key) {
        let (unit, now) = (self.unit(key), self.now);
        let Some(victim) = unit.victim.filter(|_| unit.swing_at <= now) else { return };
        if !self.can_attack(key, victim) {
            self.set_victim(key, None);
            return;
        }
        let (is_busy, arc) = (unit.is_stunned || unit.cast.is_some(), self.catalog.tuning.melee_arc);
        let obstacle = self.obstacle(key, victim, self.melee_range(key, victim), arc, true);
        let unit = self.unit_mut(key);
        let is_news = std::mem::replace(&mut unit.pause, obstacle) != obstacle;
        let last = if unit.swing_at + RETRY < now { now } else { unit.swing_at };
        let swings = !is_busy && obstacle.is_none();
        unit.swing_at = if swings { last.after(unit.stats[Stat::AttackTime] / 1e3) } else { now + RETRY };
        if is_news && self.entities.player(key).is_some() {
            self.send_attack_status(key, obstacle.map(|obstacle| obstacle.refusal(self.name_of(victim))));
        }
        if swings {
            self.combat.swings += 1;
            if self.strike(key, victim, 0, 0.0) && self.is_alive(key) {
                self.add_power(key, self.unit(key).stats[Stat::PowerPerHit]);
            }
        }
    }

    /// One roll of the attack table, for a spell or for spell 0. True if it landed.
    pub(crate) fn strike(&mut self, key: Key, victim: Key, spell: SpellId, bonus: f32) -> bool {
        let (mut rng, tuning, attacker) = (self.rng.fork(), &self.catalog.tuning, self.unit(key));
        let swing = Swing {
            attacker,
            victim: self.unit(victim),
            by_player_or_pet: self.is_played(key),
            on_player: self.entities.player(victim).is_some(),
            from_the_front: self.pose(victim).faces(self.point(key), 180.0),
            is_plain: spell == 0,
        };
        let ((kind, factor), stats) = (swing.roll(tuning, &mut rng), &attacker.stats);
        let from_power = stats[Stat::AttackPower] / tuning.attack_power_per_damage.max(0.01) * attacker.weapon_seconds;
        // A whole number, or rounding the damage up would rule out the least.
        let [least, most] = [Stat::DamageMin, Stat::DamageMax].map(|stat| stats[stat].round() as u32);
        let weapon = rng.u32(least..=most.max(least)) as f32;
        let blow =
            Blow { spell, kind, amount: (weapon + from_power + bonus) * factor, is_physical: true, is_direct: true };
        let is_evaded = self.is_evading(victim);
        self.harm(&self.source(key), victim, blow);
        !is_evaded && !matches!(kind, HitKind::Miss | HitKind::Dodge | HitKind::Parry)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Obstacle {
    Distance,
    Facing,
    Sight,
}

impl Obstacle {
    pub fn refusal(self, name: &str) -> Refusal {
        match self {
            Self::Distance => Refusal::new(Reason::OutOfReach, format!("{name} is too far away")),
            Self::Facing => Refusal::new(Reason::NotFacing, format!("you are not facing {name}")),
            Self::Sight => Refusal::new(Reason::OutOfReach, format!("{name} is out of sight")),
        }
    }
}
