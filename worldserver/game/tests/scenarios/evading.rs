//! Leashes, and the way home that nothing can bar.

use crate::console::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::UnitOrder::*;
use gridrealm_game::{Action, ObjectSpawn};
use gridrealm_proto::HitKind;
use gridrealm_spatial::Surface;
use gridrealm_spatial::tiles::{Corners, TileKind, TileLayer, TileMap};

const HOME: Vec2 = Vec2::new(5.0, 5.0);
const ROWS: &str = "INSERT INTO aura (id, name, harmful, control) VALUES (1, 'Net', 1, 'root');
    INSERT INTO spell (id, name, max_range) VALUES (1, 'Net', 40), (2, 'Taunt', 40), (3, 'Bolt', 40);
    INSERT INTO spell_effect (spell, effect, entry, duration_ms, amount) VALUES
    (1, 'aura', 1, 0, 0), (2, 'taunt', 0, 60000, 0), (3, 'damage', 0, 0, 5);
    INSERT INTO class_spell (class, spell) VALUES (1, 3);
    INSERT INTO gameobject_template (entry, type, name) VALUES (1, 0, 'door');
    INSERT INTO gameobject (guid, id, map, position_x, position_y) VALUES (1, 1, 1, 10, 5);";

/// A wall at x = 10 has a door, which is shut and which the console opens and closes.
fn kennel(changes: &str, more: &str) -> Setup {
    let script = console(&["map.object(1):open()", "map.object(1):close()", "map.creature(1):evade()"]);
    let mut setup = stage(&(beast(1, "wolf", HOME.into(), changes) + ROWS + more), &[("console", &script)]);
    let model = Some(block_model(block([-0.1, -1.5, 0.0], [0.1, 1.5, 3.0])));
    setup.objects = vec![ObjectSpawn { model, ..setup.objects[0].clone() }];
    let kind = |x, y| if x == 10 && !(4..=6).contains(&y) { TileKind::HighWall } else { TileKind::Walkable };
    Setup { surface: Surface::Tiles(TileLayer::new(TileMap::from_fn(300, 11, Corners::Cut, kind))), ..setup }
}

/// The wolf has been hurt, and has followed the player to x.
fn lured(setup: Setup, x: f32) -> Scenario {
    let mut world = setup.enter(30.0, 5.0);
    world.run_line(1, 1);
    world.work_on(1, "wolf", Damage(100));
    world.walk(1, Vec2::new(x, 5.0));
    world.advance(3 * SECOND);
    world
}

fn is_home_and_whole(world: &mut Scenario) -> bool {
    let wolf = world.known(1, "wolf");
    world.place_of("wolf") == HOME && wolf.health == wolf.max_health && wolf.auras.is_empty()
}

#[test]
fn the_leash_holds_but_for_fresh_wounds_and_dungeons() {
    assert_eq!(lured(kennel("faction = 0", ""), 100.0).victim_of("wolf"), "P1");
    assert_eq!(lured(kennel("faction = 0", ""), 120.0).victim_of("wolf"), "");
    assert_eq!(
        lured(kennel("faction = 0", "UPDATE map SET kind = 'dungeon' WHERE id = 1;"), 150.0).victim_of("wolf"),
        "P1"
    );
    for (rank, seconds) in [(0, 9..12), (3, 0..3)] {
        let mut world = lured(kennel(&format!("creature_rank = {rank}"), ""), 100.0);
        world.work_on(1, "wolf", Damage(1));
        world.teleport(1, Vec2::new(130.0, 5.0));
        assert!(seconds.contains(&world.until(MINUTE, |world| world.victim_of("wolf").is_empty()).as_secs()));
    }
}

#[test]
fn nothing_keeps_a_returning_creature_from_its_home() {
    let hindrances: [fn(&mut Scenario); 5] = [
        |world| _ = world.work_on(1, "wolf", Cast(1)),
        |world| _ = world.work_on(1, "wolf", AddAura(1)),
        |world| _ = world.work_on(1, "wolf", Cast(2)),
        |world| world.run_line(1, 2),
        |world| {
            world.act(1, Action::Leave);
            world.advance_by(10 * MINUTE, 10 * SECOND);
            assert_eq!(world.map.stats().creatures, 0);
            world.join(1, Vec2::new(60.0, 5.0));
        },
    ];
    let setup = kennel("faction = 0", "");
    for hinder in hindrances {
        let mut world = lured(setup.clone(), 60.0);
        world.work_on(1, "wolf", Cast(1));
        world.run_line(1, 3);
        world.work_on(1, "wolf", Damage(5000));
        let wolf = world.known(1, "wolf").id;
        assert_eq!(world.hits_on(1, wolf).last().unwrap().kind(), HitKind::Evade);
        hinder(&mut world);
        world.until(21 * SECOND, |world| is_home_and_whole(world) && !world.own(1).in_combat);
        world.work_on(1, "wolf", Damage(1));
        assert_eq!(world.known(1, "wolf").health, 999);
    }
}

#[test]
fn a_shut_door_stops_notice_shots_and_pursuit_and_an_open_one_none() {
    let mut world = kennel("faction = 2", "").enter(16.0, 5.0);
    world.advance(2 * SECOND);
    assert!(world.cast(1, 3, "wolf").is_err() && !world.known(1, "wolf").in_combat);
    world.work_on(1, "wolf", Damage(100));
    let gave_up = world.until(8 * SECOND, |world| {
        assert!(world.place_of("wolf").x < 10.0);
        !world.known(1, "wolf").in_combat
    });
    assert!(gave_up >= 5 * SECOND - 2 * TICK);
    world.until(3 * SECOND, is_home_and_whole);
    world.run_line(1, 1);
    world.until(3 * SECOND, |world| world.place_of("wolf").x > 11.0);
    assert_eq!(world.cast(1, 3, "wolf"), Ok(()));
}

#[test]
fn a_creature_cannot_be_worn_down_from_where_it_cannot_reach() {
    let blocks = vec![block([0.0, 0.0, -1.0], [5.5, 10.0, 0.0]), block([15.0, 0.0, -1.0], [20.0, 10.0, 0.0])];
    let mut world = Setup { blocks, ..stage(&beast(1, "wolf", HOME.into(), "faction = 2"), &[]) }.enter(17.0, 5.0);
    for _ in 0..60 {
        world.work_on(1, "wolf", Damage(100));
        world.advance(SECOND);
    }
    assert!(!world.known(1, "wolf").dead);
}
