//! Settings, in layers: the shipped defaults, the conf file, its `.d` folder, the environment.
//! The `.conf.dist` files are the one list of keys and defaults.

mod keys;
mod syntax;

use anyhow::{Context, Result, anyhow};
use config::{Config, File, Map, Source, Value};
use keys::{Keys, Verdict};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;
use syntax::{ConfFormat, normalise};

const DEFAULTS: &str = "the defaults";
const MAX_UNKNOWN_KEYS: usize = 100;
const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Server {
    Auth,
    World,
}

impl Server {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auth => "authserver",
            Self::World => "worldserver",
        }
    }

    fn dist(self) -> &'static str {
        match self {
            Self::Auth => include_str!("../../../etc/authserver.conf.dist"),
            Self::World => include_str!("../../../etc/worldserver.conf.dist"),
        }
    }
}

#[derive(Clone)]
pub struct Conf {
    server: Server,
    values: Map<String, Value>,
    /// Keys that were set but that this server has no use for.
    pub passed_over: BTreeSet<String>,
}

impl Conf {
    /// Reads `file`, or else the server's conf file in the current folder if there is one.
    pub fn load(server: Server, file: Option<&Path>) -> Result<Self> {
        let usual = PathBuf::from(format!("{}.conf", server.name()));
        let main = file.map(Path::to_owned).or_else(|| usual.exists().then(|| usual.clone()));
        let folder = file.unwrap_or(&usual).with_added_extension("d");
        let extras = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let extras: BTreeSet<_> = extras.filter(|path| path.extension().is_some_and(|it| it == "conf")).collect();
        let files = main.into_iter().chain(extras).map(|path| Ok((path.display().to_string(), read_text(&path)?)));
        let environment = std::env::vars_os().filter_map(|(k, v)| Some((k.into_string().ok()?, v.into_string().ok()?)));
        Self::from_layers(server, &files.collect::<Result<Vec<_>>>()?, environment)
    }

    fn from_layers(
        server: Server,
        files: &[(String, String)],
        environment: impl Iterator<Item = (String, String)>,
    ) -> Result<Self> {
        let keys = Keys::of(server);
        let (mut passed_over, mut unknown) = (BTreeSet::new(), Vec::new());
        let mut builder = Config::builder().add_source(File::from_str(server.dist(), ConfFormat(DEFAULTS.into())));
        for (name, text) in files {
            for setting in syntax::settings(text).map_err(|error| anyhow!("{name} {error}"))? {
                match keys.judge(setting.key) {
                    Verdict::Ours => {}
                    Verdict::Unused => _ = passed_over.insert(setting.key.to_owned()),
                    Verdict::Misspelt(nearest) | Verdict::Unknown(nearest) => unknown.push(format!(
                        "{name} line {}: unknown key {:?}; the nearest valid key is {nearest}",
                        setting.line, setting.key
                    )),
                }
                anyhow::ensure!(unknown.len() < MAX_UNKNOWN_KEYS, "{}\nand maybe more", unknown.join("\n"));
            }
            builder = builder.add_source(File::from_str(text, ConfFormat(name.clone())));
        }
        anyhow::ensure!(unknown.is_empty(), "{}", unknown.join("\n"));
        let mut variables: Vec<_> = environment.collect();
        // Later ones win, and GRIDREALM_ should win over TC_.
        variables.sort_by(|a, b| b.cmp(a));
        for (variable, value) in variables {
            let Some((prefix @ ("GRIDREALM" | "TC"), key)) = variable.split_once('_') else { continue };
            match keys.judge(key) {
                Verdict::Ours => {
                    let origin = format!("environment variable {variable}");
                    builder = builder.set_override(normalise(key), Value::new(Some(&origin), value))?;
                }
                // Both servers share an environment, and other programs use TC_ too.
                Verdict::Unused => {}
                Verdict::Unknown(_) if prefix == "TC" => {}
                Verdict::Misspelt(nearest) | Verdict::Unknown(nearest) => {
                    anyhow::bail!("environment variable {variable} names no key; the nearest valid key is {nearest}")
                }
            }
        }
        Ok(Self { server, values: builder.build()?.collect()?, passed_over })
    }

    /// What `--check` prints: each key that is set, in the form of a conf file.
    pub fn summary(&self) -> String {
        let is_set = |key: &&str| self.value(key).origin().is_some_and(|origin| !origin.starts_with(DEFAULTS));
        let lines = keys::keys_of(self.server).filter(is_set).map(|key| format!("{key} = \"{}\"\n", self.text(key)));
        let unused = self.passed_over.iter().map(|key| format!("# {key} is passed over.\n"));
        lines.chain(unused).chain(["# The settings are valid. All others have their defaults.".into()]).collect()
    }

    /// Gives the keys that `is_fixed` their values in `running`, and names those that differed.
    pub fn hold_back(&mut self, running: &Self, is_fixed: impl Fn(&str) -> bool) -> Vec<&'static str> {
        let differs = |key: &&str| is_fixed(key) && self.text(key) != running.text(key);
        let held: Vec<_> = keys::keys_of(self.server).filter(differs).collect();
        self.values.extend(held.iter().map(|key| (normalise(key), running.value(key).clone())));
        held
    }

    fn value(&self, key: &str) -> &Value {
        self.values.get(&normalise(key)).unwrap_or_else(|| panic!("{key} is missing from the .conf.dist file"))
    }

    pub fn text(&self, key: &str) -> String {
        self.value(key).to_string()
    }

    /// An error that names where the key was set. It leaves out the value, which may be a secret.
    pub fn error(&self, key: &str, problem: impl Display) -> anyhow::Error {
        anyhow!("{}: {key} {problem}", self.value(key).origin().unwrap_or_default())
    }

    /// `expected` completes "must be ...".
    pub fn convert<T>(&self, key: &str, expected: impl Display, convert: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let text = self.text(key);
        convert(text.trim()).ok_or_else(|| self.error(key, format!("must be {expected}, not {text:?}")))
    }

    pub fn number<T: FromStr + PartialOrd + Display>(&self, key: &str, range: RangeInclusive<T>) -> Result<T> {
        self.in_unit(key, "a number", range)
    }

    pub fn millis(&self, key: &str, range: RangeInclusive<u64>) -> Result<Duration> {
        self.in_unit(key, "a whole number of milliseconds", range).map(Duration::from_millis)
    }

    pub fn seconds(&self, key: &str, range: RangeInclusive<u64>) -> Result<Duration> {
        self.in_unit(key, "a whole number of seconds", range).map(Duration::from_secs)
    }

    fn in_unit<T: FromStr + PartialOrd + Display>(&self, key: &str, unit: &str, range: RangeInclusive<T>) -> Result<T> {
        let expected = format!("{unit} from {} to {}", range.start(), range.end());
        self.convert(key, expected, |text| text.parse().ok().filter(|number| range.contains(number)))
    }

    pub fn data_dir(&self) -> std::path::PathBuf {
        Path::new(".").join(self.text("DataDir"))
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        self.convert(key, "1 or 0", |text| Value::from(text).into_bool().ok())
    }

    /// `None` where the value is "auto".
    pub fn unless_auto<T>(&self, key: &str, read: impl FnOnce(&Self, &str) -> Result<T>) -> Result<Option<T>> {
        (!self.text(key).eq_ignore_ascii_case("auto")).then(|| read(self, key)).transpose()
    }

    pub fn threads(&self, key: &str, auto: usize) -> Result<usize> {
        Ok(self.unless_auto(key, |conf, key| conf.in_unit(key, "auto or a number", 1..=255))?.unwrap_or(auto.min(255)))
    }
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    anyhow::ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "{} is over the limit of 4 MB for a conf file",
        path.display()
    );
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

#[cfg(test)]
mod tests;
