//! `worldtool`: builds map files, looks into them with the server's own code, and adds them to a world.

mod add_map;
mod build;
mod check;
mod inspect;
mod query;
mod render;
mod source;
mod world;

use clap::Parser;
use glam::Vec2;
use std::path::PathBuf;
use std::process::ExitCode;

/// Builds, inspects and draws Gridrealm's map files, and adds them to a world.
#[derive(Parser)]
#[command(name = "worldtool", version)]
enum Tool {
    /// Turn scenes and a height map, or a Tiled map, into a map's files
    Build(build::Options),
    /// Add a map to a world database, or change it; the worldserver sees it at its next start or reload
    AddMap(add_map::Options),
    /// Check the world database and the scripts, and name each fault
    Check(world::WorldOptions),
    /// Draw a map from above: ground, walls, navmesh, spawns and a path
    Render(render::Options),
    /// Answer queries from standard input, one a line. A point is x y z, or x y on tiles, with tabs between
    Query(query::Options),
    /// Say what a map or data file holds
    Inspect {
        file: PathBuf,
        /// As one line of JSON
        #[arg(long)]
        json: bool,
    },
}

/// A spot, and perhaps a height.
type Place = (Vec2, Option<f32>);

fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let all: Option<Vec<f32>> =
        text.split(',').map(|it| it.trim().parse().ok().filter(|it: &f32| it.is_finite())).collect();
    all.and_then(|all| all.try_into().ok()).ok_or_else(|| format!("expected {N} numbers with commas between"))
}

fn place(text: &str) -> Result<Place, &'static str> {
    let with_height = numbers(text).map(|[x, y, z]| (Vec2::new(x, y), Some(z)));
    with_height
        .or_else(|_| numbers(text).map(|spot| (spot.into(), None)))
        .or(Err("expected two or three numbers, such as 176,326"))
}

fn main() -> ExitCode {
    let result = match Tool::parse() {
        Tool::Build(options) => build::run(&options),
        Tool::AddMap(options) => add_map::run(&options),
        Tool::Check(options) => check::run(&options),
        Tool::Render(options) => render::run(&options),
        Tool::Query(options) => query::run(&options),
        Tool::Inspect { file, json } => inspect::run(&file, json),
    };
    gridrealm_shared::exit_code("worldtool", result)
}
