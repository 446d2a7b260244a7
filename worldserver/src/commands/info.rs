//! `server info`, as text or as JSON.

use super::{Caller, Handled, Reply};
use crate::maps::{Summary, Timings};
use crate::world::World;
use gridrealm_game::{GridCounts, MapId, MapKind, MapStats};
use gridrealm_shared::commands::Arguments;
use serde::Serialize;
use std::fmt::{self, Display};
use std::time::Duration;

#[derive(Serialize)]
struct Info {
    version: &'static str,
    uptime_s: u64,
    players: usize,
    sessions: usize,
    queued: usize,
    saves_waiting: usize,
    network_threads: usize,
    connections_per_network_thread: Vec<usize>,
    map_threads: usize,
    io_threads: usize,
    maps: Vec<MapInfo>,
}

#[derive(Serialize)]
struct MapInfo {
    id: MapId,
    name: String,
    status: String,
    /// How many are loaded. The figures are of them all.
    copies: usize,
    #[serde(flatten)]
    stats: MapStats,
    ticks: u64,
    #[serde(flatten)]
    times: Summary,
}

pub fn run(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    let as_json = match arguments.optional::<String>()? {
        Some(word) if !word.eq_ignore_ascii_case("json") => return Err(arguments.usage()),
        word => word.is_some(),
    };
    let info = gather(world, Duration::from_secs(arguments.optional()?.unwrap_or(60)));
    if as_json { serde_json::to_string(&info).map_err(|error| error.to_string()) } else { Ok(info.to_string()) }
        .map(Reply::Now)
}

fn gather(world: &World, window: Duration) -> Info {
    let maps = world.content.maps.values().map(|map| {
        let copies = || world.maps.copies(map.id);
        let status = match (&map.layout.kind, &map.source, copies().next()) {
            (MapKind::Open, _, Some(slot)) => slot.status(),
            (_, Err(cause), _) => format!("closed: {cause}"),
            _ => format!("{} instances", copies().count()),
        };
        MapInfo {
            id: map.id,
            name: map.layout.name.clone(),
            status,
            copies: copies().count(),
            stats: copies().map(|slot| slot.stats).sum(),
            ticks: copies().map(|slot| slot.timings.count).sum(),
            times: Timings::summary(copies().map(|slot| &slot.timings), window),
        }
    });
    Info {
        version: env!("CARGO_PKG_VERSION"),
        uptime_s: world.started.elapsed().as_secs(),
        players: world.sessions.avatars().count(),
        sessions: world.sessions.admitted(),
        queued: world.sessions.queued(),
        saves_waiting: world.store.backlog(),
        network_threads: world.settings.network.threads,
        connections_per_network_thread: world.network.connections_per_thread(),
        map_threads: world.maps.threads(),
        io_threads: world.settings.io_threads,
        maps: maps.collect(),
    }
}

impl Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { players, sessions, queued, saves_waiting, network_threads, map_threads, io_threads, .. } = self;
        let connections = &self.connections_per_network_thread;
        writeln!(f, "Gridrealm {}, up {} s", self.version, self.uptime_s)?;
        writeln!(
            f,
            "Players: {players} in the world, {sessions} sessions, {queued} queued. Saves waiting: {saves_waiting}"
        )?;
        write!(
            f,
            "Threads: {network_threads} network, with {connections:?} connections; {map_threads} map; {io_threads} I/O"
        )?;
        self.maps.iter().try_for_each(|map| write!(f, "\n{map}"))
    }
}

impl Display for MapInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let MapStats { players, creatures, grids: GridCounts { loading, idle, active, removal }, .. } = self.stats;
        let Summary { tick_hz: hz, tick_ms_p50: p50, tick_ms_p99: p99, tick_ms_max: max, .. } = self.times;
        write!(f, "Map {} {}: {}, {players} players, {creatures} creatures", self.id, self.name, self.status)?;
        if hz > 0.0 {
            write!(f, "\n  ticks: {hz:.1} Hz; p50 {p50:.2} ms, p99 {p99:.2} ms, max {max:.2} ms")?;
            write!(f, "\n  grids: {active} active, {idle} idle, {removal} in removal, {loading} loading")?;
        }
        Ok(())
    }
}
