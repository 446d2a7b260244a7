//! `worldtool build`, `query` and `render` on a team's own art.

use crate::entity_named;
use glam::{Vec2, Vec3};
use gridrealm_shared::database::Kind as Database;
use gridrealm_spatial::{DataDir, GridCoord, Search, nav};
use gridrealm_tests::Site;
use gridrealm_tests::scenes::{Triangle, block, floats, obj, png, y_up};
use serde_json::json;
use std::collections::BTreeMap;

const TOWER_PLAN: &str = include_str!("../../../etc/demo/tower.tmx");

fn tool(site: &Site, line: &str, input: &str) -> Result<String, String> {
    site.run("worldtool", &line.split(' ').collect::<Vec<_>>(), input)
}

#[track_caller]
fn numbers(site: &Site, query: &str, input: &str) -> Vec<Option<f32>> {
    tool(site, &format!("query {query}"), input)
        .unwrap()
        .lines()
        .map(|it| it.parse::<f32>().ok().map(|it| (it * 10.0).round() / 10.0))
        .collect()
}

/// A floor over the four grids round the origin, and a wall across x = 0 that is passed at y = 5.
fn court() -> Vec<(&'static str, Vec<Triangle>)> {
    vec![
        ("floor", block([-20.0, -10.0, -1.0], [20.0, 10.0, 0.0])),
        ("water_tower", block([-0.5, -10.0, 0.0], [0.5, 5.0, 4.0])),
        ("Area:East_Court.001", block([1.0, -10.0, 0.0], [20.0, 10.0, 5.0])),
    ]
}

/// One mesh, 36 triangles of a 2-yard pillar, placed twice under a parent that is raised by 1.
fn gltf(uri: Option<&str>) -> (serde_json::Value, Vec<u8>) {
    let pillar: Vec<_> = (0..3).flat_map(|it| block([-1.0, -1.0, it as f32], [1.0, 1.0, it as f32 + 1.0])).collect();
    let buffer = floats(pillar.iter().flatten().copied().map(y_up));
    let mut document = json!({
        "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "extensionsRequired": ["KHR_texture_basisu"],
        "nodes": [{ "children": [1, 2], "translation": [0, 1, 0] }, { "mesh": 0, "translation": [10, 0, 0] },
                  { "mesh": 0, "translation": [-10, 0, 0], "scale": [-2, 2, 2] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }], "images": [{ "uri": "absent.ktx2" }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 108, "type": "VEC3", "min": [-1, 0, -1], "max": [1, 3, 1] }],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }], "buffers": [{ "byteLength": buffer.len() }],
    });
    uri.into_iter().for_each(|uri| document["buffers"][0]["uri"] = uri.into());
    (document, buffer)
}

fn built_files(site: &Site) -> BTreeMap<String, Vec<u8>> {
    let files = std::fs::read_dir(site.path().join("data/built/1")).unwrap().flatten();
    files.map(|file| (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap())).collect()
}

#[test]
fn one_command_turns_a_scene_into_a_world_that_players_and_creatures_walk() {
    let site = Site::default();
    site.put("court.obj", obj(&court()).as_bytes());
    site.put("gate.obj", obj(&[("gate", block([-0.2, -2.5, 0.0], [0.2, 2.5, 3.0]))]).as_bytes());
    assert!(tool(&site, "build data/court.obj --map 1", "").unwrap().contains("grids: 4"));
    tool(&site, "build data/gate.obj --display 7", "").unwrap();
    let site = site.add_map(&["1", "Court", "--start", "-3,0"]);
    site.sql(
        Database::World,
        "INSERT INTO gameobject_template (entry, type, displayid, name) VALUES (1, 0, 7, 'Gate');
         INSERT INTO gameobject (guid, id, map, position_x, position_y) VALUES (1, 1, 1, 0, 7.5);
         INSERT INTO creature_template (entry, name, speed_walk) VALUES (1, 'Hound', 8);
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30)
         INSERT INTO creature (guid, id, map, position_x, position_y, wander_distance) SELECT i, 1, 1, 2, 0, 12 FROM n",
    );
    let realm = site.start();
    let mut ann = realm.join("Ann");
    assert!(ann.walk_to(3.0, 0.0).is_err());
    ann.walk_to(-3.0, 7.0).unwrap();
    assert!(ann.view.named("Hound").all(|hound| hound.position_at(u64::MAX).x > 0.0));
    let gate = entity_named(&mut ann, "Gate");
    ann.use_object(gate).unwrap();
    ann.walk_to(3.0, 0.0).unwrap();
    assert_eq!(ann.in_world().map(|it| (it.area.clone(), it.corrections)).unwrap(), ("East Court".into(), 0));
    let goes_round = |hound: &gridrealm_client::Known| {
        hound.position_at(u64::MAX).x < 0.0 && hound.path.as_ref().is_some_and(|it| it.points.len() > 1)
    };
    ann.wait_until("a hound that goes round the wall", |it| it.view.named("Hound").any(goes_round)).unwrap();

    tool(&realm.site, "render data --map 1 --spawns --from -3,0 --to 3,0 --size 400 -o data/map.png", "").unwrap();
    let file = std::io::Cursor::new(std::fs::read(realm.site.path().join("data/map.png")).unwrap());
    let (mut reader, mut pixels) = (png::Decoder::new(file).read_info().unwrap(), vec![0; 400 * 200 * 4]);
    assert_eq!(reader.next_frame(&mut pixels).map(|it| (it.width, it.height)).unwrap(), (400, 200));
    let pixel = |x: usize, y: usize| pixels.as_chunks::<4>().0[y * 400 + x];
    assert_eq!(
        (pixel(220, 100), pixel(170, 100)),
        ([255, 140, 0, 255], [230, 30, 60, 255]),
        "a spawn, and the path's start"
    );
}

#[test]
fn queries_are_in_the_scenes_own_coordinates_however_it_was_saved() {
    let (site, clean) = (Site::default(), obj(&court()));
    let (document, buffer) = gltf(Some("my%20data.bin"));
    let utf16: Vec<_> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [
        clean.clone().into_bytes(),
        format!("\u{feff}\n{}", clean.replace('\n', "\r\n").replace(' ', "\t")).into_bytes(),
        utf16,
    ] {
        site.put("Court.OBJ", &file);
        assert_eq!(numbers(&site, "height data/Court.OBJ", "0 9 0\n5 9 0\n50 9 0"), [Some(4.0), Some(0.0), None]);
        assert_eq!(numbers(&site, "los data/Court.OBJ", "-3 2 0 3 2 0\n-3 2 -7 3 2 -7"), [Some(0.0), Some(1.0)]);
    }
    assert_eq!(numbers(&site, "hit data/Court.OBJ --scale 3", "-3 2 0 3 2 0"), [Some(2.5)]);
    assert_eq!(numbers(&site, "height data/Court.OBJ --up z", "0 2 20"), [Some(10.0)]);
    let length = numbers(&site, "path data/Court.OBJ", "-3 0 0 3 0 0")[0].unwrap();
    assert!((12.0..14.5).contains(&length), "{length}");

    let pool = [
        ("floor", block([-9.0, -9.0, -1.0], [9.0, 9.0, 0.0])),
        ("basin", block([-9.0, -9.0, 5.0], [9.0, 9.0, 6.0])),
        ("magma", block([-9.0, -9.0, 6.0], [9.0, 9.0, 7.0])),
    ];
    let in_millimetres =
        pool.map(|(name, triangles)| (name, triangles.iter().map(|it| it.map(|corner| corner * 1e5)).collect()));
    site.put("pool.obj", obj(&in_millimetres).as_bytes());
    let summary = tool(&site, "build data/pool.obj --map 3 --scale 0.0001", "").unwrap();
    let ground = DataDir::at(site.path().join("data")).open_map(3).unwrap().load([GridCoord::of(Vec2::ONE)]).unwrap();
    let kind_at = |z| ground.terrain().unwrap().nav.nearest(Vec3::new(9.0, 9.0, z), u8::MAX).unwrap().kind;
    assert_eq!(
        (kind_at(0.0), kind_at(60.0)),
        (nav::Kind::Ground, nav::Kind::Harmful),
        "liquid stops at the first floor"
    );

    assert!(summary.contains("x -90 to 90"));

    // An L-shaped floor, which a fan from its first corner would fill in.
    site.put("ell.obj", b"v 2 0 1\nv 2 0 0\nv 0 0 0\nv 0 0 2\nv 1 0 2\nv 1 0 1\nf 1 2 3 4 5 6\n");
    assert_eq!(numbers(&site, "height data/ell.obj", "1.2 1 1.2\n0.5 1 1.5"), [None, Some(0.0)]);

    site.put("my data.bin", &buffer);
    site.put("pillars.gltf", format!("\u{feff}{document}").as_bytes());
    let text = format!("{:<2048}", gltf(None).0.to_string());
    let header = [2, 28 + 2048 + buffer.len() as u32, 2048].map(u32::to_le_bytes);
    site.put(
        "pillars.glb",
        &[
            b"glTF",
            header.as_flattened(),
            b"JSON",
            text.as_bytes(),
            &(buffer.len() as u32).to_le_bytes(),
            b"BIN\0",
            &buffer,
        ]
        .concat(),
    );
    for file in ["pillars.gltf", "pillars.glb"] {
        assert_eq!(
            numbers(&site, &format!("height data/{file}"), "10 9 0\n-11.5 9 0\n11.5 9 0"),
            [Some(4.0), Some(7.0), None]
        );
        assert!(tool(&site, &format!("build data/{file} --map 2"), "").unwrap().contains("models: 1"));
    }
}

#[test]
fn a_rebuild_writes_only_what_changed_and_a_failed_one_nothing() {
    let site = Site::default();
    // Two grids wide, and rising towards +x.
    site.put("slope.png", &png(129, png::ColorType::Grayscale, |index| (index % 129 * 500) as u16));
    let build = |hut: Vec3| {
        site.put(
            "huts.obj",
            obj(&[
                ("west", block([-400.0, 300.0, 0.0], [-390.0, 310.0, 90.0])),
                ("east", block(hut.into(), (hut + 90.0).into())),
            ])
            .as_bytes(),
        );
        tool(&site, "build data/slope.png data/huts.obj --map 1 --pixel-size 8 --heights 0,65.535", "")
    };
    assert!(build(Vec3::new(300.0, 300.0, 0.0)).unwrap().contains("written: 11, unchanged: 0"));
    assert_eq!(
        numbers(&site, "height data --map 1", "0 0 99\n256 -100 99\n330 330 99\n525 0 99"),
        [Some(32.0), Some(48.0), Some(90.0), None]
    );
    assert!(build(Vec3::new(300.0, 300.0, 0.0)).unwrap().contains("written: 0, unchanged: 11"));
    let (first, in_use) = (built_files(&site), DataDir::at(site.path().join("data")).open_map(1).unwrap());
    assert!(build(Vec3::new(310.0, 300.0, 0.0)).unwrap().contains("written: 4, unchanged: 7"));
    build(Vec3::new(315.0, 300.0, 0.0)).unwrap();
    assert!(in_use.load(in_use.grids().unwrap()).is_ok(), "a running server keeps the map that it has");
    drop(in_use);

    let before = built_files(&site);
    assert!(build(Vec3::NAN).unwrap_err().contains("huts.obj") && built_files(&site) == before);
    for (name, bytes) in before.iter().filter(|(name, _)| name.ends_with(".grid")) {
        site.put(&format!("built/1/{name}"), &bytes[..bytes.len() / 2]);
    }
    assert!(tool(&site, "query height data --map 1", "1 1 99").unwrap_err().contains(".grid: is cut off or damaged"));
    assert!(build(Vec3::new(320.0, 300.0, 0.0)).unwrap().contains("written: 7"));
    assert_eq!(built_files(&site).len(), first.len(), "the earlier builds are gone");

    site.put("built/1/manifest", &[b"GRMF\x09", &before["manifest"][5..]].concat());
    assert!(tool(&site, "add-map 1 Slope", "").unwrap_err().contains("manifest: is version 9 and this build reads 1"));
}

fn tiled(layer: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="3" height="2" tilewidth="8" tileheight="8"><tileset firstgid="1" source="Set.tsx"/>
        <group><layer name="collision">{layer}</layer></group>
        <objectgroup><object name="Yard" class="area" x="0" y="0" width="8" height="16"/></objectgroup></map>"#
    )
}

#[test]
fn a_tiled_map_reads_the_same_in_every_encoding() {
    let site = Site::default();
    site.put("set.tsx", br#"<tileset name="walls" tilewidth="8" tileheight="8"/>"#);
    // A wall in the middle of the top row, flipped where the encoding shows it.
    let layers = [
        r#"<data encoding="csv">0,2147483649,0,
        0,0,0</data>"#,
        r#"<data><tile/><tile gid="1"/><tile/><tile/><tile/><tile/></data>"#,
        r#"<data encoding="base64"> AAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAA </data>"#,
        r#"<data encoding="base64" compression="zlib">eJxjYGBgYGTABAAALAAC</data>"#,
        r#"<data encoding="base64" compression="gzip">H4sIAAAAAAACA2NgYGBgZMAEAGbxpsYYAAAA</data>"#,
        r#"<data encoding="base64" compression="zstd">KLUv/SAYwQAAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAA</data>"#,
    ];
    for layer in layers {
        site.put("room.tmx", format!("\u{feff}{}", tiled(layer).replace('\n', "\r\n")).as_bytes());
        assert_eq!(numbers(&site, "path data/room.tmx", "0 0 2 0\n0 0 1 0"), [Some(4.0), Some(-1.0)], "{layer}");
    }
    tool(&site, "build data/room.tmx --map 1", "").unwrap();
    assert!(
        tool(&site, "inspect data/built/1/manifest --json", "")
            .unwrap()
            .contains(r#""walkable":5,"blocked":1,"regions":["area Yard"]"#)
    );
}

#[test]
fn a_bad_source_is_refused_with_its_name_and_the_cause() {
    let site = Site::default();
    site.put("set.tsx", b"<tileset/>");
    let (heights, (document, buffer)) =
        (png(65, png::ColorType::Grayscale, |index| (index * index) as u16), gltf(Some("data.bin")));
    site.put("data.bin", &buffer);
    let altered = |from: &str, to: &str| document.to_string().replace(from, to).into_bytes();
    let plain = tiled(r#"<data encoding="csv">0,0,0,0,0,0</data>"#);
    let cases: [(&str, Vec<u8>, &str); _] = [
        ("a.obj", b"v 0 0 0\nv 1 0 nan\nv 0 0 1\nf 1 2 3".into(), "a corner at [1, 0, NaN]"),
        (
            "a.obj",
            b"o Sliver\nv 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3".into(),
            "\"Sliver\": all its triangles are degenerate",
        ),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nf 1 2 3".into(), "cut off or damaged"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 0 1\nf 0 1 2".into(), "cut off or damaged"),
        ("a.obj", b"v 0,5 0 0".into(), "cut off or damaged"),
        ("a.obj", b"v 0 0 0\nv 90000 0 0\nv 0 0 1\nf 1 2 3".into(), "check --scale"),
        ("a.obj", heights.clone(), "has no triangles"),
        ("a.fbx", b"Kaydara".into(), "a source is a scene"),
        ("a.png", heights[..heights.len() / 2].into(), "cut off"),
        ("a.png", png(9, png::ColorType::Rgb, |index| index as u16), "in colour"),
        ("a.png", b"GIF89a".into(), "not a PNG"),
        ("a.gltf", altered("108", "4000000000"), "counts 4000000000 elements"),
        ("a.gltf", altered("data.bin", "lost.bin"), "lost.bin: No such file"),
        ("a.gltf", altered("[1,2]", "[0,1]"), "is its own"),
        ("a.gltf", altered("\"POSITION\":0", "\"POSITION\":5"), "accessor that it does not have"),
        ("a.gltf", altered("KHR_texture_basisu", "KHR_draco_mesh_compression"), "export it again without"),
        ("a.glb", b"glTF\x02\0\0\0\x03\0\0\0".into(), "cut off"),
        ("a.tmx", plain.replace("Set.tsx", "lost.tsx").into(), "its tileset \"lost.tsx\""),
        ("a.tmx", plain.replace("width=\"3\"", "width=\"4000000000\"").into(), "a side is 1 to"),
        ("a.tmx", plain.replace("0,0,0,", "0,0,").into(), "does not have the map's 6 tiles"),
        ("a.tmx", plain.replace("orthogonal", "isometric").into(), "only orthogonal"),
        ("a.tmx", plain.replace("collision", "Ground").into(), "needs a tile layer named Collision"),
        ("a.tmx", plain[..150].into(), "cut off"),
        (
            "a.tmx",
            plain
                .replace("<group>", &"<group>".repeat(200_000))
                .replace("</group>", &"</group>".repeat(200_000))
                .into(),
            "nested",
        ),
        (
            "a.tmx",
            TOWER_PLAN.replace("\"Shelf\" type=\"wall\"", "\"Ladder\" type=\"stairs\"").into(),
            "stairs on its top floor",
        ),
        ("a.tmx", TOWER_PLAN.replace("x=\"304\" y=\"64\"", "x=\"280\" y=\"2\"").into(), "no room before one end"),
        ("a.map", b"type octile\nheight 60000\nwidth 60000\nmap\n...".into(), "does not have 60000 rows"),
    ];
    for (name, bytes, cause) in cases {
        site.put(name, &bytes);
        let error = tool(&site, &format!("build data/{name} --map 1"), "").unwrap_err();
        assert!(
            error.contains(name) && error.contains(cause) && !error.contains("panicked"),
            "{cause:?} is not in {error}"
        );
    }
    assert!(!site.path().join("data/built").exists());
}

#[test]
fn paths_keep_clear_of_every_obstacle_in_a_cluttered_level() {
    for (seed, count) in [(1, 3), (2, 20), (3, 80), (4, 200), (5, 400)] {
        let (site, mut rng) = (Site::default(), fastrand::Rng::with_seed(seed));
        let mut spot = |reach: f32| Vec3::new(rng.f32() - 0.5, rng.f32() - 0.5, 0.0) * 2.0 * reach;
        let mut pillar = |_| {
            let (centre, half) = (spot(45.0), spot(1.5).abs() + 0.1);
            block((centre - half).into(), (centre + half).with_z(3.0).into())
        };
        let (pillars, floor) =
            ((0..count).flat_map(&mut pillar).collect(), block([-50.0, -50.0, -1.0], [50.0, 50.0, 0.0]));
        site.put("yard.obj", obj(&[("floor", floor), ("pillars", pillars)]).as_bytes());
        tool(&site, "build data/yard.obj --map 1", "").unwrap();
        let files = DataDir::at(site.path().join("data")).open_map(1).unwrap();
        let ground = files.load(files.grids().unwrap()).unwrap();
        let mut complete = 0;
        for _ in 0..300 {
            let path = ground.path(spot(48.0), spot(48.0), Search::THOROUGH);
            complete += usize::from(path.is_complete());
            assert!(path.legs().all(|(from, to)| ground.sees(from + Vec3::Z, to + Vec3::Z)), "seed {seed}: {path:?}");
        }
        assert!(complete > 200, "seed {seed}: {complete}");
    }
}
