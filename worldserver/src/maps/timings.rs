//! The last two minutes or so of a map's tick times.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const KEPT_TICKS: usize = 2400;

struct Tick {
    due: Instant,
    total_ms: f32,
    update_ms: f32,
}

#[derive(Default)]
pub struct Timings {
    ticks: VecDeque<Tick>,
    pub count: u64,
}

/// In milliseconds. A tick runs from when it was due to its last socket write; its update is the map's own part.
#[derive(Default, serde::Serialize)]
pub struct Summary {
    pub tick_hz: f64,
    pub tick_ms_p50: f64,
    pub tick_ms_p99: f64,
    pub tick_ms_max: f64,
    pub update_ms_p50: f64,
}

impl Timings {
    pub fn record(&mut self, due: Instant, ended: Instant, update: Duration) {
        if self.ticks.len() == KEPT_TICKS {
            self.ticks.pop_front();
        }
        self.count += 1;
        self.ticks.push_back(Tick {
            due,
            total_ms: (ended - due).as_secs_f32() * 1e3,
            update_ms: update.as_secs_f32() * 1e3,
        });
    }

    pub fn summary(&self, window: Duration) -> Summary {
        let recent: Vec<_> = self.ticks.iter().rev().take_while(|tick| tick.due.elapsed() <= window).collect();
        let [last, .., first] = recent[..] else { return Summary::default() };
        let quantile = |value: fn(&Tick) -> f32, share: f64| {
            let mut values: Vec<_> = recent.iter().map(|tick| value(tick)).collect();
            let rank = (share * values.len() as f64).ceil() as usize - 1;
            f64::from(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
        };
        Summary {
            tick_hz: (recent.len() - 1) as f64 / (last.due - first.due).as_secs_f64(),
            tick_ms_p50: quantile(|tick| tick.total_ms, 0.5),
            tick_ms_p99: quantile(|tick| tick.total_ms, 0.99),
            tick_ms_max: quantile(|tick| tick.total_ms, 1.0),
            update_ms_p50: quantile(|tick| tick.update_ms, 0.5),
        }
    }
}
