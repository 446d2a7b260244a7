//! Whether a spell can reach what it is aimed at.

use crate::combat::Obstacle;
use crate::entities::{Key, unseen};
use crate::{Aimed, EffectKind, Map, Spell, Stance};
use glam::Vec3;
use gridrealm_proto::{EntityKind, Reason, Refusal};
use gridrealm_spatial::coords::in_bounds;

#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub target: Option<Key>,
    /// Where that was, or the place on the ground.
    pub point: Vec3,
}

impl Map {
    pub(crate) fn aim_at(&self, target: Key) -> Aim {
        Aim { target: Some(target), point: self.point(target) }
    }

    /// Fills in what the caster left out. A spell for the ground may be aimed at someone's feet.
    pub(super) fn take_aim(
        &self,
        key: Key,
        spell: &Spell,
        target: Option<Key>,
        point: Option<Vec3>,
    ) -> Result<Aim, Refusal> {
        let lacking = |what| Err(Refusal::new(Reason::BadTarget, format!("{} needs {what}", spell.name)));
        match (spell.aimed, target, point) {
            (Aimed::Caster, ..) | (Aimed::Friend, None, _) => Ok(self.aim_at(key)),
            (Aimed::Ground, _, Some(point)) if point.is_finite() && in_bounds(point.truncate()) => {
                // Far sight may look into a grid that only loads because of it.
                let is_a_look = spell.effects.iter().all(|it| matches!(it.kind, EffectKind::FarSight(_)));
                let floor = self.ground.land(point.truncate(), Some(point.z)).or(is_a_look.then_some(point));
                floor.map_or_else(|| lacking("a place where one can stand"), |point| Ok(Aim { target: None, point }))
            }
            (Aimed::Ground, Some(target), None) => Ok(Aim { target: None, point: self.point(target) }),
            (Aimed::Ground, ..) => lacking("a place on the map"),
            (_, Some(target), _) => Ok(self.aim_at(target)),
            (_, None, _) => lacking("a target"),
        }
    }

    /// `leeway` is added to the range of a cast that is under way.
    pub(super) fn check_aim(&self, key: Key, spell: &Spell, aim: Aim, leeway: f32) -> Result<(), Refusal> {
        let Some(target) = aim.target else {
            let (here, range) = (self.point(key), spell.range.max(self.catalog.tuning.melee_range));
            return match () {
                () if here.distance(aim.point) > range + leeway => Err(Obstacle::Distance.refusal("that place")),
                () if spell.needs_sight && !self.has_sight(here, aim.point) => {
                    Err(Obstacle::Sight.refusal("that place"))
                }
                () => Ok(()),
            };
        };
        if !self.perceives(key, target) {
            return Err(unseen());
        }
        self.check_fitness(key, spell, target)?;
        let range = spell.range.max(self.melee_range(key, target)) + leeway;
        let arc = if spell.aimed == Aimed::Enemy { self.catalog.tuning.spell_arc } else { 360.0 };
        if let Some(obstacle) = self.obstacle(key, target, range, arc, spell.needs_sight) {
            return Err(obstacle.refusal(self.name_of(target)));
        }
        if spell.effects.iter().any(|effect| effect.kind == EffectKind::Charge) {
            if self.unit(key).is_rooted {
                return Err(Refusal::new(Reason::Unable, "you are rooted"));
            } else if self.end_of_charge(key, target).distance(self.point(target)) > self.melee_range(key, target) {
                return Err(Refusal::new(Reason::OutOfReach, "the way there is blocked"));
            }
        }
        Ok(())
    }

    /// Whether it is the kind of thing that the spell is for.
    pub(super) fn check_fitness(&self, key: Key, spell: &Spell, target: Key) -> Result<(), Refusal> {
        let entity = &self.entities.all[target];
        let fault = match spell.aimed {
            Aimed::Enemy => return self.check_enemy(key, target),
            Aimed::Friend if !self.is_alive(target) => "is not alive",
            Aimed::Friend if self.stance(key, target) != Stance::Friendly => "is not your friend",
            Aimed::Dead if !matches!(entity.kind(), EntityKind::Player | EntityKind::Corpse) => {
                "cannot be brought back"
            }
            Aimed::Dead => match self.dead_player_behind(target) {
                None => "is not dead, or its spirit is on another map",
                Some(player) if self.stance(key, player) != Stance::Friendly => "is not your friend",
                Some(_) => return Ok(()),
            },
            _ => return Ok(()),
        };
        Err(Refusal::new(Reason::BadTarget, format!("{} {fault}", entity.name())))
    }
}
