//! The single-use tickets that carry a login from the authserver to a worldserver.

use crate::{secrets, unix_seconds};
use sqlx::AnyPool;
use std::time::Duration;

/// Replaces the account's earlier ticket for the realm, so the table stays bounded.
pub async fn issue(auth: &AnyPool, account: i64, realm: u32, lifetime: Duration) -> sqlx::Result<String> {
    let ticket = secrets::token();
    sqlx::query("REPLACE INTO ticket (account, realm, ticket_hash, expires_at) VALUES (?, ?, ?, ?)")
        .bind(account)
        .bind(i64::from(realm))
        .bind(secrets::fingerprint(&ticket))
        .bind(unix_seconds() + lifetime.as_secs() as i64)
        .execute(auth)
        .await?;
    Ok(ticket)
}

/// Uses a ticket up, and gives its account.
pub async fn redeem(auth: &AnyPool, ticket: &str, realm: u32) -> sqlx::Result<Option<i64>> {
    let hash = secrets::fingerprint(ticket);
    let account =
        sqlx::query_scalar("SELECT account FROM ticket WHERE ticket_hash = ? AND realm = ? AND expires_at >= ?")
            .bind(&hash)
            .bind(i64::from(realm))
            .bind(unix_seconds());
    let Some(account) = account.fetch_optional(auth).await? else { return Ok(None) };
    // Of two connections that race with one ticket, only one deletes the row.
    let deleted = sqlx::query("DELETE FROM ticket WHERE ticket_hash = ?").bind(&hash).execute(auth).await?;
    Ok((deleted.rows_affected() == 1).then_some(account))
}
