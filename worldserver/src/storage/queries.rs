//! The SQL of the `characters` database. The outer result is the database's; the inner one is the player's.

use super::{ListEdit, MapState};
use glam::Vec3;
use gridrealm_game::{Character, CharacterId, GameTime, Location, MapId, SpawnId};
use gridrealm_proto::{CharacterSummary, Reason, Refusal};
use gridrealm_shared::{database, names, unix_seconds};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AnyPool, Result, Row, query, query_as, query_scalar};

/// Deleted characters of one account whose rows are kept.
pub const KEPT_DELETIONS: usize = 50;

pub async fn open_stream(database: &AnyPool, id: &str) -> Result<()> {
    query("INSERT INTO change_stream (id, last_change) VALUES (?, 0)").bind(id).execute(database).await.map(drop)
}

pub async fn close_stream(database: &AnyPool, id: &str) -> Result<()> {
    query("DELETE FROM change_stream WHERE id = ?").bind(id).execute(database).await.map(drop)
}

/// False if the changes up to `last_change` are already in.
pub async fn advance_stream(database: &mut AnyConnection, id: &str, last_change: i64) -> Result<bool> {
    // Writing first takes the write lock, and makes the row again if someone has tidied it away.
    let advance = query("UPDATE change_stream SET last_change = ? WHERE id = ? AND last_change < ?");
    if advance.bind(last_change).bind(id).bind(last_change).execute(&mut *database).await?.rows_affected() == 1 {
        return Ok(true);
    }
    let insert = query("INSERT INTO change_stream (id, last_change) VALUES (?, ?)").bind(id).bind(last_change);
    match insert.execute(database).await {
        Err(error) if database::is_duplicate(&error) => Ok(false),
        other => other.map(|_| true),
    }
}

fn no_such_character() -> Refusal {
    Refusal::new(Reason::NotFound, "this account has no such character")
}

pub async fn edit_list(
    database: &mut AnyConnection,
    account: i64,
    edit: ListEdit,
) -> Result<Result<Vec<CharacterSummary>, Refusal>> {
    match edit {
        ListEdit::None => {}
        ListEdit::Create { name, limit } => {
            if list(database, account).await?.len() >= limit {
                return Ok(Err(Refusal::new(Reason::NotAllowed, format!("an account has at most {limit} characters"))));
            }
            let insert = query(
                "INSERT INTO characters (id, account, name, name_key) SELECT COALESCE(MAX(id), 0) + 1, ?, ?, ? FROM characters",
            );
            match insert.bind(account).bind(&name).bind(names::key(&name)).execute(&mut *database).await {
                Err(error) if database::is_duplicate(&error) => {
                    return Ok(Err(Refusal::new(Reason::NameTaken, format!("the name {name} is taken"))));
                }
                other => other?,
            };
        }
        ListEdit::Delete(id) => {
            let delete = query(
                "UPDATE characters SET deleted_at = ?, name_key = NULL, epoch = epoch + 1 \
                 WHERE id = ? AND account = ? AND deleted_at IS NULL",
            );
            if delete.bind(unix_seconds()).bind(id as i64).bind(account).execute(&mut *database).await?.rows_affected()
                == 0
            {
                return Ok(Err(no_such_character()));
            }
            forget_old_deletions(database, account).await?;
        }
    }
    list(database, account).await.map(Ok)
}

/// Keeps an account from filling the table. Its newest id stays, so that no id is ever given out twice.
async fn forget_old_deletions(database: &mut AnyConnection, account: i64) -> Result<()> {
    let deleted = query_scalar(
        "SELECT id FROM characters WHERE account = ? AND deleted_at IS NOT NULL ORDER BY deleted_at DESC, id DESC",
    );
    let deleted: Vec<i64> = deleted.bind(account).fetch_all(&mut *database).await?;
    for id in deleted.iter().skip(KEPT_DELETIONS).filter(|&id| Some(id) != deleted.iter().max()) {
        query("DELETE FROM characters WHERE id = ?").bind(id).execute(&mut *database).await?;
    }
    Ok(())
}

async fn list(database: &mut AnyConnection, account: i64) -> Result<Vec<CharacterSummary>> {
    let rows =
        query("SELECT id, name, level, map FROM characters WHERE account = ? AND deleted_at IS NULL ORDER BY id");
    let summary = |row: &AnyRow| CharacterSummary {
        id: number(row, "id") as u64,
        name: row.try_get("name").unwrap_or_default(),
        level: number(row, "level") as u32,
        map: row.try_get::<i64, _>("map").ok().map(|map| map as u32),
    };
    Ok(rows.bind(account).fetch_all(database).await?.iter().map(summary).collect())
}

/// SQLite lets an operator store anything in any column, and one such row must not stop the stream.
fn number(row: &AnyRow, column: &str) -> i64 {
    row.try_get(column).unwrap_or_default()
}

/// A location is five columns from its map on. `None` if any is missing.
fn location(row: &AnyRow, first: usize) -> Option<Location> {
    let real = |offset: usize| row.try_get::<f64, _>(first + offset).ok().map(|value| value as f32);
    let map = row.try_get::<i64, _>(first).ok()?.try_into().ok()?;
    Some(Location { map, point: Vec3::new(real(1)?, real(2)?, real(3)?), facing: real(4)? })
}

pub async fn claim_character(
    database: &mut AnyConnection,
    account: i64,
    id: CharacterId,
) -> Result<Result<Character, Refusal>> {
    let claim = query("UPDATE characters SET epoch = epoch + 1 WHERE id = ? AND account = ? AND deleted_at IS NULL");
    if claim.bind(id as i64).bind(account).execute(&mut *database).await?.rows_affected() == 0 {
        return Ok(Err(no_such_character()));
    }
    let row = query(
        "SELECT map, position_x, position_y, position_z, orientation, bind_map, bind_x, bind_y, bind_z, \
         bind_orientation, epoch, name, level, hidden FROM characters WHERE id = ?",
    );
    let row = row.bind(id as i64).fetch_one(database).await?;
    Ok(Ok(Character {
        id,
        epoch: number(&row, "epoch") as u64,
        name: row.try_get("name").unwrap_or_default(),
        level: number(&row, "level") as u32,
        hidden: number(&row, "hidden") != 0,
        location: location(&row, 0),
        bind: location(&row, 5),
    }))
}

/// False if the character has a newer owner.
pub async fn save_character(database: &mut AnyConnection, character: &Character) -> Result<bool> {
    let mut update = query(
        "UPDATE characters SET map = ?, position_x = ?, position_y = ?, position_z = ?, orientation = ?, bind_map = ?, \
         bind_x = ?, bind_y = ?, bind_z = ?, bind_orientation = ?, level = ?, hidden = ? WHERE id = ? AND epoch = ?",
    );
    for place in [character.location, character.bind] {
        update = update.bind(place.map(|place| i64::from(place.map)));
        for index in 0..4 {
            update = update.bind(place.map(|place| f64::from(place.point.extend(place.facing)[index])));
        }
    }
    let update = update.bind(i64::from(character.level)).bind(i64::from(character.hidden));
    Ok(update.bind(character.id as i64).bind(character.epoch as i64).execute(database).await?.rows_affected() == 1)
}

async fn map_epoch(database: &mut AnyConnection, map: MapId) -> Result<u64> {
    let epoch = query_scalar("SELECT epoch FROM map_state WHERE map = ?").bind(i64::from(map));
    Ok(epoch.fetch_optional(database).await?.map_or(0, |epoch: i64| epoch as u64))
}

pub async fn claim_map(database: &mut AnyConnection, map: MapId) -> Result<MapState> {
    let epoch = map_epoch(database, map).await? + 1;
    query("REPLACE INTO map_state (map, epoch) VALUES (?, ?)")
        .bind(i64::from(map))
        .bind(epoch as i64)
        .execute(&mut *database)
        .await?;
    let rows = query_as("SELECT guid, respawn_at_ms FROM creature_respawn WHERE map = ?").bind(i64::from(map));
    let respawn = |(guid, at): (i64, i64)| (guid as u64, GameTime::from_millis(at.max(0) as u64));
    Ok(MapState { epoch, respawns: rows.fetch_all(database).await?.into_iter().map(respawn).collect() })
}

/// False if the map has a newer owner.
pub async fn save_respawn(
    database: &mut AnyConnection,
    (map, epoch): (MapId, u64),
    spawn: SpawnId,
    at: Option<GameTime>,
) -> Result<bool> {
    if map_epoch(database, map).await? != epoch {
        return Ok(false);
    }
    let write = match at {
        Some(at) => {
            query("REPLACE INTO creature_respawn (respawn_at_ms, map, guid) VALUES (?, ?, ?)").bind(at.millis() as i64)
        }
        None => query("DELETE FROM creature_respawn WHERE map = ? AND guid = ?"),
    };
    write.bind(i64::from(map)).bind(spawn as i64).execute(database).await.map(|_| true)
}
