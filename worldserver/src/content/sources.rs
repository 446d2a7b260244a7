//! A row of the `map` table, and where its ground comes from.

use super::rows::Columns;
use super::{Folders, demo};
use crate::settings::Settings;
use anyhow::{Result, bail};
use glam::Vec2;
use gridrealm_game::{GameTime, MapId, MapSetup, Portal, RangeIndex, Rules, SpawnId};
use gridrealm_spatial::{MapFiles, Surface};

pub struct MapDefinition {
    pub id: MapId,
    pub name: String,
    /// A map whose files cannot be read stays closed, and the rest of the world runs.
    pub source: Result<MapFiles, String>,
    rules: Rules,
    range_index: RangeIndex,
    pub(super) portals: Vec<Portal>,
    pub(super) active_spawns: Vec<Vec2>,
}

impl MapDefinition {
    pub(super) fn open(row: &Columns, folders: &Folders, settings: &Settings) -> Result<Self> {
        let (id, name, file): (_, String, String) = (row.id("id")?, row.get("name")?, row.get("source")?);
        let range_index = match row.get::<String>("range_index")?.trim().to_lowercase().as_str() {
            "" => RangeIndex::default(),
            "cells" => RangeIndex::Cells,
            "quadtree" => RangeIndex::Quadtree,
            other => bail!("range_index is {other:?}, and must be cells, quadtree or empty"),
        };
        let source = match file.trim() {
            "" => folders.data.open_map(id),
            file if file.starts_with(demo::SOURCE) => folders.demo.open_map(id),
            file => folders.data.open_tiles(file),
        };
        let source = source.map_err(|error| error.to_string());
        if let Err(error) = &source {
            tracing::error!(target: "maps", "map {id} ({name}) stays closed: {error}");
        }
        let is_flat = source.as_ref().is_ok_and(|files| files.ground.terrain().is_none());
        let rules = if is_flat { &settings.tile_rules } else { &settings.terrain_rules }.clone();
        Ok(Self { id, name, source, rules, range_index, portals: Vec::new(), active_spawns: Vec::new() })
    }

    pub fn setup(&self, respawns: Vec<(SpawnId, GameTime)>, now: GameTime) -> MapSetup {
        MapSetup {
            id: self.id,
            name: self.name.clone(),
            ground: self
                .source
                .as_ref()
                .map_or_else(|_| Surface::Terrain(Default::default()).into(), |it| it.ground.clone()),
            range_index: self.range_index,
            portals: self.portals.clone(),
            active_spawns: self.active_spawns.clone(),
            respawns,
            rules: self.rules.clone(),
            seed: fastrand::u64(..),
            now,
        }
    }
}
