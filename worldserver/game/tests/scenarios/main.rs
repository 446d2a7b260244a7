//! The rules of a map, run on a fake clock. Each client's view is rebuilt from the bytes that it was sent.

mod creatures;
mod doors;
mod fighting;
mod grids;
mod guarantee;
mod movement;
mod scenario;
mod solid;
mod visibility;
mod world_rows;
