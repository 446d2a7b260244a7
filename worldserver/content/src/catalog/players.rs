//! Classes and levels.

use crate::rows::{Columns, Tables};
use anyhow::{Result, ensure};
use gridrealm_game::{Class, LevelRow, MAX_AMOUNT, Spell};
use std::collections::BTreeMap;
use std::sync::Arc;

pub async fn read_classes(tables: &mut Tables<'_>, spells: &BTreeMap<u32, Arc<Spell>>) -> Result<BTreeMap<u32, Class>> {
    let class = |row: &Columns| {
        row.whole("id", 1..=u32::MAX)?;
        Ok(Class { name: row.get("name")?, power_name: row.get("power_name")?, stats: Vec::new(), spells: Vec::new() })
    };
    let mut classes = tables.read_by_id("player_class", "id", class).await?;
    ensure!(!classes.is_empty(), "the world database's table player_class has no usable row");
    let stat = |row: &Columns| {
        let amount = |column| row.real(column, -MAX_AMOUNT..=MAX_AMOUNT);
        let stat = (row.word("stat")?, amount("base")?, amount("per_level")?);
        row.parent("class", "player_class", &mut classes).map(|class| class.stats.push(stat))
    };
    tables.read_parts("class_stat", stat).await?;
    let spell = |row: &Columns| {
        let spell = (row.required("spell", "spell", spells)?.id, row.level("level")?);
        row.parent("class", "player_class", &mut classes).map(|class| class.spells.push(spell))
    };
    tables.read_parts("class_spell", spell).await?;
    Ok(classes)
}

pub async fn read_levels(tables: &mut Tables<'_>) -> Result<BTreeMap<u32, LevelRow>> {
    let level = |row: &Columns| {
        Ok(LevelRow {
            experience: row.whole("experience", 1..=2_000_000_000)?,
            kill_experience: row.id("kill_experience")?,
            grey_level: row.id("grey_level")?,
            zero_difference: row.level("zero_difference")?,
        })
    };
    let levels = tables.read_by_id("player_xp_for_level", "level", level).await?;
    ensure!(!levels.is_empty(), "the world database's table player_xp_for_level has no usable row");
    Ok(levels)
}
