//! The methods of a script's entities. `docs/scripts.md` explains them.

use super::sandbox::charge;
use super::values::{Handle, Line, Number, Reply, Request, fields_of};
use crate::agenda::Task;
use crate::combat::Blow;
use crate::entities::{Aspect, Key};
use crate::spells::Aim;
use crate::{Destination, Map, Stance, Value, Variables};
use glam::{Vec2, Vec3};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Channel, ChatLine, Cue, Custom, HitKind, event};
use gridrealm_spatial::coords::in_bounds;
use mlua::{Either, Error, FromLua, Lua, MultiValue};

/// In instructions, for what may reach a crowd or search a path.
const HEAVY: usize = 2000;

type Place = (Number, Number, Option<Number>);

fn spot_of((Number(x), Number(y), z): Place) -> mlua::Result<(Vec2, Option<f32>)> {
    let spot = Some(Vec2::new(x, y)).filter(|&spot| in_bounds(spot));
    Ok((spot.ok_or_else(|| Error::runtime(format!("{x}, {y} is outside the map")))?, z.map(|z| z.0)))
}

impl Map {
    pub(super) fn entity_method(&mut self, lua: &Lua, name: &str, mut arguments: MultiValue) -> Reply {
        let handle = Handle::from_lua(arguments.pop_front().unwrap_or_default(), lua);
        let handle = handle.map_err(|_| Error::runtime(format!("call it with a colon: entity:{name}()")))?;
        let mut request = Request { lua, name, arguments };
        let key = match (name, self.key_of(handle)) {
            ("id", _) => return request.reply(handle.0),
            ("exists", key) => return request.reply(key.is_ok()),
            ("is_alive", key) => return request.reply(key.is_ok_and(|key| self.is_alive(key))),
            (_, key) => key?,
        };
        let (entity, pose) = (&self.entities.all[key], self.pose(key));
        match name {
            "kind" => return request.reply(self.kind_name(key)),
            "name" => return request.reply(entity.name().as_str()),
            "entry" => return request.reply(entity.entry()),
            "guid" => {
                return request.reply(entity.creature().map(|it| it.spawn.id).or(entity.object().map(|it| it.row.id)));
            }
            "position" => return request.reply((pose.point.x, pose.point.y, pose.point.z)),
            "facing" => return request.reply(pose.facing),
            "phases" => return request.reply(entity.audience.phases),
            "distance_to" => {
                let other = self.key_of(request.take()?)?;
                return request.reply(pose.point.distance(self.point(other)));
            }
            "field" => {
                let name: String = request.take()?;
                return request.reply(entity.fields.get(&name).cloned());
            }
            "set_field" => {
                let (name, value): (String, Option<Value>) = request.take()?;
                if self.entities.all[key].fields.set(&name, value, Variables::MOST_SENT).map_err(Error::runtime)? {
                    self.visibility.changed(key, Aspect::Fields);
                }
            }
            "say" | "yell" => {
                let (Line(text), ()) = (request.take()?, charge(lua, HEAVY)?);
                self.say(key, if name == "yell" { Channel::Yell } else { Channel::Say }, text);
            }
            "cue" => {
                let (Line(name), ()) = (request.take()?, charge(lua, HEAVY)?);
                self.visibility.event(key, event::Kind::Cue(Cue { name }));
            }
            "after" | "every" => return self.start_timer(Some(key), request),
            "cast" | "cast_now" => return self.script_cast(key, request),
            "is_open" => return request.reply(entity.object().is_some_and(|object| object.is_open)),
            "open" | "close" if entity.object().is_some() => {
                charge(lua, HEAVY)?;
                return request.reply(self.set_open(key, name == "open").is_ok());
            }
            _ if entity.unit.is_some() => return self.unit_method(key, request),
            _ => return Err(self.no_such_method(key, name)),
        }
        request.reply(())
    }

    fn kind_name(&self, key: Key) -> String {
        format!("{:?}", self.entities.all[key].kind()).to_lowercase()
    }

    fn no_such_method(&self, key: Key, name: &str) -> Error {
        Error::runtime(format!("the {} {} has no method {name}", self.kind_name(key), self.name_of(key)))
    }

    fn script_cast(&mut self, key: Key, mut request: Request) -> Reply {
        let (id, at, y, z): (u32, Option<Either<Handle, Number>>, _, _) = request.take()?;
        let spell = self.catalog.spells.get(&id).ok_or_else(|| request.missing("spell", id))?.clone();
        charge(request.lua, HEAVY)?;
        let (target, point) = match (at, y) {
            (Some(Either::Right(x)), Some(y)) => {
                let (spot, z) = spot_of((x, y, z))?;
                (None, Some(self.ground.land(spot, z).unwrap_or(spot.extend(z.unwrap_or(0.0)))))
            }
            (Some(Either::Left(target)), _) => (Some(self.key_of(target)?), None),
            _ => (None, None::<Vec3>),
        };
        if request.name == "cast" && self.entities.all[key].unit.is_some() {
            let refusal = self.begin_cast(key, spell, target, point).err();
            return request.reply((refusal.is_none(), refusal.map(|it| it.text)));
        }
        let aim = point.map_or_else(|| self.aim_at(target.unwrap_or(key)), |point| Aim { target: None, point });
        self.cast_at_once(key, spell, aim);
        request.reply(true)
    }

    fn unit_method(&mut self, key: Key, mut request: Request) -> Reply {
        let (unit, catalog) = (self.unit(key), self.catalog.clone());
        match request.name {
            "level" => return request.reply(unit.level),
            "health" => return request.reply(unit.health),
            "max_health" => return request.reply(unit.max_health()),
            "health_percent" => return request.reply(unit.health_percent()),
            "power" => return request.reply(unit.power),
            "faction" => return request.reply(unit.faction),
            "in_combat" => return request.reply(unit.is_in_combat()),
            "victim" => return request.reply(unit.victim.and_then(|victim| self.handle(victim))),
            "owner" => {
                return request.reply(Some(self.master(key)).filter(|&it| it != key).and_then(|it| self.handle(it)));
            }
            "is_enemy" => {
                let other = self.key_of(request.take()?)?;
                return request.reply(self.is_alive(other) && self.stance(key, other) != Stance::Friendly);
            }
            "aura_stacks" => {
                let id: u32 = request.take()?;
                return request.reply(unit.auras.iter().filter(|it| it.aura.id == id).map(|it| it.stacks).sum::<u32>());
            }
            "add_aura" => {
                let id = request.take()?;
                self.add_aura(
                    key,
                    catalog.auras.get(&id).ok_or_else(|| request.missing("aura", id))?,
                    &self.source(key),
                    0,
                );
            }
            "remove_aura" => request.take().map(|id: u32| _ = self.remove_auras(key, |it| it.aura.id == id))?,
            "damage" => {
                let (Number(amount), by): (_, Option<Handle>) = request.take()?;
                self.harm(&self.source(by.map_or(Ok(key), |by| self.key_of(by))?), key, Blow::plain(amount));
            }
            "heal" => request.take().map(|Number(amount)| self.heal(key, key, 0, amount, HitKind::Heal))?,
            "add_power" => request.take().map(|Number(amount)| self.add_power(key, amount))?,
            "kill" if unit.is_dead() => {}
            "kill" => self.die(key, None),
            "set_faction" => {
                let id = request.take()?;
                catalog.factions.get(&id).ok_or_else(|| request.missing("faction", id))?;
                self.set_faction(key, id);
            }
            _ if self.entities.player(key).is_some() => return self.player_method(key, request),
            _ => return self.creature_method(key, request),
        }
        request.reply(())
    }

    fn creature_method(&mut self, key: Key, mut request: Request) -> Reply {
        match request.name {
            "threat_list" => return self.reply_with(&request, self.threats(key).into_iter().map(|it| it.0).collect()),
            "attack" => {
                let (enemy, threat): (_, Option<Number>) = request.take()?;
                self.add_threat(key, self.key_of(enemy)?, threat.map_or(0.0, |it| it.0));
            }
            "evade" if !self.is_alive(key) || self.is_evading(key) => {}
            "evade" => charge(request.lua, HEAVY).map(|()| self.evade(key))?,
            "despawn" => self.dismiss(key),
            "walk_to" | "run_to" => {
                let ((spot, z), ()) = (spot_of(request.take()?)?, charge(request.lua, HEAVY)?);
                let runs = request.name == "run_to";
                return request.reply(self.ground.land(spot, z).is_some_and(|point| self.move_home(key, point, runs)));
            }
            name => return Err(self.no_such_method(key, name)),
        }
        request.reply(())
    }

    fn player_method(&mut self, key: Key, mut request: Request) -> Reply {
        let (player, _) = self.entities.player_mut(key);
        match request.name {
            "class" => return request.reply(player.class),
            "team" => return request.reply(player.team),
            "gm_level" => return request.reply(player.gm_level),
            "group" => return self.reply_with(&request, self.party_of(key)),
            "get" => {
                let name: String = request.take()?;
                return request.reply(player.character.variables.get(&name).cloned());
            }
            "set" => {
                let (name, value): (String, Option<Value>) = request.take()?;
                if player.character.variables.set(&name, value, Variables::MOST_SAVED).map_err(Error::runtime)? {
                    self.save_soon(key);
                }
            }
            "tell" => {
                let Line(text) = request.take()?;
                self.send_from_script(request.lua, vec![key], Kind::ChatLine(ChatLine::system(text)))?;
            }
            "send" => {
                let (Line(name), fields) = request.take()?;
                self.send_from_script(
                    request.lua,
                    vec![key],
                    Kind::Custom(Custom { name, fields: fields_of(fields)?.to_fields() }),
                )?;
            }
            "teleport" => {
                let (x, y, z, map): (_, _, _, Option<u32>) = request.take()?;
                let ((spot, z), facing) = (spot_of((x, y, z))?, self.pose(key).facing);
                self.soon(Task::Teleport(
                    key,
                    Destination { z, ..Destination::on_ground(map.unwrap_or(self.id), spot, facing) },
                ));
            }
            "set_phases" => self.set_phases(key, request.take()?),
            "play_scene" => {
                let id = request.take()?;
                self.play_scene(key, id).then_some(()).ok_or_else(|| request.missing("scene", id))?;
            }
            "give_experience" => self.earn_experience(key, request.take()?),
            "knows" => {
                let id = request.take()?;
                return request.reply(self.knows(key, id));
            }
            "learn" => {
                let id = request.take()?;
                self.catalog.spells.get(&id).ok_or_else(|| request.missing("spell", id))?;
                self.set_taught(key, id, true);
            }
            "revive" if self.is_alive(key) => {}
            "revive" => self.revive(key, request.take::<Option<Number>>()?.map_or(100.0, |it| it.0)),
            name => return Err(self.no_such_method(key, name)),
        }
        request.reply(())
    }
}
