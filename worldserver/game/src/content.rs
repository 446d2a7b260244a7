//! What a map is built from.

use crate::{Destination, GameTime};
use glam::Vec2;
use gridrealm_spatial::collision::Model;
use gridrealm_spatial::terrain::GridData;
use gridrealm_spatial::{GridCoord, Ground};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

pub type MapId = u32;
pub type SpawnId = u64;

pub struct MapSetup {
    pub id: MapId,
    pub name: String,
    pub ground: Ground,
    pub range_index: RangeIndex,
    pub portals: Vec<Portal>,
    /// Where the spawns flagged active are; their grids load at once.
    pub active_spawns: Vec<Vec2>,
    /// The creatures that are dead, and when each returns.
    pub respawns: Vec<(SpawnId, GameTime)>,
    pub rules: Rules,
    pub seed: u64,
    pub now: GameTime,
}

/// How a map finds the entities near a point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RangeIndex {
    #[default]
    Cells,
    Quadtree,
}

/// The conf keys that a map needs. Distances are in yards.
#[derive(Clone, Debug)]
pub struct Rules {
    /// 10 to 534.
    pub visibility_distance: f32,
    /// The share of the visibility distance within which every move is sent, 0 to 1.
    pub near_share: f32,
    /// Zero sends every move to everyone.
    pub far_interval: Duration,
    /// `None` never unloads a grid.
    pub grid_clean_up_delay: Option<Duration>,
    pub max_lag: Duration,
    pub say_range: f32,
    pub yell_range: f32,
    pub corpse_decay: Duration,
    pub save_interval: Duration,
}

/// Takes a player who walks into its circle to `target`.
#[derive(Clone, Debug)]
pub struct Portal {
    pub centre: Vec2,
    /// Without it, at any height.
    pub z: Option<f32>,
    pub radius: f32,
    pub target: Destination,
}

#[derive(Debug)]
pub struct CreatureTemplate {
    pub entry: u32,
    pub name: String,
    pub levels: RangeInclusive<u32>,
    /// Yards a second, at least 0.1.
    pub walk_speed: f32,
}

#[derive(Clone, Debug)]
pub struct Spawn {
    pub id: SpawnId,
    pub template: Arc<CreatureTemplate>,
    pub home: Vec2,
    /// Picks a storey. Without it, the lowest.
    pub z: Option<f32>,
    pub facing: f32,
    pub respawn_delay: Duration,
    /// Zero stands still.
    pub wander_distance: f32,
    /// Keeps the cells round it awake, as a player does.
    pub active: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ObjectKind {
    Door {
        resets_after: Option<Duration>,
    },
    /// Using it is shown to all, and does nothing else.
    Usable,
    Decoration,
}

#[derive(Debug)]
pub struct ObjectTemplate {
    pub entry: u32,
    pub name: String,
    pub kind: ObjectKind,
    pub display: u32,
    /// The scale of its model.
    pub size: f32,
}

#[derive(Clone)]
pub struct ObjectSpawn {
    pub id: SpawnId,
    pub template: Arc<ObjectTemplate>,
    pub model: Option<Arc<Model>>,
    pub spot: Vec2,
    /// Without it, on the lowest floor.
    pub z: Option<f32>,
    pub facing: f32,
    pub starts_open: bool,
}

/// The answer to `Output::LoadGrid`.
pub struct GridContent {
    pub grid: GridCoord,
    /// Without it a grid of terrain stays closed.
    pub data: Option<Arc<GridData>>,
    pub spawns: Vec<Spawn>,
    pub objects: Vec<ObjectSpawn>,
}
