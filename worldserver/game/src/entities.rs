//! Everything that has a place on a map, in dense storage behind generational keys.

use crate::creatures::Creature;
use crate::players::Player;
use crate::{GameTime, Map};
use glam::{Vec2, Vec3};
use gridrealm_proto::packed_move::MAX_ENTITY_ID;
use gridrealm_proto::{self as proto, EntityKind};
use gridrealm_spatial::CellCoord;
use rustc_hash::FxHashMap;
use slotmap::SlotMap;

slotmap::new_key_type! {
    pub(crate) struct Key;
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub point: Vec3,
    pub facing: f32,
}

impl From<Pose> for proto::Position {
    fn from(Pose { point, facing }: Pose) -> Self {
        Self { x: point.x, y: point.y, z: point.z, facing }
    }
}

pub(crate) struct Entity {
    /// What clients call it.
    pub id: u32,
    /// For a walking creature, where it was last brought up to date; `pose_at` is exact.
    pub pose: Pose,
    pub cell: CellCoord,
    pub role: Role,
}

pub(crate) enum Role {
    Player(Player),
    Creature(Creature),
}

impl Entity {
    pub fn player(&self) -> Option<&Player> {
        if let Role::Player(player) = &self.role { Some(player) } else { None }
    }

    pub fn creature(&self) -> Option<&Creature> {
        if let Role::Creature(creature) = &self.role { Some(creature) } else { None }
    }

    pub fn pose_at(&self, now: GameTime) -> Pose {
        let walk = self.creature().and_then(Creature::walk);
        Pose { point: walk.map_or(self.pose.point, |walk| walk.point_at(now)), ..self.pose }
    }

    fn keeps_cells_awake(&self) -> bool {
        self.creature().is_none_or(|creature| creature.spawn.active)
    }

    /// Fills in a create, keeping its buffers.
    pub fn describe(&self, now: GameTime, create: &mut proto::Entity) {
        let (kind, name, entry, level, dead) = match &self.role {
            Role::Player(player) => (EntityKind::Player, &player.character.name, 0, player.character.level, false),
            Role::Creature(creature) => {
                let template = &creature.spawn.template;
                (EntityKind::Creature, &template.name, template.entry, creature.level, creature.is_dead())
            }
        };
        create.name.clone_from(name);
        (create.id, create.kind, create.entry, create.level, create.dead) = (self.id, kind.into(), entry, level, dead);
        create.position = Some(self.pose_at(now).into());
        create.path = self.path();
    }

    pub fn path(&self) -> Option<proto::Path> {
        let walk = self.creature()?.walk()?;
        Some(proto::Path { points: vec![Pose { point: walk.to, ..self.pose }.into()], speed: walk.speed })
    }
}

#[derive(Default)]
pub(crate) struct Entities {
    pub all: SlotMap<Key, Entity>,
    by_id: FxHashMap<u32, Key>,
    last_id: u32,
}

impl Entities {
    pub fn by_id(&self, id: u32) -> Option<Key> {
        self.by_id.get(&id).copied()
    }

    /// For a key that is known to be a player's.
    pub fn player_mut(&mut self, key: Key) -> (&mut Player, &mut Pose) {
        match &mut self.all[key] {
            Entity { role: Role::Player(player), pose, .. } => (player, pose),
            _ => unreachable!("the key is a player's"),
        }
    }

    pub fn creature_mut(&mut self, key: Key) -> Option<&mut Creature> {
        if let Role::Creature(creature) = &mut self.all.get_mut(key)?.role { Some(creature) } else { None }
    }

    /// Ids go round in a circle, so a stale one names nothing for millions of spawns.
    fn next_id(&mut self) -> u32 {
        assert!(self.by_id.len() < MAX_ENTITY_ID as usize, "a map holds at most {MAX_ENTITY_ID} entities");
        loop {
            self.last_id = self.last_id % MAX_ENTITY_ID + 1;
            if !self.by_id.contains_key(&self.last_id) {
                return self.last_id;
            }
        }
    }
}

/// The only ways in which an entity comes, goes or changes cell, so that every index stays in step.
impl Map {
    pub(crate) fn add_entity(&mut self, pose: Pose, role: Role) -> Key {
        let entity = Entity { id: self.entities.next_id(), pose, cell: CellCoord::of(pose.point.truncate()), role };
        let (id, cell, wakes) = (entity.id, entity.cell, entity.keeps_cells_awake());
        let audience = entity.player().map_or(0, Player::audience);
        let key = self.entities.all.insert(entity);
        self.entities.by_id.insert(id, key);
        self.grids.enter(key, cell, wakes);
        self.visibility.add(key, id, pose, audience);
        key
    }

    pub(crate) fn remove_entity(&mut self, key: Key) -> Entity {
        let entity = self.entities.all.remove(key).expect("an entity is removed once");
        self.entities.by_id.remove(&entity.id);
        self.grids.leave(key, entity.cell, entity.keeps_cells_awake());
        self.visibility.remove(key);
        entity
    }

    /// The caller tells visibility how to show it.
    pub(crate) fn set_pose(&mut self, key: Key, pose: Pose) {
        let entity = &mut self.entities.all[key];
        entity.pose = pose;
        let cell = CellCoord::of(pose.point.truncate());
        if cell != entity.cell {
            self.grids.change_cell(key, std::mem::replace(&mut entity.cell, cell), cell, entity.keeps_cells_awake());
        }
    }

    /// The players within `radius` of a point, in the x-y plane.
    pub(crate) fn players_in_range(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = Key> {
        let candidates = CellCoord::covering(centre, radius).flat_map(|cell| self.grids.wakers(cell));
        candidates.copied().filter(move |&key| {
            let entity = &self.entities.all[key];
            entity.player().is_some() && entity.pose.point.truncate().distance_squared(centre) <= radius * radius
        })
    }
}
