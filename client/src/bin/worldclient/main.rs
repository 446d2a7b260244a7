//! The terminal client, its scripts, and load bots.

mod combat;
mod display;
mod expect;
mod news;
mod shell;
mod social;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Parser, Subcommand};
use gridrealm_client::load::{Plan, Roaming, Swarm, Tactics};
use gridrealm_client::{Login, Trust};
use shell::Shell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const MAX_SCRIPT_BYTES: u64 = 16 << 20;

/// A Gridrealm client for the terminal.
#[derive(Parser)]
#[command(name = "worldclient", version)]
struct Options {
    /// The authserver, as HOST or HOST:PORT
    #[arg(short, long, global = true, default_value = "127.0.0.1:3724")]
    server: String,
    /// The realm's number [default: the first that is online]
    #[arg(long, global = true)]
    realm: Option<u32>,
    /// Use TLS, trusting the system's certificates
    #[arg(long, global = true)]
    tls: bool,
    /// Use TLS, trusting the certificates in this PEM file
    #[arg(long, global = true, value_name = "FILE")]
    ca: Option<PathBuf>,
    #[command(subcommand)]
    mode: Mode,
}

#[derive(Subcommand)]
enum Mode {
    /// Play by typing commands; `help` lists them
    Play {
        /// Join at once with the account and character of this name, creating them if need be
        #[arg(requires = "password")]
        name: Option<String>,
        #[arg(env = "WORLDCLIENT_PASSWORD", hide_env_values = true)]
        password: Option<String>,
    },
    /// Run the same commands from a file, and stop at the first that fails
    Script { file: PathBuf },
    /// Run bots that walk about, and print a report as JSON
    Load(LoadOptions),
}

#[derive(Args)]
struct LoadOptions {
    #[arg(short = 'n', long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    bots: u32,
    /// How long to walk once all are in
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    seconds: u64,
    /// Yards across the square that each bot roams, round where it enters
    #[arg(long, default_value_t = 200)]
    side: u16,
    /// Bots that decode everything and check their view
    #[arg(long, default_value_t = 20)]
    witnesses: usize,
    /// Accounts and characters are named this and a number, and are created if need be
    #[arg(long, default_value = "Bot")]
    prefix: String,
    /// The password of all the bots' accounts
    #[arg(long, env = "WORLDCLIENT_PASSWORD", hide_env_values = true)]
    password: String,
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("worldclient: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<()> {
    let tls = options.ca.as_deref().map(Trust::pem_file).or_else(|| options.tls.then(Trust::system)).transpose()?;
    let login = Login { tls, realm: options.realm, ..Login::new(options.server, "", "") };
    match options.mode {
        Mode::Play { name, password } => play(Shell::new(login), name.zip(password)),
        Mode::Script { file } => script(Shell::new(login), &file),
        Mode::Load(load_options) => load(login, load_options),
    }
}

fn play(mut shell: Shell, join: Option<(String, String)>) -> Result<()> {
    if let Some((name, password)) = join {
        shell.join(&name, &password)?;
    }
    println!("Type `help` for the commands.");
    let (typed, lines) = mpsc::sync_channel(16);
    std::thread::spawn(move || std::io::stdin().lines().try_for_each(|line| typed.send(line)));
    while !shell.has_quit {
        let outcome = match lines.recv_timeout(Duration::from_millis(50)) {
            Ok(line) => line.context("cannot read that line").and_then(|line| shell.run(&line)),
            Err(RecvTimeoutError::Timeout) => shell.catch_up(),
            Err(RecvTimeoutError::Disconnected) => break,
        };
        if let Err(error) = outcome {
            println!("Error: {error:#}");
        }
    }
    shell.leave()
}

fn script(mut shell: Shell, file: &Path) -> Result<()> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(file).and_then(|file| file.take(MAX_SCRIPT_BYTES + 1).read_to_end(&mut bytes));
    ensure!(
        read.with_context(|| file.display().to_string())? as u64 <= MAX_SCRIPT_BYTES,
        "{} is over 16 MB",
        file.display()
    );
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_damaged && !text.contains('\0'), "{} is not UTF-8 text; save it as UTF-8", file.display());
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        if !shell.has_quit {
            shell.run(line).with_context(|| format!("{} line {number}", file.display()))?;
        }
    }
    shell.leave()
}

fn load(login: Login, options: LoadOptions) -> Result<()> {
    let login = Login { account: options.prefix, password: options.password, ..login.registering() };
    let roaming = Roaming { centre: None, side: options.side.into(), speeds: 7.0..=7.0, ground: None };
    eprintln!("Logging in {} bots...", options.bots);
    let plan = Plan { login, bots: options.bots as usize, witnesses: options.witnesses, logins_at_once: 32, roaming };
    let mut swarm = Swarm::join(plan)?;
    swarm.fight(Tactics::default());
    eprintln!("Walking for {} s...", options.seconds);
    let report = swarm.run(Duration::from_secs(options.seconds))?;
    println!("{}", serde_json::to_string(&report)?);
    if let Some(cause) = report.first_drop {
        bail!("{} bots were dropped; the first: {cause}", report.dropped);
    }
    ensure!(report.witness_missed == 0, "witnesses missed players in range {} times", report.witness_missed);
    Ok(())
}
