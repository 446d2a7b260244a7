use crate::*;
use glam::Vec2;
use gridrealm_spatial::GridCoord;
use gridrealm_spatial::terrain::{LiquidKind, TerrainTile};
use gridrealm_spatial::tiles::{TileKind, TileMap};
use gridrealm_tests::Site;
use gridrealm_tests::map_files::{TerrainExtras, hills, mir2, terrain};

const VARIANTS: [u8; 9] = [0, 1, 2, 3, 4, 5, 6, 7, 100];
/// It covers x and y from 0 to 533.
const GRID: GridCoord = GridCoord { x: 31, y: 31 };

fn pattern(x: u16, y: u16) -> TileKind {
    [TileKind::Walkable, TileKind::HighWall, TileKind::Walkable, TileKind::LowWall][usize::from(x + 2 * y) % 4]
}

/// Magma up to 50 in the first 8 x 8 squares, and a hole in the first 2 x 2.
fn pitted_terrain() -> Vec<u8> {
    let liquid = [&[3, 0x04, 0, 0, 0, 0, 8, 8][..], &50f32.to_le_bytes()].concat();
    terrain(GRID, hills, TerrainExtras { liquid, holes: [&[1][..], &[0; 511]].concat() })
}

#[test]
fn every_mir_variant_reads_back_tile_for_tile() {
    // A width of 256 starts the file with a zero byte, as variant 5 does.
    for (variant, width) in VARIANTS.into_iter().flat_map(|variant| [(variant, 10), (variant, 256)]) {
        let map = TileMap::parse_mir2(&mir2(variant, width, 6, pattern)).unwrap();
        assert_eq!((map.variant, map.width(), map.height()), (Some(variant), width, 6));
        assert!(map.tiles().all(|(at, kind)| kind == pattern(at.x as u16, at.y as u16)), "variant {variant}");
    }
}

#[test]
fn terrain_gives_height_area_liquid_and_holes() {
    let (tile, mut rng) = (TerrainTile::parse(&pitted_terrain()).unwrap(), fastrand::Rng::with_seed(1));
    for point in (0..5000).map(|_| Vec2::new(rng.f32(), rng.f32()) * 520.0) {
        assert!((tile.height(point).unwrap() - hills(point)).abs() < 0.1, "{point}");
    }
    assert_eq!((tile.area(Vec2::ONE), tile.liquid(Vec2::ONE), tile.height(Vec2::splat(530.0))), (12, None, None));
    assert_eq!(tile.liquid(Vec2::splat(510.0)).map(|it| (it.kind, it.level)), Some((LiquidKind::Magma, 50.0)));
}

#[test]
fn no_cut_or_damaged_file_panics_a_reader() {
    let mut rng = fastrand::Rng::with_seed(1);
    let whole = pitted_terrain();
    assert!((0..whole.len()).step_by(97).all(|length| TerrainTile::parse(&whole[..length]).is_err()));
    let tail = whole.len() - 540;
    for whole in VARIANTS.map(|variant| mir2(variant, 4, 4, pattern)).into_iter().chain([whole]) {
        (0..200).for_each(|length| _ = TileMap::parse_mir2(&whole[..length]));
        for _ in 0..2000 {
            let mut file = whole.clone();
            for start in [0, 0, tail] {
                file.get_mut(start + rng.usize(..70)).into_iter().for_each(|byte| *byte = rng.u8(..));
            }
            let point = Vec2::new(rng.f32(), rng.f32()) * 533.0;
            let _ = TileMap::parse_mir2(&file).map(|map| map.is_walkable(point));
            let _ = TerrainTile::parse(&file)
                .map(|tile| (tile.height(point), tile.liquid(point), tile.flight_floor(point)));
        }
    }
}

#[test]
fn worldtool_inspects_and_answers_heights() {
    let site = Site::default();
    site.put("town.map", &mir2(1, 8, 6, pattern));
    site.put("maps/0013131.map", &terrain(GRID, |point| point.x / 10.0, TerrainExtras::default()));
    let tool = |line: &str, input: &str| site.run("worldtool", &line.split(' ').collect::<Vec<_>>(), input);
    assert!(
        tool("inspect data/town.map --json", "")
            .unwrap()
            .contains(r#""width":8,"height":6,"walkable":24,"blocked":24"#)
    );
    assert!(
        tool("inspect data/maps/0013131.map --json", "").unwrap().contains(r#""version":"10","map":1,"grid":[31,31]"#)
    );
    assert_eq!(tool("query height data/town.map", "0\t0\n1\t0\tnote\n99\t0\n").unwrap(), "0.000\n-\n-\n");

    let clean = "x\ty\tz\n100\t50\t99\textra\n100\t50\t5\n-9\t50\t99\n";
    let typed = [
        clean.into(),
        format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n")),
        clean.replace('\t', ";"),
        clean.replace('\t', "  "),
    ];
    for (source, input) in ["data --map 1", "data/maps/0013131.map"].iter().cycle().zip(typed) {
        let answers: Vec<_> = tool(&format!("query height {source}"), &input)
            .unwrap()
            .lines()
            .map(|it| it.parse().map(f32::round).ok())
            .collect();
        assert_eq!(answers, [Some(10.0), None, None]);
    }
    assert!(tool("query height data --map 1", "1\t2\t3\n1,5\t2\t3\n").unwrap_err().contains("line 2: x is \"1,5\""));
    assert!(tool("query height data --map 1", "y\tx\tz\n1\t2\t3\n").unwrap_err().contains("in that order"));
    assert!(tool("query height data --map 2", "").unwrap_err().contains("002XXYY.map"));
    assert!(tool("add-map 2 Town --tiles town.map --start 1,0", "").unwrap_err().contains("cannot stand"));
}

#[test]
fn a_cut_off_or_stale_file_is_named_and_the_rest_of_the_world_runs() {
    let site = Site::default().with_hills(4.0);
    let town = mir2(1, 8, 6, pattern);
    site.put("Maps/Town.map", &town);
    let site = site.add_map(&["2", "Town", "--tiles", "Maps/town.MAP"]);
    site.put("Maps/Town.map", &town[..300]);
    let whole = pitted_terrain();
    site.put("maps/0012020.map", &whole[..5000]);
    site.put("maps/0012121.map", &[b"MAPSv1.1", &whole[8..]].concat());
    let stale = site.run("worldtool", &["inspect", "data/maps/0012121.map"], "").unwrap_err();
    assert!(
        ["0012121.map", "version v1.1", "10, 9", "Extract it again"].iter().all(|part| stale.contains(part)),
        "{stale}"
    );

    let mut realm = site.start();
    assert!(realm.world.wait_for_log("map 2 (Town) stays closed").contains("Town.map: cut off"));
    let mut gm = realm.join_as_staff("Gwen", 2);
    let start = place(&mut gm);
    gm.command("go 6100 6100").unwrap();
    realm.world.wait_for_log("0012020.map: cut off");
    assert_eq!(place(&mut gm), start);
}
