//! Whether a body can get from one place to the next. Points are at the feet.

use super::{Ground, Surface};
use crate::Ray;
use crate::collision::Placed;
use crate::terrain::{Blockers, SQUARE_SIZE, Terrain};
use crate::vectors::{MOVER_RADIUS, VectorMap};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// What is lower than this is stepped onto, and what is higher is a wall. In yards, as is all here.
pub const STEP_HEIGHT: f32 = 1.0;
/// A body is tested as two rays, at these heights.
const PROBES: [f32; 2] = [STEP_HEIGHT + 0.01, 1.5];
/// A walk looks for its floor this often, so it climbs slopes of up to 63 degrees.
const STRIDE: f32 = 0.5;
/// No move ends nearer to a wall, or rounding could put the next one's start beyond it.
const SKIN: f32 = 0.05;
const OVERSHOOT: f32 = 0.02;
/// How far ahead a course is examined, and how far one may stray from it.
const LOOK_AHEAD: f32 = 16.0;
const LANE: f32 = 0.05;

/// On vector ground, how far a mover can hold its present heading before any impact. While it does, its moves need no
/// look at the shapes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Course {
    origin: Vec2,
    heading: Vec2,
    floor: usize,
    free: f32,
}

impl Course {
    fn allows(&self, floor: usize, spot: Vec2) -> bool {
        let offset = spot - self.origin;
        floor == self.floor
            && (0.0..self.free).contains(&offset.dot(self.heading))
            && offset.perp_dot(self.heading).abs() <= LANE
    }

    /// The floor on which a move ends.
    fn follow(&mut self, vectors: &VectorMap, from: Vec3, to: Vec2) -> Option<usize> {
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
            *self = Self { origin: from.xy(), heading, floor, free: if is_roomy { free } else { 0.0 } };
        }
        if self.allows(floor, to) {
            return Some(floor);
        }
        Some(vectors.sweep(from, to, MOVER_RADIUS)).filter(|sweep| sweep.stop.is_none()).map(|sweep| sweep.floor)
    }
}

/// They reach a little past `to`, or a wall exactly there would belong neither to this move nor to the next.
fn probes(from: Vec3, to: Vec3) -> [Ray; 2] {
    let to = to + (to - from).normalize_or_zero() * OVERSHOOT;
    let at = |height: f32| Ray::between(from + Vec3::Z * height, to + Vec3::Z * height);
    [at(PROBES[0]), at(PROBES[1])]
}

impl Ground {
    /// Goes straight to a spot, keeping to the floor or the water and dropping off ledges. `None` if that is blocked.
    pub fn walk(&self, from: Vec3, to: Vec2, course: &mut Course) -> Option<Vec3> {
        let end = match &self.surface {
            Surface::Terrain(terrain) => return self.walk_on_terrain(terrain, from, to),
            Surface::Tiles(tiles) => tiles.lets_through(from.xy(), to).then(|| to.extend(0.0)),
            Surface::Vectors(vectors) => course.follow(vectors, from, to).map(|floor| vectors.point_on(floor, to)),
        };
        end.filter(|&end| self.object_in_way(from, end).is_none() && self.has_room(end, SKIN))
    }

    fn walk_on_terrain(&self, terrain: &Terrain, from: Vec3, to: Vec2) -> Option<Vec3> {
        let (strides, mut here) = ((from.xy().distance(to) / STRIDE).ceil().max(1.0), from);
        for stride in (0..strides as u32).rev() {
            let spot = to.lerp(from.xy(), stride as f32 / strides);
            let next = self.afloat(spot.extend(self.floor(spot.extend(here.z + STEP_HEIGHT))?));
            // Over a ledge one goes out first and then down.
            let over = if next.z < here.z - STEP_HEIGHT { next.with_z(here.z) } else { next };
            if !self.is_open(terrain, here, over) {
                return None;
            }
            here = next;
        }
        self.has_room(here, SKIN).then_some(here)
    }

    /// Whether a body can go in a straight line, through the air or water. Only terrain has either.
    pub fn glide(&self, from: Vec3, to: Vec3) -> bool {
        self.terrain().is_some_and(|terrain| terrain.grid(to.xy()).is_some() && self.is_open(terrain, from, to))
            && self.has_room(to, SKIN)
    }

    fn is_open(&self, terrain: &Terrain, from: Vec3, to: Vec3) -> bool {
        let is_buried = |point: Vec3| terrain.height(point.xy()).is_some_and(|z| z > point.z + PROBES[0]);
        // The height field has nothing as thin as a short move, so unless an end is under it, it is not in the way.
        let needs_field =
            from.xy().distance_squared(to.xy()) > SQUARE_SIZE * SQUARE_SIZE || is_buried(from) || is_buried(to);
        let [low, high] = probes(from, to);
        !terrain.blocks(&low, if needs_field { Blockers::All } else { Blockers::Models })
            && !terrain.blocks(&high, Blockers::Models)
            && self.object_in_way(from, to).is_none()
    }

    /// Whether no model, object or shape is within `radius` of a body. Models are only looked for along the axes.
    pub fn has_room(&self, point: Vec3, radius: f32) -> bool {
        if let Surface::Vectors(vectors) = &self.surface
            && radius > MOVER_RADIUS
            && !vectors.has_room(vectors.floor_of(point), point.xy(), radius)
        {
            return false;
        }
        let scenery = self.terrain().and_then(|it| it.grid(point.xy())).map(|grid| &grid.scenery);
        let scenery = scenery.filter(|scenery| !scenery.placed().is_empty());
        if scenery.is_none() && self.objects.is_empty() {
            return true;
        }
        let is_clear =
            |ray: Ray| !scenery.is_some_and(|it| it.blocks(&ray, |_| true)) && self.objects.first_hit(&ray).is_none();
        PROBES.iter().all(|&height| {
            let centre = point + Vec3::Z * height;
            [Vec3::X, Vec3::Y]
                .iter()
                .all(|&axis| is_clear(Ray::between(centre - axis * radius, centre + axis * radius)))
        })
    }

    /// The first object on a straight way, and the share of the way that is before it.
    pub(super) fn object_in_way(&self, from: Vec3, to: Vec3) -> Option<(f32, &Placed)> {
        if self.objects.is_empty() {
            return None;
        }
        let hits = probes(from, to).map(|ray| self.objects.first_hit(&ray).map(|(hit, placed)| (hit.share, placed)));
        hits.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// How long a body can keep a velocity, up to `horizon` seconds, before it meets an object or a shape of a vector
    /// map. It errs on the short side. Other walls are not looked at: a path already avoids them.
    pub fn time_of_impact(&self, from: Vec3, velocity: Vec3, horizon: f32) -> f32 {
        let margin = MOVER_RADIUS / velocity.length().max(f32::MIN_POSITIVE);
        let object = self.object_in_way(from, from + velocity * (horizon + margin));
        let object = object.map_or(horizon, |(share, _)| share * (horizon + margin) - margin);
        let Surface::Vectors(vectors) = &self.surface else { return object.clamp(0.0, horizon) };
        let shape = vectors.sweep(from, (from + velocity * horizon).xy(), MOVER_RADIUS).stop;
        shape.map_or(object, |(share, _)| object.min(share * horizon)).clamp(0.0, horizon)
    }
}
