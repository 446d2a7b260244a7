//! The tables that all maps share.

mod creatures;
mod players;
mod spells;

use crate::Places;
use crate::rows::{Columns, Tables, gather, share};
use anyhow::{Result, anyhow};
use gridrealm_game::{Aimed, Catalog, Faction, MapKind, SceneStep, Scripts, Stance, Tuning, millis};
use gridrealm_proto::{self as proto, SpellTarget};
use std::collections::BTreeMap;
use std::sync::Arc;

async fn read_tuning(tables: &mut Tables<'_>) -> Result<Tuning> {
    let rule = |row: &Columns| {
        // A bad value is reported, and must not also be taken for a missing row.
        let value = row.real("value", 0.0..=1e6);
        Ok((row.get::<String>("name")?.trim().to_lowercase(), value.as_ref().copied().unwrap_or(0.0), value.err()))
    };
    let mut values = serde_json::Map::new();
    for (name, value, fault) in tables.read("rule", rule).await? {
        tables.faults.errors.extend(fault.map(|fault| format!("the world database's table rule, row {name}: {fault}")));
        values.insert(name, value.into());
    }
    serde_json::from_value(values.into()).map_err(|error| {
        let text = error.to_string().replace("field", "rule");
        anyhow!("the world database's table rule: {}", text.split(", expected").next().unwrap_or_default())
    })
}

pub async fn read(tables: &mut Tables<'_>, scripts: Arc<Scripts>, places: &Places) -> Result<Catalog> {
    let faction =
        |row: &Columns| Ok(Faction { name: row.get("name")?, is_playable: row.flag("playable")?, has_enemies: false });
    let mut factions = tables.read_by_id("faction", "id", faction).await?;
    let stance = |row: &Columns| {
        row.required("faction", "faction", &factions)?;
        // Faction 0 is that of those who have none.
        row.optional("other", "faction", &factions)?;
        Ok(((row.id("faction")?, row.id("other")?), row.word::<Stance>("stance")?))
    };
    let listed = tables.read_parts("faction_stance", stance).await?;
    // A row holds both ways, unless the other way has its own.
    let stances: BTreeMap<_, _> =
        listed.iter().map(|&((a, b), stance)| ((b, a), stance)).chain(listed.iter().copied()).collect();
    for (&(ours, _), _) in stances.iter().filter(|(_, stance)| **stance == Stance::Hostile) {
        factions.entry(ours).and_modify(|faction| faction.has_enemies = true);
    }

    let mut creatures = creatures::read_templates(tables, &factions, &scripts).await?;
    let auras = share(spells::read_auras(tables).await?);
    let spells = share(
        spells::read_spells(tables, &spells::Known { auras: &auras, creatures: &creatures, places }, &scripts).await?,
    );
    let classes = share(players::read_classes(tables, &spells).await?);
    creatures::read_spells(tables, &mut creatures, &spells, &classes).await?;
    let creatures = share(creatures);
    let step = |row: &Columns| {
        let speaker = row.optional("speaker", "creature_template", &creatures)?.cloned();
        let step =
            SceneStep { delay: row.millis("delay_ms", 0)?, speaker, text: row.get("line")?, cue: row.get("cue")? };
        Ok((row.whole("scene", 1..=u32::MAX)?, step))
    };
    Ok(Catalog {
        scenes: gather(tables.read_parts("scene_step", step).await?),
        tuning: read_tuning(tables).await?,
        levels: players::read_levels(tables).await?,
        creature_stats: creatures::read_base_stats(tables).await?,
        stances: stances.into_iter().collect(),
        classes,
        factions,
        spells,
        auras,
        creatures,
        scripts,
    })
}

impl crate::Content {
    /// What clients are told of it, as a whole message with its length.
    pub fn framed_catalog(&self) -> &[u8] {
        self.catalog_bytes.get_or_init(|| {
            proto::framing::to_vec(&proto::ServerMessage::from(proto::server_message::Kind::Catalog(
                self.catalog_message(),
            )))
        })
    }

    fn catalog_message(&self) -> proto::Catalog {
        let catalog = &self.catalog;
        let mut factions: BTreeMap<_, _> = (catalog.factions.iter())
            .map(|(&id, it)| {
                (id, proto::FactionInfo { id, name: it.name.clone(), playable: it.is_playable, ..Default::default() })
            })
            .collect();
        for (&(ours, theirs), stance) in &catalog.stances {
            match (factions.get_mut(&ours), stance) {
                (Some(faction), Stance::Hostile) => faction.hostile.push(theirs),
                (Some(faction), Stance::Friendly) => faction.friendly.push(theirs),
                _ => {}
            }
        }
        let spell = |it: &Arc<gridrealm_game::Spell>| proto::SpellInfo {
            id: it.id,
            name: it.name.clone(),
            target: match it.aimed {
                Aimed::Caster => SpellTarget::Caster,
                Aimed::Enemy => SpellTarget::Enemy,
                Aimed::Friend => SpellTarget::Friend,
                Aimed::Ground => SpellTarget::Ground,
                Aimed::Dead => SpellTarget::Dead,
            }
            .into(),
            range: it.range,
            cast_ms: millis(it.cast_time),
            channel_ms: it.channel.map_or(0, |(length, _)| millis(length)),
            cost: it.cost,
            cooldown_ms: millis(it.cooldown),
            global_cooldown_ms: millis(it.global_cooldown),
        };
        let (classes, auras) = (catalog.classes.iter(), catalog.auras.values());
        let battlegrounds = self.maps.values().filter(|map| matches!(map.layout.kind, MapKind::Battleground(_)));
        proto::Catalog {
            classes: classes
                .map(|(&id, it)| proto::ClassInfo { id, name: it.name.clone(), power: it.power_name.clone() })
                .collect(),
            factions: factions.into_values().collect(),
            spells: catalog.spells.values().map(spell).collect(),
            auras: auras
                .map(|it| proto::AuraInfo { id: it.id, name: it.name.clone(), harmful: it.is_harmful })
                .collect(),
            battlegrounds: battlegrounds
                .map(|map| proto::BattlegroundInfo { map: map.id, name: map.layout.name.clone() })
                .collect(),
        }
    }
}
