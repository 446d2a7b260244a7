//! A failing script is named with its line, and costs only that call.

use crate::console::*;
use crate::scenario::*;
use gridrealm_game::{ScriptLimits, Scripts};
use std::hash::Hasher;

const WOLF: &str = "INSERT INTO creature_template (entry, name, scriptname) VALUES (1, 'wolf', 'wolf');
    INSERT INTO creature (guid, id, map, position_x, position_y) VALUES (1, 1, 1, 5, 0);";

/// Each line must fail with its cause, and leave the state working.
fn check_failures(cases: &[(&str, &str)]) {
    let lines: Vec<_> = cases.iter().map(|it| it.0).chain(["log('fine')"]).collect();
    let mut world = stage("", &[("console", &console(&lines))]).enter(0.0, 0.0);
    for (number, (line, cause)) in (1..).zip(cases) {
        world.run_line(1, number);
        let failures = std::mem::take(&mut world.script_failures);
        let is_right = |it: &String| it.starts_with(&format!("console.lua:{number}: ")) && it.contains(cause);
        assert!(failures.len() == 1 && is_right(&failures[0]), "{line} gave {failures:?}");
        world.run_line(1, lines.len());
        assert_eq!(world.heard(1), ["fine"], "after {line}");
    }
}

#[test]
fn mistakes_are_reported_with_file_and_line() {
    check_failures(&[
        ("local t = nil; return t.x", "nil value"),
        ("error('on purpose')", "on purpose"),
        ("error({})", ""),
        ("error('no place', 0)", "no place"),
        ("p.name()", "colon"),
        ("p:fly()", "no method fly"),
        ("p:evade()", "no method evade"),
        ("map.fly()", "no function map.fly"),
        ("p:damage('much')", "damage"),
        ("p:heal(0/0)", "out of range"),
        ("p:teleport(1e8, 0)", "outside the map"),
        ("p:cast(77)", "no spell 77"),
        ("p:add_aura(77)", "no aura 77"),
        ("p:give_experience(-1)", "give_experience"),
        ("p:set('x', {})", "not table"),
        ("p:set('x', ('x'):rep(1025))", "1024"),
        ("for i = 1, 33 do p:set_field('f' .. i, i) end", "32"),
        ("p:distance_to(5)", "expected an entity"),
        ("map.summon(77, 0, 0)", "no creature 77"),
        ("map.score(1)", "no battleground"),
        ("map.after(1)", "after"),
        ("math.random(2, 1)", "empty"),
        ("require('nothing')", "no script nothing.lua"),
        ("string.find('x', '[')", "malformed"),
        ("setmetatable({}, { __gc = print })", "__gc"),
    ]);
}

#[test]
fn endless_work_is_stopped_wherever_it_hides() {
    let lines = [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "local function f() pcall(f) pcall(f) end f()",
        "return setmetatable({}, { __index = function() while true do end end }).x",
        "table.sort({ 3, 2, 1 }, function() while true do end end)",
        "string.gsub('abc', '.', function() while true do end end)",
        "while true do p:health() end",
        "string.find(('a'):rep(5000), '.-.-.-.-b')",
        "string.match(('a'):rep(40), ('a?'):rep(40) .. ('a'):rep(40) .. 'b')",
        "for _ in string.gmatch(('('):rep(50000), '%b()') do end",
        "string.rep('', 1e15)",
        "table.move({}, 1, 1e15, 2)",
        "local m = {} local t = setmetatable({}, m) m.__len = function() return 1e15 end table.insert(t, 1, 0)",
        "local t = {} for i = 1, 20000 do t[i] = '' end while true do table.concat(t) end",
        "local s = ('x'):rep(200000) while true do s:upper() end",
    ];
    check_failures(&lines.map(|line| (line, "instructions")));
}

#[test]
fn closing_a_variable_cannot_outlast_the_budget() {
    let endless = "local m = {} local t = setmetatable({}, m) m.__close = function() while true do end end";
    let lines = [
        "setmetatable({}, { __close = print })",
        &format!("{endless} local it <close> = t"),
        &format!("{endless} local it <close> = t while true do end"),
        &format!("{endless} for _ in function() return 1 end, nil, nil, t do end"),
        "log('fine')",
    ];
    let mut world = stage("", &[("console", &console(&lines))]).enter(0.0, 0.0);
    (1..=lines.len()).for_each(|line| world.run_line(1, line));
    assert_eq!(std::mem::take(&mut world.script_failures).len(), 4);
    assert_eq!(world.heard(1), ["fine"]);
}

#[test]
fn memory_and_depth_are_bounded() {
    check_failures(&[
        ("local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(100) .. i end", "used up"),
        ("local function f() string.gsub('a', '.', f) end f()", "overflow"),
        ("local t = setmetatable({}, { __index = function(t, k) return t[k] end }) return t.x", "overflow"),
    ]);
    // Lua gives no place when it is refused memory, so these are known by the line on which their hook begins.
    let greedy = [
        "local s = 'x' while true do s = s .. s end",
        "string.rep(('x'):rep(1000), 100000)",
        "local function f() return 1 + f() end f()",
    ];
    let mut world = stage("", &[("console", &console(&greedy))]).enter(0.0, 0.0);
    (1..=greedy.len()).for_each(|line| world.run_line(1, line));
    let is_named = |it: &&String| it.starts_with("console.lua:") && it.contains("memory");
    assert_eq!(world.script_failures.iter().filter(is_named).count(), 3, "{:?}", world.script_failures);
}

#[test]
fn what_scripts_hoard_and_their_timers_have_a_limit() {
    let hoard = "kept = { kept, ('x'):rep(1000):rep(400) }";
    let lines = [hoard, "kept = nil", "for i = 1, 2000 do map.after(60, print) end"];
    let mut world = stage("", &[("console", &console(&lines))]).enter(0.0, 0.0);
    (0..100).for_each(|_| world.run_line(1, 1));
    assert!((10..30).contains(&world.script_failures.len()), "{:?}", world.script_failures);
    world.script_failures.clear();
    [2, 1, 3, 3, 3, 3, 3, 3].into_iter().for_each(|line| world.run_line(1, line));
    assert_eq!(world.script_failures, ["console.lua:3: a map has at most 10000 timers"]);
}

#[test]
fn ordinary_lua_is_not_refused() {
    let lines = [
        "log(#(' ' .. ('word '):rep(200)):match('^%s*(.-)%s*$'))",
        "log(('on 2027-01-04 21:30:59'):match('(%d+)-(%d+)-(%d+) (%d+):(%d+):(%d+)'))",
        "local n = 0 for k, v in ('key=value, '):rep(90):gmatch('(%w+)%s*=%s*([^,]+)') do n = n + 1 end log(n)",
        "log(('f(a(b)) \"c\" THE end'):match('(%b()) ([\"x])(.-)%2 %f[%u](%a+)()'))",
        "log(('a.b'):find('.', 1, true), ('hello'):gsub('l+', string.upper), ('%5.1f'):format(2))",
        "local s = '' for k, v in pairs({ 7, b = 1, a = 2, [true] = 3 }) do s = s .. tostring(k) .. v end log(s)",
        "local t = {} for i = 1, 1000 do table.insert(t, -i) end table.sort(t, function(a, b) return a < b end) \
         log(table.remove(t, 1), select('#', table.unpack(t)), utf8.len('né'))",
        "local A = {} A.__index = A function A:x() return 4 end log(setmetatable({}, A):x(), pcall(error, 'caught'))",
        "for i = 1, 5000 do local litter = { i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i } end log('swept')",
        "log(io, os, debug, load, loadfile, dofile, coroutine, xpcall, package, collectgarbage, string.dump)",
    ];
    let mut world = stage("", &[("console", &console(&lines))]).enter(0.0, 0.0);
    (1..=lines.len()).for_each(|line| world.run_line(1, line));
    let nothing = ["nil"; 11].join(" ");
    let expected = [
        "999",
        "2027 01 04 21 30 59",
        "90",
        "(a(b)) \" c THE 16",
        "2 heLLo   2.0",
        "true317a2b1",
        "-1000 999 2",
        "4 false caught",
        "swept",
        &nothing,
    ];
    assert_eq!(world.heard(1), expected);
}

#[test]
fn a_file_that_does_not_load_is_named() {
    for (source, fault) in [
        ("\nwhile true do end", "bad.lua:2: the call used up"),
        ("\n\nreturn {", "bad.lua:3:"),
        ("local x", "bad.lua: it must end by returning a table"),
        ("map.id()", "bad.lua:1: the map can be used in hooks"),
        ("return require('bad')", "requires itself"),
        ("return { on_deth = print }", "bad.lua: there is no hook on_deth"),
        ("return { on_death = 1 }", "bad.lua: on_death is not a function"),
    ] {
        let limits = ScriptLimits { instructions: 10_000, bytes: 1 << 20 };
        let (_, faults) = Scripts::new([("bad".into(), source.into())].into(), limits);
        assert!(faults.len() == 1 && faults[0].contains(fault), "{source} gave {faults:?}");
    }
}

#[test]
fn a_hook_that_causes_itself_neither_stalls_a_tick_nor_starves_the_others() {
    let wolf = "return { on_damage = function(me) me:heal(1) me:damage(1) end }";
    let script = console(&["map.creature(1):damage(1)", "log('fine')"]);
    let mut world = stage(WOLF, &[("wolf", wolf), ("console", &script)]).enter(0.0, 0.0);
    world.run_line(1, 1);
    world.run_line(1, 2);
    assert_eq!(world.heard(1), ["fine"]);
    assert!((10..100).contains(&world.map.stats().combat.hits));
}

#[test]
fn the_same_seed_gives_the_same_bytes() {
    let wolf = "return { on_spawn = function(me) me:every(0.1, function()
        for name in pairs({ ash = 1, birch = 2, cedar = 3, elm = 4 }) do me:say(name .. math.random(1000)) end
    end) end }";
    let setup = stage(WOLF, &[("wolf", wolf)]);
    let run = |seed| {
        let mut world = Setup { seed, ..setup.clone() }.enter(0.0, 0.0);
        world.advance(20 * TICK);
        (world.heard(1), world.all_bytes.finish())
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1).0, run(2).0);
}
