//! Runs the commands of the console and of GM chat.

mod creatures;
mod debug;
mod info;
mod orders;
mod players;
mod reload;
mod server;
mod table;
mod travel;
mod units;

use crate::realm::Standing;
use crate::sessions::SessionKey;
use crate::world::{Mailbox, World};
use crossbeam::channel::Sender;
use gridrealm_game::ClientId;
use gridrealm_proto::CommandResult;
use gridrealm_proto::server_message::Kind;
use gridrealm_shared::accounts::Level;
use gridrealm_shared::accounts::passwords::Hasher;
use gridrealm_shared::commands::accounts::{AccountCommand, Clerk};
use gridrealm_shared::commands::{Arguments, Outcome, Table, console};
use gridrealm_shared::names;
use gridrealm_shared::rate::Rate;
use std::time::{Duration, Instant};

/// For `account password`, which whoever holds a session could use to guess.
const PASSWORD_TRIES: Rate = Rate::new(Duration::from_secs(120), 5);

/// Who ran a command. Each gets exactly one answer, and a player's later packets wait for it.
#[derive(Clone)]
pub struct Caller {
    name: String,
    level: Level,
    seat: Seat,
}

#[derive(Clone)]
enum Seat {
    Console(Sender<Outcome>),
    Player(SessionKey, Option<ClientId>),
}

impl Caller {
    fn session(&self) -> Result<SessionKey, String> {
        match self.seat {
            Seat::Player(key, _) => Ok(key),
            Seat::Console(_) => Err("This command needs a character; type it in the game's chat after a dot.".into()),
        }
    }
}

enum Reply {
    Now(String),
    /// The handler has arranged for `conclude` to be called.
    Later,
}

type Handled = Result<Reply, String>;

#[derive(Clone, Copy)]
enum Handler {
    World(fn(&mut World, &Caller, Arguments) -> Handled),
    Account(AccountCommand),
}

pub struct Commands {
    table: Table<Handler>,
    hasher: Hasher,
    orders: orders::Orders,
    is_reloading: bool,
}

impl Commands {
    pub fn new(hasher: Hasher, with_debug: bool) -> Self {
        Self { table: table::build(with_debug), hasher, orders: Default::default(), is_reloading: false }
    }
}

pub fn start_console(mailbox: Mailbox) -> std::io::Result<()> {
    console::start(move |line| {
        let (reply, outcome) = crossbeam::channel::bounded(1);
        let caller = Caller { name: "console".into(), level: Level::Console, seat: Seat::Console(reply) };
        mailbox.post(move |world| world.run_command(&caller, &line));
        outcome.recv().unwrap_or(Err("The server is stopping.".into()))
    })
}

impl World {
    pub fn run_chat_command(&mut self, key: SessionKey, line: &str) {
        self.sessions.hold(key);
        let session = &self.sessions.all[key];
        let (name, level) = (session.details.account_name.clone(), session.details.level);
        self.run_command(&Caller { name, level, seat: Seat::Player(key, session.client) }, line);
    }

    fn run_command(&mut self, caller: &Caller, line: &str) {
        let mut arguments = Arguments::from_line(line);
        let command = self.commands.table.find(&mut arguments, caller.level).copied();
        let handled = command.and_then(|command| {
            if command.level > Level::Player {
                let is_secret =
                    matches!(command.handler, Handler::Account(AccountCommand::Create | AccountCommand::SetPassword));
                let shown = if is_secret {
                    format!("{} {}", command.name, arguments.peek().unwrap_or_default())
                } else {
                    line.into()
                };
                tracing::info!(target: "commands", "{}: {shown:?}", caller.name);
            }
            match command.handler {
                Handler::World(handler) => handler(self, caller, arguments),
                Handler::Account(command) => self.run_account_command(caller, command, arguments),
            }
        });
        self.conclude(caller, handled);
    }

    fn run_account_command(&mut self, caller: &Caller, command: AccountCommand, arguments: Arguments) -> Handled {
        if let (AccountCommand::ChangeOwnPassword, Ok(key)) = (command, caller.session()) {
            if !self.sessions.all[key].details.password_tries.take(PASSWORD_TRIES, Instant::now()) {
                return Err("Too many tries; wait two minutes.".into());
            }
            tracing::info!(target: "commands", "{}: account password", caller.name);
        }
        let (auth, hasher) = (self.auth.clone(), self.commands.hasher.clone());
        let clerk = Clerk { auth, hasher, caller: caller.name.clone(), level: caller.level };
        let work =
            async move { Ok::<_, String>((clerk.run(command, arguments).await?, Standing::read(&clerk.auth).await)) };
        let asker = caller.clone();
        self.defer_command(caller, work, move |world, done| {
            let (text, standing) = done?;
            // First, since the change may end the caller's own session.
            world.conclude(&asker, Ok(Reply::Now(text)));
            // If this read failed, the next poll applies the change.
            standing.iter().for_each(|standing| world.apply_standing(standing));
            Ok(Reply::Later)
        })
    }

    fn defer_command<T: Send + 'static>(
        &mut self,
        caller: &Caller,
        work: impl Future<Output = T> + Send + 'static,
        then: impl FnOnce(&mut World, T) -> Handled + Send + 'static,
    ) -> Handled {
        let caller = caller.clone();
        self.defer(work, move |world, result| {
            let handled = then(world, result);
            world.conclude(&caller, handled);
        });
        Ok(Reply::Later)
    }

    fn conclude(&mut self, caller: &Caller, handled: Handled) {
        let outcome = match handled {
            Ok(Reply::Later) => return,
            Ok(Reply::Now(text)) => Ok(text),
            Err(text) => Err(text),
        };
        match &caller.seat {
            Seat::Console(reply) => _ = reply.send(outcome),
            &Seat::Player(key, client) => {
                self.sessions.release(key);
                if let Some(client) = client {
                    let (ok, Ok(text) | Err(text)) = (outcome.is_ok(), outcome);
                    self.network.send(client, Kind::CommandResult(CommandResult { ok, text }));
                }
            }
        }
    }

    /// The character that the next argument names.
    fn named_player(&self, caller: &Caller, arguments: &mut Arguments) -> Result<SessionKey, String> {
        let name: String = arguments.required()?;
        self.sessions.find(&name, caller.level).map(|(key, _)| key).ok_or(format!("{name:?} is not in the world."))
    }

    /// The same, if the caller outranks it.
    fn junior_player(&self, caller: &Caller, arguments: &mut Arguments) -> Result<SessionKey, String> {
        let key = self.named_player(caller, arguments)?;
        caller.level.check_outranks(self.sessions.all[key].details.level).map(|()| key)
    }
}

/// The names that hold the rest of the line, whatever the letter case, each with a label.
fn look_up<'a>(mut arguments: Arguments, candidates: impl Iterator<Item = (&'a str, String)>) -> Handled {
    const SHOWN: usize = 50;
    let wanted = names::key(&arguments.rest());
    let mut matches = candidates.filter(|(name, _)| names::key(name).contains(&wanted));
    let mut lines: Vec<_> = matches.by_ref().take(SHOWN).map(|(name, label)| format!("{name} ({label})")).collect();
    lines.extend(matches.next().map(|_| "There are more; give more of the name.".into()));
    Ok(Reply::Now(if lines.is_empty() { "Nothing matches.".into() } else { lines.join("\n") }))
}
