use crate::*;
use gridrealm_tests::{Realm, Site};

/// Ann is in the vale and Bob in the town, both saved there.
fn two_maps(site: Site) -> (Realm, Client, Client) {
    let mut realm = site.world("Debug.Commands", 1).start();
    let (mut ann, mut bob) = (realm.join_as_staff("Ann", 2), realm.join_as_staff("Bob", 2));
    go(&mut ann, VALE, 9.0, 9.0);
    go(&mut bob, TOWN, 20.0, 15.0);
    realm.world.console("saveall");
    (realm, ann, bob)
}

#[track_caller]
fn enters_afresh(client: &mut Client) {
    client.wait_until("a new entry", |it| it.notices.iter().any(|it| matches!(it, Kind::EnteredMap(_)))).unwrap();
    client.notices.clear();
}

fn ticks(realm: &mut Realm, map: u32) -> u64 {
    realm.map_info(map)["ticks"].as_u64().unwrap()
}

#[test]
fn a_slow_map_delays_no_other_and_keeps_true_time() {
    let (mut realm, mut ann, mut bob) = two_maps(Site::default());
    realm.world.console("debug map stall 9001 1000");
    let (slow, quick) = (ticks(&mut realm, TOWN), ticks(&mut realm, VALE));
    realm.join("Cat").walk_to(1.0, 1.0).unwrap();
    ann.say("still here").unwrap();
    realm.wait_for_map(TOWN, "three slow ticks", |map| map["ticks"].as_u64() >= Some(slow + 3));
    // In lockstep the two would be equal.
    assert!(ticks(&mut realm, VALE) - quick > 3 * (ticks(&mut realm, TOWN) - slow));

    let mut time_of_a_move = |x| {
        bob.step_to(x, 15.0).unwrap();
        bob.wait_until("the move", |it| it.view.named("Bob").any(|bob| bob.position.x == x)).unwrap();
        bob.view.time_ms
    };
    let earlier = time_of_a_move(19.0);
    assert!(time_of_a_move(18.0) >= earlier + 1000, "its clock counts the stall");
}

#[test]
fn a_panicking_map_is_rebuilt_and_in_the_end_closed_with_its_players_connected() {
    let (mut realm, mut ann, mut bob) = two_maps(Site::default());
    let guard = bob.view.named("Town Guard").next().unwrap().id;
    bob.select(guard).unwrap();
    bob.command("die").unwrap();
    ann.notices.clear();
    for phase in ["", "delayed"] {
        bob.notices.clear();
        realm.world.console(&format!("debug map panic 9001 {phase}"));
        enters_afresh(&mut bob);
        assert_eq!(place(&mut bob), (TOWN, 20.0, 15.0));
        sees(&mut bob, "Town Guard", true);
        assert_eq!(bob.view.named("Town Guard").count(), 1, "the other is still dead");
    }
    realm.world.console("debug map panic 9001");
    enters_afresh(&mut bob);
    assert_eq!(place(&mut bob).0, VALE, "at his bind point");
    assert!(realm.map_info(TOWN)["status"].as_str().unwrap().starts_with("closed"));
    bob.command("tele Millbrook").unwrap_err();
    realm.world.console("map reopen 9001");
    go(&mut bob, TOWN, 20.0, 15.0);

    assert_eq!(place(&mut ann), (VALE, 9.0, 9.0));
    assert!(ann.notices.is_empty(), "the other map noticed nothing");
}

#[test]
fn the_watchdog_names_a_stuck_map_which_is_then_replaced() {
    let (mut realm, mut ann, mut bob) =
        two_maps(Site::default().world("MaxCoreStuckTime", 4).world("MapUpdate.Threads", 1));
    bob.notices.clear();
    realm.world.console("debug map stall 9001 3600000");
    realm.world.wait_for_log("map 9001 has been stuck in one update for 2 s");
    enters_afresh(&mut bob);
    bob.say("free again").unwrap();
    ann.say("me too").unwrap();
    realm.world.console("server shutdown");
    assert!(realm.world.wait().success());
}

#[test]
fn slow_storage_holds_up_only_those_who_wait_for_it() {
    let (mut realm, mut ann, mut bob) = two_maps(Site::default());
    realm.world.console("debug storage delay 3600000");
    ann.command("tele Peak").unwrap();
    realm.wait_for_map(VALE, "the cold grid to be asked for", |map| map["grids"]["loading"] != 0);
    // That grid and Ann's save now take an hour. Her map and Bob's go on.
    let before = ticks(&mut realm, VALE);
    bob.walk_to(17.0, 15.0).unwrap();
    go(&mut bob, VALE, 0.0, 0.0);
    bob.walk_to(3.0, 0.0).unwrap();
    assert!(ticks(&mut realm, VALE) > before + 3 && realm.info(1)["saves_waiting"] != 0);
    ann.ping().unwrap();
}

#[test]
fn a_resume_in_the_middle_of_a_portal_gets_the_new_map() {
    let (mut realm, mut ann, _bob) = two_maps(Site::default());
    go(&mut ann, VALE, 26.75, 0.0);
    // Slow ticks hold each step apart: the portal in one, the drop in the next, and the resume during that.
    realm.world.console("debug map stall 9000 700");
    let next_tick = |realm: &mut Realm| {
        let before = ticks(realm, VALE);
        realm.wait_for_map(VALE, "a tick", |map| map["ticks"].as_u64() > Some(before));
    };
    next_tick(&mut realm);
    [27.5, 28.0].into_iter().try_for_each(|x| ann.step_to(x, 0.0)).unwrap();
    next_tick(&mut realm);
    ann.wire.socket().shutdown(std::net::Shutdown::Both).unwrap();
    next_tick(&mut realm);
    let mut resumed = ann.resume().unwrap();
    resumed.say("can you hear me?").unwrap();
    assert_eq!(place(&mut resumed), (TOWN, 5.0, 13.0));
}
