//! The main loop's handle on the network threads.

mod connection;
mod thread;
mod transport;

use crate::world::Mailbox;
use anyhow::Result;
use crossbeam::channel::Receiver;
use gridrealm_game::{ClientId, Frames};
use gridrealm_proto::{Hello, Refusal, ServerMessage, client_message, framing, server_message};
use gridrealm_shared::gate::{Gate, Permit};
use gridrealm_shared::listener::ListenerSettings;
use std::io;
use std::net::{IpAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::Duration;
use thread::{Command, Shared};

/// When this many batches wait for the main loop, the network threads stop reading, and TCP pushes back.
const QUEUED_BATCHES: usize = 256;

pub struct NetworkSettings {
    pub listener: ListenerSettings,
    pub threads: usize,
    pub no_delay: bool,
    pub send_buffer: Option<usize>,
    pub max_backlog: usize,
    pub hello_timeout: Duration,
    pub lobby_timeout: Duration,
    pub world_timeout: Duration,
}

/// The main loop hears of a connection from its Hello on.
pub enum NetworkEvent {
    Hello(Box<(Hello, IpAddr)>),
    Packet(client_message::Kind),
    Closed,
}

pub struct Batch {
    pub events: Vec<(ClientId, NetworkEvent)>,
    /// The thread, if this batch ends its sweep.
    pub swept_by: Option<usize>,
}

/// One tick's frames on their way out. `written` runs when the last thread has done its share.
pub struct Outgoing {
    pub frames: Frames,
    pub written: Option<Box<dyn FnOnce(Frames) + Send + Sync>>,
}

impl Drop for Outgoing {
    fn drop(&mut self) {
        if let Some(written) = self.written.take() {
            written(std::mem::take(&mut self.frames));
        }
    }
}

struct Lane {
    shared: Arc<Shared>,
    commands: Vec<Command>,
    is_sweeping: bool,
    thread: JoinHandle<()>,
}

pub struct Network {
    lanes: Vec<Lane>,
    gate: Arc<Gate>,
}

/// Gives a new connection to the thread that has the fewest.
fn hand_over(stream: TcpStream, permit: Permit, settings: &NetworkSettings, threads: &[Arc<Shared>]) -> io::Result<()> {
    stream.set_nodelay(settings.no_delay)?;
    if let Some(bytes) = settings.send_buffer {
        socket2::SockRef::from(&stream).set_send_buffer_size(bytes)?;
    }
    let thread = threads.iter().min_by_key(|thread| thread.connections.load(Ordering::Relaxed)).expect("at least one");
    thread.connections.fetch_add(1, Ordering::Relaxed);
    thread.push([Command::Accept(mio::net::TcpStream::from_std(stream), permit)]);
    Ok(())
}

impl Network {
    pub fn start(
        listener: TcpListener,
        settings: Arc<NetworkSettings>,
        mailbox: Mailbox,
    ) -> Result<(Self, Receiver<Batch>)> {
        let (batches, receiver) = crossbeam::channel::bounded(QUEUED_BATCHES);
        let lane = |index| {
            let (shared, thread) = thread::start(index, settings.clone(), batches.clone(), mailbox.clone())?;
            Ok(Lane { shared, commands: Vec::new(), is_sweeping: false, thread })
        };
        let lanes = (0..settings.threads).map(lane).collect::<Result<Vec<_>>>()?;
        let threads: Vec<_> = lanes.iter().map(|lane| lane.shared.clone()).collect();
        let shared = settings.clone();
        let gate = Gate::open(listener, &settings.listener, move |stream, permit| {
            hand_over(stream, permit, &shared, &threads)
        })?;
        Ok((Self { lanes, gate }, receiver))
    }

    fn command(&mut self, client: ClientId, command: Command) {
        self.lanes[thread::lane_of(client)].commands.push(command);
    }

    pub fn send(&mut self, client: ClientId, message: server_message::Kind) {
        self.send_framed(client, framing::to_vec(&ServerMessage::from(message)));
    }

    pub fn send_framed(&mut self, client: ClientId, bytes: Vec<u8>) {
        self.command(client, Command::Send(client, bytes));
    }

    pub fn close(&mut self, client: ClientId, goodbye: Refusal) {
        self.command(client, Command::Close(client, goodbye));
    }

    /// A connection that is in the world is read once a tick, not as its packets come.
    pub fn set_in_world(&mut self, client: ClientId, in_world: bool) {
        self.command(client, Command::SetInWorld(client, in_world));
    }

    pub fn deliver(&mut self, outgoing: Outgoing) {
        let outgoing = Arc::new(outgoing);
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            if outgoing.frames.deliveries.iter().any(|delivery| thread::lane_of(delivery.client) == index) {
                lane.commands.push(Command::Deliver(outgoing.clone()));
            }
        }
    }

    /// Has each thread read its connections that are in the world.
    pub fn sweep(&mut self) {
        for lane in &mut self.lanes {
            if !lane.is_sweeping && lane.shared.in_world.load(Ordering::Relaxed) > 0 {
                lane.is_sweeping = true;
                lane.commands.push(Command::Sweep);
            }
        }
    }

    pub fn sweep_done(&mut self, thread: usize) {
        self.lanes[thread].is_sweeping = false;
    }

    pub fn is_sweeping(&self) -> bool {
        self.lanes.iter().any(|lane| lane.is_sweeping)
    }

    /// Hands over all that was asked for since the last call, with one wake-up for each thread.
    pub fn flush(&mut self) {
        for lane in self.lanes.iter_mut().filter(|lane| !lane.commands.is_empty()) {
            lane.shared.push(lane.commands.drain(..));
        }
    }

    pub fn connections_per_thread(&self) -> Vec<usize> {
        self.lanes.iter().map(|lane| lane.shared.connections.load(Ordering::Relaxed)).collect()
    }

    /// Returns when the goodbyes have been written.
    pub fn stop(self) {
        self.gate.shut();
        for lane in self.lanes {
            lane.shared.push([Command::Stop]);
            let _ = lane.thread.join();
        }
    }
}
