//! Opens what the user names: a map in a data folder, one map file, or a source that is built on the spot.

use crate::build::BuildOptions;
use anyhow::{Context, Result, bail};
use glam::Affine3A;
use gridrealm_builder::SourceKind;
use gridrealm_spatial::terrain::{GridData, Terrain, TerrainTile, parse_file_name};
use gridrealm_spatial::tiles::{TileLayer, TileMap};
use gridrealm_spatial::{DataDir, GridCoord, Ground, MapFiles, Surface, parse_file};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::TempDir;

#[derive(clap::Args)]
pub struct SourceOptions {
    /// A data folder, a terrain file, a Mir 2 or Moving AI map, or anything that `build` takes
    pub source: PathBuf,
    /// Which map of a data folder
    #[arg(long, value_name = "ID")]
    pub map: Option<u32>,
    #[command(flatten)]
    build: BuildOptions,
}

pub enum MapFile {
    Terrain(TerrainTile),
    Tiles(TileMap),
}

impl MapFile {
    /// Both kinds end in `.map`, and only terrain has a signature.
    pub fn load(path: &Path) -> Result<Self> {
        Ok(parse_file(path, |file| match file.starts_with(TerrainTile::MAGIC.as_bytes()) {
            true => TerrainTile::parse(file).map(Self::Terrain),
            false => TileMap::parse_mir2(file).map(Self::Tiles),
        })?)
    }
}

pub fn place_in_name(path: &Path) -> Option<(u32, GridCoord)> {
    parse_file_name(&path.file_name()?.to_str()?.to_lowercase())
}

pub struct Source {
    /// A folder's grids are closed until `load`.
    pub ground: Ground,
    /// For a scene, from its own coordinates.
    pub to_world: Option<Affine3A>,
    files: Option<MapFiles>,
    needs_nav: bool,
    _built_in: Option<TempDir>,
}

impl Source {
    pub fn open(SourceOptions { source: path, map, build }: &SourceOptions, needs_nav: bool) -> Result<Self> {
        let (mut to_world, mut built_in) = (None, None);
        let files = match SourceKind::of(path) {
            _ if path.is_dir() => DataDir::at(path).open_map(map.context("a data folder needs --map ID")?)?,
            Some(kind) => {
                let (mut options, folder) = (build.to_options(), built_in.insert(TempDir::new()?).path());
                options.agent = options.agent.filter(|_| needs_nav);
                to_world = kind.is_scene().then(|| options.to_world());
                gridrealm_builder::build_map(std::slice::from_ref(path), folder, 0, &options, &|_, _| ())?;
                DataDir::at(folder).open_map(0)?
            }
            None => return Ok(Self { ground: one_file(path)?, to_world, files: None, needs_nav, _built_in: None }),
        };
        Ok(Self { ground: files.ground.clone(), to_world, files: Some(files), needs_nav, _built_in: built_in })
    }

    pub fn load(&mut self, grids: impl Iterator<Item = GridCoord>) -> Result<()> {
        let Some(files) = self.files.as_ref().filter(|_| self.ground.terrain().is_some()) else { return Ok(()) };
        for grid in grids.collect::<BTreeSet<_>>() {
            let nav = if self.needs_nav { files.load_nav(grid)? } else { None };
            self.ground.set_grid(grid, Some(Arc::new(GridData { nav, ..files.load_solid(grid)? })));
        }
        Ok(())
    }

    /// Those that `load` would find anything in.
    pub fn grids(&self) -> Result<BTreeSet<GridCoord>> {
        Ok(self.files.as_ref().map(MapFiles::grids).transpose()?.unwrap_or_default())
    }
}

fn one_file(path: &Path) -> Result<Ground> {
    if path.exists() && path.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("map")) {
        bail!("{}: a source is a data folder, or a .map, .gltf, .glb, .obj, .png or .tmx file", path.display());
    }
    let tile = match MapFile::load(path)? {
        MapFile::Tiles(tiles) => return Ok(Surface::Tiles(TileLayer::new(tiles)).into()),
        MapFile::Terrain(tile) => Some(tile),
    };
    let unplaced = || format!("{}: only a name such as 0004832.map says where a terrain file lies", path.display());
    let (mut terrain, empty) = (Terrain::default(), Arc::new(GridData::default()));
    GridCoord::all().for_each(|grid| terrain.set(grid, Some(empty.clone())));
    terrain
        .set(place_in_name(path).with_context(unplaced)?.1, Some(Arc::new(GridData { tile, ..GridData::default() })));
    Ok(Surface::Terrain(terrain).into())
}
