//! Reads rows that people have typed. Each fault names the table, the row and the column.

use anyhow::{Context, Result, anyhow, ensure};
use glam::Vec2;
use gridrealm_game::{Circle, Destination, ScriptName, Scripts};
use gridrealm_shared::database::Pool;
use gridrealm_shared::describe;
use gridrealm_spatial::coords::HALF_MAP;
use sqlx::any::AnyRow;
use sqlx::{Any, AssertSqlSafe, Decode, Row, Type};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::time::Duration;

/// About 49 days.
pub const LONGEST_MILLIS: u32 = u32::MAX;

#[derive(Default)]
pub struct Faults {
    /// Values that make no sense. A world with any is not run.
    pub errors: Vec<String>,
    /// What refers to something that is not there. Real worlds have some, so it is left out and the rest runs.
    pub loose_ends: Vec<String>,
}

/// A row that is of no use without what it refers to.
#[derive(Debug)]
pub struct LooseEnd(pub String);

impl std::fmt::Display for LooseEnd {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LooseEnd {}

pub struct Columns {
    row: AnyRow,
    /// Loose ends that the row can do without.
    notes: RefCell<Vec<String>>,
}

impl From<AnyRow> for Columns {
    fn from(row: AnyRow) -> Self {
        Self { row, notes: RefCell::default() }
    }
}

fn missing(column: &str, id: u32, table: &str) -> String {
    format!("{column} is {id}, and {table} has no such row")
}

impl Columns {
    pub fn get<T: for<'r> Decode<'r, Any> + Type<Any>>(&self, column: &str) -> Result<T> {
        self.row.try_get(column).map_err(|_| anyhow!("{column} holds a value of the wrong type"))
    }

    /// `None` for NULL.
    pub fn unless_null<T>(&self, column: &str, read: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        let is_null = sqlx::ValueRef::is_null(&self.row.try_get_raw(column)?);
        (!is_null).then(|| read(column)).transpose()
    }

    pub fn whole(&self, column: &str, range: RangeInclusive<u32>) -> Result<u32> {
        let value: i64 = self.get(column).map_err(|_| anyhow!("{column} must be a whole number"))?;
        let fitting = value.try_into().ok().filter(|value| range.contains(value));
        fitting.ok_or_else(|| anyhow!("{column} is {value}, and must be from {} to {}", range.start(), range.end()))
    }

    pub fn id(&self, column: &str) -> Result<u32> {
        self.whole(column, 0..=u32::MAX)
    }

    pub fn level(&self, column: &str) -> Result<u32> {
        self.whole(column, 1..=1000)
    }

    pub fn flag(&self, column: &str) -> Result<bool> {
        Ok(self.whole(column, 0..=1)? == 1)
    }

    /// TrinityCore's tables also write every phase as -1.
    pub fn phases(&self, least: u32) -> Result<u32> {
        if self.get::<i64>("phasemask")? == -1 { Ok(u32::MAX) } else { self.whole("phasemask", least..=u32::MAX) }
    }

    pub fn millis(&self, column: &str, least: u32) -> Result<Duration> {
        Ok(Duration::from_millis(self.whole(column, least..=LONGEST_MILLIS)?.into()))
    }

    pub fn real(&self, column: &str, range: RangeInclusive<f32>) -> Result<f32> {
        let value = self
            .get::<f64>(column)
            .map_err(|_| anyhow!("{column} must be a number, with a point for decimals"))? as f32;
        ensure!(range.contains(&value), "{column} is {value}, and must be from {} to {}", range.start(), range.end());
        Ok(value)
    }

    /// One of an enum's words, in any letter case.
    pub fn word<T: std::str::FromStr + strum::VariantNames>(&self, column: &str) -> Result<T> {
        let text: String = self.get(column)?;
        let word = text.trim().to_lowercase().replace([' ', '-'], "_");
        word.parse().map_err(|_| anyhow!("{column} is {text:?}, and must be one of {}", T::VARIANTS.join(", ")))
    }

    pub fn angle(&self, column: &str) -> Result<f32> {
        self.real(column, -7.0..=7.0).context("angles are in radians")
    }

    pub fn point(&self, prefix: &str) -> Result<Vec2> {
        let axis = |axis| self.real(&format!("{prefix}_{axis}"), -HALF_MAP..=HALF_MAP);
        Ok(Vec2::new(axis('x')?, axis('y')?))
    }

    pub fn height(&self, prefix: &str) -> Result<Option<f32>> {
        self.unless_null(&format!("{prefix}_z"), |column| self.real(column, -HALF_MAP..=HALF_MAP))
    }

    pub fn destination(&self) -> Result<Destination> {
        let on_ground = Destination::on_ground(self.id("map")?, self.point("position")?, self.angle("orientation")?);
        Ok(Destination { z: self.height("position")?, ..on_ground })
    }

    pub fn circle(&self) -> Result<Circle> {
        Ok(Circle {
            centre: self.point("position")?,
            z: self.height("position")?,
            radius: self.real("radius", 0.1..=500.0)?,
        })
    }

    pub fn note(&self, loose_end: String) {
        self.notes.borrow_mut().push(loose_end);
    }

    pub fn required<'a, T>(&self, column: &str, table: &str, rows: &'a BTreeMap<u32, T>) -> Result<&'a T> {
        let id = self.id(column)?;
        Ok(rows.get(&id).ok_or_else(|| LooseEnd(missing(column, id, table)))?)
    }

    /// The row that this one is a part of.
    pub fn parent<'a, T>(&self, column: &str, table: &str, rows: &'a mut BTreeMap<u32, T>) -> Result<&'a mut T> {
        let id = self.id(column)?;
        Ok(rows.get_mut(&id).ok_or_else(|| LooseEnd(missing(column, id, table)))?)
    }

    /// `None` for 0, and for a row that is missing.
    pub fn optional<'a, T>(&self, column: &str, table: &str, rows: &'a BTreeMap<u32, T>) -> Result<Option<&'a T>> {
        let id = self.id(column)?;
        if id != 0 && !rows.contains_key(&id) {
            self.note(missing(column, id, table));
        }
        Ok(rows.get(&id).filter(|_| id != 0))
    }

    pub fn script(&self, scripts: &Scripts) -> Result<ScriptName> {
        let name = self.get::<String>("scriptname")?.trim().to_lowercase();
        let name = name.strip_suffix(".lua").unwrap_or(&name);
        if !name.is_empty() && !scripts.has(name) {
            self.note(format!("scriptname is {name:?}, and ScriptsDir has no {name}.lua"));
        }
        Ok(name.into())
    }

    /// Its first columns.
    pub fn key(&self, columns: usize) -> String {
        let part =
            |index| self.row.try_get::<i64, _>(index).map(|it| it.to_string()).or_else(|_| self.row.try_get(index));
        (0..columns).map(|index| part(index).unwrap_or_default()).collect::<Vec<String>>().join(", ")
    }
}

pub struct Tables<'a> {
    pub database: &'a Pool,
    pub faults: Faults,
    /// How a reference to each row that was left out reads. That row's own fault says more.
    left_out: HashSet<String>,
}

impl<'a> Tables<'a> {
    pub fn new(database: &'a Pool, faults: Faults) -> Self {
        Self { database, faults, left_out: HashSet::new() }
    }

    pub fn take_faults(&mut self) -> Faults {
        self.faults
            .loose_ends
            .retain(|it| it.rsplit_once(" is ").is_none_or(|(_, what)| !self.left_out.contains(what)));
        std::mem::take(&mut self.faults)
    }

    /// For a table whose key is its first column.
    pub async fn read<T>(&mut self, table: &str, read: impl FnMut(&Columns) -> Result<T>) -> Result<Vec<T>> {
        self.read_keyed(table, 1, read).await
    }

    pub async fn read_by_id<T>(
        &mut self,
        table: &str,
        id: &str,
        read: impl Fn(&Columns) -> Result<T>,
    ) -> Result<BTreeMap<u32, T>> {
        Ok(self.read(table, |row| Ok((row.id(id)?, read(row)?))).await?.into_iter().collect())
    }

    /// For one whose key is its first two.
    pub async fn read_parts<T>(&mut self, table: &str, read: impl FnMut(&Columns) -> Result<T>) -> Result<Vec<T>> {
        self.read_keyed(table, 2, read).await
    }

    async fn read_keyed<T>(
        &mut self,
        table: &str,
        key: usize,
        mut read: impl FnMut(&Columns) -> Result<T>,
    ) -> Result<Vec<T>> {
        let order = if key == 1 { "1" } else { "1, 2" };
        let rows =
            sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table} ORDER BY {order}"))).fetch_all(self.database);
        let mut all = Vec::new();
        for row in rows.await.with_context(|| format!("the world database's table {table}"))? {
            let row = Columns::from(row);
            let place = |fault: &str| format!("the world database's table {table}, row {}: {fault}", row.key(key));
            let outcome = read(&row);
            self.left_out
                .extend((outcome.is_err() && key == 1).then(|| format!("{}, and {table} has no such row", row.key(1))));
            match outcome {
                Ok(value) => all.push(value),
                Err(fault) if fault.is::<LooseEnd>() => self.faults.loose_ends.push(place(&describe(&fault))),
                Err(fault) => self.faults.errors.push(place(&describe(&fault))),
            }
            self.faults.loose_ends.extend(row.notes.take().iter().map(|note| place(note)));
        }
        Ok(all)
    }
}

pub fn share<T>(rows: BTreeMap<u32, T>) -> BTreeMap<u32, std::sync::Arc<T>> {
    rows.into_iter().map(|(id, row)| (id, row.into())).collect()
}

/// The rows of each id, in their order.
pub fn gather<T>(rows: Vec<(u32, T)>) -> BTreeMap<u32, std::sync::Arc<[T]>> {
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    rows.into_iter().for_each(|(id, row)| lists.entry(id).or_default().push(row));
    lists.into_iter().map(|(id, list)| (id, list.into())).collect()
}
