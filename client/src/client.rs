//! A session with a worldserver.

use crate::{AuthClient, Endpoint, Error, Login, Player, Result, View, Wire};
use gridrealm_proto::hello::Proof;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{
    Catalog, ClientMessage, Event, GroupMember, Hello, Ping, ServerMessage, VERSION, Welcome, client_message,
};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Well inside the server's time-out for silence.
pub(crate) const KEEP_ALIVE: Duration = Duration::from_secs(15);
const MAX_NOTICES: usize = 1000;

/// Nothing happens between calls: a client that is left alone for a minute is dropped as silent.
pub struct Client {
    pub wire: Wire,
    pub endpoint: Endpoint,
    pub welcome: Option<Welcome>,
    /// `None` while out of the world.
    pub player: Option<Player>,
    pub view: View,
    /// The latest messages that no call was waiting for, such as chat. Frames, pongs, sheets and power are left out.
    pub notices: VecDeque<Kind>,
    /// The latest events of the frames.
    pub events: VecDeque<Event>,
    /// Empty outside a group.
    pub group: Vec<GroupMember>,
    /// As `catalog()` last got it.
    pub catalog: Option<Arc<Catalog>>,
    /// How long a call waits for its answer.
    pub timeout: Duration,
    last_sent: Instant,
    last_frame: Instant,
}

impl Client {
    /// Logs in at the authserver and opens a session, waiting in the realm's queue if it has one.
    pub fn log_in(login: &Login) -> Result<Self> {
        Self::open(AuthClient::log_in(login)?, login.realm)
    }

    /// The same for one who is logged in at the authserver. `None` takes the first realm that is online.
    pub fn open(mut auth: AuthClient, realm: Option<u32>) -> Result<Self> {
        let (endpoint, ticket) = auth.ticket(realm)?;
        let mut client = Self::connect(endpoint, Proof::Ticket(ticket))?;
        client.wait_for_welcome(|_| {})?;
        Ok(client)
    }

    /// Says Hello and returns at once.
    pub fn connect(endpoint: Endpoint, proof: Proof) -> Result<Self> {
        Self::connect_over(Wire::connect(&endpoint)?, endpoint, proof)
    }

    pub fn connect_over(wire: Wire, endpoint: Endpoint, proof: Proof) -> Result<Self> {
        let (now, timeout, view, notices) = (Instant::now(), Duration::from_secs(30), View::default(), VecDeque::new());
        let mut client = Self {
            wire,
            endpoint,
            welcome: None,
            player: None,
            view,
            notices,
            events: VecDeque::new(),
            group: Vec::new(),
            catalog: None,
            timeout,
            last_sent: now,
            last_frame: now,
        };
        client.send(client_message::Kind::Hello(Hello { version: VERSION, proof: Some(proof) }))?;
        Ok(client)
    }

    /// Calls `queued` with each new place in the queue. Once queued it waits for as long as it takes.
    pub fn wait_for_welcome(&mut self, mut queued: impl FnMut(u32)) -> Result<()> {
        let mut is_queued = false;
        while self.welcome.is_none() {
            match self.next(self.timeout)? {
                Some(Kind::Queued(queue)) => {
                    is_queued = true;
                    queued(queue.place);
                }
                None if !is_queued => return Err(Error::Timeout("the worldserver's welcome".into())),
                _ => {}
            }
        }
        Ok(())
    }

    /// Picks this session up on a new connection, with a fresh view.
    pub fn resume(&self) -> Result<Self> {
        let token = self.welcome.as_ref().map(|welcome| welcome.resume_token.clone()).unwrap_or_default();
        let mut client = Self::connect(self.endpoint.clone(), Proof::ResumeToken(token))?;
        client.wait_for_welcome(|_| {})?;
        if client.welcome.as_ref().is_some_and(|welcome| welcome.resumed) {
            client.wait_for_view()?;
        }
        Ok(client)
    }

    pub fn send(&mut self, message: client_message::Kind) -> Result<()> {
        self.last_sent = Instant::now();
        let Err(failure) = self.wire.send(&ClientMessage::from(message)) else { return Ok(()) };
        // A goodbye that says why may still be there to read.
        while let Some(message) = self.wire.receive(Instant::now())? {
            self.follow(message)?;
        }
        Err(failure)
    }

    /// The next message, already applied to `view` and `player`; `None` if none came within `wait`.
    pub fn next(&mut self, wait: Duration) -> Result<Option<Kind>> {
        let deadline = Instant::now() + wait;
        loop {
            if self.last_sent.elapsed() >= KEEP_ALIVE {
                self.send(client_message::Kind::Ping(Ping::default()))?;
            }
            match self.wire.receive(deadline.min(self.last_sent + KEEP_ALIVE))? {
                // A kind that a later protocol has added is skipped.
                Some(message) => match self.follow(message)? {
                    None => {}
                    known => return Ok(known),
                },
                None if Instant::now() >= deadline => return Ok(None),
                None => {}
            }
        }
    }

    fn follow(&mut self, ServerMessage { kind }: ServerMessage) -> Result<Option<Kind>> {
        let Some(message) = &kind else { return Ok(None) };
        self.view.follow(message)?;
        Player::follow(&mut self.player, message);
        match message {
            Kind::Goodbye(goodbye) => return Err(Error::Goodbye(goodbye.clone())),
            Kind::Welcome(welcome) => self.welcome = Some(welcome.clone()),
            Kind::Frame(frame) => {
                self.last_frame = Instant::now();
                self.events.extend(frame.events.iter().cloned());
                self.events.drain(..self.events.len().saturating_sub(MAX_NOTICES));
            }
            Kind::EnteredMap(_) => self.events.clear(),
            Kind::LoggedOut(_) => self.group.clear(),
            Kind::GroupStatus(status) => self.group.clone_from(&status.members),
            Kind::Catalog(catalog) => self.catalog = Some(Arc::new(catalog.clone())),
            Kind::CatalogChanged(_) => self.catalog = None,
            _ => {}
        }
        Ok(kind)
    }

    pub(crate) fn keep_notice(&mut self, message: Kind) {
        if !matches!(message, Kind::Frame(_) | Kind::Pong(_) | Kind::Sheet(_) | Kind::PowerChanged(_)) {
            self.notices.push_back(message);
            self.notices.drain(..self.notices.len().saturating_sub(MAX_NOTICES));
        }
    }

    /// Handles messages for `duration`, and then those that have already come.
    pub fn run_for(&mut self, duration: Duration) -> Result<()> {
        let deadline = Instant::now() + duration;
        while let Some(message) = self.next(deadline.saturating_duration_since(Instant::now()))? {
            self.keep_notice(message);
        }
        Ok(())
    }

    /// Handles messages until `condition` holds. `what` names it if that times out.
    pub fn wait_until(&mut self, what: &str, mut condition: impl FnMut(&Self) -> bool) -> Result<()> {
        let deadline = Instant::now() + self.timeout;
        while !condition(self) {
            let wait = deadline.checked_duration_since(Instant::now()).ok_or_else(|| Error::Timeout(what.into()))?;
            if let Some(message) = self.next(wait)? {
                self.keep_notice(message);
            }
        }
        Ok(())
    }

    pub(crate) fn wait_for_view(&mut self) -> Result<()> {
        self.wait_until("the first view", |client| {
            client.player.as_ref().is_some_and(|it| client.view.get(it.entity).is_some())
        })
    }

    /// The map's clock now, for `Known::position_at`.
    pub fn time_ms(&self) -> u64 {
        self.view.time_ms + self.last_frame.elapsed().as_millis() as u64
    }

    pub fn in_world(&mut self) -> Result<&mut Player> {
        self.player.as_mut().ok_or_else(|| Error::Impossible("not in the world".into()))
    }
}
