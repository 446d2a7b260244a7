use crate::*;
use gridrealm_client::proto::Channel;
use gridrealm_tests::{Realm, Site, eventually};
use rustix::process::Signal;

fn names(help: &str) -> Vec<String> {
    let name = |line: &str| line.split("  ").next().unwrap().split(['<', '[']).next().unwrap().trim().to_owned();
    help.lines().map(name).collect()
}

#[test]
fn each_command_is_refused_below_its_level_and_is_in_the_manual() {
    let mut realm = Site::default().world("Debug.Commands", 1).start();
    let all = names(&realm.world.console("help"));
    let manual = include_str!("../../../docs/commands.md");
    assert!(all.iter().all(|name| manual.contains(name.rsplit(' ').next().unwrap())));
    let mut allowed_below = 0;
    for level in 0..=3 {
        let mut client = realm.join_as_staff(&format!("Level{level}"), level);
        let allowed = names(&client.command("help").unwrap());
        assert!(allowed.len() > allowed_below && (level > 0 || allowed == ["account password", "help"]));
        allowed_below = allowed.len();
        for name in all.iter().filter(|name| !allowed.contains(name)) {
            let error = client.command(&format!("{name} Level0 1 1")).unwrap_err().to_string();
            assert!(
                error.contains("no such command") || error.contains("Did you mean"),
                "{name} at level {level}: {error}"
            );
        }
    }
    assert!(allowed_below < all.len());
}

#[test]
fn staff_cannot_act_on_their_betters_or_promote_themselves() {
    let mut realm = Realm::demo();
    let (mut admin, mut master) = (realm.join_as_staff("Admin", 3), realm.join_as_staff("Master", 2));
    for line in ["kick Admin", "mute Admin 1", "summon Admin", "ban account Admin 1h", "tele name Admin Peak"] {
        master.command(line).unwrap_err();
    }
    admin.command("account set gmlevel Master 3").unwrap_err();
    admin.command("account set gmlevel Master 0").unwrap();
    master.command("gps").unwrap_err();
    realm.auth.console("account set gmlevel Master 1");
    eventually("the new level", || master.command("gps").ok());
}

#[test]
fn gms_travel_and_fetch() {
    let mut realm = Realm::demo();
    let (mut gm, mut bob) = (realm.join_as_staff("Gwen", 2), realm.join("Bob"));
    assert_eq!(gm.command("lookup tele mill").unwrap(), "Millbrook (map 9001)");
    gm.command("tele mill").unwrap();
    assert!(gm.command("gps").unwrap().starts_with("Map 9001 (Millbrook), x 20.00, y 15.00"));
    gm.command("summon bob").unwrap();
    assert_eq!(place(&mut bob), (TOWN, 20.0, 15.0));
    realm.world.console("tele name Bob Lake");
    assert_eq!(place(&mut bob), (VALE, -40.0, -380.0));
    assert!(realm.world.console("gps Bob").contains("Water up to 0.00"));
    gm.command("appear Bob").unwrap();
    assert_eq!(place(&mut gm), (VALE, -40.0, -380.0));

    gm.command("go xyz 9000 9000").unwrap();
    hears(&mut gm, "cannot stand");
    assert_eq!(place(&mut gm), (VALE, -40.0, -380.0));
    for line in ["go 1e9 0", "go nan 0", "go 0 0 0 77", "go here", "tele Nowhere", "appear Nobody", "modify speed nan"]
    {
        gm.command(line).unwrap_err();
    }
    assert!(realm.world.console("go 0 0").contains("needs a character"));
    gm.command("modify speed 3").unwrap();
    gm.walk_to(-10.0, -380.0).unwrap();
    assert_eq!((gm.in_world().unwrap().speed, gm.in_world().unwrap().corrections), (21.0, 0));
}

#[test]
fn a_hidden_gm_stays_hidden_across_logins() {
    let mut realm = Realm::demo();
    let (mut gm, mut peer, mut bob) =
        (realm.join_as_staff("Gwen", 2), realm.join_as_staff("Peer", 2), realm.join("Bob"));
    gm.command("gm visible off").unwrap();
    sees(&mut bob, "Gwen", false);
    assert_eq!(reason(bob.chat(Channel::Whisper, "Gwen", "are you there?")), Reason::NotFound);
    gm.log_out().unwrap();
    gm.play("Gwen").unwrap();
    peer.ground().unwrap();
    bob.ground().unwrap();
    assert_eq!((peer.view.named("Gwen").count(), bob.view.named("Gwen").count()), (1, 0));
    realm.world.console("account set gmlevel Gwen 0");
    sees(&mut bob, "Gwen", true);
}

#[test]
fn an_added_creature_can_be_killed_and_raised_and_is_there_after_a_restart() {
    let mut realm = Realm::demo();
    let mut gm = realm.join_as_staff("Gwen", 2);
    assert_eq!(gm.command("lookup creature GOAT").unwrap(), "Mountain Goat (entry 5)");
    gm.command("npc add 99").unwrap_err();
    gm.command("npc add 5 -3").unwrap_err();
    assert_eq!(gm.command("npc add 5").unwrap(), "Added Mountain Goat with guid 41.");
    sees(&mut gm, "Mountain Goat", true);
    gm.command("die").unwrap_err();
    let goat = gm.view.named("Mountain Goat").next().unwrap().id;
    gm.select(goat).unwrap();
    gm.command("die").unwrap();
    gm.command("respawn").unwrap();
    assert_eq!(gm.view.named("Mountain Goat").map(|it| it.dead).collect::<Vec<_>>(), [false]);
    realm.restart(Signal::KILL);
    sees(&mut realm.join("Bob"), "Mountain Goat", true);
}

#[test]
fn a_shutdown_is_announced_and_can_be_cancelled() {
    let mut realm = Realm::demo();
    let mut ann = realm.join("Ann");
    realm.world.console("server shutdown 1h");
    hears(&mut ann, "shuts down in 3600 s");
    assert_eq!(realm.world.console("server shutdown cancel"), "Cancelled.");
    let info = realm.world.console("server info");
    assert!(
        info.contains("Players: 1 in the world") && info.contains("Map 9000 Alder Vale: open, 1 players"),
        "{info}"
    );
    realm.world.console("server shutdown 1");
    assert_eq!(goodbye(&mut ann), Reason::Shutdown);
    assert!(realm.world.wait().success());
}
