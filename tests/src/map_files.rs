//! Writes map files, so that no test needs another game's data.

use crate::Site;
use glam::Vec2;
use gridrealm_shared::database::Kind;
use gridrealm_spatial::GridCoord;
use gridrealm_spatial::terrain::file_name;
use gridrealm_spatial::tiles::TileKind;

/// The x and y of a place far from the hills.
pub const RUSH_TARGET: f32 = 1400.0;

pub fn hills(point: Vec2) -> f32 {
    18.0 * (point.x / 90.0).sin() * (point.y / 70.0).cos() + 3.0 * (point.x / 13.0 + point.y / 17.0).sin()
}

/// Every grid that a square round the origin touches.
pub fn grids_within(half_side: f32) -> impl Iterator<Item = GridCoord> {
    let (first, last) = (GridCoord::of(Vec2::splat(half_side)), GridCoord::of(Vec2::splat(-half_side)));
    (first.x..=last.x).flat_map(move |x| (first.y..=last.y).map(move |y| GridCoord { x, y }))
}

/// The optional parts of a terrain file, each without its tag.
#[derive(Default)]
pub struct TerrainExtras {
    pub liquid: Vec<u8>,
    pub holes: Vec<u8>,
}

/// A TrinityCore version 10 file with area 12 and 16-bit heights from -100 to 100.
pub fn terrain(grid: GridCoord, height: impl Fn(Vec2) -> f32, extras: TerrainExtras) -> Vec<u8> {
    let mut heights = [*b"MHGT", 2u32.to_le_bytes(), (-100f32).to_le_bytes(), 100f32.to_le_bytes()].concat();
    for (side, offset) in [(129, 0.0), (128, 0.5)] {
        for index in 0..side * side {
            let point = grid.point((Vec2::new((index / side) as f32, (index % side) as f32) + offset) / 128.0);
            heights.extend((((height(point) + 100.0) / 200.0 * 65535.0).round() as u16).to_le_bytes());
        }
    }
    let liquid = if extras.liquid.is_empty() { Vec::new() } else { [&b"MLIQ"[..], &extras.liquid].concat() };
    let sections = [b"AREA\x01\0\x0c\0".to_vec(), heights, liquid, extras.holes];
    let (mut file, mut offset) = ([*b"MAPS", 10u32.to_le_bytes(), 12340u32.to_le_bytes()].concat(), 44);
    for size in sections.iter().map(|section| section.len() as u32) {
        file.extend([if size == 0 { 0 } else { offset }, size].map(u32::to_le_bytes).as_flattened());
        offset += size;
    }
    [file, sections.concat()].concat()
}

/// A Mir 2 map in any of the variants 0 to 7 and 100.
pub fn mir2(variant: u8, width: u16, height: u16, kind: impl Fn(u16, u16) -> TileKind) -> Vec<u8> {
    const KEY: u16 = 0x1234;
    let backdrop = 3 * usize::from(width.div_ceil(2)) * usize::from(height / 2);
    // The title, header and cell sizes, where width and height go, and the byte and bit of a high and a low wall.
    let (title, start, size, [width_at, height_at], high, low): (&[u8], _, _, _, _, _) = match variant {
        0 => (b"", 52, 12, [0, 2], (1, 0x80), (3, 0x80)),
        1 => (b"\x10Map 2010 Ver 1.0", 54, 15, [21, 25], (3, 0x20), (7, 0x80)),
        2 => (b"", 52, 14, [0, 2], (5, 0x80), (3, 0x80)),
        3 => (b"", 52, 36, [0, 2], (1, 0x80), (3, 0x80)),
        4 => (b"\x15Mir2 AntiHack Map 1", 64, 12, [31, 35], (1, 0x80), (3, 0x80)),
        5 => (b"", 28 + backdrop, 14, [22, 24], (0, 1), (0, 2)),
        6 => (b"\x0f(C) SNDA, MIR3.", 40, 20, [16, 18], (0, 1), (0, 2)),
        7 => (b"\x0dLegend of mir", 54, 15, [21, 25], (1, 0x80), (7, 0x80)),
        _ => (b"\x01\0C#", 8, 26, [4, 6], (5, 0x20), (13, 0x80)),
    };
    let (mut file, mut open_cell) = (vec![0; start], vec![0; size]);
    file[..title.len()].copy_from_slice(title);
    let key = if matches!(variant, 1 | 4) { KEY } else { 0 };
    let mut put = |at: usize, word: u16| file[at..at + 2].copy_from_slice(&word.to_le_bytes());
    if key != 0 {
        put(width_at + 2, key);
    }
    put(width_at, width ^ key);
    put(height_at, height ^ key);
    match variant {
        1 => open_cell[..8].copy_from_slice([0xAA38, 0xAA38, KEY, KEY].map(u16::to_le_bytes).as_flattened()),
        5 | 6 => open_cell[0] = 3,
        _ => {}
    }
    for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
        let (byte, bit) = match kind(x, y) {
            TileKind::Walkable => (0, 0),
            TileKind::HighWall => high,
            TileKind::LowWall | TileKind::Gap => low,
        };
        let cell = file.len();
        file.extend(&open_cell);
        file[cell + byte] ^= bit;
    }
    file
}

impl Site {
    /// Map 1: hills over a square round the origin, in which new characters are scattered.
    pub fn with_hills(self, side: f32) -> Self {
        for grid in grids_within(side / 2.0 + 10.0) {
            self.put(&format!("maps/{}", file_name(1, grid)), &terrain(grid, hills, TerrainExtras::default()));
        }
        self.add_map(&["1", "Hills", "--start", "0,0", "--spread", &(side / 2.0).to_string()])
    }

    /// Flat ground at `RUSH_TARGET` on map 1.
    pub fn with_far_grid(self) -> Self {
        let grid = GridCoord::of(Vec2::splat(RUSH_TARGET));
        self.put(&format!("maps/{}", file_name(1, grid)), &terrain(grid, |_| 0.0, TerrainExtras::default()));
        self
    }

    /// Hills on which a few steps from any start lead into a portal to `RUSH_TARGET`.
    pub fn with_rush(self) -> Self {
        let site = self.with_hills(2000.0).with_far_grid();
        let portals = format!(
            "UPDATE start_point SET spread = 500 WHERE map = 1;
             WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 200 * 200 - 1)
             INSERT INTO portal (id, map, position_x, position_y, radius, target_map, target_x, target_y)
             SELECT i, 1, i / 200 * 5.5 - 550, i % 200 * 5.5 - 550, 2.7, 1, {RUSH_TARGET}, {RUSH_TARGET} FROM n"
        );
        site.sql(Kind::World, &portals);
        site
    }

    /// The characters that are saved near `RUSH_TARGET`.
    pub fn rushers_arrived(&self) -> usize {
        let count = format!("SELECT 1.0 * COUNT(*) FROM characters WHERE position_x > {RUSH_TARGET} - 100");
        self.number(Kind::Characters, &count).unwrap_or_default() as usize
    }

    pub fn add_map(self, arguments: &[&str]) -> Self {
        self.run("worldtool", &[&["add-map"], arguments].concat(), "").expect("the map is added");
        self
    }

    /// Wandering creatures on map 1.
    pub fn with_spawns(self, homes: impl Iterator<Item = Vec2>, wander_distance: f32) -> Self {
        let rows =
            (1..).zip(homes).map(|(guid, home)| format!("({guid}, 1, 1, {}, {}, {wander_distance})", home.x, home.y));
        let sql = format!(
            "INSERT INTO creature_template (entry, name) VALUES (1, 'Wolf'); \
             INSERT INTO creature (guid, id, map, position_x, position_y, wander_distance) VALUES {}",
            rows.collect::<Vec<_>>().join(",")
        );
        self.sql(Kind::World, &sql);
        self
    }
}
