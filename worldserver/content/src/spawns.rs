//! The rows of creature and object spawns, and the templates and paths that only they need.

use crate::Content;
use crate::rows::{Columns, Tables, gather, share};
use anyhow::{Context, Result};
use gridrealm_game::{Catalog, CreatureTemplate, Location, ObjectKind, ObjectRow, ObjectTemplate, Spawn, Waypoint};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// The types, and what their data columns mean, are TrinityCore's.
pub async fn read_object_templates(
    tables: &mut Tables<'_>,
    catalog: &Catalog,
) -> Result<BTreeMap<u32, Arc<ObjectTemplate>>> {
    let template = |row: &Columns| {
        let resets_after = || row.millis("data2", 0).map(|delay| Some(delay).filter(|it| !it.is_zero()));
        let spell = |column| row.optional(column, "spell", &catalog.spells).map(Option::<&_>::cloned);
        let kind = match row.id("type")? {
            0 => ObjectKind::Door { resets_after: resets_after()? },
            1 => ObjectKind::Button { resets_after: resets_after()? },
            6 => ObjectKind::Trap {
                level: row.whole("data1", 0..=1000)?.max(1),
                radius: row.whole("data2", 0..=200)? as f32 / 2.0,
                spell: spell("data3")?,
                cooldown: Duration::from_secs(row.id("data5")?.max(1).into()),
            },
            10 => ObjectKind::Usable { spell: spell("data10")? },
            _ => ObjectKind::Decoration,
        };
        Ok(ObjectTemplate {
            entry: row.id("entry")?,
            name: row.get("name")?,
            display: row.id("displayid")?,
            size: row.real("size", 0.01..=100.0)?,
            is_locked: matches!(kind, ObjectKind::Door { .. } | ObjectKind::Button { .. }) && row.id("data1")? != 0,
            script: row.script(&catalog.scripts)?,
            kind,
        })
    };
    tables.read_by_id("gameobject_template", "entry", template).await.map(share)
}

pub async fn read_paths(tables: &mut Tables<'_>) -> Result<BTreeMap<u32, Arc<[Waypoint]>>> {
    let waypoint = |row: &Columns| {
        let (spot, z) = (row.point("position")?, row.height("position")?);
        Ok((row.id("id")?, Waypoint { spot, z, pause: row.millis("delay", 0)?, runs: row.id("move_type")? == 1 }))
    };
    tables.read_parts("waypoint_data", waypoint).await.map(gather)
}

impl Content {
    pub(crate) fn object(&self, row: &Columns) -> Result<ObjectRow> {
        let template = row.required("id", "gameobject_template", &self.object_templates)?;
        Ok(ObjectRow {
            id: row.id("guid")?.into(),
            template: template.clone(),
            spot: row.point("position")?,
            z: row.height("position")?,
            facing: row.angle("orientation")?,
            starts_open: row.id("state")? != 1 && matches!(template.kind, ObjectKind::Door { .. }),
            phases: row.phases(1)?,
            group: row.id("spawn_group")?,
            linked: row.id("linked_guid")?.into(),
        })
    }

    pub(crate) fn spawn(&self, row: &Columns) -> Result<Arc<Spawn>> {
        let least = row.id("spawntimesecs")?;
        let most = row.unless_null("spawntimesecs_max", |column| row.whole(column, least..=u32::MAX))?;
        Ok(Arc::new(Spawn {
            id: row.whole("guid", 1..=u32::MAX)?.into(),
            template: row.required("id", "creature_template", &self.catalog.creatures)?.clone(),
            home: row.point("position")?,
            z: row.height("position")?,
            facing: row.angle("orientation")?,
            respawn_seconds: least..=most.unwrap_or(least),
            wander_distance: row.real("wander_distance", 0.0..=200.0)?,
            patrol: row.optional("path_id", "waypoint_data", &self.paths)?.cloned(),
            active: row.id("active")? > 0,
            phases: row.phases(1)?,
            pool: row.id("pool")?,
            group: row.id("spawn_group")?,
        }))
    }

    /// Stores a new spawn and reads it back, with the table's defaults filled in.
    pub async fn add_spawn(
        self: Arc<Self>,
        template: Arc<CreatureTemplate>,
        at: Location,
        wander_distance: f32,
    ) -> Result<Arc<Spawn>> {
        let mut transaction = self.database.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO creature (guid, id, map, position_x, position_y, position_z, orientation, wander_distance) \
             SELECT COALESCE(MAX(guid), 0) + 1, ?, ?, ?, ?, ?, ?, ? FROM creature",
        );
        let insert = insert.bind(i64::from(template.entry)).bind(i64::from(at.map));
        let reals = [at.point.x, at.point.y, at.point.z, at.facing, wander_distance];
        reals.into_iter().fold(insert, |insert, real| insert.bind(f64::from(real))).execute(&mut *transaction).await?;
        let row = sqlx::query("SELECT * FROM creature ORDER BY guid DESC LIMIT 1").fetch_one(&mut *transaction).await?;
        let spawn = self.spawn(&row.into())?;
        transaction.commit().await.context("cannot store it")?;
        self.forget_grids_of(at.map);
        Ok(spawn)
    }
}
