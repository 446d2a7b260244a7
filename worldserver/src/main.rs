//! The worldserver process. `docs/architecture.md` follows a packet through it.

mod commands;
mod groups;
mod instances;
mod maps;
mod network;
mod opcodes;
mod realm;
mod sessions;
mod settings;
mod shutdown;
mod startup;
mod storage;
mod world;

use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;

/// Gridrealm's worldserver.
#[derive(Parser)]
#[command(name = "worldserver", version)]
struct Options {
    /// The conf file [default: worldserver.conf if there is one]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Check the settings, print those that are set, and exit
    #[arg(long)]
    check: bool,
}

fn main() -> ExitCode {
    gridrealm_shared::exit_code("worldserver", startup::run(&Options::parse()))
}
