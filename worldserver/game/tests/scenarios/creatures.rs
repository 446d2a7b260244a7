use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, Order};
use gridrealm_spatial::Surface;
use gridrealm_spatial::tiles::{Corners, TileKind, TileLayer, TileMap};

const DEN: Vec2 = Vec2::splat(266.0);

#[test]
fn a_respawn_time_survives_unloading_and_a_restart() {
    let mut world = Setup::default().spawn("wolf", DEN, 0.0).start();
    world.join(1, DEN);
    world.kill(1, "wolf").unwrap();
    let due = world.now + 6 * HOUR;
    assert!(world.kill(1, "wolf").is_err(), "it is dead already");

    world.teleport(1, -DEN * 5.0);
    world.advance_by(HOUR, MINUTE);
    assert_eq!(world.map.stats().grids.active + world.map.stats().grids.removal, 1);
    world.teleport(1, DEN);
    assert_eq!(world.living(1, "wolf"), 0, "reloading must not revive it");

    world.restart();
    world.join(1, DEN);
    world.advance_by(4 * HOUR + 59 * MINUTE, MINUTE);
    while world.now < due {
        assert_eq!(world.living(1, "wolf"), 0);
        world.tick(TICK);
    }
    assert_eq!(world.living(1, "wolf"), 1, "it returns on time");
    world.advance_by(7 * HOUR, MINUTE);
    assert_eq!((world.map.stats().creatures, world.respawns.len()), (1, 0), "and once");
}

#[test]
fn a_corpse_lies_for_a_while_and_a_gm_can_raise_it_early() {
    let mut world = Setup::default().spawn("wolf", DEN, 10.0).spawn("boar", DEN, 10.0).start();
    world.join(1, DEN);
    world.kill(1, "wolf").unwrap();
    world.advance(6 * MINUTE);
    assert_eq!(world.seen_at(1, "wolf"), None);
    world.kill(1, "boar").unwrap();
    let fell_at = world.seen_at(1, "boar");
    world.advance(MINUTE);
    assert_eq!((world.seen_at(1, "boar"), world.living(1, "boar")), (fell_at, 0));

    assert_eq!(world.order(1, Order::Respawn).unwrap(), "Creatures respawned: 1");
    assert_eq!((world.living(1, "boar"), world.living(1, "wolf")), (1, 0));
    world.order(1, Order::Respawn).unwrap();
    assert_eq!((world.living(1, "wolf"), world.map.stats().creatures, world.respawns.len()), (1, 2, 0));
}

#[test]
fn what_is_out_of_view_cannot_be_selected() {
    let mut world = Setup::default().spawn("wolf", DEN, 0.0).start();
    world.join(1, DEN);
    let wolf = world.seat(1).view.named("wolf").next().unwrap().id;
    world.join(2, DEN + 200.0);
    world.act(2, Action::Select(wolf));
    assert!(world.order(2, Order::KillSelected).is_err());
}

#[test]
fn a_wanderer_keeps_to_its_range_and_its_side_of_a_wall() {
    let tiles =
        TileMap::from_fn(40, 40, Corners::Cut, |x, _| if x == 23 { TileKind::HighWall } else { TileKind::Walkable });
    let setup = Setup { surface: Surface::Tiles(TileLayer::new(tiles)), ..Setup::default() };
    let home = Vec2::splat(20.0);
    let mut world = setup.spawn("hen", home, 8.0).spawn("walled", Vec2::splat(23.0), 0.0).start();
    world.join(1, home);
    let mut places = Vec::new();
    for _ in 0..20_000 {
        world.tick(TICK);
        let time_ms = world.now.millis();
        places.push(spot(world.seat(1).view.named("hen").next().unwrap().position_at(time_ms)));
    }
    assert!(places.iter().all(|place| place.distance(home) <= 8.01 && place.x < 22.5));
    assert!(places.iter().any(|place| place.distance(home) > 6.0));
    assert_eq!(world.map.stats().creatures, 1, "a spawn in a wall is left out whole");
}

#[test]
fn creatures_with_nobody_near_set_no_timers() {
    let far_corner = Vec2::splat(520.0);
    let mut world = (0..100).fold(Setup::default(), |setup, _| setup.spawn("wolf", far_corner, 5.0)).start();
    world.join(1, Vec2::splat(266.0));
    world.advance(MINUTE);
    let asleep = world.map.stats().bookkeeping;
    world.teleport(1, far_corner);
    assert!(world.seat(1).view.named("wolf").all(|wolf| spot(wolf.position) == far_corner));
    world.advance(MINUTE);
    assert!(world.seat(1).view.named("wolf").all(|wolf| spot(wolf.position) != far_corner), "they wake");
    world.teleport(1, Vec2::splat(266.0));
    world.advance(MINUTE);
    assert!(world.map.stats().bookkeeping < asleep + 10, "and sleep again");
}
