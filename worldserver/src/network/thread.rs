//! One network thread.
//!
//! It has two polls. It sleeps in the lobby's, so logins are answered at once. Connections that are in the
//! world sit in the other, which is only looked at just before a tick: their packets would wait for that tick
//! anyway, and waking for each would cost more than all the rest of the tick.

use super::connection::{Connection, End, Reading, Stage};
use super::transport::Transport;
use super::{Batch, NetworkEvent, NetworkSettings, Outgoing};
use crate::world::Mailbox;
use crossbeam::channel::Sender;
use gridrealm_game::ClientId;
use gridrealm_proto::{Refusal, ServerMessage, framing, server_message};
use gridrealm_shared::gate::Permit;
use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token, Waker};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const WAKER: Token = Token(usize::MAX);
const BOTH_WAYS: Interest = Interest::READABLE.add(Interest::WRITABLE);
const EVENTS_PER_POLL: usize = 1024;
const SILENCE_CHECK: Duration = Duration::from_millis(500);
/// Closing a socket with unread input resets it, which can destroy the goodbye before the client reads it.
const LINGER: Duration = Duration::from_secs(1);

pub enum Command {
    Accept(TcpStream, Permit),
    Send(ClientId, Vec<u8>),
    Deliver(Arc<Outgoing>),
    SetInWorld(ClientId, bool),
    Close(ClientId, Refusal),
    Sweep,
    Stop,
}

/// `commands` is bounded by its senders: a map has one tick's frames out at a time, a thread one sweep, and
/// the rest answer requests that were rate-limited.
pub struct Shared {
    commands: Mutex<Vec<Command>>,
    waker: Waker,
    pub connections: AtomicUsize,
    pub in_world: AtomicUsize,
}

impl Shared {
    pub fn push(&self, commands: impl IntoIterator<Item = Command>) {
        self.commands.lock().extend(commands);
        self.waker.wake().expect("the thread's poll is open");
    }
}

/// A `ClientId` is a serial number, the thread (8 bits) and the connection's slot there (24 bits).
pub fn lane_of(client: ClientId) -> usize {
    usize::from((client.0 >> 24) as u8)
}

fn slot_of(client: ClientId) -> usize {
    (client.0 & 0xff_ffff) as usize
}

struct Worker {
    lane: usize,
    settings: Arc<NetworkSettings>,
    shared: Arc<Shared>,
    batches: Sender<Batch>,
    lobby: Poll,
    world: Poll,
    slots: Vec<Option<Connection>>,
    free_slots: Vec<usize>,
    serial: u32,
    lingering: VecDeque<(Instant, Connection)>,
    buffer: Vec<u8>,
    events: Vec<(ClientId, NetworkEvent)>,
}

pub fn start(
    lane: usize,
    settings: Arc<NetworkSettings>,
    batches: Sender<Batch>,
    mailbox: Mailbox,
) -> io::Result<(Arc<Shared>, JoinHandle<()>)> {
    let (lobby, world) = (Poll::new()?, Poll::new()?);
    let waker = Waker::new(lobby.registry(), WAKER)?;
    let shared = Arc::new(Shared { commands: Mutex::default(), waker, connections: 0.into(), in_world: 0.into() });
    let mut worker = Worker {
        lane,
        settings,
        shared: shared.clone(),
        batches,
        lobby,
        world,
        slots: Vec::new(),
        free_slots: Vec::new(),
        serial: 0,
        lingering: VecDeque::new(),
        buffer: vec![0; 16 << 10],
        events: Vec::new(),
    };
    let thread = std::thread::Builder::new().name(format!("network-{lane}")).spawn(move || {
        if !matches!(catch_unwind(AssertUnwindSafe(|| worker.run())), Ok(Ok(()))) {
            mailbox.post(move |world| {
                world.shutdown.failure = Some(format!("network thread {lane} failed"));
                world.begin_shutdown();
            });
        }
    })?;
    Ok((shared, thread))
}

fn poll(poll: &mut Poll, ready: &mut Events, wait: Duration) -> io::Result<()> {
    match poll.poll(ready, Some(wait)) {
        Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(()),
        other => other,
    }
}

/// Connections, sessions, entities and the kernel's sockets all lie in memory roughly in the order of their
/// slots, and a tick is mostly cache misses. Items of one slot keep their order.
fn in_slot_order<T>(items: impl Iterator<Item = T>, slot: impl Fn(&T) -> usize) -> impl Iterator<Item = T> {
    let mut items: Vec<_> = items.map(|item| (slot(&item), item)).collect();
    items.sort_by_key(|(slot, _)| *slot);
    items.into_iter().map(|(_, item)| item)
}

impl Worker {
    fn run(&mut self) -> io::Result<()> {
        let (mut ready, mut commands) = (Events::with_capacity(EVENTS_PER_POLL), Vec::new());
        let mut next_check = Instant::now();
        loop {
            poll(&mut self.lobby, &mut ready, SILENCE_CHECK)?;
            self.serve(&ready);
            std::mem::swap(&mut commands, &mut *self.shared.commands.lock());
            for command in commands.drain(..) {
                match command {
                    Command::Accept(socket, permit) => self.accept(socket, permit),
                    Command::Send(client, bytes) => self.write(client, [&bytes, &[]]),
                    Command::Deliver(outgoing) => self.deliver(&outgoing),
                    Command::SetInWorld(client, in_world) => self.set_in_world(client, in_world),
                    Command::Close(client, goodbye) => self.with(client, |_, _| Err(End::Refused(goodbye))),
                    Command::Sweep => self.sweep(&mut ready)?,
                    Command::Stop => return Ok(()),
                }
            }
            let now = Instant::now();
            if now >= next_check {
                next_check = now + SILENCE_CHECK;
                self.close_the_silent(now);
            }
            if !self.events.is_empty() {
                self.send_batch(None);
            }
        }
    }

    fn send_batch(&mut self, swept_by: Option<usize>) {
        let capacity = if swept_by.is_some() { self.events.len() * 5 / 4 } else { 0 };
        let events = std::mem::replace(&mut self.events, Vec::with_capacity(capacity));
        // It fails only once the main loop has ended.
        let _ = self.batches.send(Batch { events, swept_by });
    }

    fn sweep(&mut self, ready: &mut Events) -> io::Result<()> {
        if ready.capacity() < self.slots.len() {
            *ready = Events::with_capacity(2 * self.slots.len());
        }
        poll(&mut self.world, ready, Duration::ZERO)?;
        self.serve(ready);
        self.send_batch(Some(self.lane));
        Ok(())
    }

    fn serve(&mut self, ready: &Events) {
        let now = Instant::now();
        for event in in_slot_order(ready.iter(), |event| event.token().0) {
            let Some(Some(connection)) = self.slots.get_mut(event.token().0) else { continue };
            let mut reading = Reading { settings: &self.settings, now, events: &mut self.events };
            let peer_closed = event.is_read_closed() || event.is_error();
            let outcome = match event.is_readable() || peer_closed {
                true => connection.read(&mut self.buffer, peer_closed, &mut reading),
                false => Ok(()),
            };
            if let Err(end) = outcome.and_then(|()| Ok(connection.transport.flush_backlog()?)) {
                self.close(event.token().0, end);
            }
        }
    }

    /// Acts on a connection that is still open, and closes it if that fails.
    fn with(&mut self, client: ClientId, act: impl FnOnce(&mut Connection, &NetworkSettings) -> Result<(), End>) {
        if let Some(connection) = self.slots[slot_of(client)].as_mut().filter(|it| it.id == client)
            && let Err(end) = act(connection, &self.settings)
        {
            self.close(slot_of(client), end);
        }
    }

    fn write(&mut self, client: ClientId, parts: [&[u8]; 2]) {
        self.with(client, |connection, settings| connection.write(parts, settings));
    }

    fn deliver(&mut self, Outgoing { frames, .. }: &Outgoing) {
        let lane = self.lane;
        let ours = frames.deliveries.iter().filter(|delivery| lane_of(delivery.client) == lane);
        for delivery in in_slot_order(ours, |delivery| slot_of(delivery.client)) {
            self.write(delivery.client, frames.parts(delivery));
        }
    }

    fn accept(&mut self, mut socket: TcpStream, permit: Permit) {
        let slot = self.free_slots.last().copied().unwrap_or(self.slots.len());
        let tls = self.settings.listener.tls.clone().map(rustls::ServerConnection::new).transpose();
        let (Ok(tls), Ok(())) = (tls, self.lobby.registry().register(&mut socket, Token(slot), BOTH_WAYS)) else {
            self.shared.connections.fetch_sub(1, Ordering::Relaxed);
            return;
        };
        if self.free_slots.pop().is_none() {
            self.slots.push(None);
        }
        self.serial = self.serial.wrapping_add(1);
        let id = ClientId(u64::from(self.serial) << 32 | (self.lane as u64) << 24 | slot as u64);
        self.slots[slot] = Some(Connection::new(id, Transport::new(socket, tls), permit, &self.settings));
    }

    fn set_in_world(&mut self, client: ClientId, in_world: bool) {
        let (slot, stage) = (slot_of(client), if in_world { Stage::World } else { Stage::Lobby });
        let Some(connection) = self.slots[slot].as_mut().filter(|it| it.id == client && it.stage != stage) else {
            return;
        };
        let (from, to) = if in_world { (&self.lobby, &self.world) } else { (&self.world, &self.lobby) };
        connection.stage = stage;
        match in_world {
            true => self.shared.in_world.fetch_add(1, Ordering::Relaxed),
            false => self.shared.in_world.fetch_sub(1, Ordering::Relaxed),
        };
        let socket = &mut connection.transport.socket;
        if let Err(error) =
            from.registry().deregister(socket).and_then(|()| to.registry().register(socket, Token(slot), BOTH_WAYS))
        {
            self.close(slot, error.into());
        }
    }

    fn close_the_silent(&mut self, now: Instant) {
        while self.lingering.pop_front_if(|(until, _)| *until <= now).is_some() {}
        for slot in 0..self.slots.len() {
            if let Some(Err(end)) = self.slots[slot].as_ref().map(|it| it.check_silence(now, &self.settings)) {
                self.close(slot, end);
            }
        }
    }

    fn close(&mut self, slot: usize, end: End) {
        let Some(mut connection) = self.slots[slot].take() else { return };
        self.free_slots.push(slot);
        self.shared.connections.fetch_sub(1, Ordering::Relaxed);
        let in_world = connection.stage == Stage::World;
        self.shared.in_world.fetch_sub(in_world.into(), Ordering::Relaxed);
        let _ =
            if in_world { &self.world } else { &self.lobby }.registry().deregister(&mut connection.transport.socket);
        if connection.stage >= Stage::Lobby {
            self.events.push((connection.id, NetworkEvent::Closed));
        }
        let (End::Lost(cause) | End::Refused(Refusal { text: cause, .. })) = &end;
        tracing::debug!(target: "network", "closed {}: {cause}", connection.permit.address);
        if let End::Refused(goodbye) = end {
            let goodbye = framing::to_vec(&ServerMessage::from(server_message::Kind::Goodbye(goodbye)));
            let _ = connection.transport.write([&goodbye, &[]]);
            connection.transport.finish();
            self.lingering.push_back((Instant::now() + LINGER, connection));
        }
    }
}
