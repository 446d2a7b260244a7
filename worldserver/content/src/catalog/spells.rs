//! Spells, their effects, and auras.

use crate::Places;
use crate::rows::{Columns, LooseEnd, Tables};
use anyhow::{Result, ensure};
use gridrealm_game::{
    Aimed, Amount, Aura, CreatureTemplate, Effect, EffectKind, MAX_AMOUNT, Scripts, Spell, Spread, Tick,
};
use gridrealm_shared::names;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// In milliseconds. Nothing repeats faster.
const SHORTEST_TICK: u32 = 100;
const MAX_EFFECTS: usize = 16;

#[derive(PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Control {
    None,
    Stun,
    Root,
    Stealth,
}

#[derive(PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum TickEffect {
    None,
    Damage,
    Heal,
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum EffectName {
    Damage,
    Weapon,
    Heal,
    Power,
    Aura,
    Dispel,
    Interrupt,
    Taunt,
    Charge,
    KnockBack,
    Resurrect,
    Teleport,
    Summon,
    Pet,
    FarSight,
    Area,
}

/// What an effect can refer to.
pub struct Known<'a> {
    pub auras: &'a BTreeMap<u32, Arc<Aura>>,
    pub creatures: &'a BTreeMap<u32, CreatureTemplate>,
    pub places: &'a Places,
}

fn amount(row: &Columns, may_be_negative: bool) -> Result<Amount> {
    let floor = if may_be_negative { -MAX_AMOUNT } else { 0.0 };
    let least = row.real("amount", floor..=MAX_AMOUNT)?;
    let most = row.unless_null("amount_max", |column| row.real(column, least..=MAX_AMOUNT))?.unwrap_or(least);
    Ok(Amount {
        least,
        most,
        per_level: row.real("per_level", floor..=MAX_AMOUNT)?,
        scale: row.real("scale", 0.0..=1000.0)?,
    })
}

pub async fn read_auras(tables: &mut Tables<'_>) -> Result<BTreeMap<u32, Aura>> {
    let aura = |row: &Columns| {
        let (control, tick_effect): (Control, TickEffect) = (row.word("control")?, row.word("tick_effect")?);
        let has_amount = amount(row, false)? != Amount::default();
        ensure!(
            tick_effect != TickEffect::None || !has_amount,
            "it has an amount, so tick_effect must be damage or heal"
        );
        let tick = Tick {
            interval: row.millis("tick_ms", SHORTEST_TICK)?,
            heals: tick_effect == TickEffect::Heal,
            amount: amount(row, false)?,
        };
        Ok(Aura {
            id: row.whole("id", 1..=u32::MAX)?,
            name: row.get("name")?,
            duration: Some(row.millis("duration_ms", 0)?).filter(|it| !it.is_zero()),
            max_stacks: row.whole("max_stacks", 1..=1000)?,
            is_harmful: row.flag("harmful")?,
            is_dispellable: row.flag("dispellable")?,
            breaks_on_damage: row.flag("breaks_on_damage")?,
            stuns: control == Control::Stun,
            roots: control == Control::Root,
            hides: control == Control::Stealth,
            phases: row.phases(0)?,
            tick: (tick_effect != TickEffect::None).then_some(tick),
            stats: Vec::new(),
        })
    };
    let mut auras = tables.read_by_id("aura", "id", aura).await?;
    let stat = |row: &Columns| {
        let change = (
            row.word("stat")?,
            row.real("amount", -MAX_AMOUNT..=MAX_AMOUNT)?,
            row.real("percent", -100.0..=100_000.0)?,
        );
        row.parent("aura", "aura", &mut auras).map(|aura| aura.stats.push(change))
    };
    tables.read_parts("aura_stat", stat).await?;
    Ok(auras)
}

fn effect(row: &Columns, known: &Known, spells: &BTreeMap<u32, Spell>) -> Result<Effect> {
    let lasts = || row.millis("duration_ms", 1);
    let creature = || row.required("entry", "creature_template", known.creatures).map(|it| it.entry);
    let kind = match row.word("effect")? {
        EffectName::Damage => EffectKind::Damage,
        EffectName::Weapon => EffectKind::Weapon,
        EffectName::Heal => EffectKind::Heal,
        EffectName::Power => EffectKind::Power,
        EffectName::Aura => EffectKind::Aura(row.required("entry", "aura", known.auras)?.clone()),
        EffectName::Dispel => EffectKind::Dispel,
        EffectName::Interrupt => EffectKind::Interrupt(row.millis("duration_ms", 0)?),
        EffectName::Taunt => EffectKind::Taunt(lasts()?),
        EffectName::Charge => EffectKind::Charge,
        EffectName::KnockBack => EffectKind::KnockBack,
        EffectName::Resurrect => EffectKind::Resurrect,
        EffectName::Teleport => {
            let name = row.get::<String>("place")?.trim().to_owned();
            let place = known.places.get(&names::key(&name)).map(|(_, place)| *place);
            ensure!(
                place.is_some() || name.is_empty(),
                LooseEnd(format!("place is {name:?}, and game_tele has no such row"))
            );
            EffectKind::Teleport(place)
        }
        EffectName::Summon => EffectKind::Summon { entry: creature()?, lasts: lasts()? },
        EffectName::Pet => EffectKind::Pet { entry: creature()? },
        EffectName::FarSight => EffectKind::FarSight(lasts()?),
        EffectName::Area => EffectKind::Area {
            spell: row.required("entry", "spell", spells)?.id,
            lasts: lasts()?,
            interval: row.millis("tick_ms", SHORTEST_TICK)?,
        },
    };
    let spread = row.word("targets")?;
    let is_wide = !matches!(spread, Spread::Target | Spread::Caster);
    let is_for_units = !matches!(
        kind,
        EffectKind::Summon { .. } | EffectKind::Pet { .. } | EffectKind::FarSight(_) | EffectKind::Area { .. }
    );
    ensure!(
        !(is_for_units && spread == Spread::Target && row.required("spell", "spell", spells)?.aimed == Aimed::Ground),
        "targets is target, but the spell is aimed at the ground; use enemies, friends or caster"
    );
    ensure!(
        is_wide || !is_for_units || row.real("radius", 0.0..=200.0)? == 0.0,
        "it has a radius, so targets must be enemies, friends or cone"
    );
    Ok(Effect {
        spread,
        radius: row.real("radius", if is_wide { 0.1 } else { 0.0 }..=200.0)?,
        angle: row.real("angle", 1.0..=360.0)?,
        max_targets: row.whole("max_targets", 1..=1000)? as usize,
        amount: amount(row, matches!(kind, EffectKind::Power | EffectKind::KnockBack | EffectKind::Weapon))?,
        kind,
    })
}

pub async fn read_spells(
    tables: &mut Tables<'_>,
    known: &Known<'_>,
    scripts: &Scripts,
) -> Result<BTreeMap<u32, Spell>> {
    let spell = |row: &Columns| {
        let (channel, interval) = (row.millis("channel_ms", 0)?, row.millis("tick_ms", SHORTEST_TICK)?);
        ensure!(
            channel.is_zero() || channel >= interval,
            "channel_ms is less than tick_ms, so its effects would never land"
        );
        Ok(Spell {
            id: row.whole("id", 1..=u32::MAX)?,
            name: row.get("name")?,
            aimed: row.word("target")?,
            range: row.real("max_range", 0.0..=1000.0)?,
            cast_time: row.millis("cast_ms", 0)?,
            channel: (!channel.is_zero()).then_some((channel, interval)),
            cost: row.id("cost")?,
            cooldown: row.millis("cooldown_ms", 0)?,
            global_cooldown: row.millis("global_cooldown_ms", 0)?,
            speed: Some(row.real("speed", 0.0..=1000.0)?)
                .filter(|&speed| speed > 0.0)
                .map_or(0.0, |speed| speed.max(1.0)),
            is_physical: row.flag("physical")?,
            needs_sight: row.flag("needs_sight")?,
            needs_stealth: row.flag("needs_stealth")?,
            needs_peace: row.flag("out_of_combat")?,
            effects: Vec::new(),
            script: row.script(scripts)?,
        })
    };
    let mut spells = tables.read_by_id("spell", "id", spell).await?;
    // Else areas could multiply without end.
    let (mut with_areas, mut pulsed) = (BTreeSet::new(), BTreeSet::new());
    let add = |row: &Columns| {
        let (effect, spell) = (effect(row, known, &spells)?, row.parent("spell", "spell", &mut spells)?);
        ensure!(spell.effects.len() < MAX_EFFECTS, "a spell has at most {MAX_EFFECTS} effects");
        if let EffectKind::Area { spell: inner, .. } = effect.kind {
            with_areas.insert(spell.id);
            pulsed.insert(inner);
            ensure!(
                !with_areas.contains(&inner) && !pulsed.contains(&spell.id),
                "the spell that an area casts cannot make an area"
            );
        }
        spell.effects.push(effect);
        Ok(())
    };
    tables.read_parts("spell_effect", add).await?;
    Ok(spells)
}
