//! A unit's stats and condition, worked out afresh from its level and auras whenever either changes.

use crate::entities::{Aspect, Key, Role};
use crate::{Catalog, CreatureTemplate, Map, Stat, Stats};
use gridrealm_proto::{Reason, Refusal};
use strum::IntoEnumIterator;

impl CreatureTemplate {
    pub(crate) fn stats_at(&self, level: u32, catalog: &Catalog) -> Stats {
        let (base, tuning, modifiers) = (catalog.base_stats(self.class, level), &catalog.tuning, &self.modifiers);
        let (seconds, interval) = (self.attack_time.as_secs_f32(), tuning.regeneration_interval.max(0.1));
        let (health, power) = (base.health * modifiers.health, base.power * modifiers.power);
        let mut stats = Stats::default();
        for (stat, value) in [
            (Stat::MaxHealth, health),
            (Stat::MaxPower, power),
            (Stat::HealthRegen, health * tuning.creature_regeneration / 100.0 / interval),
            (Stat::PowerRegen, power * tuning.creature_power_regeneration / 100.0 / interval),
            (Stat::DamageMin, base.damage * modifiers.damage * seconds),
            (Stat::DamageMax, 1.5 * base.damage * modifiers.damage * seconds),
            (Stat::AttackTime, seconds * 1e3),
            (Stat::AttackPower, base.attack_power * modifiers.damage),
            (Stat::Armor, base.armor * modifiers.armor),
            (Stat::Critical, tuning.creature_critical),
            (Stat::Dodge, tuning.creature_avoidance),
            (Stat::Parry, tuning.creature_avoidance),
            (Stat::Block, tuning.creature_avoidance),
            (Stat::BlockValue, level as f32 / 2.0),
        ] {
            stats[stat] = stat.confine(value);
        }
        stats
    }
}

impl Map {
    /// And its attack time without auras.
    fn stats_of(&self, key: Key) -> (Stats, f32) {
        let unit = self.unit(key);
        let mut stats = match &self.entities.all[key].role {
            Role::Creature(creature) => creature.spawn.template.stats_at(unit.level, &self.catalog),
            Role::Player(player) => self.catalog.class(player.class).stats_at(unit.level),
            Role::Object(_) | Role::Marker(_) => Stats::default(),
        };
        let attack_time = Stat::AttackTime.confine(stats[Stat::AttackTime]);
        let changes =
            || unit.auras.iter().flat_map(|it| it.aura.stats.iter().map(|&change| (it.stacks as f32, change)));
        changes().for_each(|(stacks, (stat, amount, _))| stats[stat] += amount * stacks);
        for (stacks, (stat, _, percent)) in changes() {
            stats[stat] = stat.confine(stats[stat]) * (1.0 + percent * stacks / 100.0).max(0.0);
        }
        Stat::iter().for_each(|stat| stats[stat] = stat.confine(stats[stat]));
        (stats, attack_time)
    }

    pub(crate) fn refresh_unit(&mut self, key: Key) {
        let (stats, attack_time) = self.stats_of(key);
        let unit = self.unit_mut(key);
        unit.weapon_seconds = attack_time / 1e3;
        let (old, was_held) = (std::mem::replace(&mut unit.stats, stats), unit.is_held());
        unit.is_stunned = unit.auras.iter().any(|it| it.aura.stuns);
        unit.is_rooted = unit.auras.iter().any(|it| it.aura.roots);
        unit.is_stealthed = unit.auras.iter().any(|it| it.aura.hides);
        let (health, power, is_stunned, is_held) = (unit.health, unit.power, unit.is_stunned, unit.is_held());

        if old[Stat::MaxHealth] != stats[Stat::MaxHealth] {
            self.visibility.changed(key, Aspect::Standing);
        }
        self.set_health(key, health);
        self.set_power(key, power);
        if is_stunned {
            self.interrupt(key, Refusal::new(Reason::Interrupted, "you are stunned"));
        }
        self.refresh_sight(key);
        if self.entities.player(key).is_some() {
            self.refresh_pace(key);
            if old != stats {
                self.send_sheet(key);
            }
        } else if was_held != is_held || old[Stat::Speed] != stats[Stat::Speed] {
            self.halt(key);
        }
    }
}
