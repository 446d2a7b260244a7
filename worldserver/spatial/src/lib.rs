//! Geometry: coordinates, the kinds of ground, and the readers of their files.

mod bytes;
pub mod coords;
mod files;
mod ground;
pub mod terrain;
pub mod tiles;

pub use bytes::FormatError;
pub use coords::{CellCoord, GridCoord};
pub use files::{FileError, find_ignoring_case};
pub use ground::{Footing, Ground};
