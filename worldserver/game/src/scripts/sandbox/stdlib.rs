//! Lua's own library, less what reaches outside, differs from run to run, or works without counting instructions.

use super::charge;
use mlua::{Error, Function, Lua, MultiValue, Table, Value, Variadic};
use std::cmp::Ordering;

/// Library code does about this many steps in the time of one instruction.
const STEPS_PER_INSTRUCTION: f64 = 4.0;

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
        Some(Value::Table(table)) => table.raw_len() as f64,
        Some(Value::String(text)) => text.as_bytes().len() as f64,
        _ => 0.0,
    }
}

/// The most steps that matching can take: each way of sharing the text among the pattern's repeats, from each start.
fn matching(arguments: &MultiValue) -> f64 {
    let (text, Some(Value::String(pattern))) = (length(arguments, 0), arguments.get(1)) else { return 0.0 };
    let pattern = pattern.as_bytes();
    let (mut bytes, mut repeats, mut options, mut is_in_set) = (pattern.iter(), 0, 0, false);
    while let Some(byte) = bytes.next() {
        match byte {
            b'%' => repeats += i32::from(bytes.next().is_some_and(|it| *it == b'b' || it.is_ascii_digit())),
            b'[' | b']' => is_in_set = *byte == b'[',
            b'*' | b'+' | b'-' if !is_in_set => repeats += 1,
            b'?' if !is_in_set => options += 1,
            _ => {}
        }
    }
    // A repeat at the very end always succeeds, so it is never tried again.
    let ends_in_repeat = pattern.iter().rfind(|&&it| it != b')').is_some_and(|it| b"*+".contains(it));
    let choices = repeats + i32::from(!pattern.starts_with(b"^")) - i32::from(ends_in_repeat && repeats > 0);
    (1..=choices).fold(2f64.powi(options), |ways, k| ways * (text + f64::from(k)) / f64::from(k))
        + text
        + pattern.len() as f64
}

type Steps = fn(&MultiValue) -> f64;

const METERED: [(&str, &str, Steps); 9] = [
    ("string", "find", |it| if it.get(3) == Some(&Value::Boolean(true)) { length(it, 0) } else { matching(it) }),
    ("string", "match", matching),
    ("string", "gmatch", matching),
    ("string", "gsub", matching),
    ("string", "rep", |it| number(it, 1)),
    ("table", "move", |it| (number(it, 2) - number(it, 1)) * STEPS_PER_INSTRUCTION),
    ("table", "insert", |it| if it.len() > 2 { length(it, 0) - number(it, 1) } else { 0.0 }),
    ("table", "remove", |it| if it.len() > 1 { length(it, 0) - number(it, 1) } else { 0.0 }),
    ("table", "sort", |it| length(it, 0) * (length(it, 0) + 1.0).log2() * STEPS_PER_INSTRUCTION),
];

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
        let original: Function = library(table)?.raw_get(name)?;
        let metered = lua.create_function(move |lua, arguments: MultiValue| {
            charge(lua, (steps(&arguments) / STEPS_PER_INSTRUCTION) as usize)?;
            original.call::<MultiValue>(arguments)
        })?;
        library(table)?.raw_set(name, metered)?;
    }
    // A finalizer runs with the budget off, and a false length would slip past the charges above.
    let set_metatable = lua.create_function(|_, (table, metatable): (Table, Option<Table>)| {
        for name in ["__gc", "__len", "__mode"] {
            if metatable.as_ref().is_some_and(|it| it.raw_get(name).is_ok_and(|value: Value| !value.is_nil())) {
                return Err(Error::runtime(format!("scripts cannot use {name}")));
            }
        }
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
