//! Brings the parts up in order, runs the main loop, and takes them down.

use crate::commands::Commands;
use crate::maps::Maps;
use crate::network::Network;
use crate::sessions::Sessions;
use crate::settings::Settings;
use crate::shutdown::Shutdown;
use crate::storage::Store;
use crate::world::{Mailbox, World};
use crate::{Options, commands, realm, shutdown, storage};
use anyhow::{Context, Result, ensure};
use gridrealm_content::{Content, demo};
use gridrealm_shared::accounts::passwords::Hasher;
use gridrealm_shared::conf::{Conf, Server};
use gridrealm_shared::database::Pool;
use gridrealm_shared::{logging, signals};
use std::sync::Arc;
use std::time::Instant;
use tracing::{error, info, warn};

pub fn run(options: &Options) -> Result<()> {
    let started = Instant::now();
    let conf = Conf::load(Server::World, options.config.as_deref())?;
    let mut settings = Settings::read(conf.clone(), options.config.clone())?;
    let log_filters =
        logging::Filters::read(&conf, &["server", "network", "sql", "commands", "sessions", "maps", "scripts"])?;
    if options.check {
        println!("{}", conf.summary());
        return Ok(());
    }
    let _logging = logging::start(Server::World, &conf, log_filters)?;
    std::panic::set_hook(Box::new(|panic| error!(target: "server", "{}", panic.to_string().replace('\n', " "))));

    let listener = settings.network.listener.bind()?;
    let address = listener.local_addr()?;
    if settings.realm.port == 0 {
        settings.realm.port = address.port();
    }
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(settings.io_threads).max_blocking_threads(settings.io_threads);
    let runtime = runtime.thread_name("io").enable_all().build()?;
    let _context = runtime.enter();
    let (mailbox, calls) = Mailbox::new();
    let stop = signals::stop_requested()?;

    let databases = async {
        anyhow::Ok((settings.auth.open().await?, settings.characters.open().await?, settings.world.open().await?))
    };
    let (auth, characters, world_database) = runtime.block_on(timed("opened the databases", databases))?;
    // A second copy started by mistake must stop before it takes over the realm or any map's saved state.
    let advice = "each worldserver needs its own RealmID and CharacterDatabaseInfo";
    let _characters_claim = settings.characters.claim("server").context(advice)?;
    let _realm_claim = settings.auth.claim(&format!("realm-{}", settings.realm.id)).context(advice)?;
    let content = Arc::new(runtime.block_on(timed("read the world", read_world(world_database, &settings)))?);
    let (groups, instances) = runtime.block_on(storage::load_groups_and_dungeons(&characters))?;
    let store = runtime.block_on(Store::start(characters, mailbox.clone(), content.delay.clone()))?;
    let maps = runtime.block_on(timed("built the maps", Maps::start(&settings, &content, &store, mailbox.clone())))?;
    let (network, packets) = Network::start(listener, settings.network.clone(), mailbox.clone())?;
    let realm = runtime.block_on(realm::Presence::start(&settings, mailbox.clone()))?;
    let hasher = Hasher::start(settings.password_cost.clone(), 1)?;

    if settings.console {
        commands::start_console(mailbox.clone())?;
    }
    let (sessions, commands) = (Sessions::default(), Commands::new(hasher, settings.debug_commands));
    let shutdown = Shutdown::default();
    let mut world = World {
        settings,
        started,
        mailbox,
        auth,
        content,
        store,
        network,
        realm,
        maps,
        sessions,
        groups,
        instances,
        commands,
        shutdown,
    };
    world.defer(stop, |world, ()| world.begin_shutdown());
    info!(target: "server", "worldserver is ready on {address} after {} ms", started.elapsed().as_millis());
    world.run(&calls, &packets);
    drop((calls, packets));
    let outcome = runtime.block_on(shutdown::finish(world));
    runtime.shutdown_background();
    outcome
}

async fn read_world(database: Pool, settings: &Settings) -> Result<Content> {
    if settings.demo_world {
        demo::install_if_empty(&database).await.context("cannot install the demo world")?;
    }
    let content = Content::load(database, settings.content.clone()).await?;
    content.faults.loose_ends.iter().for_each(|loose_end| warn!(target: "maps", "{loose_end}"));
    ensure!(content.faults.errors.is_empty(), "{}", content.faults.errors.join("\n"));
    Ok(content)
}

async fn timed<T>(stage: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    let started = Instant::now();
    let result = work.await?;
    info!(target: "server", "{stage} in {} ms", started.elapsed().as_millis());
    Ok(result)
}
