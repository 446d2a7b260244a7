//! `worldtool inspect`.

use crate::source::{MapFile, place_in_name};
use anyhow::Result;
use glam::Vec2;
use gridrealm_spatial::terrain::TerrainTile;
use gridrealm_spatial::tiles::{TileKind, TileMap};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

pub fn run(file: &Path, as_json: bool) -> Result<()> {
    let facts = match MapFile::load(file)? {
        MapFile::Terrain(tile) => terrain_facts(&tile, file),
        MapFile::Tiles(tiles) => tile_facts(&tiles),
    };
    if as_json {
        println!("{facts}");
    } else {
        for (name, value) in facts.as_object().into_iter().flatten() {
            println!("{name:<16}{}", value.to_string().trim_matches('"'));
        }
    }
    Ok(())
}

fn terrain_facts(tile: &TerrainTile, file: &Path) -> Value {
    let (place, (lowest, highest)) = (place_in_name(file), tile.height_range());
    let rounded = |value: f32| (f64::from(value) * 1e3).round() / 1e3;
    let span =
        |axis: usize| place.map(|(_, grid)| [Vec2::ONE, Vec2::ZERO].map(|corner| rounded(grid.point(corner)[axis])));
    json!({
        "format": "trinitycore-terrain", "version": tile.version(),
        "map": place.map(|(map, _)| map), "grid": place.map(|(_, grid)| [grid.x, grid.y]), "x": span(0), "y": span(1),
        "lowest": rounded(lowest), "highest": rounded(highest),
        "areas": tile.distinct_areas(), "liquid": tile.has_liquid(), "holes": tile.hole_count(),
    })
}

fn tile_facts(map: &TileMap) -> Value {
    let of_kind = |kind| map.tiles().filter(move |tile| tile.1 == kind).map(|(at, _)| at.as_i64vec2());
    let (high, low) = (of_kind(TileKind::HighWall).count(), of_kind(TileKind::LowWall).count());
    let sum: glam::I64Vec2 = of_kind(TileKind::Walkable).sum();
    json!({
        "format": "mir2", "variant": map.variant, "width": map.width(), "height": map.height(),
        "walkable": of_kind(TileKind::Walkable).count(), "blocked": high + low, "high_wall": high, "low_wall": low,
        "door": map.doors.len(), "door_ids": map.doors.iter().map(|door| door.value).collect::<BTreeSet<_>>().len(),
        "fishing": map.fishing.len(), "sum_x_walkable": sum.x, "sum_y_walkable": sum.y, "trailing_bytes": map.trailing_bytes,
    })
}
