//! The readers and the servers against real map files. `CORPUS` names a folder that holds:
//!
//! - `mir2/expected.tsv`: a `file` column, and columns named as `worldtool inspect` names its figures
//! - `mir2/server/Maps/11.map`, Crystal's Tao village
//! - `trinitycore/{.,current,cmangos}/maps/`: terrain files, those of map 529 among them, and an `expected.tsv`
//!   with `file`, `x`, `y`, `height`, `area`, `liquid_flags`, `liquid_level` and `min_height`

use glam::Vec2;
use gridrealm_client::load::{Plan, Roaming, Swarm};
use gridrealm_client::{Client, Progress};
use gridrealm_spatial::GridCoord;
use gridrealm_spatial::terrain::{TerrainFolder, TerrainTile};
use gridrealm_tests::{Realm, Site};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

const TOLERANCE: f32 = 0.05;

fn corpus(part: &str) -> PathBuf {
    Path::new(&std::env::var_os("CORPUS").expect("use `make test-corpus CORPUS=DIR`")).join(part)
}

fn table(path: &Path) -> Vec<HashMap<String, String>> {
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let header = lines.next().unwrap();
    let rows: Vec<_> = lines.map(|line| header.clone().zip(line).collect()).collect();
    assert!(!rows.is_empty(), "{} has no rows", path.display());
    rows
}

fn agrees(found: Option<f32>, expected: &str) -> bool {
    match (found, expected.parse::<f32>()) {
        (Some(found), Ok(expected)) => (found - expected).abs() <= TOLERANCE,
        (found, expected) => found.is_none() && expected.is_err(),
    }
}

#[test]
#[ignore = "needs CORPUS"]
fn every_mir_map_has_its_expected_figures() {
    let site = Site::default();
    for mut row in table(&corpus("mir2/expected.tsv")) {
        let file = corpus("mir2").join(row.remove("file").unwrap());
        let facts = site.run("worldtool", &["inspect", file.to_str().unwrap(), "--json"], "").unwrap();
        let facts: serde_json::Value = serde_json::from_str(&facts).unwrap();
        // What Crystal's server would count by mistake.
        row.remove("door_crystal_server");
        for (figure, expected) in row {
            assert_eq!(facts[&figure].to_string(), expected, "{figure} of {}", file.display());
        }
    }
}

#[test]
#[ignore = "needs CORPUS"]
fn every_terrain_point_has_its_expected_figures() {
    let site = Site::default();
    for folder in ["maps", "current/maps", "cmangos/maps"].map(|folder| corpus("trinitycore").join(folder)) {
        for row in table(&folder.join("expected.tsv")) {
            let (tile, file) = (TerrainTile::load(&folder.join(&row["file"])).unwrap(), &row["file"]);
            let point = Vec2::new(row["x"].parse().unwrap(), row["y"].parse().unwrap());
            let liquid = tile.liquid(point);
            assert!(agrees(tile.height(point), &row["height"]), "{row:?}");
            assert_eq!(tile.area(point).to_string(), row["area"], "{row:?}");
            assert_eq!(liquid.map_or(0, |liquid| liquid.bits).to_string(), row["liquid_flags"], "{row:?}");
            assert!(agrees(liquid.map(|liquid| liquid.level), &row["liquid_level"]), "{row:?}");
            assert!(agrees(Some(tile.flight_floor(point)), &row["min_height"]), "{row:?}");

            let arguments = ["query", "height", folder.parent().unwrap().to_str().unwrap(), "--map", &file[..3]];
            let answer = site.run("worldtool", &arguments, &format!("{}\t{}\t9000\n", point.x, point.y)).unwrap();
            assert!(agrees(answer.trim().parse().ok(), &row["height"]), "worldtool says {answer} for {row:?}");
        }
    }
}

/// Walks there while another watches, and gives the height at which the other sees it.
fn walk_in_sight(walker: &mut Client, watcher: &mut Client, to: Vec2) -> f32 {
    assert_eq!(walker.walk_to(to.x, to.y).unwrap(), Progress::Arrived);
    assert_eq!(walker.in_world().unwrap().corrections, 0);
    let seen = |client: &Client| client.view.named("Walker").next().map(|walker| walker.position);
    watcher.wait_until("the walker", |it| seen(it).is_some_and(|at| to.distance(Vec2::new(at.x, at.y)) < 0.1)).unwrap();
    seen(watcher).unwrap().z
}

fn roam(realm: &Realm) {
    let roaming = Roaming { centre: None, side: 60.0, speeds: 7.0..=7.0, ground: None };
    let mut swarm =
        Swarm::join(Plan { login: realm.login_of("Bot"), bots: 30, witnesses: 30, logins_at_once: 8, roaming })
            .unwrap();
    let report = swarm.run(Duration::from_secs(3)).unwrap();
    assert!(report.dropped == 0 && report.witness_checked > 0, "{report:?}");
}

#[test]
#[ignore = "needs CORPUS"]
fn bots_walk_round_the_walls_of_a_real_mir_town() {
    let site = Site::default().world("DataDir", corpus("mir2/server").display());
    let realm = site.add_map(&["11", "Tao Village", "--tiles", "maps\\11.MAP", "--start", "176,326"]).start();
    let (mut walker, mut watcher) = (realm.join("Walker"), realm.join("Watcher"));
    let patch = walker.ground().unwrap();
    let at = |index: usize| Vec2::new((patch.x + index as i32 % 33) as f32, (patch.y + index as i32 / 33) as f32);
    let wall = at(patch.walkable.iter().rposition(|&walkable| walkable == 0).unwrap());
    walker.step_to(wall.x, wall.y).unwrap();
    walker.wait_until("a correction", |it| it.player.as_ref().unwrap().corrections == 1).unwrap();
    walker.in_world().unwrap().corrections = 0;
    for to in [Vec2::new(186.0, 316.0), Vec2::new(176.0, 326.0)] {
        walk_in_sight(&mut walker, &mut watcher, to);
    }
    roam(&realm);
}

#[test]
#[ignore = "needs CORPUS"]
fn bots_walk_across_a_seam_of_real_terrain() {
    let (from, to) = (Vec2::new(1180.0, 1050.0), Vec2::new(1185.0, 1085.0));
    assert_ne!(GridCoord::of(from), GridCoord::of(to));
    for data in ["trinitycore", "trinitycore/current"].map(corpus) {
        let site = Site::default().world("DataDir", data.display());
        let realm = site.add_map(&["529", "Arathi Basin", "--start", "1180,1050"]).start();
        let height = walk_in_sight(&mut realm.join("Walker"), &mut realm.join("Watcher"), to);
        let ground =
            TerrainFolder::open(&data, 529).unwrap().load(GridCoord::of(to)).unwrap().unwrap().height(to).unwrap();
        assert!((height - ground).abs() <= 1.0 / 16.0);
        roam(&realm);
    }
}
