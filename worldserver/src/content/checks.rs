//! Finds, at start-up, the rows that lead nowhere. Real worlds have such loose ends, so they are named and the
//! server goes on, as long as new characters have somewhere to start.

use super::Content;
use super::rows::Columns;
use anyhow::{Result, ensure};
use gridrealm_game::{Destination, MapId};
use gridrealm_spatial::coords::HALF_MAP;
use gridrealm_spatial::terrain::GridData;
use gridrealm_spatial::{GridCoord, Ground, MapFiles};
use tracing::warn;

/// The ground that was needed last, with one grid loaded, and whether that has its models.
type Cache = Option<((MapId, GridCoord), Ground, bool)>;

impl Content {
    pub(super) async fn check(&mut self) -> Result<()> {
        let mut cache = None;
        let mut starts = std::mem::take(&mut self.start_points);
        starts.retain(|start| {
            let is_open = self.maps.get(&start.centre.map).is_some_and(|map| map.source.is_ok());
            // One with a spread may have ground round its centre.
            self.leads_somewhere(&start.centre, &format!("start_point {}", start.id), &mut cache)
                || (is_open && start.spread > 0.0)
        });
        ensure!(
            !starts.is_empty(),
            "new characters have nowhere to start: mend the map or the start_point row that the log names, or add one \
             with `worldtool add-map --start`"
        );
        self.start_points = starts;

        let places = self.places.values().map(|(name, place)| (place, format!("game_tele {name:?}")));
        let portals = self.maps.values().flat_map(|map| map.portals.iter().map(move |portal| (map.id, portal)));
        let portals = portals
            .map(|(map, it)| (&it.target, format!("the portal at {}, {} on map {map}", it.centre.x, it.centre.y)));
        let mut targets: Vec<_> = places.chain(portals).collect();
        targets.sort_by_key(|(target, _)| (target.map, GridCoord::of(target.spot)));
        for (target, row) in targets {
            self.leads_somewhere(target, &row, &mut cache);
        }
        self.name_stray_spawns("creature").await?;
        self.name_stray_spawns("gameobject").await
    }

    fn leads_somewhere(&self, &Destination { map, spot, z, .. }: &Destination, row: &str, cache: &mut Cache) -> bool {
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
            Some(Ok(true)) => return true,
            Some(Ok(false)) => "one cannot stand there",
            Some(Err(_)) => "that map is closed",
            None => "there is no such map",
        };
        warn!(target: "maps", "{row} leads to {}, {} on map {map}, but {fault}", spot.x, spot.y);
        false
    }

    /// No grid would ever load these, so nothing else would report them.
    async fn name_stray_spawns(&self, table: &str) -> Result<()> {
        let mut strays = sqlx::query(sqlx::AssertSqlSafe(format!(
            "SELECT MIN(guid), COUNT(*) AS strays FROM {table} WHERE map NOT IN (SELECT id FROM map) \
             OR position_x NOT BETWEEN ? AND ? OR position_y NOT BETWEEN ? AND ?"
        )));
        for bound in [-HALF_MAP, HALF_MAP, -HALF_MAP, HALF_MAP] {
            strays = strays.bind(f64::from(bound));
        }
        let row = Columns(strays.fetch_one(&self.database).await?);
        if let count @ 1.. = row.id("strays")? {
            warn!(target: "maps", "spawns left out of {table} for an unknown map or a bad position: {count}, such as guid {}", row.key());
        }
        Ok(())
    }
}
