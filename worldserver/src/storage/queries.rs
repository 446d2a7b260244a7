//! The SQL for the stream and for characters. The outer result is the database's; the inner one is the player's.

use super::ListEdit;
use glam::Vec3;
use gridrealm_game::{Character, CharacterId, Location};
use gridrealm_proto::{CharacterSummary, Reason, Refusal};
use gridrealm_shared::{database, names, unix_seconds};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AnyPool, Result, Row, query, query_scalar};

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
        ListEdit::Create { name, class, faction, limit } => {
            if list(database, account).await?.len() >= limit {
                return Ok(Err(Refusal::not_allowed(format!("an account has at most {limit} characters"))));
            }
            let insert = query(
                "INSERT INTO characters (id, account, name, name_key, class, faction) \
                 SELECT COALESCE(MAX(id), 0) + 1, ?, ?, ?, ?, ? FROM characters",
            );
            let insert = insert.bind(account).bind(&name).bind(names::key(&name));
            match insert.bind(i64::from(class)).bind(i64::from(faction)).execute(&mut *database).await {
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
    let rows = query(
        "SELECT id, name, level, map, class, faction FROM characters WHERE account = ? AND deleted_at IS NULL ORDER BY id",
    );
    let summary = |row: &AnyRow| CharacterSummary {
        id: number(row, "id") as u64,
        name: row.try_get("name").unwrap_or_default(),
        level: number(row, "level") as u32,
        class: number(row, "class") as u32,
        faction: number(row, "faction") as u32,
        map: row.try_get::<i64, _>("map").ok().map(|map| map as u32),
    };
    Ok(rows.bind(account).fetch_all(database).await?.iter().map(summary).collect())
}

/// SQLite lets an operator store anything in any column, and one such row must not stop the stream.
pub fn number(row: &AnyRow, column: &str) -> i64 {
    row.try_get(column).unwrap_or_default()
}

/// NULL is the default.
pub fn from_json<T: serde::de::DeserializeOwned + Default>(row: &AnyRow, column: &str) -> Result<T, String> {
    let text = row.try_get::<Option<&str>, _>(column).map_err(|_| format!("{column} is not text"))?;
    text.map_or(Ok(T::default()), serde_json::from_str).map_err(|error| format!("{column} is not valid: {error}"))
}

pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("its keys are strings")
}

/// A location is five columns from its map on. `None` if any is missing.
fn location(row: &AnyRow, first: usize, instance: u32) -> Option<Location> {
    let real = |offset: usize| row.try_get::<f64, _>(first + offset).ok().map(|value| value as f32);
    let map = row.try_get::<i64, _>(first).ok()?.try_into().ok()?;
    Some(Location { map, instance, point: Vec3::new(real(1)?, real(2)?, real(3)?), facing: real(4)? })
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
         bind_orientation, epoch, name, level, hidden, class, faction, experience, phasemask, instance, spells, variables, state \
         FROM characters WHERE id = ?",
    );
    let row = row.bind(id as i64).fetch_one(database).await?;
    // Loading it with less would lose the rest at its next save.
    Ok(read_character(id, &row).map_err(|cause| {
        tracing::error!(target: "sql", "character {id} cannot be loaded: in its row, {cause}");
        Refusal::new(Reason::Unavailable, "this character's saved data is damaged; tell the operator")
    }))
}

fn read_character(id: CharacterId, row: &AnyRow) -> Result<Character, String> {
    let count = |column| number(row, column).clamp(0, u32::MAX.into()) as u32;
    Ok(Character {
        id,
        epoch: number(row, "epoch") as u64,
        name: row.try_get("name").unwrap_or_default(),
        class: count("class"),
        faction: count("faction"),
        level: count("level").min(1000),
        experience: count("experience"),
        unconfirmed_experience: 0,
        hidden: number(row, "hidden") != 0,
        phases: number(row, "phasemask") as u32,
        location: location(row, 0, count("instance")),
        bind: location(row, 5, 0),
        spells: from_json(row, "spells")?,
        variables: from_json(row, "variables")?,
        state: from_json(row, "state")?,
    })
}

/// False if the character has a newer owner.
pub async fn save_character(database: &mut AnyConnection, character: &Character) -> Result<bool> {
    let mut update = query(
        "UPDATE characters SET map = ?, position_x = ?, position_y = ?, position_z = ?, orientation = ?, bind_map = ?, \
         bind_x = ?, bind_y = ?, bind_z = ?, bind_orientation = ?, level = ?, hidden = ?, faction = ?, experience = ?, \
         phasemask = ?, instance = ?, spells = ?, variables = ?, state = ? WHERE id = ? AND epoch = ?",
    );
    for place in [character.location, character.bind] {
        update = update.bind(place.map(|place| i64::from(place.map)));
        for index in 0..4 {
            update = update.bind(place.map(|place| f64::from(place.point.extend(place.facing)[index])));
        }
    }
    let Character { level, hidden, faction, experience, phases, location, .. } = *character;
    let numbers = [level, hidden.into(), faction, experience, phases, location.map_or(0, |it| it.instance)];
    let update = numbers.into_iter().fold(update, |update, number| update.bind(i64::from(number)));
    let update =
        update.bind(to_json(&character.spells)).bind(to_json(&character.variables)).bind(to_json(&character.state));
    Ok(update.bind(character.id as i64).bind(character.epoch as i64).execute(database).await?.rows_affected() == 1)
}
