//! Turns a team's own art into map files: scenes and a height map into terrain, collision and a navmesh, and a Tiled
//! map into tiles or vector layers.

mod height_map;
pub mod movingai;
mod navmesh;
mod options;
mod output;
mod scene;
mod terrain;
pub mod tiled;

pub use options::{Agent, Options, UpAxis};

use anyhow::{Context, Result, bail, ensure};
use gridrealm_spatial::built::{self, BuiltFile, Manifest};
use height_map::HeightMap;
use output::Output;
use scene::Level;
use std::path::{Path, PathBuf};

/// Told how many steps are done, and of how many. It may be called from any thread.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

#[derive(Debug, Default)]
pub struct Report {
    /// What the map is, in a few words.
    pub summary: String,
    pub files_written: usize,
    pub files_kept: usize,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SourceKind {
    Obj,
    Gltf,
    HeightMap,
    Tiled,
    MovingAi,
}

impl SourceKind {
    /// By its ending. `.map` is also Mir 2's and TrinityCore's, so for that the file's start is read.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "obj" => Self::Obj,
            "gltf" | "glb" => Self::Gltf,
            "png" => Self::HeightMap,
            "tmx" => Self::Tiled,
            "map" if movingai::is_one(path) => Self::MovingAi,
            _ => return None,
        })
    }

    pub fn is_scene(self) -> bool {
        matches!(self, Self::Obj | Self::Gltf)
    }
}

fn named<T>(path: &Path, result: Result<T>) -> Result<T> {
    result.with_context(|| path.display().to_string())
}

fn read_text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&gridrealm_spatial::read_file(path)?).0.into_owned())
}

fn kind_of(path: &Path) -> Result<SourceKind> {
    let hint = "a source is a scene (.gltf, .glb, .obj), a height map (.png), or a Tiled map saved as .tmx";
    named(path, SourceKind::of(path).context(hint))
}

/// Builds map `map` under a data folder. If it fails, the map that was there stays whole.
pub fn build_map(
    sources: &[PathBuf],
    data_dir: &Path,
    map: u32,
    options: &Options,
    progress: Progress,
) -> Result<Report> {
    options.check()?;
    let (mut level, mut heights, mut flat) = (Level::default(), None, None);
    for path in sources {
        match kind_of(path)? {
            SourceKind::Obj | SourceKind::Gltf => level.add(path, options)?,
            SourceKind::HeightMap if heights.is_some() => bail!("{}: a map has one height map", path.display()),
            SourceKind::HeightMap => heights = Some(HeightMap::load(path, options)?),
            _ if sources.len() > 1 => bail!("{}: a 2D map is built alone, with no other source", path.display()),
            SourceKind::Tiled => {
                let map = tiled::Map::load(path)?;
                level.warnings.extend(
                    map.unknown_classes()
                        .map(|it| format!("{}: objects of these classes were ignored: {it}", path.display())),
                );
                flat = Some((path, named(path, map.to_manifest(options))?));
            }
            SourceKind::MovingAi => flat = Some((path, movingai::load(path)?)),
        }
    }
    let has_ground = flat.is_some() || heights.is_some() || level.has_models();
    ensure!(
        has_ground,
        "{}: has nothing to stand on, only regions",
        sources.first().context("no source was given")?.display()
    );
    let folder = data_dir.join(built::map_folder(map));
    let (output, (manifest, size)) = match flat {
        Some((path, manifest)) => {
            // As the server will, so that no fault waits until then.
            named(path, manifest.clone().into_ground().map_err(Into::into))?;
            (Output::open(folder)?, (manifest, String::new()))
        }
        None => {
            let output = Output::open(folder)?;
            let built = terrain::build(&mut level, heights.as_ref(), options, &output, progress)?;
            (output, built)
        }
    };
    let (files_written, files_kept) = output.finish(&manifest)?;
    Ok(Report { summary: summarise(&manifest) + &size, files_written, files_kept, warnings: level.warnings })
}

fn summarise(manifest: &Manifest) -> String {
    let layout = match &manifest.layout {
        built::Layout::Terrain { grids, models } => {
            format!("terrain, grids: {}, models: {}", grids.len(), models.len())
        }
        built::Layout::Tiles { width, height, .. } => format!("tiles, {width} x {height}"),
        built::Layout::Vectors(floors) => format!("vector layers, floors: {}", floors.len()),
    };
    format!("{layout}, regions: {}", manifest.regions.len())
}

/// Its size in pixels, and its darkest and lightest value, from 0 to 65535.
pub fn describe_height_map(path: &Path) -> Result<([u32; 2], [u16; 2])> {
    HeightMap::load(path, &Options { pixel_size: 1.0, ..Options::default() }).map(|map| map.describe())
}

/// All that is solid in a scene, in the server's coordinates at the default options.
pub fn read_scene(path: &Path) -> Result<built::Shape> {
    let mut level = Level::default();
    level.add(path, &Options::default())?;
    Ok(level.merged())
}

/// Builds the model of the game objects that have this display id.
pub fn build_object(sources: &[PathBuf], data_dir: &Path, display: u32, options: &Options) -> Result<Report> {
    options.check()?;
    let mut level = Level::default();
    for path in sources {
        ensure!(kind_of(path)?.is_scene(), "{}: an object's model comes from a glTF or OBJ scene", path.display());
        level.add(path, options)?;
    }
    let shape = level.merged();
    ensure!(!shape.triangles.is_empty(), "the scene has only regions, and no model");
    output::write_atomically(&data_dir.join(built::object_file(display)), &shape.encode())?;
    let summary = format!("a model, triangles: {}", shape.triangles.len());
    Ok(Report { summary, files_written: 1, files_kept: 0, warnings: level.warnings })
}
