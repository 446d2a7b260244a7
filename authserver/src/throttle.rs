//! Limits on wrong passwords and on registrations.
//!
//! Failures are charged to where they came from, never to the account, so a stranger cannot lock an owner
//! out. Names that do not exist are charged alike, so the limit shows nothing about which do.

use crate::settings::Settings;
use dashmap::DashMap;
use gridrealm_shared::gate::address_group;
use gridrealm_shared::names;
use gridrealm_shared::rate::{Bucket, Rate};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// An address may try this many times more passwords over all names than for one.
const NAMES_PER_ADDRESS: u32 = 10;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    Name(IpAddr, String),
    Address(IpAddr),
    /// Clients that hold this account's device token.
    Device(i64),
    Registrations(IpAddr),
}

pub struct Throttle {
    /// Only a finished hash adds an entry, so the hash rate bounds their number.
    buckets: DashMap<Source, Bucket>,
    per_name: Option<Rate>,
    per_address: Option<Rate>,
    registrations: Rate,
    lines: DashMap<IpAddr, Arc<Semaphore>>,
    places_per_address: usize,
}

impl Throttle {
    pub fn new(settings: &Settings) -> Self {
        let rate = |count: u32| (count > 0).then(|| Rate::new(settings.wrong_password_window / count, count));
        let addresses_are_real = !settings.listener.behind_proxy || settings.listener.proxy_protocol;
        let hourly = settings.registrations_per_hour;
        Self {
            buckets: DashMap::new(),
            lines: DashMap::new(),
            places_per_address: 4 * settings.hash_threads,
            per_name: rate(settings.wrong_passwords),
            per_address: rate(settings.wrong_passwords * NAMES_PER_ADDRESS).filter(|_| addresses_are_real),
            registrations: Rate::new(Duration::from_secs(3600) / hourly, hourly),
        }
    }

    /// An address has only a few places in the queue for the hash, so it cannot crowd the others out.
    pub async fn wait_behind_own_address(&self, address: IpAddr) -> OwnedSemaphorePermit {
        let new_line = || Arc::new(Semaphore::new(self.places_per_address));
        let line = self.lines.entry(address_group(address)).or_insert_with(new_line).clone();
        line.acquire_owned().await.expect("the semaphore is never closed")
    }

    pub fn sources(address: IpAddr, name: &str, known_device_of: Option<i64>) -> Vec<Source> {
        let address = address_group(address);
        match known_device_of {
            Some(account) => vec![Source::Device(account)],
            None => vec![Source::Name(address, names::key(name)), Source::Address(address)],
        }
    }

    fn rate(&self, source: &Source) -> Option<Rate> {
        match source {
            Source::Name(..) | Source::Device(_) => self.per_name,
            Source::Address(_) => self.per_address,
            Source::Registrations(_) => Some(self.registrations),
        }
    }

    /// How long these sources must wait, if at all.
    pub fn wait(&self, sources: &[Source]) -> Option<Duration> {
        let wait = |source| Some(self.buckets.get(source)?.wait(self.rate(source)?, Instant::now()));
        sources.iter().filter_map(wait).max().filter(|wait| !wait.is_zero())
    }

    pub fn charge(&self, sources: &[Source]) {
        let now = Instant::now();
        for (source, rate) in sources.iter().filter_map(|source| Some((source, self.rate(source)?))) {
            self.buckets.entry(source.clone()).or_insert(Bucket::full(now)).take(rate, now);
        }
    }

    pub async fn forget_old_failures(&self) {
        loop {
            tokio::time::sleep(Duration::from_secs(10)).await;
            self.buckets.retain(|_, bucket| !bucket.is_full(Instant::now()));
            self.lines.retain(|_, line| Arc::strong_count(line) > 1);
        }
    }
}
