//! A row of the `map` table, with its ground and all that belongs to it as a whole.

use crate::rows::{Columns, LooseEnd, Tables};
use crate::{ContentSettings, Folders, demo};
use anyhow::{Result, ensure};
use gridrealm_game::{
    BattleRules, Catalog, Circles, Condition, Destination, Graveyard, Layout, MapId, MapKind, Pool, RangeIndex, Rules,
    SpawnGroup, Trigger,
};
use gridrealm_spatial::regions::RegionKind;
use gridrealm_spatial::{Ground, MapFiles, Surface};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub struct MapDefinition {
    pub id: MapId,
    /// As its row has it.
    pub file: String,
    /// A map whose files cannot be read stays closed, and the rest of the world runs.
    pub source: Result<MapFiles, String>,
    pub range_index: RangeIndex,
    pub layout: Arc<Layout>,
    pub rules: Rules,
}

impl MapDefinition {
    pub fn ground(&self) -> Ground {
        self.source.as_ref().map_or_else(|_| Surface::Terrain(Default::default()).into(), |it| it.ground.clone())
    }

    fn layout_mut(&mut self) -> &mut Layout {
        Arc::get_mut(&mut self.layout).expect("it is not shared while it is being read")
    }
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum KindName {
    Open,
    Dungeon,
    Battleground,
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum ConditionName {
    Always,
    Variable,
    Hours,
    Players,
    Dead,
    Alive,
}

type Maps = BTreeMap<MapId, MapDefinition>;

fn layout<'a>(row: &Columns, column: &str, maps: &'a mut Maps) -> Result<&'a mut Layout> {
    row.parent(column, "map", maps).map(MapDefinition::layout_mut)
}

fn battle_rules(row: &Columns) -> Result<BattleRules> {
    let least = row.whole("min_team_size", 1..=1000)?;
    Ok(BattleRules {
        team_size: least as usize..=row.whole("max_team_size", least..=1000)? as usize,
        score_limit: row.whole("score_limit", 1..=u32::MAX)?,
        kill_score: row.id("kill_score")?,
        duration: Duration::from_secs(row.whole("duration_secs", 1..=86_400)?.into()),
    })
}

pub async fn read(
    tables: &mut Tables<'_>,
    catalog: &Catalog,
    folders: &Folders,
    settings: &ContentSettings,
) -> Result<Maps> {
    let battles = tables.read_by_id("battleground", "map", battle_rules).await?;
    let map = |row: &Columns| {
        let (id, name, file) =
            (row.id("id")?, row.get::<String>("name")?, row.get::<String>("source")?.trim().to_owned());
        let kind = match row.word("kind")? {
            KindName::Open => MapKind::Open,
            KindName::Dungeon => MapKind::Dungeon {
                max_players: row.whole("max_players", 1..=1000)? as usize,
                resets_after: Some(row.real("reset_hours", 0.0..=100_000.0)? * 3600.0)
                    .filter(|&it| it > 0.0)
                    .map(Duration::from_secs_f32),
            },
            KindName::Battleground => MapKind::Battleground(row.required("id", "battleground", &battles)?.clone()),
        };
        let source = match file.as_str() {
            "" => folders.data.open_map(id),
            file if file.starts_with(demo::SOURCE) => folders.demo.open_map(id),
            file => folders.data.open_tiles(file),
        };
        let source = source.map_err(|error| error.to_string());
        source
            .as_ref()
            .err()
            .into_iter()
            .for_each(|error| row.note(format!("map {id} ({name}) stays closed: {error}")));
        let is_unset = row.get::<String>("range_index")?.trim().is_empty();
        Ok(MapDefinition {
            id,
            file,
            range_index: if is_unset { RangeIndex::default() } else { row.word("range_index")? },
            rules: settings.rules_for(&kind, source.as_ref().is_ok_and(|files| files.ground.terrain().is_none())),
            layout: Arc::new(Layout {
                name,
                kind,
                pvp: row.word("pvp")?,
                script: row.script(&catalog.scripts)?,
                ..Layout::default()
            }),
            source,
        })
    };
    let mut maps = tables.read_by_id("map", "id", map).await?;
    read_places(tables, catalog, &mut maps).await?;
    tables.read_parts("zone_rule", |row| add_zone_rule(row, &mut maps)).await?;
    tables.read("spawn_group", |row| add_spawn_group(row, &mut maps)).await?;
    read_marked_spawns(tables, &mut maps).await?;
    Ok(maps)
}

async fn read_places(tables: &mut Tables<'_>, catalog: &Catalog, maps: &mut Maps) -> Result<()> {
    let (mut portals, mut triggers) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    let portal = |row: &Columns| {
        let target =
            Destination::on_ground(row.id("target_map")?, row.point("target")?, row.angle("target_orientation")?);
        let portal = (row.circle()?, Destination { z: row.height("target")?, ..target });
        row.required("map", "map", maps).map(|map| portals.entry(map.id).or_default().push(portal))
    };
    tables.read("portal", portal).await?;
    let trigger = |row: &Columns| {
        row.optional("scene", "scene_step", &catalog.scenes)?;
        let (spell, script) =
            (row.optional("spell", "spell", &catalog.spells)?.cloned(), row.script(&catalog.scripts)?);
        let trigger = (row.circle()?, Trigger { id: row.id("id")?, spell, scene: row.id("scene")?, script });
        row.required("map", "map", maps).map(|map| triggers.entry(map.id).or_default().push(trigger))
    };
    tables.read("area_trigger", trigger).await?;
    for (id, map) in maps.iter_mut() {
        map.layout_mut().portals = Circles::new(portals.remove(id).unwrap_or_default());
        map.layout_mut().triggers = Circles::new(triggers.remove(id).unwrap_or_default());
    }
    let graveyard = |row: &Columns| {
        let served = row.unless_null("for_map", |_| Ok("for_map"))?.unwrap_or("map");
        let graveyard = Graveyard { place: row.destination()?, side: row.id("side")? };
        layout(row, served, maps).map(|layout| layout.graveyards.push(graveyard))
    };
    tables.read("graveyard", graveyard).await.map(drop)
}

fn add_zone_rule(row: &Columns, maps: &mut Maps) -> Result<()> {
    let (name, map) = (row.get::<String>("name")?.trim().to_lowercase(), row.parent("map", "map", maps)?);
    let is_named =
        |kind: &RegionKind| matches!(kind, RegionKind::Zone(it) | RegionKind::Area(it) if it.to_lowercase() == name);
    let exists =
        map.source.as_ref().ok().is_none_or(|files| files.ground.regions.all().iter().any(|it| is_named(&it.kind)));
    ensure!(exists, LooseEnd("the map has no zone or area of that name".into()));
    map.layout_mut().zone_pvp.insert(name, row.word("pvp")?);
    Ok(())
}

fn add_spawn_group(row: &Columns, maps: &mut Maps) -> Result<()> {
    let range = row.get("low")?..=row.get::<Option<i64>>("high")?.unwrap_or(i64::MAX);
    let guid = || row.whole("guid", 1..=u32::MAX).map(u64::from);
    let condition = match row.word("spawns_when")? {
        ConditionName::Always => Condition::Always,
        ConditionName::Variable => Condition::Variable(row.get::<String>("variable")?.trim().into(), range),
        ConditionName::Hours => Condition::Hours(row.whole("low", 0..=24)?.into(), row.whole("high", 0..=24)?.into()),
        ConditionName::Players => Condition::Players(range),
        ConditionName::Dead => Condition::Dead(guid()?),
        ConditionName::Alive => Condition::Alive(guid()?),
    };
    let group = SpawnGroup { condition, is_dynamic: row.flag("dynamic_respawn")? };
    layout(row, "map", maps)?.groups.insert(row.whole("id", 1..=u32::MAX)?, group);
    Ok(())
}

/// The spawns that a map must know of before their grids load. A bad row is reported when its grid does.
async fn read_marked_spawns(tables: &mut Tables<'_>, maps: &mut Maps) -> Result<()> {
    let limits = tables.read_by_id("pool_template", "entry", |row| row.id("max_limit")).await?;
    let active =
        sqlx::query("SELECT map, position_x, position_y FROM creature WHERE active > 0").fetch_all(tables.database);
    for row in active.await?.into_iter().map(Columns::from) {
        if let (Ok(layout), Ok(home)) = (layout(&row, "map", maps), row.point("position")) {
            layout.active_spawns.push(home);
        }
    }
    let pooled = sqlx::query("SELECT guid, map, pool FROM creature WHERE pool > 0 ORDER BY pool, guid")
        .fetch_all(tables.database);
    for row in pooled.await?.into_iter().map(Columns::from) {
        if let (Ok(layout), Ok(&limit)) = (layout(&row, "map", maps), row.required("pool", "pool_template", &limits)) {
            let pool =
                layout.pools.entry(row.id("pool")?).or_insert(Pool { limit: limit as usize, members: Vec::new() });
            pool.members.extend(row.id("guid").map(u64::from));
        }
    }
    Ok(())
}
