//! The `world` database, the map files and the scripts. The small tables are read at once; spawns come with their grid.

mod catalog;
mod checks;
pub mod demo;
mod files;
mod grids;
mod maps;
mod rows;
mod scripts;
mod settings;
mod spawns;

pub use maps::MapDefinition;
pub use rows::Faults;
pub use settings::ContentSettings;

use anyhow::Result;
use dashmap::DashMap;
use files::Folders;
use glam::Vec2;
use gridrealm_game::{Catalog, Destination, Edition, GridContent, MapId, ObjectTemplate, Waypoint};
use gridrealm_shared::database::Pool;
use gridrealm_shared::names;
use gridrealm_spatial::GridCoord;
use rows::{Columns, Tables};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// By the key of their name.
type Places = BTreeMap<String, (String, Destination)>;

pub struct Content {
    pub database: Pool,
    folders: Folders,
    pub delay: InjectedDelay,
    pub faults: Faults,
    pub catalog: Arc<Catalog>,
    pub maps: BTreeMap<MapId, MapDefinition>,
    object_templates: BTreeMap<u32, Arc<ObjectTemplate>>,
    paths: BTreeMap<u32, Arc<[Waypoint]>>,
    pub places: Places,
    start_points: Vec<StartPoint>,
    catalog_bytes: std::sync::OnceLock<Vec<u8>>,
    shared_grids: DashMap<(MapId, GridCoord), Arc<tokio::sync::OnceCell<GridContent>>>,
}

struct StartPoint {
    id: u32,
    centre: Destination,
    spread: f32,
    priority: i64,
}

/// What `debug storage delay` adds to each read and commit, in milliseconds.
#[derive(Clone, Default)]
pub struct InjectedDelay(pub Arc<AtomicU64>);

impl InjectedDelay {
    pub async fn wait(&self) {
        if let millis @ 1.. = self.0.load(Ordering::Relaxed) {
            tokio::time::sleep(Duration::from_millis(millis)).await;
        }
    }
}

impl Content {
    /// It fails only if no world at all can be made of it. Whoever runs it must look at `faults`.
    pub async fn load(database: Pool, settings: ContentSettings) -> Result<Self> {
        let folders = Folders::new(&settings.data_dir);
        let (scripts, faults) = scripts::load(&settings)?;
        let tables = &mut Tables::new(&database, faults);
        let place = |row: &Columns| {
            let name: String = row.get("name")?;
            Ok((names::key(&name), (name, row.destination()?)))
        };
        let places = tables.read("game_tele", place).await?.into_iter().collect();
        let catalog = Arc::new(catalog::read(tables, Arc::new(scripts), &places).await?);
        let mut content = Self {
            maps: maps::read(tables, &catalog, &folders, &settings).await?,
            object_templates: spawns::read_object_templates(tables, &catalog).await?,
            paths: spawns::read_paths(tables).await?,
            start_points: tables.read("start_point", start_point).await?,
            faults: tables.take_faults(),
            delay: InjectedDelay::default(),
            catalog_bytes: Default::default(),
            shared_grids: DashMap::new(),
            database,
            folders,
            catalog,
            places,
        };
        content.check().await?;
        Ok(content)
    }

    /// For a map that it has.
    pub fn edition(&self, map: MapId) -> Edition {
        let MapDefinition { layout, rules, .. } = &self.maps[&map];
        Edition { catalog: self.catalog.clone(), layout: layout.clone(), rules: rules.clone() }
    }

    /// Places to try for a character with nowhere else to go. Equal priorities are taken in random order.
    pub fn start_destinations(&self) -> Vec<Destination> {
        const STARTS_TRIED: usize = 8;
        const SPOTS_TRIED: usize = 8;
        let mut starts: Vec<_> = self.start_points.iter().collect();
        fastrand::shuffle(&mut starts);
        starts.sort_by_key(|start| std::cmp::Reverse(start.priority));
        let spots = |&StartPoint { centre, spread, .. }: &StartPoint| {
            let scatter = move |_| centre.spot + (Vec2::new(fastrand::f32(), fastrand::f32()) * 2.0 - 1.0) * spread;
            (0..SPOTS_TRIED).map(scatter).chain([centre.spot]).map(move |spot| Destination {
                spot,
                binds: true,
                ..centre
            })
        };
        starts.into_iter().take(STARTS_TRIED).flat_map(spots).collect()
    }
}

fn start_point(row: &Columns) -> Result<StartPoint> {
    Ok(StartPoint {
        id: row.id("id")?,
        centre: row.destination()?,
        spread: row.real("spread", 0.0..=10_000.0)?,
        priority: row.get("priority")?,
    })
}
