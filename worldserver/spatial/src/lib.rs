//! Geometry: coordinates, the kinds of ground, collision, paths, and the readers of their files.

pub mod bounds;
pub mod built;
mod bytes;
pub mod collision;
pub mod coords;
mod corners;
mod data_dir;
mod files;
mod ground;
pub mod nav;
mod path;
mod quadtree;
pub mod regions;
pub mod terrain;
pub mod tiles;
pub mod vectors;

pub use bounds::{Bounds, Ray, Rect};
pub use bytes::FormatError;
pub use coords::{CellCoord, GridCoord};
pub use data_dir::{DataDir, Embedded, MapFiles};
pub use files::{FileError, find_ignoring_case, parse_file, read_file};
pub use ground::{Course, Ground, STEP_HEIGHT, Surface};
pub use path::{Outcome, Path, Search};
pub use quadtree::Quadtree;
