//! A character's way into the world, from map to map, and out again.

use super::{Avatar, Pending, SessionKey};
use crate::maps::MapKey;
use crate::world::World;
use gridrealm_game::{Character, CharacterId, Destination, Input, MapKind, Traveller};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{EnterWorld, LoggedOut, Reason, Refusal, client_message};
use tracing::{error, info};

impl World {
    pub(super) fn enter_world(&mut self, key: SessionKey, enter: EnterWorld) {
        let session = &mut self.sessions.all[key];
        match session.avatar.as_ref().map(|avatar| avatar.id) {
            Some(id) if id == enter.id => self.take_control(key),
            Some(_) => self.leave_then(key, Pending::Packet(client_message::Kind::EnterWorld(enter))),
            None => {
                self.start_playing(key);
                self.load_character(key, enter.id, false);
            }
        }
    }

    fn start_playing(&mut self, key: SessionKey) {
        let session = &mut self.sessions.all[key];
        session.playing = true;
        if let Some(client) = session.client {
            session.details.grace_ends = None;
            self.network.set_in_world(client, true);
        }
    }

    /// Gives the client a fresh view through the character that is already in the world.
    pub(super) fn take_control(&mut self, key: SessionKey) {
        self.start_playing(key);
        self.sessions.all[key].avatar.iter().for_each(|avatar| self.groups.retell(avatar.id));
        self.sessions.all[key].queue.push_front(Pending::Attach);
        self.sessions.woken.push(key);
    }

    fn load_character(&mut self, key: SessionKey, id: CharacterId, was_in_world: bool) {
        let claim = self.store.claim_character(self.sessions.all[key].details.account, id);
        self.defer_for(key, claim, move |world, claimed| match claimed {
            // Kicked or taken over meanwhile.
            _ if !world.sessions.all[key].playing => {}
            Ok(character) => {
                info!(target: "sessions", "{} enters the world", character.name);
                let (name, hidden, epoch) = (character.name.as_str().into(), character.hidden, character.epoch);
                world.sessions.add_avatar(
                    key,
                    Avatar {
                        id,
                        name,
                        hidden,
                        epoch,
                        map: MapKey::default(),
                        is_fighting: false,
                        is_dead: character.state.health == Some(0),
                        has_arrived: false,
                        has_fallen_back: false,
                    },
                );
                world.send_on(Box::new(Traveller::new(character)));
            }
            Err(refusal) => world.return_to_list(key, refusal, was_in_world),
        });
    }

    fn return_to_list(&mut self, key: SessionKey, cause: Refusal, was_in_world: bool) {
        let session = &mut self.sessions.all[key];
        if let (true, Some(client)) = (std::mem::take(&mut session.playing), session.client) {
            self.network.set_in_world(client, false);
            self.refuse(key, cause);
            if was_in_world {
                self.tell(key, Kind::LoggedOut(LoggedOut {}));
            }
        }
    }

    /// Hands a traveller to the map of its next stop.
    pub fn send_on(&mut self, mut traveller: Box<Traveller>) {
        let id = traveller.character.id;
        let Some((key, avatar)) = self.sessions.avatar_mut(id) else { return };
        let mut has_fallen_back = avatar.has_fallen_back;
        let map = loop {
            match traveller.route.front().map(|stop| self.copy_for(key, id, stop)) {
                Some(Ok(map)) => break map,
                Some(Err(cause)) => traveller.skip_destination(&cause),
                None if !std::mem::replace(&mut has_fallen_back, true) => {
                    traveller.route = self.fallbacks(&traveller.character).into()
                }
                None => {
                    error!(target: "maps", "{} has nowhere to stand, not even a start point", traveller.character.name);
                    return self.turn_back(id, "no map that this character could enter is open");
                }
            }
        };
        traveller.route[0].instance = Some(map.instance);
        let team = self.team_in(map.instance, id);
        let session = &mut self.sessions.all[key];
        session
            .avatar
            .iter_mut()
            .for_each(|it| (it.map, it.has_arrived, it.has_fallen_back) = (map, false, has_fallen_back));
        (traveller.client, traveller.gm_level) = (session.viewer(), session.details.level as u8);
        (traveller.group, traveller.team) = (self.groups.of(id), team);
        self.maps.push(map, Input::Arrive(traveller));
    }

    /// For when a route runs out: where the character came into an instance from, its bind point, and the start points.
    fn fallbacks(&self, Character { location, bind, state, .. }: &Character) -> Vec<Destination> {
        let copy = location.filter(|location| location.instance != 0);
        let is_battle =
            |map| self.content.maps.get(&map).is_some_and(|it| matches!(it.layout.kind, MapKind::Battleground(_)));
        let known = [copy.filter(|it| is_battle(it.map)).and(state.before_battle), copy.and(state.return_to), *bind];
        known.into_iter().flatten().map(Destination::from).chain(self.content.start_destinations()).collect()
    }

    /// Ends a journey that cannot go on. The character keeps the place where it was last saved.
    pub fn turn_back(&mut self, character: CharacterId, cause: &str) {
        if let Some((key, _)) = self.sessions.avatar_mut(character) {
            self.drop_avatar(character);
            self.return_to_list(key, Refusal::new(Reason::Unavailable, cause), true);
        }
    }

    pub fn character_arrived(&mut self, character: CharacterId) {
        if let Some((key, avatar)) = self.sessions.avatar_mut(character) {
            (avatar.has_arrived, avatar.has_fallen_back, avatar.is_fighting) = (true, false, false);
            self.sessions.woken.push(key);
        }
    }

    pub(super) fn log_out(&mut self, key: SessionKey) {
        let session = &mut self.sessions.all[key];
        session.playing = false;
        let asker = session.client;
        // If the database is away the save stays in the stream, ahead of any later load.
        let confirm = move |world: &mut World, key| {
            world.defer_for(key, world.store.flush(), move |world, _| {
                if let Some(client) = asker {
                    world.network.set_in_world(client, false);
                    world.network.send(client, Kind::LoggedOut(LoggedOut {}));
                }
            });
        };
        self.leave_then(key, Pending::Step(Box::new(confirm)));
    }

    /// The step that brings a character back from its saved state, if its player still wants it.
    fn reload(id: CharacterId) -> Pending {
        Pending::Step(Box::new(move |world, key| {
            let session = &world.sessions.all[key];
            if session.playing && session.avatar.is_none() {
                world.load_character(key, id, true);
            }
        }))
    }

    /// The map is gone, and with it the characters that were on it or bound for it.
    pub fn reenter_players_of(&mut self, map: MapKey) {
        for id in self.sessions.avatars().filter(|avatar| avatar.map == map).map(|avatar| avatar.id).collect::<Vec<_>>()
        {
            let key = self.sessions.by_character[&id];
            self.drop_avatar(id);
            self.sessions.all[key].queue.push_front(Self::reload(id));
        }
    }

    /// Something else has loaded the character since we did, so what we hold is stale.
    pub fn reload_character(&mut self, id: CharacterId, epoch: u64) {
        error!(target: "sql", "a save of character {id} was rejected: it has been claimed elsewhere");
        if let Some((key, avatar)) = self.sessions.avatar_mut(id).filter(|(_, avatar)| avatar.epoch == epoch) {
            // Once is enough, however many of its saves are rejected.
            avatar.epoch = 0;
            self.leave_then(key, Self::reload(id));
        }
    }
}
