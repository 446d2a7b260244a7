//! `reload`: reads the conf, the content and the scripts afresh, and runs them only if they pass their checks.

use super::{Caller, Handled, Reply};
use crate::maps::MapKey;
use crate::settings::Settings;
use crate::world::World;
use anyhow::Result;
use gridrealm_content::Content;
use gridrealm_game::Input;
use gridrealm_proto::CatalogChanged;
use gridrealm_proto::server_message::Kind;
use gridrealm_shared::commands::Arguments;
use gridrealm_shared::conf::{Conf, Server};
use gridrealm_shared::describe;
use std::mem::discriminant;
use std::sync::Arc;

/// The beginnings of the keys that take effect at a reload.
const LIVE_KEYS: [&str; 21] = [
    "AccountInstancesPerHour",
    "CharactersPerRealm",
    "Corpse.",
    "CreatureFamily",
    "DisconnectGraceTime",
    "GridCleanUpDelay",
    "GridUnload",
    "Instance.",
    "ListenRange.",
    "MaxGroupSize",
    "MaxGroupXPDistance",
    "MaxPlayerLevel",
    "Motd",
    "Movement.",
    "PlayerLimit",
    "PlayerSaveInterval",
    "Rate.Creature.",
    "Rate.XP.",
    "Respawn.",
    "Script.",
    "ScriptsDir",
];
const SHOWN_FAULTS: usize = 30;

struct Candidate {
    settings: Settings,
    content: Content,
    /// The keys that were changed and need a restart.
    held_back: Vec<&'static str>,
}

async fn read(running: Arc<Conf>, file: Option<std::path::PathBuf>, old: Arc<Content>) -> Result<Candidate> {
    let mut conf = Conf::load(Server::World, file.as_deref())?;
    // So that a value which would stop the next start is found now.
    Settings::read(conf.clone(), None)?;
    let held_back = conf.hold_back(&running, |key| !LIVE_KEYS.iter().any(|live| key.starts_with(live)));
    let settings = Settings::read(conf, file)?;
    let mut content = Content::load(old.database.clone(), settings.content.clone()).await?;
    content.check_every_spawn().await?;
    content.delay = old.delay.clone();
    Ok(Candidate { settings, content, held_back })
}

/// A loose end that the running world has too is no reason to refuse.
fn objections(old: &Content, new: &Content) -> Vec<String> {
    let known: std::collections::HashSet<_> = old.faults.loose_ends.iter().collect();
    let new_loose_ends = new.faults.loose_ends.iter().filter(|it| !known.contains(it));
    let mut all: Vec<_> = new.faults.errors.iter().chain(new_loose_ends).cloned().collect();
    let is_reshaped = |map: &&gridrealm_content::MapDefinition| {
        new.maps.get(&map.id).is_none_or(|it| {
            (&it.file, it.range_index, discriminant(&it.layout.kind))
                != (&map.file, map.range_index, discriminant(&map.layout.kind))
        })
    };
    let reshaped = old.maps.values().filter(is_reshaped).filter(|_| new.faults.errors.is_empty());
    all.extend(
        reshaped.map(|map| {
            format!("removing map {}, or changing its source, kind or range_index, needs a restart", map.id)
        }),
    );
    all
}

/// TrinityCore's `reload config` and `reload <table>` do the same, since the parts refer to each other.
pub fn run(world: &mut World, caller: &Caller, _: Arguments) -> Handled {
    if std::mem::replace(&mut world.commands.is_reloading, true) {
        return Err("A reload is under way.".into());
    }
    let (conf, file, old) = (world.settings.conf.clone(), world.settings.conf_file.clone(), world.content.clone());
    // It reads files and runs scripts, which must not hold up the threads that serve the databases.
    let runtime = tokio::runtime::Handle::current();
    let reading = tokio::task::spawn_blocking(move || runtime.block_on(read(conf, file, old)));
    world.defer_command(caller, reading, |world, candidate| {
        world.commands.is_reloading = false;
        let refuse = |faults: &[String]| {
            let more =
                faults.len().checked_sub(SHOWN_FAULTS + 1).map(|_| "`worldtool check` lists the rest.".to_owned());
            let lines: Vec<_> = faults.iter().take(SHOWN_FAULTS).cloned().chain(more).collect();
            format!("Nothing was reloaded, and the old version goes on running:\n{}", lines.join("\n"))
        };
        let candidate =
            candidate.map_err(anyhow::Error::from).flatten().map_err(|error| refuse(&[describe(&error)]))?;
        match objections(&world.content, &candidate.content)[..] {
            [] => Ok(Reply::Now(world.adopt(candidate))),
            ref faults => Err(refuse(faults)),
        }
    })
}

impl World {
    fn adopt(&mut self, Candidate { mut settings, content, held_back }: Candidate) -> String {
        settings.realm.port = self.settings.realm.port;
        let old = std::mem::replace(&mut self.content, Arc::new(content));
        self.settings = settings;
        for key in self.maps.keys().filter(|&key| self.maps.is_open(key)).collect::<Vec<_>>() {
            self.maps.push(key, Input::Reload(Box::new(self.content.edition(key.map))));
        }
        for map in self.content.clone().maps.values().filter(|map| !old.maps.contains_key(&map.id)) {
            if map.layout.kind == gridrealm_game::MapKind::Open {
                self.load_map(MapKey::open(map.id));
            }
        }
        self.admit_from_queue();
        self.sessions.keys().into_iter().for_each(|key| self.tell(key, Kind::CatalogChanged(CatalogChanged {})));
        tracing::info!(target: "server", "reloaded the settings, the content and the scripts");
        let held_back =
            (!held_back.is_empty()).then(|| format!(" These keys need a restart: {}.", held_back.join(", ")));
        format!("Reloaded the settings, the content and the scripts.{}", held_back.unwrap_or_default())
    }
}
