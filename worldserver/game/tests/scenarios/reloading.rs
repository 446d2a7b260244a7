use crate::console::*;
use crate::fighting::SECOND;
use gridrealm_game::UnitOrder;

#[test]
fn only_what_has_changed_is_replaced() {
    let rows = |changes| {
        beast(1, "same", [3.0, 0.0], "faction = 0")
            + &beast(2, "changed", [0.0, 3.0], changes)
            + "INSERT INTO spell (id, name) VALUES (1, 'Bite');
            INSERT INTO spell_effect (spell, effect, amount) VALUES (1, 'damage', 1);
            INSERT INTO creature_spell (creature, spell) VALUES (1, 1);"
    };
    let mut world =
        stage(&(rows("faction = 0") + &beast(3, "removed", [-3.0, 0.0], "faction = 0")), &[]).enter(0.0, 0.0);
    ["same", "changed", "removed"].iter().for_each(|it| _ = world.work_on(1, it, UnitOrder::Damage(100)));
    world.reload_with(stage(&(rows("healthmodifier = 2") + &beast(4, "added", [0.0, -3.0], "faction = 0")), &[]));
    world.advance(3 * SECOND);
    assert_eq!(["same", "changed", "added"].map(|it| world.known(1, it).health), [900, 2000, 1000]);
    assert_eq!((world.victim_of("same"), world.map.stats().creatures), ("P1".into(), 3));
}

#[test]
fn scripts_start_afresh_and_take_up_the_fight() {
    let edition = |word: &str| {
        let script = "return { everywhere = true,
            on_load = function() map.announce('load ' .. tostring(kept)) kept = 1 end,
            on_spawn = function(me) me:say('spawn') end,
            on_engage = function(me, enemy) me:every(1, function() me:say('WORD ' .. enemy:name()) end) end }";
        stage(&beast(1, "wolf", [3.0, 0.0], "scriptname = 'wolf'"), &[("wolf", &script.replace("WORD", word))])
    };
    let mut world = edition("old").enter(0.0, 0.0);
    world.work_on(1, "wolf", UnitOrder::Damage(1));
    world.advance(SECOND);
    assert_eq!(world.heard(1).last().unwrap(), "old P1");
    world.reload_with(edition("new"));
    world.advance(SECOND);
    assert_eq!(world.heard(1), ["load nil", "spawn", "new P1"]);
}

#[test]
fn a_new_enmity_holds_for_creatures_that_are_already_there() {
    let wolf = beast(1, "wolf", [10.0, 0.0], "faction = 2");
    let mut world = stage(&(wolf.clone() + "DELETE FROM faction_stance;"), &[]).enter(0.0, 0.0);
    world.advance(SECOND);
    assert_eq!(world.victim_of("wolf"), "");
    world.reload_with(stage(&wolf, &[]));
    world.until(SECOND, |world| world.victim_of("wolf") == "P1");
}
