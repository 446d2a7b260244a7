//! Game object templates and spawns.

use super::{ScriptName, SpawnId, Spell};
use glam::Vec2;
use gridrealm_spatial::collision::Model;
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub enum ObjectKind {
    Door {
        resets_after: Option<Duration>,
    },
    /// Swings the door, or springs the trap, that its spawn is linked to.
    Button {
        resets_after: Option<Duration>,
    },
    /// With no radius, only a button or a script springs it.
    Trap {
        radius: f32,
        level: u32,
        spell: Option<Arc<Spell>>,
        cooldown: Duration,
    },
    /// Casts its spell on the user.
    Usable {
        spell: Option<Arc<Spell>>,
    },
    Decoration,
}

#[derive(Debug, PartialEq)]
pub struct ObjectTemplate {
    pub entry: u32,
    pub name: String,
    pub kind: ObjectKind,
    pub display: u32,
    /// The scale of its model.
    pub size: f32,
    /// Only a button or a script works it.
    pub is_locked: bool,
    pub script: ScriptName,
}

#[derive(Clone)]
pub struct ObjectSpawn {
    pub row: ObjectRow,
    pub model: Option<Arc<Model>>,
}

#[derive(Clone, PartialEq)]
pub struct ObjectRow {
    pub id: SpawnId,
    pub template: Arc<ObjectTemplate>,
    pub spot: Vec2,
    /// Without it, on the lowest floor.
    pub z: Option<f32>,
    pub facing: f32,
    pub starts_open: bool,
    pub phases: u32,
    /// Each is 0 for none.
    pub group: u32,
    pub linked: SpawnId,
}
