//! Everything that has a place on a map, in dense storage behind generational keys.
//!
//! The rules never remove an entity in passing; they leave that to the agenda. So a key that was good when a rule
//! began is good until it ends, and only a key kept from earlier needs checking.

mod describe;
mod nearby;

pub(crate) use describe::Aspect;
pub(crate) use nearby::{Among, STALENESS, unseen};

use crate::creatures::Creature;
use crate::grids::Presence;
use crate::objects::Object;
use crate::players::Player;
use crate::units::Unit;
use crate::visibility::Audience;
use crate::{CharacterId, GameTime, Map, RangeIndex, ScriptName, Variables};
use glam::{Vec2, Vec3};
use gridrealm_proto::packed_move::MAX_ENTITY_ID;
use gridrealm_proto::{self as proto, EntityKind};
use gridrealm_spatial::{CellCoord, GridCoord, Quadtree, Rect};
use rustc_hash::FxHashMap;
use slotmap::SlotMap;
use std::collections::BTreeSet;

slotmap::new_key_type! {
    pub(crate) struct Key;
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub point: Vec3,
    pub facing: f32,
}

impl Pose {
    /// Whether a point is within an arc of that many degrees before it.
    pub fn faces(self, point: Vec3, arc: f32) -> bool {
        let offset = (point - self.point).truncate();
        offset.length() < 0.1 || Vec2::from_angle(self.facing).angle_to(offset).abs() <= arc.to_radians() / 2.0
    }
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
    pub audience: Audience,
    pub role: Role,
    /// Of players and creatures.
    pub unit: Option<Box<Unit>>,
    /// What scripts have set for clients to see.
    pub fields: Variables,
}

pub(crate) enum Role {
    Player(Player),
    Creature(Creature),
    Object(Box<Object>),
    Marker(Box<Marker>),
}

/// A corpse, bones, or a spell on the ground.
#[derive(Default)]
pub(crate) struct Marker {
    pub kind: EntityKind,
    pub name: String,
    pub entry: u32,
    pub radius: f32,
    /// Whose corpse it is.
    pub character: Option<CharacterId>,
    /// Far sight looks from it.
    pub is_viewpoint: bool,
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

    pub fn marker(&self) -> Option<&Marker> {
        if let Role::Marker(marker) = &self.role { Some(marker) } else { None }
    }

    pub fn pose_at(&self, now: GameTime) -> Pose {
        self.creature().and_then(|it| it.walk.as_ref()).map_or(self.pose, |walk| walk.pose_at(now))
    }

    fn presence(&self) -> Presence {
        let (wakes, is_keen) = match &self.role {
            Role::Player(_) => (true, false),
            Role::Creature(creature) => (creature.spawn.active, creature.is_keen),
            Role::Object(_) => (false, false),
            Role::Marker(marker) => (marker.is_viewpoint, false),
        };
        Presence { is_player: self.player().is_some(), wakes, is_keen }
    }

    pub fn name(&self) -> &String {
        match &self.role {
            Role::Player(player) => &player.character.name,
            Role::Creature(creature) => &creature.spawn.template.name,
            Role::Object(object) => &object.row.template.name,
            Role::Marker(marker) => &marker.name,
        }
    }

    pub fn kind(&self) -> EntityKind {
        match &self.role {
            Role::Player(_) => EntityKind::Player,
            Role::Creature(_) => EntityKind::Creature,
            Role::Object(_) => EntityKind::Object,
            Role::Marker(marker) => marker.kind,
        }
    }

    pub fn entry(&self) -> u32 {
        match &self.role {
            Role::Player(_) => 0,
            Role::Creature(creature) => creature.spawn.template.entry,
            Role::Object(object) => object.row.template.entry,
            Role::Marker(marker) => marker.entry,
        }
    }

    pub fn script(&self) -> Option<&ScriptName> {
        let of_creature = self.creature().map(|creature| &creature.spawn.template.script);
        of_creature.or(self.object().map(|object| &object.row.template.script)).filter(|name| !name.is_empty())
    }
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
    /// Those with no row: they go with whichever grid they are in.
    pub summons: BTreeSet<Key>,
    pub markers: BTreeSet<Key>,
}

impl Entities {
    /// Each map starts its ids somewhere else, so that one which a client sends late names nothing on its next map.
    pub fn new(index: RangeIndex, seed: u64) -> Self {
        // These take three bytes on the wire.
        let last_id = fastrand::Rng::with_seed(seed).u32(1 << 14..1 << 20);
        Self { last_id, quadtree: (index == RangeIndex::Quadtree).then(Quadtree::default), ..Self::default() }
    }

    pub fn by_id(&self, id: u32) -> Option<Key> {
        self.by_id.get(&id).copied()
    }

    pub fn player(&self, key: Key) -> Option<&Player> {
        self.all.get(key)?.player()
    }

    /// For a key that is known to be a player's.
    pub fn player_mut(&mut self, key: Key) -> (&mut Player, &mut Pose) {
        match &mut self.all[key] {
            Entity { role: Role::Player(player), pose, .. } => (player, pose),
            _ => unreachable!("the key is a player's"),
        }
    }

    pub fn creature(&self, key: Key) -> Option<&Creature> {
        self.all.get(key)?.creature()
    }

    pub fn creature_mut(&mut self, key: Key) -> Option<&mut Creature> {
        if let Role::Creature(creature) = &mut self.all.get_mut(key)?.role { Some(creature) } else { None }
    }

    pub fn object_mut(&mut self, key: Key) -> Option<&mut Object> {
        if let Role::Object(object) = &mut self.all.get_mut(key)?.role { Some(object) } else { None }
    }

    pub fn marker_mut(&mut self, key: Key) -> Option<&mut Marker> {
        if let Role::Marker(marker) = &mut self.all.get_mut(key)?.role { Some(marker) } else { None }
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
    pub(crate) fn add_entity(&mut self, pose: Pose, audience: Audience, role: Role, unit: Option<Box<Unit>>) -> Key {
        let (id, cell) = (self.entities.next_id(), CellCoord::of(pose.point.truncate()));
        let entity = Entity { id, pose, cell, audience, role, unit, fields: Variables::default() };
        let presence = entity.presence();
        let key = self.entities.all.insert(entity);
        self.entities.by_id.insert(id, key);
        self.entities.quadtree.iter_mut().for_each(|tree| tree.insert(spot_of(pose), key));
        self.grids.enter(key, pose.point.truncate(), presence);
        self.visibility.add(key, id, pose, audience);
        key
    }

    pub(crate) fn add_marker(&mut self, point: Vec3, audience: Audience, marker: Marker) -> Key {
        let key = self.add_entity(Pose { point, facing: 0.0 }, audience, Role::Marker(Box::new(marker)), None);
        self.entities.markers.insert(key);
        key
    }

    pub(crate) fn remove_entity(&mut self, key: Key) -> Entity {
        self.cancel_timers_of(key);
        let entity = self.entities.all.remove(key).expect("an entity is removed once");
        entity.unit.as_ref().and_then(|unit| unit.wake_at).map(|at| self.unit_timers.remove(&(at, key)));
        entity.marker().and_then(|marker| marker.character).map(|whose| self.players.corpses.remove(&whose));
        self.entities.by_id.remove(&entity.id);
        self.entities.summons.remove(&key);
        self.entities.markers.remove(&key);
        self.entities.quadtree.as_mut().map(|tree| tree.remove(spot_of(entity.pose), key));
        self.grids.leave(key, entity.cell, entity.presence());
        self.visibility.remove(key);
        entity
    }

    pub(crate) fn remove_rowless_of(&mut self, grid: GridCoord) {
        let Entities { all, summons, markers, .. } = &self.entities;
        let inside = summons.iter().chain(markers).copied().filter(|&key| all[key].cell.grid() == grid);
        // A pet is with its owner again at its next thought.
        let gone: Vec<_> = inside.filter(|&key| all[key].creature().is_none_or(|it| it.owner.is_none())).collect();
        gone.into_iter().for_each(|key| _ = self.remove_entity(key));
    }

    /// The caller tells visibility how to show it.
    pub(crate) fn set_pose(&mut self, key: Key, pose: Pose) {
        let entity = &mut self.entities.all[key];
        self.entities.quadtree.iter_mut().for_each(|tree| tree.relocate(spot_of(entity.pose), spot_of(pose), key));
        entity.pose = pose;
        let cell = CellCoord::of(pose.point.truncate());
        if cell != entity.cell {
            let from = std::mem::replace(&mut entity.cell, cell);
            self.grids.change_cell(key, from, pose.point.truncate(), entity.presence());
        } else if entity.player().is_none() {
            self.grids.member_mut(key, cell).spot = pose.point.truncate();
        }
    }

    pub(crate) fn set_audience(&mut self, key: Key, audience: Audience) {
        if std::mem::replace(&mut self.entities.all[key].audience, audience) != audience {
            self.visibility.set_audience(key, audience);
        }
    }

    pub(crate) fn pose(&self, key: Key) -> Pose {
        self.entities.all[key].pose_at(self.now)
    }

    pub(crate) fn point(&self, key: Key) -> Vec3 {
        self.pose(key).point
    }

    pub(crate) fn name_of(&self, key: Key) -> &String {
        self.entities.all[key].name()
    }
}
