//! The one obstacle of vector maps: all that is within a radius of a segment. A wall has no radius, and a circle no
//! length.

use crate::Rect;
use crate::bounds::nearest_share;
use glam::Vec2;

#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    pub a: Vec2,
    pub b: Vec2,
    pub radius: f32,
}

impl Capsule {
    pub(super) fn rect(&self) -> Rect {
        Rect::of([self.a, self.b]).grown(self.radius)
    }

    /// From the nearest point of its segment.
    fn offset(&self, point: Vec2) -> Vec2 {
        point - self.a - (self.b - self.a) * nearest_share(self.a, self.b, point)
    }

    /// Negative inside.
    pub fn distance(&self, point: Vec2) -> f32 {
        self.offset(point).length() - self.radius
    }

    /// When a disc at `from` first touches it, in units of `velocity`. One that touches already may move away.
    pub fn time_of_impact(&self, from: Vec2, velocity: Vec2, radius: f32) -> Option<f32> {
        let (reach, offset) = (self.radius + radius, self.offset(from));
        // It is convex, so who is not drawing nearer now never will.
        if offset.dot(velocity) >= 0.0 {
            return None;
        }
        if offset.length_squared() <= reach * reach {
            return Some(0.0);
        }
        let (speed, heading) = (velocity.length(), velocity.normalize());
        let to_end = |end: Vec2| {
            let (ahead, aside) = ((end - from).dot(heading), (end - from).perp_dot(heading));
            (aside.abs() <= reach && ahead > 0.0).then(|| ahead - (reach * reach - aside * aside).sqrt())
        };
        let to_side = (self.b - self.a).try_normalize().and_then(|along| {
            let height = along.perp_dot(from - self.a);
            let distance = (height.abs() - reach) / (-height.signum() * along.perp_dot(heading));
            let place = along.dot(from - self.a + heading * distance);
            (height.abs() >= reach && distance >= 0.0 && (0.0..=self.a.distance(self.b)).contains(&place))
                .then_some(distance)
        });
        [to_end(self.a), to_end(self.b), to_side].into_iter().flatten().reduce(f32::min).map(|it| it.max(0.0) / speed)
    }

    /// Points round it, from each of which the next is in reach with `clearance` to spare.
    pub(super) fn waypoints(&self, clearance: f32, mut add: impl FnMut(Vec2)) {
        let reach = self.radius + clearance;
        match (self.b - self.a).try_normalize() {
            Some(along) => {
                let ends = [self.a - along * reach, self.b + along * reach];
                ends.into_iter()
                    .for_each(|end| [-reach, reach].into_iter().for_each(|it| add(end + along.perp() * it)));
            }
            None => {
                let half_turn = std::f32::consts::PI / 12.0;
                let corner =
                    |index| self.a + Vec2::from_angle(2.0 * half_turn * index as f32) * reach / half_turn.cos();
                (0..12).map(corner).for_each(add);
            }
        }
    }
}
