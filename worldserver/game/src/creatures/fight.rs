//! A creature's thoughts in a fight: whom to attack, whether to flee, what to cast and where to stand.

use super::{Mind, THOUGHT};
use crate::agenda::Task;
use crate::entities::Key;
use crate::scripts::Hook;
use crate::{Ability, AbilityTarget, CharacterId, GameTime, GroupId, Map, Stance, Temper};
use std::time::Duration;

/// One that flees makes for a spot about this many yards further from its enemy.
const FLIGHT: f32 = 12.0;

#[derive(Default)]
pub(super) struct Fight {
    pub threat: Vec<(Key, f32)>,
    /// Also while it flees or holds back, when the unit has none.
    pub victim: Option<Key>,
    pub choose_at: GameTime,
    pub taunt: Option<(Key, GameTime)>,
    /// By direct damage.
    pub hurt_at: Option<GameTime>,
    began: GameTime,
    /// With its group. They get the experience.
    pub first_striker: Option<(CharacterId, Option<GroupId>)>,
    /// When each of its abilities is next due.
    abilities: Vec<GameTime>,
    flight: Flight,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Flight {
    #[default]
    NotYet,
    Until(GameTime),
    Over,
}

impl Map {
    pub(super) fn fight(&self, key: Key) -> Option<&Fight> {
        if let Mind::Fighting(fight) = &self.entities.creature(key)?.mind { Some(fight) } else { None }
    }

    pub(crate) fn is_fighting(&self, key: Key) -> bool {
        self.fight(key).is_some()
    }

    pub(super) fn fight_mut(&mut self, key: Key) -> Option<&mut Fight> {
        if let Mind::Fighting(fight) = &mut self.entities.creature_mut(key)?.mind { Some(fight) } else { None }
    }

    pub(super) fn start_fight(&mut self, key: Key, enemy: Key, may_call_for_help: bool) {
        let (now, here) = (self.now, self.point(key));
        let creature = self.creature_mut(key);
        let template = &creature.spawn.template;
        let calls = may_call_for_help && template.calls_for_help && creature.owner.is_none();
        let abilities = template.abilities.iter().map(|ability| now + ability.first_after).collect();
        (creature.mind, creature.pursuit) =
            (Mind::Fighting(Box::new(Fight { began: now, abilities, ..Fight::default() })), None);
        if creature.spawn.patrol.is_some() {
            creature.home = here;
        }
        self.stand_still(key);
        self.stay_in_combat(key);
        self.think_after(key, Duration::ZERO);
        if calls {
            self.agenda.add(now + self.rules.assistance_delay, Task::CallForHelp(key));
        }
        self.entity_hook(key, Hook::OnEngage, || vec![enemy.into()]);
    }

    pub(crate) fn note_wound(&mut self, key: Key, by: Key, is_direct: bool) {
        let (now, striker) = (self.now, self.entities.player(self.master(by)).map(|it| (it.character.id, it.group)));
        if let Some(fight) = self.fight_mut(key) {
            fight.first_striker = fight.first_striker.or(striker);
            fight.hurt_at = is_direct.then_some(now).or(fight.hurt_at);
        }
    }

    pub(super) fn fight_on(&mut self, key: Key) {
        self.drop_lost_enemies(key);
        let template = self.creature(key).spawn.template.clone();
        let calm_at = self.fight(key).map(|it| it.hurt_at.unwrap_or(it.began).after(self.catalog.tuning.leash_grace));
        let has_calmed = template.temper == Temper::Passive && calm_at.is_some_and(|at| at <= self.now);
        let Some(victim) = self.choose_victim(key).filter(|_| !has_calmed) else { return self.evade(key) };
        self.think_after(key, THOUGHT);
        self.stay_in_combat(key);
        let holds_back = self.flee(key, victim, template.flees_below) || template.temper == Temper::Passive;
        self.set_victim(key, Some(victim).filter(|_| !holds_back));
        if !holds_back && !self.unit(key).is_stunned {
            self.use_an_ability(key, victim, &template.abilities);
        }
        let Some(unit) = self.living(key).filter(|_| self.fight(key).is_some() && self.is_alive(victim)) else {
            return;
        };
        if holds_back || unit.is_held() || unit.cast.is_some() {
            self.creature_mut(key).pursuit = None;
            return;
        }
        let can_pay = template.abilities.iter().any(|ability| ability.spell.cost <= unit.power);
        let range = self.melee_range(key, victim).max(if can_pay { template.keeps_distance } else { 0.0 });
        if !self.pursue(key, victim, range) {
            self.evade(key);
        }
    }

    /// True while it is fleeing. Where it stops, it calls for help.
    fn flee(&mut self, key: Key, enemy: Key, below_percent: f32) -> bool {
        let (now, until) = (self.now, self.now.after(self.catalog.tuning.flee_time));
        let is_low = self.unit(key).health_percent() < below_percent;
        let Some(fight) = self.fight_mut(key) else { return false };
        match fight.flight {
            Flight::NotYet if is_low => {
                fight.flight = Flight::Until(until);
                self.stand_still(key);
            }
            Flight::Until(until) if now < until => {}
            Flight::Until(_) => {
                fight.flight = Flight::Over;
                self.soon(Task::CallForHelp(key));
                return false;
            }
            Flight::NotYet | Flight::Over => return false,
        }
        if self.creature(key).walk.is_none() && self.unit(key).cast.is_none() {
            let here = self.point(key);
            let away = (here - self.point(enemy)).with_z(0.0).normalize_or(glam::Vec3::X) * FLIGHT;
            let refuge = self.ground.land((here + away).truncate(), Some(here.z + FLIGHT / 4.0));
            let far_off = refuge.and_then(|refuge| self.ground.wander(here, refuge, FLIGHT, &mut self.rng));
            let path = far_off.or_else(|| self.ground.wander(here, here, FLIGHT, &mut self.rng));
            path.map(|path| self.set_out(key, path, true));
        }
        true
    }

    fn use_an_ability(&mut self, key: Key, victim: Key, abilities: &[Ability]) {
        for (index, ability) in abilities.iter().enumerate() {
            if self.unit(key).cast.is_none()
                && self.fight(key).is_some_and(|fight| fight.abilities[index] <= self.now)
                && let Some(target) = self.target_for(key, victim, ability)
                && self.begin_cast(key, ability.spell.clone(), Some(target), None).is_ok()
            {
                let due = self.now + Duration::from_millis(self.rng.u64(ability.repeat_millis.clone()));
                return self.fight_mut(key).into_iter().for_each(|fight| fight.abilities[index] = due);
            }
        }
    }

    fn target_for(&mut self, key: Key, victim: Key, ability: &Ability) -> Option<Key> {
        let health = |key| self.unit(key).health_percent();
        match ability.target {
            AbilityTarget::Friend => {
                let phases = self.entities.all[key].audience.phases;
                let is_friend = |other| self.is_exposed(other, phases) && self.stance(key, other) == Stance::Friendly;
                let friends = self.around(self.point(key), ability.spell.range, is_friend).into_iter();
                friends
                    .filter(|&it| health(it) <= ability.below_health)
                    .min_by(|&a, &b| health(a).total_cmp(&health(b)))
            }
            _ if health(key) > ability.below_health => None,
            AbilityTarget::Victim => Some(victim),
            AbilityTarget::Caster => Some(key),
            AbilityTarget::Random => {
                let enemies: Vec<_> = self.threat_list(key).collect();
                self.rng.choice(enemies)
            }
        }
    }
}
