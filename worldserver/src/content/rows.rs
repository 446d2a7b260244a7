//! Reads rows that people have typed, with errors that name the table, the row and the column.

use anyhow::{Context, Result, anyhow};
use glam::Vec2;
use gridrealm_shared::database::Pool;
use gridrealm_spatial::coords::HALF_MAP;
use sqlx::any::AnyRow;
use sqlx::{Any, AssertSqlSafe, Decode, Row, Type};
use std::ops::RangeInclusive;

pub struct Columns(pub AnyRow);

impl Columns {
    pub fn get<T: for<'r> Decode<'r, Any> + Type<Any>>(&self, column: &str) -> Result<T> {
        self.0.try_get(column).map_err(|_| anyhow!("{column} holds a value of the wrong type"))
    }

    pub fn id(&self, column: &str) -> Result<u32> {
        let value: i64 = self.get(column)?;
        value.try_into().map_err(|_| anyhow!("{column} is {value}, and must be from 0 to {}", u32::MAX))
    }

    pub fn real(&self, column: &str, range: RangeInclusive<f32>) -> Result<f32> {
        let value = self.get::<f64>(column)? as f32;
        anyhow::ensure!(
            range.contains(&value),
            "{column} is {value}, and must be from {} to {}",
            range.start(),
            range.end()
        );
        Ok(value)
    }

    pub fn angle(&self, column: &str) -> Result<f32> {
        self.real(column, -7.0..=7.0).context("angles are in radians")
    }

    pub fn point(&self, prefix: &str) -> Result<Vec2> {
        let axis = |axis| self.real(&format!("{prefix}_{axis}"), -HALF_MAP..=HALF_MAP);
        Ok(Vec2::new(axis('x')?, axis('y')?))
    }

    /// `None` for NULL.
    pub fn height(&self, prefix: &str) -> Result<Option<f32>> {
        let column = format!("{prefix}_z");
        self.get::<Option<f64>>(&column)?.map(|_| self.real(&column, -HALF_MAP..=HALF_MAP)).transpose()
    }

    /// The first column, which is the key.
    pub fn key(&self) -> String {
        self.0.try_get::<i64, _>(0).map(|key| key.to_string()).or_else(|_| self.0.try_get(0)).unwrap_or_default()
    }
}

pub async fn read_table<T>(
    database: &Pool,
    table: &'static str,
    read: impl Fn(&Columns) -> Result<T>,
) -> Result<Vec<T>> {
    let rows = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table} ORDER BY 1")))
        .fetch_all(database)
        .await
        .with_context(|| format!("the world database's table {table}"))?;
    let read =
        |row: Columns| read(&row).with_context(|| format!("the world database's table {table}, row {}", row.key()));
    rows.into_iter().map(Columns).map(read).collect()
}
