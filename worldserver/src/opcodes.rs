//! The one table of client messages: where each is handled, when it is allowed, and how often.

use gridrealm_proto::client_message::Kind;
use gridrealm_proto::{Channel, Chat};
use gridrealm_shared::rate::Rate;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    /// On its network thread.
    Connection,
    /// On the main loop.
    Session,
    /// On the player's map.
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    BeforeHello,
    AfterHello,
    AtCharacterList,
    InWorld,
}

/// Messages that share an allowance. A connection that passes one is closed.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    Moves,
    Pings,
    Characters,
    Chat,
    Selections,
    Paths,
    Actions,
    Social,
    Custom,
    Ground,
}

impl Limit {
    pub const COUNT: usize = Self::Ground as usize + 1;

    pub fn rate(self) -> Rate {
        const RATES: [Rate; Limit::COUNT] = [
            Rate::per_second(80, 400),
            Rate::per_second(10, 50),
            Rate::per_second(4, 40),
            Rate::per_second(20, 200),
            Rate::per_second(20, 100),
            Rate::per_second(10, 50),
            Rate::per_second(30, 150),
            Rate::per_second(5, 50),
            Rate::per_second(20, 100),
            Rate::per_second(4, 20),
        ];
        RATES[self as usize]
    }
}

pub struct Rule {
    pub class: Class,
    pub state: State,
    pub limit: Limit,
}

pub fn rule(message: &Kind) -> Rule {
    use {Class::*, State::*};
    let (class, state, limit) = match message {
        Kind::Move(_) => (Map, InWorld, Limit::Moves),
        Kind::Select(_) | Kind::UseObject(_) => (Map, InWorld, Limit::Selections),
        Kind::PathRequest(_) => (Map, InWorld, Limit::Paths),
        Kind::GroundRequest(_) => (Map, InWorld, Limit::Ground),
        Kind::Attack(_)
        | Kind::Cast(_)
        | Kind::CancelCast(_)
        | Kind::CancelAura(_)
        | Kind::Train(_)
        | Kind::PetCommand(_)
        | Kind::Release(_)
        | Kind::Revive(_) => (Map, InWorld, Limit::Actions),
        Kind::Custom(_) => (Map, InWorld, Limit::Custom),
        Kind::GroupRequest(_) | Kind::ResetInstances(_) | Kind::QueueForBattle(_) => (Session, InWorld, Limit::Social),
        Kind::CatalogRequest(_) => (Session, AfterHello, Limit::Characters),
        Kind::Chat(chat) if is_speech(chat) => (Map, InWorld, Limit::Chat),
        Kind::Chat(_) => (Session, InWorld, Limit::Chat),
        Kind::Logout(_) => (Session, InWorld, Limit::Characters),
        Kind::ListCharacters(_) | Kind::CreateCharacter(_) | Kind::DeleteCharacter(_) | Kind::EnterWorld(_) => {
            (Session, AtCharacterList, Limit::Characters)
        }
        Kind::Hello(_) => (Connection, BeforeHello, Limit::Characters),
        Kind::Ping(_) => (Connection, AfterHello, Limit::Pings),
    };
    Rule { class, state, limit }
}

/// The command in a chat message, without its dot. On any channel, so that a slip cannot broadcast a password.
pub fn command_in(chat: &Chat) -> Option<&str> {
    chat.text.trim_start().strip_prefix('.').filter(|line| line.starts_with(char::is_alphabetic))
}

fn is_speech(chat: &Chat) -> bool {
    matches!(chat.channel(), Channel::Say | Channel::Yell) && command_in(chat).is_none()
}
