//! The threat list, and the choice of a victim from it.

use super::Mind;
use crate::entities::Key;
use crate::{Map, MapKind, Rank};
use gridrealm_proto::Hunted;
use gridrealm_proto::server_message::Kind;
use std::time::Duration;

/// A minion gives up an enemy this many yards from its owner.
const MINION_LEASH: f32 = 45.0;

impl Map {
    /// Starts a fight if need be. Does nothing unless `key` is a creature that can fight that enemy.
    pub(crate) fn add_threat(&mut self, key: Key, enemy: Key, amount: f32) {
        match self
            .entities
            .creature(key)
            .filter(|_| self.is_alive(key) && self.can_attack(key, enemy))
            .map(|it| &it.mind)
        {
            None | Some(Mind::Evading { .. }) => return,
            Some(Mind::Idle) => self.start_fight(key, enemy, true),
            Some(Mind::Fighting(_)) => {}
        }
        let Some(fight) = self.fight_mut(key) else { return };
        if let Some((_, threat)) = fight.threat.iter_mut().find(|(listed, _)| *listed == enemy) {
            *threat = (*threat + amount).clamp(0.0, f32::MAX);
            return;
        }
        fight.threat.push((enemy, amount.max(0.0)));
        let mut hunters = std::mem::take(&mut self.unit_mut(enemy).hunters);
        hunters.retain(|&hunter| hunter != key && self.threat_list(hunter).any(|listed| listed == enemy));
        hunters.push(key);
        self.unit_mut(enemy).hunters = hunters;
        self.stay_in_combat(enemy);
        self.visibility.send(enemy, Kind::Hunted(Hunted { entity: self.entities.all[key].id }));
    }

    /// Among the creatures that are fighting `friend`.
    pub(crate) fn share_threat(&mut self, friend: Key, helper: Key, amount: f32) {
        let mut hunters = self.unit(friend).hunters.clone();
        hunters.retain(|&hunter| self.threat_list(hunter).any(|listed| listed == friend));
        hunters.iter().for_each(|&hunter| self.add_threat(hunter, helper, amount / hunters.len() as f32));
    }

    pub(crate) fn threat_list(&self, key: Key) -> impl Iterator<Item = Key> {
        self.fight(key).into_iter().flat_map(|fight| &fight.threat).map(|&(enemy, _)| enemy)
    }

    /// Highest first.
    pub(crate) fn threats(&self, key: Key) -> Vec<(Key, f32)> {
        let mut all = self.fight(key).map(|fight| fight.threat.clone()).unwrap_or_default();
        all.retain(|&(enemy, _)| self.is_alive(enemy));
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all
    }

    pub(super) fn top_threat(&self, key: Key) -> Option<Key> {
        self.threats(key).first().map(|&(enemy, _)| enemy)
    }

    /// The taunter also draws level with the highest threat.
    pub(crate) fn taunt(&mut self, key: Key, by: Key, lasts: Duration) {
        let threats = self.threats(key);
        let threat_of = |entry: Option<&(Key, f32)>| entry.map_or(0.0, |it| it.1);
        self.add_threat(key, by, threat_of(threats.first()) - threat_of(threats.iter().find(|it| it.0 == by)));
        let now = self.now;
        if let Some(fight) = self.fight_mut(key) {
            (fight.taunt, fight.choose_at) = (Some((by, now + lasts)), now);
            self.think_after(key, Duration::ZERO);
        }
    }

    pub(super) fn is_within_leash(&self, key: Key, target: Key) -> bool {
        let length = self.catalog.tuning.leash_distance.min(self.rules.visibility_distance);
        matches!(self.layout.kind, MapKind::Dungeon { .. })
            || self.creature(key).home.distance(self.point(target))
                <= length + self.unit(key).reach + self.unit(target).reach
    }

    pub(super) fn drop_lost_enemies(&mut self, key: Key) {
        let Some(mut threat) = self.fight_mut(key).map(|fight| std::mem::take(&mut fight.threat)) else { return };
        let (master, is_boss) = (self.master(key), self.creature(key).spawn.template.rank == Rank::Boss);
        let is_roused = self.fight(key).is_some_and(|fight| {
            let was_hurt = fight.hurt_at.is_some_and(|at| self.now < at.after(self.catalog.tuning.leash_grace));
            !is_boss && (was_hurt || fight.taunt.is_some_and(|(_, until)| self.now < until))
        });
        let is_near = |enemy| match master == key {
            true => is_roused || self.is_within_leash(key, enemy),
            false => self.point(master).distance(self.point(enemy)) <= MINION_LEASH,
        };
        threat.retain(|&(enemy, _)| self.can_attack(key, enemy) && !self.is_evading(enemy) && is_near(enemy));
        threat.iter().for_each(|&(enemy, _)| self.stay_in_combat(enemy));
        self.fight_mut(key).into_iter().for_each(|fight| fight.threat = std::mem::take(&mut threat));
    }

    pub(super) fn choose_victim(&mut self, key: Key) -> Option<Key> {
        let (fight, tuning, now) = (self.fight(key)?, &self.catalog.tuning, self.now);
        let listed = |enemy: Key| fight.threat.iter().copied().find(|&(it, _)| it == enemy);
        let current = fight.victim.and_then(listed);
        if current.is_some() && now < fight.choose_at {
            return fight.victim;
        }
        let takes_over = |&(rival, threat): &(Key, f32)| {
            let is_close = self.point(key).distance(self.point(rival)) <= self.melee_range(key, rival);
            let percent = if is_close { tuning.threat_melee } else { tuning.threat_ranged };
            current.is_none_or(|(_, held)| threat * 100.0 > held * percent)
        };
        let taunter = fight.taunt.filter(|&(_, until)| now < until).and_then(|(by, _)| listed(by));
        let victim = taunter.or_else(|| self.threats(key).into_iter().find(takes_over)).or(current).map(|it| it.0);
        let choose_at = now.after(tuning.threat_interval);
        self.fight_mut(key).into_iter().for_each(|fight| (fight.victim, fight.choose_at) = (victim, choose_at));
        victim
    }
}
