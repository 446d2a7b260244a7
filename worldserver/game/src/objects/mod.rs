//! Game objects: made with their grid, solid while they have a model and are not open.

mod doors;

use crate::entities::{Key, Pose, Role};
use crate::movement::normalise_facing;
use crate::players::EYE_HEIGHT;
use crate::{GameTime, Map, ObjectKind, ObjectSpawn, SpawnId};
use glam::{Affine3A, Quat, Vec3};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Reason, Refusal, Used, event};
use gridrealm_spatial::collision::Placed;
use gridrealm_spatial::terrain::Blockers;
use gridrealm_spatial::{Bounds, GridCoord};
use std::collections::{BTreeMap, BTreeSet};

/// From a player's eyes to the object's box, in yards.
const REACH: f32 = 5.0;

pub(crate) struct Object {
    pub spawn: ObjectSpawn,
    pub is_open: bool,
    body: Option<Placed>,
    /// When it returns to the state that it spawned in.
    resets_at: Option<GameTime>,
}

#[derive(Default)]
pub(crate) struct Objects {
    by_spawn: BTreeMap<SpawnId, Key>,
    resets: BTreeSet<(GameTime, Key)>,
}

impl Objects {
    pub fn count(&self) -> usize {
        self.by_spawn.len()
    }

    pub fn bookkeeping(&self) -> usize {
        self.resets.len()
    }
}

impl Map {
    pub(crate) fn add_objects(&mut self, grid: GridCoord, spawns: Vec<ObjectSpawn>) {
        let mut left_out = Vec::new();
        for spawn in spawns {
            // Its row may have been moved here from a grid that is still loaded.
            self.remove_object(spawn.id);
            let on_the_ground = || self.ground.terrain().map_or(Some(0.0), |_| self.ground.lowest_floor(spawn.spot));
            let Some(z) = spawn.z.or_else(on_the_ground) else {
                left_out.push(spawn.id);
                continue;
            };
            let pose = Pose { point: spawn.spot.extend(z), facing: normalise_facing(spawn.facing) };
            let (id, size, is_open) = (spawn.id, Vec3::splat(spawn.template.size), spawn.starts_open);
            let to_world =
                Affine3A::from_scale_rotation_translation(size, Quat::from_rotation_z(pose.facing), pose.point);
            let body = spawn.model.clone().and_then(|model| Placed::new(model, to_world, id, false));
            body.iter().filter(|_| !is_open).for_each(|body| self.ground.add_object(body.clone()));
            let key = self.add_entity(pose, Role::Object(Box::new(Object { spawn, is_open, body, resets_at: None })));
            self.objects.by_spawn.insert(id, key);
        }
        self.name_the_groundless(grid, "objects", &left_out);
    }

    fn remove_object(&mut self, id: SpawnId) {
        if let Some(key) = self.objects.by_spawn.remove(&id) {
            self.set_reset(key, None);
            self.remove_entity(key);
            self.ground.remove_object(id);
        }
    }

    pub(crate) fn remove_objects_of(&mut self, grid: GridCoord) {
        let in_grid = self.objects.by_spawn.iter().filter(|(_, key)| self.entities.all[**key].cell.grid() == grid);
        in_grid.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.remove_object(id));
    }

    pub(crate) fn use_object(&mut self, user: Key, entity: u32) {
        if let Err(refusal) = self.try_to_use(user, entity) {
            self.visibility.send(user, Kind::Refusal(refusal));
        }
    }

    fn try_to_use(&mut self, user: Key, entity: u32) -> Result<(), Refusal> {
        let key = self.entities.by_id(entity).filter(|&key| self.visibility.sees(user, key));
        let found = key.and_then(|key| Some((key, self.entities.all[key].object()?)));
        let (key, object) = found.ok_or_else(|| Refusal::new(Reason::NotFound, "there is no such object in view"))?;
        let template = &object.spawn.template;
        if template.kind == ObjectKind::Decoration {
            return Err(Refusal::new(Reason::NotAllowed, format!("{} cannot be used", template.name)));
        }
        let eyes = self.entities.all[user].pose.point + Vec3::Z * EYE_HEIGHT;
        let bounds = object
            .body
            .as_ref()
            .map_or_else(|| Bounds::of([self.entities.all[key].pose.point + Vec3::Z * 0.5]), |body| body.bounds);
        if eyes.distance(eyes.clamp(bounds.min.into(), bounds.max.into())) > REACH {
            return Err(Refusal::new(Reason::OutOfReach, format!("{} is too far away", template.name)));
        }
        // Its own model, or the frame that it is set in, does not hide it.
        if self
            .ground
            .first_hit(eyes, bounds.centre().into(), Blockers::All)
            .is_some_and(|hit| !bounds.grown(0.1).contains(hit))
        {
            return Err(Refusal::new(Reason::OutOfReach, format!("{} is out of sight", template.name)));
        }
        if let ObjectKind::Door { .. } = template.kind {
            self.swing(key)?;
        }
        self.visibility.event(key, event::Kind::Used(Used {}));
        Ok(())
    }
}
