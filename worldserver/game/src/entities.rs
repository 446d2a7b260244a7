//! Everything that has a place on a map, in dense storage behind generational keys.

use crate::creatures::Creature;
use crate::objects::Object;
use crate::players::Player;
use crate::{GameTime, Map, RangeIndex};
use glam::{Vec2, Vec3};
use gridrealm_proto::packed_move::MAX_ENTITY_ID;
use gridrealm_proto::{self as proto, EntityKind};
use gridrealm_spatial::{Bounds, CellCoord, Quadtree, Rect};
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
    Object(Box<Object>),
}

impl Entity {
    pub fn player(&self) -> Option<&Player> {
        if let Role::Player(player) = &self.role { Some(player) } else { None }
    }

    pub fn creature(&self) -> Option<&Creature> {
        if let Role::Creature(creature) = &self.role { Some(creature) } else { None }
    }

    pub fn object(&self) -> Option<&Object> {
        if let Role::Object(object) = &self.role { Some(object) } else { None }
    }

    pub fn pose_at(&self, now: GameTime) -> Pose {
        self.creature().and_then(Creature::walk).map_or(self.pose, |walk| walk.pose_at(now))
    }

    fn keeps_cells_awake(&self) -> bool {
        self.player().is_some() || self.creature().is_some_and(|creature| creature.spawn.active)
    }

    pub fn name(&self) -> &String {
        match &self.role {
            Role::Player(player) => &player.character.name,
            Role::Creature(creature) => &creature.spawn.template.name,
            Role::Object(object) => &object.spawn.template.name,
        }
    }

    /// Fills in a create, keeping its name's buffer.
    pub fn describe(&self, now: GameTime, create: &mut proto::Entity) {
        let (position, path) = (Some(self.pose_at(now).into()), self.path(now));
        *create =
            proto::Entity { id: self.id, name: std::mem::take(&mut create.name), position, path, ..Default::default() };
        create.name.clone_from(self.name());
        let kind = match &self.role {
            Role::Player(player) => {
                create.level = player.character.level;
                EntityKind::Player
            }
            Role::Creature(creature) => {
                (create.entry, create.level, create.dead) =
                    (creature.spawn.template.entry, creature.level, creature.is_dead());
                EntityKind::Creature
            }
            Role::Object(object) => {
                let template = &object.spawn.template;
                (create.entry, create.display, create.size, create.open) =
                    (template.entry, template.display, template.size, object.is_open);
                EntityKind::Object
            }
        };
        create.set_kind(kind);
    }

    pub fn path(&self, now: GameTime) -> Option<proto::Path> {
        let walk = self.creature()?.walk()?;
        Some(proto::Path { points: walk.ahead(now).map(Into::into).collect(), speed: walk.speed })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    Players,
    All,
}

fn spot_of(pose: Pose) -> Rect {
    Rect::around(pose.point.truncate(), 0.0)
}

#[derive(Default)]
pub(crate) struct Entities {
    pub all: SlotMap<Key, Entity>,
    by_id: FxHashMap<u32, Key>,
    last_id: u32,
    /// If the map has chosen it. The cells are kept in any case, since they say what is awake.
    quadtree: Option<Quadtree<Key>>,
}

impl Entities {
    pub fn new(index: RangeIndex) -> Self {
        Self { quadtree: (index == RangeIndex::Quadtree).then(Quadtree::default), ..Self::default() }
    }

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

    pub fn object_mut(&mut self, key: Key) -> Option<&mut Object> {
        if let Role::Object(object) = &mut self.all.get_mut(key)?.role { Some(object) } else { None }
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
        self.entities.quadtree.iter_mut().for_each(|tree| tree.insert(spot_of(pose), key));
        self.grids.enter(key, cell, wakes);
        self.visibility.add(key, id, pose, audience);
        key
    }

    pub(crate) fn remove_entity(&mut self, key: Key) -> Entity {
        let entity = self.entities.all.remove(key).expect("an entity is removed once");
        self.entities.by_id.remove(&entity.id);
        self.entities.quadtree.as_mut().map(|tree| tree.remove(spot_of(entity.pose), key));
        self.grids.leave(key, entity.cell, entity.keeps_cells_awake());
        self.visibility.remove(key);
        entity
    }

    /// The caller tells visibility how to show it.
    pub(crate) fn set_pose(&mut self, key: Key, pose: Pose) {
        let entity = &mut self.entities.all[key];
        self.entities.quadtree.iter_mut().for_each(|tree| tree.relocate(spot_of(entity.pose), spot_of(pose), key));
        entity.pose = pose;
        let cell = CellCoord::of(pose.point.truncate());
        if cell != entity.cell {
            self.grids.change_cell(key, std::mem::replace(&mut entity.cell, cell), cell, entity.keeps_cells_awake());
        }
    }

    /// Those within `radius` of a point in the x-y plane. A walking creature counts where its last timer left it.
    pub(crate) fn in_range(&self, centre: Vec2, radius: f32, among: Among) -> Vec<Key> {
        let mut found = Vec::new();
        let mut consider = |key: Key| {
            let entity = &self.entities.all[key];
            let is_near = entity.pose.point.truncate().distance_squared(centre) <= radius * radius;
            found.extend((is_near && (among == Among::All || entity.player().is_some())).then_some(key));
        };
        match &self.entities.quadtree {
            Some(quadtree) => quadtree.overlapping(Rect::around(centre, radius), consider),
            None => {
                let lists = if among == Among::Players { 1 } else { 2 };
                let members = CellCoord::covering(centre, radius)
                    .flat_map(|cell| self.grids.members(cell).into_iter().take(lists));
                members.flatten().for_each(|&key| consider(key));
            }
        }
        found
    }

    /// At least all who are now within `margin` of a box, though a walker's place in the index is as old as its last timer.
    pub(crate) fn maybe_near(&self, bounds: Bounds, margin: f32) -> Vec<Key> {
        let (area, staleness) = (bounds.footprint(), self.rules.visibility_distance / 3.0);
        self.in_range(area.centre(), area.min.distance(area.max) / 2.0 + margin + staleness, Among::All)
    }

    /// The ids of the entities within `radius` of a point, in no particular order.
    pub fn entities_near(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = u32> {
        self.in_range(centre, radius, Among::All).into_iter().map(|key| self.entities.all[key].id)
    }
}
