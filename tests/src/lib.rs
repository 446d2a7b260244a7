//! Runs the real binaries in a temporary folder, for the end-to-end tests and the benchmarks.

pub mod map_files;
mod process;
mod realm;
pub mod scenes;

pub use process::{Process, binary, eventually};
pub use realm::{PASSWORD, Realm, Site};
