//! The one roll that decides a swing, and armour.

use crate::units::Unit;
use crate::{Stat, Tuning};
use gridrealm_proto::HitKind;

pub(super) struct Swing<'a> {
    pub attacker: &'a Unit,
    pub victim: &'a Unit,
    pub by_player_or_pet: bool,
    pub on_player: bool,
    pub from_the_front: bool,
    /// A spell's swing neither glances nor crushes.
    pub is_plain: bool,
}

impl Swing<'_> {
    fn levels_above(&self) -> f32 {
        self.victim.level as f32 - self.attacker.level as f32
    }

    /// Per cent, in the order in which the roll runs down them.
    fn chances(&self, t: &Tuning) -> [(HitKind, f32); 7] {
        let (victim, gap) = (self.victim, self.levels_above() * t.skill_per_level);
        let (to_knee, past_knee) = (gap.min(t.skill_knee), (gap - t.skill_knee).max(0.0));
        let only_if = |condition: bool, chance: f32| if condition { chance } else { 0.0 };
        let is_alert = victim.cast.is_none() && !victim.is_stunned;
        let avoid = |stat, needs_front: bool, more: f32| {
            let own: f32 = victim.stats[stat];
            only_if(is_alert && own > 0.0 && (self.from_the_front || !needs_front), own + more)
        };
        let (miss, by_skill, parry, critical) = if self.on_player {
            let by_skill = t.player_per_skill * gap;
            (t.miss + if gap < 0.0 { by_skill / 2.0 } else { by_skill }, by_skill, by_skill, by_skill)
        } else {
            let youth = (victim.level as f32 / t.miss_full_level).min(1.0);
            (
                (t.miss + t.miss_per_skill * to_knee + t.miss_past_knee * past_knee) * youth,
                t.avoidance_per_skill * gap,
                t.avoidance_per_skill * to_knee + t.parry_past_knee * past_knee,
                t.critical_per_skill * gap + only_if(gap >= t.critical_penalty_skill, t.critical_penalty),
            )
        };
        let glances = self.is_plain && self.by_player_or_pet && !self.on_player && gap >= 0.0;
        let crushes = self.is_plain && !self.by_player_or_pet && -self.levels_above() >= t.crushing_levels;
        [
            (HitKind::Miss, miss),
            (HitKind::Dodge, avoid(Stat::Dodge, self.on_player, by_skill)),
            (HitKind::Parry, avoid(Stat::Parry, true, parry)),
            (HitKind::Glancing, only_if(glances, (t.glancing + t.glancing_per_skill * gap).min(t.glancing_most))),
            (HitKind::Block, avoid(Stat::Block, true, by_skill)),
            (HitKind::Critical, self.attacker.stats[Stat::Critical] - critical),
            (HitKind::Crushing, only_if(crushes, t.crushing_per_skill * -gap - t.crushing_less)),
        ]
    }

    /// How it lands, and what that multiplies its damage by.
    pub fn roll(&self, tuning: &Tuning, rng: &mut fastrand::Rng) -> (HitKind, f32) {
        let mut roll = rng.u32(..10_000) as f32;
        let landed = self.chances(tuning).into_iter().find(|(_, chance)| {
            roll -= (chance.max(0.0) * 100.0).round();
            roll < 0.0
        });
        let kind = landed.map_or(HitKind::Unspecified, |(kind, _)| kind);
        let percent = match kind {
            HitKind::Miss | HitKind::Dodge | HitKind::Parry => 0.0,
            HitKind::Glancing => {
                let bands = self.levels_above().clamp(1.0, 3.0) - rng.f32();
                100.0 - (tuning.glancing_loss * bands).max(tuning.glancing_loss / 10.0)
            }
            HitKind::Critical => tuning.critical_damage,
            HitKind::Crushing => tuning.crushing_damage,
            _ => 100.0,
        };
        (kind, percent / 100.0)
    }
}

/// The share of physical damage that gets through.
pub(super) fn through_armor(armor: f32, attacker_level: u32, t: &Tuning) -> f32 {
    let level = attacker_level as f32 + t.armor_past_knee * (attacker_level as f32 - t.armor_knee).max(0.0);
    1.0 - (armor / (armor + t.armor_per_level * level + t.armor_base).max(1.0)).min(t.armor_most / 100.0)
}
