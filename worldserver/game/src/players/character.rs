//! A character as it is stored, and as it passes between maps.

use crate::{ClientId, MapId};
use glam::{Vec2, Vec3};
use std::collections::VecDeque;

pub type CharacterId = u64;

/// Yards a second.
pub const RUN_SPEED: f32 = 7.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Character {
    pub id: CharacterId,
    /// Which loading of the character this is. Storage refuses saves from any but the latest.
    pub epoch: u64,
    pub name: String,
    pub level: u32,
    /// Seen only by staff of the same level or higher.
    pub hidden: bool,
    /// Both are `None` until it first enters the world.
    pub location: Option<Location>,
    pub bind: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location {
    pub map: MapId,
    pub point: Vec3,
    pub facing: f32,
}

/// A place to try. The map decides whether one can stand there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Destination {
    pub map: MapId,
    pub spot: Vec2,
    /// Picks a storey: one lands on the floor under it. Without it, or with no such floor, on the lowest.
    pub z: Option<f32>,
    pub facing: f32,
    /// Arriving makes it the bind point.
    pub binds: bool,
}

impl Destination {
    pub fn on_ground(map: MapId, spot: Vec2, facing: f32) -> Self {
        Self { map, spot, z: None, facing, binds: false }
    }
}

impl From<Location> for Destination {
    fn from(Location { map, point, facing }: Location) -> Self {
        Self { z: Some(point.z), ..Self::on_ground(map, point.truncate(), facing) }
    }
}

/// A character that is on no map, with what it carries that is not stored.
pub struct Traveller {
    pub character: Character,
    pub client: Option<ClientId>,
    pub gm_level: u8,
    pub move_epoch: u32,
    pub speed: f32,
    pub can_fly: bool,
    /// The places to try, best first.
    pub route: VecDeque<Destination>,
    /// Whether the first of them has failed, which the player is told on arrival.
    pub diverted: bool,
}

impl Traveller {
    /// Bound for where the character was saved.
    pub fn new(character: Character) -> Self {
        let route = character.location.into_iter().map(Destination::from).collect();
        Self {
            character,
            client: None,
            gm_level: 0,
            move_epoch: 0,
            speed: RUN_SPEED,
            can_fly: false,
            route,
            diverted: false,
        }
    }

    /// Whether the stop after the next is the place that it set out from.
    pub(crate) fn can_go_back(&self) -> bool {
        self.character.location.is_some_and(|origin| self.route.get(1) == Some(&origin.into()))
    }

    pub fn skip_destination(&mut self) {
        self.route.pop_front();
        // A new character has lost nothing by a start point that does not suit.
        self.diverted = self.character.location.is_some();
    }
}
