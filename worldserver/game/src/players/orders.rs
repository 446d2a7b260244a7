//! The parts of GM commands that need a map.

use super::{EYE_HEIGHT, Location, RUN_SPEED};
use crate::entities::Key;
use crate::{Answer, Map, Order, Value};
use glam::Vec3;
use gridrealm_proto::FlightChanged;
use gridrealm_proto::server_message::Kind;
use gridrealm_spatial::CellCoord;
use gridrealm_spatial::terrain::Blockers;

impl Map {
    pub(super) fn obey(&mut self, key: Key, order: Order) -> Answer {
        let location = self.location_of(key);
        let selection = self.entities.player_mut(key).0.selection;
        let selection = selection.filter(|&it| self.entities.all.contains_key(it) && self.visibility.sees(key, it));
        let outcome = match order {
            Order::Locate => Ok(String::new()),
            Order::Describe => Ok(self.describe(location)),
            Order::Teleport(target) => {
                self.teleport(key, target);
                Ok(format!("Teleporting to {:.1}, {:.1} on map {}.", target.spot.x, target.spot.y, target.map))
            }
            Order::SetHidden(hidden) => {
                self.entities.player_mut(key).0.character.hidden = hidden;
                self.refresh_sight(key);
                self.save(key);
                Ok(if hidden { "Only staff of your level or higher see you." } else { "Everyone sees you." }.into())
            }
            Order::SetSpeed(rate) => {
                let speed = rate * RUN_SPEED;
                self.entities.player_mut(key).0.base_speed = speed;
                self.refresh_pace(key);
                Ok(format!("Your speed is {speed:.1} yards a second."))
            }
            Order::SetCanFly(allowed) => {
                self.set_can_fly(key, allowed);
                self.visibility.send(key, Kind::FlightChanged(FlightChanged { allowed }));
                Ok(if allowed { "You can fly, on terrain maps." } else { "You cannot fly." }.into())
            }
            Order::LookAtSelected => {
                selection.and_then(|target| self.look_at(key, target)).ok_or("Select something first.".into())
            }
            Order::KillSelected => {
                let target = selection.filter(|&target| self.is_alive(target));
                target
                    .ok_or("Select a living creature or player first.".into())
                    .and_then(|it| self.check_rank(key, it))
                    .map(|it| self.slay(it))
            }
            Order::Respawn => {
                Ok(format!("Creatures respawned: {}", self.respawn_early(selection, location.point.truncate())))
            }
            Order::Variable(change) => self.show_variables(change),
            Order::OnUnit(order) => {
                let target = selection.filter(|&it| self.entities.all[it].unit.is_some()).unwrap_or(key);
                self.check_rank(key, target).and_then(|target| self.obey_on_unit(key, target, order))
            }
        };
        Answer { outcome, location }
    }

    fn check_rank(&self, gm: Key, target: Key) -> Result<Key, String> {
        let level = |key| self.entities.player(key).map(|player| player.gm_level);
        if target == gm || level(target) < level(gm) {
            Ok(target)
        } else {
            Err("That player's GM level is not below yours.".into())
        }
    }

    fn slay(&mut self, key: Key) -> String {
        self.die(key, None);
        match self.respawn_time(key) {
            Some(at) => format!("{} dies, and returns in {} s.", self.name_of(key), self.now.until(at).as_secs()),
            None => format!("{} dies.", self.name_of(key)),
        }
    }

    fn show_variables(&mut self, change: Option<(String, Option<Value>)>) -> Result<String, String> {
        change.into_iter().try_for_each(|(name, value)| self.set_variable(&name, value))?;
        let lines: Vec<_> = self.variables.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        Ok(if lines.is_empty() { "This map has no variables.".into() } else { lines.join("\n") })
    }

    fn describe(&self, Location { point, facing, .. }: Location) -> String {
        let (spot, cell) = (point.truncate(), CellCoord::of(point.truncate()));
        let mut text = format!(
            "Map {} ({}), x {:.2}, y {:.2}, z {:.2}, facing {facing:.2}; grid {}, cell {},{}",
            self.id,
            self.layout.name,
            point.x,
            point.y,
            point.z,
            cell.grid(),
            cell.x % 8,
            cell.y % 8
        );
        text.extend((self.instance != 0).then(|| format!("; instance {}", self.instance)));
        let (regions, terrain) = (&self.ground.regions, self.ground.terrain());
        let here = regions.whereabouts(point);
        text.extend(
            [("zone", here.zone), ("area", here.area)]
                .into_iter()
                .filter(|it| it.1.is_some())
                .map(|(kind, it)| format!("; {kind} {}", regions.name(it))),
        );
        text.extend(
            terrain
                .and_then(|it| it.tile(spot))
                .map(|tile| tile.area(spot))
                .filter(|&id| id != 0)
                .map(|id| format!("; area {id}")),
        );
        text.extend(terrain.and_then(|it| it.interior(point)).map(|it| {
            format!("; {} part {} of a building", if it.is_outdoors { "outdoor" } else { "indoor" }, it.room)
        }));
        text.extend(self.ground.floor_underfoot(point).map(|floor| format!("; ground {floor:.2}")));
        text.extend(self.ground.liquid(point).map(|liquid| format!(", {:?} up to {:.2}", liquid.kind, liquid.level)));
        text
    }

    fn look_at(&self, key: Key, target: Key) -> Option<String> {
        let eyes = |key| Some(self.entities.all.get(key)?.pose_at(self.now).point + Vec3::Z * EYE_HEIGHT);
        let (from, to, name) = (eyes(key)?, eyes(target)?, self.entities.all[target].name());
        Some(match self.ground.first_hit(from, to, Blockers::All) {
            None => format!("{name} is in sight, {:.1} yards away.", from.distance(to)),
            Some(hit) => format!("{name} is hidden by something at {:.1}, {:.1}, {:.1}.", hit.x, hit.y, hit.z),
        })
    }
}
