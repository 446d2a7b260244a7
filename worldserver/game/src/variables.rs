//! Named values that scripts keep and send.

use gridrealm_proto::{Field, field};
use std::collections::BTreeMap;

/// In bytes.
pub const MAX_NAME: usize = 64;
const MAX_TEXT: usize = 1024;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
pub enum Value {
    Flag(bool),
    Integer(i64),
    Real(f64),
    Text(String),
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Flag(it) => it.fmt(f),
            Self::Integer(it) => it.fmt(f),
            Self::Real(it) => it.fmt(f),
            Self::Text(it) => write!(f, "{it:?}"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Variables(BTreeMap<String, Value>);

impl Variables {
    pub const MOST_SAVED: usize = 256;
    pub const MOST_SENT: usize = 32;

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// `None` removes it. True if that changed anything.
    pub fn set(&mut self, name: &str, value: Option<Value>, most: usize) -> Result<bool, String> {
        match value {
            None => Ok(self.0.remove(name).is_some()),
            _ if name.len() > MAX_NAME => Err(format!("a name has at most {MAX_NAME} bytes")),
            _ if self.0.len() >= most && !self.0.contains_key(name) => Err(format!("there is room for {most} names")),
            Some(Value::Text(text)) if text.len() > MAX_TEXT => Err(format!("a text has at most {MAX_TEXT} bytes")),
            Some(Value::Real(real)) if !real.is_finite() => Err(format!("{real} is not a finite number")),
            Some(value) => Ok(self.0.insert(name.into(), value.clone()) != Some(value)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0.iter()
    }

    pub fn from_fields(fields: Vec<Field>) -> Result<Self, String> {
        let mut all = Self::default();
        for Field { name, value } in fields {
            let value = value.map(|value| match value {
                field::Value::Flag(it) => Value::Flag(it),
                field::Value::Integer(it) => Value::Integer(it),
                field::Value::Real(it) => Value::Real(it),
                field::Value::Text(it) => Value::Text(it),
            });
            all.set(&name, value, Self::MOST_SENT)?;
        }
        Ok(all)
    }

    pub fn to_fields(&self) -> Vec<Field> {
        let convert = |value: &Value| match value.clone() {
            Value::Flag(it) => field::Value::Flag(it),
            Value::Integer(it) => field::Value::Integer(it),
            Value::Real(it) => field::Value::Real(it),
            Value::Text(it) => field::Value::Text(it),
        };
        self.iter().map(|(name, value)| Field { name: name.clone(), value: Some(convert(value)) }).collect()
    }
}
