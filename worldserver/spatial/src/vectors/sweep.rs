//! Follows a disc along a segment, from floor to floor.

use super::{CLEARANCE, Capsule, Flight, MOVER_RADIUS, VectorMap};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Keeps sight from slipping through the joint of two walls.
const SIGHT_RADIUS: f32 = 0.002;

/// How far a disc gets along a segment.
pub(crate) struct Sweep {
    pub floor: usize,
    /// The share of the way, and what is there.
    pub stop: Option<(f32, Capsule)>,
    first_flight: Option<Flight>,
}

impl VectorMap {
    /// A radius of zero is sight, which passes over low shapes.
    pub(crate) fn sweep(&self, from: Vec3, to: Vec2, radius: f32) -> Sweep {
        let (mut level, mut done, span) = (self.floor_of(from), 0.0, to - from.xy());
        let mut first_flight = None;
        loop {
            let (floor, start, mut stop) = (&self.floors[level], from.xy() + span * done, None::<(f32, Capsule)>);
            floor.obstacle_tree.along(start, to, radius + SIGHT_RADIUS, |index| {
                let (capsule, is_low) = floor.obstacles[index as usize];
                if (radius > 0.0 || !is_low)
                    && let Some(time) = capsule.time_of_impact(start, span, radius.max(SIGHT_RADIUS))
                    && done + time <= stop.map_or(1.0, |stop| stop.0)
                {
                    stop = Some((done + time, capsule));
                }
            });
            let mut change = None::<(f32, usize, Flight)>;
            floor.flight_tree.along(start, to, 0.0, |index| {
                let (flight, lower) = floor.flights[index as usize];
                let (before, after) = (flight.progress(from.xy()), flight.progress(to));
                let share = (0.5 - before) / (after - before);
                let leaves = (before > 0.5) != (after > 0.5) && (before > 0.5) == (level != lower);
                let is_first = (done..=change.map(|it| it.0).or(stop.map(|it| it.0)).unwrap_or(1.0)).contains(&share);
                if leaves && is_first && flight.is_in_lane(from.xy() + span * share) {
                    change = Some((share, if level == lower { lower + 1 } else { lower }, flight));
                }
            });
            // Only onward, so that flights that lie on one another cannot hand it back and forth.
            let Some((share, next, flight)) = change.filter(|it| it.0 > done || first_flight.is_none()) else {
                return Sweep { floor: level, stop, first_flight };
            };
            (done, level, first_flight) = (share, next, first_flight.or(Some(flight)));
        }
    }

    /// Tests a leg for `corners::search`. Any flight may be the way to the goal.
    pub(crate) fn is_clear(&self, from: Vec3, to: Vec3, is_goal: bool, ways_round: &mut Vec<Vec3>) -> bool {
        let Sweep { floor, stop, first_flight } = self.sweep(from, to.xy(), MOVER_RADIUS + 0.02);
        if stop.is_none() && floor == self.floor_of(to) {
            return true;
        }
        if let Some((_, capsule)) = stop {
            capsule.waypoints(CLEARANCE, |spot| ways_round.push(self.point_on(floor, spot)));
        }
        // A leg that has strayed onto stairs needs a way round them on its own floor.
        let own = self.floor_of(from);
        if let Some([a, b, c, d]) = first_flight.map(|flight| flight.corners()) {
            for (a, b) in [(a, d), (b, c)] {
                Capsule { a, b, radius: 0.0 }.waypoints(CLEARANCE, |spot| ways_round.push(self.point_on(own, spot)));
            }
        }
        for &(Flight { foot, head, .. }, lower) in self.floors[own].flights.iter().filter(|_| is_goal) {
            let beyond = (head - foot).normalize() * CLEARANCE;
            ways_round.extend([self.point_on(lower, foot - beyond), self.point_on(lower + 1, head + beyond)]);
        }
        false
    }
}
