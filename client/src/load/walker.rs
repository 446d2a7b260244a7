//! How a bot moves: straight on, turning every 2 to 5 seconds, and bouncing off the edge of a square.

use std::f32::consts::{PI, TAU};
use std::ops::RangeInclusive;
use std::sync::Arc;

const STEP_SECONDS: f32 = 0.1;

/// The height of the ground at x, y, where one may stand.
pub type GroundFn = Arc<dyn Fn(f32, f32) -> Option<f32> + Send + Sync>;

#[derive(Clone)]
pub struct Roaming {
    /// Of the square. `None` gives each bot its own, round where it enters.
    pub centre: Option<(f32, f32)>,
    pub side: f32,
    /// Yards a second. A new one is drawn at each turn.
    pub speeds: RangeInclusive<f32>,
    /// Without it, bots leave z to the server and learn of walls by being corrected.
    pub ground: Option<GroundFn>,
}

pub struct Walker {
    rng: fastrand::Rng,
    centre: (f32, f32),
    heading: f32,
    speed: f32,
    until_turn: f32,
}

impl Walker {
    pub fn new(roaming: &Roaming, start: (f32, f32), seed: u64) -> Self {
        let mut walker = Self {
            rng: fastrand::Rng::with_seed(seed),
            centre: roaming.centre.unwrap_or(start),
            heading: 0.0,
            speed: 0.0,
            until_turn: 0.0,
        };
        walker.turn(roaming);
        walker.until_turn = walker.rng.f32() * 5.0;
        walker
    }

    pub fn phase(&mut self, phases: usize) -> usize {
        self.rng.usize(..phases)
    }

    pub fn turn(&mut self, Roaming { speeds, .. }: &Roaming) {
        self.heading = self.rng.f32() * TAU;
        self.speed = speeds.start() + self.rng.f32() * (speeds.end() - speeds.start());
        self.until_turn = 2.0 + 3.0 * self.rng.f32();
    }

    pub fn recentre(&mut self, centre: (f32, f32)) {
        self.centre = centre;
    }

    /// Where it is a tenth of a second after being at x, y.
    pub fn step(&mut self, roaming: &Roaming, x: f32, y: f32) -> (f32, f32, Option<f32>) {
        self.until_turn -= STEP_SECONDS;
        if self.until_turn <= 0.0 {
            self.turn(roaming);
        }
        let stride = self.speed * STEP_SECONDS;
        let leaves = |at: f32, centre: f32, way: f32| (at + way * stride - centre) * way.signum() > roaming.side / 2.0;
        if leaves(x, self.centre.0, self.heading.cos()) {
            self.heading = PI - self.heading;
        }
        if leaves(y, self.centre.1, self.heading.sin()) {
            self.heading = -self.heading;
        }
        let (to_x, to_y) = (x + self.heading.cos() * stride, y + self.heading.sin() * stride);
        let Some(ground) = &roaming.ground else { return (to_x, to_y, None) };
        match ground(to_x, to_y) {
            None => {
                self.turn(roaming);
                (x, y, ground(x, y))
            }
            z => (to_x, to_y, z),
        }
    }
}
