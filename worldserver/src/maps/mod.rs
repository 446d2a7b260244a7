//! The map manager. A due map moves into the pool and comes back as a message; none waits for another.

mod homecoming;
mod recovery;
mod timings;
mod watchdog;
mod workers;

pub use timings::{Summary, Timings};
pub use workers::Sabotage;

use crate::network::Network;
use crate::sessions::SessionKey;
use crate::settings::Settings;
use crate::storage::{MapState, Store};
use crate::world::Mailbox;
use gridrealm_content::Content;
use gridrealm_game::{Frames, GameTime, Input, InstanceId, Map, MapId, MapKind, MapSetup, MapStats, Outbox};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::time::{Duration, Instant};
use workers::{Job, Workers};

/// One copy of a map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MapKey {
    pub map: MapId,
    pub instance: InstanceId,
}

impl MapKey {
    pub fn open(map: MapId) -> Self {
        Self { map, instance: 0 }
    }
}

impl std::fmt::Display for MapKey {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.instance {
            0 => write!(f, "{}", self.map),
            instance => write!(f, "{} (instance {instance})", self.map),
        }
    }
}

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
    /// New whenever the map is loaded or given up, so that whatever the old one still sends is ignored.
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
    fn new(state: State, generation: u64, timings: Timings) -> Self {
        Self {
            state,
            generation,
            epoch: 0,
            inbox: Vec::new(),
            next_tick: 1,
            finished_tick: 0,
            frames: Some(Frames::default()),
            due: None,
            last_update: Instant::now(),
            waiters: Vec::new(),
            failures: Vec::new(),
            sabotage: Sabotage::default(),
            stats: MapStats::default(),
            timings,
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
    pub map: MapKey,
    generation: u64,
    tick: u64,
}

pub struct Maps {
    slots: FxHashMap<MapKey, Slot>,
    last_generation: u64,
    /// Those that were logged lately.
    script_failures: VecDeque<(Instant, String)>,
    workers: Workers,
    interval: Duration,
    /// All maps fall due on the same beats, so that one sweep of the sockets serves them all.
    next_beat: Instant,
    /// Until then, due maps wait for the sweep.
    sweep_deadline: Instant,
    due: Vec<MapKey>,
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
            last_generation: 0,
            script_failures: VecDeque::new(),
            workers: Workers::start(settings, mailbox)?,
            interval: settings.tick,
            next_beat: now,
            sweep_deadline: now,
            due: Vec::new(),
            origin: (GameTime::default() + gridrealm_shared::unix_time(), now),
        };
        let open_world =
            content.maps.values().filter(|map| map.layout.kind == MapKind::Open).map(|map| MapKey::open(map.id));
        let claims: Vec<_> =
            open_world.filter(|&key| maps.add_slot(content, key)).map(|key| (key, store.claim_map(key))).collect();
        for (key, claim) in claims {
            maps.build(content, key, claim.await?);
        }
        Ok(maps)
    }

    fn next_generation(&mut self) -> u64 {
        self.last_generation += 1;
        self.last_generation
    }

    /// False if the map's files cannot be read, which leaves it closed.
    fn add_slot(&mut self, content: &Content, key: MapKey) -> bool {
        let source = &content.maps[&key.map].source;
        let state = source.as_ref().map_or_else(|cause| State::Closed(cause.clone()), |_| State::Rebuilding);
        let slot = Slot::new(state, self.next_generation(), Timings::new(key.instance != 0));
        self.slots.insert(key, slot);
        source.is_ok()
    }

    /// A new copy, which has nothing saved to wait for.
    pub fn create(&mut self, content: &Content, key: MapKey) {
        if self.add_slot(content, key) {
            self.build(content, key, MapState::default());
        }
    }

    fn build(&mut self, content: &Content, key: MapKey, MapState { epoch, respawns, variables }: MapState) {
        let (now, definition) = (Instant::now(), &content.maps[&key.map]);
        let map = Map::new(MapSetup {
            id: key.map,
            instance: key.instance,
            ground: definition.ground(),
            range_index: definition.range_index,
            edition: content.edition(key.map),
            respawns,
            variables,
            seed: fastrand::u64(..),
            now: self.origin.0 + (now - self.origin.1),
        });
        let slot = self.slot(key);
        slot.state = State::Home(Box::new(Shard { map, inbox: Vec::new(), outbox: Outbox::default() }));
        (slot.epoch, slot.last_update) = (epoch, now);
    }

    /// For a map that is known to be loaded.
    fn slot(&mut self, key: MapKey) -> &mut Slot {
        self.slots.get_mut(&key).expect("the map is loaded")
    }

    pub fn get(&self, key: MapKey) -> Option<&Slot> {
        self.slots.get(&key)
    }

    pub fn keys(&self) -> impl Iterator<Item = MapKey> {
        self.slots.keys().copied()
    }

    /// A map of the open world has one.
    pub fn copies(&self, map: MapId) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(move |(key, _)| key.map == map).map(|(_, slot)| slot)
    }

    pub fn copies_mut(&mut self, map: MapId) -> impl Iterator<Item = &mut Slot> {
        self.slots.iter_mut().filter(move |(key, _)| key.map == map).map(|(_, slot)| slot)
    }

    pub fn is_open(&self, key: MapKey) -> bool {
        self.get(key).is_some_and(|slot| !matches!(slot.state, State::Closed(_)))
    }

    /// For a map that is open.
    pub fn push(&mut self, map: MapKey, input: Input) -> Receipt {
        let slot = self.slot(map);
        slot.inbox.push(input);
        Receipt { map, generation: slot.generation, tick: slot.next_tick }
    }

    /// Or never will.
    pub fn has_handled(&self, receipt: Receipt) -> bool {
        self.get(receipt.map)
            .is_none_or(|slot| slot.generation != receipt.generation || slot.finished_tick >= receipt.tick)
    }

    pub fn has_failed_since(&self, receipt: Receipt) -> bool {
        self.get(receipt.map).is_some_and(|slot| slot.generation != receipt.generation)
    }

    pub fn wake_when_home(&mut self, map: MapKey, session: SessionKey) {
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
fn start_if_ready(key: MapKey, slot: &mut Slot, workers: &Workers, now: Instant) -> bool {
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
    workers.run(Job { key, generation: slot.generation, shard, diff, due, sabotage: slot.sabotage });
    true
}
