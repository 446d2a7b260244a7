//! Accounts in the `auth` database.

pub mod bans;
pub mod passwords;

use crate::{database, names, secrets, unix_seconds};
use sqlx::{AnyConnection, AnyExecutor, AnyPool};

/// Who may use a command. The first four are an account's `gm_level`, 0 to 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Player,
    Moderator,
    GameMaster,
    Administrator,
    Console,
}

impl Level {
    /// Staff act only on those below them.
    pub fn check_outranks(self, other: Self) -> Result<(), String> {
        if self > other { Ok(()) } else { Err("That works only on those below your level.".into()) }
    }

    pub fn of_account(gm_level: i64) -> Self {
        [Self::Player, Self::Moderator, Self::GameMaster, Self::Administrator][gm_level.clamp(0, 3) as usize]
    }
}

#[derive(Clone)]
pub struct Account {
    pub id: i64,
    pub name: String,
    pub password_hash: String,
    pub device_token: String,
    pub level: Level,
    pub muted_until: i64,
}

type Row = (i64, String, String, String, i64, i64);

fn from_row((id, name, password_hash, device_token, gm_level, muted_until): Row) -> Account {
    Account { id, name, password_hash, device_token, level: Level::of_account(gm_level), muted_until }
}

macro_rules! select_account {
    ($condition:literal) => {
        sqlx::query_as(concat!(
            "SELECT id, name, password_hash, device_token, gm_level, muted_until FROM account WHERE ",
            $condition
        ))
    };
}

pub async fn by_name(auth: impl AnyExecutor<'_>, name: &str) -> sqlx::Result<Option<Account>> {
    Ok(select_account!("name_key = ?").bind(names::key(name)).fetch_optional(auth).await?.map(from_row))
}

pub(crate) async fn by_ticket(auth: &mut AnyConnection, hash: &str, realm: u32) -> sqlx::Result<Option<Account>> {
    let query =
        select_account!("id = (SELECT account FROM ticket WHERE ticket_hash = ? AND realm = ? AND expires_at >= ?)");
    Ok(query.bind(hash).bind(i64::from(realm)).bind(unix_seconds()).fetch_optional(auth).await?.map(from_row))
}

pub async fn staff(auth: &AnyPool) -> sqlx::Result<Vec<Account>> {
    Ok(select_account!("gm_level > 0").fetch_all(auth).await?.into_iter().map(from_row).collect())
}

pub async fn with_password_changed_since(auth: &AnyPool, since: i64) -> sqlx::Result<Vec<Account>> {
    Ok(select_account!("password_changed_at >= ?")
        .bind(since)
        .fetch_all(auth)
        .await?
        .into_iter()
        .map(from_row)
        .collect())
}

/// `None` if the name is taken.
pub async fn create(auth: &AnyPool, name: &str, password_hash: &str) -> sqlx::Result<Option<Account>> {
    let id = (getrandom::u64().map_err(std::io::Error::other)? >> 1) as i64;
    let account = from_row((id, name.into(), password_hash.into(), secrets::token(), 0, 0));
    let insert = sqlx::query(
        "INSERT INTO account (id, name, name_key, password_hash, device_token, created_at) VALUES (?, ?, ?, ?, ?, ?)",
    )
    .bind(account.id)
    .bind(name)
    .bind(names::key(name))
    .bind(password_hash)
    .bind(&account.device_token)
    .bind(unix_seconds());
    match insert.execute(auth).await {
        Err(error) if database::is_duplicate(&error) => Ok(None),
        other => other.map(|_| Some(account)),
    }
}

async fn void_tickets(connection: &mut AnyConnection, id: i64) -> sqlx::Result<()> {
    sqlx::query("DELETE FROM ticket WHERE account = ?").bind(id).execute(connection).await.map(drop)
}

pub async fn delete(auth: &AnyPool, id: i64) -> sqlx::Result<()> {
    let mut transaction = auth.begin().await?;
    sqlx::query("DELETE FROM account WHERE id = ?").bind(id).execute(&mut *transaction).await?;
    void_tickets(&mut transaction, id).await?;
    transaction.commit().await
}

/// Also forgets the account's known devices and unused tickets.
pub async fn set_password(auth: &AnyPool, id: i64, password_hash: &str) -> sqlx::Result<()> {
    let mut transaction = auth.begin().await?;
    let update =
        sqlx::query("UPDATE account SET password_hash = ?, device_token = ?, password_changed_at = ? WHERE id = ?");
    update.bind(password_hash).bind(secrets::token()).bind(unix_seconds()).bind(id).execute(&mut *transaction).await?;
    void_tickets(&mut transaction, id).await?;
    transaction.commit().await
}

pub async fn set_level(auth: &AnyPool, id: i64, level: Level) -> sqlx::Result<()> {
    sqlx::query("UPDATE account SET gm_level = ? WHERE id = ?")
        .bind(level as i64)
        .bind(id)
        .execute(auth)
        .await
        .map(drop)
}

pub async fn set_muted_until(auth: &AnyPool, id: i64, until: i64) -> sqlx::Result<()> {
    sqlx::query("UPDATE account SET muted_until = ? WHERE id = ?").bind(until).bind(id).execute(auth).await.map(drop)
}
