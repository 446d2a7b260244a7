use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, Destination, Order};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Move, RelocationCause};
use gridrealm_spatial::Surface;
use gridrealm_spatial::tiles::{Corners, TileKind, TileLayer, TileMap};
use std::collections::VecDeque;
use std::time::Duration;

/// Why the server corrected the move, if it did.
pub fn verdict(world: &mut Scenario, x: f32, y: f32, z: Option<f32>) -> Option<RelocationCause> {
    world.advance(20 * TICK);
    world.seat(1).notices.clear();
    let step = Move { x, y, z, facing: 0.0, epoch: world.player(1).move_epoch };
    world.act(1, Action::Move(step));
    world.tick(TICK);
    world.seat(1).notices.iter().find_map(|it| if let Kind::Relocated(it) = it { Some(it.cause()) } else { None })
}

#[test]
fn a_move_must_be_finite_in_bounds_and_at_the_surface() {
    let mut world = Setup::default().start();
    world.join(1, Vec2::ZERO);
    for (x, z) in [(f32::NAN, None), (f32::INFINITY, None), (20_000.0, None), (0.0, Some(f32::NAN))] {
        assert_eq!(verdict(&mut world, x, 0.0, z), Some(RelocationCause::OutOfBounds));
    }
    assert_eq!(verdict(&mut world, 0.0, 1.0, Some(8.0)), Some(RelocationCause::OffGround));
    assert_eq!(verdict(&mut world, 0.0, 1.0, Some(-3.0)), Some(RelocationCause::OffGround));
    assert_eq!(verdict(&mut world, 5000.0, 0.0, None), Some(RelocationCause::TooFast));
    assert_eq!(spot(world.player(1).position), Vec2::ZERO);
    assert_eq!(verdict(&mut world, 0.0, 1.0, Some(1.5)), None);
}

#[test]
fn walls_cannot_be_entered_or_jumped_but_corners_can_be_cut() {
    let kind =
        |x, y| if x == 5 || (x, y) == (2, 1) || (x, y) == (1, 2) { TileKind::HighWall } else { TileKind::Walkable };
    let mut world = Setup {
        surface: Surface::Tiles(TileLayer::new(TileMap::from_fn(10, 10, Corners::Cut, kind))),
        ..Setup::default()
    }
    .start();
    world.join(1, Vec2::ONE);
    assert_eq!(verdict(&mut world, -1.0, 1.0, None), Some(RelocationCause::Blocked));
    assert_eq!(verdict(&mut world, 2.0, 2.0, None), None);
    assert_eq!(verdict(&mut world, 4.4, 2.0, None), None);
    assert_eq!(verdict(&mut world, 4.6, 2.0, None), Some(RelocationCause::Blocked));
    assert_eq!(verdict(&mut world, 5.6, 2.0, None), Some(RelocationCause::Blocked));
}

#[test]
fn speeding_is_corrected_before_it_gains_anything_lasting() {
    for rate in [1.2, 2.0, 10.0] {
        let mut world = Setup::default().start();
        world.join(1, Vec2::ZERO);
        for step in 1..=600 {
            let to = spot(world.player(1).position) + Vec2::Y * 0.7 * rate;
            world.step(1, to);
            world.advance(2 * TICK);
            let (seen, honest) = (world.seen_at(1, "P1").unwrap().y, step as f32 * 0.7);
            assert!(seen <= honest * 1.01 + 6.0, "at {rate} x it is {seen} yards on when an honest one is {honest}");
            assert!(step < 60 || world.player(1).corrections > 0, "{rate} x went unnoticed");
        }
    }
}

#[test]
fn an_honest_player_under_jitter_and_stalls_is_never_corrected() {
    for seed in 0..20 {
        let (mut world, mut rng) = (Setup::default().start(), fastrand::Rng::with_seed(seed));
        world.join(1, Vec2::ZERO);
        // Ticks at which each move arrives. As on TCP, none overtakes another.
        let (mut on_the_way, mut stalled_until) = (VecDeque::<(u32, Move)>::new(), 0);
        for tick in 0..4000 {
            if tick > stalled_until + 10 && rng.u32(..100) == 0 {
                stalled_until = tick + 40;
            }
            if let Some(player) = world.seat(1).player.as_mut().filter(|_| tick % 2 == 0) {
                let to = spot(player.position) + Vec2::from_angle(tick as f32 / 30.0) * player.speed * 0.1;
                on_the_way.push_back((tick.max(stalled_until) + rng.u32(..=6), player.step_to(to.x, to.y, None)));
            }
            while let Some((_, step)) = on_the_way.pop_front_if(|(arrives, _)| *arrives <= tick) {
                world.act(1, Action::Move(step));
            }
            let order = match rng.u32(..300) {
                0 => Some(Order::SetSpeed([0.5, 1.0, 2.0][rng.usize(..3)])),
                1 => Some(Order::Teleport(Destination::on_ground(1, Vec2::X * rng.f32() * 200.0, 0.0))),
                _ => None,
            };
            order.into_iter().for_each(|order| world.act(1, Action::Order(0, Box::new(order))));
            world.tick(TICK);
        }
        let moves = world.map.stats().moves;
        assert!(moves.corrected == 0 && moves.accepted > 1700, "seed {seed}: {moves:?}");
    }
}

#[test]
fn a_slow_map_does_not_make_its_players_look_fast() {
    let mut world = Setup::default().start();
    world.join(1, Vec2::ZERO);
    for step in 1..=200 {
        world.step(1, Vec2::Y * step as f32 * 0.7);
        if step % 10 == 0 {
            world.tick(Duration::from_secs(1));
        }
    }
    assert_eq!(world.map.stats().moves.accepted, 200);
}

#[test]
fn a_portal_fires_on_walking_in_and_not_on_arriving() {
    let (east, west) = (Vec2::X * 10.0, Vec2::X * -900.0);
    let rows = "INSERT INTO portal (id, map, position_x, position_y, radius, target_map, target_x, target_y)
        VALUES (1, 1, 10, 0, 1, 1, -900, 0), (2, 1, -900, 0, 1, 1, 10, 0)";
    let mut world = Setup::from_rows(rows, &[]).start();
    world.join(1, Vec2::X * 8.0);
    world.advance(20 * TICK);
    // One long step right across it.
    world.step(1, Vec2::X * 12.0);
    world.settle();
    assert_eq!(spot(world.player(1).position), west);
    world.walk(1, west + Vec2::Y * 3.0);
    assert_eq!(spot(world.player(1).position), west + Vec2::Y * 3.0);
    world.advance(20 * TICK);
    world.step(1, west);
    world.settle();
    assert_eq!(spot(world.player(1).position), east);
}

#[test]
fn a_teleport_to_nowhere_brings_the_player_back() {
    let mut world = Setup {
        surface: Surface::Tiles(TileLayer::new(TileMap::from_fn(9, 9, Corners::Cut, |_, _| TileKind::Walkable))),
        ..Setup::default()
    }
    .start();
    world.join(1, Vec2::ONE);
    world.teleport(1, Vec2::splat(50.0));
    assert_eq!(spot(world.player(1).position), Vec2::ONE);
    assert!(matches!(world.seat(1).notices.last(), Some(Kind::ChatLine(line)) if line.text.contains("cannot stand")));
}

#[test]
fn players_are_saved_on_the_interval_and_when_they_leave() {
    let mut world = Setup::default().start();
    world.join(1, Vec2::ZERO);
    world.walk(1, Vec2::Y * 7.0);
    world.saves.clear();
    world.advance(15 * MINUTE);
    assert!((9..=11).contains(&world.saves.len()));
    world.step(1, Vec2::Y * 8.0);
    world.act(1, Action::Leave);
    world.tick(TICK);
    assert_eq!(world.saves.last().unwrap().location.unwrap().point.y, 8.0);
}

#[test]
fn entering_a_map_gives_no_more_head_start_than_one_step() {
    let mut world = Setup::default().start();
    world.join(1, Vec2::ZERO);
    for (id, yards, corrections) in [(2, 0.7, 0), (3, 2.0, 1)] {
        world.send_in(id, Vec2::ZERO, 0);
        world.tick(TICK);
        world.step(id, Vec2::X * yards);
        world.tick(TICK);
        assert_eq!(world.player(id).corrections, corrections);
    }
}
