//! Who notices whom, and who comes to help.

use crate::console::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Character, SavedAura, UnitOrder};

/// Whether the wolf goes for one who appears at x.
fn is_noticed(setup: &Setup, character: Character, x: f32) -> bool {
    let mut world = setup.clone().start();
    world.join_as(character, Vec2::new(x, 0.0));
    world.advance(SECOND);
    world.known(1, "wolf").in_combat
}

#[test]
fn the_radius_follows_the_levels_within_its_limits() {
    // Between centres, so with both reaches.
    for (level, reach, own_level, radius) in
        [(1, 1.5, 1, 21.5), (11, 1.5, 1, 31.5), (60, 1.5, 1, 48.0), (1, 1.5, 40, 8.0), (1, 10.0, 40, 16.5)]
    {
        let changes = format!("faction = 2, minlevel = {level}, maxlevel = {level}, combat_reach = {reach}");
        let setup = stage(&beast(1, "wolf", [0.0; 2], &changes), &[]);
        let noticed =
            [-0.2, 0.2].map(|by| is_noticed(&setup, Character { level: own_level, ..character(1) }, radius + by));
        assert_eq!(noticed, [true, false], "{changes}");
    }
}

#[test]
fn a_wall_a_height_or_stealth_hides_a_player() {
    let sql = beast(1, "wolf", [0.0; 2], "faction = 2")
        + "INSERT INTO aura (id, name, control) VALUES (1, 'Hide', 'stealth');";
    let setup = stage(&sql, &[]);
    let mut walled = setup.clone();
    walled.blocks.push(block([4.0, -9.0, 0.0], [5.0, 9.0, 5.0]));
    assert_eq!([10.0, -10.0].map(|x| is_noticed(&walled, character(1), x)), [false, true]);

    let on_a_ledge = |height: f32| {
        let blocks =
            vec![block([-9.0, -9.0, -1.0], [5.0, 9.0, 0.0]), block([14.0, -9.0, height - 0.1], [16.0, 9.0, height])];
        is_noticed(&Setup { blocks, ..setup.clone() }, character(1), 14.2)
    };
    assert_eq!([4.0, 5.0].map(on_a_ledge), [true, false]);

    let mut rogue = character(1);
    let (remaining_ms, tick_ms) = (None, None);
    let hide = SavedAura {
        aura: 1,
        stacks: 1,
        remaining_ms,
        tick_ms,
        spell: 0,
        level: 1,
        spell_power: 0.0,
        damage_done: 100.0,
    };
    rogue.state.auras.push(hide);
    assert_eq!([3.8, 4.2].map(|x| is_noticed(&setup, rogue.clone(), x)), [true, false]);
}

#[test]
fn tempers_decide_who_attacks_and_who_fights_back() {
    let tempers = ["aggressive", "defensive", "passive"];
    let row = |(temper, id)| {
        beast(id, temper, [id as f32, 8.0], &format!("faction = 2, calls_for_help = 0, temper = '{temper}'"))
    };
    let mut world = stage(&tempers.into_iter().zip(1..).map(row).collect::<String>(), &[]).enter(0.0, 0.0);
    world.advance(3 * SECOND);
    assert_eq!(tempers.map(|it| world.victim_of(it)), ["P1", "", ""]);
    tempers.iter().for_each(|it| _ = world.work_on(1, it, UnitOrder::Damage(1)));
    world.advance(SECOND);
    assert_eq!(tempers.map(|it| world.victim_of(it)), ["P1", "P1", ""]);
    world.advance(10 * SECOND);
    assert!(!world.known(1, "passive").in_combat, "it calms down");
}

#[test]
fn only_a_guard_goes_for_hostile_creatures() {
    let sql = beast(1, "guard", [50.0, 0.0], "faction = 3, temper = 'guard', damagemodifier = 100")
        + &beast(2, "farmer", [60.0, 15.0], "faction = 3")
        + &beast(3, "wolf", [60.0, 0.0], "faction = 2");
    let mut world = stage(&sql, &[]).enter(0.0, 0.0);
    world.advance(3 * SECOND);
    assert_eq!(["guard", "wolf", "farmer"].map(|it| world.victim_of(it)), ["wolf", "guard", ""]);
    world.until(MINUTE, |world| world.known(1, "wolf").dead);
    world.until(5 * SECOND, |world| world.place_of("guard") == Vec2::new(50.0, 0.0));
}

#[test]
fn a_call_for_help_reaches_its_own_kind_and_is_not_passed_on() {
    let sql = beast(1, "caller", [40.0, 0.0], "faction = 2, speed_run = 0.05")
        + &beast(2, "near", [48.0, 0.0], "faction = 2, speed_run = 0.05")
        + &beast(3, "beyond", [56.0, 0.0], "faction = 2")
        + &beast(4, "stranger", [42.0, 0.0], "faction = 0");
    let mut world = stage(&sql, &[]).enter(0.0, 0.0);
    world.work_on(1, "caller", UnitOrder::Damage(1));
    assert!(world.until(2 * SECOND, |world| world.victim_of("near") == "P1") > SECOND);
    world.advance(4 * SECOND);
    assert_eq!(["beyond", "stranger"].map(|it| world.victim_of(it)), ["", ""]);
}

#[test]
fn one_that_is_badly_hurt_flees_once_and_fetches_help() {
    let script = console(&["local x, y = map.creature(1):position() map.summon(2, x, y)"]);
    let sql = beast(1, "coward", [3.0, 0.0], "faction = 2, flees_below = 50, speed_run = 0.5")
        + &beast(2, "friend", [200.0, 0.0], "faction = 2, temper = 'defensive'");
    let mut world = stage(&sql, &[("console", &script)]).enter(0.0, 0.0);
    world.work_on(1, "coward", UnitOrder::Damage(600));
    world.advance(6 * SECOND);
    assert!(world.place_of("coward").length() > 10.0 && world.victim_of("coward").is_empty());
    world.run_line(1, 1);
    world.advance(2 * SECOND);
    assert_eq!(["coward", "friend"].map(|it| world.victim_of(it)), ["P1", "P1"]);
    world.advance(15 * SECOND);
    assert!(world.place_of("coward").length() <= 5.0);
}
