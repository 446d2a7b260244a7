//! The map manager. A due map moves into the pool and comes back as a message; none waits for another.

mod homecoming;
mod recovery;
mod timings;
mod watchdog;
mod workers;

pub use timings::Summary;
pub use workers::Sabotage;

use crate::content::Content;
use crate::network::Network;
use crate::sessions::SessionKey;
use crate::settings::Settings;
use crate::storage::{MapState, Store};
use crate::world::Mailbox;
use gridrealm_game::{Frames, GameTime, Input, Map, MapId, MapStats, Outbox};
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};
use timings::Timings;
use workers::{Job, Workers};

/// A map with the buffers that travel with it.
pub struct Shard {
    map: Map,
    inbox: Vec<Input>,
    outbox: Outbox,
}

enum State {
    Home(Box<Shard>),
    Running,
    /// Waiting for its saved state. Input gathers meanwhile.
    Rebuilding,
    Closed(String),
}

pub struct Slot {
    state: State,
    /// Raised when the map is given up, so that whatever the old one still sends is ignored.
    generation: u64,
    /// Fences the map's saved state.
    epoch: u64,
    inbox: Vec<Input>,
    /// The number of the tick that will take the inbox, and of the last that has come home.
    next_tick: u64,
    finished_tick: u64,
    /// `None` while the network has the last tick's frames. The map waits for them, so they never pile up.
    frames: Option<Frames>,
    due: Option<Instant>,
    last_update: Instant,
    /// Sessions to look at again when the map comes home.
    waiters: Vec<SessionKey>,
    failures: Vec<Instant>,
    pub sabotage: Sabotage,
    pub stats: MapStats,
    pub timings: Timings,
}

impl Slot {
    fn new(state: State, now: Instant) -> Self {
        Self {
            state,
            generation: 0,
            epoch: 0,
            inbox: Vec::new(),
            next_tick: 1,
            finished_tick: 0,
            frames: Some(Frames::default()),
            due: None,
            last_update: now,
            waiters: Vec::new(),
            failures: Vec::new(),
            sabotage: Sabotage::default(),
            stats: MapStats::default(),
            timings: Timings::default(),
        }
    }

    pub fn status(&self) -> String {
        match &self.state {
            State::Running if self.last_update.elapsed().as_secs() >= 2 => "stuck".into(),
            State::Home(_) | State::Running => "open".into(),
            State::Rebuilding => "rebuilding".into(),
            State::Closed(cause) => format!("closed: {cause}"),
        }
    }

    fn is_dormant(&self) -> bool {
        match &self.state {
            State::Home(shard) => shard.map.is_dormant() && self.inbox.is_empty() && !self.sabotage.is_planned(),
            State::Running => false,
            State::Rebuilding | State::Closed(_) => true,
        }
    }
}

/// Names the tick that will handle an input.
#[derive(Clone, Copy, PartialEq)]
pub struct Receipt {
    pub map: MapId,
    tick: u64,
}

pub struct Maps {
    slots: FxHashMap<MapId, Slot>,
    workers: Workers,
    interval: Duration,
    /// All maps fall due on the same beats, so that one sweep of the sockets serves them all.
    next_beat: Instant,
    /// Until then, due maps wait for the sweep.
    sweep_deadline: Instant,
    due: Vec<MapId>,
    /// The game time at an instant, from which all later game time follows.
    origin: (GameTime, Instant),
}

impl Maps {
    pub async fn start(
        settings: &Settings,
        content: &Content,
        store: &Store,
        mailbox: Mailbox,
    ) -> anyhow::Result<Self> {
        let now = Instant::now();
        let mut maps = Self {
            slots: FxHashMap::default(),
            workers: Workers::start(settings, mailbox)?,
            interval: settings.tick,
            next_beat: now,
            sweep_deadline: now,
            due: Vec::new(),
            origin: (GameTime::default() + gridrealm_shared::unix_time(), now),
        };
        let claims: Vec<_> =
            content.maps.values().map(|it| (it, it.source.as_ref().map(|_| store.claim_map(it.id)))).collect();
        for (definition, claim) in claims {
            let state = claim.as_ref().map_or_else(|&cause| State::Closed(cause.clone()), |_| State::Rebuilding);
            maps.slots.insert(definition.id, Slot::new(state, now));
            if let Ok(claim) = claim {
                maps.build(content, definition.id, claim.await?);
            }
        }
        Ok(maps)
    }

    fn build(&mut self, content: &Content, id: MapId, saved: MapState) {
        let now = Instant::now();
        let map = Map::new(content.maps[&id].setup(saved.respawns, self.origin.0 + (now - self.origin.1)));
        let slot = self.slot(id);
        slot.state = State::Home(Box::new(Shard { map, inbox: Vec::new(), outbox: Outbox::default() }));
        (slot.epoch, slot.last_update) = (saved.epoch, now);
    }

    /// For an id that is known to be a map's.
    fn slot(&mut self, id: MapId) -> &mut Slot {
        self.slots.get_mut(&id).expect("maps are never removed")
    }

    pub fn get(&self, id: MapId) -> Option<&Slot> {
        self.slots.get(&id)
    }

    pub fn get_mut(&mut self, id: MapId) -> Option<&mut Slot> {
        self.slots.get_mut(&id)
    }

    pub fn is_open(&self, id: MapId) -> bool {
        self.get(id).is_some_and(|slot| !matches!(slot.state, State::Closed(_)))
    }

    /// For a map that is open.
    pub fn push(&mut self, map: MapId, input: Input) -> Receipt {
        let slot = self.slot(map);
        slot.inbox.push(input);
        Receipt { map, tick: slot.next_tick }
    }

    pub fn has_handled(&self, receipt: Receipt) -> bool {
        self.slots[&receipt.map].finished_tick >= receipt.tick
    }

    /// Changes when the map is given up.
    pub fn generation(&self, map: MapId) -> u64 {
        self.slots[&map].generation
    }

    pub fn wake_when_home(&mut self, map: MapId, session: SessionKey) {
        self.slot(map).waiters.push(session);
    }

    pub fn threads(&self) -> usize {
        self.workers.threads()
    }

    /// Starts whatever is due, and says when to be called again at the latest.
    pub fn schedule(&mut self, now: Instant, network: &mut Network) -> Instant {
        if now >= self.next_beat {
            self.beat(now);
            network.sweep();
        }
        if network.is_sweeping() && now < self.sweep_deadline {
            return self.sweep_deadline.min(self.next_beat);
        }
        let Self { due, slots, workers, .. } = self;
        due.retain(|id| !slots.get_mut(id).is_none_or(|slot| start_if_ready(*id, slot, workers, now)));
        self.next_beat
    }

    fn beat(&mut self, now: Instant) {
        let beat = self.next_beat;
        // Beats that were missed are not made up.
        let missed = ((now - beat).as_nanos() / self.interval.as_nanos()) as u32;
        self.next_beat = beat + self.interval * (missed + 1);
        self.sweep_deadline = now + self.interval / 2;
        self.workers.watchdog.main_loop_is_alive();
        for (&id, slot) in self.slots.iter_mut().filter(|(_, slot)| slot.due.is_none() && !slot.is_dormant()) {
            slot.due = Some(beat);
            self.due.push(id);
        }
    }
}

/// False if the map is still due.
fn start_if_ready(id: MapId, slot: &mut Slot, workers: &Workers, now: Instant) -> bool {
    let Some(due) = slot.due else { return true };
    if !matches!(slot.state, State::Home(_)) {
        return false;
    }
    let Some(frames) = slot.frames.take() else { return false };
    let State::Home(mut shard) = std::mem::replace(&mut slot.state, State::Running) else { unreachable!() };
    shard.outbox.frames = frames;
    std::mem::swap(&mut shard.inbox, &mut slot.inbox);
    let diff = now.saturating_duration_since(slot.last_update);
    (slot.due, slot.last_update, slot.next_tick) = (None, now.max(slot.last_update), slot.next_tick + 1);
    workers.run(Job { id, generation: slot.generation, shard, diff, due, sabotage: slot.sabotage });
    true
}
