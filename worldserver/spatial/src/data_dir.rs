//! A data folder: built maps, TrinityCore's `maps`, `vmaps` and `mmaps`, and tile maps, all read in place.

use crate::built::{self, BuiltFile, GridFiles, Manifest, Placement, Shape, Solid};
use crate::collision::{Model, Placed, Scenery, vmaps};
use crate::nav::{NavData, NavTile, mmaps};
use crate::terrain::{self, GridData, Terrain, TerrainTile};
use crate::tiles::{TileLayer, TileMap};
use crate::{FileError, FormatError, GridCoord, Ground, Surface, find_ignoring_case, parse_file};
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

/// Files that are part of a program, by their path in a data folder.
pub type Embedded = &'static [(&'static str, &'static [u8])];

type Parser<T> = fn(&[u8]) -> Result<T, FormatError>;

#[derive(Default)]
pub struct DataDir {
    root: PathBuf,
    embedded: Option<Embedded>,
    /// Each model is in memory once, while any grid or object uses it.
    models: Mutex<BTreeMap<String, Arc<Mutex<Weak<Model>>>>>,
    object_list: Mutex<Option<BTreeMap<u32, String>>>,
}

/// One map of a data folder.
pub struct MapFiles {
    /// For an instance to clone. Terrain has no grid loaded.
    pub ground: Ground,
    data: Arc<DataDir>,
    map: u32,
    grids: Grids,
    _in_use: Option<File>,
}

enum Grids {
    Built(BTreeMap<GridCoord, GridFiles>),
    /// With the models that belong to no one grid.
    TrinityCore(Vec<Placement>),
}

fn unless_missing<T>(result: Result<T, FileError>) -> Result<Option<T>, FileError> {
    match result {
        Err(error) if error.is_missing() => Ok(None),
        other => other.map(Some),
    }
}

impl DataDir {
    pub fn at(root: impl Into<PathBuf>) -> Arc<Self> {
        Arc::new(Self { root: root.into(), ..Self::default() })
    }

    pub fn embedded(files: Embedded) -> Arc<Self> {
        Arc::new(Self { embedded: Some(files), ..Self::default() })
    }

    /// A folder may hold both TrinityCore's `maps` and Crystal's `Maps`; the exact name wins.
    fn path(&self, folder: &str, file: &str) -> PathBuf {
        find_ignoring_case(&self.root, folder).join(file)
    }

    fn parse<T>(
        &self,
        folder: &str,
        file: &str,
        parse: impl FnOnce(&[u8]) -> Result<T, FormatError>,
    ) -> Result<T, FileError> {
        // Names come from files, and must not lead anywhere else.
        if file.contains(['/', '\\']) || file.starts_with("..") {
            return Err(self.fault(folder, "", format!("one of its files names {file:?}, which is outside it")));
        }
        let Some(embedded) = self.embedded else { return parse_file(&self.path(folder, file), parse) };
        let path = Path::new(folder).join(file);
        match embedded.iter().find(|(name, _)| Path::new(name) == path) {
            Some((_, bytes)) => parse(bytes).map_err(|error| FileError::Format(path, error)),
            None => Err(FileError::Io(path, std::io::ErrorKind::NotFound.into())),
        }
    }

    fn fault(&self, folder: &str, file: &str, what: String) -> FileError {
        FileError::Format(self.path(folder, file), FormatError::Invalid(what))
    }

    fn model(&self, folder: &str, file: &str, parse: Parser<Model>) -> Result<Arc<Model>, FileError> {
        let slot = self.models.lock().entry(format!("{folder}/{file}")).or_default().clone();
        // Held while reading, so that two grids that need it at once share it.
        let mut shared = slot.lock();
        let model = shared.upgrade().map_or_else(|| self.parse(folder, file, parse).map(Arc::new), Ok)?;
        *shared = Arc::downgrade(&model);
        Ok(model)
    }

    /// A built one, or else TrinityCore's. `None` if the display id has no model, which is normal.
    pub fn object_model(&self, display: u32) -> Result<Option<Arc<Model>>, FileError> {
        let built = built::object_file(display);
        let (folder, file) = built.rsplit_once('/').unwrap_or_default();
        if let Some(model) = unless_missing(self.model(folder, file, parse_built_model))? {
            return Ok(Some(model));
        }
        let mut list = self.object_list.lock();
        if list.is_none() {
            let read = |file| unless_missing(self.parse("vmaps", file, vmaps::parse_object_list));
            // CMaNGOS uses the second name. TrinityCore leaves a work file of that name beside the first.
            let found =
                read("GameObjectModels.dtree").transpose().or_else(|| read("temp_gameobject_models").transpose());
            *list = Some(found.transpose()?.unwrap_or_default());
        }
        let file = list.as_ref().and_then(|list| list.get(&display));
        file.map(|file| self.model("vmaps", file, vmaps::parse_model)).transpose()
    }

    /// A Mir 2 map, by its path under the folder in any letter case.
    pub fn open_tiles(self: &Arc<Self>, file: &str) -> Result<MapFiles, FileError> {
        let tiles = parse_file(&find_ignoring_case(&self.root, file), TileMap::parse_mir2)?;
        let ground = Surface::Tiles(TileLayer::new(tiles)).into();
        Ok(MapFiles { ground, data: self.clone(), map: 0, grids: Grids::Built(BTreeMap::new()), _in_use: None })
    }

    /// A built map, or else TrinityCore's files of that number.
    pub fn open_map(self: &Arc<Self>, map: u32) -> Result<MapFiles, FileError> {
        let lock = self.embedded.is_none().then(|| File::open(self.path(&built::map_folder(map), built::READERS)));
        let in_use = lock.and_then(Result::ok).filter(|lock| lock.lock_shared().is_ok());
        let manifest =
            self.parse(&built::map_folder(map), built::MANIFEST, |file| Manifest::decode(file)?.into_ground());
        if let Some((ground, grids)) = unless_missing(manifest)? {
            let grids = Grids::Built(grids.into_iter().map(|files| (files.grid, files)).collect());
            return Ok(MapFiles { ground, data: self.clone(), map, grids, _in_use: in_use });
        }
        let everywhere = unless_missing(self.parse("vmaps", &format!("{map:03}.vmtree"), vmaps::parse_index))?;
        let has_index = everywhere.is_some();
        let (ground, grids) =
            (Surface::Terrain(Terrain::default()).into(), Grids::TrinityCore(everywhere.unwrap_or_default()));
        Some(MapFiles { ground, data: self.clone(), map, grids, _in_use: None })
            .filter(|it| has_index || it.listed_grids().next().is_some())
            .ok_or_else(|| {
                let wanted = format!(
                    "{}/{}, maps/{map:03}XXYY.map or vmaps/{map:03}.vmtree",
                    built::map_folder(map),
                    built::MANIFEST
                );
                self.fault("", "", format!("has no files of map {map}, such as {wanted}"))
            })
    }
}

fn parse_built_model(file: &[u8]) -> Result<Model, FormatError> {
    Shape::decode(file)?.to_model()
}

impl MapFiles {
    fn trinitycore_files(&self, grid: GridCoord) -> [(&'static str, String); 3] {
        let (map, GridCoord { x, y }) = (self.map, grid);
        [
            ("maps", terrain::file_name(map, grid)),
            ("vmaps", format!("{map:03}_{y:02}_{x:02}.vmtile")),
            ("mmaps", format!("{map:03}{x:02}{y:02}.mmtile")),
        ]
    }

    fn listed_grids(&self) -> impl Iterator<Item = GridCoord> {
        let folders = ["maps", "vmaps", "mmaps"].map(|folder| self.data.path(folder, ""));
        let has_file = move |&grid: &GridCoord| {
            folders.iter().zip(self.trinitycore_files(grid)).any(|(it, (_, file))| it.join(file).exists())
        };
        GridCoord::all().filter(has_file)
    }

    /// Those that have anything in them.
    pub fn grids(&self) -> Result<BTreeSet<GridCoord>, FileError> {
        match &self.grids {
            Grids::Built(grids) => Ok(grids.keys().copied().collect()),
            Grids::TrinityCore(everywhere) => {
                let placed = self.place("vmaps", everywhere, vmaps::parse_model)?;
                let reached = placed.iter().flat_map(|placed| GridCoord::covering(placed.bounds.footprint()));
                Ok(reached.chain(self.listed_grids()).collect())
            }
        }
    }

    fn place(&self, folder: &str, placements: &[Placement], parse: Parser<Model>) -> Result<Vec<Placed>, FileError> {
        let place = |Placement { file, id, is_prop, to_world }: &Placement| {
            let model = self.data.model(folder, file, parse)?;
            if model.mesh.bounds == crate::Bounds::EMPTY {
                return Ok(None);
            }
            let misplaced =
                || self.data.fault(folder, file, format!("is placed (as number {id}) with a bad position or scale"));
            Placed::new(model, *to_world, *id, *is_prop).map(Some).ok_or_else(misplaced)
        };
        placements.iter().filter_map(|it| place(it).transpose()).collect()
    }

    /// A grid's height field, and the list of its own models. A grid with no files is empty, which is normal.
    pub fn load_field(&self, grid: GridCoord) -> Result<(Option<TerrainTile>, Vec<Placement>), FileError> {
        match &self.grids {
            Grids::Built(grids) => grids.get(&grid).map_or(Ok((None, Vec::new())), |files| {
                self.data.parse(&built::map_folder(self.map), &files.solid, |file| {
                    let Solid { heights, placements } = Solid::decode(file)?;
                    Ok((heights.map(TerrainTile::from_samples).transpose()?, placements))
                })
            }),
            Grids::TrinityCore(_) => {
                let [(maps, terrain), (vmaps, models), _] = self.trinitycore_files(grid);
                let tile = unless_missing(self.data.parse(maps, &terrain, TerrainTile::parse))?;
                Ok((tile, unless_missing(self.data.parse(vmaps, &models, vmaps::parse_tile))?.unwrap_or_default()))
            }
        }
    }

    /// A grid's height field and models, without its navmesh.
    pub fn load_solid(&self, grid: GridCoord) -> Result<GridData, FileError> {
        let (tile, own) = self.load_field(grid)?;
        let placed = match &self.grids {
            Grids::Built(_) => self.place(&built::map_folder(self.map), &own, parse_built_model)?,
            Grids::TrinityCore(everywhere) => {
                let mut placed = self.place("vmaps", everywhere, vmaps::parse_model)?;
                placed.retain(|placed| placed.bounds.footprint().overlaps(grid.bounds().footprint()));
                [placed, self.place("vmaps", &own, vmaps::parse_model)?].concat()
            }
        };
        Ok(GridData { tile, scenery: Scenery::new(placed), nav: None })
    }

    pub fn load_nav(&self, grid: GridCoord) -> Result<Option<Arc<NavTile>>, FileError> {
        let tile = match &self.grids {
            Grids::Built(grids) => {
                let parse = |file| {
                    self.data.parse(&built::map_folder(self.map), file, |it| NavTile::new(&NavData::decode(it)?))
                };
                grids.get(&grid).and_then(|files| files.nav.as_deref()).map(parse).transpose()?
            }
            Grids::TrinityCore(_) => {
                let [.., (folder, file)] = self.trinitycore_files(grid);
                unless_missing(self.data.parse(folder, &file, mmaps::parse_tile))?
            }
        };
        Ok(tile.map(Arc::new))
    }

    /// The ground with these grids loaded in full.
    pub fn load(&self, grids: impl IntoIterator<Item = GridCoord>) -> Result<Ground, FileError> {
        let mut ground = self.ground.clone();
        for grid in grids {
            ground.set_grid(grid, Some(Arc::new(GridData { nav: self.load_nav(grid)?, ..self.load_solid(grid)? })));
        }
        Ok(ground)
    }
}
