//! What the authserver and the worldserver both use.

pub mod accounts;
pub mod commands;
pub mod conf;
pub mod database;
pub mod gate;
pub mod listener;
pub mod logging;
pub mod names;
pub mod proxy;
pub mod rate;
pub mod realms;
pub mod secrets;
pub mod signals;
pub mod tickets;

use std::time::{Duration, SystemTime};

/// It asks for huge pages, which spare a password hash and a tick many misses of the address cache.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The wall clock, for times that are stored.
pub fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub fn unix_seconds() -> i64 {
    unix_time().as_secs() as i64
}

pub fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Prints a failure as one line, with its causes, and gives the process's exit code.
pub fn exit_code(program: &str, result: anyhow::Result<()>) -> std::process::ExitCode {
    match result {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{program}: {}", describe(&error));
            std::process::ExitCode::FAILURE
        }
    }
}

/// An error and its causes, without those that their parent has already quoted.
pub fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().skip(1).map(ToString::to_string);
    causes.fold(error.to_string(), |text, cause| if text.ends_with(&cause) { text } else { format!("{text}: {cause}") })
}
