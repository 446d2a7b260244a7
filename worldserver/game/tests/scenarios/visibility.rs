use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, Order};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Channel, packed_move};

#[test]
fn far_players_get_fewer_moves_and_always_the_last() {
    let mut world = Setup::default().start();
    let (walker, near, far) = (world.join(1, Vec2::ZERO), world.join(2, Vec2::X * 20.0), world.join(3, Vec2::X * 90.0));
    world.walk(walker, Vec2::Y * 20.3);
    world.advance(14 * TICK);
    let entity = world.player(walker).entity;
    let mut moves_at = |id| world.seat(id).moves.iter().filter(|&&it| packed_move::entity(it) == entity).count();
    assert!(moves_at(near) >= 29);
    assert!((10..=11).contains(&moves_at(far)));
    assert!(world.seen_at(far, "P1").unwrap().distance(Vec2::Y * 20.3) < 1.0 / 16.0);
}

#[test]
fn a_move_costs_under_nine_bytes_and_stillness_nothing() {
    let mut world = Setup::default().start();
    (1..=100).for_each(|id| world.send_in(id, Vec2::splat(5.0), 0));
    world.settle();
    let before = world.seat(1).bytes;
    world.advance(20 * TICK);
    assert_eq!(world.seat(1).bytes, before);
    (1..=100).for_each(|id| world.step(id, Vec2::splat(5.3)));
    world.tick(TICK);
    assert_eq!(world.seat(1).moves.len(), 100);
    assert!(world.seat(1).bytes - before < 900);
}

/// A crowd steps to and fro at `x`, among onlookers at every distance. Gives the bytes sent and the churn.
fn pace_at(x: f32) -> (usize, usize) {
    let mut world = Setup::default().start();
    (1..=10).for_each(|id| world.send_in(id, Vec2::new(x, 5.0), 0));
    (11..=50).for_each(|id| world.send_in(id, Vec2::new(x + (id as f32 - 30.5) * 8.0, 5.0), 0));
    world.settle();
    let mut totals = Vec::new();
    for _ in 0..6 {
        for offset in [0.7, 1.4, 0.7, 0.0, -0.7, -1.4, -0.7, 0.0] {
            (1..=10).for_each(|id| world.step(id, Vec2::new(x + offset, 5.0)));
            world.advance(2 * TICK);
        }
        totals.push(
            world.seats.values().fold((0, 0), |sum, seat| (sum.0 + seat.bytes, sum.1 + seat.creates + seat.destroys)),
        );
    }
    (totals[5].0 - totals[0].0, totals[5].1 - totals[0].1)
}

#[test]
fn a_crowd_that_paces_an_area_edge_or_a_grid_edge_does_not_flicker() {
    // From the grid edge at 0, over more than a whole area.
    let results: Vec<_> = (0..20).map(|x| pace_at(x as f32)).collect();
    assert!(results.iter().all(|&(_, churn)| churn == 0), "{results:?}");
    let bytes = results.iter().map(|&(bytes, _)| bytes);
    assert!(bytes.clone().max().unwrap() < bytes.min().unwrap() * 5 / 4, "{results:?}");
}

#[test]
fn nothing_of_a_hidden_gm_reaches_a_player() {
    let mut world = Setup::default().start();
    world.send_in(1, Vec2::ZERO, 2);
    world.send_in(2, Vec2::X, 2);
    let player = world.join(3, Vec2::Y);
    world.order(1, Order::SetHidden(true)).unwrap();
    assert_eq!(world.seen_at(player, "P1"), None);
    let before = world.seat(player).bytes;
    world.walk(1, Vec2::X * 30.0);
    world.teleport(1, Vec2::Y * 5.0);
    assert_eq!(world.seat(player).bytes, before);
    assert_eq!(world.seen_at(2, "P1"), Some(Vec2::Y * 5.0));
    world.order(1, Order::SetHidden(false)).unwrap();
    assert_eq!(world.seen_at(player, "P1"), Some(Vec2::Y * 5.0));
}

#[test]
fn speech_carries_exactly_its_range() {
    let mut world = Setup::default().start();
    (1..).zip([0.0, 39.0, 41.0, 299.0, 301.0]).for_each(|(id, x)| world.send_in(id, Vec2::X * x, 0));
    world.settle();
    world.act(1, Action::Say(Channel::Say, "near".into()));
    world.act(1, Action::Say(Channel::Yell, "far".into()));
    world.tick(TICK);
    let heard = |seat: &Seat| seat.notices.iter().filter(|notice| matches!(notice, Kind::ChatLine(_))).count();
    assert_eq!(world.seats.values().map(heard).collect::<Vec<_>>(), [2, 2, 1, 1, 0]);
}
