//! The last two minutes or so of a map's tick times.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const KEPT_TICKS: usize = 2400;
/// Copies are many.
const KEPT_TICKS_OF_A_COPY: usize = 256;

struct Tick {
    due: Instant,
    total_ms: f32,
    update_ms: f32,
}

pub struct Timings {
    kept: usize,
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
    pub fn new(is_a_copy: bool) -> Self {
        Self { kept: if is_a_copy { KEPT_TICKS_OF_A_COPY } else { KEPT_TICKS }, ticks: VecDeque::new(), count: 0 }
    }

    pub fn record(&mut self, due: Instant, ended: Instant, update: Duration) {
        if self.ticks.len() == self.kept {
            self.ticks.pop_front();
        }
        self.count += 1;
        self.ticks.push_back(Tick {
            due,
            total_ms: (ended - due).as_secs_f32() * 1e3,
            update_ms: update.as_secs_f32() * 1e3,
        });
    }

    /// Over the ticks of all the copies. The rate is that of the slowest.
    pub fn summary<'a>(copies: impl Iterator<Item = &'a Self>, window: Duration) -> Summary {
        let (mut recent, mut tick_hz) = (Vec::new(), f64::INFINITY);
        for copy in copies {
            let own: Vec<_> = copy.ticks.iter().rev().take_while(|tick| tick.due.elapsed() <= window).collect();
            if let [last, .., first] = own[..] {
                tick_hz = tick_hz.min((own.len() - 1) as f64 / (last.due - first.due).as_secs_f64());
                recent.extend(own);
            }
        }
        if recent.is_empty() {
            return Summary::default();
        }
        let quantile = |value: fn(&Tick) -> f32, share: f64| {
            let mut values: Vec<_> = recent.iter().map(|tick| value(tick)).collect();
            let rank = (share * values.len() as f64).ceil() as usize - 1;
            f64::from(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
        };
        Summary {
            tick_hz,
            tick_ms_p50: quantile(|tick| tick.total_ms, 0.5),
            tick_ms_p99: quantile(|tick| tick.total_ms, 0.99),
            tick_ms_max: quantile(|tick| tick.total_ms, 1.0),
            update_ms_p50: quantile(|tick| tick.update_ms, 0.5),
        }
    }
}
