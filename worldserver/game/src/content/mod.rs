//! What a map is built from. `docs/world.md` and `docs/combat.md` explain the tables that it comes from.

mod classes;
mod creatures;
mod layout;
mod objects;
mod spells;
mod tuning;

pub use classes::*;
pub use creatures::*;
pub use layout::*;
pub use objects::*;
pub use spells::*;
pub use tuning::Tuning;

use crate::{GameTime, Scripts, Variables};
use gridrealm_spatial::terrain::GridData;
use gridrealm_spatial::{GridCoord, Ground};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub type MapId = u32;
/// One copy of a dungeon or battleground. 0 is the open world.
pub type InstanceId = u32;
pub type SpawnId = u64;
pub type FactionId = u32;
/// Empty for none.
pub type ScriptName = Arc<str>;

pub struct MapSetup {
    pub id: MapId,
    pub instance: InstanceId,
    pub ground: Ground,
    pub range_index: RangeIndex,
    pub edition: Edition,
    /// The creatures that are dead, and when each returns.
    pub respawns: Vec<(SpawnId, GameTime)>,
    pub variables: Variables,
    pub seed: u64,
    pub now: GameTime,
}

/// All that a reload replaces. Every copy of a map shares it.
#[derive(Clone)]
pub struct Edition {
    pub catalog: Arc<Catalog>,
    pub layout: Arc<Layout>,
    pub rules: Rules,
}

/// How a map finds the entities near a point.
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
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
    /// By `Rank`.
    pub corpse_decay: [Duration; 5],
    pub save_interval: Duration,
    pub max_level: u32,
    pub kill_experience_rate: f32,
    pub group_experience_distance: f32,
    pub aggro_rate: f32,
    pub assistance_radius: f32,
    pub assistance_delay: Duration,
    /// The players in a zone past which delays shrink, and the least delay.
    pub dynamic_respawn: Option<(f32, Duration)>,
}

/// The tables that all maps share.
pub struct Catalog {
    pub tuning: Tuning,
    /// Never empty, as `levels` and the first of `creature_stats` are not.
    pub classes: BTreeMap<u32, Arc<Class>>,
    pub levels: BTreeMap<u32, LevelRow>,
    /// By class and level.
    pub creature_stats: BTreeMap<(u32, u32), BaseStats>,
    pub factions: BTreeMap<FactionId, Faction>,
    /// Both ways round.
    pub stances: FxHashMap<(FactionId, FactionId), Stance>,
    pub spells: BTreeMap<SpellId, Arc<Spell>>,
    pub auras: BTreeMap<AuraId, Arc<Aura>>,
    pub creatures: BTreeMap<u32, Arc<CreatureTemplate>>,
    pub scenes: BTreeMap<u32, Arc<[SceneStep]>>,
    pub scripts: Arc<Scripts>,
}

pub struct Faction {
    pub name: String,
    pub is_playable: bool,
    /// Whether it is hostile to any.
    pub has_enemies: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Stance {
    Hostile,
    Neutral,
    Friendly,
}

pub struct SceneStep {
    /// After the step before.
    pub delay: Duration,
    pub speaker: Option<Arc<CreatureTemplate>>,
    pub text: String,
    pub cue: String,
}

impl Catalog {
    /// Faction 0 is none, and neutral even to itself.
    pub fn stance(&self, ours: FactionId, theirs: FactionId) -> Stance {
        let usual = if ours == theirs && ours != 0 { Stance::Friendly } else { Stance::Neutral };
        self.stances.get(&(ours, theirs)).copied().unwrap_or(usual)
    }

    /// The first class stands in for one whose row is gone.
    pub fn class(&self, id: u32) -> &Arc<Class> {
        self.classes.get(&id).or(self.classes.values().next()).expect("there is a class")
    }

    /// The nearest row at or below that level.
    pub fn level(&self, level: u32) -> &LevelRow {
        self.levels.range(..=level).next_back().or(self.levels.first_key_value()).expect("there is a level").1
    }

    pub fn base_stats(&self, class: u32, level: u32) -> &BaseStats {
        let of = |class| self.creature_stats.range((class, 0)..=(class, level)).next_back();
        of(class).or_else(|| of(1)).or(self.creature_stats.first_key_value()).expect("there is a row").1
    }
}

/// The answer to `Output::LoadGrid`, and without `data` to `Output::LoadSpawns`.
#[derive(Clone)]
pub struct GridContent {
    pub grid: GridCoord,
    /// Without it a grid of terrain stays closed.
    pub data: Option<Arc<GridData>>,
    pub spawns: Vec<Arc<Spawn>>,
    pub objects: Vec<ObjectSpawn>,
}
