//! The rayon pool on which maps update.

use super::watchdog::Watchdog;
use super::{MapKey, Shard};
use crate::settings::Settings;
use crate::world::Mailbox;
use crossbeam::queue::SegQueue;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What the `debug map` commands do to a map.
#[derive(Clone, Copy, Default)]
pub struct Sabotage {
    pub stall: Duration,
    pub panic_in_update: bool,
    pub panic_in_delayed_update: bool,
}

impl Sabotage {
    pub fn is_planned(&self) -> bool {
        !self.stall.is_zero() || self.panic_in_update || self.panic_in_delayed_update
    }
}

pub struct Job {
    pub key: MapKey,
    pub generation: u64,
    pub shard: Box<Shard>,
    pub diff: Duration,
    pub due: Instant,
    pub sabotage: Sabotage,
}

pub struct Workers {
    pool: ThreadPool,
    /// At most one job a map. They wait here, not in the pool, so that a new pool can take them over.
    jobs: Arc<SegQueue<Job>>,
    pub watchdog: Arc<Watchdog>,
    mailbox: Mailbox,
}

fn new_pool(threads: usize) -> anyhow::Result<ThreadPool> {
    Ok(ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("map-{index}")).build()?)
}

impl Workers {
    pub fn start(settings: &Settings, mailbox: Mailbox) -> anyhow::Result<Self> {
        let watchdog = Watchdog::start(settings.max_stuck, mailbox.clone())?;
        Ok(Self { pool: new_pool(settings.map_threads)?, jobs: Arc::default(), watchdog, mailbox })
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    pub fn run(&self, job: Job) {
        self.jobs.push(job);
        self.take_one();
    }

    fn take_one(&self) {
        let (jobs, watchdog, mailbox) = (self.jobs.clone(), self.watchdog.clone(), self.mailbox.clone());
        self.pool.spawn(move || {
            let Some(mut job) = jobs.pop() else { return };
            let (id, generation, started) = (job.key, job.generation, Instant::now());
            let finished = watchdog.watch((id, generation), || {
                catch_unwind(AssertUnwindSafe(move || {
                    update(&mut job);
                    job
                }))
            });
            let work = started.elapsed();
            match finished {
                Ok(job) => mailbox.post(move |world| world.map_came_home(job, work)),
                Err(_) => mailbox.post(move |world| world.map_failed(id, generation, "it panicked")),
            }
        });
    }

    /// A stuck thread cannot be stopped, so it is left behind with its pool.
    pub fn replace_pool(&mut self) {
        match new_pool(self.threads()) {
            Ok(pool) => self.pool = pool,
            Err(error) => tracing::error!(target: "maps", "cannot replace the stuck map thread: {error}"),
        }
        (0..self.jobs.len()).for_each(|_| self.take_one());
    }
}

fn update(Job { shard, diff, sabotage, .. }: &mut Job) {
    shard.map.update(*diff, &mut shard.inbox, &mut shard.outbox);
    if !sabotage.stall.is_zero() {
        std::thread::sleep(sabotage.stall);
    }
    assert!(!sabotage.panic_in_update, "debug map panic");
}
