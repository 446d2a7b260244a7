//! Walls, doors and storeys, as clients meet them.

use crate::*;
use glam::{Vec2, Vec3};
use gridrealm_client::Progress;
use gridrealm_client::proto::{EntityKind, PathOutcome};
use gridrealm_shared::database::Kind as Database;
use gridrealm_spatial::GridCoord;
use gridrealm_tests::map_files::{TerrainExtras, terrain};
use gridrealm_tests::scenes::{block, mmtile, vmo, vmtile};
use gridrealm_tests::{Realm, Site};
use rustix::process::Signal;

const TOWER: u32 = 9002;

fn can_see(client: &mut Client, name: &str) -> bool {
    let target = entity_named(client, name);
    client.select(target).unwrap();
    client.command("los").unwrap().contains("is in sight")
}

#[test]
fn a_wall_and_a_closed_door_refuse_a_move_and_the_open_door_allows_it() {
    let mut realm = Realm::demo();
    let (mut ann, mut bob) = (realm.join_as_staff("Ann", 2), realm.join_as_staff("Bob", 2));
    // Each has a place before and behind its door, and the step to one side at which there is wall.
    let doors = [
        (VALE, "Inn Door", Vec2::new(17.0, 24.0), Vec2::new(17.0, 28.0), Vec2::X * 4.0),
        (TOWN, "Mill Door", Vec2::new(20.0, 9.0), Vec2::new(20.0, 5.0), Vec2::X * 3.0),
        (TOWER, "Tower Door", Vec2::new(12.0, 8.0), Vec2::new(16.0, 8.0), Vec2::Y * 4.0),
    ];
    for (map, name, outside, inside, aside) in doors {
        go(&mut bob, map, inside.x, inside.y);
        for step in [aside, Vec2::ZERO] {
            go(&mut ann, map, outside.x + step.x, outside.y + step.y);
            assert!(ann.go_straight(inside.x + step.x, inside.y + step.y, None).is_err(), "{name}, {step}");
            let (_, x, y) = place(&mut ann);
            assert!(Vec2::new(x, y).distance(outside + step) < 2.2);
        }
        assert!(!can_see(&mut ann, "Bob"));
        assert_eq!(ann.path(inside.x, inside.y, None).unwrap().outcome(), PathOutcome::Unreachable);

        let door = ann.view.named(name).next().unwrap().clone();
        assert_eq!((door.kind, door.open), (EntityKind::Object, false));
        ann.use_object(door.id).unwrap();
        bob.wait_until("the open door", |it| it.view.get(door.id).is_some_and(|door| door.open)).unwrap();
        assert!(can_see(&mut ann, "Bob"));
        assert_eq!(ann.path(inside.x, inside.y, None).unwrap().outcome(), PathOutcome::Complete);
        ann.go_straight(inside.x, inside.y, None).unwrap();
        // Speech is a range query, which the tower answers from a quadtree.
        ann.say(name).unwrap();
        hears(&mut bob, name);
    }
}

#[test]
fn a_usable_object_is_used_from_near_by_and_a_decoration_is_not() {
    let mut realm = Realm::demo();
    let mut ann = realm.join_as_staff("Ann", 2);
    let (bell, decoration) = (entity_named(&mut ann, "Bell"), entity_named(&mut ann, "Crate"));
    assert_eq!(reason(ann.use_object(bell)), Reason::OutOfReach);
    go(&mut ann, VALE, 21.0, 29.0);
    ann.use_object(bell).unwrap();
    assert_eq!(reason(ann.use_object(decoration)), Reason::NotAllowed);
}

#[test]
fn an_upper_floor_is_reached_by_its_stairs_and_kept_over_a_restart() {
    let mut realm = Realm::demo();
    for (map, from, (x, y, z), area) in [
        (VALE, (17.0, 30.0), (17.0, 30.0, 24.0), "The Alder Inn"),
        (TOWER, (16.0, 8.0), (16.0, 8.0, 4.0), "The Library"),
    ] {
        let name = format!("Climber{}", char::from(b'a' + (map - VALE) as u8));
        let mut ann = realm.join_as_staff(&name, 2);
        // Without waiting for the teleport to end.
        ann.command(&format!("go {} {} 0 {map}", from.0, from.1)).unwrap();
        assert_eq!(ann.walk_to_storey(x, y, Some(z)).unwrap(), Progress::Arrived);
        assert_eq!(ann.in_world().unwrap().corrections, 0);
        realm.restart(Signal::TERM);
        let mut ann = realm.join(&name);
        assert!((ann.settled_position().unwrap().z - z).abs() < 0.1);
        assert_eq!(ann.in_world().unwrap().area, area);
    }
}

#[test]
fn players_cross_the_bridge_swim_jump_go_round_a_crate_and_fly_by_leave() {
    let mut realm = Realm::demo();
    let mut ann = realm.join_as_staff("Ann", 2);
    let height_after = |ann: &mut Client, x, y, z| {
        ann.go_straight(x, y, z).ok().map(|()| (ann.settled_position().unwrap().z * 10.0).round() / 10.0)
    };
    go(&mut ann, VALE, 26.0, 50.0);
    assert_eq!(height_after(&mut ann, 45.0, 50.0, None), Some(20.8));
    go(&mut ann, VALE, 45.0, 36.0);
    assert_eq!(height_after(&mut ann, 45.0, 50.0, None), Some(18.2));
    assert_eq!(height_after(&mut ann, 45.0, 47.0, Some(16.5)), Some(16.5));

    go(&mut ann, VALE, 43.5, 28.0);
    assert_eq!(height_after(&mut ann, 49.0, 28.0, None), None);
    go(&mut ann, VALE, 43.5, 28.0);
    ann.jump(49.0, 28.0).unwrap();

    go(&mut ann, VALE, 27.0, 26.0);
    assert_eq!(height_after(&mut ann, 27.0, 34.0, None), None);
    let corrections = ann.in_world().unwrap().corrections;
    assert_eq!(
        (ann.walk_to(27.0, 34.0).unwrap(), ann.in_world().unwrap().corrections),
        (Progress::Arrived, corrections)
    );

    assert_eq!(height_after(&mut ann, 27.0, 34.0, Some(30.0)), None);
    ann.command("gm fly on").unwrap();
    assert_eq!(height_after(&mut ann, 27.0, 34.0, Some(30.0)), Some(30.0));
    assert_eq!(height_after(&mut ann, 22.0, 34.0, Some(30.0)), Some(30.0));
    assert_eq!(height_after(&mut ann, 22.0, 34.0, Some(25.0)), None, "the roof is in the way");
}

/// Flat ground in two grids, and in the first a flooded hut at (20, 20) whose model is also that of display 5.
fn trinitycore_site() -> Site {
    let site = Site::default();
    for grid in [GridCoord { x: 31, y: 31 }, GridCoord { x: 32, y: 31 }] {
        site.put(&format!("maps/001{}31.map", grid.x), &terrain(grid, |_| 0.0, TerrainExtras::default()));
        site.put(
            &format!("mmaps/001{}31.mmtile", grid.x),
            &mmtile(grid.bounds().footprint().corners().map(|it| it.extend(0.0))),
        );
    }
    let hut = [
        block([-3.0, -3.0, -1.0], [3.0, 3.0, 0.5]),
        block([2.5, -3.0, 0.0], [3.0, 3.0, 4.0]),
        block([-3.0, -3.0, 0.0], [-2.8, 3.0, 2.0]),
    ]
    .concat();
    site.put("vmaps/Hut.wmo.vmo", &vmo(&hut, 0.9));
    site.put("vmaps/001_31_31.vmtile", &vmtile("Hut.wmo", Vec3::new(20.0, 20.0, 0.0)));
    let record =
        [&[5, 0, 0, 0, 1, 7, 0, 0, 0][..], b"Hut.wmo", &gridrealm_tests::scenes::floats([Vec3::ZERO, Vec3::ONE])]
            .concat();
    site.put("vmaps/GameObjectModels.dtree", &[b"VMAP_4.8", &record[..]].concat());
    site.add_map(&["1", "Plain", "--start", "20,20"])
}

#[test]
fn trinitycore_collision_and_navmesh_files_are_read_in_place() {
    let site = trinitycore_site();
    site.sql(
        Database::World,
        "INSERT INTO gameobject_template (entry, displayId, name) VALUES (1, 5, 'Shed');
         INSERT INTO gameobject (guid, id, map, position_x, position_y) VALUES (1, 1, 1, 20, 40)",
    );
    let mut realm = site.start();
    let mut ann = realm.join_as_staff("Ann", 2);
    let gps = ann.command("gps").unwrap();
    assert!(gps.contains("indoor part 77") && gps.contains("ground 0.50, Water up to 0.90"), "{gps}");
    for y in [20.0, 40.0] {
        go(&mut ann, 1, 21.0, y);
        assert!(ann.go_straight(25.0, y, None).is_err());
    }
    // The navmesh takes steps of 1.6 yards, so the low wall is hopped.
    go(&mut ann, 1, 19.0, 20.0);
    ann.go_straight(15.0, 20.0, None).unwrap();
    go(&mut ann, 1, 5.0, 60.0);
    // Further than a path without a navmesh goes, and over the seam.
    assert_eq!(ann.path(-400.0, 60.0, None).unwrap().outcome(), PathOutcome::Complete);
}

#[test]
fn a_bad_collision_tile_is_reported_once_and_never_becomes_open_ground() {
    let site = trinitycore_site().world("GridCleanUpDelay", 1000);
    site.put("vmaps/001_31_32.vmtile", &vmtile("Lost.wmo", Vec3::new(-20.0, 20.0, 0.0)));
    site.put("mmaps/0013131.mmtile", &mmtile([Vec3::ZERO; 4])[..150]);
    let mut realm = site.start();
    for name in ["Ann", "Bob"] {
        let mut client = realm.join_as_staff(name, 2);
        go(&mut client, 1, 1.0, 60.0);
        assert!(client.go_straight(-2.0, 60.0, None).is_err() && client.jump(-4.0, 60.0).is_err());
        client.walk_to(4.0, 60.0).unwrap();
        client.log_out().unwrap();
        realm.wait_for_map(1, "the grids to unload", |map| {
            map["grids"].as_object().unwrap().values().all(|count| count == 0)
        });
    }
    for report in ["grid 32,31 stays closed", "Lost.wmo.vmo: No such file", "0013131.mmtile: cut off"] {
        assert_eq!(realm.world.log().matches(report).count(), 1, "{report}");
    }
}

#[test]
fn no_cut_or_damaged_collision_or_navmesh_file_panics() {
    let (site, mut rng) = (trinitycore_site(), fastrand::Rng::with_seed(1));
    let ask = || {
        let data = gridrealm_spatial::DataDir::at(site.path().join("data"));
        let ground =
            data.open_map(1)?.load(GridCoord::covering(gridrealm_spatial::Rect::around(Vec2::Y * 20.0, 5.0)))?;
        let (from, to) = (Vec3::new(20.0, 20.0, 0.5), Vec3::new(-9.0, 25.0, 0.0));
        let mut path = ground.path(from, to, gridrealm_spatial::Search::ROUTINE);
        ground.drape(&mut path);
        data.object_model(5).map(|_| (ground.sees(from, to), ground.liquid(from), ground.land(from.truncate(), None)))
    };
    for name in ["vmaps/Hut.wmo.vmo", "vmaps/001_31_31.vmtile", "mmaps/0013131.mmtile", "vmaps/GameObjectModels.dtree"]
    {
        let whole = std::fs::read(site.path().join("data").join(name)).unwrap();
        for length in (21..whole.len()).step_by(7) {
            site.put(name, &whole[..length]);
            assert!(ask().is_err_and(|error| error.to_string().contains(name)), "{name} cut to {length}");
        }
        for _ in 0..150 {
            let (mut file, at) = (whole.clone(), rng.usize(..whole.len() - 3));
            let word = [rng.u32(..), u32::MAX, f32::MAX.to_bits(), 0, 9e4f32.to_bits()][rng.usize(..5)];
            file[at & !3..][..4].copy_from_slice(&word.to_le_bytes());
            site.put(name, &file);
            let _ = ask();
        }
        site.put(name, &whole);
    }
}
