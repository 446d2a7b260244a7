//! The account and ban commands, which both servers have in their tables.

use super::{Arguments, Command, Outcome};
use crate::accounts::bans::{self, Ban};
use crate::accounts::passwords::{self, Hasher};
use crate::accounts::{self, Account, Level};
use crate::{names, unix_seconds};
use sqlx::AnyPool;
use std::time::Duration;

#[derive(Clone, Copy)]
pub enum AccountCommand {
    Create,
    Delete,
    SetPassword,
    ChangeOwnPassword,
    SetLevel,
    Ban(Subject),
    Unban(Subject),
    BanList,
}

#[derive(Clone, Copy)]
pub enum Subject {
    Account,
    Address,
}

#[rustfmt::skip]
pub const COMMANDS: [Command<AccountCommand>; 10] = {
    use {AccountCommand::*, Level::*};
    [
        Command::new("account create", "<name> <password>", Administrator, Create, "Makes an account."),
        Command::new("account delete", "<name>", Console, Delete, "Deletes an account."),
        Command::new("account set password", "<name> <new> [new]", Administrator, SetPassword, "Changes a password."),
        Command::new("account password", "<old> <new> [new]", Player, ChangeOwnPassword, "Changes your password and logs you out."),
        Command::new("account set gmlevel", "<name> <0-3>", Administrator, SetLevel, "Sets who is staff."),
        Command::new("ban account", "<name> <time|-1> [reason]", GameMaster, Ban(Subject::Account), "Bans for a time such as 1d2h; -1 is for ever."),
        Command::new("ban ip", "<address> <time|-1> [reason]", Administrator, Ban(Subject::Address), "Bans an address."),
        Command::new("unban account", "<name>", GameMaster, Unban(Subject::Account), "Lifts an account's ban."),
        Command::new("unban ip", "<address>", Administrator, Unban(Subject::Address), "Lifts an address's ban."),
        Command::new("banlist", "", GameMaster, BanList, "Lists the bans in force."),
    ]
};

/// What an account command runs with.
#[derive(Clone)]
pub struct Clerk {
    pub auth: AnyPool,
    pub hasher: Hasher,
    pub caller: String,
    pub level: Level,
}

pub fn database_failure(error: sqlx::Error) -> String {
    format!("The database failed: {error}")
}

impl Clerk {
    pub async fn run(&self, command: AccountCommand, mut arguments: Arguments) -> Outcome {
        match command {
            AccountCommand::Create => {
                let name = names::check_account(&arguments.required::<String>()?)?;
                let password: String = arguments.required()?;
                arguments.finish().map_err(|usage| format!("{usage}. Put a password with spaces in double quotes."))?;
                let hash = self.hash(&password).await?;
                let created = accounts::create(&self.auth, &name, &hash).await.map_err(database_failure)?;
                created.map(|_| format!("Account {name} created.")).ok_or(format!("Account {name} already exists."))
            }
            AccountCommand::Delete => {
                let account = self.junior_account(&mut arguments).await?;
                arguments.finish()?;
                // Worldservers watch the bans, so this one ends a session that is open now.
                self.ban_for(account_subject(&account), 3600, "account deleted".into()).await?;
                accounts::delete(&self.auth, account.id).await.map_err(database_failure)?;
                Ok(format!("Account {} deleted.", account.name))
            }
            AccountCommand::SetPassword => {
                self.set_password(self.junior_account(&mut arguments).await?, arguments).await
            }
            AccountCommand::ChangeOwnPassword => {
                let own = accounts::by_name(&self.auth, &self.caller).await.map_err(database_failure)?;
                let own = own.filter(|_| self.level < Level::Console).ok_or("Here, use `account set password`.")?;
                let old: String = arguments.required()?;
                let is_right = self.hasher.turn().await.verify(&old, Some(&own.password_hash)).await;
                if !is_right.map_err(|error| error.to_string())? {
                    return Err("That is not your password.".into());
                }
                self.set_password(own, arguments).await
            }
            AccountCommand::SetLevel => self.set_level(arguments).await,
            AccountCommand::Ban(subject) => {
                let subject = self.subject(subject, &mut arguments).await?;
                let seconds = match arguments.peek() {
                    Some("-1") => arguments.required::<i8>().map(|_| bans::FOREVER)?,
                    _ => arguments.duration(Duration::from_secs(1))?.as_secs() as i64,
                };
                if seconds == 0 {
                    return Err("A ban lasts at least a second; -1 is for ever.".into());
                }
                let reason = Some(arguments.rest()).filter(|text| !text.is_empty());
                let in_force = bans::in_force(&self.auth, 0).await.map_err(database_failure)?;
                let ends = unix_seconds().saturating_add(seconds);
                if let Some(longer) = in_force.iter().find(|ban| ban.subject == subject.0 && ban.expires_at > ends) {
                    return Err(format!("{} is already {longer}. Unban it first to shorten that.", longer.label));
                }
                self.ban_for(subject, seconds, reason.unwrap_or("no reason given".into())).await
            }
            AccountCommand::Unban(subject) => {
                let (subject, label) = self.subject(subject, &mut arguments).await?;
                let lifted = bans::lift(&self.auth, &subject).await.map_err(database_failure)?;
                if lifted { Ok(format!("Ban of {label} lifted.")) } else { Err(format!("There is no ban of {label}.")) }
            }
            AccountCommand::BanList => {
                let bans = bans::in_force(&self.auth, 0).await.map_err(database_failure)?;
                let lines = bans.iter().map(|ban| format!("\n{} is {ban} (by {})", ban.label, ban.banned_by));
                Ok(format!("Bans in force: {}{}", bans.len(), lines.collect::<String>()))
            }
        }
    }

    async fn set_password(&self, account: Account, mut arguments: Arguments) -> Outcome {
        let password: String = arguments.required()?;
        if arguments.optional::<String>()?.is_some_and(|again| again != password) {
            return Err("The two passwords differ. Put one that has spaces in double quotes.".into());
        }
        arguments.finish()?;
        accounts::set_password(&self.auth, account.id, &self.hash(&password).await?).await.map_err(database_failure)?;
        Ok(format!("Password of {} changed.", account.name))
    }

    async fn hash(&self, password: &str) -> Result<String, String> {
        passwords::check(password)?;
        self.hasher.turn().await.hash(password).await.map_err(|error| error.to_string())
    }

    /// The named account, if the caller outranks it.
    async fn junior_account(&self, arguments: &mut Arguments) -> Result<Account, String> {
        let name: String = arguments.required()?;
        match accounts::by_name(&self.auth, &name).await.map_err(database_failure)? {
            Some(account) => self.level.check_outranks(account.level).map(|()| account),
            None => Err(format!("There is no account {name:?}.")),
        }
    }

    async fn set_level(&self, mut arguments: Arguments) -> Outcome {
        let account = self.junior_account(&mut arguments).await?;
        let number @ 0..=3 = arguments.required::<i64>()? else { return Err(arguments.usage()) };
        if arguments.optional::<i32>()?.is_some_and(|realm| realm != -1) {
            return Err("A level holds on every realm; leave the realm out, or give -1.".into());
        }
        let level = Level::of_account(number);
        if level >= self.level {
            return Err("You can only give levels below your own.".into());
        }
        accounts::set_level(&self.auth, account.id, level).await.map_err(database_failure)?;
        Ok(format!("Account {} now has level {number}.", account.name))
    }

    /// A ban's subject and its label.
    async fn subject(&self, kind: Subject, arguments: &mut Arguments) -> Result<(String, String), String> {
        match kind {
            Subject::Account => Ok(account_subject(&self.junior_account(arguments).await?)),
            Subject::Address => {
                let subject = bans::address_subject(arguments.required()?);
                Ok((subject.clone(), subject.replacen(':', " ", 1)))
            }
        }
    }

    async fn ban_for(&self, (subject, label): (String, String), seconds: i64, reason: String) -> Outcome {
        names::check_text(&reason)?;
        let expires_at = unix_seconds().saturating_add(seconds);
        let ban = Ban { subject, label, expires_at, banned_by: self.caller.clone(), reason };
        bans::add(&self.auth, &ban).await.map_err(database_failure)?;
        Ok(format!("{} is {ban}", ban.label))
    }
}

fn account_subject(account: &Account) -> (String, String) {
    (bans::account_subject(account.id), format!("account {}", account.name))
}
