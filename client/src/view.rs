//! The world as a client knows it, rebuilt from frames.

use crate::{Error, Result};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Aura, Entity, EntityKind, Field, Frame, Path, Position, Update, packed_move};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Known {
    pub id: u32,
    pub kind: EntityKind,
    pub name: String,
    pub entry: u32,
    pub level: u32,
    pub dead: bool,
    /// Of an object.
    pub display: u32,
    pub size: f32,
    pub open: bool,
    pub health: u32,
    pub max_health: u32,
    pub faction: u32,
    pub class: u32,
    pub rank: u32,
    pub team: u32,
    pub ghost: bool,
    pub in_combat: bool,
    pub target: u32,
    pub owner: u32,
    /// Their times count from `auras_since_ms`.
    pub auras: Vec<Aura>,
    pub auras_since_ms: u64,
    pub fields: Vec<Field>,
    /// As last sent. While it has a path, `position_at` says where it has got to.
    pub position: Position,
    pub path: Option<Path>,
    path_started_ms: u64,
}

impl Known {
    fn new(entity: &Entity, time_ms: u64) -> Self {
        let Entity { id, entry, level, dead, display, size, open, health, max_health, .. } = *entity;
        let Entity { faction, class, rank, team, ghost, in_combat, target, owner, .. } = *entity;
        Self {
            id,
            kind: entity.kind(),
            name: entity.name.clone(),
            entry,
            level,
            dead,
            display,
            size,
            open,
            health,
            max_health,
            faction,
            class,
            rank,
            team,
            ghost,
            in_combat,
            target,
            owner,
            auras: entity.auras.clone(),
            auras_since_ms: time_ms,
            fields: entity.fields.clone(),
            position: entity.position.unwrap_or_default(),
            path: entity.path.clone(),
            path_started_ms: time_ms,
        }
    }

    fn update(&mut self, update: &Update, time_ms: u64) {
        fn set<T>(field: &mut T, value: Option<T>) {
            value.into_iter().for_each(|value| *field = value);
        }
        if update.position.is_some() || update.path.is_some() {
            self.position = update.position.unwrap_or_else(|| self.position_at(time_ms));
            (self.path, self.path_started_ms) = (update.path.clone(), time_ms);
        }
        set(&mut self.dead, update.dead);
        set(&mut self.open, update.open);
        set(&mut self.ghost, update.ghost);
        set(&mut self.health, update.health);
        set(&mut self.max_health, update.max_health);
        set(&mut self.level, update.level);
        set(&mut self.faction, update.faction);
        set(&mut self.in_combat, update.in_combat);
        set(&mut self.target, update.target);
        set(&mut self.auras, update.auras.as_ref().map(|it| it.all.clone()));
        set(&mut self.auras_since_ms, update.auras.as_ref().map(|_| time_ms));
        set(&mut self.fields, update.fields.as_ref().map(|it| it.all.clone()));
    }

    /// 0 if it does not have that aura.
    pub fn stacks_of(&self, aura: u32) -> u32 {
        self.auras.iter().filter(|it| it.aura == aura).map(|it| it.stacks).sum()
    }

    /// `time_ms` is on the clock of `Frame.time_ms`.
    pub fn position_at(&self, time_ms: u64) -> Position {
        let Some(path) = &self.path else { return self.position };
        let (mut at, mut yards) =
            (self.position, time_ms.saturating_sub(self.path_started_ms) as f32 / 1e3 * path.speed);
        for to in &path.points {
            let length = (to.x - at.x).hypot(to.y - at.y);
            if yards < length {
                let between = |from: f32, to: f32| from + (to - from) * yards / length;
                return Position {
                    x: between(at.x, to.x),
                    y: between(at.y, to.y),
                    z: between(at.z, to.z),
                    facing: to.facing,
                };
            }
            (at, yards) = (*to, yards - length);
        }
        at
    }
}

#[derive(Clone, Debug, Default)]
pub struct View {
    entities: FxHashMap<u32, Known>,
    /// Of the last frame.
    pub time_ms: u64,
}

fn unknown(operation: &str, id: u32) -> Error {
    Error::Protocol(format!("{operation} for entity {id}, which is not in view"))
}

impl View {
    /// The player's own included.
    pub fn entities(&self) -> impl Iterator<Item = &Known> {
        self.entities.values()
    }

    pub fn get(&self, id: u32) -> Option<&Known> {
        self.entities.get(&id)
    }

    /// Those with this name, in any letter case.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Known> + use<'_> {
        let name = name.to_lowercase();
        self.entities().filter(move |entity| entity.name.to_lowercase() == name)
    }

    /// Fails where the server has broken its guarantee.
    pub fn follow(&mut self, message: &Kind) -> Result<()> {
        match message {
            Kind::Frame(frame) => return self.apply(frame),
            Kind::EnteredMap(_) | Kind::LoggedOut(_) => *self = Self::default(),
            _ => {}
        }
        Ok(())
    }

    fn apply(&mut self, frame: &Frame) -> Result<()> {
        self.time_ms = frame.time_ms;
        for create in &frame.creates {
            if self.entities.insert(create.id, Known::new(create, frame.time_ms)).is_some() {
                return Err(Error::Protocol(format!("a second create for entity {}", create.id)));
            }
        }
        for update in &frame.updates {
            self.entities
                .get_mut(&update.id)
                .ok_or_else(|| unknown("an update", update.id))?
                .update(update, frame.time_ms);
        }
        for &packed in &frame.moves {
            let id = packed_move::entity(packed);
            let entity = self.entities.get_mut(&id).ok_or_else(|| unknown("a move", id))?;
            entity.position = packed_move::unpack(packed, &entity.position);
        }
        frame
            .destroys
            .iter()
            .try_for_each(|&id| self.entities.remove(&id).map(drop).ok_or_else(|| unknown("a destroy", id)))
    }
}
