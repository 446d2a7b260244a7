//! Values on their way between the map and Lua.

use crate::entities::Key;
use crate::{Map, Value, Variables};
use mlua::{Error, FromLua, FromLuaMulti, IntoLua, IntoLuaMulti, LightUserData, Lua, MultiValue, Table};

pub(crate) enum Argument {
    /// Nil if it is gone by the time of the call.
    Entity(Key),
    Value(Value),
    Table(Variables),
}

impl From<Key> for Argument {
    fn from(key: Key) -> Self {
        Self::Entity(key)
    }
}

impl Argument {
    pub fn integer(number: impl Into<i64>) -> Self {
        Self::Value(Value::Integer(number.into()))
    }

    pub fn text(text: &str) -> Self {
        Self::Value(Value::Text(text.into()))
    }

    pub(super) fn is_gone(&self, map: &Map) -> bool {
        matches!(self, &Self::Entity(key) if !map.entities.all.contains_key(key))
    }

    pub(super) fn into_lua(self, map: &Map, lua: &Lua) -> mlua::Result<mlua::Value> {
        match self {
            Self::Entity(key) => map.handle(key).into_lua(lua),
            Self::Value(value) => value.into_lua(lua),
            Self::Table(all) => {
                lua.create_table_from(all.iter().map(|(name, value)| (&**name, value.clone())))?.into_lua(lua)
            }
        }
    }
}

/// An entity as a script holds it.
#[derive(Clone, Copy)]
pub(super) struct Handle(pub u32);

impl Map {
    pub(super) fn handle(&self, key: Key) -> Option<Handle> {
        self.entities.all.get(key).map(|entity| Handle(entity.id))
    }

    pub(super) fn handles(&self, keys: impl IntoIterator<Item = Key>) -> Vec<Handle> {
        keys.into_iter().filter_map(|key| self.handle(key)).collect()
    }

    pub(super) fn key_of(&self, Handle(id): Handle) -> mlua::Result<Key> {
        self.entities.by_id(id).ok_or_else(|| Error::runtime("that entity is gone; ask exists() first"))
    }
}

impl IntoLua for Handle {
    fn into_lua(self, _: &Lua) -> mlua::Result<mlua::Value> {
        Ok(mlua::Value::LightUserData(LightUserData(std::ptr::without_provenance_mut(self.0 as usize))))
    }
}

impl FromLua for Handle {
    fn from_lua(value: mlua::Value, _: &Lua) -> mlua::Result<Self> {
        match value {
            mlua::Value::LightUserData(entity) => Ok(Self(entity.0.addr() as u32)),
            other => Err(Error::runtime(format!("expected an entity, not {}", other.type_name()))),
        }
    }
}

impl IntoLua for Value {
    fn into_lua(self, lua: &Lua) -> mlua::Result<mlua::Value> {
        match self {
            Self::Flag(it) => it.into_lua(lua),
            Self::Integer(it) => it.into_lua(lua),
            Self::Real(it) => it.into_lua(lua),
            Self::Text(it) => it.into_lua(lua),
        }
    }
}

impl FromLua for Value {
    fn from_lua(value: mlua::Value, _: &Lua) -> mlua::Result<Self> {
        Ok(match value {
            mlua::Value::Boolean(it) => Self::Flag(it),
            mlua::Value::Integer(it) => Self::Integer(it),
            mlua::Value::Number(it) => Self::Real(it),
            mlua::Value::String(it) => Self::Text(it.to_str()?.to_owned()),
            other => {
                return Err(Error::runtime(format!("expected a boolean, number or string, not {}", other.type_name())));
            }
        })
    }
}

/// A finite number that is of a size to be a coordinate, an amount or a time.
#[derive(Clone, Copy)]
pub(super) struct Number(pub f32);

impl FromLua for Number {
    fn from_lua(value: mlua::Value, lua: &Lua) -> mlua::Result<Self> {
        match f64::from_lua(value, lua)? {
            number if number.abs() <= 1e9 => Ok(Self(number as f32)),
            number => Err(Error::runtime(format!("{number} is out of range"))),
        }
    }
}

/// What players are shown: at most a thousand bytes, on one line.
pub(super) struct Line(pub String);

impl FromLua for Line {
    fn from_lua(value: mlua::Value, lua: &Lua) -> mlua::Result<Self> {
        let text = String::from_lua(value, lua)?;
        match text.len() <= 1000 {
            true => Ok(Self(text.replace(char::is_control, " "))),
            false => Err(Error::runtime("a line has at most 1000 bytes")),
        }
    }
}

pub(super) fn fields_of(table: Option<Table>) -> mlua::Result<Variables> {
    let mut fields = Variables::default();
    for pair in table.iter().flat_map(Table::pairs::<String, Value>) {
        let (name, value) = pair?;
        fields.set(&name, Some(value), Variables::MOST_SENT).map_err(Error::runtime)?;
    }
    Ok(fields)
}

/// One call from a script to the map.
pub(super) struct Request<'a> {
    pub lua: &'a Lua,
    pub name: &'a str,
    pub arguments: MultiValue,
}

pub(super) type Reply = mlua::Result<MultiValue>;

impl Request<'_> {
    pub fn take<T: FromLuaMulti>(&mut self) -> mlua::Result<T> {
        T::from_lua_args(std::mem::take(&mut self.arguments), 1, Some(self.name), self.lua)
    }

    pub fn reply(&self, value: impl IntoLuaMulti) -> Reply {
        value.into_lua_multi(self.lua)
    }

    pub fn missing(&self, what: &str, id: u32) -> Error {
        Error::runtime(format!("{}: there is no {what} {id}", self.name))
    }
}
