//! Sessions: one for each account that is logged in. A session outlives its connection for a grace period.

mod admission;
mod characters;
mod chat;
mod gains;
mod inbox;
mod line;
mod login;
mod standing;
mod travel;

use crate::maps::{MapKey, Receipt};
use crate::network::NetworkEvent;
use crate::world::World;
use gridrealm_game::{Character, CharacterId, ClientId};
use gridrealm_proto::{Reason, Refusal, client_message, server_message};
use gridrealm_shared::accounts::Level;
use gridrealm_shared::names;
use gridrealm_shared::rate::Bucket;
use line::{Line, Pending};
use rustc_hash::FxHashMap;
use slotmap::SlotMap;
use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;
use std::time::Instant;

slotmap::new_key_type! {
    pub struct SessionKey;
}

pub struct Session {
    pub client: Option<ClientId>,
    /// False while it waits in the login queue.
    admitted: bool,
    pub avatar: Option<Avatar>,
    /// Whether the client has entered the world. After a takeover the avatar is there and this is false.
    playing: bool,
    /// While set, nothing more of its queue runs.
    busy: bool,
    queue: Line,
    /// The tick that handles the last input sent to a map, and how many were sent for that tick.
    in_flight: Option<(Receipt, u32)>,
    /// Whether a map will wake it.
    parked: bool,
    pub details: Box<Details>,
}

impl Session {
    /// The client that should get the character's view.
    fn viewer(&self) -> Option<ClientId> {
        self.client.filter(|_| self.playing)
    }

    /// Leaving the world must be no way out of a fight.
    fn check_may_leave(&self) -> Result<(), Refusal> {
        let fighter = self.avatar.as_ref().filter(|avatar| avatar.is_fighting && self.details.level == Level::Player);
        fighter.map_or(Ok(()), |avatar| Err(Refusal::not_allowed(format!("{} is in combat", avatar.name))))
    }

    /// Whether one of that level may know that this player is here.
    pub fn is_known_to(&self, seeker: Level) -> bool {
        self.avatar.as_ref().is_some_and(|avatar| !avatar.hidden || seeker >= self.details.level)
    }
}

/// What the handling of a move does not need.
pub struct Details {
    pub account: i64,
    pub account_name: String,
    pub level: Level,
    password_hash: String,
    /// When those two were read.
    as_of: Instant,
    pub muted_until: i64,
    pub address: IpAddr,
    /// A fingerprint. `None` once the session may not be resumed.
    resume: Option<String>,
    grace_ends: Option<Instant>,
    told_place: usize,
    speech: Bucket,
    pub password_tries: Bucket,
}

/// The session's character, from its loading until it has left its map.
pub struct Avatar {
    pub id: CharacterId,
    pub map: MapKey,
    /// False while it is on its way to `map`.
    pub has_arrived: bool,
    /// Whether its route already ends with the bind and start points.
    has_fallen_back: bool,
    pub hidden: bool,
    pub is_fighting: bool,
    pub is_dead: bool,
    epoch: u64,
    pub name: Box<str>,
}

/// A connection whose Hello is being checked.
struct Verifying {
    /// The packets that came meanwhile.
    early: Vec<client_message::Kind>,
    check: tokio::task::AbortHandle,
}

enum Link {
    Verifying(Box<Verifying>),
    Session(SessionKey),
}

#[derive(Default)]
pub struct Sessions {
    pub all: SlotMap<SessionKey, Session>,
    links: FxHashMap<ClientId, Link>,
    by_account: FxHashMap<i64, SessionKey>,
    by_character: FxHashMap<CharacterId, SessionKey>,
    by_name: HashMap<String, SessionKey>,
    by_resume: HashMap<String, SessionKey>,
    login_queue: VecDeque<SessionKey>,
    /// In order of time. An entry counts only if the session still has that `grace_ends`.
    grace_periods: VecDeque<(Instant, SessionKey)>,
    woken: Vec<SessionKey>,
    gains: gains::Gains,
}

impl Sessions {
    pub fn keys(&self) -> Vec<SessionKey> {
        self.all.keys().collect()
    }

    pub fn admitted(&self) -> usize {
        self.all.len() - self.queued()
    }

    pub fn queued(&self) -> usize {
        self.login_queue.len()
    }

    pub fn avatars(&self) -> impl Iterator<Item = &Avatar> {
        self.all.values().filter_map(|session| session.avatar.as_ref())
    }

    /// The map of each character that is on one.
    pub fn on_maps(&self) -> impl Iterator<Item = MapKey> {
        self.avatars().filter(|avatar| avatar.has_arrived).map(|avatar| avatar.map)
    }

    /// The character of that name, if it is in the world and one of level `seeker` may know so.
    pub fn find(&self, name: &str, seeker: Level) -> Option<(SessionKey, &Avatar)> {
        let key = *self.by_name.get(&names::key(name))?;
        let session = &self.all[key];
        Some(key).zip(session.avatar.as_ref()).filter(|_| session.is_known_to(seeker))
    }

    fn add_avatar(&mut self, key: SessionKey, avatar: Avatar) {
        self.by_character.insert(avatar.id, key);
        self.by_name.insert(names::key(&avatar.name), key);
        self.all[key].avatar = Some(avatar);
    }

    pub fn avatar(&self, character: CharacterId) -> Option<&Avatar> {
        self.all[*self.by_character.get(&character)?].avatar.as_ref()
    }

    fn avatar_mut(&mut self, character: CharacterId) -> Option<(SessionKey, &mut Avatar)> {
        let key = *self.by_character.get(&character)?;
        Some((key, self.all[key].avatar.as_mut()?))
    }

    fn remove_avatar(&mut self, character: CharacterId) {
        let Some(key) = self.by_character.remove(&character) else { return };
        if let Some(avatar) = self.all[key].avatar.take() {
            self.by_name.remove(&names::key(&avatar.name));
        }
        self.woken.push(key);
    }

    pub fn note_saved(&mut self, character: &Character) {
        if let Some((_, avatar)) = self.avatar_mut(character.id) {
            (avatar.hidden, avatar.is_dead) = (character.hidden, character.state.health == Some(0));
        }
    }

    pub fn note_fighting(&mut self, character: CharacterId, is_fighting: bool) {
        if let Some((_, avatar)) = self.avatar_mut(character) {
            avatar.is_fighting = is_fighting;
        }
    }

    pub fn unpark(&mut self, keys: Vec<SessionKey>) {
        for key in keys {
            if let Some(session) = self.all.get_mut(key) {
                session.parked = false;
                self.woken.push(key);
            }
        }
    }

    /// A busy session runs nothing more, and is not removed, until `release`.
    pub fn hold(&mut self, key: SessionKey) {
        self.all[key].busy = true;
    }

    pub fn release(&mut self, key: SessionKey) {
        self.all[key].busy = false;
        self.woken.push(key);
    }
}

impl World {
    pub fn handle_network_event(&mut self, client: ClientId, event: NetworkEvent) {
        match event {
            NetworkEvent::Packet(packet) => self.receive(client, packet),
            NetworkEvent::Hello(hello) => self.hello(client, hello.0, hello.1),
            NetworkEvent::Closed => self.connection_closed(client),
        }
    }

    pub fn drop_avatar(&mut self, character: CharacterId) {
        self.sessions.remove_avatar(character);
        self.groups.note_state(character, None);
    }

    /// Its id and name.
    pub fn character_of(&self, key: SessionKey) -> Result<(CharacterId, String), Refusal> {
        let avatar = self.sessions.all[key].avatar.as_ref();
        avatar
            .map(|it| (it.id, it.name.to_string()))
            .ok_or_else(|| Refusal::new(Reason::WrongState, "enter the world first"))
    }

    /// Does nothing unless a client is playing it.
    pub fn tell_character(&mut self, character: CharacterId, message: server_message::Kind) {
        if let Some(client) =
            self.sessions.by_character.get(&character).and_then(|&key| self.sessions.all[key].viewer())
        {
            self.network.send(client, message);
        }
    }

    pub fn tell(&mut self, key: SessionKey, message: server_message::Kind) {
        if let Some(client) = self.sessions.all[key].client {
            self.network.send(client, message);
        }
    }

    fn refuse(&mut self, key: SessionKey, refusal: Refusal) {
        self.tell(key, server_message::Kind::Refusal(refusal));
    }

    /// Holds the session's later packets back until `work` and `then` are done.
    fn defer_for<T: Send + 'static>(
        &mut self,
        key: SessionKey,
        work: impl Future<Output = T> + Send + 'static,
        then: impl FnOnce(&mut World, T) + Send + 'static,
    ) {
        self.sessions.hold(key);
        self.defer(work, move |world, result| {
            world.sessions.release(key);
            then(world, result);
        });
    }
}
