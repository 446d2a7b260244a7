//! Lua's own library, less what reaches outside, differs from run to run, or works without counting instructions.

use super::{budget, charge, patterns};
use mlua::{Error, Function, Lua, LuaString, MultiValue, Table, Value, Variadic};
use std::cmp::Ordering;

/// Library code does about this many steps in the time of one instruction.
const STEPS_PER_INSTRUCTION: f64 = 4.0;
/// In a search for plain text.
const BYTES_PER_STEP: usize = 16;
/// In the registry: a weak set of all that a script can reach.
const METATABLES: &str = "metatables";

fn number(arguments: &MultiValue, index: usize) -> f64 {
    match arguments.get(index) {
        Some(Value::Integer(number)) => *number as f64,
        Some(Value::Number(number)) => *number,
        Some(Value::String(text)) => text.to_string_lossy().trim().parse().unwrap_or(f64::MAX),
        _ => 0.0,
    }
}

fn length(arguments: &MultiValue, index: usize) -> f64 {
    match arguments.get(index) {
        // It was added to the metatable later, and may give any length.
        Some(Value::Table(table)) if defines(table.metatable().as_ref(), "__len") => f64::MAX,
        Some(Value::Table(table)) => table.raw_len() as f64,
        Some(Value::String(text)) => text.as_bytes().len() as f64,
        _ => 0.0,
    }
}

/// For `find`, `match`, `gmatch` or `gsub`.
fn matching(lua: &Lua, name: &str, arguments: &MultiValue) -> mlua::Result<f64> {
    let string = |index: usize| lua.coerce_string(arguments.get(index).cloned().unwrap_or_default());
    let Some((text, pattern)) = string(0)?.zip(string(1)?) else { return Ok(0.0) };
    let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
    let start = if name == "gsub" { 0.0 } else { number(arguments, 2) };
    let from = (if start < 0.0 { text.len() as f64 + start } else { start - 1.0 }) as usize;
    if name == "find" && !matches!(arguments.get(3), None | Some(Value::Nil | Value::Boolean(false))) {
        return Ok((text.len().saturating_sub(from) * pattern.len().div_ceil(BYTES_PER_STEP) / BYTES_PER_STEP) as f64);
    }
    let matches = if matches!(name, "gmatch" | "gsub") { usize::MAX } else { 1 };
    let most = (budget(lua) + 1) * STEPS_PER_INSTRUCTION as u64;
    Ok(patterns::steps(&text, &pattern, from, matches, name != "gmatch", most) as f64)
}

type Steps = fn(&MultiValue) -> f64;

const METERED: [(&str, &str, Steps); 11] = [
    ("string", "lower", |it| length(it, 0)),
    ("string", "upper", |it| length(it, 0)),
    ("string", "reverse", |it| length(it, 0)),
    ("string", "rep", |it| number(it, 1)),
    ("utf8", "len", |it| length(it, 0)),
    ("table", "concat", |it| length(it, 0).max(number(it, 3) - number(it, 2)) * STEPS_PER_INSTRUCTION),
    ("table", "unpack", |it| length(it, 0).max(number(it, 2) - number(it, 1))),
    ("table", "move", |it| (number(it, 2) - number(it, 1)) * STEPS_PER_INSTRUCTION),
    ("table", "insert", |it| if it.len() > 2 { length(it, 0) - number(it, 1) } else { 0.0 }),
    ("table", "remove", |it| if it.len() > 1 { length(it, 0) - number(it, 1) } else { 0.0 }),
    ("table", "sort", |it| length(it, 0) * (length(it, 0) + 1.0).log2() * STEPS_PER_INSTRUCTION),
];

/// Has a function of the library charge for its steps before it takes them.
fn meter(
    lua: &Lua,
    library: Table,
    name: &str,
    steps: impl Fn(&Lua, &MultiValue) -> mlua::Result<f64> + Send + 'static,
) -> mlua::Result<()> {
    let original: Function = library.raw_get(name)?;
    let metered = lua.create_function(move |lua, arguments: MultiValue| {
        charge(lua, (steps(lua, &arguments)? / STEPS_PER_INSTRUCTION) as usize)?;
        original.call::<MultiValue>(arguments)
    })?;
    library.raw_set(name, metered)
}

fn defines(metatable: Option<&Table>, name: &str) -> bool {
    metatable.is_some_and(|it| it.raw_get(name).is_ok_and(|value: Value| !value.is_nil()))
}

/// Booleans, numbers, strings, entities, and then the rest in no fixed order.
fn key_order(a: &Value, b: &Value) -> Ordering {
    let rank = |value: &Value| match *value {
        Value::Boolean(flag) => (0, f64::from(u8::from(flag))),
        Value::Integer(number) => (1, number as f64),
        Value::Number(number) => (1, number),
        Value::String(_) => (2, 0.0),
        Value::LightUserData(entity) => (3, entity.0.addr() as f64),
        _ => (4, 0.0),
    };
    match (a, b) {
        (Value::String(a), Value::String(b)) => a.cmp(b),
        _ => rank(a).0.cmp(&rank(b).0).then(rank(a).1.total_cmp(&rank(b).1)),
    }
}

/// Lua's own order depends on a random seed.
fn sorted_pairs(lua: &Lua, table: Table) -> mlua::Result<Function> {
    let mut keys = Vec::new();
    table.for_each(|key: Value, _: Value| charge(lua, 10).map(|()| keys.push(key)))?;
    keys.sort_by(|a, b| key_order(b, a));
    // In a table of Lua's, so that they count against its memory.
    let keys = lua.create_sequence_from(keys)?;
    lua.create_function(move |_, ()| {
        loop {
            let key: Value = keys.raw_pop()?;
            let value: Value = table.raw_get(&key)?;
            if key.is_nil() || !value.is_nil() {
                return Ok((key, value));
            }
        }
    })
}

pub(super) fn note_metatable(lua: &Lua, metatable: &Table) -> mlua::Result<()> {
    lua.named_registry_value::<Table>(METATABLES)?.raw_set(metatable, true)
}

/// Stopping a call closes its variables with the budget off, and `__close` may have been added to a metatable later.
pub(super) fn disarm_closers(lua: &Lua) -> mlua::Result<()> {
    let all: Table = lua.named_registry_value(METATABLES)?;
    all.for_each(|metatable: Table, _: bool| metatable.raw_set("__close", Value::Nil))
}

pub(super) fn confine(lua: &Lua, map: &Table) -> mlua::Result<()> {
    let globals = lua.globals();
    let library = |name: &str| globals.raw_get::<Table>(name);
    for name in ["collectgarbage", "dofile", "load", "loadfile", "warn", "xpcall"] {
        globals.raw_remove(name)?;
    }
    library("string")?.raw_remove("dump")?;
    library("math")?.raw_remove("randomseed")?;
    library("math")?.raw_set("random", map.get::<Function>("random")?)?;
    for (table, name, steps) in METERED {
        meter(lua, library(table)?, name, move |_, arguments| Ok(steps(arguments)))?;
    }
    for name in ["find", "match", "gmatch", "gsub"] {
        meter(lua, library("string")?, name, move |lua, arguments| matching(lua, name, arguments))?;
    }
    let metatables = lua.create_table()?;
    metatables.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
    lua.set_named_registry_value(METATABLES, metatables)?;
    lua.type_metatable::<LuaString>().iter().try_for_each(|metatable| note_metatable(lua, metatable))?;
    // A finalizer runs with the budget off, and a false length would slip past the charges above.
    let set_metatable = lua.create_function(|lua, (table, metatable): (Table, Option<Table>)| {
        for name in ["__close", "__gc", "__len", "__mode"] {
            if defines(metatable.as_ref(), name) {
                return Err(Error::runtime(format!("scripts cannot use {name}")));
            }
        }
        metatable.iter().try_for_each(|metatable| note_metatable(lua, metatable))?;
        table.set_metatable(metatable).map(|()| table)
    })?;
    globals.raw_set("setmetatable", set_metatable)?;
    globals.raw_set("pairs", lua.create_function(sorted_pairs)?)?;
    let print = lua.create_function(|lua, values: Variadic<Value>| {
        let line = values.iter().map(Value::to_string).collect::<mlua::Result<Vec<_>>>()?.join(" ");
        charge(lua, 2000 + line.len() * 10).map(|()| tracing::info!(target: "scripts", "{line:?}"))
    })?;
    globals.raw_set("print", print)
}
