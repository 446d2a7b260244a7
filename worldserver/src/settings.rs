//! The worldserver's conf keys, checked. `etc/worldserver.conf.dist` explains each.

use crate::network::NetworkSettings;
use anyhow::Result;
use gridrealm_content::ContentSettings;
use gridrealm_shared::accounts::passwords::{self, Cost};
use gridrealm_shared::conf::Conf;
use gridrealm_shared::core_count;
use gridrealm_shared::database::{Database, Kind};
use gridrealm_shared::listener::ListenerSettings;
use gridrealm_shared::realms::Realm;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

const DAY_MILLIS: u64 = 86_400_000;

pub struct Settings {
    pub network: Arc<NetworkSettings>,
    pub map_threads: usize,
    pub io_threads: usize,
    pub tick: Duration,
    pub max_stuck: Option<Duration>,
    /// Its port is 0 until the listener has one, unless `Realm.Port` is set.
    pub realm: Realm,
    pub motd: String,
    pub characters_per_account: usize,
    pub disconnect_grace: Duration,
    pub auth: Database,
    pub characters: Database,
    pub world: Database,
    pub demo_world: bool,
    pub password_cost: Cost,
    pub content: ContentSettings,
    pub group_size: usize,
    pub instance_unload_delay: Duration,
    pub instances_per_hour: usize,
    pub console: bool,
    pub debug_commands: bool,
    /// What these were read from, for `reload`.
    pub conf: Arc<Conf>,
    pub conf_file: Option<PathBuf>,
}

impl Settings {
    pub fn read(conf: Conf, conf_file: Option<PathBuf>) -> Result<Self> {
        let conf = &Arc::new(conf);
        let network = read_network(conf)?;
        Ok(Self {
            map_threads: conf.threads("MapUpdate.Threads", core_count().max(2))?,
            io_threads: conf.threads("ThreadPool", 2)?,
            tick: conf.millis("MapUpdateInterval", 1..=1000)?,
            max_stuck: Some(conf.seconds("MaxCoreStuckTime", 0..=86_400)?).filter(|limit| !limit.is_zero()),
            realm: read_realm(conf, &network.listener)?,
            motd: conf.text("Motd"),
            characters_per_account: conf.number("CharactersPerRealm", 1..=1000)?,
            disconnect_grace: conf.millis("DisconnectGraceTime", 0..=3_600_000)?,
            auth: Database::from_conf(Kind::Auth, conf)?,
            characters: Database::from_conf(Kind::Characters, conf)?,
            world: Database::from_conf(Kind::World, conf)?,
            demo_world: conf.flag("DemoWorld")?,
            password_cost: passwords::read_cost(conf)?,
            content: ContentSettings::read(conf)?,
            group_size: conf.number("MaxGroupSize", 2..=40)?,
            instance_unload_delay: conf.millis("Instance.UnloadDelay", 0..=DAY_MILLIS)?,
            instances_per_hour: conf.number("AccountInstancesPerHour", 1..=1000)?,
            conf: conf.clone(),
            conf_file,
            console: conf.flag("Console.Enable")?,
            debug_commands: conf.flag("Debug.Commands")?,
            network: Arc::new(network),
        })
    }
}

fn read_network(conf: &Conf) -> Result<NetworkSettings> {
    Ok(NetworkSettings {
        listener: ListenerSettings::read(conf, "WorldServerPort")?,
        threads: conf.threads("Network.Threads", (core_count() / 2).max(1))?,
        no_delay: conf.flag("Network.TcpNodelay")?,
        send_buffer: conf.number("Network.OutKBuff", -1..=i32::MAX)?.try_into().ok(),
        max_backlog: conf.number("Network.MaxBacklog", 4096..=1 << 30)?,
        hello_timeout: conf.millis("LoginTimeOutTime", 100..=3_600_000)?,
        lobby_timeout: conf.millis("SocketTimeOutTime", 1000..=DAY_MILLIS)?,
        world_timeout: conf.millis("SocketTimeOutTimeActive", 1000..=DAY_MILLIS)?,
    })
}

fn read_realm(conf: &Conf, listener: &ListenerSettings) -> Result<Realm> {
    let (ip, host) = (listener.address.ip(), conf.text("Realm.Host"));
    let is_particular = !ip.is_loopback() && !ip.is_unspecified() && !listener.behind_proxy;
    Ok(Realm {
        id: conf.number("RealmID", 1..=1_000_000)?,
        name: conf.convert("Realm.Name", "1 to 255 characters on one line", |name| {
            gridrealm_shared::names::check_text(name).ok().map(|()| name.into())
        })?,
        host: if host.is_empty() && is_particular { ip.to_string() } else { host },
        port: conf.unless_auto("Realm.Port", |conf, key| conf.number(key, 1..=u16::MAX))?.unwrap_or(0),
        tls: listener.tls.is_some() || conf.flag("TLS.BehindProxy")?,
        loopback_only: listener.is_local(),
        player_limit: conf.number("PlayerLimit", 0..=1_000_000)?,
        population: 0,
        online: true,
    })
}
