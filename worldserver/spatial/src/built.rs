//! The files that `worldtool build` writes. Each is a four-byte tag, a version, a checksum, and a postcard body.
//!
//! A map's folder has one manifest. Its other files are named by a hash and never change, so writing the manifest last
//! replaces the whole map in one step.

use crate::bytes::Cursor;
use crate::collision::{Model, gather_triangles};
use crate::coords::{HALF_MAP, MAX_COORDINATE};
use crate::nav::NavData;
use crate::regions::{Region, Regions};
use crate::terrain::{HeightSamples, Terrain};
use crate::tiles::{Corners, TileKind, TileLayer, TileMap};
use crate::vectors::{FloorPlan, VectorMap};
use crate::{FormatError, GridCoord, Ground, Surface};
use glam::{Vec2, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub use crate::collision::vmaps::Placement;

pub const VERSION: u32 = 1;
pub const MANIFEST: &str = "manifest";
/// A reader of a map holds a shared lock on this file, and no build then deletes the files of earlier builds.
pub const READERS: &str = "readers.lock";

/// Under a data folder.
pub fn map_folder(map: u32) -> String {
    format!("built/{map}")
}

pub fn object_file(display: u32) -> String {
    format!("built/objects/{display}.model")
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub layout: Layout,
    pub regions: Vec<Region>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Layout {
    Terrain {
        grids: Vec<GridFiles>,
        models: Vec<String>,
    },
    Tiles {
        width: u16,
        height: u16,
        /// In column order.
        kinds: Vec<TileKind>,
    },
    Vectors(Vec<FloorPlan>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GridFiles {
    pub grid: GridCoord,
    pub solid: String,
    pub nav: Option<String>,
}

/// One grid's terrain and models.
#[derive(Serialize, Deserialize)]
pub struct Solid {
    pub heights: Option<HeightSamples>,
    pub placements: Vec<Placement>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Shape {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

pub trait BuiltFile: Serialize + DeserializeOwned {
    const TAG: &str;

    fn encode(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("plain data can be encoded");
        [Self::TAG.as_bytes(), &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    fn decode(file: &[u8]) -> Result<Self, FormatError> {
        let mut header = Cursor::new(file, 0, "header");
        header.tag(Self::TAG)?;
        let (version, checksum) = (header.u32()?, header.u32()?);
        if version != VERSION {
            return Err(FormatError::Invalid(format!(
                "is version {version} and this build reads {VERSION}; upgrade Gridrealm, or run its `worldtool build` again"
            )));
        }
        let body = Some(header.rest()).filter(|body| crc32fast::hash(body) == checksum);
        body.and_then(|body| postcard::from_bytes(body).ok())
            .ok_or_else(|| FormatError::Invalid("is cut off or damaged; copy it or run `worldtool build` again".into()))
    }
}

impl BuiltFile for Manifest {
    const TAG: &str = "GRMF";
}

impl BuiltFile for Solid {
    const TAG: &str = "GRSO";
}

impl BuiltFile for Shape {
    const TAG: &str = "GRMO";
}

impl BuiltFile for NavData {
    const TAG: &str = "GRNV";
}

impl Shape {
    pub fn to_model(&self) -> Result<Model, FormatError> {
        Ok(Model::new(&gather_triangles(&self.vertices, &self.triangles)?))
    }
}

impl Manifest {
    /// The files that it needs beside it.
    pub fn files(&self) -> Vec<&String> {
        let Layout::Terrain { grids, models } = &self.layout else { return Vec::new() };
        grids.iter().flat_map(|it| it.nav.iter().chain([&it.solid])).chain(models).collect()
    }

    /// Terrain comes with no grid loaded.
    pub fn into_ground(self) -> Result<(Ground, Vec<GridFiles>), FormatError> {
        let invalid = |what: &str| Err(FormatError::Invalid(what.into()));
        let mut corners = self.regions.iter().flat_map(|region| &region.outlines).flatten();
        if !corners.all(|corner| corner.abs().cmple(Vec2::splat(MAX_COORDINATE)).all()) {
            return invalid("has a region that is off the map");
        }
        let (surface, grids) = match self.layout {
            Layout::Terrain { grids, .. } => (Surface::Terrain(Terrain::default()), grids),
            Layout::Vectors(plans) => (Surface::Vectors(Arc::new(VectorMap::new(plans)?)), Vec::new()),
            Layout::Tiles { width, height, kinds } => {
                if kinds.len() != usize::from(width) * usize::from(height) || f32::from(width.max(height)) > HALF_MAP {
                    return invalid("has a tile map of an impossible size");
                }
                let kind = |x: u16, y: u16| kinds[usize::from(x) * usize::from(height) + usize::from(y)];
                (Surface::Tiles(TileLayer::new(TileMap::from_fn(width, height, Corners::Kept, kind))), Vec::new())
            }
        };
        let mut ground = Ground::from(surface);
        ground.regions = Arc::new(Regions::new(self.regions));
        Ok((ground, grids))
    }
}
