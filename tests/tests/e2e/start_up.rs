use crate::*;
use glam::Vec2;
use gridrealm_shared::database::Kind as Database;
use gridrealm_tests::{Process, Realm, Site, binary};

#[test]
fn the_thread_settings_take_effect_and_connections_are_spread() {
    let mut realm =
        Site::default().world("Network.Threads", 3).world("MapUpdate.Threads", 5).auth("Password.Threads", 3).start();
    let mut clients: Vec<_> = (0..6).map(|number| realm.join(&format!("Player{number}"))).collect();
    let count = |server: &Process, prefix| server.thread_names().iter().filter(|name| name.starts_with(prefix)).count();
    assert_eq!((count(&realm.world, "network-"), count(&realm.world, "map-"), count(&realm.auth, "hash-")), (3, 5, 3));
    assert_eq!(realm.info(1)["connections_per_network_thread"].to_string(), "[2,2,2]");
    clients[0].say("on every thread").unwrap();
    clients[1..].iter_mut().for_each(|client| hears(client, "on every thread"));

    clients[1].log_out().unwrap();
    clients.remove(1);
    realm.world.wait_for_log("Player1 disconnected");
    let _newcomer = realm.join("Newcomer");
    assert_eq!(realm.info(1)["connections_per_network_thread"].to_string(), "[2,2,2]");
}

#[test]
fn a_mistake_in_the_conf_stops_start_up_before_anything_is_created() {
    for (key, value, advice) in [
        ("MapUpdate.Thread", "2", "the nearest valid key is MapUpdate.Threads"),
        ("GridCleanUpDelay", "5m", "milliseconds"),
        ("Visibility.Distance.Continents", "9000", "from 10 to 534"),
        ("Logger.maps", "loud", "debug, info"),
        ("WorldDatabaseInfo", "127.0.0.1;3306;trinity;hunter2;world", "sqlite:FILE"),
    ] {
        let site = Site::default().world(key, value);
        let error = site.run("worldserver", &[], "").unwrap_err();
        assert!(error.contains("worldserver.conf line ") && error.contains(key) && error.contains(advice), "{error}");
        assert!(!error.contains("hunter2") && !site.path().join("data/world.sqlite").exists());
    }
    let checked = Site::default().world("playerlimit", 7).run("worldserver", &["--check"], "").unwrap();
    assert!(checked.contains("PlayerLimit = \"7\"") && !checked.contains("Motd"), "{checked}");
    assert!(Site::default().run("authserver", &["-c", "absent.conf"], "").unwrap_err().contains("absent.conf"));
}

#[test]
fn the_shipped_conf_files_work_with_overrides_and_logs_reach_a_file() {
    let site = Site::default();
    for (server, port_key) in [("authserver", "TC_REALM_SERVER_PORT"), ("worldserver", "GRIDREALM_WORLD_SERVER_PORT")] {
        let dist =
            std::fs::read_to_string(format!("{}/../etc/{server}.conf.dist", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let mut command = binary(server, site.path());
        command.arg("-c").arg(site.put("my.conf", (dist + "Rate.XP.Explore = 2\n").as_bytes())).env(port_key, "0");
        let mut process = Process::spawn(command);
        assert!(!process.address().ends_with(":3724") && !process.address().ends_with(":8085"));
        process.signal(rustix::process::Signal::TERM);
        process.wait();
        let logs = std::fs::read_dir(site.path().join("data/logs")).unwrap().flatten();
        let file = logs.into_iter().find(|it| it.file_name().to_string_lossy().starts_with(server)).unwrap();
        assert_eq!(std::fs::read_to_string(file.path()).unwrap().matches("Rate.XP.Explore").count(), 1);
    }
}

#[test]
fn each_subsystem_has_its_own_log_level() {
    let mut realm = Site::default().world("Logger.sessions", "warn").world("Logger.maps", "2,Console Server").start();
    realm.join("Ann");
    realm.world.console("saveall");
    realm.world.wait_for_log("saveall");
    assert!(realm.world.log().contains("loaded grid") && !realm.world.log().contains("Ann connected"));
}

#[test]
fn a_port_in_use_is_explained() {
    let realm = Realm::demo();
    let port = realm.world.address().rsplit(':').next().unwrap().to_owned();
    let site = Site::default().world("WorldServerPort", &port).auth("RealmServerPort", &port);
    assert!(
        site.run("worldserver", &[], "").unwrap_err().contains("in use; stop what has it, or change WorldServerPort")
    );
    assert!(site.run("authserver", &[], "").unwrap_err().contains("change RealmServerPort"));
}

#[test]
fn a_low_open_file_limit_is_explained_and_kept_to() {
    let mut realm = Realm::demo();
    realm.world.console("server shutdown");
    realm.world.wait();
    let mut command = std::process::Command::new("sh");
    command.args(["-c", "ulimit -n 100 && exec \"$0\""]).arg(binary("worldserver", realm.site.path()).get_program());
    command.current_dir(realm.site.path());
    realm.world = Process::spawn(command);
    assert!(realm.world.wait_for_log("the open-file limit of 100").contains("ulimit -n"));
    realm.world.wait_for_log("is ready");
    let mut ann = realm.join_as_staff("Ann", 2);
    let _throng: Vec<_> = (0..120).map(|_| std::net::TcpStream::connect(realm.world.address()).unwrap()).collect();
    realm.world.wait_for_log("open-file limit is reached");
    go(&mut ann, VALE, 660.0, 130.0);
    ann.log_out().unwrap();
}

#[test]
fn a_large_world_starts_without_loading_its_spawns() {
    let homes = (0..150_000).map(|index| (Vec2::new((index % 400) as f32, (index / 400) as f32) - 200.0) * 20.0);
    let mut realm = Site::default().with_hills(10.0).with_spawns(homes, 5.0).start();
    for stage in ["opened the databases in ", "read the world in ", "built the maps in "] {
        assert!(realm.world.wait_for_log(stage).ends_with(" ms"));
    }
    assert_eq!(realm.map_info(1)["creatures"], 0);
    let mut ann = realm.join("Ann");
    ann.wait_until("all four grids", |it| it.view.named("Wolf").count() >= 78).unwrap();
    assert!(realm.map_info(1)["creatures"].as_u64() < Some(3000));
}

#[test]
fn a_bad_row_is_named() {
    let mut realm = Realm::demo();
    realm.site.sql(Database::World, "UPDATE creature SET id = 404 WHERE guid = 1");
    sees(&mut realm.join("Ann"), "Hare", true);
    realm.world.wait_for_log("guid 1: id is 404, and creature_template has no such row");
    realm.world.console("server shutdown");
    realm.world.wait();
    realm.site.sql(
        Database::World,
        "UPDATE portal SET target_x = 9000; UPDATE creature SET position_x = '1,5' WHERE guid = 7",
    );
    realm.start_world();
    realm
        .world
        .wait_for_log("the portal at 30, 0 on map 9000 leads to 9000, 13 on map 9001, but one cannot stand there");
    realm.world.wait_for_log("table creature, row 7: its position is outside the map");
    realm.world.console("server shutdown");
    realm.world.wait();
    realm.site.sql(Database::World, "UPDATE start_point SET position_x = 9000, spread = 0");
    assert!(realm.site.run("worldserver", &[], "").unwrap_err().contains("start_point 1 leads to 9000, 0"));
    realm.site.sql(Database::World, "UPDATE portal SET radius = 'wide' WHERE id = 2");
    assert!(realm.site.run("worldserver", &[], "").unwrap_err().contains("table portal, row 2: radius"));
}

#[test]
fn a_second_worldserver_is_refused_unless_it_is_another_realm() {
    let mut realm = Realm::demo();
    for (key, value) in [("Realm.Name", "Second"), ("CharacterDatabaseInfo", "sqlite:data/second.sqlite")] {
        realm.site = realm.site.world(key, value);
        assert!(realm.site.run("worldserver", &[], "").unwrap_err().contains("another worldserver holds"));
    }
    realm.join("Ann");
    realm.site = realm.site.world("RealmID", 2);
    let second = realm.site.spawn("worldserver");
    second.address();
    realm.login.realm = Some(2);
    assert_eq!(realm.log_in("Ann").characters().unwrap(), []);
}

#[test]
fn the_run_script_starts_both_servers_and_stops_them_cleanly() {
    let site = Site::default();
    site.run("worldserver", &["--check"], "").unwrap();
    let binaries = std::path::PathBuf::from(binary("worldserver", site.path()).get_program()).with_file_name("");
    let mut command = std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../etc/run.sh"));
    command.arg(binaries).current_dir(site.path());
    let mut both = Process::spawn(command);
    both.wait_for_log("authserver is ready");
    both.wait_for_log("worldserver is ready");
    both.signal(rustix::process::Signal::INT);
    assert!(both.wait().success() && both.log().contains("all is saved") && both.log().contains("authserver stopped"));
}
