//! Where a segment passes through the height field.

use super::{SQUARE_SIZE, Terrain};
use crate::Ray;
use glam::{Vec2, Vec3Swizzles};

/// A point this little under the surface is on it.
const GRAZE: f32 = 0.02;

impl Terrain {
    /// From either side, and not by way of a hole.
    ///
    /// The surface bends only on the sides and diagonals of its squares. Those are the lines where x, y, x + y or x - y
    /// is a whole number of squares, so it is enough to compare heights there.
    pub(super) fn pierces_surface(&self, ray: &Ray) -> Option<f32> {
        let in_families = |it: Vec2| glam::Vec4::new(it.x, it.y, it.x + it.y, it.x - it.y) / SQUARE_SIZE;
        let (start, rate) = (in_families(ray.origin.xy()), in_families(ray.span.xy()));
        let gap = glam::Vec4::select(rate.cmpgt(glam::Vec4::ZERO), start.floor() + 1.0 - start, start - start.floor());
        let interval = rate.abs().max(glam::Vec4::splat(1e-9)).recip();
        let clearance = |share: f32| {
            let point = ray.at(share);
            Some(point.z + GRAZE - self.tile(point.xy())?.height(point.xy())?)
        };
        let (mut next, mut before) = (gap * interval, (0.0, clearance(0.0)));
        while before.0 < 1.0 {
            let share = next.min_element().min(1.0);
            next += glam::Vec4::select(next.cmple(glam::Vec4::splat(share)), interval, glam::Vec4::ZERO);
            let after = (share, clearance(share));
            if let (Some(above), Some(then)) = (before.1, after.1)
                && (above < 0.0) != (then < 0.0)
            {
                return Some(before.0 + (share - before.0) * above / (above - then));
            }
            before = after;
        }
        None
    }
}
