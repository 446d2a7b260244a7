//! This realm's dealings with the `auth` database: its row in the realm list, and the bans and levels
//! that other servers and tools have changed.

use crate::settings::Settings;
use crate::world::Mailbox;
use gridrealm_shared::accounts::bans::{self, Ban};
use gridrealm_shared::accounts::{self, Level};
use gridrealm_shared::database::{self, Pool};
use gridrealm_shared::logging::Repeats;
use gridrealm_shared::realms::{self, Realm};
use gridrealm_shared::unix_seconds;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::task::JoinHandle;

const POLL: Duration = Duration::from_secs(1);
/// Older bans and changes of password were applied at login or by an earlier poll.
const CHANGE_MEMORY_SECONDS: i64 = 2 * 3600;

pub struct Presence {
    /// Its commits are not synced.
    pub auth: Pool,
    realm: Realm,
    /// The sessions, and their limit.
    population: Arc<Mutex<(u32, u32)>>,
    task: JoinHandle<()>,
}

pub struct Standing {
    /// Sessions that began after this have newer facts.
    pub as_of: Instant,
    pub bans: HashMap<String, Ban>,
    pub staff: HashMap<i64, Level>,
    /// The hashes of the passwords that were changed lately.
    pub new_passwords: HashMap<i64, String>,
}

impl Standing {
    pub async fn read(auth: &Pool) -> Result<Self, database::Error> {
        let (as_of, since) = (Instant::now(), unix_seconds() - CHANGE_MEMORY_SECONDS);
        let changed = accounts::with_password_changed_since(auth, since).await?;
        Ok(Self {
            as_of,
            new_passwords: changed.into_iter().map(|account| (account.id, account.password_hash)).collect(),
            bans: bans::in_force(auth, since).await?.into_iter().map(|ban| (ban.subject.clone(), ban)).collect(),
            staff: accounts::staff(auth).await?.into_iter().map(|account| (account.id, account.level)).collect(),
        })
    }
}

impl Presence {
    pub async fn start(settings: &Settings, mailbox: Mailbox) -> anyhow::Result<Self> {
        let (auth, realm) = (settings.auth.open_unsynced().await?, settings.realm.clone());
        realms::publish(&auth, &realm).await?;
        let population = Arc::new(Mutex::new((0, realm.player_limit)));
        let task = tokio::spawn(keep_up(auth.clone(), realm.clone(), population.clone(), mailbox));
        Ok(Self { auth, realm, population, task })
    }

    pub fn set_population(&self, sessions: usize, limit: u32) {
        *self.population.lock() = (sessions as u32, limit);
    }

    pub async fn withdraw(self) {
        self.task.abort();
        let _ = self.task.await;
        // If this fails the row goes stale, which reads as offline too.
        let _ = realms::publish(&self.auth, &Realm { online: false, ..self.realm }).await;
        self.auth.close().await;
    }
}

async fn keep_up(auth: Pool, mut realm: Realm, population: Arc<Mutex<(u32, u32)>>, mailbox: Mailbox) {
    let (mut published, mut failures) = (Instant::now(), Repeats::default());
    loop {
        tokio::time::sleep(POLL).await;
        let round = async {
            let (population, limit) = *population.lock();
            if population != realm.population || published.elapsed() >= realms::HEARTBEAT {
                (realm.population, realm.player_limit, published) = (population, limit, Instant::now());
                realms::publish(&auth, &realm).await?;
            }
            if population > 0 {
                let standing = Standing::read(&auth).await?;
                mailbox.post(move |world| world.apply_standing(&standing));
            }
            Ok::<_, database::Error>(())
        };
        match round.await {
            Ok(()) => failures = Repeats::default(),
            Err(error) if failures.is_worth_logging() => tracing::error!(target: "sql", "the auth database: {error}"),
            Err(_) => {}
        }
    }
}
