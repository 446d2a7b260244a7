//! Commands about the server as a whole.

use super::{Caller, Handled, Reply};
use crate::maps::{Receipt, Summary};
use crate::world::World;
use gridrealm_game::{Input, MapStats};
use gridrealm_shared::commands::Arguments;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::time::Duration;

pub fn help(world: &mut World, caller: &Caller, topic: Arguments) -> Handled {
    world.commands.table.help(topic, caller.level).map(Reply::Now)
}

pub fn info(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    let as_json = match arguments.optional::<String>()? {
        Some(word) if !word.eq_ignore_ascii_case("json") => return Err(arguments.usage()),
        word => word.is_some(),
    };
    let report = report(world, Duration::from_secs(arguments.optional()?.unwrap_or(60)));
    Ok(Reply::Now(if as_json { report.to_string() } else { as_text(&report) }))
}

fn report(world: &World, window: Duration) -> Value {
    let rounded = |value: f64| (value * 100.0).round() / 100.0;
    let maps = world.content.maps.values().filter_map(|definition| {
        let slot = world.maps.get(definition.id)?;
        let MapStats { players, creatures, grids, moves, bookkeeping } = slot.stats;
        let Summary { hz, p50, p99, max, update_p50 } = slot.timings.summary(window);
        Some(json!({
            "id": definition.id, "name": definition.name, "status": slot.status(),
            "players": players, "creatures": creatures, "bookkeeping": bookkeeping,
            "ticks": slot.timings.count, "tick_hz": rounded(hz), "tick_ms_p50": rounded(p50), "tick_ms_p99": rounded(p99),
            "tick_ms_max": rounded(max), "update_ms_p50": rounded(update_p50),
            "moves_accepted": moves.accepted, "moves_corrected": moves.corrected,
            "grids": { "loading": grids.loading, "idle": grids.idle, "active": grids.active, "removal": grids.removal },
        }))
    });
    json!({
        "version": env!("CARGO_PKG_VERSION"), "uptime_s": world.started.elapsed().as_secs(),
        "sessions": world.sessions.admitted(), "queued": world.sessions.queued(), "players": world.sessions.avatars().count(),
        "connections_per_network_thread": world.network.connections_per_thread(),
        "network_threads": world.settings.network.threads, "map_threads": world.maps.threads(),
        "io_threads": world.settings.io_threads, "saves_waiting": world.store.backlog(),
        "window_s": window.as_secs(), "maps": maps.collect::<Vec<_>>(),
    })
}

/// Puts the report's values in place of their `{names}`.
fn fill(template: &str, values: &Value, text: &mut String) {
    for (index, part) in template.split(['{', '}']).enumerate() {
        let _ = match &values[part] {
            _ if index % 2 == 0 => text.write_str(part),
            Value::String(string) => text.write_str(string),
            other => write!(text, "{other}"),
        };
    }
}

fn as_text(report: &Value) -> String {
    let mut text = String::new();
    let header = "Gridrealm {version}, up {uptime_s} s\n\
        Players: {players} in the world, {sessions} sessions, {queued} queued. Saves waiting: {saves_waiting}\n\
        Threads: {network_threads} network, with {connections_per_network_thread} connections; {map_threads} map; {io_threads} I/O";
    fill(header, report, &mut text);
    for map in report["maps"].as_array().into_iter().flatten() {
        fill("\nMap {id} {name}: {status}, {players} players, {creatures} creatures", map, &mut text);
        if map["tick_hz"] != 0.0 {
            fill(
                "\n  ticks: {tick_hz} Hz; p50 {tick_ms_p50} ms, p99 {tick_ms_p99} ms, max {tick_ms_max} ms",
                map,
                &mut text,
            );
            fill(
                "\n  grids: {active} active, {idle} idle, {removal} in removal, {loading} loading",
                &map["grids"],
                &mut text,
            );
        }
    }
    text
}

pub fn shutdown(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    let delay = match arguments.peek() {
        Some(word) if word.eq_ignore_ascii_case("cancel") => {
            return world
                .cancel_shutdown()
                .then(|| Reply::Now("Cancelled.".into()))
                .ok_or("No shutdown is planned.".into());
        }
        Some(_) => arguments.duration(Duration::from_secs(1))?,
        None => Duration::ZERO,
    };
    world.plan_shutdown(delay);
    Ok(Reply::Now(format!("Shutting down in {} s.", delay.as_secs())))
}

pub fn save_all(world: &mut World, caller: &Caller, _: Arguments) -> Handled {
    let occupied: BTreeSet<_> = world.sessions.on_maps().collect();
    let receipts = occupied.into_iter().map(|map| world.maps.push(map, Input::SaveAll)).collect();
    confirm_saved(world, caller, receipts)
}

/// Looks once a tick until every map has handed over its saves, and then waits for their commit.
fn confirm_saved(world: &mut World, caller: &Caller, receipts: Vec<Receipt>) -> Handled {
    if !receipts.iter().all(|&receipt| world.maps.has_handled(receipt)) {
        let (tick, asker) = (tokio::time::sleep(world.settings.tick), caller.clone());
        return world.defer_command(caller, tick, move |world, ()| confirm_saved(world, &asker, receipts));
    }
    world.defer_command(caller, world.store.flush(), |_, flushed| {
        flushed
            .map(|()| Reply::Now("All characters are saved.".into()))
            .map_err(|cause| format!("Not saved yet: {cause}"))
    })
}

pub fn reopen_map(world: &mut World, _: &Caller, mut arguments: Arguments) -> Handled {
    world.reopen_map(arguments.required()?).map(|()| Reply::Now("The map is being rebuilt.".into()))
}
