//! The readers and the servers against real map files. `CORPUS` names a folder that holds:
//!
//! - `mir2/expected.tsv`: a `file` column, and columns named as `worldtool inspect` names its figures
//! - `mir2/server/Maps/11.map`, Crystal's Tao village
//! - `trinitycore/{.,current,cmangos}/maps/`: terrain files, those of map 529 among them, and an `expected.tsv`
//!   with `file`, `x`, `y`, `height`, `area`, `liquid_flags`, `liquid_level` and `min_height`
//! - `trinitycore/{.,current,cmangos}/{vmaps,mmaps}/`: collision and navmesh files, with `expected.tsv` and
//!   `expected-floor.tsv` as the tests below read them
//! - `meshes/`: Recast's `dungeon.obj` and `nav_test.obj`, each with a `.los.tsv` and a `.path.tsv`
//! - `movingai/`: `.map` and `.map.scen` files, listed in an `expected.tsv`
//! - `tiled/expected.tsv`: as for `mir2`

use glam::{Vec2, Vec3};
use gridrealm_client::load::{Plan, Roaming, Swarm};
use gridrealm_client::{Client, Progress};
use gridrealm_spatial::terrain::{Blockers, TerrainTile};
use gridrealm_spatial::{Course, DataDir, GridCoord, Ground, Rect, Search, parse_file};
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
fn every_mir_and_tiled_map_has_its_expected_figures() {
    let site = Site::default();
    let rows =
        |folder: &'static str| table(&corpus(folder).join("expected.tsv")).into_iter().map(move |row| (folder, row));
    for (folder, mut row) in rows("mir2").chain(rows("tiled")) {
        let file = corpus(folder).join(row.remove("file").unwrap());
        let facts = site.run("worldtool", &["inspect", file.to_str().unwrap(), "--json"], "").unwrap();
        let facts: serde_json::Value = serde_json::from_str(&facts).unwrap();
        // What Crystal's server would count by mistake.
        row.remove("door_crystal_server");
        for (figure, expected) in row {
            assert_eq!(
                facts.get(&figure).unwrap().to_string().replace("null", "-"),
                expected,
                "{figure} of {}",
                file.display()
            );
        }
    }
}

#[test]
#[ignore = "needs CORPUS"]
fn every_terrain_point_has_its_expected_figures() {
    let site = Site::default();
    for folder in ["maps", "current/maps", "cmangos/maps"].map(|folder| corpus("trinitycore").join(folder)) {
        for row in table(&folder.join("expected.tsv")) {
            let (tile, file) = (parse_file(&folder.join(&row["file"]), TerrainTile::parse).unwrap(), &row["file"]);
            let point = Vec2::new(row["x"].parse().unwrap(), row["y"].parse().unwrap());
            let liquid = tile.liquid(point);
            assert!(agrees(tile.height(point), &row["height"]), "{row:?}");
            assert_eq!(tile.area(point).to_string(), row["area"], "{row:?}");
            assert_eq!(liquid.map_or(0, |liquid| liquid.bits).to_string(), row["liquid_flags"], "{row:?}");
            assert!(agrees(liquid.map(|liquid| liquid.level), &row["liquid_level"]), "{row:?}");
            assert!(agrees(Some(tile.flight_floor(point)), &row["min_height"]), "{row:?}");

            let answer = query(&site, "height", &folder.join(file), &[], &format!("{}\t{}\t9000\n", point.x, point.y));
            assert!(agrees(answer[0].parse().ok(), &row["height"]), "worldtool says {answer:?} for {row:?}");
        }
    }
}

fn query(site: &Site, question: &str, source: &Path, more: &[&str], input: &str) -> Vec<String> {
    let answers =
        site.run("worldtool", &[&["query", question, source.to_str().unwrap()], more].concat(), input).unwrap();
    answers.lines().map(String::from).collect()
}

fn point(row: &HashMap<String, String>, ending: &str) -> Vec3 {
    Vec3::from_array(["x", "y", "z"].map(|axis| row[&format!("{axis}{ending}")].parse().unwrap()))
}

/// Whether the path that a client would get passes the movement checks, at a run and at four times that.
fn can_be_walked(ground: &Ground, from: Vec3, to: Vec3) -> bool {
    let mut path = ground.path(from, to, Search::THOROUGH);
    ground.drape(&mut path);
    [0.7, 2.8].into_iter().all(|stride| {
        let mut course = Course::default();
        let end = path.points.iter().try_fold(path.points[0], |mut here, to| {
            while here.truncate() != to.truncate() {
                let spot = here.truncate().move_towards(to.truncate(), stride);
                here = ground.walk(here, spot, &mut course)?;
            }
            Some(here)
        });
        end.is_some_and(|end| end.distance(path.end()) < 1.0)
    })
}

/// Each row of a table under `trinitycore/` whose map is in `data`, with that map loaded.
fn on_real_maps(data: &str, file: &str, mut check: impl FnMut(&Ground, &HashMap<String, String>)) {
    let (folder, rows) = (DataDir::at(corpus("trinitycore").join(data)), table(&corpus("trinitycore").join(file)));
    for rows in rows.chunk_by(|a, b| a["map"] == b["map"]).filter(|rows| data != "current" || rows[0]["map"] == "529") {
        let files = folder.open_map(rows[0]["map"].parse().unwrap()).unwrap();
        let near = files
            .grids()
            .unwrap()
            .into_iter()
            .flat_map(|grid| GridCoord::covering(grid.bounds().footprint().grown(99.0)));
        let ground = files.load(near.collect::<std::collections::BTreeSet<_>>()).unwrap();
        rows.iter().for_each(|row| check(&ground, row));
    }
}

#[test]
#[ignore = "needs CORPUS"]
fn real_collision_files_give_their_expected_sight_hits_floors_and_liquids() {
    for (data, file) in
        [(".", "vmaps/expected.tsv"), ("current", "vmaps/expected.tsv"), ("cmangos", "cmangos/vmaps/expected.tsv")]
    {
        on_real_maps(data, file, |ground, row| {
            let (from, to) = (point(row, "1"), point(row, "2"));
            assert_eq!(ground.sees_past(from, to, Blockers::Models).to_string(), row["los"], "{row:?}");
            assert_eq!(ground.sees_past(from, to, Blockers::Buildings).to_string(), row["los_ignoring_m2"], "{row:?}");
            assert!(
                agrees(
                    ground.first_hit(from, to, Blockers::Models).map(|hit| hit.distance(from)),
                    &row["hit_distance"]
                ),
                "{row:?}"
            );
        });
    }
    for data in [".", "current"] {
        on_real_maps(data, "vmaps/expected-floor.tsv", |ground, row| {
            let at = point(row, "");
            assert!(
                agrees(ground.first_hit(at, at - Vec3::Z * 50.0, Blockers::Models).map(|hit| hit.z), &row["floor"]),
                "{row:?}"
            );
            let liquid = ground.terrain().unwrap().interior(at).and_then(|interior| interior.liquid);
            assert!(agrees(liquid.map(|it| it.0 as f32), &row["liquid_type"]), "{liquid:?} for {row:?}");
            assert!(agrees(liquid.map(|it| it.1), &row["liquid_level"]), "{liquid:?} for {row:?}");
        });
    }
}

#[test]
#[ignore = "needs CORPUS"]
fn real_navmeshes_give_their_expected_heights_and_paths() {
    for data in [".", "current"] {
        let (mut ours, mut detours, mut walked) = (0.0, 0.0, Vec::new());
        on_real_maps(data, &format!("{data}/mmaps/expected.tsv"), |ground, row| {
            let [from, to] = ["1", "2"].map(|end| {
                let found = ground.terrain().unwrap().nav.nearest(point(row, end), u8::MAX).unwrap().point;
                assert!(
                    (found.z - row[&format!("mesh_z{end}")].parse::<f32>().unwrap()).abs() <= 0.5,
                    "{found} for {row:?}"
                );
                found
            });
            let path = ground.path(from, to, Search::THOROUGH);
            assert_eq!(path.is_complete().to_string(), row["reachable"], "{row:?}");
            if let Ok(expected) = row["length_xy"].parse::<f32>() {
                let length: f32 = path.legs().map(|(from, to)| from.truncate().distance(to.truncate())).sum();
                assert!(length <= expected * 1.15 + 1.0, "{length} for {row:?}");
                (ours, detours) = (ours + length, detours + expected);
                walked.push(can_be_walked(ground, from, to));
            }
        });
        assert!(ours <= detours, "{ours} against {detours}");
        // The older navmeshes come from another version of the map than its models do.
        let count = walked.iter().filter(|&&it| it).count();
        assert!(data == "." || count * 100 >= walked.len() * 98, "only {count} of {} can be walked", walked.len());
    }
}

#[test]
#[ignore = "needs CORPUS"]
fn real_meshes_give_their_expected_sight_and_paths_that_a_player_may_walk() {
    for name in ["dungeon", "nav_test"] {
        let (site, mesh) = (Site::default(), corpus(&format!("meshes/{name}.obj")));
        let ask = |question: &str| {
            let file = mesh.with_extension(format!("{question}.tsv"));
            let (answers, rows) =
                (query(&site, question, &mesh, &[], &std::fs::read_to_string(&file).unwrap()), table(&file));
            assert_eq!(answers.len(), rows.len());
            answers.into_iter().zip(rows).collect::<Vec<_>>()
        };
        ask("los").iter().for_each(|(answer, row)| assert_eq!(*answer, row["clear"], "{row:?}"));
        let paths = ask("path");
        let connected = paths.iter().filter(|(answer, _)| answer != "-1");
        let lengths: Vec<_> =
            connected.map(|(ours, row)| Vec2::new(ours.parse().unwrap(), row["length"].parse().unwrap())).collect();
        let total: Vec2 = lengths.iter().sum();
        assert!(
            lengths.len() * 100 >= paths.len() * 98 && total.x <= total.y * 1.02,
            "{} paths, {total}",
            lengths.len()
        );

        site.run("worldtool", &["build", mesh.to_str().unwrap(), "--map", "1"], "").unwrap();
        let files = DataDir::at(site.path().join("data")).open_map(1).unwrap();
        let ground = files.load(GridCoord::covering(Rect::around(Vec2::ZERO, 99.0))).unwrap();
        let is_walked = |(_, row): &&(String, HashMap<String, String>)| {
            let [from, to] = ["1", "2"].map(|end| point(row, end)).map(|it| Vec3::new(it.x, -it.z, it.y));
            can_be_walked(&ground, from, to)
        };
        let walked = paths.iter().filter(is_walked).count();
        assert!(walked * 100 >= paths.len() * 98, "only {walked} paths of {name} pass the movement checks");
    }
}

#[test]
#[ignore = "needs CORPUS"]
fn every_benchmark_grid_path_has_its_optimal_length() {
    let site = Site::default();
    for row in table(&corpus("movingai/expected.tsv")) {
        let map = corpus("movingai").join(&row["file"]);
        let facts = site.run("worldtool", &["inspect", map.to_str().unwrap(), "--json"], "").unwrap();
        assert!(facts.contains(&format!(
            r#""width":{},"height":{},"walkable":{},"#,
            row["width"], row["height"], row["passable"]
        )));
        let text = std::fs::read_to_string(map.with_added_extension("scen")).unwrap();
        let problems: Vec<Vec<_>> =
            text.lines().map(|line| line.split_whitespace().collect()).filter(|it: &Vec<_>| it.len() == 9).collect();
        let answers =
            query(&site, "path", &map, &[], &problems.iter().map(|it| it[4..8].join("\t") + "\n").collect::<String>());
        assert_eq!(answers.len().to_string(), row["scenarios"]);
        for (answer, problem) in answers.iter().zip(problems) {
            assert!(
                (answer.parse::<f64>().unwrap() - problem[8].parse::<f64>().unwrap()).abs() <= 0.01,
                "{answer} for {problem:?}"
            );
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
            DataDir::at(&data).open_map(529).unwrap().load([GridCoord::of(to)]).unwrap().lowest_floor(to).unwrap();
        assert!((height - ground).abs() <= 1.0 / 16.0);
        roam(&realm);
    }
}
