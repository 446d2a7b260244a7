//! Commands that act on the selected unit, or else on the GM.

use super::{Caller, Handled, Reply, look_up};
use crate::world::World;
use gridrealm_game::{Order, UnitOrder, Value};
use gridrealm_shared::commands::Arguments;

pub fn order(world: &mut World, caller: &Caller, arguments: Arguments, order: UnitOrder) -> Handled {
    arguments.finish()?;
    world.order(caller, caller.session()?, Order::OnUnit(order))
}

/// For an order that takes one number.
pub fn order_with(world: &mut World, caller: &Caller, mut arguments: Arguments, make: fn(u32) -> UnitOrder) -> Handled {
    let number = arguments.required()?;
    order(world, caller, arguments, make(number))
}

pub fn level_up(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    let levels = arguments.optional()?.unwrap_or(1);
    order(world, caller, arguments, UnitOrder::AddLevels(levels))
}

pub fn look_up_spells(world: &mut World, _: &Caller, arguments: Arguments) -> Handled {
    look_up(arguments, world.content.catalog.spells.values().map(|it| (it.name.as_str(), format!("spell {}", it.id))))
}

pub fn look_up_auras(world: &mut World, _: &Caller, arguments: Arguments) -> Handled {
    look_up(arguments, world.content.catalog.auras.values().map(|it| (it.name.as_str(), format!("aura {}", it.id))))
}

pub fn variable(world: &mut World, caller: &Caller, mut arguments: Arguments) -> Handled {
    let (name, text) = (arguments.optional::<String>()?, arguments.rest());
    let value = (!text.is_empty()).then(|| serde_json::from_str(&text).unwrap_or(Value::Text(text)));
    world.order(caller, caller.session()?, Order::Variable(name.map(|name| (name, value))))
}

pub fn list_instances(world: &mut World, _: &Caller, arguments: Arguments) -> Handled {
    const SHOWN: usize = 100;
    arguments.finish()?;
    let all = world.describe_instances();
    let lines = all.iter().take(SHOWN).cloned().chain([format!("Instances in all: {}", all.len())]);
    Ok(Reply::Now(lines.collect::<Vec<_>>().join("\n")))
}

pub fn reset_instance(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    let instance = arguments.required()?;
    let is_reset = world.forget_dungeon(instance);
    is_reset
        .then(|| Reply::Now("It is reset, and anyone inside is sent out.".into()))
        .ok_or(format!("There is no dungeon {instance}."))
}
