//! Names a map or a main loop that is stuck. It counts its own rounds rather than time, so a process that
//! was suspended is not taken for stuck.

use super::MapKey;
use crate::world::Mailbox;
use dashmap::DashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;
use tracing::error;

#[derive(Default)]
pub struct Watchdog {
    /// The rounds seen of each update that is running, by map and generation.
    updates: DashMap<(MapKey, u64), u64>,
    main_loop_rounds: AtomicU64,
    main_loop_has_ended: AtomicBool,
}

/// Both wait a round more than they report, since the first round may come at once.
fn seconds_stuck(rounds: u64) -> u64 {
    rounds.saturating_sub(1)
}

fn is_worth_logging(seconds: u64) -> bool {
    seconds >= 2 && seconds.is_power_of_two()
}

impl Watchdog {
    pub fn start(limit: Option<Duration>, mailbox: Mailbox) -> std::io::Result<Arc<Self>> {
        let watchdog = Arc::new(Self::default());
        let shared = watchdog.clone();
        std::thread::Builder::new().name("watchdog".into()).spawn(move || {
            while !shared.main_loop_has_ended.load(Ordering::Relaxed) {
                shared.round(limit.map(|limit| limit.as_secs()), &mailbox);
                std::thread::sleep(Duration::from_secs(1));
            }
        })?;
        Ok(watchdog)
    }

    pub fn watch<T>(&self, map: (MapKey, u64), update: impl FnOnce() -> T) -> T {
        self.updates.insert(map, 0);
        let result = update();
        self.updates.remove(&map);
        result
    }

    pub fn main_loop_is_alive(&self) {
        self.main_loop_rounds.store(0, Ordering::Relaxed);
    }

    pub fn stand_down(&self) {
        self.main_loop_has_ended.store(true, Ordering::Relaxed);
    }

    fn round(&self, limit: Option<u64>, mailbox: &Mailbox) {
        for mut update in self.updates.iter_mut() {
            *update += 1;
            let ((map, generation), seconds) = (*update.key(), seconds_stuck(*update));
            if is_worth_logging(seconds) {
                error!(target: "maps", "map {map} has been stuck in one update for {seconds} s");
            }
            if Some(seconds) == limit {
                mailbox.post(move |world| world.abandon_map(map, generation));
            }
        }
        let seconds = seconds_stuck(self.main_loop_rounds.fetch_add(1, Ordering::Relaxed));
        if is_worth_logging(seconds) {
            error!(target: "server", "the main loop has been stuck for {seconds} s");
        }
        if Some(seconds) == limit {
            eprintln!("worldserver: the main loop was stuck for MaxCoreStuckTime; aborting");
            std::process::abort();
        }
    }
}
