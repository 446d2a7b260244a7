//! Lua scripts. The rules queue hooks, and the tick runs them in a phase of their own, so no script is ever called in
//! the middle of a rule. A map makes its Lua state when it first needs one.

mod entity_api;
mod library;
mod map_api;
mod sandbox;
mod timers;
mod values;

pub use library::{ScriptLimits, Scripts};
pub(crate) use values::Argument;

use crate::entities::Key;
use crate::{Map, Output, ScriptName};
use mlua::{Function, MultiValue};
use sandbox::Sandbox;
use std::collections::VecDeque;
use timers::Timers;

/// Past this many calls waiting, more are dropped.
const MAX_WAITING: usize = 20_000;
/// In budgets of one call. What does not fit in a tick waits for the next.
const BUDGETS_PER_TICK: u64 = 10;
/// Of hooks that cause one another, this many run in one tick.
const CHAIN_PER_TICK: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
#[expect(clippy::enum_variant_names, reason = "these are the names that scripts use")]
pub(crate) enum Hook {
    OnSpawn,
    OnEngage,
    OnDamage,
    OnDeath,
    OnKill,
    OnEvade,
    OnWaypoint,
    OnUse,
    OnCast,
    OnHit,
    OnTrigger,
    OnLoad,
    OnPlayerEnter,
    OnPlayerLeave,
    OnPlayerDeath,
    OnPlayerRevive,
    OnPlayerLevel,
    OnCreatureDeath,
    OnMessage,
    OnBattleEnd,
}

enum Call {
    Hook(ScriptName, Hook, Vec<Argument>),
    Timer(u64),
}

#[derive(Default)]
pub(crate) struct Scripting {
    sandbox: Option<Sandbox>,
    waiting: VecDeque<Call>,
    has_dropped: bool,
    timers: Timers,
}

impl Scripting {
    pub fn bookkeeping(&self) -> usize {
        self.waiting.len() + self.timers.len()
    }
}

impl Map {
    pub(crate) fn hook(&mut self, script: &ScriptName, hook: Hook, arguments: impl FnOnce() -> Vec<Argument>) {
        if script.is_empty() || !self.catalog.scripts.defines(script, hook) {
            return;
        }
        match self.scripting.waiting.len() < MAX_WAITING {
            true => self.scripting.waiting.push_back(Call::Hook(script.clone(), hook, arguments())),
            false => self.scripting.has_dropped = true,
        }
    }

    /// Of the entity's own script, with the entity as the first argument. The key may be old.
    pub(crate) fn entity_hook(&mut self, key: Key, hook: Hook, more: impl FnOnce() -> Vec<Argument>) {
        if let Some(script) = self.entities.all.get(key).and_then(|entity| entity.script()).cloned() {
            self.hook(&script, hook, || [key.into()].into_iter().chain(more()).collect());
        }
    }

    fn map_scripts(&self, hook: Hook) -> Vec<ScriptName> {
        let scripts = &self.catalog.scripts;
        let own = Some(&self.layout.script).filter(|own| !scripts.everywhere.contains(own));
        own.into_iter().chain(&scripts.everywhere).filter(|script| scripts.defines(script, hook)).cloned().collect()
    }

    /// Of the map's script, and of those that run everywhere.
    pub(crate) fn map_hook(&mut self, hook: Hook, arguments: impl Fn() -> Vec<Argument>) {
        self.map_scripts(hook).iter().for_each(|script| self.hook(script, hook, &arguments));
    }

    /// Cannot wait, since the player will be gone.
    pub(crate) fn run_leaving_hooks(&mut self, player: Key) {
        for script in self.map_scripts(Hook::OnPlayerLeave) {
            self.run_call(Call::Hook(script, Hook::OnPlayerLeave, vec![player.into()]));
        }
    }

    /// With a new state. The hooks that would have set up what is under way are called again.
    pub(crate) fn restart_scripts(&mut self) {
        self.cancel_all_timers();
        self.scripting.sandbox = None;
        self.scripting
            .waiting
            .retain(|call| !matches!(call, Call::Hook(_, Hook::OnLoad | Hook::OnSpawn | Hook::OnEngage, _)));
        self.map_hook(Hook::OnLoad, Vec::new);
        let scripted = self.entities.all.iter().filter(|(_, it)| it.script().is_some()).map(|(key, _)| key);
        for key in
            scripted.filter(|&key| self.is_alive(key) || self.entities.all[key].unit.is_none()).collect::<Vec<_>>()
        {
            self.entity_hook(key, Hook::OnSpawn, Vec::new);
            if let Some(&(enemy, _)) = self.threats(key).first() {
                self.entity_hook(key, Hook::OnEngage, || vec![enemy.into()]);
            }
        }
    }

    pub(crate) fn run_scripts(&mut self) {
        let budget = BUDGETS_PER_TICK * self.catalog.scripts.limits.instructions;
        for _ in 0..CHAIN_PER_TICK {
            let mut left = self.scripting.waiting.len();
            while left > 0
                && self.this_tick.script_instructions < budget
                && let Some(call) = self.scripting.waiting.pop_front()
            {
                self.run_call(call);
                left -= 1;
            }
        }
        if std::mem::take(&mut self.scripting.has_dropped) {
            self.outputs
                .push(Output::ScriptFailed(format!("over {MAX_WAITING} hooks were waiting, so some were dropped")));
        }
    }

    /// The creature whose hook this is, if the life or the fight that it tells of has ended while it waited.
    fn overtaken(&self, call: &Call) -> Option<Key> {
        let Call::Hook(_, hook, arguments) = call else { return None };
        let &Argument::Entity(key) = arguments.first()? else { return None };
        let is_over = match hook {
            Hook::OnEngage => !self.is_fighting(key),
            Hook::OnSpawn | Hook::OnDamage => !self.is_alive(key),
            _ => false,
        };
        (is_over && self.entities.creature(key).is_some()).then_some(key)
    }

    fn run_call(&mut self, call: Call) {
        let overtaken = self.overtaken(&call);
        let made = self.scripting.sandbox.take().map_or_else(|| Sandbox::new(self.catalog.scripts.clone()), Ok);
        let outcome = made.map_err(|error| error.to_string()).and_then(|sandbox| {
            let outcome = self.run_in(&sandbox, call);
            self.this_tick.script_instructions += sandbox.take_spent();
            self.scripting.sandbox = Some(sandbox);
            outcome
        });
        overtaken.into_iter().for_each(|key| self.cancel_timers_of(key));
        self.outputs.extend(outcome.err().map(Output::ScriptFailed));
    }

    fn run_in(&mut self, sandbox: &Sandbox, call: Call) -> Result<(), String> {
        let (function, arguments) = match call {
            Call::Timer(timer) => (self.fire_timer(timer), Vec::new()),
            Call::Hook(_, _, arguments) if arguments.first().is_some_and(|first| first.is_gone(self)) => {
                (None, arguments)
            }
            Call::Hook(script, hook, arguments) => {
                let hooks = sandbox.load(&script)?;
                (hooks.raw_get::<Option<Function>>(<&str>::from(hook)).map_err(|error| error.to_string())?, arguments)
            }
        };
        let Some(function) = function else { return Ok(()) };
        sandbox.call(&function, |lua| {
            let arguments =
                arguments.into_iter().map(|it| it.into_lua(self, lua)).collect::<mlua::Result<MultiValue>>()?;
            lua.scope(|scope| {
                let api = scope.create_function_mut(
                    |lua, (is_method, name, arguments): (bool, mlua::LuaString, MultiValue)| {
                        let name = name.to_str()?;
                        if is_method {
                            self.entity_method(lua, &name, arguments)
                        } else {
                            self.map_function(lua, &name, arguments)
                        }
                    },
                )?;
                sandbox.with_api(api, || function.call(arguments))
            })
        })
    }
}
