//! Faults on purpose, to see how a server bears them. Only with `Debug.Commands = 1`.

use super::{Caller, Handled, Reply};
use crate::maps::Sabotage;
use crate::world::World;
use gridrealm_game::MapId;
use gridrealm_shared::commands::Arguments;
use std::sync::atomic::Ordering;
use std::time::Duration;

/// Of each copy of the map.
fn sabotage(world: &mut World, map: MapId, change: impl Fn(&mut Sabotage)) -> Handled {
    let copies = world.maps.copies_mut(map).map(|slot| change(&mut slot.sabotage)).count();
    if copies > 0 { Ok(Reply::Now("Set.".into())) } else { Err("There is no such map.".into()) }
}

pub fn stall_map(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    let (map, stall) = (arguments.required()?, Duration::from_millis(arguments.required()?));
    sabotage(world, map, |sabotage| sabotage.stall = stall)
}

pub fn panic_map(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    match (arguments.required()?, arguments.peek()) {
        (map, None) => sabotage(world, map, |sabotage| sabotage.panic_in_update = true),
        (map, Some("delayed")) => sabotage(world, map, |sabotage| sabotage.panic_in_delayed_update = true),
        _ => Err(arguments.usage()),
    }
}

pub fn delay_storage(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    world.content.delay.0.store(arguments.required()?, Ordering::Relaxed);
    Ok(Reply::Now("Set.".into()))
}
