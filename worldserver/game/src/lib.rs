//! One map of the world, as a value. Time and messages go in, frames and messages come out, and nothing
//! here touches a socket, a database, a file or a clock.

mod agenda;
mod battle;
mod clock;
mod combat;
mod content;
mod creatures;
mod entities;
mod grids;
mod map;
mod messages;
mod movement;
mod objects;
mod players;
mod scripts;
mod spells;
mod units;
mod variables;
mod visibility;

pub use clock::{GameTime, millis};
pub use content::*;
pub use grids::GridCounts;
pub use map::{CombatCounts, Map, MapStats, MoveCounts};
pub use messages::*;
pub use players::{
    Character, CharacterId, CharacterState, Destination, GroupId, Location, NO_FOOTING, RUN_SPEED, SavedAura, SavedPet,
    Traveller,
};
pub use scripts::{ScriptLimits, Scripts};
pub use variables::{Value, Variables};
pub use visibility::{ClientId, Delivery, Frames};
