//! The SQL for what maps save, and for groups and their dungeons.

use super::queries::{from_json, number, to_json};
use crate::groups::{Groups, Member};
use crate::instances::{Binding, Holder, Instances};
use crate::maps::MapKey;
use gridrealm_game::{CharacterId, GameTime, GroupId, InstanceId, SpawnId, Variables};
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AnyPool, Result, Row, query, query_scalar};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct MapState {
    /// 0 for a copy that has never been loaded from here.
    pub epoch: u64,
    pub respawns: Vec<(SpawnId, GameTime)>,
    pub variables: Variables,
}

/// For a query whose first two parameters are the map and the instance.
fn on(key: MapKey, sql: &'static str) -> Query<'static, Any, AnyArguments> {
    query(sql).bind(i64::from(key.map)).bind(i64::from(key.instance))
}

async fn read_state(database: &mut AnyConnection, key: MapKey) -> Result<Option<sqlx::any::AnyRow>> {
    on(key, "SELECT epoch, variables FROM map_state WHERE map = ? AND instance = ?").fetch_optional(database).await
}

async fn write_state(database: &mut AnyConnection, key: MapKey, epoch: u64, variables: Option<String>) -> Result<()> {
    let write = on(key, "REPLACE INTO map_state (map, instance, epoch, variables) VALUES (?, ?, ?, ?)");
    write.bind(epoch as i64).bind(variables).execute(database).await.map(drop)
}

pub async fn claim_map(database: &mut AnyConnection, key: MapKey) -> Result<MapState> {
    let row = read_state(database, key).await?;
    let epoch = row.as_ref().map_or(0, |row| number(row, "epoch") as u64) + 1;
    write_state(database, key, epoch, row.as_ref().and_then(|row| row.try_get("variables").ok())).await?;
    let variables = row.map(|row| from_json(&row, "variables")).transpose().unwrap_or_else(|cause| {
        tracing::error!(target: "sql", "map {key} starts with no variables: in map_state, {cause}");
        None
    });
    let rows = on(key, "SELECT guid, respawn_at_ms FROM creature_respawn WHERE map = ? AND instance = ?")
        .fetch_all(database)
        .await?;
    let respawn = |row| (number(row, "guid") as u64, GameTime::from_millis(number(row, "respawn_at_ms").max(0) as u64));
    Ok(MapState { epoch, respawns: rows.iter().map(respawn).collect(), variables: variables.unwrap_or_default() })
}

/// False if the map has a newer owner.
pub async fn is_current(database: &mut AnyConnection, key: MapKey, epoch: u64) -> Result<bool> {
    let row = on(key, "SELECT epoch FROM map_state WHERE map = ? AND instance = ?").fetch_optional(database).await?;
    Ok(row.map_or(0, |row| number(&row, "epoch") as u64) == epoch)
}

pub async fn save_variables(
    database: &mut AnyConnection,
    key: MapKey,
    epoch: u64,
    variables: &Variables,
) -> Result<()> {
    write_state(database, key, epoch, Some(to_json(variables))).await
}

pub async fn save_respawn(
    database: &mut AnyConnection,
    key: MapKey,
    spawn: SpawnId,
    at: Option<GameTime>,
) -> Result<()> {
    let write = match at {
        Some(at) => on(key, "REPLACE INTO creature_respawn (map, instance, respawn_at_ms, guid) VALUES (?, ?, ?, ?)")
            .bind(at.millis() as i64),
        None => on(key, "DELETE FROM creature_respawn WHERE map = ? AND instance = ? AND guid = ?"),
    };
    write.bind(spawn as i64).execute(database).await.map(drop)
}

pub async fn save_binding(database: &mut AnyConnection, instance: InstanceId, binding: &Binding) -> Result<()> {
    let (group, character) = match binding.holder {
        Holder::Group(group) => (group, 0),
        Holder::Character(character) => (0, character),
    };
    let key = MapKey { map: binding.map, instance };
    let write = on(key, "REPLACE INTO instance (map, id, group_id, character_id, resets_at) VALUES (?, ?, ?, ?, ?)");
    write.bind(group as i64).bind(character as i64).bind(binding.resets_at).execute(database).await.map(drop)
}

pub async fn reset(database: &mut AnyConnection, key: MapKey) -> Result<()> {
    for sql in [
        "DELETE FROM instance WHERE map = ? AND id = ?",
        "DELETE FROM map_state WHERE map = ? AND instance = ?",
        "DELETE FROM creature_respawn WHERE map = ? AND instance = ?",
    ] {
        on(key, sql).execute(&mut *database).await?;
    }
    Ok(())
}

pub async fn save_group(database: &mut AnyConnection, group: GroupId, members: &[CharacterId]) -> Result<()> {
    query("DELETE FROM group_member WHERE group_id = ?").bind(group as i64).execute(&mut *database).await?;
    for (place, &member) in (1i64..).zip(members) {
        let insert = query("INSERT INTO group_member (group_id, place, character_id) VALUES (?, ?, ?)");
        insert.bind(group as i64).bind(place).bind(member as i64).execute(&mut *database).await?;
    }
    Ok(())
}

/// At start-up, before the stream has anything in it.
pub async fn load_groups_and_dungeons(database: &AnyPool) -> Result<(Groups, Instances)> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let members = query(
        "SELECT group_id, character_id, name FROM group_member JOIN characters ON characters.id = character_id \
         WHERE deleted_at IS NULL ORDER BY group_id, place",
    );
    for row in members.fetch_all(database).await? {
        let member = Member::new(number(&row, "character_id") as u64, row.try_get("name").unwrap_or_default());
        groups.entry(number(&row, "group_id") as u64).or_default().push(member);
    }
    let binding = |row| {
        let holder = match number(row, "group_id") as u64 {
            0 => Holder::Character(number(row, "character_id") as u64),
            group => Holder::Group(group),
        };
        (
            number(row, "id") as u32,
            Binding { map: number(row, "map") as u32, holder, resets_at: row.try_get("resets_at").ok() },
        )
    };
    let rows = query("SELECT * FROM instance").fetch_all(database).await?;
    // A character may still be saved in a copy that is gone, and must not wake up in a new one of that number.
    let last = query_scalar(
        "SELECT COALESCE(MAX(id), 0) FROM (SELECT id FROM instance UNION SELECT instance FROM characters) AS used",
    );
    let last: i64 = last.fetch_one(database).await?;
    // A crash can leave a binding without its group, and no new group may come by it.
    let last_group = rows.iter().map(|row| number(row, "group_id") as u64).chain(groups.keys().copied()).max();
    Ok((Groups::new(groups, last_group.unwrap_or(0)), Instances::new(rows.iter().map(binding).collect(), last as u32)))
}
