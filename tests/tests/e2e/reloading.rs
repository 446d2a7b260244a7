//! `reload` and `worldtool check`.

use crate::*;
use gridrealm_shared::database::Kind as Database;
use gridrealm_tests::Realm;

fn greeter(line: &str) -> String {
    format!("local greeter = {{}}\nfunction greeter.on_use(me)\n  me:say('{line}')\nend\nreturn greeter")
}

fn talk(client: &mut Client, name: &str) {
    let entity = entity_named(client, name);
    client.approach(entity, 3.0).and_then(|()| client.use_object(entity)).unwrap();
}

#[test]
fn rows_scripts_and_settings_change_with_players_online_and_a_bad_reload_changes_nothing() {
    let mut realm = Realm::demo();
    let mut ann = realm.join("Ann");
    let (gatekeeper, spells) = (entity_named(&mut ann, "Gatekeeper"), ann.catalog().unwrap().spells.len());
    // As Windows saves it.
    realm
        .site
        .put("scripts/npcs/Greeter.LUA", format!("\u{feff}{}", greeter("Well met").replace('\n', "\r\n")).as_bytes());
    realm.site.sql(
        Database::World,
        "UPDATE creature_template SET name = 'Sergeant', scriptname = ' GREETER', temper = 'Guard ' WHERE entry = 15;
         DELETE FROM creature WHERE id = 2; INSERT INTO spell (id, name) VALUES (100, 'Wave')",
    );
    realm.site.put("../worldserver.conf.d/more.conf", b"Motd = Fresh\nMapUpdateInterval = 20");
    assert!(realm.world.console("reload config").ends_with("need a restart: MapUpdateInterval."));
    talk(&mut ann, "Sergeant");
    hears(&mut ann, "Well met");
    sees(&mut ann, "Hare", false);
    assert_eq!((entity_named(&mut ann, "Gatekeeper"), ann.catalog().unwrap().spells.len()), (gatekeeper, spells + 1));
    assert_eq!(realm.log_in("Bob").welcome.unwrap().motd, "Fresh");

    realm.site.put("scripts/npcs/Greeter.LUA", greeter("it's broken").as_bytes());
    realm.site.sql(Database::World, "UPDATE creature_template SET name = 'Corporal' WHERE entry = 15");
    assert!(realm.world.console("reload").contains("greeter.lua:3:"));
    realm.site.put("scripts/npcs/Greeter.LUA", greeter("Hail").as_bytes());
    realm.site.put("../worldserver.conf.d/more.conf", b"Rate.XP.Kill = much");
    assert!(realm.world.console("reload").contains("Rate.XP.Kill"));
    ann.notices.clear();
    talk(&mut ann, "Sergeant");
    hears(&mut ann, "Well met");
}

#[test]
fn a_failing_script_is_logged_with_its_line_and_play_goes_on() {
    let mut realm = Realm::demo();
    let script = "return { everywhere = true, on_message = function(player, name)\n  while name == 'spin' do end\n  player:tell(name)\nend }";
    realm.site.put("scripts/echo.lua", script.as_bytes());
    reload(&mut realm);
    let mut ann = realm.join("Ann");
    ["spin", "still here"].iter().for_each(|name| ann.send_custom(name, Vec::new()).unwrap());
    hears(&mut ann, "still here");
    realm.world.wait_for_log("map 9000: echo.lua:2: the call used up its 200000 instructions");
}

#[test]
fn check_and_reload_name_the_table_the_row_and_the_cause() {
    let mut realm = Realm::demo();
    assert!(realm.site.run("worldtool", &["check"], "").unwrap().starts_with("No faults in 5 maps"));
    let faults = [
        (
            "UPDATE spell_effect SET entry = 404 WHERE spell = 22",
            "table spell_effect, row 22, 1: entry is 404, and aura has no such row",
        ),
        (
            "UPDATE spell SET target = 'foe' WHERE id = 45",
            "table spell, row 45: target is \"foe\", and must be one of caster, enemy,",
        ),
        (
            "UPDATE creature SET path_id = 9 WHERE guid = 29",
            "table creature, row 29: path_id is 9, and waypoint_data has no such row",
        ),
        ("UPDATE creature SET wander_distance = -1 WHERE guid = 3", "table creature, row 3: wander_distance is -1"),
        ("UPDATE gameobject SET linked_guid = 1 WHERE guid = 7", "table gameobject, row 7: linked_guid is 1"),
        (
            "UPDATE creature_template SET scriptname = 'gone' WHERE entry = 2",
            "row 2: scriptname is \"gone\", and ScriptsDir has no gone.lua",
        ),
        (
            "UPDATE spell_effect SET entry = 13 WHERE spell = 42",
            "row 42, 1: the spell that an area casts cannot make an area",
        ),
        ("UPDATE rule SET value = -5 WHERE name = 'miss'", "table rule, row miss: value is -5"),
        ("DELETE FROM graveyard WHERE side = 2", "battleground 9004 has no graveyard with side 2"),
    ];
    realm.site.sql(Database::World, &faults.map(|(sql, _)| sql).join(";"));
    let check = gridrealm_tests::binary("worldtool", realm.site.path()).arg("check").output().unwrap();
    assert!(!check.status.success());
    for report in [String::from_utf8(check.stdout).unwrap(), realm.world.console("reload")] {
        assert!(!report.contains("spell is 45"), "a bad row is not also called missing: {report}");
        faults.iter().for_each(|(_, fault)| assert!(report.contains(fault), "{fault} is not in: {report}"));
    }
}

#[test]
fn a_world_whose_references_all_dangle_still_runs() {
    let mut realm = Realm::demo();
    realm.site.sql(Database::World, "DELETE FROM aura; DELETE FROM faction; DELETE FROM spell WHERE id > 1; DELETE FROM waypoint_data; \
        DELETE FROM scene_step; DELETE FROM spawn_group; DELETE FROM pool_template; DELETE FROM battleground; DELETE FROM player_class WHERE id > 1");
    realm.restart(rustix::process::Signal::TERM);
    let mut gm = realm.join_as_staff("Gwen", 3);
    ["tele Camp", "tele Crypt", "cast 1", "reload"].iter().for_each(|line| _ = gm.command(line).unwrap());
    assert!(place(&mut gm).0 == 9003 && !realm.world.log().contains("panicked"));
}
