//! The main loop. It owns the sessions and the maps that are not running, and never waits for anything
//! but its next message.

use crate::commands::Commands;
use crate::groups::Groups;
use crate::instances::Instances;
use crate::maps::{Maps, Receipt};
use crate::network::{Batch, Network};
use crate::realm::Presence;
use crate::sessions::Sessions;
use crate::settings::Settings;
use crate::shutdown::Shutdown;
use crate::storage::Store;
use crossbeam::channel::{Receiver, Sender, select};
use crossbeam::queue::SegQueue;
use gridrealm_content::Content;
use gridrealm_game::Input;
use gridrealm_shared::database::Pool;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::task::AbortHandle;

const HOUSEKEEPING: Duration = Duration::from_millis(250);
/// For groups, queues and instances.
const SERVICES: Duration = Duration::from_secs(1);

pub struct World {
    pub settings: Settings,
    pub started: Instant,
    pub mailbox: Mailbox,
    pub auth: Pool,
    pub content: Arc<Content>,
    pub store: Store,
    pub network: Network,
    pub realm: Presence,
    pub maps: Maps,
    pub sessions: Sessions,
    pub groups: Groups,
    pub instances: Instances,
    pub commands: Commands,
    pub shutdown: Shutdown,
}

pub type Call = Box<dyn FnOnce(&mut World) + Send>;

/// How other threads hand results to the main loop. Posting never blocks. The queue is bounded by what the
/// main loop itself has asked for: one call for each map, grid, connection or command that is waiting.
#[derive(Clone)]
pub struct Mailbox {
    calls: Sender<Call>,
    unhurried: Arc<SegQueue<Call>>,
}

impl Mailbox {
    pub fn new() -> (Self, Receiver<Call>) {
        let (calls, receiver) = crossbeam::channel::unbounded();
        (Self { calls, unhurried: Arc::default() }, receiver)
    }

    pub fn post(&self, call: impl FnOnce(&mut World) + Send + 'static) {
        // It fails only once the main loop has ended.
        let _ = self.calls.send(Box::new(call));
    }

    /// For what can wait until the main loop wakes anyway, at the next beat at the latest.
    pub fn post_without_waking(&self, call: impl FnOnce(&mut World) + Send + 'static) {
        self.unhurried.push(Box::new(call));
    }
}

impl World {
    /// Returns when a shutdown has emptied the world.
    pub fn run(&mut self, calls: &Receiver<Call>, packets: &Receiver<Batch>) {
        let (mut next_housekeeping, mut next_services) = (Instant::now(), Instant::now());
        while !self.is_finished() {
            while let Some(call) = self.mailbox.unhurried.pop() {
                call(self);
            }
            let now = Instant::now();
            if now >= next_housekeeping {
                next_housekeeping = now + HOUSEKEEPING;
                self.keep_house(now);
            }
            if now >= next_services {
                next_services = now + SERVICES;
                self.update_groups(now);
                self.update_instances(now);
            }
            self.run_woken_sessions();
            let next_map_work = self.maps.schedule(now, &mut self.network);
            self.network.flush();
            select! {
                recv(calls) -> call => call.into_iter().chain(calls.try_iter().take(256)).for_each(|call| call(self)),
                recv(packets) -> batch => batch.into_iter().for_each(|batch| self.handle_batch(batch)),
                default(next_map_work.min(next_housekeeping).saturating_duration_since(Instant::now())) => {}
            }
        }
        self.network.flush();
    }

    fn handle_batch(&mut self, batch: Batch) {
        for (client, event) in batch.events {
            self.handle_network_event(client, event);
        }
        if let Some(thread) = batch.swept_by {
            self.network.sweep_done(thread);
        }
    }

    fn keep_house(&mut self, now: Instant) {
        self.end_grace_periods(now);
        self.tell_queue_places();
        self.expire_orders(now);
        self.count_down_to_shutdown(now);
        self.realm.set_population(self.sessions.admitted(), self.settings.realm.player_limit);
    }

    /// Asks each map that has players to save them all.
    pub fn save_occupied_maps(&mut self) -> Vec<Receipt> {
        let occupied: BTreeSet<_> = self.sessions.on_maps().collect();
        occupied.into_iter().map(|map| self.maps.push(map, Input::SaveAll)).collect()
    }

    /// Runs `work` on the I/O threads, and then `then` here.
    pub fn defer<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
        then: impl FnOnce(&mut World, T) + Send + 'static,
    ) -> AbortHandle {
        let mailbox = self.mailbox.clone();
        let task = tokio::spawn(async move {
            let result = work.await;
            mailbox.post(move |world| then(world, result));
        });
        task.abort_handle()
    }
}
