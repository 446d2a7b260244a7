//! Charges, knock-backs and teleports by spell.

use crate::arena::*;
use crate::scenario::*;
use glam::{Vec2, Vec3};
use gridrealm_game::{Action, Character, Destination, Location, Order, UnitOrder};
use gridrealm_proto::{Position, Reason};
use gridrealm_spatial::Surface;
use gridrealm_spatial::tiles::{Corners, TileKind, TileLayer, TileMap};

const CHARGE: u32 = 1;
const SHOVE: u32 = 2;
const PULL: u32 = 3;
const FLING: u32 = 4;
const BLINK: u32 = 5;
const PORTAL: u32 = 6;
const HOMECOMING: u32 = 7;

fn spells() -> Setup {
    arena_with_spells(&format!(
        "INSERT INTO aura (id, name, control) VALUES (1, 'Roots', 'root'); {}
        INSERT INTO game_tele (name, map, position_x, position_y) VALUES ('Far', 1, 250, 0);
        INSERT INTO spell (id, name, target, max_range, needs_sight) VALUES (1, 'Charge', 'enemy', 60, 0),
            (2, 'Shove', 'enemy', 60, 0), (3, 'Pull', 'enemy', 60, 0), (4, 'Fling', 'enemy', 200, 0),
            (5, 'Blink', 'ground', 30, 0), (6, 'Portal', 'caster', 0, 0), (7, 'Homecoming', 'caster', 0, 0);
        INSERT INTO spell_effect (spell, effect, targets, amount, amount_max, place) VALUES
            (1, 'charge', 'target', 0, 0, ''), (2, 'knock_back', 'target', 8, 8, ''),
            (3, 'knock_back', 'target', -30, -30, ''), (4, 'knock_back', 'target', 1, 30, ''),
            (5, 'teleport', 'caster', 0, 0, ''), (6, 'teleport', 'caster', 0, 0, 'Far'),
            (7, 'teleport', 'caster', 0, 0, '')",
        creature_at(1, 1, 3.0, 3.0)
    ))
}

#[track_caller]
fn assert_at(world: &mut Scenario, name: &str, x: f32, y: f32) {
    let seen = world.seen_at(1, name).unwrap();
    assert!(seen.distance(Vec2::new(x, y)) < 0.1, "{name} is at {seen}");
}

#[test]
fn a_charge_needs_a_free_way_and_free_feet() {
    let mut world = spells().with_a_wall().start_with(&[(0.0, 0.0), (-20.0, 0.0), (20.0, 0.0)]);
    assert_eq!(reason(world.cast(1, CHARGE, "P3")), Reason::OutOfReach);
    world.cast(1, CHARGE, "P2").unwrap();
    assert_at(&mut world, "P1", -18.5, 0.0);
    world.walk(1, Vec2::ZERO);
    world.on_self(1, UnitOrder::AddAura(1));
    assert_eq!((reason(world.cast(1, CHARGE, "P2")), world.player(1).corrections), (Reason::Unable, 0));
}

#[test]
fn a_knock_back_stops_at_a_wall_and_a_pull_at_its_caster() {
    let mut world = spells().with_a_wall().start_with(&[(0.0, 0.0), (-3.0, 0.0), (4.0, 0.0)]);
    ["P2", "P3", "Dummy"].into_iter().for_each(|name| world.cast(1, SHOVE, name).unwrap());
    assert_at(&mut world, "P2", -11.0, 0.0);
    assert_at(&mut world, "P3", 9.5, 0.0);
    assert_at(&mut world, "Dummy", 8.66, 8.66);
    world.cast(1, PULL, "P2").unwrap();
    assert_at(&mut world, "P2", -1.5, 0.0);
}

#[test]
fn a_teleport_goes_towards_a_point_to_a_place_or_home() {
    let mut world = spells().with_a_wall().start();
    let bind = Some(Location { map: 1, instance: 0, point: Vec3::X * -50.0, facing: 0.0 });
    world.join_as(Character { bind, ..character(1) }, Vec2::ZERO);
    world.cast_on_ground(1, BLINK, 20.0, 0.0).unwrap();
    assert_at(&mut world, "P1", 9.5, 0.0);
    for (spell, x) in [(PORTAL, 250.0), (HOMECOMING, -50.0)] {
        world.cast(1, spell, "").unwrap();
        world.settle();
        assert_at(&mut world, "P1", x, 0.0);
    }
}

/// Puts two players at random spots, and has one charge the other and fling it, until `count` moves were forced.
fn tumble(setup: Setup, count: u32, mut random_spot: impl FnMut() -> Vec2, is_walkable: impl Fn(Position) -> bool) {
    let mut world = setup.start_with(&[random_spot().into(), random_spot().into()]);
    let mut forced = 0;
    for _ in 0..10 * count {
        for id in [1, 2] {
            let order = Order::Teleport(Destination::on_ground(1, random_spot(), 0.0));
            world.act(id, Action::Order(0, Box::new(order)));
        }
        world.tick(TICK);
        for (spell, id) in [(CHARGE, 1), (FLING, 2)] {
            let before = world.spot_of(id);
            forced += u32::from(world.cast(1, spell, "P2").is_ok() && world.spot_of(id) != before);
            let at = world.player(id).position;
            // The server takes a step on the spot only where there is room to stand.
            world.step(id, spot(at));
            world.tick(TICK);
            assert!(is_walkable(at) && world.player(id).corrections == 0, "spell {spell} from {before} to {at:?}");
        }
        if forced >= count {
            return;
        }
    }
    panic!("only {forced} moves were forced");
}

#[test]
fn ten_thousand_forced_moves_all_end_on_walkable_ground() {
    let (setup, mut rng) = (spells(), fastrand::Rng::with_seed(1));
    let mut within = |half: f32| (Vec2::new(rng.f32(), rng.f32()) - 0.5) * 2.0 * half;

    // Four grids meet at the origin, on a slope that runs down into the sea.
    let on_the_surface =
        |at: Position| (at.z - hills(spot(at))).abs() < 0.1 || (hills(spot(at))..WATER_LEVEL).contains(&at.z);
    tumble(Setup { blocks: Vec::new(), ..setup.clone() }, 6000, || within(25.0), on_the_surface);

    // An island with a plateau, whose east side is a cliff too steep to stand on.
    let blocks = vec![block([-20.0, -20.0, -1.0], [20.0, 20.0, 0.0]), block([-20.0, -20.0, 0.0], [0.0, 20.0, 9.0])];
    let [a, b, c, d] = [(0.0, -20.0, 9.0), (3.0, -20.0, 0.0), (3.0, 20.0, 0.0), (0.0, 20.0, 9.0)].map(Vec3::from);
    let island = Setup { blocks, sheets: vec![[a, b, c], [a, c, d]], spawns: Vec::new(), ..setup.clone() };
    let off_the_cliff = || {
        let spot = within(15.0);
        spot + Vec2::X * 4.0 * spot.x.signum()
    };
    let on_the_level = |at: Position| spot(at).abs().max_element() <= 20.0 && (at.z - 4.5).abs() > 4.49;
    tumble(island, 2000, off_the_cliff, on_the_level);

    let is_pillar = |x: i32, y: i32| x % 4 == 2 && y % 3 == 1;
    let kind = |x, y| if is_pillar(x as i32, y as i32) { TileKind::HighWall } else { TileKind::Walkable };
    let hall = Setup { surface: Surface::Tiles(TileLayer::new(TileMap::from_fn(41, 41, Corners::Cut, kind))), ..setup };
    let on_a_free_tile = |at: Position| {
        let tile = (spot(at) + 0.5).floor().as_ivec2();
        tile.min_element() >= 0 && tile.max_element() <= 40 && !is_pillar(tile.x, tile.y)
    };
    tumble(hall, 2000, || (within(5.0).round() + 5.0) * 4.0, on_a_free_tile);
}
