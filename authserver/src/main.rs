//! The authserver: accounts, login and the realm list.

mod commands;
mod connection;
mod login;
mod realm_list;
mod settings;
mod throttle;

use anyhow::{Result, anyhow};
use clap::Parser;
use commands::Commands;
use gridrealm_shared::accounts::passwords::Hasher;
use gridrealm_shared::conf::{Conf, Server};
use gridrealm_shared::listener::Repeats;
use gridrealm_shared::{commands::console, logging, signals};
use login::Service;
use settings::Settings;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tracing::{info, warn};

/// Gridrealm's authserver: accounts, login and the realm list.
#[derive(Parser)]
#[command(name = "authserver", version)]
struct Options {
    /// The conf file [default: authserver.conf if there is one]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Check the settings, print those that are set, and exit
    #[arg(long)]
    check: bool,
    /// Run one console command and exit, such as `account create NAME PASSWORD`; `help` lists them
    #[arg(trailing_var_arg = true, allow_negative_numbers = true)]
    command: Vec<String>,
}

fn main() -> ExitCode {
    gridrealm_shared::exit_code("authserver", run(Options::parse()))
}

fn run(options: Options) -> Result<()> {
    let conf = Conf::load(Server::Auth, options.config.as_deref())?;
    let settings = Settings::read(&conf)?;
    let log_filters = logging::Filters::read(&conf, &["server", "network", "sql", "commands", "auth"])?;
    if options.check {
        println!("{}", conf.summary());
        return Ok(());
    }
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    runtime.worker_threads(settings.io_threads).thread_name("io").enable_all().build()?.block_on(async {
        let auth = settings.database.open().await?;
        let hasher = Hasher::start(settings.password_cost.clone(), settings.hash_threads)?;
        let commands = Commands::new(auth.clone(), hasher.clone());
        if options.command.is_empty() {
            let _logging = logging::start(Server::Auth, &conf, log_filters)?;
            serve(Service::new(settings, auth.clone(), hasher), commands).await?;
        } else {
            println!("{}", commands.run_words(&options.command).await.map_err(|error| anyhow!(error))?);
        }
        auth.close().await;
        Ok(())
    })
}

async fn serve(service: Service, commands: Commands) -> Result<()> {
    let (service, commands) = (Arc::new(service), Arc::new(commands));
    let signal = signals::stop_requested()?;
    let listener = service.settings.listener.bind()?;
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    if service.settings.console {
        let (runtime, commands) = (tokio::runtime::Handle::current(), commands.clone());
        console::start(move |line| runtime.block_on(commands.run(&line)))?;
    }
    let registration = if service.settings.registration { "on" } else { "off" };
    info!(target: "server", "authserver is ready on {} (registration is {registration})", listener.local_addr()?);
    tokio::select! {
        () = accept(listener, service.clone()) => {}
        () = service.throttle.forget_old_failures() => {}
        () = signal => {}
        () = commands.stop.notified() => {}
    }
    info!(target: "server", "authserver stopped");
    Ok(())
}

async fn accept(listener: TcpListener, service: Arc<Service>) {
    let (gate, mut troubles) = (service.settings.listener.gate(), Repeats::default());
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => match gate.admit(peer.ip()) {
                Ok(permit) => _ = tokio::spawn(connection::serve(service.clone(), stream, peer.ip(), permit)),
                Err(reason) if troubles.is_worth_logging() => warn!(target: "network", "refused {peer}: {reason}"),
                Err(_) => {}
            },
            Err(error) => {
                if troubles.is_worth_logging() {
                    warn!(target: "network", "cannot accept a connection: {error}");
                }
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        }
    }
}
