//! Finds the rows that lead nowhere.

use super::Content;
use super::rows::{Columns, Tables};
use anyhow::Result;
use gridrealm_game::{Destination, MapId, MapKind};
use gridrealm_spatial::coords::HALF_MAP;
use gridrealm_spatial::terrain::GridData;
use gridrealm_spatial::{GridCoord, Ground, MapFiles};
use sqlx::AssertSqlSafe;

/// Of one kind of loose end among the spawns.
const NAMED_ROWS: usize = 20;

/// A table, its key, a column, the table that this refers to, and the rows there that it may name. The database does
/// these checks, since start-up does not read the spawns.
const REFERENCES: [[&str; 5]; 10] = [
    ["creature", "guid", "map", "map", "SELECT id FROM map"],
    ["creature", "guid", "id", "creature_template", "SELECT entry FROM creature_template"],
    ["creature", "guid", "path_id", "waypoint_data", "SELECT id FROM waypoint_data"],
    ["creature", "guid", "pool", "pool_template", "SELECT entry FROM pool_template"],
    ["creature", "guid", "spawn_group", "spawn_group", "SELECT id FROM spawn_group WHERE map = it.map"],
    ["gameobject", "guid", "map", "map", "SELECT id FROM map"],
    ["gameobject", "guid", "id", "gameobject_template", "SELECT entry FROM gameobject_template"],
    ["gameobject", "guid", "spawn_group", "spawn_group", "SELECT id FROM spawn_group WHERE map = it.map"],
    [
        "gameobject",
        "guid",
        "linked_guid",
        "gameobject",
        "SELECT guid FROM gameobject WHERE guid = it.linked_guid AND map = it.map",
    ],
    ["spawn_group", "id", "guid", "creature", "SELECT guid FROM creature WHERE guid = it.guid AND map = it.map"],
];

/// The ground that was needed last, with one grid loaded, and whether that has its models.
type Cache = Option<((MapId, GridCoord), Ground, bool)>;

impl Content {
    pub(super) async fn check(&mut self) -> Result<()> {
        let (mut cache, mut loose_ends) = (None, Vec::new());
        let mut starts = std::mem::take(&mut self.start_points);
        starts.retain(|start| {
            let is_open =
                self.maps.get(&start.centre.map).is_some_and(|it| it.source.is_ok() && it.layout.kind == MapKind::Open);
            let fault = self.fault_of(&start.centre, &format!("start_point {}", start.id), &mut cache);
            // One with a spread may have ground round its centre.
            let is_usable = is_open && (fault.is_none() || start.spread > 0.0);
            loose_ends
                .extend(fault.or((!is_open).then(|| format!("start_point {} is not in the open world", start.id))));
            is_usable
        });
        self.start_points = starts;

        let mut targets: Vec<_> =
            self.places.values().map(|(name, place)| (place, format!("game_tele {name:?}"))).collect();
        for (id, map) in &self.maps {
            let (portals, graveyards) = (&map.layout.portals.all, &map.layout.graveyards);
            targets.extend(
                portals
                    .iter()
                    .map(|(it, to)| (to, format!("the portal at {}, {} on map {id}", it.centre.x, it.centre.y))),
            );
            targets.extend(graveyards.iter().map(|it| (&it.place, format!("a graveyard for map {id}"))));
            for team in (1..=2).filter(|_| matches!(map.layout.kind, MapKind::Battleground(_))) {
                let has_start = graveyards.iter().any(|it| it.side == team && it.place.map == *id);
                loose_ends.extend(
                    (!has_start).then(|| format!("battleground {id} has no graveyard with side {team} to start from")),
                );
            }
        }
        targets.sort_by_key(|(target, _)| (target.map, GridCoord::of(target.spot)));
        loose_ends.extend(targets.into_iter().filter_map(|(target, row)| self.fault_of(target, &row, &mut cache)));
        self.faults.loose_ends.append(&mut loose_ends);
        if self.start_points.is_empty() && self.faults.errors.is_empty() {
            self.faults.errors.push(
                "new characters have nowhere to start: mend the map or the start_point row that is named, or add one \
                 with `worldtool add-map --start`"
                    .into(),
            );
        }
        self.check_references().await
    }

    fn fault_of(
        &self,
        &Destination { map, spot, z, .. }: &Destination,
        row: &str,
        cache: &mut Cache,
    ) -> Option<String> {
        let has_ground = |files: &MapFiles| {
            let wanted @ (_, grid) = (map, GridCoord::of(spot));
            // The last is kept meanwhile, so that the models that they share are not read again.
            let _last = cache.take_if(|(cached, ..)| *cached != wanted);
            let (_, ground, has_models) = cache.get_or_insert_with(|| {
                let (mut ground, field) = (files.ground.clone(), files.load_field(grid).ok());
                ground.set_grid(grid, field.map(|(tile, _)| GridData { tile, ..GridData::default() }.into()));
                (wanted, ground, false)
            });
            // Models are slow to load, and a large world names places in most of its grids.
            if ground.land(spot, z).is_none() && !std::mem::replace(has_models, true) {
                ground.set_grid(grid, self.folders.load_solid(files, map, grid).map(Into::into));
            }
            ground.land(spot, z).is_some()
        };
        let fault = match self.maps.get(&map).map(|map| map.source.as_ref().map(has_ground)) {
            Some(Ok(true)) => return None,
            Some(Ok(false)) => "one cannot stand there",
            Some(Err(_)) => "that map is closed",
            None => "there is no such map",
        };
        Some(format!("{row} leads to {}, {} on map {map}, but {fault}", spot.x, spot.y))
    }

    async fn check_references(&mut self) -> Result<()> {
        for [table, key, column, other, allowed] in REFERENCES {
            let condition = if ["map", "id"].contains(&column) { String::new() } else { format!("{column} <> 0 AND") };
            let fault = |row: &Columns| {
                format!("{column} is {}, and {other} has no such row", row.get::<i64>(column).unwrap_or(0))
            };
            self.name_rows(
                table,
                &format!("{key}, {column}"),
                &format!("{condition} {column} NOT IN ({allowed})"),
                fault,
            )
            .await?;
        }
        // No grid would ever load these, so nothing else would report them.
        let outside =
            ["x", "y"].map(|axis| format!("position_{axis} NOT BETWEEN -{HALF_MAP} AND {HALF_MAP}")).join(" OR ");
        for table in ["creature", "gameobject"] {
            self.name_rows(table, "guid", &outside, |_| "its position is outside the map".into()).await?;
        }
        Ok(())
    }

    async fn name_rows(
        &mut self,
        table: &str,
        columns: &str,
        condition: &str,
        fault: impl Fn(&Columns) -> String,
    ) -> Result<()> {
        let query =
            format!("SELECT {columns} FROM {table} AS it WHERE {condition} ORDER BY 1 LIMIT {}", NAMED_ROWS + 1);
        let rows = sqlx::query(AssertSqlSafe(query)).fetch_all(&self.database).await?;
        self.faults.loose_ends.extend(rows.into_iter().map(Columns::from).enumerate().map(|(index, row)| {
            let more = if index == NAMED_ROWS { " (and maybe more rows like it)" } else { "" };
            format!("the world database's table {table}, row {}: {}{more}", row.key(1), fault(&row))
        }));
        Ok(())
    }

    /// Adds the bad values among the spawns, which start-up leaves to the loading of each grid.
    pub async fn check_every_spawn(&mut self) -> Result<()> {
        let mut tables = Tables::new(&self.database, Default::default());
        tables.read("creature", |row| self.spawn(row).map(drop)).await?;
        tables.read("gameobject", |row| self.object(row).map(drop)).await?;
        let mut errors = tables.faults.errors;
        self.faults.errors.append(&mut errors);
        Ok(())
    }
}
