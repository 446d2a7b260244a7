//! All that a map hears and says.

use crate::{
    Character, CharacterId, ClientId, Destination, Frames, GameTime, GridContent, Location, Spawn, SpawnId, Traveller,
};
use gridrealm_proto::{Channel, Move, PathRequest};
use gridrealm_spatial::GridCoord;

pub enum Input {
    Action(CharacterId, Action),
    Arrive(Box<Traveller>),
    GridLoaded(Box<GridContent>),
    AddSpawn(Box<Spawn>),
    SaveAll,
}

/// Something done by or to one player.
pub enum Action {
    Move(Move),
    Say(Channel, Box<str>),
    Select(u32),
    Use(u32),
    SendGround,
    SendPath(PathRequest),
    /// Gives the player's view, afresh, to a client, or takes it away.
    Attach(Option<ClientId>),
    SetGmLevel(u8),
    Leave,
    /// Answered by `Output::Answer` with the same number.
    Order(u64, Box<Order>),
}

/// The part of a command that runs on a map.
pub enum Order {
    Locate,
    Describe,
    Teleport(Destination),
    SetHidden(bool),
    /// A multiple of the running speed.
    SetSpeed(f32),
    SetCanFly(bool),
    LookAtSelected,
    KillSelected,
    /// The selected corpse, or else every dead creature in sight.
    Respawn,
}

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub outcome: Result<String, String>,
    /// Where the player was when the order came.
    pub location: Location,
}

pub enum Output {
    LoadGrid(GridCoord),
    Arrived(CharacterId),
    /// The grid that the character was bound for did not load in time, and it has nowhere to go back to.
    Stranded(CharacterId),
    /// The character is no longer here and wants to go on along its route, which may be used up.
    Departed(Box<Traveller>),
    /// The answer to `Action::Leave`. Its last save comes before it.
    Left(CharacterId),
    /// An action for a character that is not here.
    Returned(CharacterId, Action),
    Answer(u64, Box<Answer>),
    SaveCharacter(Box<Character>),
    /// `None` when the creature is due again.
    SaveRespawn(SpawnId, Option<GameTime>),
}

#[derive(Default)]
pub struct Outbox {
    pub messages: Vec<Output>,
    pub frames: Frames,
}
