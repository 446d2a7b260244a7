//! Loads one grid's ground, spawns and objects, on the I/O threads.

use super::Content;
use super::rows::Columns;
use anyhow::{Context, Result};
use glam::Vec2;
use gridrealm_game::{CreatureTemplate, GridContent, Location, MapId, ObjectKind, ObjectSpawn, Spawn};
use gridrealm_shared::database::Pool;
use gridrealm_shared::describe;
use gridrealm_shared::logging::Repeats;
use gridrealm_spatial::GridCoord;
use sqlx::AssertSqlSafe;
use std::collections::BTreeMap;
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
    /// Waits out a database that is away.
    pub async fn load_grid(self: Arc<Self>, map: MapId, grid: GridCoord) -> GridContent {
        self.delay.wait().await;
        let mut failures = Repeats::default();
        let (spawns, mut objects) = loop {
            let spawns = self.rows_in("creature", map, grid, |row| self.spawn(row));
            match tokio::try_join!(spawns, self.rows_in("gameobject", map, grid, |row| self.object(row))) {
                Ok(rows) => break rows,
                Err(cause) if failures.is_worth_logging() => {
                    error!(target: "sql", "map {map}, grid {grid} is waiting for the world database: {cause}")
                }
                Err(_) => {}
            }
            tokio::time::sleep(RETRY).await;
        };
        let read_files = tokio::task::spawn_blocking(move || {
            let mut models = BTreeMap::new();
            for ObjectSpawn { template, model, .. } in &mut objects {
                model.clone_from(models.entry(template.entry).or_insert_with(|| self.folders.object_model(template)));
            }
            (self.maps[&map].source.as_ref().ok().and_then(|files| self.folders.load_grid(files, map, grid)), objects)
        });
        let (data, objects) = read_files.await.unwrap_or_default();
        GridContent { grid, data, spawns, objects }
    }

    async fn rows_in<T>(
        &self,
        table: &str,
        map: MapId,
        grid: GridCoord,
        read: impl Fn(&Columns) -> Result<T>,
    ) -> sqlx::Result<Vec<T>> {
        // A little wide, and then cut by the one rule that says which grid a point is in.
        let area = grid.bounds().footprint().grown(1.0);
        let query = format!(
            "SELECT * FROM {table} WHERE map = ? AND position_x BETWEEN ? AND ? AND position_y BETWEEN ? AND ?"
        );
        let query = sqlx::query(AssertSqlSafe(query)).bind(i64::from(map));
        let query = [area.min.x, area.max.x, area.min.y, area.max.y]
            .into_iter()
            .fold(query, |query, it| query.bind(f64::from(it)));
        let (mut found, mut faults) = (Vec::new(), Vec::new());
        for row in query.fetch_all(&self.database).await?.into_iter().map(Columns) {
            match row.point("position").and_then(|spot| (GridCoord::of(spot) == grid).then(|| read(&row)).transpose()) {
                Ok(spawn) => found.extend(spawn),
                Err(fault) => faults.push((row.key(), fault)),
            }
        }
        if let Some((guid, fault)) = faults.first() {
            warn!(target: "maps", "map {map}, grid {grid}: bad spawns left out of {table}: {}, such as guid {guid}: {}", faults.len(), describe(fault));
        }
        Ok(found)
    }

    /// Without its model.
    fn object(&self, row: &Columns) -> Result<ObjectSpawn> {
        let entry = row.id("id")?;
        let template =
            self.object_templates.get(&entry).with_context(|| format!("gameobject_template has no entry {entry}"))?;
        Ok(ObjectSpawn {
            id: row.id("guid")?.into(),
            template: template.clone(),
            model: None,
            spot: row.point("position")?,
            z: row.height("position")?,
            facing: row.angle("orientation")?,
            starts_open: row.id("state")? != 1 && matches!(template.kind, ObjectKind::Door { .. }),
        })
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
            z: row.height("position")?,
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
            "INSERT INTO creature (guid, id, map, position_x, position_y, position_z, orientation, wander_distance) \
             SELECT COALESCE(MAX(guid), 0) + 1, ?, ?, ?, ?, ?, ?, ? FROM creature",
        );
        let insert = insert.bind(i64::from(template.entry)).bind(i64::from(at.map));
        let reals = [at.point.x, at.point.y, at.point.z, at.facing, wander_distance];
        reals.into_iter().fold(insert, |insert, real| insert.bind(f64::from(real))).execute(&mut *transaction).await?;
        let row = sqlx::query("SELECT * FROM creature ORDER BY guid DESC LIMIT 1").fetch_one(&mut *transaction).await?;
        let spawn = self.spawn(&Columns(row))?;
        transaction.commit().await?;
        Ok(spawn)
    }
}
