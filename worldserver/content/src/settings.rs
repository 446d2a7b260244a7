//! The worldserver's conf keys that content and maps need. `etc/worldserver.conf.dist` explains each.

use anyhow::Result;
use gridrealm_game::{MapKind, Rules, ScriptLimits};
use gridrealm_shared::conf::Conf;
use std::path::PathBuf;

const DAY_MILLIS: u64 = 86_400_000;

#[derive(Clone)]
pub struct ContentSettings {
    pub data_dir: PathBuf,
    pub scripts_dir: PathBuf,
    pub script_limits: ScriptLimits,
    /// Those of the open world on terrain.
    pub rules: Rules,
    /// The other visibility distances: for tiles and vector layers, dungeons and battlegrounds.
    flat_distance: f32,
    dungeon_distance: f32,
    battle_distance: f32,
}

impl ContentSettings {
    pub fn read(conf: &Conf) -> Result<Self> {
        let distance = |kind| conf.number(&format!("Visibility.Distance.{kind}"), 10.0..=534.0);
        let decay = |rank| conf.seconds(&format!("Corpse.Decay.{rank}"), 1..=86_400);
        let (unload, delay) = (conf.flag("GridUnload")?, conf.millis("GridCleanUpDelay", 1000..=DAY_MILLIS)?);
        let dynamic_respawn = (
            conf.number("Respawn.DynamicRateCreature", 1.0..=100_000.0)?,
            conf.seconds("Respawn.DynamicMinimumCreature", 1..=86_400)?,
        );
        let rules = Rules {
            visibility_distance: distance("Continents")?,
            near_share: conf.number("Visibility.Near.Percent", 0.0..=100.0)? / 100.0,
            far_interval: conf.millis("Visibility.Far.Interval", 0..=2000)?,
            grid_clean_up_delay: unload.then_some(delay),
            max_lag: conf.millis("Movement.MaxLag", 0..=10_000)?,
            say_range: conf.number("ListenRange.Say", 1.0..=1000.0)?,
            yell_range: conf.number("ListenRange.Yell", 1.0..=1000.0)?,
            corpse_decay: [decay("NORMAL")?, decay("ELITE")?, decay("RAREELITE")?, decay("WORLDBOSS")?, decay("RARE")?],
            save_interval: conf.millis("PlayerSaveInterval", 1000..=DAY_MILLIS)?,
            max_level: conf.number("MaxPlayerLevel", 1..=1000)?,
            kill_experience_rate: conf.number("Rate.XP.Kill", 0.0..=10_000.0)?,
            group_experience_distance: conf.number("MaxGroupXPDistance", 1.0..=10_000.0)?,
            aggro_rate: conf.number("Rate.Creature.Aggro", 0.0..=5.0)?,
            assistance_radius: conf.number("CreatureFamilyAssistanceRadius", 0.0..=100.0)?,
            assistance_delay: conf.millis("CreatureFamilyAssistanceDelay", 0..=60_000)?,
            dynamic_respawn: conf.flag("Respawn.DynamicMode")?.then_some(dynamic_respawn),
        };
        let folder = conf.unless_auto("ScriptsDir", |conf, key| Ok(conf.text(key).into()))?;
        Ok(Self {
            scripts_dir: folder.unwrap_or_else(|| conf.data_dir().join("scripts")),
            data_dir: conf.data_dir(),
            script_limits: ScriptLimits {
                instructions: conf.number("Script.MaxInstructions", 10_000..=100_000_000)?,
                bytes: conf.number::<usize>("Script.MaxMemoryKiB", 64..=1 << 20)? << 10,
            },
            rules,
            flat_distance: distance("TileMaps")?,
            dungeon_distance: distance("Instances")?,
            battle_distance: distance("BG")?,
        })
    }

    pub(crate) fn rules_for(&self, kind: &MapKind, is_flat: bool) -> Rules {
        let visibility_distance = match kind {
            MapKind::Battleground(_) => self.battle_distance,
            _ if is_flat => self.flat_distance,
            MapKind::Dungeon { .. } => self.dungeon_distance,
            MapKind::Open => self.rules.visibility_distance,
        };
        // A copy is unloaded whole.
        let grid_clean_up_delay = self.rules.grid_clean_up_delay.filter(|_| *kind == MapKind::Open);
        Rules { visibility_distance, grid_clean_up_delay, ..self.rules.clone() }
    }
}
