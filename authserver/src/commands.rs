//! The authserver's command table, for its console and its command line.

use gridrealm_shared::accounts::Level;
use gridrealm_shared::accounts::passwords::Hasher;
use gridrealm_shared::commands::accounts::{self, AccountCommand, Clerk};
use gridrealm_shared::commands::{Arguments, Command, Outcome, Table};
use gridrealm_shared::database::Pool;
use tokio::sync::Notify;

enum Handler {
    Help,
    Stop,
    Account(AccountCommand),
}

pub struct Commands {
    table: Table<Handler>,
    clerk: Clerk,
    pub stop: Notify,
}

impl Commands {
    pub fn new(auth: Pool, hasher: Hasher) -> Self {
        let own = [
            Command::new("help", "[command]", Level::Console, Handler::Help, "Lists commands."),
            Command::new("server shutdown", "", Level::Console, Handler::Stop, "Stops this authserver."),
        ];
        let table = Table::new(accounts::COMMANDS.map(|command| command.map(Handler::Account)).into_iter().chain(own));
        Self {
            table,
            clerk: Clerk { auth, hasher, caller: "console".into(), level: Level::Console },
            stop: Notify::new(),
        }
    }

    pub async fn run(&self, line: &str) -> Outcome {
        self.dispatch(Arguments::from_line(line)).await
    }

    pub async fn run_words(&self, words: &[String]) -> Outcome {
        self.dispatch(Arguments::from_words(words)).await
    }

    async fn dispatch(&self, mut arguments: Arguments) -> Outcome {
        let command = self.table.find(&mut arguments, Level::Console)?;
        tracing::info!(target: "commands", "console: {}", command.name);
        match command.handler {
            Handler::Help => self.table.help(arguments, Level::Console),
            Handler::Stop => {
                self.stop.notify_one();
                Ok("Stopping.".into())
            }
            Handler::Account(command) => self.clerk.run(command, arguments).await,
        }
    }
}
