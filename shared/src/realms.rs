//! The realm list: each worldserver writes its row, and the authserver reads them.

use crate::unix_seconds;
use sqlx::AnyPool;
use std::time::Duration;

/// A worldserver rewrites its row at least this often.
pub const HEARTBEAT: Duration = Duration::from_secs(3);
/// A realm not heard from for this many seconds is offline.
const SILENCE_SECONDS: i64 = 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Realm {
    pub id: u32,
    pub name: String,
    /// Empty means the authserver's host.
    pub host: String,
    pub port: u16,
    pub tls: bool,
    /// Only clients on the worldserver's machine can reach it.
    pub loopback_only: bool,
    pub population: u32,
    pub player_limit: u32,
    pub online: bool,
}

pub async fn publish(auth: &AnyPool, realm: &Realm) -> sqlx::Result<()> {
    sqlx::query(
        "REPLACE INTO realm (id, name, host, port, tls, loopback_only, population, player_limit, online_until) \
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(i64::from(realm.id))
    .bind(&realm.name)
    .bind(&realm.host)
    .bind(i64::from(realm.port))
    .bind(i64::from(realm.tls))
    .bind(i64::from(realm.loopback_only))
    .bind(i64::from(realm.population))
    .bind(i64::from(realm.player_limit))
    .bind(if realm.online { unix_seconds() + SILENCE_SECONDS } else { 0 })
    .execute(auth)
    .await
    .map(drop)
}

pub async fn list(auth: &AnyPool) -> sqlx::Result<Vec<Realm>> {
    type Row = (i64, String, String, i64, i64, i64, i64, i64, i64);
    let rows = sqlx::query_as(
        "SELECT id, name, host, port, tls, loopback_only, population, player_limit, online_until FROM realm ORDER BY id",
    );
    let realm = |(id, name, host, port, tls, loopback_only, population, player_limit, online_until): Row| {
        let online = online_until >= unix_seconds();
        Realm {
            id: id as u32,
            name,
            host,
            port: port as u16,
            tls: tls != 0,
            loopback_only: loopback_only != 0,
            population: if online { population as u32 } else { 0 },
            player_limit: player_limit as u32,
            online,
        }
    };
    Ok(rows.fetch_all(auth).await?.into_iter().map(realm).collect())
}
