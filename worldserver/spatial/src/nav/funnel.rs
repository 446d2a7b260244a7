//! Pulls a path tight through a row of portals.

use glam::{Vec3, Vec3A, Vec3Swizzles};

/// `portals` are left and right ends, the last first. The one at index 0 is the end point, twice.
pub(super) fn straighten(start: Vec3, portals: &[[Vec3A; 2]]) -> Vec<Vec3> {
    let mut points = Vec::with_capacity(16);
    points.push(start);
    let (mut apex, mut index) = (start.xy(), portals.len());
    // The funnel's two sides, from the apex, and the portal that each comes from.
    let (mut sides, mut sources) = ([glam::Vec2::ZERO; 2], [index; 2]);
    while index > 0 {
        index -= 1;
        for (side, inward) in [(0, -1.0), (1, 1.0)] {
            let end = portals[index][side].xy() - apex;
            if sides[side].perp_dot(end) * inward < 0.0 {
                continue;
            }
            if sides[1 - side].perp_dot(end) * inward <= 0.0 {
                (sides[side], sources[side]) = (end, index);
                continue;
            }
            index = sources[1 - side];
            let bend = portals[index][1 - side];
            points.push(bend.into());
            (apex, sides, sources) = (bend.xy(), [glam::Vec2::ZERO; 2], [index; 2]);
            break;
        }
    }
    points.push(portals[0][0].into());
    points
}
