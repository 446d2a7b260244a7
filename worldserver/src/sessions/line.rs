//! What a session still has to do, in order.

use super::SessionKey;
use crate::opcodes::{self, Class};
use crate::world::World;
use gridrealm_game::{Action, CharacterId};
use gridrealm_proto::client_message::Kind;
use std::collections::VecDeque;

/// A later part of something that the session asked for.
type Step = Box<dyn FnOnce(&mut World, SessionKey)>;

pub enum Pending {
    Packet(Kind),
    Action(Action),
    /// Dropped if the session has another character by then.
    ForCharacter(CharacterId, Action),
    /// Gives the view to whichever client has it when this runs, so no reordering can leave it with an old one.
    Attach,
    Step(Step),
}

impl Pending {
    pub fn is_for_map(&self) -> bool {
        match self {
            Self::Packet(packet) => opcodes::rule(packet).class == Class::Map,
            Self::Action(_) | Self::ForCharacter(..) | Self::Attach => true,
            Self::Step(_) => false,
        }
    }
}

#[derive(Default)]
pub struct Line {
    /// Sent back by a map that the character had left. They are older than all the rest.
    returned: VecDeque<Pending>,
    rest: VecDeque<Pending>,
}

impl Line {
    pub fn len(&self) -> usize {
        self.returned.len() + self.rest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn front(&self) -> Option<&Pending> {
        self.returned.front().or(self.rest.front())
    }

    pub fn pop_front(&mut self) -> Option<Pending> {
        self.returned.pop_front().or_else(|| self.rest.pop_front())
    }

    pub fn push_back(&mut self, pending: Pending) {
        self.rest.push_back(pending);
    }

    /// Ahead of all that has not yet been to a map.
    pub fn push_front(&mut self, pending: Pending) {
        self.rest.push_front(pending);
    }

    pub fn take_back(&mut self, action: Action) {
        self.returned.push_back(if let Action::Attach(_) = action { Pending::Attach } else { Pending::Action(action) });
    }

    pub fn retain(&mut self, keep: impl FnMut(&Pending) -> bool) {
        self.rest.retain(keep);
    }
}
