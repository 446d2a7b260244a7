//! Players, and what their sessions ask for.

mod character;
mod chat;
mod death;
mod orders;
mod party;
mod rounds;
mod saving;
mod scenes;
mod sheet;
mod travel;
mod unit_orders;

pub use character::*;
pub use travel::NO_FOOTING;

use crate::agenda::Appointment;
use crate::entities::Key;
use crate::movement::{Budget, Footing};
use crate::scripts::{Argument, Hook};
use crate::{Action, GameTime, Map, Output, Pvp, Variables};
use death::Offer;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Custom, MemberState, Reason, Refusal};
use gridrealm_spatial::Course;
use gridrealm_spatial::regions::Whereabouts;
use rounds::Rounds;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Above the feet, in yards.
pub(crate) const EYE_HEIGHT: f32 = 1.6;

pub(crate) struct Player {
    pub budget: Budget,
    pub footing: Footing,
    pub course: Course,
    pub whereabouts: Whereabouts,
    pub pvp: Pvp,
    pub move_epoch: u32,
    pub base_speed: f32,
    pub is_held: bool,
    pub is_ghost: bool,
    pub gm_level: u8,
    pub team: u8,
    pub class: u32,
    pub group: Option<GroupId>,
    pub selection: Option<Key>,
    pub pet: Option<Key>,
    pub minions: Vec<Key>,
    /// Its viewpoint, and the end of that.
    pub far_sight: Option<Box<(Key, Appointment)>>,
    offer: Option<Box<Offer>>,
    /// As its group was last told.
    reported: Option<Box<MemberState>>,
    scene_number: u32,
    save_at: GameTime,
    /// What its unit and its place hold is brought up to date at each save.
    pub character: Box<Character>,
}

impl Player {
    pub fn next_move_epoch(&mut self) -> u32 {
        self.move_epoch = self.move_epoch.wrapping_add(1);
        self.move_epoch
    }
}

#[derive(Default)]
pub(crate) struct Players {
    by_character: FxHashMap<CharacterId, Key>,
    by_group: FxHashMap<GroupId, Vec<Key>>,
    by_zone: FxHashMap<Option<u32>, usize>,
    pub corpses: FxHashMap<CharacterId, Key>,
    saves: BTreeSet<(GameTime, Key)>,
    rounds: Rounds,
    /// At least those who are in the air with nothing to hold them.
    pub airborne: BTreeSet<Key>,
    /// Waiting for the grid that they are bound for, each until a time.
    travellers: Vec<(Traveller, GameTime)>,
}

impl Players {
    pub fn count(&self) -> usize {
        self.by_character.len()
    }

    /// And nobody is on the way.
    pub fn is_empty(&self) -> bool {
        self.by_character.is_empty() && self.travellers.is_empty()
    }

    pub fn count_in(&self, zone: Option<u32>) -> usize {
        self.by_zone.get(&zone).copied().unwrap_or(0)
    }

    pub fn find(&self, character: CharacterId) -> Option<Key> {
        self.by_character.get(&character).copied()
    }

    pub fn keys(&self) -> Vec<Key> {
        self.by_character.values().copied().collect()
    }

    pub fn bookkeeping(&self) -> usize {
        self.saves.len() + self.airborne.len() + self.travellers.len() + self.by_group.len() + self.corpses.len()
    }
}

impl Map {
    pub(crate) fn act(&mut self, character: CharacterId, action: Action) {
        let Some(key) = self.players.find(character) else {
            return self.outputs.push(Output::Returned(character, action));
        };
        if let Err(refusal) = self.try_to_act(key, character, action) {
            self.visibility.send(key, Kind::Refusal(refusal));
        }
    }

    fn try_to_act(&mut self, key: Key, character: CharacterId, action: Action) -> Result<(), Refusal> {
        match action {
            Action::Move(step) => self.handle_move(key, &step),
            Action::Say(channel, text) => self.say(key, channel, text.into()),
            Action::Select(id) => self.entities.player_mut(key).0.selection = self.in_view(key, id).ok(),
            Action::Use(id) => self.use_entity(key, id)?,
            Action::SendGround => self.send_ground(key),
            Action::SendPath(request) => self.send_path(key, request),
            Action::Attack(id) => self.start_attack(key, id)?,
            Action::Cast(cast) => self.cast_for_player(key, cast)?,
            Action::CancelCast => _ = self.interrupt(key, Refusal::new(Reason::Interrupted, "you stopped")),
            Action::CancelAura(aura) => self.cancel_aura(key, aura)?,
            Action::Train(train) => self.train(key, train)?,
            Action::CommandPet(command) => self.command_pet(key, command)?,
            Action::Release => self.release_spirit(key)?,
            Action::Revive(way) => self.try_to_revive(key, way)?,
            Action::Custom(custom) => self.pass_to_scripts(key, *custom)?,
            Action::Attach(client) => self.attach(key, client),
            Action::SetGmLevel(level) => {
                self.entities.player_mut(key).0.gm_level = level;
                self.refresh_sight(key);
                self.visibility.set_eye(key, self.eye(key));
            }
            Action::SetGroup(group) => self.set_group(key, group),
            Action::ConfirmExperience(amount) => self.confirm_experience(key, amount),
            Action::Travel(target) => self.teleport(key, *target),
            Action::SendBack if self.instance == 0 => {}
            Action::SendBack => self.depart(key, None),
            Action::Leave => {
                self.remove_player(key);
                self.outputs.push(Output::Left(character));
            }
            Action::Order(number, order) => {
                let answer = self.obey(key, *order);
                self.outputs.push(Output::Answer(number, Box::new(answer)));
            }
        }
        Ok(())
    }

    fn pass_to_scripts(&mut self, key: Key, Custom { name, fields }: Custom) -> Result<(), Refusal> {
        let fields = Variables::from_fields(fields).map_err(|rule| Refusal::new(Reason::Invalid, rule))?;
        if name.len() > crate::variables::MAX_NAME {
            return Err(Refusal::new(Reason::Invalid, "the message's name is too long"));
        }
        self.map_hook(Hook::OnMessage, || vec![key.into(), Argument::text(&name), Argument::Table(fields.clone())]);
        Ok(())
    }
}
