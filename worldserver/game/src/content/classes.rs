//! Stats, and what players get of them.

use super::SpellId;
use strum::{EnumCount, IntoEnumIterator};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    strum::EnumCount,
    strum::EnumIter,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum Stat {
    MaxHealth,
    MaxPower,
    HealthRegen,
    PowerRegen,
    PowerPerHit,
    DamageMin,
    DamageMax,
    AttackTime,
    AttackPower,
    SpellPower,
    Armor,
    Critical,
    Dodge,
    Parry,
    Block,
    BlockValue,
    Speed,
    DamageDone,
    DamageTaken,
}

/// No stat, amount or health passes this, so that no sum of them can overflow.
pub const MAX_AMOUNT: f32 = 1e9;

impl Stat {
    /// Without a row.
    fn usual(self) -> f32 {
        match self {
            Self::Speed | Self::DamageDone | Self::DamageTaken => 100.0,
            Self::AttackTime => 2000.0,
            Self::MaxHealth => 1.0,
            _ => 0.0,
        }
    }

    pub(crate) fn confine(self, value: f32) -> f32 {
        let (least, most) = match self {
            Self::MaxHealth => (1.0, MAX_AMOUNT),
            Self::PowerRegen => (-MAX_AMOUNT, MAX_AMOUNT),
            Self::AttackTime => (100.0, 60_000.0),
            Self::Speed => (10.0, 1000.0),
            _ => (0.0, MAX_AMOUNT),
        };
        // Unlike `clamp`, this turns NaN into the least.
        value.max(least).min(most)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stats([f32; Stat::COUNT]);

impl Default for Stats {
    fn default() -> Self {
        let mut stats = Self([0.0; _]);
        Stat::iter().for_each(|stat| stats[stat] = stat.usual());
        stats
    }
}

impl std::ops::Index<Stat> for Stats {
    type Output = f32;

    fn index(&self, stat: Stat) -> &f32 {
        &self.0[stat as usize]
    }
}

impl std::ops::IndexMut<Stat> for Stats {
    fn index_mut(&mut self, stat: Stat) -> &mut f32 {
        &mut self.0[stat as usize]
    }
}

pub struct Class {
    pub name: String,
    pub power_name: String,
    /// At level 1, and what each level adds.
    pub stats: Vec<(Stat, f32, f32)>,
    /// Each with the level that brings it.
    pub spells: Vec<(SpellId, u32)>,
}

impl Class {
    pub(crate) fn stats_at(&self, level: u32) -> Stats {
        let mut stats = Stats::default();
        for &(stat, base, per_level) in &self.stats {
            stats[stat] = base + per_level * level.saturating_sub(1) as f32;
        }
        stats
    }
}

pub struct LevelRow {
    /// To reach the next.
    pub experience: u32,
    /// For a creature of the same level.
    pub kill_experience: u32,
    /// Creatures up to this level give nothing.
    pub grey_level: u32,
    /// The levels below the player's over which a kill's worth would fall to nothing. At least 1.
    pub zero_difference: u32,
}
