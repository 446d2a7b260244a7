//! `core`: `spread` in one process, from encoded input to finished frames, with no sockets.

use crate::Options;
use crate::walking::{WITNESSES, on_hills, spread_side};
use anyhow::Result;
use glam::Vec2;
use gridrealm_client::load::{Roaming, Walker};
use gridrealm_client::{Player, View};
use gridrealm_game::{
    Action, Character, ClientId, Destination, GameTime, GridContent, Input, Map, MapSetup, Outbox, Output, RangeIndex,
    Rules, Traveller,
};
use gridrealm_proto::framing::{self, MAX_CLIENT_MESSAGE, MAX_SERVER_MESSAGE};
use gridrealm_proto::{ClientMessage, ServerMessage, client_message};
use gridrealm_spatial::Surface;
use gridrealm_spatial::terrain::{GridData, HeightSamples, Terrain, TerrainTile};
use gridrealm_tests::Site;
use gridrealm_tests::map_files::hills;
use rustix::time::{ClockId, clock_gettime};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(50);
const WARM_UP_TICKS: u64 = 40;
const DISTANCE: f32 = 100.0;

struct Bot {
    player: Option<Player>,
    view: Option<View>,
    walker: Walker,
    phase: u64,
}

pub struct Rig {
    pub map: Map,
    inbox: Vec<Input>,
    outbox: Outbox,
    bots: Vec<Bot>,
    roaming: Roaming,
}

#[derive(Default)]
pub struct Totals {
    pub cpu: Duration,
    tick_ms: Vec<f64>,
    bytes: usize,
    checked: usize,
    missed: usize,
}

pub fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().expect("CPU time is not negative")
}

impl Rig {
    fn new(players: usize, side: f32, range_index: RangeIndex) -> Self {
        let mut edition = Site::default().with_hills(1.0).content().edition(1);
        edition.rules =
            Rules { visibility_distance: DISTANCE, near_share: 1.0, far_interval: Duration::ZERO, ..edition.rules };
        let setup = MapSetup {
            id: 1,
            instance: 0,
            ground: Surface::Terrain(Terrain::default()).into(),
            range_index,
            edition,
            respawns: vec![],
            variables: Default::default(),
            seed: 1,
            now: GameTime::default(),
        };
        let (roaming, mut rng) = (on_hills(side), fastrand::Rng::with_seed(1));
        let (mut inbox, mut bots) = (Vec::new(), Vec::new());
        for id in 0..players as u64 {
            let character = Character { id, name: format!("Bot{id}"), class: 1, level: 1, ..Character::default() };
            let route = [Destination::on_ground(1, (Vec2::new(rng.f32(), rng.f32()) - 0.5) * roaming.side, 0.0)].into();
            inbox.push(Input::Arrive(Box::new(Traveller {
                client: Some(ClientId(id)),
                route,
                ..Traveller::new(character)
            })));
            let view = (bots.len() < WITNESSES).then(View::default);
            bots.push(Bot { player: None, view, walker: Walker::new(&roaming, (0.0, 0.0), id), phase: rng.u64(..2) });
        }
        Self { map: Map::new(setup), inbox, outbox: Outbox::default(), bots, roaming }
    }

    pub fn warmed_up(players: usize, side: f32, range_index: RangeIndex) -> Result<Self> {
        let mut rig = Self::new(players, side, range_index);
        (0..WARM_UP_TICKS).try_for_each(|tick| rig.tick(tick, &mut Totals::default())).map(|()| rig)
    }

    pub fn spots(&self) -> impl Iterator<Item = Vec2> {
        self.bots.iter().flat_map(|bot| &bot.player).map(|player| Vec2::new(player.position.x, player.position.y))
    }

    /// The bytes that the bots send this tick, and whose each message is.
    fn encode_input(&mut self, tick: u64) -> (Vec<u8>, Vec<u64>) {
        let (mut bytes, mut senders) = (Vec::new(), Vec::new());
        for (id, bot) in (0..).zip(&mut self.bots).filter(|(_, bot)| bot.phase == tick % 2) {
            if let Some(player) = &mut bot.player {
                let (x, y, z) = bot.walker.step(&self.roaming, player.position.x, player.position.y);
                framing::write(&ClientMessage::from(client_message::Kind::Move(player.step_to(x, y, z))), &mut bytes);
                senders.push(id);
            }
        }
        (bytes, senders)
    }

    pub fn tick(&mut self, number: u64, totals: &mut Totals) -> Result<()> {
        let (bytes, senders) = self.encode_input(number);
        let (started, cpu, mut rest) = (Instant::now(), cpu_time(), &bytes[..]);
        self.outbox.frames.clear();
        for id in senders {
            if let Some(ClientMessage { kind: Some(client_message::Kind::Move(step)) }) =
                framing::read(&mut rest, MAX_CLIENT_MESSAGE)?
            {
                self.inbox.push(Input::Action(id, Action::Move(step)));
            }
        }
        self.map.update(TICK, &mut self.inbox, &mut self.outbox);
        self.map.delayed_update(&mut self.outbox);
        totals.cpu += cpu_time() - cpu;
        totals.tick_ms.push(started.elapsed().as_secs_f64() * 1e3);

        for message in self.outbox.messages.drain(..) {
            if let Output::LoadGrid(grid) = message {
                let tile = Some(TerrainTile::from_samples(HeightSamples::new(grid, hills, |_| true))?);
                let data = Some(Arc::new(GridData { tile, ..GridData::default() }));
                self.inbox.push(Input::GridLoaded(Box::new(GridContent {
                    grid,
                    data,
                    spawns: Vec::new(),
                    objects: Vec::new(),
                })));
            }
        }
        self.deliver(totals)?;
        self.check_view(number as usize % WITNESSES, totals);
        Ok(())
    }

    fn deliver(&mut self, totals: &mut Totals) -> Result<()> {
        for delivery in &self.outbox.frames.deliveries {
            let (bot, parts) = (&mut self.bots[delivery.client.0 as usize], self.outbox.frames.parts(delivery));
            totals.bytes += parts[0].len() + parts[1].len();
            for mut part in parts.into_iter().take(if bot.view.is_some() { 2 } else { 1 }) {
                while let Some(ServerMessage { kind: Some(message) }) = framing::read(&mut part, MAX_SERVER_MESSAGE)? {
                    Player::follow(&mut bot.player, &message);
                    bot.view.iter_mut().try_for_each(|view| view.follow(&message))?;
                }
            }
        }
        Ok(())
    }

    fn check_view(&self, witness: usize, totals: &mut Totals) {
        let Some(Bot { player: Some(own), view: Some(view), .. }) = self.bots.get(witness) else { return };
        for other in self.bots.iter().filter_map(|bot| bot.player.as_ref()) {
            if own.distance_to(other.position.x, other.position.y) <= DISTANCE {
                let is_right = view
                    .get(other.entity)
                    .is_some_and(|seen| other.distance_to(seen.position.x, seen.position.y) <= 1.0 / 16.0);
                (totals.checked, totals.missed) = (totals.checked + 1, totals.missed + usize::from(!is_right));
            }
        }
    }
}

pub fn run(options: &Options) -> Result<Value> {
    anyhow::ensure!(options.set.is_empty(), "core runs one map on one thread, and takes no settings");
    let (players, ticks) = (options.count(), options.seconds * 20);
    let (mut rig, mut totals) =
        (Rig::warmed_up(players, spread_side(players), RangeIndex::default())?, Totals::default());
    let accepted_before = rig.map.stats().moves.accepted;
    (0..ticks).try_for_each(|tick| rig.tick(tick, &mut totals))?;

    let rate = |total: f64| total / players as f64 / options.seconds as f64;
    totals.tick_ms.sort_by(f64::total_cmp);
    let quantile = |share: f64| totals.tick_ms[(share * ticks as f64).ceil() as usize - 1];
    let moves = rate((rig.map.stats().moves.accepted - accepted_before) as f64);
    Ok(json!({
        "players": players, "cpu_us_per_player_s": rate(totals.cpu.as_secs_f64() * 1e6), "bytes_per_player_s": rate(totals.bytes as f64),
        "moves_per_player_s": moves, "tick_ms_p50": quantile(0.5), "tick_ms_p99": quantile(0.99),
        "witness_checked": totals.checked, "witness_missed": totals.missed,
        "holds_tick": quantile(0.99) <= 50.0 && moves >= 9.5 && totals.missed == 0,
    }))
}
