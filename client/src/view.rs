//! The world as a client knows it, rebuilt from frames.

use crate::{Error, Result};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Entity, EntityKind, Frame, Path, Position, packed_move};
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
    /// As last sent. While it has a path, `position_at` says where it has got to.
    pub position: Position,
    pub path: Option<Path>,
    path_started_ms: u64,
}

impl Known {
    fn new(entity: &Entity, time_ms: u64) -> Self {
        let Entity { id, entry, level, dead, display, size, open, .. } = *entity;
        let (position, path) = (entity.position.unwrap_or_default(), entity.path.clone());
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
            position,
            path,
            path_started_ms: time_ms,
        }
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
            let entity = self.entities.get_mut(&update.id).ok_or_else(|| unknown("an update", update.id))?;
            if update.position.is_some() || update.path.is_some() {
                entity.position = update.position.unwrap_or_else(|| entity.position_at(frame.time_ms));
                (entity.path, entity.path_started_ms) = (update.path.clone(), frame.time_ms);
            }
            entity.dead = update.dead.unwrap_or(entity.dead);
            entity.open = update.open.unwrap_or(entity.open);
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
