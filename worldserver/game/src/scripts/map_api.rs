//! The functions of a script's `map`. `docs/scripts.md` explains them.

use super::sandbox::charge;
use super::values::{Line, Number, Reply, Request};
use crate::agenda::Task;
use crate::entities::Key;
use crate::{Map, Value, Variables};
use glam::{Vec2, Vec3};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{ChatLine, ServerMessage, framing};
use mlua::{Error, Lua, MultiValue};

/// In yards.
const MAX_RADIUS: f32 = 200.0;

fn team(number: u8, may_be_none: bool) -> mlua::Result<u8> {
    Some(number).filter(|&it| it <= 2 && (it > 0 || may_be_none)).ok_or_else(|| Error::runtime("the teams are 1 and 2"))
}

impl Map {
    pub(super) fn map_function(&mut self, lua: &Lua, name: &str, arguments: MultiValue) -> Reply {
        let mut request = Request { lua, name, arguments };
        if matches!(request.arguments.front(), Some(mlua::Value::Table(_))) {
            return Err(Error::runtime(format!("call it with a dot: map.{name}()")));
        }
        match name {
            "id" => return request.reply(self.id),
            "instance" => return request.reply(self.instance),
            "time" => return request.reply(self.now.millis() as f64 / 1e3),
            "random" => return self.random(request),
            "after" | "every" => return self.start_timer(None, request),
            "cancel" => request.take::<Option<u64>>()?.into_iter().for_each(|timer| self.cancel_timer(timer)),
            "players" => return self.reply_with(&request, self.players.keys()),
            "near" => {
                let (Number(x), Number(y), Number(z), Number(radius)) = request.take()?;
                return self.reply_with(
                    &request,
                    self.around(Vec3::new(x, y, z), radius.clamp(0.0, MAX_RADIUS), |key| self.is_alive(key)),
                );
            }
            "creature" | "object" => {
                let guid = request.take()?;
                let key = if name == "object" { self.objects.find(guid) } else { self.creature_of_spawn(guid) };
                return request.reply(key.and_then(|key| self.handle(key)));
            }
            "summon" => {
                let (entry, Number(x), Number(y), z, seconds): (u32, _, _, Option<Number>, Option<Number>) =
                    request.take()?;
                self.catalog.creatures.get(&entry).ok_or_else(|| request.missing("creature", entry))?;
                charge(lua, 500)?;
                let summoned = self.summon(entry, Vec2::new(x, y), z.map(|z| z.0), 1, None);
                if let (&Ok(key), Some(Number(seconds))) = (&summoned, seconds) {
                    self.agenda.add(self.now.after(seconds), Task::Remove(key));
                }
                return request.reply((summoned.as_ref().ok().and_then(|&key| self.handle(key)), summoned.err()));
            }
            "get" => {
                let name: String = request.take()?;
                return request.reply(self.variables.get(&name).cloned());
            }
            "set" => {
                let (name, value): (String, Option<Value>) = request.take()?;
                self.set_variable(&name, value).map_err(Error::runtime)?;
            }
            "announce" => {
                let Line(text) = request.take()?;
                self.send_from_script(lua, self.players.keys(), Kind::ChatLine(ChatLine::system(text)))?;
            }
            "score" | "add_score" | "end_battle" if self.battle.is_none() => {
                return Err(Error::runtime(format!("{name}: this map is no battleground")));
            }
            "score" => {
                let index = usize::from(team(request.take()?, false)? - 1);
                return request.reply(self.battle.as_ref().map(|battle| battle.scores[index]));
            }
            "add_score" => {
                let (number, points) = request.take()?;
                charge(lua, 20 * self.players.count())?;
                self.add_score(team(number, false)?, points);
            }
            "end_battle" => self.end_battle(team(request.take()?, true)?),
            _ => return Err(Error::runtime(format!("there is no function map.{name}"))),
        }
        request.reply(())
    }

    pub(crate) fn set_variable(&mut self, name: &str, value: Option<Value>) -> Result<(), String> {
        self.variables_changed |= self.variables.set(name, value, Variables::MOST_SAVED)?;
        Ok(())
    }

    pub(super) fn reply_with(&self, request: &Request, keys: Vec<Key>) -> Reply {
        charge(request.lua, 5 * keys.len())?;
        request.reply(self.handles(keys))
    }

    /// What a player could not take in is dropped, as speech is.
    pub(super) fn send_from_script(&mut self, lua: &Lua, players: Vec<Key>, message: Kind) -> mlua::Result<()> {
        charge(lua, 5 * players.len())?;
        let bytes = framing::to_vec(&ServerMessage::from(message));
        players.into_iter().for_each(|key| self.visibility.send_unless_swamped(key, &bytes));
        Ok(())
    }

    /// As Lua's `math.random`, but from the map's own seed.
    fn random(&mut self, mut request: Request) -> Reply {
        let range = match request.take::<(Option<i64>, Option<i64>)>()? {
            (None, _) => return request.reply(self.rng.f64()),
            (Some(most), None) => 1..=most,
            (Some(least), Some(most)) => least..=most,
        };
        if range.is_empty() {
            Err(Error::runtime("random: the interval is empty"))
        } else {
            request.reply(self.rng.i64(range))
        }
    }
}
