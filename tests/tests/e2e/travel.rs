use crate::*;
use gridrealm_client::Progress;
use gridrealm_client::proto::GroundKind;
use gridrealm_shared::database::Kind as Database;
use gridrealm_tests::{Realm, Site};
use rustix::process::Signal;

#[test]
fn a_portal_joins_the_continent_and_the_town_and_loses_nothing_on_the_way() {
    let mut realm = Realm::demo();
    let mut ann = realm.join_as_staff("Ann", 2);
    go(&mut ann, VALE, 26.75, 0.0);
    // In one burst, so that the map gets the speech after she has left it.
    ann.step_to(27.5, 0.0).unwrap();
    ["one", "two", "three"].into_iter().try_for_each(|text| ann.send(say(text))).unwrap();
    assert_eq!(place(&mut ann), (TOWN, 5.0, 13.0));
    assert_eq!((heard(&ann), ann.player.as_ref().unwrap().ground), (vec!["one", "two", "three"], GroundKind::Tiles));
    sees(&mut ann, "Town Guard", true);
    assert_eq!(ann.view.named("Gatekeeper").count(), 0);

    // Into a house, by its door.
    assert_eq!(ann.walk_to(4.0, 20.0).unwrap(), Progress::Arrived);
    assert_eq!(ann.in_world().unwrap().corrections, 0);
    assert_eq!(ann.walk_to(1.0, 13.0).unwrap(), Progress::Teleported);
    assert_eq!(place(&mut ann), (VALE, 24.0, 0.0));
}

#[test]
fn a_cheat_is_put_back_and_others_never_see_it_gain() {
    let realm = Realm::demo();
    let (mut ann, mut bob) = (realm.join("Ann"), realm.join("Bob"));
    let start @ (_, x, y) = place(&mut ann);
    for to in [x - 60.0, f32::NAN, 1e30] {
        ann.step_to(to, y).unwrap();
        assert_eq!(place(&mut ann), start);
    }
    assert_eq!(ann.in_world().unwrap().corrections, 3);
    bob.ground().unwrap();
    assert_eq!(bob.view.named("Ann").next().unwrap().position.x, x);
}

#[test]
fn a_lost_position_falls_back_to_the_bind_point_and_then_to_a_start_point() {
    let realm = Realm::demo();
    let mut ann = realm.join("Ann");
    let mut enter_after = |change: &str| {
        ann.log_out().unwrap();
        realm.site.sql(Database::Characters, &format!("UPDATE characters SET {change}"));
        ann.play("Ann").unwrap();
        place(&mut ann)
    };
    let bind = format!("bind_map = {TOWN}, bind_x = 20, bind_y = 15");
    assert_eq!(enter_after(&format!("{bind}, position_x = 7, position_y = 8, position_z = -900")), (VALE, 7.0, 8.0));
    assert_eq!(enter_after("map = 77"), (TOWN, 20.0, 15.0));
    assert_eq!(enter_after("position_x = 0, position_y = 0"), (TOWN, 20.0, 15.0), "that is a wall");
    assert_eq!(enter_after(&format!("map = {VALE}, position_x = 1e30")), (TOWN, 20.0, 15.0));
    let (map, x, y) = enter_after(&format!("map = {VALE}, position_x = 9000, bind_x = 0"));
    assert!(map == VALE && x.abs() <= 4.0 && y.abs() <= 4.0);
    assert_eq!(enter_after("map = 77"), (map, x, y), "the start point became the bind point");
}

#[test]
fn grids_load_ahead_go_to_sleep_and_unload() {
    let mut realm = Site::default().world("GridCleanUpDelay", 1500).world("Logger.maps", "debug").start();
    // The lamplighter is active, and alone in his grid.
    let only_his =
        |map: &serde_json::Value| map["creatures"] == 1 && map["grids"]["removal"] == 0 && map["grids"]["idle"] == 0;
    let before = realm.wait_for_map(VALE, "the active creature's grids", |map| {
        only_his(map) && map["grids"]["loading"] == 0 && map["grids"]["active"] == 2
    });
    let mut ann = realm.join_as_staff("Ann", 2);
    go(&mut ann, VALE, 660.0, 266.0);
    sees(&mut ann, "Gatekeeper", false);
    realm.world.wait_for_log("map 9000 loaded grid 30,31 with 2 spawns");
    realm.world.wait_for_log("map 9000 unloaded grid 31,32");
    ann.log_out().unwrap();
    realm.world.wait_for_log("map 9000 unloaded grid 30,31");
    realm.wait_for_map(VALE, "them to unload", |map| only_his(map) && map["grids"] == before["grids"]);
}

#[test]
fn a_kill_survives_grid_unloading_and_a_crash_and_ends_on_time() {
    let mut realm = Site::default().world("GridCleanUpDelay", 1000).start();
    let wolves = |client: &mut Client| {
        go(client, VALE, -540.0, 400.0);
        client.view.named("Old Greyfang").filter(|wolf| !wolf.dead).map(|wolf| wolf.id).collect::<Vec<_>>()
    };
    let mut ann = realm.join_as_staff("Ann", 2);
    let wolf = wolves(&mut ann)[0];
    ann.select(wolf).unwrap();
    assert_eq!(ann.command("die").unwrap(), "Old Greyfang dies, and returns in 21600 s.");
    assert!(ann.view.get(wolf).unwrap().dead);
    go(&mut ann, TOWN, 20.0, 15.0);
    realm.wait_for_map(VALE, "the den to unload", |map| map["creatures"] == 1);
    assert!(wolves(&mut ann).is_empty());

    realm.restart(Signal::KILL);
    assert!(wolves(&mut realm.join("Ann")).is_empty());
    realm.world.signal(Signal::TERM);
    realm.world.wait();
    realm.site.sql(Database::Characters, "UPDATE creature_respawn SET respawn_at_ms = respawn_at_ms - 21595000");
    realm.start_world();
    let mut ann = realm.join("Ann");
    sees(&mut ann, "Old Greyfang", true);
    assert_eq!(wolves(&mut ann).len(), 1);
}
