//! A player uses an object, or talks to a creature.

use crate::combat::Obstacle;
use crate::entities::Key;
use crate::players::EYE_HEIGHT;
use crate::scripts::Hook;
use crate::{Map, ObjectKind, Stance};
use glam::Vec3;
use gridrealm_proto::{Reason, Refusal, Used, event};
use gridrealm_spatial::Bounds;
use gridrealm_spatial::terrain::Blockers;

/// From a player's eyes to the object's box, in yards.
const REACH: f32 = 5.0;

impl Map {
    pub(crate) fn use_entity(&mut self, user: Key, id: u32) -> Result<(), Refusal> {
        let key = self.in_view(user, id)?;
        if self.entities.creature(key).is_some() {
            self.check_can_talk(user, key)?;
        } else {
            self.use_object(user, key)?;
        }
        self.visibility.event(key, event::Kind::Used(Used {}));
        self.entity_hook(key, Hook::OnUse, || vec![user.into()]);
        Ok(())
    }

    pub(crate) fn check_can_talk(&self, player: Key, creature: Key) -> Result<(), Refusal> {
        self.unit(player).check_able()?;
        let name = self.name_of(creature);
        if !self.is_alive(creature) || self.stance(player, creature) == Stance::Hostile {
            return Err(Refusal::new(Reason::BadTarget, format!("{name} will not talk to you")));
        }
        let obstacle = self.obstacle(player, creature, self.melee_range(player, creature), 360.0, true);
        obstacle.map_or(Ok(()), |obstacle| Err(obstacle.refusal(name)))
    }

    fn use_object(&mut self, user: Key, key: Key) -> Result<(), Refusal> {
        let (entity, name) = (&self.entities.all[key], self.name_of(key));
        let is_usable = |kind: &ObjectKind| !matches!(kind, ObjectKind::Decoration | ObjectKind::Trap { .. });
        let Some(object) = entity.object().filter(|it| is_usable(&it.row.template.kind)) else {
            return Err(Refusal::not_allowed(format!("{name} cannot be used")));
        };
        let template = object.row.template.clone();
        // A ghost must be able to get back to its corpse.
        if !(matches!(template.kind, ObjectKind::Door { .. })
            && self.entities.player(user).is_some_and(|it| it.is_ghost))
        {
            self.unit(user).check_able()?;
        }
        self.check_reach(
            user,
            object.body.as_ref().map_or_else(|| Bounds::of([entity.pose.point + Vec3::Z * 0.5]), |it| it.bounds),
        )
        .map_err(|obstacle| obstacle.refusal(name))?;
        match &template.kind {
            _ if template.is_locked => Err(Refusal::not_allowed(format!("{name} is locked"))),
            ObjectKind::Button { .. } if object.resets_at.is_some() => {
                Err(Refusal::new(Reason::NotReady, format!("{name} has not sprung back yet")))
            }
            ObjectKind::Button { .. } => {
                if let Some(linked) = self.objects.find(object.row.linked) {
                    self.swing(linked)?;
                    self.spring(linked, user);
                }
                self.swing(key)
            }
            ObjectKind::Usable { spell: Some(spell) } => {
                self.cast_at_once(user, spell.clone(), self.aim_at(user));
                Ok(())
            }
            _ => self.swing(key),
        }
    }

    fn check_reach(&self, user: Key, bounds: Bounds) -> Result<(), Obstacle> {
        let eyes = self.point(user) + Vec3::Z * EYE_HEIGHT;
        if eyes.distance(eyes.clamp(bounds.min.into(), bounds.max.into())) > REACH {
            return Err(Obstacle::Distance);
        }
        // Its own model, or the frame that it is set in, does not hide it.
        let hit = self.ground.first_hit(eyes, bounds.centre().into(), Blockers::All);
        if hit.is_some_and(|hit| !bounds.grown(0.1).contains(hit)) { Err(Obstacle::Sight) } else { Ok(()) }
    }
}
