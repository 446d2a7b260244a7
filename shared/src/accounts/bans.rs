//! Bans of accounts and of addresses.

use crate::gate::address_group;
use crate::unix_seconds;
use sqlx::{AnyExecutor, AnyPool};
use std::net::IpAddr;
use std::time::Duration;

pub const FOREVER: i64 = i64::MAX;

pub struct Ban {
    pub subject: String,
    /// The subject as people know it, such as `account Ann`.
    pub label: String,
    pub expires_at: i64,
    pub banned_by: String,
    pub reason: String,
}

pub fn account_subject(id: i64) -> String {
    format!("account:{id}")
}

pub fn address_subject(address: IpAddr) -> String {
    format!("ip:{}", address_group(address))
}

impl std::fmt::Display for Ban {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.expires_at == FOREVER {
            return write!(f, "banned for ever: {}", self.reason);
        }
        let left = Duration::from_secs(self.expires_at.saturating_sub(unix_seconds()).max(1) as u64);
        write!(f, "banned for {}: {}", humantime::format_duration(left), self.reason)
    }
}

fn from_row((subject, label, expires_at, banned_by, reason): (String, String, i64, String, String)) -> Ban {
    Ban { subject, label, expires_at, banned_by, reason }
}

pub async fn add(auth: &AnyPool, ban: &Ban) -> sqlx::Result<()> {
    sqlx::query("DELETE FROM ban WHERE expires_at <= ?").bind(unix_seconds()).execute(auth).await?;
    sqlx::query(
        "REPLACE INTO ban (subject, label, expires_at, banned_by, reason, created_at) VALUES (?, ?, ?, ?, ?, ?)",
    )
    .bind(&ban.subject)
    .bind(&ban.label)
    .bind(ban.expires_at)
    .bind(&ban.banned_by)
    .bind(&ban.reason)
    .bind(unix_seconds())
    .execute(auth)
    .await
    .map(drop)
}

/// False if there was no such ban.
pub async fn lift(auth: &AnyPool, subject: &str) -> sqlx::Result<bool> {
    let delete = sqlx::query("DELETE FROM ban WHERE subject = ? AND expires_at > ?");
    Ok(delete.bind(subject).bind(unix_seconds()).execute(auth).await?.rows_affected() > 0)
}

/// The ban, if any, that keeps this account out when it comes from this address. The address's comes first.
pub async fn find(auth: impl AnyExecutor<'_>, account: Option<i64>, address: IpAddr) -> sqlx::Result<Option<Ban>> {
    let query = sqlx::query_as(
        "SELECT subject, label, expires_at, banned_by, reason FROM ban WHERE subject IN (?, ?) AND expires_at > ? \
         ORDER BY subject DESC LIMIT 1",
    )
    .bind(account.map(account_subject).unwrap_or_default())
    .bind(address_subject(address))
    .bind(unix_seconds());
    Ok(query.fetch_optional(auth).await?.map(from_row))
}

/// Those made at or after `since`.
pub async fn in_force(auth: &AnyPool, since: i64) -> sqlx::Result<Vec<Ban>> {
    let query = sqlx::query_as(
        "SELECT subject, label, expires_at, banned_by, reason FROM ban WHERE created_at >= ? AND expires_at > ?",
    );
    Ok(query.bind(since).bind(unix_seconds()).fetch_all(auth).await?.into_iter().map(from_row).collect())
}
