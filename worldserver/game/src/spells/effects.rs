//! What each kind of effect does.

use super::{Aim, Shot};
use crate::agenda::Task;
use crate::combat::Blow;
use crate::entities::{Key, Marker};
use crate::visibility::Audience;
use crate::{Aimed, Destination, Effect, EffectKind, Map, Stance};
use glam::Vec3;
use gridrealm_proto::{EntityKind, HitKind, Reason, Refusal};
use std::time::Duration;

impl Map {
    /// False if the effect is one that lands on units.
    pub(super) fn apply_to_place(&mut self, shot: &Shot, effect: &Effect, point: Vec3) -> bool {
        let (source, caster) = (shot.source, shot.source.key);
        match effect.kind {
            EffectKind::Summon { entry, lasts } => {
                let count = source.roll(effect.amount, false, &mut self.rng).clamp(1.0, effect.max_targets as f32);
                (0..count as u32).for_each(|_| self.summon_by_spell(caster, entry, point, lasts));
            }
            EffectKind::Pet { entry } => self.summon_pet(caster, entry, None),
            EffectKind::FarSight(lasts) => self.start_far_sight(caster, point, lasts),
            EffectKind::Area { spell, lasts, interval } => {
                if let Some(spell) = self.catalog.spells.get(&spell).cloned() {
                    self.start_area(shot, Shot { source, spell, aim: Aim { target: None, point } }, lasts, interval);
                }
            }
            _ => return false,
        }
        true
    }

    /// False if it missed.
    pub(super) fn apply_to_unit(&mut self, shot: &Shot, effect: &Effect, target: Key) -> bool {
        let (Shot { source, spell, .. }, caster) = (shot, shot.source.key);
        let amount = source.roll(effect.amount, spell.is_physical, &mut self.rng);
        if effect.kind == EffectKind::Resurrect {
            return self.offer_resurrection(caster, target, amount);
        } else if !self.is_alive(target) {
            return false;
        } else if self.is_evading(target) {
            self.show_hit(caster, target, spell.id, HitKind::Evade, 0);
            return false;
        }
        let is_hostile = match self.entities.all.contains_key(caster) {
            true => self.stance(caster, target) != Stance::Friendly,
            false => spell.aimed == Aimed::Enemy,
        };
        let is_critical = self.rng.f32() * 100.0 < source.critical;
        let boosted = if is_critical { amount * self.catalog.tuning.spell_critical_damage / 100.0 } else { amount };
        if is_hostile && !matches!(effect.kind, EffectKind::Damage | EffectKind::Weapon | EffectKind::Heal) {
            self.provoke(caster, target, 0.0, true);
        }
        match &effect.kind {
            EffectKind::Damage => {
                let kind = if is_critical { HitKind::Critical } else { HitKind::Unspecified };
                self.harm(
                    source,
                    target,
                    Blow { spell: spell.id, kind, is_physical: spell.is_physical, ..Blow::plain(boosted) },
                );
            }
            EffectKind::Weapon => return self.is_alive(caster) && self.strike(caster, target, spell.id, amount),
            EffectKind::Heal => self.heal(
                caster,
                target,
                spell.id,
                boosted,
                if is_critical { HitKind::CriticalHeal } else { HitKind::Heal },
            ),
            EffectKind::Power => self.add_power(target, amount),
            EffectKind::Aura(aura) => self.add_aura(target, aura, source, spell.id),
            EffectKind::Dispel => self.dispel(target, !is_hostile, amount.max(1.0) as usize),
            &EffectKind::Interrupt(lockout) => {
                if let Some(spell) = self.interrupt(target, Refusal::new(Reason::Interrupted, "you were interrupted")) {
                    self.start_cooldown(target, spell, lockout);
                    // Unlike a spell's own cooldown, the client cannot work this one out.
                    self.send_sheet(target);
                }
            }
            &EffectKind::Taunt(lasts) => self.taunt(target, caster, lasts),
            EffectKind::Charge if self.is_alive(caster) => self.force_move(caster, self.end_of_charge(caster, target)),
            EffectKind::KnockBack => {
                let is_on_the_ground = shot.aim.target.is_none() || !self.entities.all.contains_key(caster);
                let from = if is_on_the_ground { shot.aim.point } else { self.point(caster) };
                self.force_move(target, self.end_of_push(target, from, amount));
            }
            &EffectKind::Teleport(place) => self.teleport_by_spell(shot, target, place),
            _ => {}
        }
        true
    }

    fn teleport_by_spell(&mut self, shot: &Shot, target: Key, place: Option<Destination>) {
        if place.is_none() && shot.spell.aimed == Aimed::Ground {
            return self.force_move(target, self.slide(self.point(target), shot.aim.point.truncate()));
        }
        if let Some(place) = self.entities.player(target).and_then(|it| place.or(it.character.bind.map(Into::into))) {
            self.soon(Task::Teleport(target, place));
        }
    }

    fn start_far_sight(&mut self, key: Key, point: Vec3, lasts: Duration) {
        if self.entities.player(key).is_some() {
            self.end_far_sight(key);
            let marker = Marker { kind: EntityKind::Area, is_viewpoint: true, ..Marker::default() };
            let viewpoint = self.add_marker(point, Audience::default(), marker);
            let ends = self.agenda.add(self.now + lasts, Task::Remove(viewpoint));
            self.entities.player_mut(key).0.far_sight = Some(Box::new((viewpoint, ends)));
            self.visibility.set_viewpoint(key, viewpoint);
        }
    }

    pub(crate) fn end_far_sight(&mut self, key: Key) {
        if self.entities.player(key).is_some()
            && let Some((viewpoint, ends)) = self.entities.player_mut(key).0.far_sight.take().map(|it| *it)
        {
            self.visibility.set_viewpoint(key, key);
            self.agenda.cancel(ends);
            self.soon(Task::Remove(viewpoint));
        }
    }
}
