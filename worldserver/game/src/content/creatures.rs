//! Creature templates and spawns.

use super::{FactionId, ScriptName, SpawnId, Spell, SpellId};
use glam::Vec2;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

/// TrinityCore's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::FromRepr)]
pub enum Rank {
    #[default]
    Normal,
    Elite,
    RareElite,
    Boss,
    Rare,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Temper {
    /// Attacks the hostile players that it notices.
    #[default]
    Aggressive,
    /// And hostile creatures too.
    Guard,
    /// Only fights back.
    Defensive,
    Passive,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CreatureTemplate {
    pub entry: u32,
    pub name: String,
    pub min_level: u32,
    pub max_level: u32,
    /// Yards a second, at least 0.1.
    pub walk_speed: f32,
    pub run_speed: f32,
    pub faction: FactionId,
    pub rank: Rank,
    pub class: u32,
    pub attack_time: Duration,
    pub modifiers: Modifiers,
    pub reach: f32,
    pub temper: Temper,
    /// Per cent of its health, below which it flees once.
    pub flees_below: f32,
    pub calls_for_help: bool,
    /// From how far it fights while it can pay for a spell.
    pub keeps_distance: f32,
    pub abilities: Vec<Ability>,
    pub lessons: Vec<Lesson>,
    pub script: ScriptName,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Modifiers {
    pub health: f32,
    pub power: f32,
    pub armor: f32,
    pub damage: f32,
    pub experience: f32,
}

pub struct BaseStats {
    pub health: f32,
    pub power: f32,
    pub armor: f32,
    pub attack_power: f32,
    pub damage: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum AbilityTarget {
    #[default]
    Victim,
    /// Of its threat list.
    Random,
    Caster,
    /// The most hurt in range, itself included.
    Friend,
}

/// A spell that a creature casts in a fight.
#[derive(Clone, Debug, PartialEq)]
pub struct Ability {
    pub spell: Arc<Spell>,
    pub target: AbilityTarget,
    pub first_after: Duration,
    pub repeat_millis: RangeInclusive<u64>,
    /// Per cent: of the friend's health, or else of its own.
    pub below_health: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    pub spell: SpellId,
    /// 0 for any.
    pub class: u32,
    pub level: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Waypoint {
    pub spot: Vec2,
    pub z: Option<f32>,
    pub pause: Duration,
    /// On the way to it.
    pub runs: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Spawn {
    /// 0 for a summoned creature.
    pub id: SpawnId,
    pub template: Arc<CreatureTemplate>,
    pub home: Vec2,
    /// Picks a storey. Without it, the lowest.
    pub z: Option<f32>,
    pub facing: f32,
    pub respawn_seconds: RangeInclusive<u32>,
    /// Zero stands still.
    pub wander_distance: f32,
    /// Never empty.
    pub patrol: Option<Arc<[Waypoint]>>,
    /// Keeps the cells round it awake, as a player does.
    pub active: bool,
    pub phases: u32,
    /// Each is 0 for none.
    pub pool: u32,
    pub group: u32,
}

impl Spawn {
    /// One that stands still in the first phase.
    pub fn at(template: Arc<CreatureTemplate>, home: Vec2) -> Self {
        Self {
            id: 0,
            template,
            home,
            z: None,
            facing: 0.0,
            respawn_seconds: 0..=0,
            wander_distance: 0.0,
            patrol: None,
            active: false,
            phases: 1,
            pool: 0,
            group: 0,
        }
    }
}
