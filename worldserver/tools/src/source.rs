//! Opens what the user names: one map file of either kind, or a map in a data folder.

use anyhow::{Context, Result};
use glam::Vec2;
use gridrealm_spatial::terrain::{Terrain, TerrainFolder, TerrainTile, parse_file_name};
use gridrealm_spatial::tiles::TileMap;
use gridrealm_spatial::{GridCoord, Ground};
use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub enum MapFile {
    Terrain(TerrainTile),
    Tiles(TileMap),
}

impl MapFile {
    /// Both kinds end in `.map`, and only terrain has a signature.
    pub fn load(path: &Path) -> Result<Self> {
        let mut start = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(4).read_to_end(&mut start))
            .with_context(|| path.display().to_string())?;
        Ok(match start == TerrainTile::MAGIC.as_bytes() {
            true => Self::Terrain(TerrainTile::load(path)?),
            false => Self::Tiles(TileMap::load_mir2(path)?),
        })
    }
}

pub fn place_in_name(path: &Path) -> Option<(u32, GridCoord)> {
    parse_file_name(&path.file_name()?.to_str()?.to_lowercase())
}

/// Of a data folder, only the grids under `points` are loaded.
pub fn open_ground(source: &Path, map: Option<u32>, points: impl Iterator<Item = Vec2>) -> Result<Ground> {
    let mut terrain = Terrain::default();
    if source.is_dir() {
        let folder = TerrainFolder::open(source, map.context("a data folder needs --map ID")?)?;
        for grid in points.map(GridCoord::of).collect::<BTreeSet<_>>() {
            terrain.set(grid, folder.load(grid)?.map(Arc::new));
        }
        return Ok(Ground::Terrain(terrain));
    }
    match MapFile::load(source)? {
        MapFile::Tiles(tiles) => Ok(Ground::Tiles(Arc::new(tiles))),
        MapFile::Terrain(tile) => {
            let unplaced =
                || format!("{}: only a name such as 0004832.map says where a terrain file lies", source.display());
            terrain.set(place_in_name(source).with_context(unplaced)?.1, Some(Arc::new(tile)));
            Ok(Ground::Terrain(terrain))
        }
    }
}
