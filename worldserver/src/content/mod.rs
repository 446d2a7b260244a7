//! The `world` database and the map files. The small tables are read at start-up; spawns come with their grid.

mod checks;
mod demo;
mod files;
mod grids;
mod rows;
mod sources;

pub use sources::MapDefinition;

use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use files::Folders;
use glam::Vec2;
use gridrealm_game::{CreatureTemplate, Destination, MapId, ObjectKind, ObjectTemplate, Portal};
use gridrealm_shared::database::Pool;
use gridrealm_shared::names;
use rows::{Columns, read_table};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// `speed_walk` is a multiple of this many yards a second, as in TrinityCore.
const WALK_SPEED: f32 = 2.5;

pub struct Content {
    database: Pool,
    folders: Folders,
    pub delay: InjectedDelay,
    pub maps: BTreeMap<MapId, MapDefinition>,
    pub templates: BTreeMap<u32, Arc<CreatureTemplate>>,
    object_templates: BTreeMap<u32, Arc<ObjectTemplate>>,
    /// By the key of their name.
    pub places: BTreeMap<String, (String, Destination)>,
    start_points: Vec<StartPoint>,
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
    pub async fn load(database: Pool, settings: &Settings) -> Result<Self> {
        if settings.demo_world {
            demo::install_if_empty(&database).await.context("cannot install the demo world")?;
        }
        let folders = Folders::new(&settings.data_dir);
        let maps =
            read_table(&database, "map", |row| Ok((row.id("id")?, MapDefinition::open(row, &folders, settings)?)))
                .await?;
        let mut maps: BTreeMap<_, _> = maps.into_iter().collect();
        for (map, portal) in read_table(&database, "portal", |row| Ok((row.id("map")?, portal(row)?))).await? {
            maps.entry(map).and_modify(|map| map.portals.push(portal));
        }
        for (map, home) in grids::active_spawns(&database).await? {
            maps.entry(map).and_modify(|map| map.active_spawns.push(home));
        }
        let mut content = Self {
            templates: read_table(&database, "creature_template", template).await?.into_iter().collect(),
            object_templates: read_table(&database, "gameobject_template", object_template)
                .await?
                .into_iter()
                .collect(),
            places: read_table(&database, "game_tele", place).await?.into_iter().collect(),
            start_points: read_table(&database, "start_point", start_point).await?,
            delay: InjectedDelay::default(),
            database,
            folders,
            maps,
        };
        content.check().await?;
        Ok(content)
    }

    pub async fn close(&self) {
        self.database.close().await;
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

fn destination(row: &Columns) -> Result<Destination> {
    let on_ground = Destination::on_ground(row.id("map")?, row.point("position")?, row.angle("orientation")?);
    Ok(Destination { z: row.height("position")?, ..on_ground })
}

fn start_point(row: &Columns) -> Result<StartPoint> {
    Ok(StartPoint {
        id: row.id("id")?,
        centre: destination(row)?,
        spread: row.real("spread", 0.0..=10_000.0)?,
        priority: row.get("priority")?,
    })
}

fn place(row: &Columns) -> Result<(String, (String, Destination))> {
    let name: String = row.get("name")?;
    Ok((names::key(&name), (name, destination(row)?)))
}

fn portal(row: &Columns) -> Result<Portal> {
    let target = Destination::on_ground(row.id("target_map")?, row.point("target")?, row.angle("target_orientation")?);
    let target = Destination { z: row.height("target")?, ..target };
    Ok(Portal {
        centre: row.point("position")?,
        z: row.height("position")?,
        radius: row.real("radius", 0.1..=100.0)?,
        target,
    })
}

/// The types are TrinityCore's.
fn object_template(row: &Columns) -> Result<(u32, Arc<ObjectTemplate>)> {
    let kind = match row.id("type")? {
        0 => ObjectKind::Door {
            resets_after: Some(row.id("data2")?.into()).filter(|&it| it > 0).map(Duration::from_millis),
        },
        10 => ObjectKind::Usable,
        _ => ObjectKind::Decoration,
    };
    let (entry, display, size) = (row.id("entry")?, row.id("displayid")?, row.real("size", 0.01..=100.0)?);
    Ok((entry, Arc::new(ObjectTemplate { entry, name: row.get("name")?, kind, display, size })))
}

fn template(row: &Columns) -> Result<(u32, Arc<CreatureTemplate>)> {
    let (entry, min_level) = (row.id("entry")?, row.id("minlevel")?);
    let levels = min_level..=row.id("maxlevel")?;
    ensure!(!levels.is_empty(), "maxlevel is below minlevel");
    let walk_speed = WALK_SPEED * row.real("speed_walk", 0.04..=40.0)?;
    Ok((entry, Arc::new(CreatureTemplate { entry, name: row.get("name")?, levels, walk_speed })))
}
