//! Load bots. Thousands run on one thread, each reporting a move ten times a second.
//! Some are witnesses, which decode everything and check their view against where the others really are.

mod bot;
mod fighter;
mod walker;
mod witness;

pub use fighter::Tactics;
pub use walker::{Roaming, Walker};

use crate::{Client, Error, Login, Player, Result};
use bot::Bot;
use fighter::Fighter;
use gridrealm_proto::client_message;
use hdrhistogram::Histogram;
use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token};
use rustc_hash::FxHashMap;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// Each bot reports in one millisecond of every hundred.
const PHASES: usize = 100;
/// In milliseconds. The witnesses take turns.
const CHECK_INTERVAL: usize = 25;

pub struct Plan {
    /// Bot 7 adds `7` to the account, and has a character of the same name.
    pub login: Login,
    pub bots: usize,
    pub witnesses: usize,
    pub logins_at_once: usize,
    pub roaming: Roaming,
}

#[derive(Debug, Default, serde::Serialize)]
pub struct Report {
    pub players: usize,
    pub seconds: f64,
    pub moves_sent_per_player_s: f64,
    pub bytes_per_player_s: f64,
    /// From a move being sent until a witness has it.
    pub latency_ms_p50: f64,
    pub latency_ms_p99: f64,
    /// Pairs of a witness and a bot in its range that were checked, and those that it lacked or had far off.
    pub witness_checked: u64,
    pub witness_missed: u64,
    pub corrections: u64,
    pub dropped: usize,
    pub first_drop: Option<String>,
}

struct Tally {
    moves: u64,
    bytes: u64,
    checked: u64,
    missed: u64,
    corrections: u64,
    latency_us: Histogram<u64>,
}

impl Default for Tally {
    fn default() -> Self {
        let latency_us = Histogram::new_with_max(60_000_000, 3).expect("valid bounds");
        Self { moves: 0, bytes: 0, checked: 0, missed: 0, corrections: 0, latency_us }
    }
}

pub struct Swarm {
    roaming: Roaming,
    tactics: Tactics,
    bots: Vec<Bot>,
    /// Where the search for an opponent goes on.
    next_opponent: usize,
    witnesses: Vec<usize>,
    by_entity: FxHashMap<(u32, u32, u32), usize>,
    phases: Vec<Vec<usize>>,
    poll: Poll,
    events: Events,
    buffer: Vec<u8>,
    started: Instant,
    next_millisecond: usize,
    tally: Tally,
}

/// As far as the system allows, since each bot needs a socket.
pub fn raise_open_file_limit() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
}

fn log_in(login: &Login, number: usize) -> Result<Client> {
    let account = format!("{}{number}", login.account);
    let mut client = Client::log_in(&Login { account: account.clone(), ..login.clone() })?;
    client.play(&account)?;
    Ok(client)
}

impl Swarm {
    /// Returns when every bot is in the world. Until `run` they stand still.
    pub fn join(plan: Plan) -> Result<Self> {
        raise_open_file_limit();
        let mut swarm = Self {
            roaming: plan.roaming,
            tactics: Tactics::default(),
            bots: Vec::new(),
            next_opponent: 0,
            witnesses: Vec::new(),
            by_entity: FxHashMap::default(),
            phases: vec![Vec::new(); PHASES],
            poll: Poll::new()?,
            events: Events::with_capacity(plan.bots.max(1)),
            buffer: vec![0; 64 << 10],
            started: Instant::now(),
            next_millisecond: 0,
            tally: Tally::default(),
        };
        let (next, login) = (&AtomicUsize::new(1), &plan.login);
        std::thread::scope(|scope| {
            let (joined, arrivals) = mpsc::channel();
            for _ in 0..plan.logins_at_once.clamp(1, plan.bots.max(1)) {
                let joined = joined.clone();
                let numbers =
                    std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&n| n <= plan.bots);
                let mut logins = numbers.map(|number| log_in(login, number));
                std::thread::Builder::new()
                    .spawn_scoped(scope, move || logins.try_for_each(|client| joined.send(client).ok()))?;
            }
            while swarm.bots.len() < plan.bots {
                for client in arrivals.try_iter() {
                    swarm.add(client?, swarm.witnesses.len() < plan.witnesses)?;
                }
                swarm.turn(false)?;
            }
            Ok::<_, Error>(())
        })?;
        Ok(swarm)
    }

    fn add(&mut self, client: Client, is_witness: bool) -> Result<()> {
        let index = self.bots.len();
        let mut bot = Bot::new(client, is_witness, &self.roaming, index as u64)?;
        self.poll.registry().register(
            &mut SourceFd(&bot.wire.socket().as_raw_fd()),
            Token(index),
            Interest::READABLE,
        )?;
        self.phases[bot.walker.phase(PHASES)].push(index);
        self.by_entity.extend(bot.identity().map(|identity| (identity, index)));
        self.witnesses.extend(is_witness.then_some(index));
        self.bots.push(bot);
        self.read(index);
        Ok(())
    }

    /// From now on each bot fights back, and gets up again if it dies.
    pub fn fight(&mut self, tactics: Tactics) {
        self.tactics = tactics;
        self.bots.iter_mut().zip(0..).for_each(|(bot, seed)| bot.fighter = Some(Fighter::new(seed)));
    }

    fn fight_a_round(&mut self, index: usize) {
        let Bot { player: Some(own), fighter: Some(fighter), .. } = &self.bots[index] else { return };
        self.next_opponent = (self.next_opponent + 1) % self.bots.len();
        let (before, after) = self.bots.split_at(self.next_opponent);
        let within = |reach| {
            let others = after.iter().chain(before).filter_map(|bot| bot.player.as_ref());
            let mut here = others.filter(|other| (other.map, other.instance) == (own.map, own.instance));
            here.find(|other| fighter::is_in_reach(&own.position, &other.position, reach))
        };
        let opponent = fighter::REACHES.into_iter().filter(|_| self.tactics.attacks_players).find_map(within);
        for request in fighter.act(own, &self.tactics, opponent.map(|other| other.entity)) {
            self.bots[index].send(request);
        }
    }

    /// In the order in which they joined. `None` is one that was dropped.
    pub fn players(&self) -> impl Iterator<Item = Option<&Player>> {
        self.bots.iter().map(|bot| bot.player.as_ref())
    }

    pub fn name_of(&self, bot: usize) -> &str {
        &self.bots[bot].name
    }

    /// Bots accept every invitation.
    pub fn group_size_of(&self, bot: usize) -> usize {
        self.bots[bot].group_size
    }

    pub fn send(&mut self, bot: usize, request: client_message::Kind) {
        self.bots[bot].send(request);
    }

    /// Stands still until `is_done`, or until `patience` runs out.
    pub fn stand_until(&mut self, what: &str, patience: Duration, is_done: impl Fn(&Self) -> bool) -> Result<()> {
        let deadline = Instant::now() + patience;
        while !is_done(self) {
            (Instant::now() < deadline).then(|| self.turn(false)).ok_or_else(|| Error::Timeout(what.into()))??;
        }
        Ok(())
    }

    /// Walks for `duration` and reports on that time. Drops count from the start.
    pub fn run(&mut self, duration: Duration) -> Result<Report> {
        let end = Instant::now() + duration;
        self.run_until(|| Instant::now() >= end)
    }

    pub fn run_until(&mut self, mut is_done: impl FnMut() -> bool) -> Result<Report> {
        self.tally = Tally::default();
        let start = Instant::now();
        while !is_done() {
            self.turn(true)?;
        }
        let (seconds, tally) = (start.elapsed().as_secs_f64(), &self.tally);
        let rate = |count: u64| count as f64 / self.bots.len() as f64 / seconds;
        let latency_ms = |quantile| tally.latency_us.value_at_quantile(quantile) as f64 / 1e3;
        let mut drops = self.bots.iter().filter_map(|bot| bot.dropped.clone());
        Ok(Report {
            players: self.bots.len(),
            seconds,
            moves_sent_per_player_s: rate(tally.moves),
            bytes_per_player_s: rate(tally.bytes),
            latency_ms_p50: latency_ms(0.5),
            latency_ms_p99: latency_ms(0.99),
            witness_checked: tally.checked,
            witness_missed: tally.missed,
            corrections: tally.corrections,
            dropped: drops.clone().count(),
            first_drop: drops.next(),
        })
    }

    /// It sleeps rather than waits in the poll, so that the server is not charged for waking it.
    fn turn(&mut self, is_walking: bool) -> Result<()> {
        let now = self.started.elapsed().as_millis() as usize;
        for millisecond in self.next_millisecond.max(now.saturating_sub(PHASES - 1))..=now {
            for place in 0..self.phases[millisecond % PHASES].len() {
                let index = self.phases[millisecond % PHASES][place];
                self.tally.moves += u64::from(self.bots[index].act(is_walking.then_some(&self.roaming)));
                if is_walking && self.bots[index].fighter.as_ref().is_some_and(Fighter::is_due) {
                    self.fight_a_round(index);
                }
            }
            if is_walking && millisecond % CHECK_INTERVAL == 0 && !self.witnesses.is_empty() {
                self.check_view(self.witnesses[millisecond / CHECK_INTERVAL % self.witnesses.len()]);
            }
        }
        self.next_millisecond = now + 1;
        match self.poll.poll(&mut self.events, Some(Duration::ZERO)) {
            Err(error) if error.kind() != std::io::ErrorKind::Interrupted => return Err(error.into()),
            _ => {}
        }
        for Token(index) in self.events.iter().map(|event| event.token()).collect::<Vec<_>>() {
            self.read(index);
        }
        std::thread::sleep(Duration::from_millis(1));
        Ok(())
    }

    fn read(&mut self, index: usize) {
        let bot = &mut self.bots[index];
        let identity = bot.identity();
        let moves_seen = bot.read(&mut self.buffer, &self.roaming, &mut self.tally);
        if let Some(new) = bot.identity().filter(|&new| Some(new) != identity) {
            self.by_entity.insert(new, index);
        }
        self.time_moves(index, &moves_seen);
    }
}
