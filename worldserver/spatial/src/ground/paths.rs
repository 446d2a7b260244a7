//! Which way to go, round walls and round the objects that are there now.

use super::{Course, Ground, STEP_HEIGHT, Surface};
use crate::collision::DynamicTree;
use crate::coords::in_bounds;
use crate::nav::{Kind, NavMesh};
use crate::{Outcome, Path, Search, corners};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;

/// Paths keep this many yards from an object's box.
const CLEARANCE: f32 = 0.6;
/// Legs that may be tested to get round the objects on one leg.
const DETOUR_BUDGET: u32 = 48;
const WANDER_BUDGET: u32 = 192;
const WANDER_TRIES: usize = 3;
/// Off the height field, a wanderer stays within this many yards of its home's height.
const STOREY_REACH: f32 = 2.5;
/// A draped path is checked this often against the floor, and strays at most this far from it. In yards.
const DRAPE_STRIDE: f32 = 1.0;
const DRAPE_ERROR: f32 = 0.3;
/// A rise or fall within one such stride.
const GENTLE: f32 = 0.6;
/// A sweep over vector shapes takes as long as this many polygons.
const SWEEP_COST: u32 = 4;

fn is_beside(a: Vec3, b: Vec3) -> bool {
    a.xy() == b.xy() || (a.xy().distance_squared(b.xy()) <= 0.25 && (a.z - b.z).abs() <= STEP_HEIGHT)
}

impl Ground {
    /// Its legs are straight in the x-y plane; `drape` gives them the floor's ups and downs.
    pub fn path(&self, from: Vec3, to: Vec3, search: Search) -> Path {
        if !in_bounds(from.xy()) || !in_bounds(to.xy()) || !(from.z + to.z).is_finite() {
            return Path::nowhere(from);
        }
        let mut path = match &self.surface {
            Surface::Tiles(tiles) => tiles.path(from.xy(), to.xy(), search.budget),
            Surface::Terrain(terrain) if terrain.nav.covers(from) => {
                return self.path_on_mesh(&terrain.nav, from, to, search);
            }
            Surface::Terrain(_) => return self.path_without_mesh(from, to),
            Surface::Vectors(vectors) => {
                let Some(from) = vectors.stand(from) else { return Path::nowhere(from) };
                let goal = vectors.point_on(vectors.floor_of(to), to.xy());
                return corners::search(from, goal, search.budget / SWEEP_COST, |from, to, ways_round| {
                    // Both, so that the way round either is found.
                    self.is_free_of_objects(from, to, ways_round) & vectors.is_clear(from, to, to == goal, ways_round)
                });
            }
        };
        self.avoid_objects(&mut path);
        path
    }

    /// In yards, or in steps on a tile map whose corners are cut.
    pub fn length(&self, path: &Path) -> f32 {
        match &self.surface {
            Surface::Tiles(tiles) => {
                path.legs().map(|(from, to)| f64::from(tiles.distance(from, to))).sum::<f64>() as f32
            }
            _ => path.legs().map(|(from, to)| from.distance(to)).sum(),
        }
    }

    fn step(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        self.walk(from, to.xy(), &mut Course::default())
    }

    /// Whether one can cross the strip between a wall and the mesh.
    fn joins(&self, from: Vec3, to: Vec3) -> bool {
        let knee = Vec3::Z * STEP_HEIGHT;
        match is_beside(from, to) {
            true => from.xy() == to.xy() || self.sees(from + knee, to + knee),
            false => self.step(from, to).is_some(),
        }
    }

    /// Straight on, as far as that goes.
    fn path_without_mesh(&self, from: Vec3, to: Vec3) -> Path {
        const PIECE: f32 = 2.0;
        const MAX_PIECES: usize = 64;
        let mut here = from;
        for _ in 0..MAX_PIECES {
            let Some(next) = self.step(here, here.xy().move_towards(to.xy(), PIECE).extend(0.0)) else {
                return Path { points: vec![from, here], outcome: Outcome::Unreachable };
            };
            here = next;
            if here.xy() == to.xy() {
                let is_there =
                    self.land(to.xy(), Some(to.z)).is_some_and(|goal| (goal.z - here.z).abs() <= STEP_HEIGHT);
                return Path {
                    points: vec![from, here],
                    outcome: if is_there { Outcome::Complete } else { Outcome::Unreachable },
                };
            }
        }
        Path { points: vec![from, here], outcome: Outcome::OutOfBudget }
    }

    fn path_on_mesh(&self, nav: &NavMesh, from: Vec3, to: Vec3, search: Search) -> Path {
        // The mesh stops short of walls, and one may stand nearer.
        let locate = |point: Vec3| match nav.nearest(point, search.kinds) {
            Some(found) if is_beside(found.point, point) => (point, Some(found)),
            found => match self.land(point.xy(), Some(point.z)) {
                Some(landed) if (landed.z - point.z).abs() > STEP_HEIGHT => (landed, nav.nearest(landed, search.kinds)),
                _ => (point, found),
            },
        };
        let ((from, start), goal @ (to, _)) = (locate(from), locate(to));
        let Some(start) = start.filter(|start| self.joins(from, start.point)) else {
            return self.path_without_mesh(from, to);
        };
        let mut path = nav.path(start, goal, search, |_, _| true);
        if !self.avoid_objects(&mut path) {
            let mut other = nav.path(start, goal, search, |from, to| self.object_in_way(from, to).is_none());
            self.avoid_objects(&mut other);
            if other.is_complete() || other.end().distance(to) < path.end().distance(to) {
                path = other;
            }
        }
        if start.point.xy() != from.xy() {
            path.points.insert(0, from);
        }
        if path.is_complete() && path.end().xy() != to.xy() {
            match self.joins(path.end(), to) {
                true => path.points.push(to),
                false => path.outcome = Outcome::Unreachable,
            }
        }
        path
    }

    fn is_free_of_objects(&self, from: Vec3, to: Vec3, ways_round: &mut Vec<Vec3>) -> bool {
        let Some((share, placed)) = self.object_in_way(from, to) else { return true };
        let z = from.lerp(to, share).z;
        ways_round.extend(placed.outline(CLEARANCE).into_iter().filter_map(|spot| self.land(spot, Some(z))));
        false
    }

    /// Bends each leg round the objects on it. Where that fails, the path ends before the object and this is false.
    fn avoid_objects(&self, path: &mut Path) -> bool {
        if self.objects.is_empty() {
            return true;
        }
        // Or a leg could pass under an object on a hill.
        self.drape(path);
        let mut index = 1;
        while let Some(&to) = path.points.get(index) {
            let from = path.points[index - 1];
            let Some((share, placed)) = self.object_in_way(from, to) else {
                index += 1;
                continue;
            };
            let short_of_it = from.move_towards(to, (from.distance(to) * share - CLEARANCE).max(0.0));
            while index + 1 < path.points.len()
                && placed.surrounds(path.points[index] + Vec3::Z * STEP_HEIGHT, CLEARANCE)
            {
                path.points.remove(index);
            }
            let to = path.points[index];
            let detour = corners::search(from, to, DETOUR_BUDGET, |from, to, ways_round| {
                self.is_free_of_objects(from, to, ways_round)
                    && self.step(from, to).is_some_and(|end| (end.z - to.z).abs() <= STEP_HEIGHT)
            });
            if !detour.is_complete() {
                path.points.truncate(index);
                path.points.push(short_of_it);
                path.outcome = Outcome::Unreachable;
                return false;
            }
            path.points.splice(index..=index, detour.points[1..].iter().copied());
            index += detour.points.len() - 1;
        }
        true
    }

    /// A path to a random reachable point within `radius` of `centre`. It keeps out of liquid unless it starts there.
    pub fn wander(&self, from: Vec3, centre: Vec3, radius: f32, rng: &mut fastrand::Rng) -> Option<Path> {
        let underfoot = self.terrain().and_then(|terrain| terrain.nav.nearest(from, u8::MAX));
        let search =
            Search { budget: WANDER_BUDGET, kinds: Kind::Ground as u8 | underfoot.map_or(0, |it| it.kind as u8) };
        (0..WANDER_TRIES).find_map(|_| {
            let spot = centre.xy() + Vec2::from_angle(rng.f32() * TAU) * radius * rng.f32().sqrt();
            let to = self.land(spot, Some(centre.z))?;
            let straight = matches!(self.surface, Surface::Tiles(_)).then(|| self.step(from, to)).flatten();
            let path = straight.map_or_else(
                || self.path(from, to, search),
                |end| Path { points: vec![from, end], outcome: Outcome::Complete },
            );
            let end = path.end();
            let stays_near =
                path.points.iter().all(|point| point.xy().distance(centre.xy()) <= 1.25 * radius + CLEARANCE);
            let ends_inside = end.xy().distance(centre.xy()) <= radius && end.xy().distance(from.xy()) > 0.1;
            let is_outdoors = |it: Vec3| {
                self.terrain()
                    .and_then(|terrain| terrain.height(it.xy()))
                    .is_some_and(|z| (z - it.z).abs() <= STEP_HEIGHT)
            };
            let keeps_storey = (end.z - centre.z).abs() <= STOREY_REACH || (is_outdoors(centre) && is_outdoors(end));
            (stays_near && ends_inside && keeps_storey).then_some(path)
        })
    }

    /// Puts a path on the floor, with a point wherever the floor leaves a straight line.
    pub fn drape(&self, path: &mut Path) {
        if matches!(self.surface, Surface::Tiles(_)) {
            return path.points.dedup();
        }
        let no_objects = DynamicTree::default();
        let onto_floor =
            |spot: Vec2, top: f32| self.floor_among(&no_objects, spot.extend(top)).map(|z| self.afloat(spot.extend(z)));
        let follow = |from: Vec3, to: Vec2| {
            // Where the floor is not gentle, a long stride could land on another storey.
            let gentle = onto_floor(to, from.z + GENTLE).filter(|next| (next.z - from.z).abs() <= GENTLE);
            gentle.or_else(|| {
                [2.0, 1.0, 0.0]
                    .into_iter()
                    .try_fold(from, |here, left| onto_floor(to.lerp(from.xy(), left / 3.0), here.z + STEP_HEIGHT))
            })
        };
        let mut here = onto_floor(path.points[0].xy(), path.points[0].z + STEP_HEIGHT).unwrap_or(path.points[0]);
        let mut points = vec![here];
        for (from, to) in path.legs().filter(|(from, to)| from.xy() != to.xy()) {
            let strides = (from.xy().distance(to.xy()) / DRAPE_STRIDE).ceil();
            // The slopes from the last point kept that pass near enough to all the samples since.
            let (mut least, mut most) = (f32::MIN, f32::MAX);
            for stride in (0..strides as u32).rev() {
                let on_line = to.lerp(from, stride as f32 / strides);
                let next = follow(here, on_line.xy()).unwrap_or(on_line);
                let slope = |anchor: Vec3, error: f32| (next.z + error - anchor.z) / anchor.xy().distance(next.xy());
                if !(least..=most).contains(&slope(points[points.len() - 1], 0.0)) {
                    points.push(here);
                    (least, most) = (f32::MIN, f32::MAX);
                }
                let anchor = points[points.len() - 1];
                (least, most, here) =
                    (least.max(slope(anchor, -DRAPE_ERROR)), most.min(slope(anchor, DRAPE_ERROR)), next);
            }
            points.push(here);
        }
        points.dedup_by_key(|point| point.xy());
        path.points = points;
    }
}
