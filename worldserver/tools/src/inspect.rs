//! `worldtool inspect`.

use crate::source::{MapFile, place_in_name};
use anyhow::{Context, Result, bail};
use glam::Vec2;
use gridrealm_builder::{SourceKind, movingai, tiled};
use gridrealm_spatial::built::{BuiltFile, MANIFEST, Manifest, Shape, VERSION};
use gridrealm_spatial::collision::{Model, vmaps};
use gridrealm_spatial::nav::{NavData, NavTile, mmaps};
use gridrealm_spatial::regions::RegionKind;
use gridrealm_spatial::terrain::TerrainTile;
use gridrealm_spatial::tiles::{TileKind, TileMap};
use gridrealm_spatial::{Bounds, Surface, parse_file};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

fn facts(file: &Path) -> Result<Value> {
    let ending = file.extension().or(file.file_name()).unwrap_or_default().to_string_lossy().to_lowercase();
    let placements = |all: Vec<vmaps::Placement>| {
        let models: BTreeSet<_> = all.iter().map(|placement| &placement.file).collect();
        json!({ "format": "trinitycore-placements", "placements": all.len(), "models": models.len() })
    };
    Ok(match (SourceKind::of(file), ending.as_str()) {
        (Some(SourceKind::Tiled), _) => {
            tiled_facts(&tiled::Map::load(file)?).with_context(|| file.display().to_string())?
        }
        (Some(SourceKind::MovingAi), _) => map_facts("movingai", movingai::load(file)?)?,
        (Some(SourceKind::HeightMap), _) => {
            let ([width, height], [darkest, lightest]) = gridrealm_builder::describe_height_map(file)?;
            json!({ "format": "height-map", "width": width, "height": height, "darkest": darkest, "lightest": lightest })
        }
        (Some(_), _) => model_facts("scene", &gridrealm_builder::read_scene(file)?.to_model()?),
        (_, MANIFEST) => map_facts(&format!("built-{VERSION}"), parse_file(file, Manifest::decode)?)?,
        (_, "model") => model_facts("built-model", &parse_file(file, |it| Shape::decode(it)?.to_model())?),
        (_, "nav") => nav_facts("built-navmesh", &parse_file(file, |it| NavTile::new(&NavData::decode(it)?))?),
        (_, "vmo") => model_facts("trinitycore-model", &parse_file(file, vmaps::parse_model)?),
        (_, "mmtile") => nav_facts("trinitycore-navmesh", &parse_file(file, mmaps::parse_tile)?),
        (_, "vmtile") => placements(parse_file(file, vmaps::parse_tile)?),
        (_, "vmtree") => placements(parse_file(file, vmaps::parse_index)?),
        (_, "dtree") => {
            json!({ "format": "trinitycore-object-models", "displays": parse_file(file, vmaps::parse_object_list)?.len() })
        }
        (_, "map") => match MapFile::load(file)? {
            MapFile::Terrain(tile) => terrain_facts(&tile, file),
            MapFile::Tiles(tiles) => tile_facts(&tiles),
        },
        _ => bail!(
            "{}: the files read are .map, .vmtree, .vmtile, .vmo, .dtree, .mmtile, .tmx, .png, .obj, .gltf and .glb, and a built \
             map's manifest, .model and .nav",
            file.display()
        ),
    })
}

pub fn run(file: &Path, as_json: bool) -> Result<()> {
    let facts = facts(&if file.is_dir() { file.join(MANIFEST) } else { file.into() })?;
    if as_json {
        println!("{facts}");
    } else {
        for (name, value) in facts.as_object().into_iter().flatten() {
            println!("{name:<16}{}", value.to_string().trim_matches('"'));
        }
    }
    Ok(())
}

fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3
}

fn with_bounds(mut facts: Value, bounds: Bounds) -> Value {
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        facts[name] = json!([rounded(bounds.min[axis]), rounded(bounds.max[axis])]);
    }
    facts
}

fn model_facts(format: &str, model: &Model) -> Value {
    with_bounds(json!({ "format": format, "triangles": model.mesh.triangles().count() }), model.mesh.bounds)
}

fn nav_facts(format: &str, tile: &NavTile) -> Value {
    let bounds = Bounds::of(tile.polygons().flat_map(|(_, corners)| corners).copied());
    with_bounds(json!({ "format": format, "polygons": tile.polygons().count() }), bounds)
}

fn map_facts(format: &str, manifest: Manifest) -> Result<Value> {
    let (ground, grids) = manifest.into_ground()?;
    let mut facts = match &ground.surface {
        Surface::Terrain(_) => json!({ "format": format, "ground": "terrain", "grids": grids.len() }),
        Surface::Vectors(vectors) => json!({ "format": format, "ground": "vectors", "floors": vectors.plans.len() }),
        Surface::Tiles(tiles) => {
            let (width, height) = (tiles.map.width(), tiles.map.height());
            let walkable = tiles.map.tiles().filter(|(_, kind)| *kind == TileKind::Walkable).count();
            let blocked = tiles.map.tiles().count() - walkable;
            json!({ "format": format, "ground": "tiles", "width": width, "height": height, "walkable": walkable, "blocked": blocked })
        }
    };
    let name = |kind: &RegionKind| match kind {
        RegionKind::Zone(name) => format!("zone {name}"),
        RegionKind::Area(name) => format!("area {name}"),
        RegionKind::Liquid(liquid) => format!("{liquid:?}").to_lowercase(),
    };
    facts["regions"] = ground.regions.all().iter().map(|region| name(&region.kind)).collect();
    Ok(facts)
}

fn tiled_facts(map: &tiled::Map) -> Result<Value> {
    let (height, collision) = (usize::from(map.height), map.collision()?);
    let blocked = |figure: &dyn Fn(usize) -> usize| {
        let tiles = collision.as_ref()?.iter().enumerate();
        Some(tiles.filter(|(_, kind)| **kind != TileKind::Walkable).map(|(index, _)| figure(index)).sum::<usize>())
    };
    let (mut nonzero, mut flipped) = (0, 0);
    for layer in &map.tile_layers {
        let gids = layer.gids()?;
        nonzero += gids.iter().filter(|&&gid| gid != 0).count();
        flipped += gids.iter().filter(|&&gid| gid & tiled::TileLayer::FLIPS != 0).count();
    }
    let of_class = |class: &'static str| map.object_layers.iter().flatten().filter(move |object| object.class == class);
    let beings = |spawn: &tiled::Object| {
        spawn.properties.get("max_beings").and_then(|it| it.parse::<u32>().ok()).map_or(1, u64::from)
    };
    Ok(json!({
        "format": "tiled", "width": map.width, "height": map.height,
        "walkable": blocked(&|_| 1).map(|blocked| usize::from(map.width) * height - blocked), "blocked": blocked(&|_| 1),
        "sum_x_blocked": blocked(&|index| index / height), "sum_y_blocked": blocked(&|index| index % height),
        "tile_layers": map.tile_layers.len(), "tilesets": map.tilesets.len(), "nonzero_gids": nonzero, "flipped_gids": flipped,
        "objects": map.object_layers.iter().flatten().count(), "walls": of_class("wall").chain(of_class("")).count(), "stairs": of_class("stairs").count(),
        "warps": of_class("warp").count(),
        "spawns": of_class("spawn").count(), "max_beings_sum": of_class("spawn").map(beings).sum::<u64>(),
    }))
}

fn terrain_facts(tile: &TerrainTile, file: &Path) -> Value {
    let (place, (lowest, highest)) = (place_in_name(file), tile.height_range());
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
