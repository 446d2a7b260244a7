//! `spread`, `city`, `crowd`, `tiles` and `solid`: bots that walk, over real sockets.

use crate::{Options, Workload, merge, number};
use anyhow::Result;
use glam::Vec2;
use gridrealm_client::load::{Plan, Report, Roaming, Swarm};
use gridrealm_spatial::tiles::{TileKind, TileMap};
use gridrealm_tests::{Realm, Site, map_files};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub const WITNESSES: usize = 20;
const WARM_UP: Duration = Duration::from_secs(2);
const TOWN_SIDE: u16 = 500;
const MONSTERS: usize = 10_000;

pub fn spread_side(players: usize) -> f32 {
    (players as f32 * 1000.0).sqrt()
}

pub fn on_hills(side: f32) -> Roaming {
    let ground = Arc::new(|x, y| Some(map_files::hills(Vec2::new(x, y))));
    Roaming { centre: Some((0.0, 0.0)), side, speeds: 7.0..=7.0, ground: Some(ground) }
}

/// Blocks of houses between wide streets, and Mir 2's paces: from one tile in 600 ms to two.
fn town() -> Result<(Site, Roaming)> {
    let kind = |x, y| if x % 25 >= 15 && y % 25 >= 15 { TileKind::HighWall } else { TileKind::Walkable };
    let file = map_files::mir2(1, TOWN_SIDE, TOWN_SIDE, kind);
    let (tiles, mut rng, site) = (TileMap::parse_mir2(&file)?, fastrand::Rng::with_seed(1), Site::default());
    site.put("town.map", &file);
    let spots = std::iter::repeat_with(|| Vec2::new(rng.u16(..TOWN_SIDE).into(), rng.u16(..TOWN_SIDE).into()));
    let site = site.add_map(&["1", "Town", "--tiles", "town.map", "--start", "250,250", "--spread", "249"]);
    let site = site.with_spawns(spots.filter(|&spot| tiles.is_walkable(spot)).take(MONSTERS), 6.0);
    let ground = Arc::new(move |x, y| tiles.is_walkable(Vec2::new(x, y)).then_some(0.0));
    Ok((
        site,
        Roaming {
            centre: Some((249.5, 249.5)),
            side: TOWN_SIDE.into(),
            speeds: 1.0 / 0.6..=2.0 / 0.6,
            ground: Some(ground),
        },
    ))
}

pub fn start(options: &Options, site: Site, players: usize) -> Realm {
    options.configure(site).world("Network.MaxConnections", players + 100).start()
}

pub fn join(realm: &Realm, bots: usize, roaming: Roaming) -> Result<Swarm> {
    Ok(Swarm::join(Plan { login: realm.login_of("Bot"), bots, witnesses: WITNESSES, logins_at_once: 64, roaming })?)
}

pub fn swarm(realm: &Realm, bots: usize, roaming: Roaming) -> Result<Swarm> {
    let mut swarm = join(realm, bots, roaming)?;
    swarm.run(WARM_UP)?;
    Ok(swarm)
}

pub fn run(options: &Options) -> Result<Value> {
    let players = options.count();
    // The peers send every move to everyone in range, so we do too.
    let at_full_rate = |side| (Site::default().with_hills(side).world("Visibility.Far.Interval", 0), on_hills(side));
    let (site, roaming) = match options.workload {
        Workload::Tiles => town()?,
        Workload::Solid => crate::boulders::world()?,
        Workload::City => at_full_rate(500.0),
        Workload::Crowd => at_full_rate(60.0),
        _ => at_full_rate(spread_side(players)),
    };
    let mut realm = start(options, site, players);
    let empty_mb = realm.world.resident_mb();
    let mut swarm = swarm(&realm, players, roaming)?;
    let figures = measure(options, &mut realm, &mut swarm, 1)?;
    let kb_per_player = (number(&figures["rss_mb"]) - empty_mb) * 1024.0 / players as f64;
    Ok(merge(figures, json!({ "kb_per_player": kb_per_player })))
}

pub fn measure(options: &Options, realm: &mut Realm, swarm: &mut Swarm, map: u32) -> Result<Value> {
    let window = Window::open(realm, map);
    let report = swarm.run(Duration::from_secs(options.seconds))?;
    let cpu_us = (realm.world.cpu_time() - window.cpu).as_secs_f64() * 1e6;
    let cost =
        json!({ "players": report.players, "cpu_us_per_player_s": cpu_us / report.players as f64 / report.seconds });
    let memory = json!({ "rss_mb": realm.world.resident_mb() });
    Ok(merge(merge(cost, window.close(realm, &report)), memory))
}

/// The timed part of a run, as one map saw it.
pub struct Window {
    map: u32,
    opened: Instant,
    cpu: Duration,
    before: Value,
}

impl Window {
    pub fn open(realm: &mut Realm, map: u32) -> Self {
        Self { map, before: realm.map_info(map), opened: Instant::now(), cpu: realm.world.cpu_time() }
    }

    pub fn close(self, realm: &mut Realm, report: &Report) -> Value {
        let after = realm.map_info_over(self.map, report.seconds.round() as u64);
        let growth = |figure: &dyn Fn(&Value) -> &Value| number(figure(&after)) - number(figure(&self.before));
        let seconds = self.opened.elapsed().as_secs_f64();
        let tick_hz = growth(&|map| &map["ticks"]) / seconds / number(&after["copies"]);
        // Of many copies, the slowest counts.
        let tick_hz = if after["copies"] == 1 { tick_hz } else { tick_hz.min(number(&after["tick_hz"])) };
        let moves = growth(&|map| &map["moves"]["accepted"]) / seconds / report.players as f64;
        let is_whole = report.dropped == 0 && report.witness_missed == 0 && report.witness_checked > 0;
        let fights = ["swings", "casts", "hits", "deaths"]
            .map(|count| (format!("{count}_per_s"), growth(&|map| &map["combat"][count]) / seconds));
        let figures = json!({
            "bytes_per_player_s": report.bytes_per_player_s, "moves_per_player_s": moves, "tick_hz": tick_hz,
            "tick_ms_p50": after["tick_ms_p50"], "tick_ms_p99": after["tick_ms_p99"], "update_ms_p50": after["update_ms_p50"],
            "latency_ms_p99": report.latency_ms_p99, "creatures": after["creatures"], "corrections": report.corrections,
            "witness_checked": report.witness_checked, "witness_missed": report.witness_missed, "dropped": report.dropped,
            "holds_tick": is_whole && tick_hz >= 19.0 && number(&after["tick_ms_p99"]) <= 50.0 && moves >= 9.5,
        });
        merge(figures, fights.into_iter().filter(|(_, rate)| *rate > 0.0).collect())
    }
}
