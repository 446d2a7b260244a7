use super::*;

fn world(text: &str, environment: &[(&str, &str)]) -> Result<Conf> {
    let environment = environment.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    Conf::from_layers(Server::World, &[("w.conf".into(), text.into())], environment)
}

fn failure(text: &str) -> String {
    let conf = world(text, &[]).and_then(|conf| conf.millis("GridCleanUpDelay", 1000..=9000));
    conf.unwrap_err().to_string()
}

#[test]
fn the_environment_beats_the_file_which_beats_the_defaults() {
    let environment = [("TC_MAP_UPDATE_THREADS", "5"), ("GRIDREALM_REALM_ID", "4"), ("TC_REALM_ID", "3")];
    let conf = world("MapUpdate.Threads = 3\nPlayerLimit = 7", &environment).unwrap();
    assert_eq!(conf.threads("MapUpdate.Threads", 1).unwrap(), 5);
    assert_eq!(conf.text("RealmID"), "4");
    assert_eq!(conf.text("PlayerLimit"), "7");
    assert_eq!(conf.text("WorldServerPort"), "8085");
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let text = "[worldserver]\r\n\r\n; note\r\n  playerlimit=7   # small\r\nMotd = \"We're #1; é\" # hi\r\nDataDir = C:\\new\\trees";
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.conf");
    for bytes in [text.as_bytes(), format!("\u{feff}{text}").as_bytes(), text.replace('\n', "").as_bytes(), &utf16] {
        std::fs::write(&path, bytes).unwrap();
        let conf = Conf::load(Server::World, Some(&path)).unwrap();
        assert_eq!(
            ["PlayerLimit", "Motd", "DataDir"].map(|key| conf.text(key)),
            ["7", "We're #1; é", "C:\\new\\trees"]
        );
    }
    std::fs::create_dir(folder.path().join("w.conf.d")).unwrap();
    std::fs::write(folder.path().join("w.conf.d/local.conf"), "PlayerLimit = 8").unwrap();
    assert_eq!(Conf::load(Server::World, Some(&path)).unwrap().text("PlayerLimit"), "8");
}

#[test]
fn mistakes_name_the_file_the_line_and_the_key() {
    assert_eq!(
        failure("\nMapUpdate.Thraeds = 2"),
        "w.conf line 2: unknown key \"MapUpdate.Thraeds\"; the nearest valid key is MapUpdate.Threads"
    );
    assert_eq!(failure("Modt = a\nPlayerLimt = 1").lines().count(), 2, "all at once");
    assert!(failure("Logger.mpas = 2").ends_with("Logger.maps"));
    assert_eq!(
        failure("GridCleanUpDelay = 5m"),
        "w.conf line 1: GridCleanUpDelay must be a whole number of milliseconds from 1000 to 9000, not \"5m\""
    );
    assert!(failure("GridCleanUpDelay = 5").contains("from 1000 to 9000"));
    assert_eq!(failure("Motd = a\nmotd = b"), "w.conf line 2: motd is already set on line 1");
    assert_eq!(failure("Motd: hello"), "w.conf line 1: expected `Key = value`");
    assert_eq!(failure("Motd = \"hello"), "w.conf line 1: Motd lacks its closing quote");
    assert!(world("", &[("GRIDREALM_PLAYER_LIMT", "1")]).is_err());
}

#[test]
fn trinitycore_keys_are_passed_over() {
    let text =
        "Rate.XP.Explore = 1\nAppender.Console=1,3,0\nVisibility.Distance.Arenas = 533\nLogger.sql.updates=3,Console";
    let conf = world(text, &[("TC_HOST", "elsewhere"), ("GRIDREALM_REALM_SERVER_PORT", "1")]).unwrap();
    assert_eq!(conf.passed_over.len(), 4);
}
