//! What one mover's checks remember from one move to the next.

use crate::vectors::{MOVER_RADIUS, VectorMap};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// How far ahead a course is examined, and how far one may stray from it, in yards.
const LOOK_AHEAD: f32 = 16.0;
const LANE: f32 = 0.05;

/// On vector ground: how far a mover can hold its present heading before any impact. While it does, its moves need no
/// look at the shapes. On terrain: how it came onto a face that is too steep to climb.
#[derive(Clone, Copy, Debug, Default)]
pub struct Course {
    origin: Vec2,
    heading: Vec2,
    floor: usize,
    free: f32,
    /// While it is on such a face, the height that it cannot get more than a step above.
    pub(super) foothold: Option<f32>,
}

impl Course {
    /// The height that a mover on a floor at `z` can push off from.
    pub fn foothold(&self, z: f32) -> f32 {
        self.foothold.map_or(z, |foothold| foothold.min(z))
    }

    fn allows(&self, floor: usize, spot: Vec2) -> bool {
        let offset = spot - self.origin;
        floor == self.floor
            && (0.0..self.free).contains(&offset.dot(self.heading))
            && offset.perp_dot(self.heading).abs() <= LANE
    }

    /// The floor on which a move ends.
    pub(super) fn follow(&mut self, vectors: &VectorMap, from: Vec3, to: Vec2) -> Option<usize> {
        let floor = vectors.floor_of(from);
        if !self.allows(floor, from.xy()) || !self.allows(floor, to) {
            let heading = (to - from.xy()).normalize_or_zero();
            let ahead = vectors.sweep(from, from.xy() + heading * LOOK_AHEAD, MOVER_RADIUS + LANE);
            // Near stairs a floor may change, so there each move is examined.
            let is_level = !vectors.has_stairs_along(floor, from.xy(), from.xy() + heading * LOOK_AHEAD);
            let free = if is_level && heading != Vec2::ZERO {
                ahead.stop.map_or(1.0, |stop| stop.0) * LOOK_AHEAD
            } else {
                0.0
            };
            let is_roomy = vectors.has_room(floor, from.xy(), MOVER_RADIUS + LANE);
            *self = Self { origin: from.xy(), heading, floor, free: if is_roomy { free } else { 0.0 }, foothold: None };
        }
        if self.allows(floor, to) {
            return Some(floor);
        }
        Some(vectors.sweep(from, to, MOVER_RADIUS)).filter(|sweep| sweep.stop.is_none()).map(|sweep| sweep.floor)
    }
}
