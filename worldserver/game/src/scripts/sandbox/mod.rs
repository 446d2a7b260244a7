//! A Lua state that reaches nothing but its map, and stops a call that passes its budget.

mod patterns;
mod stdlib;

use super::Scripts;
use mlua::chunk::ChunkMode;
use mlua::debug::Debug;
use mlua::state::GcMode;
use mlua::{
    Error, Function, HookTriggers, LightUserData, Lua, LuaOptions, LuaString, MultiValue, StdLib, Table, Value, VmState,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The budget is looked at every this many instructions.
const STRIDE: u32 = 200;
/// In instructions: making a call, and a call to the map.
const CALL_COST: u64 = 200;
const API_COST: u64 = 50;
/// A state holds at most this many times the memory budget of one call.
const STATE_BUDGETS: usize = 32;
/// Names in the registry.
const API: &str = "api";
const LOADED: &str = "loaded";

/// The instructions that the running call has used, and may use.
#[derive(Clone)]
struct Meter(Arc<AtomicU64>, u64);

impl Meter {
    fn charge(&self, lua: &Lua, instructions: u64) -> mlua::Result<()> {
        let spent = self.0.load(Ordering::Relaxed).saturating_add(instructions);
        self.0.store(spent.min(self.1), Ordering::Relaxed);
        if spent > self.1 { abort(lua, format!("the call used up its {} instructions", self.1)) } else { Ok(()) }
    }
}

/// From here on every instruction fails, so that `pcall` cannot keep the call going.
fn abort<T>(lua: &Lua, cause: String) -> mlua::Result<T> {
    // The traceback of an error in a hook leaves out the function that is running.
    let place = |frame: &Debug| Some(format!("{}:{}: ", frame.source().short_src?, frame.current_line()?));
    let place = (0..).map_while(|level| lua.inspect_stack(level, place)).flatten().next();
    let error = Error::runtime(place.unwrap_or_default() + &cause);
    stdlib::disarm_closers(lua)?;
    let again = error.clone();
    lua.set_hook(HookTriggers::new().every_nth_instruction(1), move |_, _| Err(again.clone()))?;
    Err(error)
}

pub(super) struct Sandbox {
    lua: Lua,
    meter: Meter,
    bytes: usize,
    require: Function,
}

/// For what a script may do that costs more than a call to the map usually does.
pub(super) fn charge(lua: &Lua, instructions: usize) -> mlua::Result<()> {
    let meter = lua.app_data_ref::<Meter>().map(|meter| meter.clone());
    meter.map_or(Ok(()), |meter| meter.charge(lua, instructions as u64))
}

fn budget(lua: &Lua) -> u64 {
    lua.app_data_ref::<Meter>().map_or(0, |meter| meter.1)
}

/// A table whose functions go to the map by their names. Each is made when it is first used.
fn api_table(lua: &Lua, is_method: bool) -> mlua::Result<Table> {
    let index = lua.create_function(move |lua, (table, name): (Table, String)| {
        let key = name.clone();
        let function = lua.create_function(move |lua, arguments: MultiValue| {
            charge(lua, API_COST as usize)?;
            let api = lua.named_registry_value::<Option<Function>>(API)?;
            let api =
                api.ok_or_else(|| Error::runtime("the map can be used in hooks and timers, not while a file loads"))?;
            api.call::<MultiValue>((is_method, name.as_str(), arguments))
        })?;
        table.raw_set(key, &function).map(|()| function)
    })?;
    let table = lua.create_table()?;
    table.set_metatable(Some(lua.create_table_from([("__index", index)])?)).map(|()| table)
}

fn require(lua: &Lua, scripts: &Scripts, name: &str) -> mlua::Result<Table> {
    let (loaded, name) = (lua.named_registry_value::<Table>(LOADED)?, name.to_lowercase());
    match loaded.raw_get(name.as_str())? {
        Value::Table(table) => return Ok(table),
        Value::Nil => loaded.raw_set(name.as_str(), true)?,
        _ => return Err(Error::runtime(format!("{name}.lua requires itself"))),
    }
    let source =
        scripts.sources.get(name.as_str()).ok_or_else(|| Error::runtime(format!("there is no script {name}.lua")));
    let outcome = source.and_then(|source| {
        match lua.load(&**source).set_name(format!("@{name}.lua")).set_mode(ChunkMode::Text).call(())? {
            Value::Table(table) => Ok(table),
            _ => Err(Error::runtime(format!("{name}.lua: it must end by returning a table"))),
        }
    });
    loaded.raw_set(name, outcome.as_ref().ok())?;
    outcome
}

impl Sandbox {
    pub fn new(scripts: Arc<Scripts>) -> mlua::Result<Self> {
        // A panic in the map is the map's failure, and no script may catch it.
        let options = LuaOptions::new().catch_rust_panics(false);
        let lua = Lua::new_with(StdLib::STRING | StdLib::TABLE | StdLib::MATH | StdLib::UTF8, options)?;
        // It keeps less garbage, and a realm may have a state for each of hundreds of dungeons.
        lua.gc_set_mode(GcMode::Generational(Default::default()));
        let (meter, bytes) = (Meter(Arc::default(), scripts.limits.instructions), scripts.limits.bytes);
        lua.set_app_data(meter.clone());
        lua.set_named_registry_value(LOADED, lua.create_table()?)?;
        let require = lua.create_function(move |lua, name: LuaString| require(lua, &scripts, &name.to_str()?))?;
        let map = api_table(&lua, false)?;
        stdlib::confine(&lua, &map)?;
        lua.globals().raw_set("require", &require)?;
        lua.globals().raw_set("map", map)?;
        // An entity is its id, so that two handles of one entity are equal and cost no memory.
        let entity = lua.create_table_from([("__index", api_table(&lua, true)?)])?;
        entity.raw_set(
            "__tostring",
            lua.create_function(|_, it: LightUserData| Ok(format!("entity {}", it.0.addr())))?,
        )?;
        stdlib::note_metatable(&lua, &entity)?;
        lua.set_type_metatable::<LightUserData>(Some(entity));
        Ok(Self { lua, meter, bytes, require })
    }

    /// By the last call, if that has not been counted yet.
    pub fn take_spent(&self) -> u64 {
        self.meter.0.swap(0, Ordering::Relaxed)
    }

    /// The table that the script's file returns.
    pub fn load(&self, name: &str) -> Result<Table, String> {
        let loaded = self.lua.named_registry_value::<Table>(LOADED).and_then(|all| all.raw_get(name));
        loaded.or_else(|_| {
            self.metered(|_| self.require.call(name)).map_err(|error| explain(&error, format!("{name}.lua")))
        })
    }

    pub fn call(&self, function: &Function, work: impl FnOnce(&Lua) -> mlua::Result<()>) -> Result<(), String> {
        self.metered(work).map_err(|error| {
            let info = function.info();
            explain(&error, format!("{}:{}", info.short_src.unwrap_or_default(), info.line_defined.unwrap_or(0)))
        })
    }

    pub fn with_api(&self, api: Function, work: impl FnOnce() -> mlua::Result<()>) -> mlua::Result<()> {
        self.lua.set_named_registry_value(API, api)?;
        let outcome = work();
        self.lua.unset_named_registry_value(API).and(outcome)
    }

    fn metered<T>(&self, work: impl FnOnce(&Lua) -> mlua::Result<T>) -> mlua::Result<T> {
        let (lua, meter, bytes) = (&self.lua, self.meter.clone(), self.bytes);
        let ceiling = lua.used_memory() + bytes;
        meter.0.store(CALL_COST, Ordering::Relaxed);
        lua.set_hook(HookTriggers::new().every_nth_instruction(STRIDE), move |lua, _| {
            meter.charge(lua, STRIDE.into())?;
            if lua.used_memory() > ceiling {
                meter.charge(lua, lua.used_memory() as u64 / 256)?;
                lua.gc_collect()?;
            }
            match lua.used_memory() > ceiling {
                true => abort(lua, format!("the call used up its {} KiB of memory", bytes >> 10)),
                false => Ok(VmState::Continue),
            }
        })?;
        // The hook knows the line. This only stops what grows between two looks.
        lua.set_memory_limit((ceiling + bytes).min(STATE_BUDGETS * bytes))?;
        let outcome = work(lua);
        lua.remove_hook();
        lua.set_memory_limit(0).and(outcome)
    }
}

/// One line: where in a script it failed, or else `fallback`, and why.
fn explain(error: &Error, fallback: String) -> String {
    let (mut root, mut tracebacks) = (error, String::new());
    while let Error::CallbackError { cause, traceback } = root {
        (root, tracebacks) = (cause, format!("{traceback}\n{tracebacks}"));
    }
    let text = match root {
        Error::RuntimeError(text) | Error::SyntaxError { message: text, .. } => text.clone(),
        Error::MemoryError(_) => "the call, or the map's scripts together, used up the memory budget".into(),
        other => other.to_string(),
    };
    let (cause, traceback) = text.split_once("\nstack traceback:").unwrap_or((&text, ""));
    let cause: String = cause.chars().take(500).map(|it| if it.is_control() { ' ' } else { it }).collect();
    if cause.split(": ").next().is_some_and(|start| start.contains(".lua")) && cause.contains(": ") {
        return cause;
    }
    let places = traceback.lines().chain(tracebacks.lines()).filter_map(|line| Some(line.trim().split_once(": ")?.0));
    format!("{}: {cause}", places.into_iter().find(|place| place.contains(".lua:")).unwrap_or(&fallback))
}
