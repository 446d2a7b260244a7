//! The one way in which health is lost or given, and what follows from it.

use super::attack_table::through_armor;
use crate::entities::{Aspect, Key};
use crate::scripts::{Argument, Hook};
use crate::{Amount, MAX_AMOUNT, Map, SpellId, Stat};
use gridrealm_proto::{Died, Hit, HitKind, Reason, Refusal, event};

/// Whoever causes something, as it was then: it may be gone by the time that lands.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub key: Key,
    pub level: u32,
    pub phases: u32,
    pub attack_power: f32,
    pub spell_power: f32,
    /// Per cent.
    pub critical: f32,
    pub damage_done: f32,
}

impl Source {
    pub fn nobody(level: u32) -> Self {
        let (key, phases) = (Key::default(), u32::MAX);
        Self { key, level, phases, attack_power: 0.0, spell_power: 0.0, critical: 0.0, damage_done: 100.0 }
    }

    pub fn roll(&self, amount: Amount, is_physical: bool, rng: &mut fastrand::Rng) -> f32 {
        let power = if is_physical { self.attack_power } else { self.spell_power };
        let base = amount.least + (amount.most - amount.least) * rng.f32();
        (base + amount.per_level * self.level.saturating_sub(1) as f32 + amount.scale * power).round()
    }
}

pub(crate) struct Blow {
    pub spell: SpellId,
    pub kind: HitKind,
    pub amount: f32,
    pub is_physical: bool,
    /// Not the tick of an aura.
    pub is_direct: bool,
}

impl Blow {
    pub fn plain(amount: f32) -> Self {
        Self { spell: 0, kind: HitKind::Unspecified, amount, is_physical: false, is_direct: true }
    }
}

/// Rounded up, but for the dust of floating point. What is negative or not a number is nothing.
fn whole(amount: f32) -> u32 {
    ((amount - 1e-3).ceil() as u32).min(MAX_AMOUNT as u32)
}

impl Map {
    pub(crate) fn source(&self, key: Key) -> Source {
        let entity = &self.entities.all[key];
        let bare = Source { key, phases: entity.audience.phases, ..Source::nobody(1) };
        entity.unit.as_ref().map_or(bare, |unit| Source {
            level: unit.level,
            attack_power: unit.stats[Stat::AttackPower],
            spell_power: unit.stats[Stat::SpellPower],
            critical: unit.stats[Stat::Critical],
            damage_done: unit.stats[Stat::DamageDone],
            ..bare
        })
    }

    pub(crate) fn show_hit(&mut self, by: Key, victim: Key, spell: SpellId, kind: HitKind, amount: u32) {
        self.combat.hits += 1;
        self.visibility.event_naming(
            victim,
            Some(by),
            event::Kind::Hit(Hit { by: 0, amount, spell, kind: kind.into() }),
        );
    }

    /// A hostile act, whether or not it hurts. It brings both out of stealth and into combat.
    pub(crate) fn provoke(&mut self, by: Key, victim: Key, threat: f32, is_direct: bool) {
        self.break_stealth(victim);
        self.stay_in_combat(victim);
        if by == victim || !self.is_alive(by) {
            return;
        }
        if is_direct {
            self.break_stealth(by);
            self.break_stealth(self.master(by));
        }
        if self.can_attack(victim, by) {
            self.stay_in_combat(by);
            self.add_threat(victim, by, threat);
            self.rally_minions(victim, by);
            self.rally_minions(by, victim);
        }
    }

    pub(crate) fn harm(&mut self, source: &Source, victim: Key, blow: Blow) {
        let Some(unit) = self.living(victim) else { return };
        if self.is_evading(victim) {
            return self.show_hit(source.key, victim, blow.spell, HitKind::Evade, 0);
        }
        let mut amount = blow.amount.max(0.0) * (source.damage_done / 100.0) * (unit.stats[Stat::DamageTaken] / 100.0);
        if blow.is_physical {
            amount *= through_armor(unit.stats[Stat::Armor], source.level, &self.catalog.tuning);
        }
        let amount = whole(amount - if blow.kind == HitKind::Block { unit.stats[Stat::BlockValue] } else { 0.0 });
        self.show_hit(source.key, victim, blow.spell, blow.kind, amount);
        self.provoke(source.key, victim, amount as f32, blow.is_direct);
        if amount == 0 {
            return;
        }
        self.note_wound(victim, source.key, blow.is_direct);
        self.remove_auras(victim, |it| it.aura.breaks_on_damage);
        match self.unit(victim).health.saturating_sub(amount) {
            0 => self.die(victim, Some(source.key)),
            health => {
                self.set_health(victim, health);
                self.entity_hook(victim, Hook::OnDamage, || vec![source.key.into(), Argument::integer(amount)]);
            }
        }
    }

    pub(crate) fn heal(&mut self, by: Key, target: Key, spell: SpellId, amount: f32, kind: HitKind) {
        let Some(unit) = self.living(target) else { return };
        let (health, combat_until) = (unit.health, unit.combat_until);
        let amount = whole(amount).min(unit.max_health().saturating_sub(health));
        self.set_health(target, health + amount);
        self.show_hit(by, target, spell, kind, amount);
        if let Some(until) = combat_until.filter(|_| self.is_alive(by)) {
            // No longer than the target, or healing that ticks would keep a fight going for ever.
            self.stay_in_combat_until(by, until);
            self.share_threat(target, by, amount as f32 * self.catalog.tuning.threat_healing / 100.0);
        }
    }

    /// For a unit that is alive.
    pub(crate) fn die(&mut self, key: Key, killer: Option<Key>) {
        self.combat.deaths += 1;
        self.interrupt(key, Refusal::new(Reason::Interrupted, "you are dead"));
        self.set_victim(key, None);
        self.set_health(key, 0);
        self.remove_auras(key, |_| true);
        self.leave_combat(key);
        self.cancel_timers_of(key);
        self.visibility.changed(key, Aspect::State);
        self.visibility.event(key, event::Kind::Died(Died {}));
        let killer = killer.unwrap_or_default();
        if self.living(killer).is_some_and(|unit| unit.victim == Some(key)) {
            self.set_victim(killer, None);
        }
        self.entity_hook(killer, Hook::OnKill, || vec![key.into()]);
        if self.entities.player(key).is_some() {
            self.player_died(key);
            self.map_hook(Hook::OnPlayerDeath, || vec![key.into(), killer.into()]);
        } else {
            self.creature_died(key);
            self.entity_hook(key, Hook::OnDeath, || vec![killer.into()]);
            self.map_hook(Hook::OnCreatureDeath, || vec![key.into(), killer.into()]);
        }
    }
}
