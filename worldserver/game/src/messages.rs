//! All that a map hears and says.

use crate::{
    AuraId, Character, CharacterId, ClientId, Destination, Edition, Frames, GameTime, GridContent, GroupId, Location,
    Spawn, SpawnId, SpellId, Traveller, Value, Variables,
};
use gridrealm_proto::{Cast, Channel, Custom, MemberState, Move, PathRequest, PetCommand, ReviveWay, Train};
use gridrealm_spatial::GridCoord;
use std::sync::Arc;

pub enum Input {
    Action(CharacterId, Action),
    Arrive(Box<Traveller>),
    GridLoaded(Box<GridContent>),
    SpawnsLoaded(Box<GridContent>),
    AddSpawn(Arc<Spawn>),
    SaveAll,
    Reload(Box<Edition>),
}

/// Something done by or to one player.
pub enum Action {
    Move(Move),
    Say(Channel, Box<str>),
    Select(u32),
    Use(u32),
    SendGround,
    SendPath(PathRequest),
    Attack(u32),
    Cast(Cast),
    CancelCast,
    CancelAura(AuraId),
    Train(Train),
    CommandPet(PetCommand),
    Release,
    Revive(ReviveWay),
    Custom(Box<Custom>),
    /// Gives the player's view, afresh, to a client, or takes it away.
    Attach(Option<ClientId>),
    SetGmLevel(u8),
    SetGroup(Option<GroupId>),
    /// The answer to `Output::Earned`, once the save before it is stored.
    ConfirmExperience(u32),
    Travel(Box<Destination>),
    /// Out of an instance, to where the player came from.
    SendBack,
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
    /// Shows the map's saved variables, or sets or removes one.
    Variable(Option<(String, Option<Value>)>),
    /// On the selected unit, or else on the player.
    OnUnit(UnitOrder),
}

pub enum UnitOrder {
    Inspect,
    Damage(u32),
    SetHealth(u32),
    SetPower(u32),
    /// Cast by the player, at once and for nothing.
    Cast(SpellId),
    AddAura(AuraId),
    RemoveAura(AuraId),
    ClearCooldowns,
    /// The rest are for players only.
    Revive,
    AddLevels(i32),
    SetPhases(u32),
    Learn(SpellId),
    Unlearn(SpellId),
    PlayScene(u32),
}

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub outcome: Result<String, String>,
    /// Where the player was when the order came.
    pub location: Location,
}

pub enum Output {
    LoadGrid(GridCoord),
    /// After a reload, for a grid that is loaded.
    LoadSpawns(GridCoord),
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
    /// The saves of one tick belong in one commit, so that a gain is stored together with its cause.
    SaveCharacter(Box<Character>),
    /// `None` when the creature is due again.
    SaveRespawn(SpawnId, Option<GameTime>),
    SaveVariables(Variables),
    /// Experience that the character, in that epoch, has not been told of.
    Earned(CharacterId, u64, u32),
    /// Of a member of a group, when it has changed. A hidden one has none.
    MemberState(CharacterId, Option<MemberState>),
    /// Whether the character is in combat, when that changes.
    Fighting(CharacterId, bool),
    BattleOver,
    ScriptFailed(String),
}

#[derive(Default)]
pub struct Outbox {
    pub messages: Vec<Output>,
    pub frames: Frames,
}
