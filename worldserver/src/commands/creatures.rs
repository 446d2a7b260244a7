//! Commands that act on creatures.

use super::{Caller, Handled, Reply};
use crate::maps::MapKey;
use crate::world::World;
use gridrealm_game::{Input, Order};
use gridrealm_shared::commands::Arguments;

pub fn look_up(world: &mut World, _: &Caller, arguments: Arguments) -> Handled {
    super::look_up(
        arguments,
        world.content.catalog.creatures.values().map(|it| (it.name.as_str(), format!("entry {}", it.entry))),
    )
}

pub fn add(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    let (entry, wander_distance): (u32, f32) = (arguments.required()?, arguments.optional()?.unwrap_or(0.0));
    let template = world
        .content
        .catalog
        .creatures
        .get(&entry)
        .ok_or(format!("There is no creature {entry}. Try `lookup creature`."))?
        .clone();
    world.order_then(caller, caller.session()?, Order::Locate, move |world, caller, answer| {
        let stored = world.content.clone().add_spawn(template, answer.location, wander_distance);
        world.defer_command(caller, stored, move |world, stored| {
            let spawn = stored.map_err(|error| format!("Not added: {}", gridrealm_shared::describe(&error)))?;
            let reply = Reply::Now(format!("Added {} with guid {}.", spawn.template.name, spawn.id));
            let map = MapKey { map: answer.location.map, instance: answer.location.instance };
            if world.maps.is_open(map) {
                world.maps.push(map, Input::AddSpawn(spawn));
            }
            Ok(reply)
        })
    })
}

pub fn die(world: &mut World, caller: &Caller, arguments: Arguments) -> Handled {
    arguments.finish()?;
    order_durably(world, caller, Order::KillSelected)
}

pub fn respawn(world: &mut World, caller: &Caller, arguments: Arguments) -> Handled {
    arguments.finish()?;
    order_durably(world, caller, Order::Respawn)
}

/// Answers once the respawn times are stored.
fn order_durably(world: &mut World, caller: &Caller, order: Order) -> Handled {
    world.order_then(caller, caller.session()?, order, |world, caller, answer| {
        let text = answer.outcome?;
        world.defer_command(caller, world.store.flush(), |_, flushed| {
            Ok(Reply::Now(if flushed.is_ok() { text } else { text + " (To be saved when the database is back.)" }))
        })
    })
}
