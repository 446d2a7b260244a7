//! The filter: session packets are handled here and map packets passed on, each session's in the order sent.
//!
//! Map packets follow one another into the map's inbox. Anything else waits until the map has handled them,
//! and everything waits while the character is between maps.

use super::{Link, Pending, SessionKey};
use crate::opcodes::{self, State};
use crate::world::World;
use gridrealm_game::{Action, CharacterId, ClientId, Input};
use gridrealm_proto::client_message::Kind;
use gridrealm_proto::{Done, Reason, Refusal, server_message};

/// What one session may have waiting here, and in one tick's inbox. A minute of moves behind a stuck map fits.
const MAX_WAITING: usize = 1024;
const MAX_PER_TICK: u32 = 512;

impl World {
    pub(super) fn receive(&mut self, client: ClientId, packet: Kind) {
        let waiting = match self.sessions.links.get_mut(&client) {
            Some(&mut Link::Session(key)) => {
                self.enqueue(key, Pending::Packet(packet));
                self.sessions.all[key].queue.len()
            }
            Some(Link::Verifying(verifying)) => {
                verifying.early.push(packet);
                verifying.early.len()
            }
            None => return,
        };
        if waiting > MAX_WAITING {
            self.network.close(client, Refusal::new(Reason::Unavailable, "too many of your messages are waiting"));
            self.connection_closed(client);
        }
    }

    pub(super) fn enqueue(&mut self, key: SessionKey, pending: Pending) {
        if self.sessions.all[key].queue.is_empty() && self.may_run(key, pending.is_for_map()) {
            self.run_pending(key, pending);
        } else {
            self.sessions.all[key].queue.push_back(pending);
            self.sessions.woken.push(key);
        }
    }

    /// Has the character leave its map, and then runs `next`, ahead of whatever else is waiting.
    pub(super) fn leave_then(&mut self, key: SessionKey, next: Pending) {
        let session = &mut self.sessions.all[key];
        session.queue.push_front(next);
        session.queue.push_front(Pending::Action(Action::Leave));
        self.sessions.woken.push(key);
    }

    pub fn run_woken_sessions(&mut self) {
        while let Some(key) = self.sessions.woken.pop() {
            while let Some(for_map) =
                self.sessions.all.get(key).and_then(|it| it.queue.front()).map(Pending::is_for_map)
                && self.may_run(key, for_map)
                && let Some(pending) = self.sessions.all[key].queue.pop_front()
            {
                self.run_pending(key, pending);
            }
            self.remove_if_finished(key);
        }
    }

    /// If not, something will wake the session.
    fn may_run(&mut self, key: SessionKey, for_map: bool) -> bool {
        let session = &mut self.sessions.all[key];
        let avatar = session.avatar.as_ref();
        if session.busy || !session.admitted || avatar.is_some_and(|avatar| !avatar.has_arrived) {
            return false;
        }
        if let Some((receipt, count)) = session.in_flight.filter(|&(receipt, _)| !self.maps.has_handled(receipt))
            && !(for_map && avatar.is_some_and(|avatar| avatar.map == receipt.map) && count < MAX_PER_TICK)
        {
            if !std::mem::replace(&mut session.parked, true) {
                self.maps.wake_when_home(receipt.map, key);
            }
            return false;
        }
        true
    }

    fn run_pending(&mut self, key: SessionKey, pending: Pending) {
        let outcome = match pending {
            Pending::Packet(packet) => self.handle_packet(key, packet),
            Pending::Action(action) => return self.send_to_map(key, action),
            Pending::ForCharacter(id, _) if self.sessions.by_character.get(&id) != Some(&key) => return,
            Pending::ForCharacter(_, action) => return self.send_to_map(key, action),
            Pending::Attach => return self.send_to_map(key, Action::Attach(self.sessions.all[key].viewer())),
            Pending::Step(step) => return step(self, key),
        };
        if let Err(refusal) = outcome {
            self.refuse(key, refusal);
        }
    }

    fn handle_packet(&mut self, key: SessionKey, packet: Kind) -> Result<(), Refusal> {
        match (opcodes::rule(&packet).state, self.sessions.all[key].playing) {
            // Moves are often still on their way when the character has left.
            (State::InWorld, false) if matches!(packet, Kind::Move(_)) => return Ok(()),
            (State::InWorld, false) => return Err(Refusal::new(Reason::WrongState, "enter the world first")),
            (State::AtCharacterList, true) => return Err(Refusal::new(Reason::WrongState, "log out first")),
            _ => {}
        }
        let session = &self.sessions.all[key];
        let own = session.avatar.as_ref().map(|avatar| avatar.id);
        match &packet {
            Kind::Logout(_) => session.check_may_leave()?,
            Kind::EnterWorld(enter) if own != Some(enter.id) => session.check_may_leave()?,
            Kind::DeleteCharacter(delete) if own == Some(delete.id) => session.check_may_leave()?,
            _ => {}
        }
        match packet {
            Kind::Move(step) => self.send_to_map(key, Action::Move(step)),
            Kind::Select(select) => self.send_to_map(key, Action::Select(select.entity)),
            Kind::UseObject(object) => self.send_to_map(key, Action::Use(object.entity)),
            Kind::PathRequest(request) => self.send_to_map(key, Action::SendPath(request)),
            Kind::GroundRequest(_) => self.send_to_map(key, Action::SendGround),
            Kind::Attack(attack) => self.send_to_map(key, Action::Attack(attack.entity)),
            Kind::Cast(cast) => self.send_to_map(key, Action::Cast(cast)),
            Kind::CancelCast(_) => self.send_to_map(key, Action::CancelCast),
            Kind::CancelAura(cancel) => self.send_to_map(key, Action::CancelAura(cancel.aura)),
            Kind::Train(train) => self.send_to_map(key, Action::Train(train)),
            Kind::PetCommand(command) => self.send_to_map(key, Action::CommandPet(command)),
            Kind::Release(_) => self.send_to_map(key, Action::Release),
            Kind::Revive(revive) => self.send_to_map(key, Action::Revive(revive.way())),
            Kind::Custom(custom) => self.send_to_map(key, Action::Custom(Box::new(custom))),
            Kind::GroupRequest(request) => self.handle_group_request(key, &request).map(|()| self.confirm(key))?,
            Kind::ResetInstances(_) => self.reset_dungeons(key).map(|()| self.confirm(key))?,
            Kind::QueueForBattle(queue) => self.queue_for_battle(key, queue.map).map(|()| self.confirm(key))?,
            Kind::CatalogRequest(_) => {
                let client = self.sessions.all[key].client;
                client.into_iter().for_each(|it| self.network.send_framed(it, self.content.framed_catalog().into()))
            }
            Kind::Chat(chat) => self.chat(key, chat)?,
            Kind::ListCharacters(_) => self.list_characters(key),
            Kind::CreateCharacter(create) => self.create_character(key, &create)?,
            Kind::DeleteCharacter(delete) => self.delete_character(key, delete),
            Kind::EnterWorld(enter) => self.enter_world(key, enter),
            Kind::Logout(_) => self.log_out(key),
            Kind::Hello(_) | Kind::Ping(_) => unreachable!("the network thread handles these"),
        }
        Ok(())
    }

    fn confirm(&mut self, key: SessionKey) {
        self.tell(key, server_message::Kind::Done(Done {}));
    }

    /// In its turn. Does nothing if the character is not in the world.
    pub fn act_for(&mut self, character: CharacterId, action: Action) {
        if let Some(&key) = self.sessions.by_character.get(&character) {
            self.enqueue(key, Pending::ForCharacter(character, action));
        }
    }

    /// Does nothing unless the session has a character on a map.
    pub fn send_to_map(&mut self, key: SessionKey, action: Action) {
        let session = &mut self.sessions.all[key];
        let Some(avatar) = session.avatar.as_ref().filter(|avatar| avatar.has_arrived) else { return };
        let receipt = self.maps.push(avatar.map, Input::Action(avatar.id, action));
        let earlier = session.in_flight.filter(|(earlier, _)| *earlier == receipt).map_or(0, |(_, count)| count);
        session.in_flight = Some((receipt, earlier + 1));
    }

    /// The character had left that map, so the action goes back in line.
    pub fn action_returned(&mut self, character: CharacterId, action: Action) {
        if let Action::Order(number, _) = action {
            return self.order_missed(number);
        }
        if let Action::SendBack = action {
            return;
        }
        let Some(&key) = self.sessions.by_character.get(&character) else { return };
        self.sessions.all[key].queue.take_back(action);
        self.sessions.woken.push(key);
    }
}
