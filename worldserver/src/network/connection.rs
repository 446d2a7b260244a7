//! One connection: bytes to messages, within the limits of size, state and rate.

use super::transport::Transport;
use super::{NetworkEvent, NetworkSettings};
use crate::opcodes::{self, Limit, State};
use gridrealm_game::ClientId;
use gridrealm_proto::client_message::Kind;
use gridrealm_proto::framing::{self, MAX_CLIENT_MESSAGE};
use gridrealm_proto::{ClientMessage, Reason, Refusal, ServerMessage, server_message};
use gridrealm_shared::gate::Permit;
use gridrealm_shared::proxy::HeaderReader;
use gridrealm_shared::rate::Bucket;
use std::io::ErrorKind;
use std::time::Instant;

/// No client within its rate limits has this many buffers' worth waiting.
const MAX_READS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Stage {
    Hello,
    Lobby,
    World,
}

pub enum End {
    /// There is no one to tell, or no way to.
    Lost(String),
    Refused(Refusal),
}

impl From<std::io::Error> for End {
    fn from(error: std::io::Error) -> Self {
        Self::Lost(error.to_string())
    }
}

fn refuse<T>(reason: Reason, text: impl Into<String>) -> Result<T, End> {
    Err(End::Refused(Refusal::new(reason, text)))
}

pub struct Connection {
    pub id: ClientId,
    pub transport: Transport,
    pub stage: Stage,
    /// When the last whole message came, so that a trickle of bytes counts as silence.
    last_heard: Instant,
    allowances: [Bucket; Limit::COUNT],
    /// The start of a message that has not all arrived.
    partial: Vec<u8>,
    /// Until it has come.
    proxy_header: Option<Box<HeaderReader>>,
    pub permit: Permit,
}

/// What a read needs from its thread.
pub struct Reading<'a> {
    pub settings: &'a NetworkSettings,
    pub now: Instant,
    pub events: &'a mut Vec<(ClientId, NetworkEvent)>,
}

impl Connection {
    pub fn new(id: ClientId, transport: Transport, permit: Permit, settings: &NetworkSettings) -> Self {
        let (now, proxy_header) = (Instant::now(), settings.listener.proxy_protocol.then(Box::default));
        let allowances = [Bucket::full(now); _];
        Self {
            id,
            transport,
            stage: Stage::Hello,
            last_heard: now,
            allowances,
            partial: Vec::new(),
            proxy_header,
            permit,
        }
    }

    /// A short read has emptied the socket, so no call is made just to be told so, unless the peer has closed.
    pub fn read(&mut self, buffer: &mut [u8], peer_closed: bool, reading: &mut Reading) -> Result<(), End> {
        for _ in 0..MAX_READS {
            match self.transport.read(buffer) {
                Ok(0) => return Err(End::Lost("the client hung up".into())),
                Ok(length) => {
                    self.receive(&buffer[..length], reading)?;
                    if length < buffer.len() && !peer_closed {
                        return Ok(());
                    }
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                Err(error) => return Err(error.into()),
            }
        }
        refuse(Reason::TooFast, "too much data")
    }

    fn receive(&mut self, mut bytes: &[u8], reading: &mut Reading) -> Result<(), End> {
        if let Some(reader) = &mut self.proxy_header {
            let Some(end) = reader.feed(bytes, &mut self.permit).map_err(|why| End::Lost(why.into()))? else {
                return Ok(());
            };
            (bytes, self.proxy_header) = (&bytes[end..], None);
        }
        if self.partial.is_empty() && !self.transport.is_tls() {
            self.partial = self.decode(bytes, reading)?.to_vec();
            return Ok(());
        }
        let mut plain = std::mem::take(&mut self.partial);
        match self.transport.is_tls() {
            true => self.transport.decrypt(bytes, &mut plain)?,
            false => plain.extend_from_slice(bytes),
        }
        self.partial = self.decode(&plain, reading)?.to_vec();
        Ok(())
    }

    /// Gives the bytes that are not yet a whole message.
    fn decode<'a>(&mut self, mut bytes: &'a [u8], reading: &mut Reading) -> Result<&'a [u8], End> {
        while let Some(ClientMessage { kind }) =
            framing::read(&mut bytes, MAX_CLIENT_MESSAGE).map_err(|error| End::Refused(error.into()))?
        {
            let Some(message) = kind else { return refuse(Reason::Malformed, "that is not a ClientMessage") };
            self.admit(message, reading)?;
        }
        Ok(bytes)
    }

    fn admit(&mut self, message: Kind, reading: &mut Reading) -> Result<(), End> {
        let rule = opcodes::rule(&message);
        if (rule.state == State::BeforeHello) != (self.stage == Stage::Hello) {
            return refuse(Reason::WrongState, "Hello comes first, and once");
        }
        if !self.allowances[rule.limit as usize].take(rule.limit.rate(), reading.now) {
            return refuse(Reason::TooFast, format!("too many messages of the group {:?}", rule.limit));
        }
        self.last_heard = reading.now;
        let event = match message {
            Kind::Ping(ping) => {
                let pong = framing::to_vec(&ServerMessage::from(server_message::Kind::Pong(ping)));
                return self.write([&pong, &[]], reading.settings);
            }
            Kind::Hello(hello) => {
                self.stage = Stage::Lobby;
                NetworkEvent::Hello(Box::new((hello, self.permit.address)))
            }
            other => NetworkEvent::Packet(other),
        };
        reading.events.push((self.id, event));
        Ok(())
    }

    /// The limit is on what is already waiting, so that one large frame, such as a first view, always fits.
    pub fn write(&mut self, parts: [&[u8]; 2], settings: &NetworkSettings) -> Result<(), End> {
        if self.transport.backlog() > settings.max_backlog {
            return Err(End::Lost("the client reads too slowly (Network.MaxBacklog)".into()));
        }
        Ok(self.transport.write(parts)?)
    }

    pub fn check_silence(&self, now: Instant, settings: &NetworkSettings) -> Result<(), End> {
        let patience = match self.stage {
            Stage::Hello => settings.hello_timeout,
            Stage::Lobby => settings.lobby_timeout,
            Stage::World => settings.world_timeout,
        };
        if now.saturating_duration_since(self.last_heard) < patience {
            return Ok(());
        }
        refuse(Reason::TimedOut, format!("no message for {:.0?}", patience))
    }
}
