//! Whom a spell lands on, and spells that last on the ground.

use super::Aim;
use crate::agenda::Task;
use crate::combat::Source;
use crate::entities::{Key, Marker};
use crate::scripts::Hook;
use crate::visibility::Audience;
use crate::{Aimed, Effect, GameTime, Map, Spell, Spread, Stance};
use glam::Vec3;
use gridrealm_proto::EntityKind;
use std::sync::Arc;
use std::time::Duration;

/// Of spells on the ground, corpses and bones, on one map. Past it, an area lands once and does not last.
const MAX_MARKERS: usize = 50_000;

/// A spell on its way.
pub(crate) struct Shot {
    pub source: Source,
    pub spell: Arc<Spell>,
    pub aim: Aim,
}

pub(crate) struct Pulse {
    shot: Shot,
    area: Key,
    at: GameTime,
    interval: Duration,
    ends: GameTime,
}

impl Map {
    pub(super) fn point_of(&self, aim: Aim) -> Vec3 {
        aim.target
            .filter(|&target| self.entities.all.contains_key(target))
            .map_or(aim.point, |target| self.point(target))
    }

    pub(crate) fn land(&mut self, shot: &Shot) {
        let (Shot { source, spell, aim }, point) = (shot, self.point_of(shot.aim));
        let is_there = |key| self.entities.all.get(key).is_some_and(|it| it.audience.phases & source.phases != 0);
        // While a projectile flew, its target may have reached a sanctuary.
        let has_made_peace = |target| {
            let has_flown =
                spell.aimed == Aimed::Enemy && spell.speed > 0.0 && self.entities.all.contains_key(source.key);
            has_flown && self.stance(source.key, target) == Stance::Friendly
        };
        let mut target = aim.target.filter(|&target| is_there(target) && !has_made_peace(target));
        let mut struck = Vec::new();
        for effect in &spell.effects {
            if self.apply_to_place(shot, effect, point) {
                continue;
            }
            for key in self.targets(source, effect, target, point) {
                if !self.apply_to_unit(shot, effect, key) {
                    // The rest of the spell misses with it.
                    target.take_if(|target| *target == key);
                } else if !spell.script.is_empty() && !struck.contains(&key) {
                    struck.push(key);
                }
            }
        }
        struck
            .into_iter()
            .for_each(|key| self.hook(&spell.script, Hook::OnHit, || vec![source.key.into(), key.into()]));
    }

    fn targets(&self, source: &Source, effect: &Effect, target: Option<Key>, point: Vec3) -> Vec<Key> {
        let caster = self.entities.all.get(source.key).map(|_| self.pose(source.key));
        let (pose, centre) = match (effect.spread, caster) {
            (Spread::Target, _) => return target.into_iter().collect(),
            (_, None) => return Vec::new(),
            (Spread::Caster, _) => return vec![source.key],
            (Spread::Cone, Some(pose)) => (pose, pose.point),
            (_, Some(pose)) => (pose, point),
        };
        let is_wanted = |key| {
            self.is_exposed(key, source.phases)
                && match effect.spread {
                    Spread::Friends => self.stance(source.key, key) == Stance::Friendly,
                    Spread::Cone => pose.faces(self.point(key), effect.angle) && self.is_foe(source.key, key),
                    _ => self.is_foe(source.key, key),
                }
        };
        let nearest = self.around(centre, effect.radius, is_wanted).into_iter();
        nearest.filter(|&key| self.has_sight(centre, self.point(key))).take(effect.max_targets).collect()
    }

    pub(super) fn start_area(&mut self, cause: &Shot, shot: Shot, lasts: Duration, interval: Duration) {
        if self.entities.markers.len() >= MAX_MARKERS {
            return self.land(&shot);
        }
        let radius = shot.spell.effects.iter().map(|effect| effect.radius).fold(0.0, f32::max);
        let (name, entry) = (cause.spell.name.clone(), cause.spell.id);
        let marker = Marker { kind: EntityKind::Area, name, entry, radius, ..Marker::default() };
        let area = self.add_marker(shot.aim.point, Audience::open(shot.source.phases), marker);
        self.plan_pulse(Box::new(Pulse { shot, area, at: self.now, interval, ends: self.now + lasts }));
    }

    fn plan_pulse(&mut self, mut pulse: Box<Pulse>) {
        pulse.at = pulse.at + pulse.interval;
        match pulse.at <= pulse.ends {
            true => self.agenda.add(pulse.at, Task::Pulse(pulse)),
            false => self.agenda.add(pulse.ends, Task::Remove(pulse.area)),
        };
    }

    /// An area ends early if its caster leaves the map.
    pub(crate) fn pulse(&mut self, pulse: Box<Pulse>) {
        if ![pulse.area, pulse.shot.source.key].iter().all(|&key| self.entities.all.contains_key(key)) {
            return self.soon(Task::Remove(pulse.area));
        }
        self.land(&pulse.shot);
        self.plan_pulse(pulse);
    }
}
