//! tracing, with a level per subsystem, to standard error and to a file a day.

use crate::conf::{Conf, Server};
use anyhow::Result;
use std::io::IsTerminal;
use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Lines that may wait for a slow disk or terminal. Past that they are dropped rather than stall a tick.
const QUEUED_LINES: usize = 8192;

/// Writes out what is queued when dropped.
pub struct Logging {
    _writers: Vec<WorkerGuard>,
}

/// Lets a warning that could repeat endlessly through on its 1st, 2nd, 4th, 8th ... time.
#[derive(Default)]
pub struct Repeats(u64);

impl Repeats {
    pub fn is_worth_logging(&mut self) -> bool {
        self.0 += 1;
        self.0.is_power_of_two()
    }
}

#[derive(Clone, Copy)]
struct Logger {
    level: LevelFilter,
    console: bool,
    file: bool,
}

impl Logger {
    /// TrinityCore's form: a level, then optionally a comma and the appenders.
    fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let (level, appenders) = text.split_once(',').unwrap_or((&text, "console file"));
        let level = match level.trim() {
            "0" | "off" => LevelFilter::OFF,
            "1" | "trace" => LevelFilter::TRACE,
            "2" | "debug" => LevelFilter::DEBUG,
            "3" | "info" => LevelFilter::INFO,
            "4" | "warn" => LevelFilter::WARN,
            "5" | "6" | "error" => LevelFilter::ERROR,
            _ => return None,
        };
        let mut appenders = appenders.split([' ', ',']).filter(|name| !name.is_empty());
        let console = appenders.clone().any(|name| name == "console");
        Some(Self { level, console, file: appenders.any(|name| name != "console") })
    }
}

/// The console's filter and the file's.
pub struct Filters(Targets, Targets);

impl Filters {
    /// `subsystems` are the tracing targets that have a `Logger.` key.
    pub fn read(conf: &Conf, subsystems: &[&str]) -> Result<Self> {
        let expected = "off, trace, debug, info, warn or error";
        let root = conf.convert("Logger.root", expected, Logger::parse)?;
        let (mut console, mut file) = (Targets::new(), Targets::new());
        for &subsystem in subsystems {
            let own_or_root = |text: &str| if text.is_empty() { Some(root) } else { Logger::parse(text) };
            let logger = conf.convert(&format!("Logger.{subsystem}"), expected, own_or_root)?;
            let level = |wanted| if wanted { logger.level } else { LevelFilter::OFF };
            console = console.with_target(subsystem, level(logger.console));
            file = file.with_target(subsystem, level(logger.file));
        }
        // Targets match by prefix, and `sql` must not let in the library's own line per query.
        Ok(Self(console.with_target("sqlx", LevelFilter::OFF), file.with_target("sqlx", LevelFilter::OFF)))
    }
}

pub fn start(server: Server, conf: &Conf, Filters(console_filter, file_filter): Filters) -> Result<Logging> {
    let queue = || NonBlockingBuilder::default().buffered_lines_limit(QUEUED_LINES);
    let (console, guard) = queue().finish(std::io::stderr());
    let mut writers = vec![guard];
    let console = tracing_subscriber::fmt::layer().with_ansi(std::io::stderr().is_terminal()).with_writer(console);

    let mut file = None;
    if let days @ 1.. = conf.number("Log.KeepDays", 0..=36_500)? {
        let folder = std::path::Path::new(".").join(conf.text("LogsDir"));
        let unusable = |error: &dyn std::fmt::Display| conf.error("LogsDir", format!("cannot be written to: {error}"));
        std::fs::create_dir_all(&folder).map_err(|error| unusable(&error))?;
        let appender = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(days);
        let appender = appender.filename_prefix(server.name()).filename_suffix("log").build(folder);
        let (writer, guard) = queue().finish(appender.map_err(|error| unusable(&error))?);
        writers.push(guard);
        file = Some(tracing_subscriber::fmt::layer().with_ansi(false).with_writer(writer).with_filter(file_filter));
    }
    tracing_subscriber::registry().with(console.with_filter(console_filter)).with(file).try_init()?;

    if !conf.passed_over.is_empty() {
        let keys = conf.passed_over.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        tracing::warn!(target: "server", "passing over keys that {} has no use for: {keys}", server.name());
    }
    Ok(Logging { _writers: writers })
}
