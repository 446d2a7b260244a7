//! Loads one grid's ground, spawns and objects, on the I/O threads.

use super::Content;
use super::rows::Columns;
use anyhow::Result;
use gridrealm_game::{GridContent, MapId, MapKind, ObjectRow, ObjectSpawn};
use gridrealm_shared::describe;
use gridrealm_shared::logging::Repeats;
use gridrealm_spatial::GridCoord;
use sqlx::AssertSqlSafe;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use tracing::{error, warn};

const RETRY: Duration = Duration::from_secs(1);

impl Content {
    /// Waits out a database that is away. The copies of a map share what was loaded for the first.
    pub async fn load_grid(self: Arc<Self>, map: MapId, grid: GridCoord) -> GridContent {
        if self.maps[&map].layout.kind == MapKind::Open {
            return self.read_grid(map, grid, true).await;
        }
        let cell = self.shared_grids.entry((map, grid)).or_default().clone();
        cell.get_or_init(|| self.clone().read_grid(map, grid, true)).await.clone()
    }

    /// The same for a grid that has its ground already.
    pub async fn load_spawns(self: Arc<Self>, map: MapId, grid: GridCoord) -> GridContent {
        match self.maps[&map].layout.kind {
            MapKind::Open => self.read_grid(map, grid, false).await,
            _ => self.load_grid(map, grid).await,
        }
    }

    /// For when the last copy of a map has been unloaded.
    pub fn forget_grids_of(&self, map: MapId) {
        self.shared_grids.retain(|&(of, _), _| of != map);
    }

    async fn read_grid(self: Arc<Self>, map: MapId, grid: GridCoord, with_ground: bool) -> GridContent {
        self.delay.wait().await;
        let mut failures = Repeats::default();
        let (spawns, objects) = loop {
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
            let with_model = |row: ObjectRow| {
                let model =
                    models.entry(row.template.entry).or_insert_with(|| self.folders.object_model(&row.template));
                ObjectSpawn { model: model.clone(), row }
            };
            let files = self.maps[&map].source.as_ref().ok().filter(|_| with_ground);
            (
                files.and_then(|files| self.folders.load_grid(files, map, grid)),
                objects.into_iter().map(with_model).collect(),
            )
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
        for row in query.fetch_all(&self.database).await?.into_iter().map(Columns::from) {
            match row.point("position").and_then(|spot| (GridCoord::of(spot) == grid).then(|| read(&row)).transpose()) {
                Ok(spawn) => found.extend(spawn),
                Err(fault) => faults.push((row.key(1), fault)),
            }
        }
        if let Some((guid, fault)) = faults.first() {
            warn!(target: "maps", "map {map}, grid {grid}: bad spawns left out of {table}: {}, such as guid {guid}: {}", faults.len(), describe(fault));
        }
        Ok(found)
    }
}
