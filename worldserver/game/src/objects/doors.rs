//! Opening and closing doors, and pressing buttons.

use crate::entities::{Aspect, Key};
use crate::{Map, ObjectKind};
use glam::Vec3;
use gridrealm_proto::Refusal;
use gridrealm_spatial::STEP_HEIGHT;
use gridrealm_spatial::collision::Placed;
use std::time::Duration;

/// A door does not close on anyone this many yards from it, who could else be shut inside it.
const DOORWAY: f32 = 0.1;
const RETRY: Duration = Duration::from_secs(1);

impl Map {
    /// Does nothing to other objects.
    pub(crate) fn set_open(&mut self, key: Key, opens: bool) -> Result<(), Refusal> {
        let Some(object) = self.entities.all[key].object().filter(|it| it.is_open != opens) else { return Ok(()) };
        let (resets_after, body) = match object.row.template.kind {
            ObjectKind::Door { resets_after } => (resets_after, object.body.clone()),
            ObjectKind::Button { resets_after } => (resets_after, None),
            _ => return Ok(()),
        };
        let resets_at = resets_after.filter(|_| opens != object.row.starts_open).map(|delay| self.now + delay);
        match body {
            Some(body) if opens => self.ground.remove_object(body.id),
            Some(body) if self.is_anyone_in(&body) => {
                return Err(Refusal::not_allowed("someone is in the way"));
            }
            Some(body) => {
                let bounds = body.bounds;
                self.ground.add_object(body);
                self.alert_walkers(bounds);
            }
            None => {}
        }
        self.entities.object_mut(key).into_iter().for_each(|object| object.is_open = opens);
        self.visibility.changed(key, Aspect::State);
        self.set_reset(key, resets_at);
        Ok(())
    }

    pub(super) fn swing(&mut self, key: Key) -> Result<(), Refusal> {
        self.set_open(key, !self.entities.all[key].object().is_some_and(|object| object.is_open))
    }

    fn is_anyone_in(&self, body: &Placed) -> bool {
        self.maybe_near(body.bounds, 0.0).into_iter().any(|key| {
            (self.entities.player(key).is_some() || self.is_alive(key))
                && body.surrounds(self.point(key) + Vec3::Z * STEP_HEIGHT, DOORWAY)
        })
    }

    pub(crate) fn reset_objects(&mut self) {
        while let Some(&(_, key)) = self.objects.resets.first().filter(|(due, _)| *due <= self.now) {
            self.set_reset(key, None);
            if self.swing(key).is_err() {
                self.set_reset(key, Some(self.now + RETRY));
            }
        }
    }
}
