//! Whether a body can get from one place to the next. Points are at the feet.

use super::{Course, Ground, Surface, model_under};
use crate::collision::Placed;
use crate::terrain::{Blockers, SQUARE_SIZE, Terrain};
use crate::vectors::MOVER_RADIUS;
use crate::{GridCoord, Ray};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// What is lower than this is stepped onto, and what is higher is a wall. In yards, as is all here.
pub const STEP_HEIGHT: f32 = 1.0;
/// A body is tested as rays at these heights.
const PROBES: [f32; 2] = [STEP_HEIGHT + 0.01, 1.5];
/// A walk looks for its floor this often.
const STRIDE: f32 = 0.5;
/// No move ends nearer to a wall, or rounding could put the next one's start beyond it.
const SKIN: f32 = 0.05;
const OVERSHOOT: f32 = 0.02;
/// Half the width of a body, so that it does not fit through the cracks between models. It must be under what `SKIN`
/// leaves beside a diagonal wall.
const HALF_WIDTH: f32 = 0.03;
/// Lifts that are tried in turn. With a step, the highest stays under what a jump clears.
const HOPS: [f32; 3] = [0.4, 0.9, 1.4];
/// The cosine of 63 degrees.
const STEEP: f32 = 0.454;

/// They reach a little past `to`, or a wall exactly there would belong neither to this move nor to the next.
fn probes(from: Vec3, to: Vec3) -> [Ray; 3] {
    let heading = (to - from).normalize_or_zero();
    let (to, aside) = (to + heading * OVERSHOOT, heading.xy().perp() * HALF_WIDTH);
    let at = |offset: Vec3| Ray::between(from + offset, to + offset);
    [at(aside.extend(PROBES[0])), at((-aside).extend(PROBES[0])), at(Vec3::Z * PROBES[1])]
}

impl Ground {
    /// Goes straight to a spot, keeping to the floor or the water and dropping off ledges. `None` if that is blocked.
    pub fn walk(&self, from: Vec3, to: Vec2, course: &mut Course) -> Option<Vec3> {
        let end = match &self.surface {
            Surface::Terrain(terrain) => return self.walk_on_terrain(terrain, from, to, course),
            Surface::Tiles(tiles) => tiles.lets_through(from.xy(), to).then(|| to.extend(0.0)),
            Surface::Vectors(vectors) => course.follow(vectors, from, to).map(|floor| vectors.point_on(floor, to)),
        };
        end.filter(|&end| self.object_in_way(from, end).is_none() && self.has_room(end, SKIN))
    }

    fn walk_on_terrain(&self, terrain: &Terrain, from: Vec3, to: Vec2, course: &mut Course) -> Option<Vec3> {
        let (strides, mut here, mut onward) = ((from.xy().distance(to) / STRIDE).ceil().max(1.0), from, *course);
        for left in (0..strides as u32).rev() {
            let spot = to.lerp(from.xy(), left as f32 / strides);
            let stride = |lift: f32| {
                let (raised, mut course) = (here + Vec3::Z * lift, onward);
                let next = self.afloat(spot.extend(self.floor_underfoot(spot.extend(raised.z))?));
                // Over a ledge one goes out first and then down.
                let over =
                    if next.z < here.z - STEP_HEIGHT || lift > 0.0 { next.with_z(raised.z.max(next.z)) } else { next };
                self.set_foot(here.z, next, &mut course);
                let is_free = next.z <= course.foothold(next.z) + STEP_HEIGHT + lift
                    && (lift == 0.0 || self.is_open(terrain, here, raised))
                    && self.is_open(terrain, raised, over)
                    && (left > 0 || self.has_room(if lift > 0.0 { over } else { next }, SKIN));
                is_free.then_some((next, course))
            };
            // TrinityCore's navmesh leads over fences. A player could jump those, so one who follows it may hop them.
            let hops = || HOPS.into_iter().filter(|_| terrain.nav.climb(here) > STEP_HEIGHT).find_map(stride);
            (here, onward) = stride(0.0).or_else(hops)?;
        }
        *course = onward;
        Some(here)
    }

    /// The floor that feet at a point stand on or are over. It is looked for from above the lower probe, or a body could
    /// sink through a floor that lay between the two.
    pub fn floor_underfoot(&self, feet: Vec3) -> Option<f32> {
        self.floor(feet + Vec3::Z * (PROBES[0] + SKIN))
    }

    /// Notes a move from a foothold at `before` onto the floor at `point`. A steep face gives none that is higher.
    pub fn set_foot(&self, before: f32, point: Vec3, course: &mut Course) {
        let is_steep = (course.foothold.is_some() || point.z > before) && self.is_steep(point);
        course.foothold = is_steep.then(|| course.foothold(before).min(point.z));
    }

    /// False where there is no floor at that height, as for a swimmer.
    pub fn is_steep(&self, point: Vec3) -> bool {
        let Some((terrain, grid)) = self.terrain().and_then(|it| Some((it, it.grid(point.xy())?))) else {
            return false;
        };
        if let Some((_, hit)) = model_under(grid, &self.objects, point + Vec3::Z * SKIN, point.z - SKIN) {
            return hit.facing.abs() < STEEP;
        }
        let rise = |offset: Vec2| terrain.height(point.xy() + offset * SKIN).map_or(0.0, |z| z - point.z);
        rise(Vec2::ZERO).abs() < 1e-3 && Vec3::new(rise(Vec2::X), rise(Vec2::Y), SKIN).normalize().z < STEEP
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
        let grid = terrain.grid(from.xy()).filter(|_| GridCoord::of(from.xy()) == GridCoord::of(to.xy()));
        if !needs_field && self.objects.is_empty() && grid.is_some_and(|grid| grid.scenery.placed().is_empty()) {
            return true;
        }
        let [low, other_low, high] = probes(from, to);
        !terrain.blocks(&low, if needs_field { Blockers::All } else { Blockers::Models })
            && !terrain.blocks(&other_low, Blockers::Models)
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
