//! Game objects: made with their grid, solid while they have a model and are not an open door.

mod doors;
mod traps;
mod usage;

use crate::entities::{Key, Pose, Role};
use crate::movement::normalise_facing;
use crate::scripts::Hook;
use crate::visibility::Audience;
use crate::{GameTime, Map, ObjectRow, ObjectSpawn, SpawnId};
use glam::{Affine3A, Quat, Vec3};
use gridrealm_spatial::collision::Placed;
use gridrealm_spatial::{GridCoord, Quadtree};
use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct Object {
    pub row: ObjectRow,
    /// A button is open while it is pressed.
    pub is_open: bool,
    body: Option<Placed>,
    /// When it returns to the state that it spawned in, or a trap is set again.
    resets_at: Option<GameTime>,
}

#[derive(Default)]
pub(crate) struct Objects {
    /// The spawns of the grids that are loaded.
    spawns: BTreeMap<SpawnId, ObjectSpawn>,
    /// Those of them whose groups are on.
    present: BTreeMap<SpawnId, Key>,
    resets: BTreeSet<(GameTime, Key)>,
    traps: Quadtree<Key>,
}

impl Objects {
    pub fn count(&self) -> usize {
        self.present.len()
    }

    pub fn find(&self, id: SpawnId) -> Option<Key> {
        self.present.get(&id).copied()
    }

    pub fn bookkeeping(&self) -> usize {
        self.resets.len()
    }
}

impl Map {
    /// Those that the grid already has, unchanged, are left as they are.
    pub(crate) fn set_objects(&mut self, grid: GridCoord, spawns: Vec<ObjectSpawn>) {
        let (grounded, floating): (Vec<_>, Vec<_>) =
            spawns.into_iter().partition(|it| self.pose_of_object(&it.row).is_some());
        self.name_the_groundless(grid, "objects", &floating.iter().map(|it| it.row.id).collect::<Vec<_>>());
        let mut wanted: BTreeMap<_, _> = grounded.into_iter().map(|spawn| (spawn.row.id, spawn)).collect();
        // A row may also have been moved here from a grid that is still loaded.
        let is_outdated = |id: &SpawnId, old: &mut ObjectSpawn| {
            wanted.get(id).map_or(GridCoord::of(old.row.spot) == grid, |new| new.row != old.row)
        };
        let outdated: Vec<_> = self.objects.spawns.extract_if(.., is_outdated).collect();
        outdated.into_iter().for_each(|(id, _)| self.remove_object(id));
        self.objects.spawns.append(&mut wanted);
        self.switch_objects();
    }

    pub(crate) fn switch_objects(&mut self) {
        let is_amiss =
            |it: &&ObjectSpawn| self.is_group_on(it.row.group) != self.objects.present.contains_key(&it.row.id);
        for spawn in self.objects.spawns.values().filter(is_amiss).cloned().collect::<Vec<_>>() {
            if self.is_group_on(spawn.row.group) { self.add_object(spawn) } else { self.remove_object(spawn.row.id) }
        }
    }

    fn pose_of_object(&self, row: &ObjectRow) -> Option<Pose> {
        let on_the_ground = || self.ground.terrain().map_or(Some(0.0), |_| self.ground.lowest_floor(row.spot));
        Some(Pose { point: row.spot.extend(row.z.or_else(on_the_ground)?), facing: normalise_facing(row.facing) })
    }

    fn add_object(&mut self, ObjectSpawn { row, model }: ObjectSpawn) {
        let Some(pose) = self.pose_of_object(&row) else { return };
        let (id, size, is_open) = (row.id, Vec3::splat(row.template.size), row.starts_open);
        let to_world = Affine3A::from_scale_rotation_translation(size, Quat::from_rotation_z(pose.facing), pose.point);
        let body = model.and_then(|model| Placed::new(model, to_world, id, false));
        if let Some(body) = body.as_ref().filter(|_| !is_open) {
            self.ground.add_object(body.clone());
            self.alert_walkers(body.bounds);
        }
        let (audience, object) = (Audience::open(row.phases), Object { row, is_open, body, resets_at: None });
        let key = self.add_entity(pose, audience, Role::Object(Box::new(object)), None);
        self.objects.present.insert(id, key);
        self.trap_circle(key).into_iter().for_each(|circle| self.objects.traps.insert(circle.rect(), key));
        self.entity_hook(key, Hook::OnSpawn, Vec::new);
    }

    fn remove_object(&mut self, id: SpawnId) {
        if let Some(key) = self.objects.present.remove(&id) {
            self.trap_circle(key).map(|circle| self.objects.traps.remove(circle.rect(), key));
            self.set_reset(key, None);
            self.remove_entity(key);
            self.ground.remove_object(id);
        }
    }

    fn set_reset(&mut self, key: Key, at: Option<GameTime>) {
        let earlier = self.entities.object_mut(key).and_then(|object| std::mem::replace(&mut object.resets_at, at));
        earlier.map(|earlier| self.objects.resets.remove(&(earlier, key)));
        self.objects.resets.extend(at.map(|at| (at, key)));
    }
}
