use gridrealm_tests::Realm;

fn worldclient(realm: &Realm, arguments: &[&str], input: &str) -> Result<String, String> {
    realm.site.run("worldclient", &[&["--server", &realm.login.server], arguments].concat(), input)
}

#[test]
fn the_demo_tour_passes_as_saved_on_windows() {
    let realm = Realm::demo();
    let tour = format!("\u{feff}{}", include_str!("../../../etc/demo/tour.txt").replace('\n', "\r\n"));
    realm.site.put("tour.txt", tour.as_bytes());
    let output = worldclient(&realm, &["script", "data/tour.txt"], "").unwrap();
    assert!(output.contains("[tourist] Guide whispers to Tourist: The gate works."), "{output}");
}

#[test]
fn the_demo_adventure_passes() {
    let realm = Realm::demo();
    realm.site.put("adventure.txt", include_bytes!("../../../etc/demo/adventure.txt"));
    let output = worldclient(&realm, &["script", "data/adventure.txt"], "").unwrap();
    assert!(output.contains("[brienne] Rat dies."), "{output}");
}

#[test]
fn a_script_stops_at_its_first_failure_and_names_the_line() {
    let realm = Realm::demo();
    for (line, cause) in [
        ("expect error where", "expected an error"),
        ("walk north", "the numbers X and Y"),
        ("expect see Dragon", "in vain"),
    ] {
        realm.site.put("script.txt", format!("join Ann secret1\n\n{line}\nsay unreachable").as_bytes());
        let error = worldclient(&realm, &["script", "data/script.txt"], "").unwrap_err();
        assert!(error.contains("script.txt line 3") && error.contains(cause), "{error}");
    }
}

#[test]
fn play_shows_the_other_player_and_carries_on_after_a_mistake() {
    let realm = Realm::demo();
    let _bob = realm.join("Bob");
    let output =
        worldclient(&realm, &["play", "Ann", "secret1"], "dance\nlook\nresume\nsay hello\nlogout\ncharacters\n")
            .unwrap();
    for part in
        ["Welcome to Gridrealm.", "Error: there is no command \"dance\"", "  Bob  ", "Ann says: hello", "Ann, level 1"]
    {
        assert!(output.contains(part), "{part:?} is not in {output}");
    }
}

#[test]
fn load_reports_on_its_bots() {
    let realm = Realm::demo();
    let arguments = ["load", "-n", "25", "--seconds", "2", "--side", "2", "--password", "secret1"];
    let report: serde_json::Value = serde_json::from_str(&worldclient(&realm, &arguments, "").unwrap()).unwrap();
    assert!(
        report["players"] == 25 && report["witness_checked"] != 0 && report["bytes_per_player_s"] != 0.0,
        "{report}"
    );
}
