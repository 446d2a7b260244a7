//! A row of the `map` table, and where its ground comes from.

use super::demo;
use super::rows::Columns;
use crate::settings::Settings;
use anyhow::{Result, bail};
use glam::Vec2;
use gridrealm_game::{GameTime, MapId, MapSetup, Portal, Rules, SpawnId};
use gridrealm_spatial::terrain::{Terrain, TerrainFolder};
use gridrealm_spatial::tiles::TileMap;
use gridrealm_spatial::{Ground, find_ignoring_case};
use std::sync::Arc;

#[derive(Clone)]
pub enum Source {
    TerrainFiles(TerrainFolder),
    DemoTerrain,
    Tiles(Arc<TileMap>),
}

pub struct MapDefinition {
    pub id: MapId,
    pub name: String,
    /// A map whose files cannot be read stays closed, and the rest of the world runs.
    pub source: Result<Source, String>,
    rules: Rules,
    pub(super) portals: Vec<Portal>,
    pub(super) active_spawns: Vec<Vec2>,
}

impl MapDefinition {
    pub(super) fn open(row: &Columns, settings: &Settings) -> Result<Self> {
        let (id, name, ground, file): (_, String, String, String) =
            (row.id("id")?, row.get("name")?, row.get("ground")?, row.get("source")?);
        let source = match (ground.as_str(), file.as_str()) {
            ("terrain", demo::VALE) => Ok(Source::DemoTerrain),
            ("tiles", demo::TOWN) => Ok(Source::Tiles(Arc::new(demo::town()))),
            ("terrain", "") => TerrainFolder::open(&settings.data_dir, id).map(Source::TerrainFiles),
            ("terrain", _) => bail!("source must be empty for terrain, which is found by the map's id"),
            _ => TileMap::load_mir2(&find_ignoring_case(&settings.data_dir, &file))
                .map(|tiles| Source::Tiles(Arc::new(tiles))),
        };
        let source = source.map_err(|error| error.to_string());
        if let Err(error) = &source {
            tracing::error!(target: "maps", "map {id} ({name}) stays closed: {error}");
        }
        let rules = if ground == "tiles" { &settings.tile_rules } else { &settings.terrain_rules }.clone();
        Ok(Self { id, name, source, rules, portals: Vec::new(), active_spawns: Vec::new() })
    }

    pub fn setup(&self, respawns: Vec<(SpawnId, GameTime)>, now: GameTime) -> MapSetup {
        MapSetup {
            id: self.id,
            name: self.name.clone(),
            ground: match &self.source {
                Ok(Source::Tiles(tiles)) => Ground::Tiles(tiles.clone()),
                _ => Ground::Terrain(Terrain::default()),
            },
            portals: self.portals.clone(),
            active_spawns: self.active_spawns.clone(),
            respawns,
            rules: self.rules.clone(),
            seed: fastrand::u64(..),
            now,
        }
    }
}
