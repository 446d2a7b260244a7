use crate::*;
use gridrealm_shared::database::Kind as Database;
use gridrealm_tests::{Realm, Site, eventually};
use rustix::process::Signal;

fn saved_x(realm: &Realm, name: &str) -> Option<f64> {
    realm.site.number(Database::Characters, &format!("SELECT position_x FROM characters WHERE name = '{name}'"))
}

#[test]
fn every_way_of_stopping_saves_and_the_port_is_free_at_once() {
    let mut realm = Realm::demo();
    let port = realm.world.address().rsplit(':').next().unwrap().to_owned();
    realm.site = realm.site.world("WorldServerPort", port);
    for (x, signal) in [(5.0, Some(Signal::INT)), (6.0, Some(Signal::TERM)), (7.0, None)] {
        let mut ann = realm.join("Ann");
        ann.walk_to(x, 1.0).unwrap();
        match signal {
            Some(signal) => realm.world.signal(signal),
            None => drop(realm.world.console("server shutdown")),
        }
        assert_eq!(goodbye(&mut ann), Reason::Shutdown);
        assert!(realm.world.wait().success());
        realm.start_world();
        assert_eq!(place(&mut realm.join("Ann")), (VALE, x, 1.0));
    }
    realm.auth.signal(Signal::TERM);
    assert!(realm.auth.wait().success());
    realm.world.signal(Signal::TERM);
    realm.world.wait();
    let files = std::fs::read_dir(realm.site.path().join("data")).unwrap().flatten();
    assert!(
        files.into_iter().all(|file| !file.file_name().to_string_lossy().ends_with("-wal")),
        "a plain copy is whole"
    );
}

#[test]
fn a_logout_a_saveall_and_the_interval_each_survive_a_crash() {
    let mut realm = Realm::demo();
    let (mut ann, mut bob) = (realm.join("Ann"), realm.join("Bob"));
    bob.walk_to(6.0, 0.0).unwrap();
    assert_eq!(realm.world.console("saveall"), "All characters are saved.");
    ann.walk_to(5.0, 0.0).unwrap();
    ann.log_out().unwrap();
    realm.site = realm.site.world("PlayerSaveInterval", 1000);
    realm.restart(Signal::KILL);
    assert_eq!((saved_x(&realm, "Ann"), saved_x(&realm, "Bob")), (Some(5.0), Some(6.0)));

    let mut ann = realm.join("Ann");
    ann.walk_to(8.0, 0.0).unwrap();
    eventually("the periodic save", || (saved_x(&realm, "Ann") == Some(8.0)).then_some(()));
}

#[test]
fn during_an_outage_play_goes_on_logins_fail_clearly_and_saves_land_after() {
    let mut realm = Site::default().world("PlayerSaveInterval", 1000).start();
    let (mut ann, mut bob, mut cat) = (realm.join("Ann"), realm.join("Bob"), realm.log_in("Cat"));
    let unlock = realm.site.lock(Database::Characters);
    realm.world.wait_for_log("the characters database failed");
    ann.walk_to(9.0, 0.0).unwrap();
    ann.log_out().unwrap();
    bob.walk_to(-9.0, 0.0).unwrap();
    assert_eq!(reason(cat.play("Cat")), Reason::Unavailable);
    assert_eq!(reason(ann.play("Ann")), Reason::Unavailable);
    assert!(realm.world.console("saveall").starts_with("Error: Not saved yet"));
    assert!(realm.info(1)["saves_waiting"].as_u64() <= Some(4), "newer saves replace older ones");

    unlock(&realm.site);
    realm.world.wait_for_log("the characters database is back");
    ann.play("Ann").unwrap();
    assert_eq!((place(&mut ann), saved_x(&realm, "Bob")), ((VALE, 9.0, 0.0), Some(-9.0)));
    cat.play("Cat").unwrap();
}

#[test]
fn a_shutdown_without_its_database_waits_and_never_claims_success_falsely() {
    let mut realm = Realm::demo();
    for (x, is_patient) in [(9.0, true), (12.0, false)] {
        let mut ann = realm.join("Ann");
        ann.walk_to(x, 0.0).unwrap();
        let unlock = realm.site.lock(Database::Characters);
        realm.world.signal(Signal::TERM);
        realm.world.wait_for_log("waiting for the characters database");
        assert!(realm.world.is_running() && Client::log_in(&realm.login_of("Bob")).is_err());
        if !is_patient {
            realm.world.wait_for_log("once more to give up");
            realm.world.signal(Signal::TERM);
            realm.world.wait_for_log("saves not written");
        }
        unlock(&realm.site);
        assert_eq!((realm.world.wait().success(), saved_x(&realm, "Ann")), (is_patient, Some(9.0)));
        realm.start_world();
    }
}

#[test]
fn a_character_claimed_elsewhere_is_reloaded_rather_than_overwritten() {
    let mut realm = Realm::demo();
    let mut ann = realm.join("Ann");
    realm.world.console("saveall");
    realm.site.sql(Database::Characters, "UPDATE characters SET epoch = epoch + 1, position_x = 44, position_y = 55");
    assert!(realm.world.console("saveall").starts_with("Error: Saves rejected"));
    ann.wait_until("the reload", |it| it.player.as_ref().is_some_and(|it| it.position.x == 44.0)).unwrap();
    assert_eq!(saved_x(&realm, "Ann"), Some(44.0));

    realm.world.console("saveall");
    realm.site.sql(Database::Characters, "UPDATE characters SET epoch = epoch + 1");
    realm.world.signal(Signal::TERM);
    assert!(!realm.world.wait().success() && realm.world.log().contains("1 saves were rejected"));
}

#[test]
fn a_database_that_is_not_ours_or_is_newer_is_refused_untouched() {
    let refuses = |site: Site, file: &str, cause: &str| {
        let path = site.path().join("data").join(file);
        let before = std::fs::read(&path).unwrap();
        let error = site.run("worldserver", &[], "").unwrap_err();
        assert!(error.contains(file) && error.contains(cause), "{error}");
        assert!(std::fs::read(&path).unwrap() == before);
    };
    let site = Site::default();
    site.sql(Database::World, "DROP TABLE gridrealm_world_migrations");
    refuses(site, "world.sqlite", "is not a Gridrealm world database");
    let site = Site::default();
    site.sql(Database::Characters, "UPDATE gridrealm_characters_migrations SET version = 99 WHERE version = 1");
    refuses(site, "characters.sqlite", "has version 99 and this build knows 2");
    let site = Site::default();
    site.put("auth.sqlite", &b"a shopping list\n".repeat(100));
    refuses(site, "auth.sqlite", "not a database");
}
