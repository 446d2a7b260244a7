//! The scripts of a world, each run once on its own to see that it loads and which hooks it has.

use super::Hook;
use super::sandbox::Sandbox;
use crate::ScriptName;
use mlua::Value;
use std::collections::BTreeMap;
use std::sync::Arc;
use strum::VariantNames;

/// For one call.
#[derive(Clone, Copy, Debug)]
pub struct ScriptLimits {
    pub instructions: u64,
    pub bytes: usize,
}

pub struct Scripts {
    pub(super) limits: ScriptLimits,
    pub(super) sources: BTreeMap<ScriptName, Arc<str>>,
    hooks: BTreeMap<ScriptName, Vec<Hook>>,
    /// Those whose map hooks are called on every map.
    pub(super) everywhere: Vec<ScriptName>,
}

impl Scripts {
    /// Also gives the faults, each with its file and line. A script that has one is never called.
    pub fn new(sources: BTreeMap<ScriptName, Arc<str>>, limits: ScriptLimits) -> (Self, Vec<String>) {
        let unchecked = || Self { limits, sources: sources.clone(), hooks: BTreeMap::new(), everywhere: Vec::new() };
        let (mut scripts, shared, mut faults) = (unchecked(), Arc::new(unchecked()), Vec::new());
        for name in sources.keys() {
            match examine(shared.clone(), name) {
                Ok((hooks, is_everywhere)) => {
                    scripts.hooks.insert(name.clone(), hooks);
                    scripts.everywhere.extend(is_everywhere.then(|| name.clone()));
                }
                Err(fault) => faults.push(fault),
            }
        }
        faults.dedup();
        (scripts, faults)
    }

    pub fn has(&self, name: &str) -> bool {
        self.sources.contains_key(name)
    }

    pub fn count(&self) -> usize {
        self.sources.len()
    }

    pub(super) fn defines(&self, name: &str, hook: Hook) -> bool {
        self.hooks.get(name).is_some_and(|hooks| hooks.contains(&hook))
    }
}

fn examine(scripts: Arc<Scripts>, name: &str) -> Result<(Vec<Hook>, bool), String> {
    let sandbox = Sandbox::new(scripts).map_err(|error| error.to_string())?;
    let (mut hooks, mut is_everywhere) = (Vec::new(), false);
    for (key, value) in sandbox.load(name)?.pairs::<String, Value>().flatten() {
        match (key.parse(), &value) {
            (Ok(hook), Value::Function(_)) => hooks.push(hook),
            (Ok(_), _) => return Err(format!("{name}.lua: {key} is not a function")),
            _ if key.to_lowercase().starts_with("on_") => {
                return Err(format!("{name}.lua: there is no hook {key}; there are {}", Hook::VARIANTS.join(", ")));
            }
            _ => is_everywhere |= key == "everywhere" && value == Value::Boolean(true),
        }
    }
    Ok((hooks, is_everywhere))
}
