//! One map of the world, as a value. Time and messages go in, frames and messages come out, and nothing
//! here touches a socket, a database, a file or a clock.

mod clock;
mod content;
mod creatures;
mod entities;
mod grids;
mod map;
mod messages;
mod movement;
mod objects;
mod players;
mod visibility;

pub use clock::GameTime;
pub use content::*;
pub use grids::GridCounts;
pub use map::{Map, MapStats, MoveCounts};
pub use messages::*;
pub use players::{Character, CharacterId, Destination, Location, RUN_SPEED, Traveller};
pub use visibility::{ClientId, Delivery, Frames};
