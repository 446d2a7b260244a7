//! Vector layers: floors of line segments and circles, linked by stairs. The lower half of a flight belongs to the
//! floor below and the upper half to the floor above.

mod capsule;
mod plan;
mod sweep;

pub use capsule::Capsule;
pub use plan::{Flight, FloorPlan, Form, Shape};

use crate::bounds::{encloses, sides};
use crate::coords::in_bounds;
use crate::{FormatError, Quadtree, Rect};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Floor `n` is at z = `n` times this.
pub const STOREY: f32 = 4.0;
/// Of everyone who moves, in yards.
pub const MOVER_RADIUS: f32 = 0.3;
/// Paths keep this far from corners.
const CLEARANCE: f32 = 0.45;
/// A point this little under a floor is on it.
const SINK: f32 = 0.5;
const MAX_FLOORS: usize = 64;
const MAX_FLIGHTS: usize = 256;

#[derive(Default)]
struct Floor {
    obstacles: Vec<(Capsule, bool)>,
    obstacle_tree: Quadtree<u32>,
    solid_tree: Quadtree<u32>,
    /// Those that touch it, each with the floor at its foot.
    flights: Vec<(Flight, usize)>,
    flight_tree: Quadtree<u32>,
}

pub struct VectorMap {
    pub plans: Vec<FloorPlan>,
    floors: Vec<Floor>,
}

impl Floor {
    fn add(&mut self, capsule: Capsule, is_low: bool) {
        self.obstacle_tree.insert(capsule.rect(), self.obstacles.len() as u32);
        self.obstacles.push((capsule, is_low));
    }

    fn add_walls(&mut self, walls: impl Iterator<Item = (Vec2, Vec2)>, is_low: bool) {
        walls.for_each(|(a, b)| self.add(Capsule { a, b, radius: 0.0 }, is_low));
    }

    /// It is walled in but for the end that is on this floor.
    fn add_flight(&mut self, flight: Flight, lower: usize, open_side: usize) {
        let corners = flight.corners();
        self.add_walls(sides(&corners).enumerate().filter(|(side, _)| *side != open_side).map(|(_, it)| it), true);
        self.flight_tree.insert(Rect::of(corners), self.flights.len() as u32);
        self.flights.push((flight, lower));
    }
}

fn check(plans: &[FloorPlan]) -> Result<(), String> {
    if !(1..=MAX_FLOORS).contains(&plans.len()) || plans.iter().any(|plan| plan.stairs.len() > MAX_FLIGHTS) {
        return Err(format!("must have 1 to {MAX_FLOORS} floors, each with at most {MAX_FLIGHTS} flights of stairs"));
    }
    if plans.last().is_some_and(|top| !top.stairs.is_empty()) {
        return Err("has stairs on its top floor; stairs are drawn on the floor that they lead up from".into());
    }
    let is_roomy = |it: &Flight| it.width >= 2.0 * CLEARANCE && it.foot.distance(it.head) >= 4.0 * CLEARANCE;
    if !plans.iter().flat_map(|plan| &plan.stairs).all(|it| is_roomy(it) && it.corners().into_iter().all(in_bounds)) {
        return Err(format!(
            "has stairs off the map, or under {} yards wide or {} long",
            2.0 * CLEARANCE,
            4.0 * CLEARANCE
        ));
    }
    let is_sound = |points: &Vec<Vec2>| points.len() >= 2 && points.iter().copied().all(in_bounds);
    let is_sound_shape = |shape: &Shape| match &shape.form {
        Form::Line(points) | Form::Solid(points) => is_sound(points),
        &Form::Circle(centre, radius) => radius > 0.0 && in_bounds(centre.abs() + radius),
    };
    let are_sound = plans.iter().all(|it| it.outlines.iter().all(is_sound) && it.shapes.iter().all(is_sound_shape));
    if are_sound { Ok(()) } else { Err("has a shape with no size, or off the map".into()) }
}

impl VectorMap {
    pub fn new(plans: Vec<FloorPlan>) -> Result<Self, FormatError> {
        check(&plans).map_err(FormatError::Invalid)?;
        let mut floors: Vec<_> = plans.iter().map(|_| Floor::default()).collect();
        for (level, plan) in plans.iter().enumerate() {
            let floor = &mut floors[level];
            plan.outlines.iter().for_each(|outline| floor.add_walls(sides(outline), true));
            for (index, Shape { form, is_low }) in (0..).zip(&plan.shapes) {
                match form {
                    Form::Line(points) => floor.add_walls(points.windows(2).map(|it| (it[0], it[1])), *is_low),
                    &Form::Circle(centre, radius) => floor.add(Capsule { a: centre, b: centre, radius }, *is_low),
                    Form::Solid(points) => {
                        floor.add_walls(sides(points), *is_low);
                        floor.solid_tree.insert(Rect::of(points.iter().copied()), index);
                    }
                }
            }
            for &flight in &plan.stairs {
                floors[level].add_flight(flight, level, 0);
                floors[level + 1].add_flight(flight, level, 2);
            }
        }
        let map = Self { plans, floors };
        let flights =
            map.plans.iter().enumerate().flat_map(|(level, plan)| plan.stairs.iter().map(move |it| (level, it)));
        match flights.filter_map(|(level, flight)| Some((level, flight, map.fault_of(level, flight)?))).next() {
            Some((level, flight, fault)) => {
                Err(FormatError::Invalid(format!("has stairs at {} on floor {level} that {fault}", flight.foot)))
            }
            None => Ok(map),
        }
    }

    fn fault_of(&self, lower: usize, flight: &Flight) -> Option<&'static str> {
        let ([a, b, c, d], beyond) = (flight.corners(), (flight.head - flight.foot).normalize() * CLEARANCE);
        let share = |index: u32| 0.02 + 0.96 * index as f32 / 8.0;
        let spots = (0..81).map(|it| a.lerp(b, share(it % 9)).lerp(d.lerp(c, share(it % 9)), share(it / 9)));
        for (level, exit) in [(lower, flight.foot - beyond), (lower + 1, flight.head + beyond)] {
            let is_on_floor = |spot: Vec2| self.plans[level].outlines.iter().any(|outline| encloses(outline, spot));
            let flights_at = |spot: Vec2| self.floors[level].flights.iter().filter(|(it, _)| it.covers(spot)).count();
            if !spots.clone().all(is_on_floor) {
                return Some("are not inside the outlines of both their floors");
            } else if spots.clone().any(|spot| flights_at(spot) > 1) {
                return Some("overlap other stairs");
            } else if !is_on_floor(exit) || self.stand(exit.extend(level as f32 * STOREY)).is_none() {
                return Some("have no room before one end; they rise towards their top edge");
            }
        }
        None
    }

    /// The floor that a spot on a flight of `floor` belongs to, and its height.
    fn on_stairs(&self, floor: usize, spot: Vec2) -> Option<(usize, f32)> {
        let (floor, mut found) = (&self.floors[floor], None);
        floor.flight_tree.overlapping(Rect::around(spot, 0.0), |index| {
            let (flight, lower) = floor.flights[index as usize];
            if flight.covers(spot) {
                let progress = flight.progress(spot);
                found = Some((lower + usize::from(progress > 0.5), (lower as f32 + progress) * STOREY));
            }
        });
        found
    }

    /// The floor at or under a point.
    pub(crate) fn floor_of(&self, point: Vec3) -> usize {
        let floor = (((point.z + SINK) / STOREY) as usize).min(self.floors.len() - 1);
        self.on_stairs(floor, point.xy()).map_or(floor, |(floor, _)| floor)
    }

    pub(crate) fn point_on(&self, floor: usize, spot: Vec2) -> Vec3 {
        spot.extend(self.on_stairs(floor, spot).map_or(floor as f32 * STOREY, |(_, z)| z))
    }

    /// The place at or under a point, if one may stand there.
    pub(crate) fn stand(&self, point: Vec3) -> Option<Vec3> {
        let spot = point.xy();
        let is_there = |&level: &usize| self.plans[level].outlines.iter().any(|it| encloses(it, spot));
        let level = (0..=self.floor_of(point)).rfind(is_there)?;
        let (floor, plan) = (&self.floors[level], &self.plans[level]);
        let mut is_free = self.has_room(level, spot, MOVER_RADIUS * 0.9);
        floor.solid_tree.overlapping(Rect::around(spot, 0.0), |index| {
            is_free &= !matches!(&plan.shapes[index as usize].form, Form::Solid(outline) if encloses(outline, spot));
        });
        is_free.then(|| self.point_on(level, spot))
    }

    pub(crate) fn has_room(&self, floor: usize, spot: Vec2, radius: f32) -> bool {
        let (floor, mut is_free) = (&self.floors[floor], true);
        floor.obstacle_tree.overlapping(Rect::around(spot, radius), |index| {
            is_free &= floor.obstacles[index as usize].0.distance(spot) >= radius;
        });
        is_free
    }

    pub(crate) fn has_stairs_along(&self, floor: usize, from: Vec2, to: Vec2) -> bool {
        let mut is_found = false;
        self.floors[floor].flight_tree.along(from, to, MOVER_RADIUS, |_| is_found = true);
        is_found
    }
}
