//! How far a player may have moved by now.
//!
//! Credit comes in at the player's speed and each move spends it. Little can be held in reserve, so going
//! faster runs it out at once. After a silence more can, since a stalled connection's moves arrive in a
//! burst; that allowance drains away again while moves flow.

use crate::GameTime;

/// Seconds of credit that can always be held, for uneven arrival.
const JITTER: f32 = 0.6;
/// Seconds of credit on entering a map: a first step, and no more than logging out and in again takes.
const HEAD_START: f32 = 0.15;
/// A longer gap between moves, in seconds, may be a stall.
const SILENCE: f32 = 0.25;
/// For clocks that drift and positions that are rounded.
const TOLERANCE: f32 = 1.01;

pub(crate) struct Budget {
    /// Yards.
    credit: f32,
    /// Seconds of credit that can be held now.
    ceiling: f32,
    last_move: GameTime,
    speed: f32,
    /// After a slow-down, moves made at an old speed are still on their way until a time. Each has its own, or further
    /// changes would keep the fastest alive.
    earlier_speeds: Vec<(f32, GameTime)>,
}

impl Budget {
    pub fn new(speed: f32, now: GameTime) -> Self {
        Self { credit: speed * HEAD_START, ceiling: JITTER, last_move: now, speed, earlier_speeds: Vec::new() }
    }

    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Its speed, or an earlier one if moves made at that may still be on their way.
    pub fn fastest(&self, now: GameTime) -> f32 {
        self.earlier_speeds.iter().filter(|(_, until)| now < *until).fold(self.speed, |most, it| most.max(it.0))
    }

    pub fn set_speed(&mut self, speed: f32, now: GameTime, noticed_by: GameTime) {
        self.credit *= (speed / self.fastest(now)).max(1.0);
        let old = std::mem::replace(&mut self.speed, speed);
        self.earlier_speeds.retain(|&(earlier, until)| earlier > old && now < until);
        self.earlier_speeds.push((old, noticed_by));
    }

    /// Spends `distance` yards if there is that much. `max_lag` is in seconds.
    pub fn spend(&mut self, distance: f32, now: GameTime, max_lag: f32) -> bool {
        let (gap, speed) = (now.seconds_since(self.last_move), self.fastest(self.last_move) * TOLERANCE);
        self.last_move = now;
        self.earlier_speeds.retain(|&(_, until)| now < until);
        self.ceiling = (self.ceiling + if gap > SILENCE { gap } else { -gap }).clamp(JITTER, JITTER + max_lag);
        self.credit = (self.credit + gap * speed).min(self.ceiling * speed);
        let affordable = distance <= self.credit;
        if affordable {
            self.credit -= distance;
        }
        affordable
    }
}
