//! The hooks and the API, as `docs/scripts.md` gives them.

use crate::console::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, UnitOrder, Value, Variables};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Custom, event};

const ROWS: &str = "INSERT INTO creature_template (entry, name, scriptname) VALUES (1, 'wolf', 'it'), (2, 'imp', '');
    INSERT INTO creature (guid, id, map, position_x, position_y, spawntimesecs) VALUES (1, 1, 1, 3, 0, 30);
    INSERT INTO gameobject_template (entry, type, name, data1, scriptname) VALUES
    (1, 10, 'altar', 0, 'it'), (2, 0, 'gate', 1, '');
    INSERT INTO gameobject (guid, id, map, position_x, position_y) VALUES (1, 1, 1, 0, 2), (2, 2, 1, 0, 20);
    INSERT INTO aura (id, name, max_stacks) VALUES (1, 'Mark', 5);
    INSERT INTO spell (id, name, target, max_range, scriptname) VALUES
    (1, 'Bolt', 'enemy', 30, 'it'), (2, 'Blast', 'ground', 30, '');
    INSERT INTO spell_effect (spell, effect, amount, targets, radius) VALUES
    (1, 'damage', 10, 'target', 0), (2, 'damage', 7, 'enemies', 2);
    INSERT INTO scene_step (scene, step, line) VALUES (1, 1, 'Once');
    INSERT INTO area_trigger (id, map, position_x, position_y, radius, scriptname) VALUES (9, 1, -5, 0, 1, 'it');
    UPDATE map SET scriptname = 'it' WHERE id = 1;";

fn with_script(script: &str, lines: &[&str]) -> Scenario {
    stage(ROWS, &[("it", script), ("console", &console(lines))]).enter(0.0, 0.0)
}

/// Runs each line, and compares what it logs.
fn check_logs(cases: &[(&str, &str)]) -> Scenario {
    let mut world = with_script("return {}", &cases.iter().map(|it| it.0).collect::<Vec<_>>());
    for (number, (line, logged)) in (1..).zip(cases) {
        world.run_line(1, number);
        world.tick(TICK);
        assert_eq!(world.heard(1).join("; "), *logged, "{line}");
    }
    world
}

#[test]
fn each_hook_is_called_with_its_arguments() {
    let script = "require('Console') local hooks = {}
        for name in ('use engage evade damage death kill cast hit trigger player_enter player_leave player_death '
            .. 'player_revive player_level creature_death'):gmatch('%S+') do
          hooks['on_' .. name] = function(...) log(name, ...) end
        end
        function hooks.on_load() map.set('loads', (map.get('loads') or 0) + 1) end
        function hooks.on_spawn(me) me:set_field('kind', me:kind()) end
        return hooks";
    let mut world = with_script(script, &["p:damage(1e6, map.creature(1))"]);
    assert_eq!(world.heard(1), ["player_enter P1"]);
    assert_eq!(world.variables.get("loads"), Some(&Value::Integer(1)));
    for name in ["wolf", "altar"] {
        let known = world.known(1, name);
        assert_eq!(known.fields.len(), 1);
        world.ask(1, Action::Use(known.id)).unwrap();
        assert_eq!(world.heard(1), [format!("use {name} P1")]);
    }
    world.work_on(1, "wolf", UnitOrder::Cast(1));
    world.tick(TICK);
    assert_eq!(world.heard(1), ["cast P1 wolf", "engage wolf P1", "damage wolf P1 10", "hit P1 wolf"]);
    world.run_line(1, 1);
    world.advance(SECOND);
    assert_eq!(world.heard(1), ["kill wolf P1", "player_death P1 wolf", "evade wolf"]);
    world.work_on(1, "P1", UnitOrder::Revive);
    world.work_on(1, "P1", UnitOrder::AddLevels(2));
    world.walk(1, Vec2::new(-5.0, 0.0));
    assert_eq!(world.heard(1), ["player_revive P1", "player_level P1 3", "trigger P1 9"]);
    world.work_on(1, "wolf", UnitOrder::Damage(5000));
    assert_eq!(world.heard(1), ["engage wolf P1", "death wolf P1", "creature_death wolf P1"]);
    world.join(2, Vec2::ZERO);
    world.act(2, Action::Leave);
    world.tick(TICK);
    assert_eq!(world.heard(1), ["player_enter P2", "player_leave P2"]);
}

#[test]
fn the_map_and_any_entity_answer_as_documented() {
    let mut world = check_logs(&[
        (
            "w, o = map.creature(1), map.object(2) log(map.id(), map.instance(), w, o, map.creature(9))",
            "1 0 wolf gate nil",
        ),
        ("log(#map.players(), table.unpack(map.near(4, 0, 0, 10)))", "1 wolf P1"),
        ("log(#map.near(1e9, -1e9, 0, 1e9), map.time() < 1)", "0 true"),
        (
            "log(p:kind(), w:kind(), o:kind(), o:entry(), o:guid(), p:guid(), w:phases())",
            "player creature object 2 2 nil 1",
        ),
        ("log(w:facing(), w:distance_to(p), w:position())", "0.0 3.0 3.0 0.0 0.0"),
        ("log(w == map.creature(1), ({ [w] = 1 })[map.creature(1)], w:id() ~= p:id())", "true 1 true"),
        ("log(o:is_open(), o:open(), o:is_open(), o:close(), o:is_open())", "false true true true false"),
        ("w:say('a') o:yell('b') p:tell('c\\nd') w:cue('howl')", "a; b; c d"),
        ("i = map.summon(2, 9, 9, nil, 0.2) log(i, i:exists(), i:is_alive())", "imp true true"),
        ("log(map.summon(2, 900, 9))", "nil one cannot stand at 900, 9"),
        ("log(i:exists(), i:is_alive(), (pcall(i.name, i)))", "false false false"),
        ("log(w:walk_to(10, 0), w:run_to(10, 5), w:run_to(900, 0))", "true true false"),
    ]);
    world.advance(2 * SECOND);
    assert!(world.place_of("wolf").distance(Vec2::new(10.0, 5.0)) < 0.1);
    assert!(
        world.seat(1).events.iter().any(|it| matches!(&it.kind, Some(event::Kind::Cue(cue)) if cue.name == "howl"))
    );
}

#[test]
fn units_and_players_answer_as_documented() {
    let mut world = check_logs(&[
        (
            "w = map.creature(1) log(w:level(), w:max_health(), w:faction(), w:in_combat(), w:owner())",
            "1 1000 0 false nil",
        ),
        ("w:damage(300) w:heal(50) p:add_power(-30) log(w:health(), w:health_percent(), p:power())", "750 75.0 70"),
        ("w:add_aura(1) w:add_aura(1) log(w:aura_stacks(1)) w:remove_aura(1) log(w:aura_stacks(1))", "2; 0"),
        ("log(w:is_enemy(p)) w:set_faction(3) log(w:is_enemy(p)) w:set_faction(2)", "true; false"),
        ("i = map.summon(2, 6, 0) w:attack(i, 5) w:attack(p, 9) log(table.unpack(w:threat_list()))", "P1 imp"),
        ("log(w:victim()) w:attack(p, -8) log(table.unpack(w:threat_list())) i:kill()", "P1; imp P1"),
        ("i:add_aura(1) i:heal(5) i:kill() i:evade() log(i:is_alive(), i:exists(), i:aura_stacks(1))", "false true 0"),
        (
            "log(p:cast(1, w)) log(p:cast(1, w)) log(p:cast_now(2, 3, 0))",
            "true nil; false the global cooldown is running; true",
        ),
        ("log(w:health()) w:evade() log(#w:threat_list()) w:despawn()", "733; 0"),
        ("log(map.creature(1), p:class(), p:team(), p:gm_level(), #p:group())", "nil 1 0 0 1"),
        ("log(p:knows(1)) p:learn(1) log(p:knows(1)) p:set_phases(3) log(p:phases())", "false; true; 3"),
        ("p:kill() p:revive(25) log(p:health()) p:give_experience(400) p:play_scene(1) p:teleport(20, 30)", "2500"),
    ]);
    world.advance(30 * SECOND);
    assert_eq!((world.own(1).level, spot(world.player(1).position)), (2, Vec2::new(20.0, 30.0)));
    assert!(world.seat(1).notices.iter().any(|it| matches!(it, Kind::SceneStep(_))));
    assert_eq!(world.living(1, "wolf"), 1, "a despawned spawn returns");
}

#[test]
fn timers_keep_the_maps_time_until_they_are_cancelled() {
    let start = "local from = map.time() local function at() log(('%.2f'):format(map.time() - from)) end \
        map.after(-5, at) map.after(2.5, at) map.cancel(map.after(1.5, at)) beat = map.every(1, at)";
    let mut world = with_script("return {}", &[start, "map.cancel(beat) map.cancel(beat) map.cancel(nil)"]);
    world.run_line(1, 1);
    world.advance(3 * SECOND);
    world.run_line(1, 2);
    world.advance(3 * SECOND);
    assert_eq!(world.heard(1), ["0.05", "1.00", "2.00", "2.50", "3.00"]);
}

#[test]
fn a_creatures_timers_end_with_its_fight_or_its_life() {
    let script = "return {
        on_engage = function(me) me:every(1, function() me:say('beat') end) end,
        on_death = function(me) me:after(1, function() me:say('rattle') end) end }";
    let lines = ["map.creature(1):attack(p)", "map.creature(1):evade()", "map.creature(1):damage(5000, p)"];
    let mut world = with_script(script, &lines);
    for (line, heard) in [(1, &["beat", "beat"][..]), (2, &[]), (3, &["rattle"])] {
        world.run_line(1, line);
        world.advance(2 * SECOND);
        assert_eq!(world.heard(1), heard, "the last is a death by the blow that begins the fight");
    }
}

#[test]
fn custom_messages_go_both_ways_and_fields_to_all_who_see() {
    let lines = ["p:send('echo', fields) p:set_field('mood', fields.text)", "p:set_field('mood', nil)"];
    let mut world = with_script("return {}", &lines);
    let mut sent = Variables::default();
    let values = [Value::Flag(true), Value::Integer(i64::MAX), Value::Real(0.5), Value::Text("glad".into())];
    for (name, value) in ["flag", "integer", "real", "text"].into_iter().zip(values) {
        sent.set(name, Some(value), 4).unwrap();
    }
    let message = |name: &str| Custom { name: name.into(), fields: sent.to_fields() };
    world.ask(1, Action::Custom(Box::new(message("1")))).unwrap();
    assert!(world.seat(1).notices.contains(&Kind::Custom(message("echo"))));
    assert!(world.ask(1, Action::Custom(Box::new(message(&"x".repeat(65))))).is_err());
    world.join(2, Vec2::ONE);
    assert_eq!(world.known(2, "P1").fields[0].value, sent.to_fields()[3].value);
    world.run_line(1, 2);
    assert_eq!(world.known(2, "P1").fields, []);
}

#[test]
fn variables_outlast_a_restart_and_globals_do_not() {
    let script = "require('console') return {
        on_player_enter = function(p) log(p:get('visits'), map.get('last'), seen) seen = true end,
        on_player_leave = function(p) p:set('visits', 1) map.set('last', p:name()) end }";
    let mut world = with_script(script, &[]);
    assert_eq!(world.heard(1), ["nil nil nil"]);
    world.act(1, Action::Leave);
    world.tick(TICK);
    world.restart();
    world.join_as(world.saves.last().unwrap().clone(), Vec2::ZERO);
    assert_eq!(world.heard(1), ["1 P1 nil"]);
}
