//! Commands that act on players.

use super::{Caller, Handled, Reply};
use crate::sessions::SessionKey;
use crate::world::World;
use gridrealm_game::Order;
use gridrealm_proto::{Reason, Refusal};
use gridrealm_shared::commands::Arguments;
use gridrealm_shared::commands::accounts::database_failure;
use gridrealm_shared::{accounts, names, unix_seconds};
use std::time::Duration;

pub fn announce(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    if let Ok(speaker) = caller.session() {
        world.sessions.all[speaker].details.check_not_muted().map_err(|refusal| refusal.text)?;
    }
    let text = arguments.rest();
    names::check_text(&text)?;
    world.announce(&text);
    Ok(Reply::Now("Announced.".into()))
}

pub fn kick(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    let player = world.junior_player(caller, &mut arguments)?;
    let text = Some(arguments.rest())
        .filter(|it| !it.is_empty())
        .map_or("kicked".into(), |reason| format!("kicked: {reason}"));
    names::check_text(&text)?;
    world.kick(player, Refusal::new(Reason::Kicked, text));
    Ok(Reply::Now("Kicked.".into()))
}

pub fn mute(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    let player = world.junior_player(caller, &mut arguments)?;
    let seconds = arguments.duration(Duration::from_secs(60))?.as_secs() as i64;
    set_muted(world, caller, player, unix_seconds() + seconds, format!("muted for {seconds} s"))
}

pub fn unmute(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    let player = world.junior_player(caller, &mut arguments)?;
    set_muted(world, caller, player, 0, "no longer muted".into())
}

fn set_muted(world: &mut World, caller: &Caller, player: SessionKey, until: i64, state: String) -> Handled {
    let details = &mut world.sessions.all[player].details;
    details.muted_until = until;
    let (auth, account, name) = (world.auth.clone(), details.account, details.account_name.clone());
    world.notify(player, &format!("You are {state}."));
    world.defer_command(
        caller,
        async move { accounts::set_muted_until(&auth, account, until).await },
        move |_, stored| stored.map(|()| Reply::Now(format!("Account {name} is {state}."))).map_err(database_failure),
    )
}

fn is_on(mut arguments: Arguments) -> Result<bool, String> {
    match arguments.required::<String>()?.to_lowercase().as_str() {
        "on" => Ok(true),
        "off" => Ok(false),
        _ => Err(arguments.usage()),
    }
}

pub fn set_visible(world: &mut World, caller: &Caller, arguments: Arguments) -> Handled {
    let order = Order::SetHidden(!is_on(arguments)?);
    world.order(caller, caller.session()?, order)
}

pub fn set_flying(world: &mut World, caller: &Caller, arguments: Arguments) -> Handled {
    let order = Order::SetCanFly(is_on(arguments)?);
    world.order(caller, caller.session()?, order)
}

pub fn set_speed(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    let rate @ 0.1..=50.0 = arguments.required::<f32>()? else { return Err(arguments.usage()) };
    world.order(caller, caller.session()?, Order::SetSpeed(rate))
}

pub fn look_up(world: &mut World, caller: &Caller, arguments: Arguments) -> Handled {
    let players = world.sessions.all.values().filter_map(|session| {
        let avatar = session.avatar.as_ref().filter(|_| session.is_known_to(caller.level))?;
        Some((&*avatar.name, format!("account {}, map {}", session.details.account_name, avatar.map)))
    });
    super::look_up(arguments, players)
}
