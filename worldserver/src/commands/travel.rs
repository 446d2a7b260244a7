//! Commands that find and teleport.

use super::{Caller, Handled, look_up};
use crate::maps::MapKey;
use crate::sessions::SessionKey;
use crate::world::World;
use glam::Vec2;
use gridrealm_game::{Destination, MapKind, Order};
use gridrealm_shared::commands::Arguments;
use gridrealm_shared::names;
use gridrealm_spatial::coords::{HALF_MAP, in_bounds};

pub fn gps(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    let player = if arguments.peek().is_some() { world.named_player(caller, &mut arguments) } else { caller.session() };
    world.order(caller, player?, Order::Describe)
}

pub fn line_of_sight(world: &mut World, caller: &Caller, arguments: Arguments) -> Handled {
    arguments.finish()?;
    world.order(caller, caller.session()?, Order::LookAtSelected)
}

pub fn go(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    let player = caller.session()?;
    if arguments.peek().is_some_and(|word| word.eq_ignore_ascii_case("xyz")) {
        arguments.skip();
    }
    let (spot, z) = (Vec2::new(arguments.required()?, arguments.required()?), arguments.optional()?);
    let here = world.sessions.all[player].avatar.as_ref().map(|avatar| avatar.map.map);
    let map = arguments.optional()?.or(here).ok_or_else(|| arguments.usage())?;
    if !in_bounds(spot) {
        return Err(format!("x and y are between -{HALF_MAP:.0} and {HALF_MAP:.0}."));
    }
    teleport(world, caller, player, Destination { z, ..Destination::on_ground(map, spot, 0.0) })
}

fn teleport(world: &mut World, caller: &Caller, player: SessionKey, target: Destination) -> Handled {
    let has_copies = world.content.maps.get(&target.map).is_some_and(|map| map.layout.kind != MapKind::Open);
    if !has_copies && !world.maps.is_open(MapKey::open(target.map)) {
        return Err(format!("There is no open map {}.", target.map));
    }
    world.order(caller, player, Order::Teleport(target))
}

/// The place with that name, or the only one whose name starts so.
fn named_place(world: &World, mut arguments: Arguments) -> Result<Destination, String> {
    let name = Some(arguments.rest()).filter(|name| !name.is_empty()).ok_or_else(|| arguments.usage())?;
    let wanted = names::key(&name);
    let mut matches = world.content.places.range(wanted.clone()..).take_while(|(key, _)| key.starts_with(&wanted));
    match (matches.next(), matches.next()) {
        (Some((key, (_, place))), other) if *key == wanted || other.is_none() => Ok(*place),
        _ => Err(format!("No one place is called {name:?}. Try `lookup tele`.")),
    }
}

pub fn tele(world: &mut World, caller: &Caller, arguments: Arguments) -> Handled {
    teleport(world, caller, caller.session()?, named_place(world, arguments)?)
}

pub fn tele_player(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    let player = world.junior_player(caller, &mut arguments)?;
    teleport(world, caller, player, named_place(world, arguments)?)
}

fn bring(world: &mut World, caller: &Caller, player: SessionKey, to: SessionKey) -> Handled {
    world.order_then(caller, to, Order::Locate, move |world, caller, answer| {
        teleport(world, caller, player, answer.location.into())
    })
}

pub fn appear(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    bring(world, caller, caller.session()?, world.named_player(caller, &mut arguments)?)
}

pub fn summon(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    bring(world, caller, world.junior_player(caller, &mut arguments)?, caller.session()?)
}

pub fn look_up_places(world: &mut World, _: &Caller, arguments: Arguments) -> Handled {
    look_up(arguments, world.content.places.values().map(|(name, place)| (name.as_str(), format!("map {}", place.map))))
}

pub fn look_up_maps(world: &mut World, _: &Caller, arguments: Arguments) -> Handled {
    look_up(arguments, world.content.maps.values().map(|map| (map.layout.name.as_str(), format!("map {}", map.id))))
}
