//! Opening and closing.

use crate::entities::Key;
use crate::{GameTime, Map, ObjectKind};
use glam::Vec3;
use gridrealm_proto::{Reason, Refusal};
use gridrealm_spatial::STEP_HEIGHT;
use gridrealm_spatial::collision::Placed;
use std::time::Duration;

/// A door does not close on anyone this many yards from it, who could else be shut inside it.
const DOORWAY: f32 = 0.1;
const RETRY: Duration = Duration::from_secs(1);

impl Map {
    pub(super) fn swing(&mut self, key: Key) -> Result<(), Refusal> {
        let Some(door) = self.entities.all[key].object() else { return Ok(()) };
        let (opens, body) = (!door.is_open, door.body.clone());
        let ObjectKind::Door { resets_after } = door.spawn.template.kind else { return Ok(()) };
        let resets_at = resets_after.filter(|_| opens != door.spawn.starts_open).map(|delay| self.now + delay);
        match body {
            Some(body) if opens => self.ground.remove_object(body.id),
            Some(body) if self.is_anyone_in(&body) => {
                return Err(Refusal::new(Reason::NotAllowed, "someone is in the way"));
            }
            Some(body) => {
                let bounds = body.bounds;
                self.ground.add_object(body);
                self.alert_walkers(bounds);
            }
            None => {}
        }
        self.entities.object_mut(key).into_iter().for_each(|door| door.is_open = opens);
        self.visibility.state_changed(key);
        self.set_reset(key, resets_at);
        Ok(())
    }

    fn is_anyone_in(&self, body: &Placed) -> bool {
        self.maybe_near(body.bounds, 0.0).into_iter().any(|key| {
            let entity = &self.entities.all[key];
            let is_alive = entity.player().is_some() || entity.creature().is_some_and(|creature| !creature.is_dead());
            is_alive && body.surrounds(entity.pose_at(self.now).point + Vec3::Z * STEP_HEIGHT, DOORWAY)
        })
    }

    pub(super) fn set_reset(&mut self, key: Key, at: Option<GameTime>) {
        let earlier = self.entities.object_mut(key).and_then(|object| std::mem::replace(&mut object.resets_at, at));
        earlier.map(|earlier| self.objects.resets.remove(&(earlier, key)));
        self.objects.resets.extend(at.map(|at| (at, key)));
    }

    pub(crate) fn reset_doors(&mut self) {
        while let Some(&(_, key)) = self.objects.resets.first().filter(|(due, _)| *due <= self.now) {
            if self.swing(key).is_err() {
                self.set_reset(key, Some(self.now + RETRY));
            }
        }
    }
}
