use crate::*;
use gridrealm_spatial::vectors::{Capsule, Flight, FloorPlan, Form, MOVER_RADIUS, STOREY, Shape, VectorMap};
use gridrealm_spatial::{Course, Ground, Outcome, Rect, Search, Surface};
use std::collections::HashSet;
use std::sync::Arc;

const REACH: f32 = 15.0;

fn capsule(rng: &mut Rng) -> Capsule {
    let a = spot(rng, REACH);
    if rng.u8(..3) == 0 {
        Capsule { a, b: a, radius: 0.1 + 2.0 * rng.f32() }
    } else {
        Capsule { a, b: a + spot(rng, 9.0), radius: 0.0 }
    }
}

fn plan(capsules: &[Capsule]) -> FloorPlan {
    let shape = |it: &Capsule| Shape {
        form: if it.radius > 0.0 { Form::Circle(it.a, it.radius) } else { Form::Line(vec![it.a, it.b]) },
        is_low: false,
    };
    FloorPlan {
        outlines: vec![Rect::around(Vec2::ZERO, REACH).corners().into()],
        shapes: capsules.iter().map(shape).collect(),
        stairs: Vec::new(),
    }
}

fn ground(plans: Vec<FloorPlan>) -> Ground {
    Surface::Vectors(Arc::new(VectorMap::new(plans).unwrap())).into()
}

/// From the shapes and the outline.
fn clearance(capsules: &[Capsule], at: Vec2) -> f32 {
    capsules.iter().map(|it| it.distance(at)).fold(REACH - at.abs().max_element(), f32::min)
}

fn free_spot(rng: &mut Rng, capsules: &[Capsule]) -> Vec2 {
    std::iter::repeat_with(|| spot(rng, REACH)).find(|&it| clearance(capsules, it) > 0.8).unwrap()
}

#[test]
fn the_time_of_impact_is_never_late_and_hardly_early() {
    for_seeds(150, |rng| {
        let capsules: Vec<_> = (0..25).map(|_| capsule(rng)).collect();
        let ground = ground(vec![plan(&capsules)]);
        for _ in 0..20 {
            let (from, velocity, horizon) = (free_spot(rng, &capsules), spot(rng, 8.0), 2.0);
            let time = ground.time_of_impact(from.extend(0.0), velocity.extend(0.0), horizon);
            let gap_at = |time: f32| clearance(&capsules, from + velocity * time) - MOVER_RADIUS;
            assert!(
                (0..=500).all(|it| gap_at(time * it as f32 / 500.0) > -1e-3),
                "it runs into something before {time}"
            );
            assert!(time == horizon || gap_at(time) < 1e-3, "nothing is there at {time}");
        }
    });
}

#[test]
fn a_remembered_course_gives_the_answers_of_a_fresh_look() {
    for_seeds(100, |rng| {
        let capsules: Vec<_> = (0..25).map(|_| capsule(rng)).collect();
        let (ground, mut course) = (ground(vec![plan(&capsules)]), Course::default());
        let (mut here, mut step) = (free_spot(rng, &capsules).extend(0.0), Vec2::ZERO);
        for _ in 0..500 {
            let to = here.truncate() + step + spot(rng, 0.02);
            let end = ground.walk(here, to, &mut course);
            assert_eq!(end, ground.walk(here, to, &mut Course::default()));
            here = end.unwrap_or(here);
            assert!(clearance(&capsules, here.truncate()) > MOVER_RADIUS - 1e-3);
            if end.is_none() || rng.u8(..10) == 0 {
                step = spot(rng, 0.7);
            }
        }
    });
}

#[test]
fn a_path_is_found_wherever_a_flood_finds_a_roomy_way() {
    const CELL: f32 = 0.25;
    for_seeds(60, |rng| {
        let capsules: Vec<_> = (0..rng.usize(5..45)).map(|_| capsule(rng)).collect();
        let (ground, from) = (ground(vec![plan(&capsules)]), free_spot(rng, &capsules));
        let (mut flooded, mut open) = (HashSet::new(), vec![glam::IVec2::ZERO]);
        while let Some(cell) = open.pop() {
            if clearance(&capsules, from + cell.as_vec2() * CELL) > 0.75 && flooded.insert(cell) {
                open.extend([(1, 0), (0, 1), (-1, 0), (0, -1)].map(|step| cell + glam::IVec2::from(step)));
            }
        }
        for _ in 0..10 {
            let to = free_spot(rng, &capsules);
            let path = ground.path(from.extend(0.0), to.extend(0.0), Search::THOROUGH);
            assert!(
                path.is_complete() || !flooded.contains(&((to - from) / CELL).round().as_ivec2()),
                "{from} to {to}"
            );
            assert!(path.legs().all(|(a, b)| {
                (0..=200).all(|it| clearance(&capsules, a.lerp(b, it as f32 / 200.0).truncate()) > MOVER_RADIUS)
            }));
        }
    });
}

#[test]
fn stairs_link_floors_for_moves_sight_and_paths() {
    let wall = Capsule { a: Vec2::new(-8.0, -REACH), b: Vec2::new(-8.0, REACH), radius: 0.0 };
    let flight = |x: f32| Flight { foot: Vec2::new(x, 0.0), head: Vec2::new(x, 6.0), width: 2.0 };
    let ground = ground(vec![FloorPlan { stairs: vec![flight(0.0), flight(-12.0)], ..plan(&[wall]) }, plan(&[])]);
    let walk = |from: Vec3, x, y| ground.walk(from, Vec2::new(x, y), &mut Course::default());
    let (foot, head) = (Vec3::new(0.0, -1.0, 0.0), Vec3::new(0.0, 7.0, STOREY));
    assert_eq!((walk(foot, 0.0, 7.0), walk(head, 0.0, -1.0)), (Some(head), Some(foot)));
    let halfway = walk(foot, 0.0, 3.0).unwrap();
    assert_eq!((halfway.z, walk(halfway, 0.0, 7.0), walk(halfway, 3.0, 3.0)), (STOREY / 2.0, Some(head), None));
    assert_eq!((walk(head.with_z(0.0), 0.0, 5.0), walk(foot.with_z(STOREY), 0.0, 1.0)), (None, None));

    let sees = |from: Vec3, to: Vec3| ground.sees(from + Vec3::Z * 1.6, to + Vec3::Z * 1.6);
    assert!(sees(foot, head) && sees(head, foot) && !sees(foot, foot.with_z(STOREY)));
    // The only way past the wall is over it.
    let behind = Vec3::new(-10.0, 10.0, 0.0);
    let path = ground.path(foot, behind, Search::ROUTINE);
    assert!(path.is_complete() && path.points.iter().any(|it| it.z == STOREY), "{path:?}");
    assert!(path.legs().all(|(from, to)| walk(from, to.x, to.y) == Some(to)));
    assert_eq!(ground.path(foot, behind, Search { budget: 12, ..Search::ROUTINE }).outcome, Outcome::OutOfBudget);
}
