//! Faults on purpose, to see how a server bears them. Only with `Debug.Commands = 1`.

use super::{Caller, Handled, Reply};
use crate::maps::Sabotage;
use crate::world::World;
use gridrealm_shared::commands::Arguments;
use std::sync::atomic::Ordering;
use std::time::Duration;

fn sabotage<'a>(world: &'a mut World, arguments: &mut Arguments) -> Result<&'a mut Sabotage, String> {
    Ok(&mut world.maps.get_mut(arguments.required()?).ok_or("There is no such map.")?.sabotage)
}

pub fn stall_map(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    let sabotage = sabotage(world, &mut arguments)?;
    sabotage.stall = Duration::from_millis(arguments.required()?);
    Ok(Reply::Now("Set.".into()))
}

pub fn panic_map(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    let sabotage = sabotage(world, &mut arguments)?;
    match arguments.peek() {
        None => sabotage.panic_in_update = true,
        Some("delayed") => sabotage.panic_in_delayed_update = true,
        Some(_) => return Err(arguments.usage()),
    }
    Ok(Reply::Now("Set.".into()))
}

pub fn delay_storage(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    world.content.delay.0.store(arguments.required()?, Ordering::Relaxed);
    Ok(Reply::Now("Set.".into()))
}
