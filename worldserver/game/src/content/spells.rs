//! Spells, their effects, and auras.

use super::{ScriptName, Stat};
use crate::Destination;
use std::sync::Arc;
use std::time::Duration;

pub type SpellId = u32;
pub type AuraId = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Aimed {
    Caster,
    #[default]
    Enemy,
    Friend,
    Ground,
    Dead,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Spell {
    pub id: SpellId,
    pub name: String,
    pub aimed: Aimed,
    /// Zero is melee range.
    pub range: f32,
    pub cast_time: Duration,
    /// For how long it is channelled, and how often its effects land meanwhile.
    pub channel: Option<(Duration, Duration)>,
    pub cost: u32,
    pub cooldown: Duration,
    pub global_cooldown: Duration,
    /// Of its projectile, in yards a second. Zero lands at once.
    pub speed: f32,
    /// Armour lessens its damage.
    pub is_physical: bool,
    pub needs_sight: bool,
    pub needs_stealth: bool,
    pub needs_peace: bool,
    pub effects: Vec<Effect>,
    pub script: ScriptName,
}

/// Whom an effect lands on.
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Spread {
    #[default]
    Target,
    Caster,
    /// Within a radius of where the spell lands.
    Enemies,
    Friends,
    /// The enemies before the caster.
    Cone,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub kind: EffectKind,
    pub spread: Spread,
    pub radius: f32,
    /// A cone's whole width, in degrees.
    pub angle: f32,
    pub max_targets: usize,
    pub amount: Amount,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount {
    pub least: f32,
    pub most: f32,
    pub per_level: f32,
    /// Times attack power if the spell is physical, and else spell power.
    pub scale: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EffectKind {
    Damage,
    /// A swing, with the amount added.
    Weapon,
    Heal,
    Power,
    Aura(Arc<Aura>),
    Dispel,
    Interrupt(Duration),
    Taunt(Duration),
    Charge,
    KnockBack,
    Resurrect,
    /// With no place: to the point aimed at, or else the bind point.
    Teleport(Option<Destination>),
    Summon {
        entry: u32,
        lasts: Duration,
    },
    Pet {
        entry: u32,
    },
    FarSight(Duration),
    /// The other spell lands at the point, again and again.
    Area {
        spell: SpellId,
        lasts: Duration,
        interval: Duration,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aura {
    pub id: AuraId,
    pub name: String,
    pub duration: Option<Duration>,
    pub max_stacks: u32,
    pub is_harmful: bool,
    pub is_dispellable: bool,
    pub breaks_on_damage: bool,
    pub stuns: bool,
    pub roots: bool,
    pub hides: bool,
    /// If not 0, a player is in these phases and no others.
    pub phases: u32,
    pub tick: Option<Tick>,
    /// For each stack: an amount, and then a per cent, to add.
    pub stats: Vec<(Stat, f32, f32)>,
}

/// What a periodic aura does, for each stack.
#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    pub interval: Duration,
    pub heals: bool,
    pub amount: Amount,
}
