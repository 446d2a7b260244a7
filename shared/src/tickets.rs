//! The single-use tickets that carry a login from the authserver to a worldserver.

use crate::accounts::{self, Account};
use crate::{secrets, unix_seconds};
use sqlx::{AnyConnection, AnyPool};
use std::time::Duration;

/// `None` if the realm is not online, or the password has changed since `account` was read.
/// It replaces the account's earlier ticket for the realm, so the table stays bounded.
pub async fn issue(auth: &AnyPool, account: &Account, realm: u32, lifetime: Duration) -> sqlx::Result<Option<String>> {
    let ticket = secrets::token();
    let replace = sqlx::query(
        "REPLACE INTO ticket (account, realm, ticket_hash, expires_at) SELECT account.id, realm.id, ?, ? \
         FROM account, realm WHERE account.id = ? AND password_hash = ? AND realm.id = ? AND online_until >= ?",
    )
    .bind(secrets::fingerprint(&ticket))
    .bind(unix_seconds() + lifetime.as_secs() as i64)
    .bind(account.id)
    .bind(&account.password_hash)
    .bind(i64::from(realm))
    .bind(unix_seconds());
    Ok((replace.execute(auth).await?.rows_affected() > 0).then_some(ticket))
}

/// Uses a ticket up, and gives its account.
pub async fn redeem(auth: &mut AnyConnection, ticket: &str, realm: u32) -> sqlx::Result<Option<Account>> {
    let hash = secrets::fingerprint(ticket);
    let Some(account) = accounts::by_ticket(auth, &hash, realm).await? else { return Ok(None) };
    // Of two connections that race with one ticket, only one deletes the row.
    let deleted = sqlx::query("DELETE FROM ticket WHERE ticket_hash = ?").bind(&hash).execute(auth).await?;
    Ok((deleted.rows_affected() == 1).then_some(account))
}
