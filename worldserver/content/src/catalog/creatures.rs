//! Creature templates, with their stats, their spells and what they teach.

use crate::rows::{Columns, LONGEST_MILLIS, Tables};
use anyhow::{Context, Result, ensure};
use gridrealm_game::{
    Ability, BaseStats, Class, CreatureTemplate, Faction, Lesson, MAX_AMOUNT, Modifiers, RUN_SPEED, Rank, Scripts,
    Spell,
};
use std::collections::BTreeMap;
use std::sync::Arc;

/// `speed_walk` is a multiple of this many yards a second, as in TrinityCore.
const WALK_SPEED: f32 = 2.5;

type Templates = BTreeMap<u32, CreatureTemplate>;

pub async fn read_templates(
    tables: &mut Tables<'_>,
    factions: &BTreeMap<u32, Faction>,
    scripts: &Scripts,
) -> Result<Templates> {
    let template = |row: &Columns| {
        let (min_level, max_level) = (row.level("minlevel")?, row.level("maxlevel")?);
        ensure!(min_level <= max_level, "maxlevel is below minlevel");
        row.optional("faction", "faction", factions)?;
        let modifier = |name| row.real(&format!("{name}modifier"), 0.0..=1e6);
        Ok(CreatureTemplate {
            entry: row.id("entry")?,
            name: row.get("name")?,
            min_level,
            max_level,
            walk_speed: WALK_SPEED * row.real("speed_walk", 0.04..=40.0)?,
            run_speed: RUN_SPEED * row.real("speed_run", 0.04..=15.0)?,
            faction: row.id("faction")?,
            rank: Rank::from_repr(row.id("creature_rank")? as usize).context("creature_rank must be from 0 to 4")?,
            class: row.id("unit_class")?,
            attack_time: row.millis("baseattacktime", 100)?,
            modifiers: Modifiers {
                health: modifier("health")?,
                power: modifier("mana")?,
                armor: modifier("armor")?,
                damage: modifier("damage")?,
                experience: modifier("experience")?,
            },
            reach: row.real("combat_reach", 0.0..=30.0)?,
            temper: row.word("temper")?,
            flees_below: row.real("flees_below", 0.0..=100.0)?,
            calls_for_help: row.flag("calls_for_help")?,
            keeps_distance: row.real("keeps_distance", 0.0..=100.0)?,
            abilities: Vec::new(),
            lessons: Vec::new(),
            script: row.script(scripts)?,
        })
    };
    tables.read_by_id("creature_template", "entry", template).await
}

pub async fn read_spells(
    tables: &mut Tables<'_>,
    templates: &mut Templates,
    spells: &BTreeMap<u32, Arc<Spell>>,
    classes: &BTreeMap<u32, Arc<Class>>,
) -> Result<()> {
    let ability = |row: &Columns| {
        let least = row.id("repeat_ms")?;
        let most = row.unless_null("repeat_max_ms", |column| row.whole(column, least..=LONGEST_MILLIS))?;
        let ability = Ability {
            spell: row.required("spell", "spell", spells)?.clone(),
            target: row.word("target")?,
            first_after: row.millis("first_ms", 0)?,
            repeat_millis: least.into()..=most.unwrap_or(least).into(),
            below_health: row.real("below_health", 0.0..=100.0)?,
        };
        Ok((row.get::<i64>("priority")?, row.required("creature", "creature_template", templates)?.entry, ability))
    };
    let mut abilities = tables.read_parts("creature_spell", ability).await?;
    abilities.sort_by_key(|(priority, ..)| std::cmp::Reverse(*priority));
    for (_, entry, ability) in abilities {
        templates.entry(entry).and_modify(|template| template.abilities.push(ability));
    }
    let lesson = |row: &Columns| {
        row.optional("class", "player_class", classes)?;
        let lesson = Lesson {
            spell: row.required("spell", "spell", spells)?.id,
            class: row.id("class")?,
            level: row.level("level")?,
        };
        row.parent("creature", "creature_template", templates).map(|template| template.lessons.push(lesson))
    };
    tables.read_parts("trainer_spell", lesson).await.map(drop)
}

pub async fn read_base_stats(tables: &mut Tables<'_>) -> Result<BTreeMap<(u32, u32), BaseStats>> {
    let stats = |row: &Columns| {
        let stats = BaseStats {
            health: row.id("basehp0")? as f32,
            power: row.id("basemana")? as f32,
            armor: row.id("basearmor")? as f32,
            attack_power: row.id("attackpower")? as f32,
            damage: row.real("damage_base", 0.0..=MAX_AMOUNT)?,
        };
        Ok(((row.id("class")?, row.level("level")?), stats))
    };
    let all = tables.read_parts("creature_classlevelstats", stats).await?;
    ensure!(!all.is_empty(), "the world database's table creature_classlevelstats has no usable row");
    Ok(all.into_iter().collect())
}
