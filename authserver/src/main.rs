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
use gridrealm_shared::gate::Gate;
use gridrealm_shared::{commands::console, logging, signals};
use login::Service;
use settings::Settings;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use tokio::runtime::Handle;
use tracing::info;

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
            serve(Service::new(settings, auth.clone(), hasher).await?, commands).await?;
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
    let (address, runtime, shared) = (listener.local_addr()?, Handle::current(), service.clone());
    Gate::open(listener, &service.settings.listener, move |stream, permit| {
        runtime.spawn(connection::serve(shared.clone(), stream, permit));
        Ok(())
    })?;
    if service.settings.console {
        let (runtime, commands) = (Handle::current(), commands.clone());
        console::start(move |line| runtime.block_on(commands.run(&line)))?;
    }
    let registration = if service.settings.registration { "on" } else { "off" };
    info!(target: "server", "authserver is ready on {address} (registration is {registration})");
    tokio::select! {
        () = service.throttle.forget_old_failures() => {}
        () = signal => {}
        () = commands.stop.notified() => {}
    }
    service.unsynced.close().await;
    info!(target: "server", "authserver stopped");
    Ok(())
}
