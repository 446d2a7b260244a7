//! Stopping: every character leaves its map, and the process waits until all is stored.

use crate::storage::Store;
use crate::world::World;
use anyhow::{Result, bail, ensure};
use gridrealm_proto::{Reason, Refusal};
use gridrealm_shared::signals;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};
use tracing::{info, warn};

/// How long a slow or stuck map may hold up a shutdown.
const MAP_PATIENCE: Duration = Duration::from_secs(15);
const ANNOUNCED_SECONDS: [u64; 8] = [3600, 1800, 900, 300, 60, 30, 10, 5];

#[derive(Default)]
pub struct Shutdown {
    /// When, and the seconds left at the last announcement.
    planned: Option<(Instant, u64)>,
    began: Option<Instant>,
    rejected_before: usize,
    /// Why the exit must not be 0.
    pub failure: Option<String>,
}

impl Shutdown {
    pub fn has_begun(&self) -> bool {
        self.began.is_some()
    }
}

pub fn goodbye() -> Refusal {
    Refusal::new(Reason::Shutdown, "the server is shutting down")
}

impl World {
    pub fn plan_shutdown(&mut self, delay: Duration) {
        self.shutdown.planned = Some((Instant::now() + delay, delay.as_secs()));
        if !delay.is_zero() {
            self.announce(&format!("The server shuts down in {} s.", delay.as_secs()));
        }
    }

    /// False if none was planned.
    pub fn cancel_shutdown(&mut self) -> bool {
        self.shutdown.planned.take().inspect(|_| self.announce("The shutdown is cancelled.")).is_some()
    }

    pub fn count_down_to_shutdown(&mut self, now: Instant) {
        let Some((at, announced)) = self.shutdown.planned else { return };
        let left = at.saturating_duration_since(now);
        if left.is_zero() {
            self.begin_shutdown();
        } else if let Some(&mark) = ANNOUNCED_SECONDS.iter().rfind(|&&mark| left.as_secs() < mark && mark < announced) {
            self.shutdown.planned = Some((at, mark));
            self.announce(&format!("The server shuts down in {mark} s."));
        }
    }

    pub fn begin_shutdown(&mut self) {
        self.shutdown.planned = None;
        if !self.shutdown.has_begun() {
            (self.shutdown.began, self.shutdown.rejected_before) = (Some(Instant::now()), self.store.rejected());
            info!(target: "server", "shutting down; characters to save: {}", self.sessions.avatars().count());
            // A session that is waiting for something slow leaves late, and its save must not wait with it.
            self.save_occupied_maps();
            for key in self.sessions.keys() {
                self.kick(key, goodbye());
            }
        }
    }

    /// Those between maps were saved as they set out.
    pub fn is_finished(&self) -> bool {
        self.shutdown
            .began
            .is_some_and(|began| self.sessions.on_maps().next().is_none() || began.elapsed() > MAP_PATIENCE)
    }
}

pub async fn finish(world: World) -> Result<()> {
    let World { maps, sessions, network, realm, store, shutdown, auth, content, .. } = world;
    maps.stand_down_watchdog();
    network.stop();
    tokio::join!(save(&store), realm.withdraw()).0?;
    // Closing folds each write-ahead log into its database, so that a plain copy of a stopped server is whole.
    tokio::join!(store.close(), auth.close(), content.database.close());

    let stranded: BTreeSet<_> = sessions.on_maps().map(|key| key.map).collect();
    ensure!(stranded.is_empty(), "players did not leave maps {stranded:?} in time, and may have only earlier saves");
    let rejected = store.rejected() - shutdown.rejected_before;
    ensure!(rejected == 0, "{rejected} saves were rejected, because something else has claimed what they belong to");
    if let Some(failure) = shutdown.failure {
        bail!(failure);
    }
    info!(target: "server", "worldserver stopped; all is saved");
    Ok(())
}

/// Waits for the database until it answers or the operator gives up.
async fn save(store: &Store) -> Result<()> {
    let saved = async {
        while let Err(cause) = store.flush().await {
            warn!(target: "server", "waiting for the characters database to take {} saves: {cause}", store.backlog());
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    };
    // One Ctrl-C can arrive twice, from the terminal and from a script, so only a later signal insists.
    let given_up = async {
        tokio::time::sleep(Duration::from_secs(3)).await;
        let insisted = signals::stop_requested()?;
        warn!(target: "server", "stop the server once more to give up on these saves");
        insisted.await;
        bail!("stopped with {} saves not written", store.backlog())
    };
    tokio::select! {
        () = saved => Ok(()),
        failure = given_up => failure,
    }
}
