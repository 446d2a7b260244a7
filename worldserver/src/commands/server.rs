//! Commands about the server as a whole.

use super::orders::PATIENCE;
use super::{Caller, Handled, Reply};
use crate::maps::Receipt;
use crate::world::World;
use gridrealm_shared::commands::Arguments;
use std::time::{Duration, Instant};

pub fn help(world: &mut World, caller: &Caller, topic: Arguments) -> Handled {
    world.commands.table.help(topic, caller.level).map(Reply::Now)
}

pub fn shutdown(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    let delay = match arguments.peek() {
        Some(word) if word.eq_ignore_ascii_case("cancel") => {
            return world
                .cancel_shutdown()
                .then(|| Reply::Now("Cancelled.".into()))
                .ok_or("No shutdown is planned.".into());
        }
        Some(_) => arguments.duration(Duration::from_secs(1))?,
        None => Duration::ZERO,
    };
    world.plan_shutdown(delay);
    Ok(Reply::Now(if delay.is_zero() {
        "Shutting down.".into()
    } else {
        format!("Shutting down in {} s.", delay.as_secs())
    }))
}

/// A `saveall` that is waiting for the maps.
struct Saving {
    receipts: Vec<Receipt>,
    rejected_before: usize,
    since: Instant,
}

pub fn save_all(world: &mut World, caller: &Caller, _: Arguments) -> Handled {
    let receipts = world.save_occupied_maps();
    confirm_saved(world, caller, Saving { receipts, rejected_before: world.store.rejected(), since: Instant::now() })
}

/// Looks once a tick until every map has handed over its saves, and then waits for their commit.
fn confirm_saved(world: &mut World, caller: &Caller, saving: Saving) -> Handled {
    for &receipt in &saving.receipts {
        let is_waiting = !world.maps.has_handled(receipt);
        if world.maps.has_failed_since(receipt) || (is_waiting && saving.since.elapsed() > PATIENCE) {
            return Err(format!("Map {} failed or is stuck, so its players may not be saved.", receipt.map));
        }
        if is_waiting {
            let (tick, asker) = (tokio::time::sleep(world.settings.tick), caller.clone());
            return world.defer_command(caller, tick, move |world, ()| confirm_saved(world, &asker, saving));
        }
    }
    world.defer_command(caller, world.store.flush(), move |world, flushed| {
        flushed.map_err(|cause| format!("Not saved yet: {cause}"))?;
        match world.store.rejected() - saving.rejected_before {
            0 => Ok(Reply::Now("All characters are saved.".into())),
            rejected => Err(format!("Saves rejected: {rejected}. The log names them.")),
        }
    })
}

pub fn reopen_map(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    world.reopen_map(arguments.required()?).map(|()| Reply::Now("The map is being rebuilt.".into()))
}
