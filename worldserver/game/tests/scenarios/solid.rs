//! Walls, floors, jumps, falls and flight.

use crate::movement::verdict;
use crate::scenario::*;
use glam::{Vec2, Vec3};
use gridrealm_game::{Action, Destination, Order};
use gridrealm_proto::RelocationCause::{Blocked, OffGround, TooFast};

/// A yard of ground from x = -20 to 20, and what is given. Beyond it is nothing.
pub fn yard(blocks: &[([f32; 3], [f32; 3])]) -> Setup {
    let ground = ([-20.0, -20.0, -1.0], [20.0, 20.0, 0.0]);
    Setup {
        blocks: [&[ground], blocks].concat().into_iter().map(|(min, max)| block(min, max)).collect(),
        ..Setup::default()
    }
}

fn put(world: &mut Scenario, x: f32, z: f32) {
    world.order(1, Order::Teleport(Destination { z: Some(z), ..Destination::on_ground(1, Vec2::X * x, 0.0) })).unwrap();
    world.advance(20 * TICK);
    world.player(1).corrections = 0;
}

fn position(world: &mut Scenario) -> Vec3 {
    let at = world.seat(1).view.named("P1").next().unwrap().position;
    (Vec3::new(at.x, at.y, at.z) * 10.0).round() / 10.0
}

/// Reports each point a tenth of a second after the last, until one is refused. `burst` of them arrive together.
fn fly(world: &mut Scenario, points: impl Iterator<Item = Vec3>, burst: usize) -> bool {
    for group in points.collect::<Vec<_>>().chunks(burst) {
        world.advance((2 * group.len() as u32 - 1) * TICK);
        for point in group {
            let step = world.player(1).step_to(point.x, point.y, Some(point.z));
            world.act(1, Action::Move(step));
        }
        world.tick(TICK);
        if world.player(1).corrections > 0 {
            return false;
        }
    }
    true
}

/// A running jump along x, until it comes down to `floor`.
fn leap(from: Vec3, floor: f32) -> impl Iterator<Item = Vec3> {
    let at = move |step: u32| from + Vec3::new(0.7, 0.0, 0.796 - 0.09645 * step as f32) * step as f32;
    (1..)
        .take_while(move |&step| step < 6 || at(step - 1).z > floor)
        .map(move |step| at(step).with_z(if step < 5 { at(step).z } else { at(step).z.max(floor) }))
}

#[test]
fn a_wall_stops_every_kind_of_move_and_a_step_does_not() {
    let mut world = yard(&[([2.0, -20.0, 0.0], [2.0, 20.0, 5.0]), ([-4.0, -20.0, 0.0], [-2.0, 20.0, 0.9])]).start();
    world.join(1, Vec2::X);
    for (x, z) in [(3.0, None), (3.0, Some(0.0)), (3.0, Some(1.9)), (2.0, None), (1.98, Some(0.0))] {
        assert_eq!(verdict(&mut world, x, 0.0, z), Some(Blocked), "to {x}, {z:?}");
    }
    assert_eq!(verdict(&mut world, 1.0, 0.0, Some(5.5)), Some(OffGround));
    world.walk(1, Vec2::X * -3.0);
    assert_eq!(position(&mut world), Vec3::new(-3.0, 0.0, 0.9));
}

#[test]
fn no_creeping_gets_through_a_wall_far_from_the_origin() {
    let far = |x: f32, z: f32| [16_000.0 + x, 16_000.0 + x.signum() * 50.0, z];
    let blocks =
        vec![block(far(-50.0, -1.0), far(50.0, 0.0)), block([16_002.0, 15_000.0, 0.0], [16_002.0, 17_000.0, 5.0])];
    let (mut world, mut rng) = (Setup { blocks, ..Setup::default() }.start(), fastrand::Rng::with_seed(1));
    world.join(1, Vec2::splat(16_001.0));
    for _ in 0..3000 {
        let to = spot(world.player(1).position) + Vec2::new(rng.f32().powi(4) * 0.3, (rng.f32() - 0.5) * 0.5);
        world.step(1, to);
        world.tick(TICK);
        assert!(world.player(1).position.x < 16_002.0);
    }
}

#[test]
fn storeys_keep_those_on_them_apart() {
    let mut world = yard(&[([-5.0, -5.0, 3.7], [5.0, 5.0, 4.0])]).start();
    world.join(1, Vec2::ZERO);
    assert_eq!(position(&mut world).z, 0.0);
    assert!(verdict(&mut world, 0.0, 0.0, Some(4.0)).is_some());
    put(&mut world, 0.0, 4.5);
    assert_eq!(position(&mut world).z, 4.0);
    assert_eq!(verdict(&mut world, 0.0, 0.0, Some(0.0)), Some(Blocked));
    world.walk(1, Vec2::X * 4.0);
    assert_eq!(position(&mut world).z, 4.0);
    world.walk(1, Vec2::X * 7.0);
    assert_eq!(position(&mut world).z, 0.0);
}

#[test]
fn honest_jumps_and_falls_pass_however_they_arrive() {
    // A low wall, a tower, and a gap with nothing in it.
    let blocks = [
        ([10.5, -9.0, 0.0], [11.0, 9.0, 1.3]),
        ([-20.0, -9.0, 0.0], [-18.0, 9.0, 60.0]),
        ([24.0, -9.0, -1.0], [40.0, 9.0, 0.0]),
    ];
    for (x, z, burst) in
        [1, 4, 20].into_iter().flat_map(|burst| [(8.0, 0.0, burst), (-18.5, 60.0, burst), (19.5, 0.0, burst)])
    {
        let mut world = yard(&blocks).start();
        world.join(1, Vec2::ZERO);
        put(&mut world, x, z);
        assert!(
            fly(&mut world, leap(Vec3::new(x, 0.0, z), 0.0), burst),
            "from {x} in bursts of {burst}: {:?}",
            world.seat(1).notices
        );
        assert!(position(&mut world).x > x + 5.0);
        world.advance(MINUTE);
        assert_eq!((world.player(1).corrections, position(&mut world).z), (0, 0.0));
    }
}

#[test]
fn nobody_walks_on_air_hangs_in_it_or_climbs_it() {
    let mut world = yard(&[([-20.0, -9.0, 0.0], [-18.0, 9.0, 30.0]), ([5.0, -9.0, 0.0], [9.0, 9.0, 3.5])]).start();
    world.join(1, Vec2::ZERO);
    put(&mut world, -18.5, 30.0);
    assert!(!fly(&mut world, (1..20).map(|it| Vec3::new(-18.5 + 0.7 * it as f32, 0.0, 30.0)), 1));
    assert!(position(&mut world).x < -10.0 && position(&mut world).z == 0.0);

    put(&mut world, -18.5, 30.0);
    assert!(fly(&mut world, (1..3).map(|it| Vec3::new(-18.5 + 0.7 * it as f32, 0.0, 30.0)), 1));
    world.advance(100 * TICK);
    assert_eq!(position(&mut world).z, 0.0, "silence does not hold one up");

    put(&mut world, 4.5, 0.0);
    assert!(!fly(&mut world, (1..9).map(|it| Vec3::new(4.5, 0.0, it as f32 * 0.5)), 1));
    put(&mut world, 4.5, 0.0);
    assert!(
        !fly(&mut world, [Vec3::new(4.5, 0.0, 2.0), Vec3::new(5.2, 0.0, 3.5)].into_iter(), 1),
        "the ledge is too high"
    );
}

#[test]
fn nobody_falls_out_of_the_world() {
    let mut world = yard(&[]).start();
    world.join(1, Vec2::X * 19.5);
    assert_eq!(verdict(&mut world, 21.0, 0.0, None), Some(Blocked));
    world.player(1).corrections = 0;
    assert!(!fly(&mut world, leap(Vec3::X * 19.5, -300.0), 1));
    assert_eq!(position(&mut world), Vec3::X * 19.5);

    put(&mut world, 19.5, 0.0);
    assert!(fly(&mut world, leap(Vec3::X * 19.5, -300.0).take(15), 1));
    world.act(1, Action::Leave);
    world.tick(TICK);
    assert_eq!(world.saves.last().unwrap().location.unwrap().point.round(), Vec3::X * 20.0, "saved at the edge");
}

#[test]
fn flight_needs_leave_keeps_to_the_speed_and_ends_in_a_fall() {
    let mut world = yard(&[([-9.0, -9.0, 20.0], [9.0, 9.0, 20.0])]).start();
    world.join(1, Vec2::ZERO);
    world.order(1, Order::SetCanFly(true)).unwrap();
    assert!(world.player(1).can_fly && fly(&mut world, (1..=25).map(|it| Vec3::Z * 0.7 * it as f32), 1));
    world.advance(MINUTE);
    assert_eq!(position(&mut world).z, 17.5);
    assert_eq!(verdict(&mut world, 0.0, 0.0, Some(21.0)), Some(Blocked));
    assert_eq!(verdict(&mut world, 0.0, 0.0, Some(90.0)), Some(TooFast));
    world.order(1, Order::SetCanFly(false)).unwrap();
    world.advance(100 * TICK);
    assert_eq!(position(&mut world).z, 0.0);
}

#[test]
fn one_swims_at_the_surface_or_dives_and_comes_up() {
    let mut world = Setup::default().start();
    // The bed of the lake is at -20 here.
    world.join(1, Vec2::X * -94.0);
    world.walk(1, Vec2::X * -90.0);
    assert_eq!(position(&mut world).z, -6.3);
    let depth = |it: i32| Vec3::new(-90.0, 0.0, -19.0 + 0.65 * it.abs() as f32);
    assert!(fly(&mut world, (-19..=21).map(depth), 1));
    world.advance(MINUTE);
    assert_eq!(
        (world.player(1).corrections, verdict(&mut world, -90.0, 0.0, Some(WATER_LEVEL + 3.0))),
        (0, Some(OffGround))
    );
}

#[test]
fn a_floor_of_one_sheet_and_a_wall_with_a_crack_let_nobody_through() {
    let blocks = [
        ([-20.0, -9.0, 10.0], [20.0, 9.0, 10.0]),
        ([9.0, -9.0, 10.0], [9.4, -0.01, 14.0]),
        ([9.0, 0.01, 10.0], [9.4, 9.0, 14.0]),
    ];
    let mut world = yard(&blocks).start();
    world.join(1, Vec2::ZERO);
    for depth in (950..1100).step_by(3).map(|it| it as f32 / 1e3) {
        put(&mut world, 0.0, 10.0);
        verdict(&mut world, 3.0, 0.0, Some(10.0 - depth));
        verdict(&mut world, 3.0, 0.0, None);
        assert_eq!(position(&mut world).z, 10.0, "from {depth} under it");
    }
    put(&mut world, 8.0, 10.0);
    assert_eq!(verdict(&mut world, 10.0, 0.0, None), Some(Blocked));
}

#[test]
fn a_jump_may_start_between_two_reports() {
    for delay in [0.02, 0.05, 0.09] {
        let mut world = yard(&[([-20.0, -9.0, 0.0], [-18.0, 9.0, 40.0])]).start();
        world.join(1, Vec2::ZERO);
        put(&mut world, -18.65, 40.0);
        let at = |time: f32| Vec3::new(-18.65 + 7.0 * (time + delay), 0.0, 40.0 + time * (7.96 - 9.645 * time));
        assert!(fly(&mut world, (1..25).map(|step| at(step as f32 / 10.0 - delay)), 1), "{delay} s late");
    }
}

#[test]
fn a_slope_is_climbed_and_a_cliff_is_not_however_small_the_steps() {
    for (degrees, is_climbed) in [(55f32, true), (70.0, false), (85.0, false)] {
        for style in 0..3 {
            let (mut setup, gradient) = (yard(&[]), degrees.to_radians().tan());
            let corner = |x: f32, y: f32| Vec3::new(x, y, x * gradient);
            setup.sheets = vec![[corner(0.0, -9.0), corner(15.0, 0.0), corner(0.0, 9.0)]];
            let mut world = setup.start();
            world.join(1, Vec2::NEG_X * 0.2);
            for count in 0..200 {
                let x = world.player(1).position.x + 0.05;
                let z = (style == 1 || (style == 2 && count % 2 == 0)).then_some(x.max(0.0) * gradient);
                let step = world.player(1).step_to(x, 0.0, z);
                world.act(1, Action::Move(step));
                world.advance(2 * TICK);
            }
            let height = position(&mut world).z;
            assert!(
                if is_climbed { world.player(1).corrections == 0 } else { height <= 3.1 },
                "{degrees}, {style}: {height}"
            );
        }
    }
}

#[test]
fn nobody_is_put_inside_a_solid_or_led_onto_a_tunnels_roof() {
    let mut setup = yard(&[([-15.0, -5.0, -0.5], [-5.0, 5.0, 8.0])]);
    let ramp = |lift: f32| {
        [Vec3::new(0.0, -9.0, 7.0), Vec3::new(10.0, 0.0, 0.0), Vec3::new(0.0, 9.0, 7.0)].map(|it| it + Vec3::Z * lift)
    };
    setup.sheets = vec![ramp(0.0), ramp(2.2)];
    let mut world = setup.start();
    world.join(1, Vec2::X * -10.0);
    assert_eq!(position(&mut world).z, 8.0);
    put(&mut world, 1.0, 6.3);
    world.act(1, Action::SendPath(gridrealm_proto::PathRequest { x: 9.0, y: 0.0, z: Some(0.7) }));
    world.tick(TICK);
    let Some(gridrealm_proto::server_message::Kind::PathFound(found)) = world.seat(1).notices.pop() else { panic!() };
    assert!((found.points.last().unwrap().z - 0.7).abs() < 0.01, "{found:?}");
}

#[test]
fn a_wanderer_keeps_to_its_storey() {
    let mut setup = yard(&[([-2.0, -2.0, 3.7], [2.0, 2.0, 4.0])]).spawn("Cat", Vec2::ZERO, 8.0);
    setup.spawn_mut(0).z = Some(4.0);
    let mut world = setup.start();
    world.join(1, Vec2::X * 9.0);
    let mut places = std::collections::BTreeSet::new();
    for _ in 0..600 {
        world.advance(20 * TICK);
        let at = world.seat(1).view.named("Cat").next().unwrap().position_at(u64::MAX);
        assert!((at.z - 4.0).abs() < 0.1);
        places.insert(at.x.to_bits());
    }
    assert!(places.len() > 5);
}
