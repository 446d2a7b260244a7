//! A character as it is stored, and as it passes between maps.

use crate::{AuraId, ClientId, FactionId, InstanceId, MapId, SpellId, Variables};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, VecDeque};

pub type CharacterId = u64;
pub type GroupId = u64;

/// Yards a second.
pub const RUN_SPEED: f32 = 7.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Character {
    pub id: CharacterId,
    /// Which loading of the character this is. Storage refuses saves from any but the latest.
    pub epoch: u64,
    pub name: String,
    pub class: u32,
    pub faction: FactionId,
    pub level: u32,
    /// Towards the next level. It may pass that until it is confirmed.
    pub experience: u32,
    /// The part of that which is not yet known to be stored. This is not stored.
    pub unconfirmed_experience: u32,
    /// Seen only by staff of the same level or higher.
    pub hidden: bool,
    /// 0 stands for the first.
    pub phases: u32,
    /// Both are `None` until it first enters the world.
    pub location: Option<Location>,
    pub bind: Option<Location>,
    /// Those that it was taught.
    pub spells: BTreeSet<SpellId>,
    pub variables: Variables,
    pub state: CharacterState,
}

/// What changes from one fight to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CharacterState {
    /// `None` is full.
    pub health: Option<u32>,
    pub power: Option<u32>,
    /// Each with its end, in Unix milliseconds.
    pub cooldowns: Vec<(SpellId, u64)>,
    pub auras: Vec<SavedAura>,
    pub pet: Option<SavedPet>,
    /// A ghost's.
    pub corpse: Option<Location>,
    pub died_ms: u64,
    /// Such a death does not last beyond the battleground.
    pub died_in_battle: bool,
    /// Where it last left the open world, and any map but a battleground.
    pub return_to: Option<Location>,
    pub before_battle: Option<Location>,
}

/// Its time stands still while the character is out of the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedAura {
    pub aura: AuraId,
    pub stacks: u32,
    pub remaining_ms: Option<u64>,
    pub tick_ms: Option<u64>,
    pub spell: SpellId,
    /// The caster's.
    pub level: u32,
    pub spell_power: f32,
    pub damage_done: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedPet {
    pub entry: u32,
    pub health: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub map: MapId,
    pub instance: InstanceId,
    pub point: Vec3,
    pub facing: f32,
}

/// A place to try. The map decides whether one can stand there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Destination {
    pub map: MapId,
    /// Without it, whichever copy of the map is the character's.
    pub instance: Option<InstanceId>,
    pub spot: Vec2,
    /// Picks a storey: one lands on the floor under it. Without it, or with no such floor, on the lowest.
    pub z: Option<f32>,
    pub facing: f32,
    /// Arriving makes it the bind point.
    pub binds: bool,
}

impl Destination {
    pub fn on_ground(map: MapId, spot: Vec2, facing: f32) -> Self {
        Self { map, instance: None, spot, z: None, facing, binds: false }
    }
}

impl From<Location> for Destination {
    fn from(Location { map, instance, point, facing }: Location) -> Self {
        Self { instance: Some(instance), z: Some(point.z), ..Self::on_ground(map, point.truncate(), facing) }
    }
}

/// A character that is on no map, with what it carries that is not stored.
pub struct Traveller {
    pub character: Character,
    pub client: Option<ClientId>,
    pub gm_level: u8,
    pub group: Option<GroupId>,
    /// In the battleground that it is bound for, or 0.
    pub team: u8,
    pub move_epoch: u32,
    /// Before auras.
    pub speed: f32,
    pub can_fly: bool,
    /// The places to try, best first.
    pub route: VecDeque<Destination>,
    /// Why the first of them failed, which the player is told on arrival.
    pub diversion: Option<String>,
}

impl Traveller {
    /// Bound for where the character was saved.
    pub fn new(character: Character) -> Self {
        let route = character.location.into_iter().map(Destination::from).collect();
        Self {
            character,
            client: None,
            gm_level: 0,
            group: None,
            team: 0,
            move_epoch: 0,
            speed: RUN_SPEED,
            can_fly: false,
            route,
            diversion: None,
        }
    }

    /// Whether the stop after the next is the place that it set out from.
    pub(crate) fn can_go_back(&self) -> bool {
        self.character.location.is_some_and(|origin| self.route.get(1) == Some(&origin.into()))
    }

    pub fn skip_destination(&mut self, cause: &str) {
        self.route.pop_front();
        // A new character has lost nothing by a start point that does not suit.
        if self.character.location.is_some() {
            self.diversion.get_or_insert_with(|| cause.into());
        }
    }
}
