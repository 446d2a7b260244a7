//! Windows, pools, spawn groups and delays.

use crate::console::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Order, Value};
use std::collections::BTreeSet;

/// Gives the seconds until it is back.
fn kill_and_wait(world: &mut Scenario, name: &str) -> u64 {
    world.kill(1, name).unwrap();
    world.until(5 * MINUTE, |world| world.living(1, name) > 0).as_secs_f32().round() as u64
}

fn wolf(more: &str) -> Setup {
    stage(&(beast(1, "wolf", [5.0, 0.0], "faction = 0") + more), &[])
}

#[test]
fn a_delay_is_drawn_from_its_window() {
    let mut world = wolf("UPDATE creature SET spawntimesecs = 3, spawntimesecs_max = 6;").enter(0.0, 0.0);
    assert_eq!((0..40).map(|_| kill_and_wait(&mut world, "wolf")).collect::<BTreeSet<_>>(), [3, 4, 5, 6].into());
}

#[test]
fn a_pool_keeps_its_limit_also_through_a_restart() {
    let mut world = wolf(
        "INSERT INTO pool_template VALUES (1, 2);
        INSERT INTO creature (guid, id, map, position_x, position_y) VALUES
        (2, 1, 1, 6, 0), (3, 1, 1, 7, 0), (4, 1, 1, 8, 0);
        UPDATE creature SET pool = 1, spawntimesecs = 5;",
    )
    .enter(0.0, 0.0);
    let mut places = BTreeSet::new();
    for round in 0..20 {
        assert_eq!((world.living(1, "wolf"), world.map.stats().creatures), (2, 2));
        places.insert(world.place_of("wolf").x as u32);
        world.kill(1, "wolf").unwrap();
        if round % 2 == 1 {
            world.setup.seed += 1;
            world.restart();
            world.join(1, Vec2::ZERO);
        }
        assert_eq!(world.living(1, "wolf"), 1);
        world.advance(5 * SECOND);
    }
    assert_eq!(places.len(), 4);
}

#[test]
fn each_condition_switches_its_creatures_and_objects() {
    type Change = fn(&mut Scenario);
    fn set(world: &mut Scenario, number: i64) {
        world.order(1, Order::Variable(Some(("v".into(), Some(Value::Integer(number)))))).unwrap();
    }
    let (kill, raise): (Change, Change) = (|it| _ = it.kill(1, "key"), |it| _ = it.order(1, Order::Respawn));
    let cases: [(&str, bool, Change, Change); 6] = [
        ("'variable', 2, 3", false, |it| set(it, 3), |it| set(it, 4)),
        ("'hours', 1, 2", false, |it| it.tick(HOUR), |it| it.tick(HOUR)),
        ("'hours', 22, 1", true, |it| it.tick(HOUR), |it| it.tick(21 * HOUR)),
        ("'players', 2, 2", false, |it| _ = it.join(2, Vec2::ZERO), |it| _ = it.join(3, Vec2::ZERO)),
        ("'dead', 1, NULL", false, kill, raise),
        ("'alive', 1, NULL", true, kill, raise),
    ];
    for (condition, starts_on, switch, switch_back) in cases {
        let rows = format!(
            "INSERT INTO spawn_group (id, map, variable, guid, spawns_when, low, high) VALUES
            (1, 1, 'v', 2, {condition});
            UPDATE creature SET spawn_group = 1;
            INSERT INTO gameobject_template (entry, name) VALUES (1, 'tent');
            INSERT INTO gameobject (guid, id, map, position_x, position_y, spawn_group) VALUES (1, 1, 1, 9, 9, 1);"
        );
        let mut world = wolf(&(rows + &beast(2, "key", [0.0, 5.0], "faction = 0"))).enter(0.0, 0.0);
        for (change, is_on) in [((|_| {}) as Change, starts_on), (switch, !starts_on), (switch_back, starts_on)] {
            change(&mut world);
            world.advance(SECOND);
            assert_eq!(["wolf", "tent"].map(|it| world.living(1, it)), [usize::from(is_on); 2], "{condition}");
        }
    }
}

#[test]
fn a_crowd_shortens_a_dynamic_delay_down_to_the_minimum() {
    let rows = "INSERT INTO spawn_group (id, map, dynamic_respawn) VALUES (1, 1, 1);
        UPDATE creature SET spawn_group = 1, spawntimesecs = 30;";
    let mut setup = wolf(rows);
    setup.rules.dynamic_respawn = Some((2.0, 14 * SECOND));
    let mut world = setup.enter(0.0, 0.0);
    let with_one_more = |id| {
        world.join(id, Vec2::ZERO);
        kill_and_wait(&mut world, "wolf")
    };
    assert_eq!([2, 3, 4, 5].map(with_one_more), [30, 20, 15, 14]);
}

#[test]
fn a_dungeons_boss_stays_dead_and_the_others_return() {
    let rows = beast(2, "king", [0.0, 5.0], "creature_rank = 3") + "UPDATE map SET kind = 'dungeon' WHERE id = 1;";
    let mut world = wolf(&rows).enter(0.0, 0.0);
    ["wolf", "king"].iter().for_each(|name| _ = world.kill(1, name).unwrap());
    world.advance_by(100 * HOUR, HOUR);
    world.restart();
    world.join(1, Vec2::ZERO);
    assert_eq!(["wolf", "king"].map(|it| world.living(1, it)), [1, 0]);
}
