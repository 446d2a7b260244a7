//! The authserver's conf keys, checked. `etc/authserver.conf.dist` explains each.

use anyhow::Result;
use gridrealm_shared::accounts::passwords::{self, Cost};
use gridrealm_shared::conf::Conf;
use gridrealm_shared::database::{Database, Kind};
use gridrealm_shared::listener::ListenerSettings;
use std::time::Duration;

pub struct Settings {
    pub listener: ListenerSettings,
    pub request_timeout: Duration,
    pub io_threads: usize,
    pub database: Database,
    pub registration: bool,
    pub registrations_per_hour: u32,
    pub ticket_lifetime: Duration,
    pub hash_threads: usize,
    pub password_cost: Cost,
    pub wrong_passwords: u32,
    pub wrong_password_window: Duration,
    pub console: bool,
}

impl Settings {
    pub fn read(conf: &Conf) -> Result<Self> {
        let listener = ListenerSettings::read(conf, "RealmServerPort")?;
        Ok(Self {
            request_timeout: conf.millis("LoginTimeOutTime", 100..=3_600_000)?,
            io_threads: conf.threads("ThreadPool", gridrealm_shared::core_count().div_ceil(4))?,
            database: Database::from_conf(Kind::Auth, conf)?,
            registration: conf.unless_auto("Registration.Enable", Conf::flag)?.unwrap_or(listener.is_local()),
            registrations_per_hour: conf.number("Registration.MaxPerHour", 1..=1_000_000)?,
            ticket_lifetime: conf.seconds("Ticket.Lifetime", 1..=3600)?,
            hash_threads: conf.threads("Password.Threads", gridrealm_shared::core_count().min(8))?,
            password_cost: passwords::read_cost(conf)?,
            wrong_passwords: conf.number("WrongPass.MaxCount", 0..=1_000_000)?,
            wrong_password_window: conf.seconds("WrongPass.BanTime", 1..=86_400)?,
            console: conf.flag("Console.Enable")?,
            listener,
        })
    }
}
