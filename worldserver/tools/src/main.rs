//! `worldtool`: looks into map files with the server's own code, and adds them to a world.

mod add_map;
mod inspect;
mod query;
mod source;

use clap::{Parser, Subcommand};
use std::path::PathBuf;
use std::process::ExitCode;

/// Inspects Gridrealm's map files and adds them to a world.
#[derive(Parser)]
#[command(name = "worldtool", version)]
enum Tool {
    /// Say what a TrinityCore terrain file or a Mir 2 map holds
    Inspect {
        file: PathBuf,
        /// As one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Answer queries from standard input, one a line, with tabs between the numbers
    #[command(subcommand)]
    Query(Query),
    /// Add a map to a world database, or change it; the worldserver sees it at its next start
    AddMap(add_map::Options),
}

#[derive(Subcommand)]
enum Query {
    /// The ground at or under x y z (x y on tiles), or `-`
    Height(query::Options),
}

fn main() -> ExitCode {
    let result = match Tool::parse() {
        Tool::Inspect { file, json } => inspect::run(&file, json),
        Tool::Query(Query::Height(options)) => query::height(&options),
        Tool::AddMap(options) => add_map::run(&options),
    };
    gridrealm_shared::exit_code("worldtool", result)
}
