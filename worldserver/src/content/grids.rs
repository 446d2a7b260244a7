//! Loads one grid's terrain and spawns, on the I/O threads.

use super::rows::Columns;
use super::sources::Source;
use super::{Content, demo};
use anyhow::{Context, Result};
use glam::Vec2;
use gridrealm_game::{CreatureTemplate, GridContent, Location, MapId, Spawn};
use gridrealm_shared::database::Pool;
use gridrealm_shared::describe;
use gridrealm_shared::logging::Repeats;
use gridrealm_spatial::GridCoord;
use gridrealm_spatial::terrain::TerrainTile;
use std::sync::Arc;
use std::time::Duration;
use tracing::{error, warn};

const RETRY: Duration = Duration::from_secs(1);

pub(super) async fn active_spawns(database: &Pool) -> Result<Vec<(MapId, Vec2)>> {
    let rows =
        sqlx::query("SELECT map, position_x, position_y FROM creature WHERE active > 0").fetch_all(database).await?;
    // A bad row is reported when its grid loads.
    Ok(rows.into_iter().map(Columns).filter_map(|row| row.id("map").ok().zip(row.point("position").ok())).collect())
}

impl Content {
    /// Waits out a database that is away. A terrain file that cannot be read leaves its grid without ground.
    pub async fn load_grid(self: Arc<Self>, map: MapId, grid: GridCoord) -> GridContent {
        self.delay.wait().await;
        let terrain = match self.maps[&map].source.clone() {
            Ok(Source::Tiles(_)) | Err(_) => None,
            Ok(source) => tokio::task::spawn_blocking(move || load_terrain(&source, map, grid)).await.ok().flatten(),
        };
        let mut failures = Repeats::default();
        loop {
            match self.spawns_in(map, grid).await {
                Ok(spawns) => return GridContent { grid, terrain: terrain.map(Arc::new), spawns },
                Err(cause) if failures.is_worth_logging() => {
                    error!(target: "sql", "map {map}, grid {grid} is waiting for the world database: {cause}")
                }
                Err(_) => {}
            }
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn spawns_in(&self, map: MapId, grid: GridCoord) -> sqlx::Result<Vec<Spawn>> {
        // A little wide, and then cut by the one rule that says which grid a point is in.
        let (low, high) = ((grid.point(Vec2::ONE) - 1.0).as_dvec2(), (grid.point(Vec2::ZERO) + 1.0).as_dvec2());
        let query = sqlx::query(
            "SELECT * FROM creature WHERE map = ? AND position_x BETWEEN ? AND ? AND position_y BETWEEN ? AND ?",
        );
        let rows = query
            .bind(i64::from(map))
            .bind(low.x)
            .bind(high.x)
            .bind(low.y)
            .bind(high.y)
            .fetch_all(&self.database)
            .await?;
        let (mut spawns, mut faults) = (Vec::new(), Vec::new());
        for row in rows.into_iter().map(Columns) {
            match self.spawn(&row) {
                Ok(spawn) => spawns.extend((GridCoord::of(spawn.home) == grid).then_some(spawn)),
                Err(fault) => faults.push((row.key(), fault)),
            }
        }
        if let Some((guid, fault)) = faults.first() {
            warn!(target: "maps", "map {map}, grid {grid}: bad spawns left out: {}, such as guid {guid}: {}", faults.len(), describe(fault));
        }
        Ok(spawns)
    }

    fn spawn(&self, row: &Columns) -> Result<Spawn> {
        let entry = row.id("id")?;
        Ok(Spawn {
            id: row.id("guid")?.into(),
            template: self
                .templates
                .get(&entry)
                .with_context(|| format!("creature_template has no entry {entry}"))?
                .clone(),
            home: row.point("position")?,
            facing: row.angle("orientation")?,
            respawn_delay: Duration::from_secs(row.id("spawntimesecs")?.into()),
            wander_distance: row.real("wander_distance", 0.0..=200.0)?,
            active: row.id("active")? > 0,
        })
    }

    /// Stores a new spawn and reads it back, with the table's defaults filled in.
    pub async fn add_spawn(
        self: Arc<Self>,
        template: Arc<CreatureTemplate>,
        at: Location,
        wander_distance: f32,
    ) -> Result<Spawn> {
        let mut transaction = self.database.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO creature (guid, id, map, position_x, position_y, orientation, wander_distance) \
             SELECT COALESCE(MAX(guid), 0) + 1, ?, ?, ?, ?, ?, ? FROM creature",
        );
        let insert = insert.bind(i64::from(template.entry)).bind(i64::from(at.map));
        let reals = [at.point.x, at.point.y, at.facing, wander_distance];
        reals.into_iter().fold(insert, |insert, real| insert.bind(f64::from(real))).execute(&mut *transaction).await?;
        let row = sqlx::query("SELECT * FROM creature ORDER BY guid DESC LIMIT 1").fetch_one(&mut *transaction).await?;
        let spawn = self.spawn(&Columns(row))?;
        transaction.commit().await?;
        Ok(spawn)
    }
}

pub(super) fn load_terrain(source: &Source, map: MapId, grid: GridCoord) -> Option<TerrainTile> {
    let Source::TerrainFiles(folder) = source else { return demo::vale(grid) };
    folder
        .load(grid)
        .inspect_err(|cause| error!(target: "maps", "map {map} has no ground in grid {grid}: {cause}"))
        .ok()?
}
