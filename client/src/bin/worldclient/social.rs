//! The commands for groups, dungeons, battlegrounds and scripts.

use crate::display;
use crate::shell::{Shell, first_word};
use anyhow::{Context, Result};
use gridrealm_client::proto::field::Value;
use gridrealm_client::proto::{Channel, Field, GroupAction};

fn field(pair: &str) -> Result<Field> {
    let (name, text) = pair.split_once('=').with_context(|| format!("expected NAME=VALUE, not {pair:?}"))?;
    let value = text.parse().map(Value::Flag).ok().or(text.parse().map(Value::Integer).ok());
    let value = value.or(text.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::Real));
    Ok(Field { name: name.into(), value: value.or(Some(Value::Text(text.into()))) })
}

impl Shell {
    /// False if the word is none of these commands.
    pub fn run_social(&mut self, word: &str, rest: &str) -> Result<bool> {
        match word {
            "invite" | "accept" | "decline" | "leave" | "kick" | "promote" => {
                let action = GroupAction::from_str_name(&format!("GROUP_ACTION_{}", word.to_uppercase()));
                self.client()?.change_group(action.unwrap_or_default(), rest)?;
            }
            "group" => display::group(&self.client()?.group),
            "party" => println!("{}", display::chat(&self.client()?.chat(Channel::Group, "", rest)?)),
            "reset" => self.client()?.reset_instances().map(|()| println!("Your dungeons are reset."))?,
            "queue" => {
                let (client, wanted) = (self.client()?, rest.to_lowercase());
                let all = client.catalog()?.battlegrounds.clone();
                let found =
                    all.iter().find(|it| it.name.to_lowercase().starts_with(&wanted) || it.map.to_string() == wanted);
                let names = || all.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
                client.queue_for_battle(found.with_context(|| format!("the battlegrounds are: {}", names()))?.map)?;
            }
            "unqueue" => self.client()?.queue_for_battle(0)?,
            "send" => {
                let (name, pairs) = first_word(rest);
                self.client()?.send_custom(name, pairs.split_whitespace().map(field).collect::<Result<_>>()?)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
