//! Players: what their sessions ask for, and when they are saved.

mod character;
mod chat;
mod orders;
mod travel;

pub use character::{Character, CharacterId, Destination, Location, RUN_SPEED, Traveller};

use crate::entities::Key;
use crate::movement::{Budget, Footing};
use crate::{Action, GameTime, Map, Outbox, Output};
use gridrealm_spatial::Course;
use gridrealm_spatial::regions::Whereabouts;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Above the feet, in yards.
pub(crate) const EYE_HEIGHT: f32 = 1.6;

pub(crate) struct Player {
    pub budget: Budget,
    pub footing: Footing,
    pub course: Course,
    /// As its client was last told.
    pub whereabouts: Whereabouts,
    pub move_epoch: u32,
    pub gm_level: u8,
    pub selection: Option<Key>,
    save_at: GameTime,
    /// Its `location` is brought up to date at each save.
    pub character: Box<Character>,
}

impl Player {
    /// The least GM level that may see this player.
    pub fn audience(&self) -> u8 {
        if self.character.hidden { self.gm_level } else { 0 }
    }

    pub fn next_move_epoch(&mut self) -> u32 {
        self.move_epoch = self.move_epoch.wrapping_add(1);
        self.move_epoch
    }
}

#[derive(Default)]
pub(crate) struct Players {
    by_character: FxHashMap<CharacterId, Key>,
    saves: BTreeSet<(GameTime, Key)>,
    /// At least those who are in the air with nothing to hold them.
    pub airborne: BTreeSet<Key>,
    /// Waiting for the grid that they are bound for, each until a time.
    travellers: Vec<(Traveller, GameTime)>,
}

impl Players {
    pub fn count(&self) -> usize {
        self.by_character.len()
    }

    pub fn bookkeeping(&self) -> usize {
        self.saves.len() + self.airborne.len() + self.travellers.len()
    }
}

impl Map {
    pub(crate) fn act(&mut self, character: CharacterId, action: Action, out: &mut Outbox) {
        let Some(&key) = self.players.by_character.get(&character) else {
            return out.messages.push(Output::Returned(character, action));
        };
        match action {
            Action::Move(step) => self.handle_move(key, &step, out),
            Action::Say(channel, text) => self.say(key, channel, text.into()),
            Action::Select(id) => self.select(key, id),
            Action::Use(id) => self.use_object(key, id),
            Action::SendGround => self.send_ground(key),
            Action::SendPath(request) => self.send_path(key, request),
            Action::Attach(client) => self.attach(key, client),
            Action::SetGmLevel(level) => self.change_sight(key, |player| player.gm_level = level),
            Action::Leave => {
                self.remove_player(key, out);
                out.messages.push(Output::Left(character));
            }
            Action::Order(number, order) => {
                let answer = self.obey(key, *order, out);
                out.messages.push(Output::Answer(number, Box::new(answer)));
            }
        }
    }

    fn select(&mut self, key: Key, id: u32) {
        let target = self.entities.by_id(id).filter(|&target| self.visibility.sees(key, target));
        self.entities.player_mut(key).0.selection = target;
    }

    /// Changes who may see the player, or what the player may see.
    fn change_sight(&mut self, key: Key, change: impl FnOnce(&mut Player)) {
        let (player, _) = self.entities.player_mut(key);
        change(player);
        self.visibility.set_audience(key, player.audience(), player.gm_level);
    }

    fn location_of(&self, key: Key) -> Location {
        Location { map: self.id, point: self.resting_place(key), facing: self.entities.all[key].pose.facing }
    }

    fn save(&mut self, key: Key, out: &mut Outbox) {
        let location = self.location_of(key);
        let (player, _) = self.entities.player_mut(key);
        player.character.location = Some(location);
        out.messages.push(Output::SaveCharacter(player.character.clone()));
    }

    pub(crate) fn save_all(&mut self, out: &mut Outbox) {
        for key in self.players.by_character.values().copied().collect::<Vec<_>>() {
            self.save(key, out);
        }
    }

    pub(crate) fn queue_saves(&mut self, out: &mut Outbox) {
        while let Some(&(_, key)) = self.players.saves.first().filter(|(due, _)| *due <= self.now) {
            self.players.saves.pop_first();
            self.schedule_save(key, self.now + self.rules.save_interval);
            self.save(key, out);
        }
    }

    fn schedule_save(&mut self, key: Key, at: GameTime) {
        self.entities.player_mut(key).0.save_at = at;
        self.players.saves.insert((at, key));
    }
}
