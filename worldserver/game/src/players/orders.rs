//! The parts of GM commands that need a map.

use super::{EYE_HEIGHT, Location, RUN_SPEED};
use crate::entities::Key;
use crate::{Answer, Map, Order, Outbox};
use glam::Vec3;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{FlightChanged, SpeedChanged};
use gridrealm_spatial::CellCoord;
use gridrealm_spatial::terrain::Blockers;

impl Map {
    pub(super) fn obey(&mut self, key: Key, order: Order, out: &mut Outbox) -> Answer {
        let location = self.location_of(key);
        let selection = self.entities.player_mut(key).0.selection;
        let selected_creature = selection.filter(|&target| self.entities.creature_mut(target).is_some());
        let outcome = match order {
            Order::Locate => Ok(String::new()),
            Order::Describe => Ok(self.describe(location)),
            Order::Teleport(target) => {
                self.teleport(key, target, out);
                Ok(format!("Teleporting to {:.1}, {:.1} on map {}.", target.spot.x, target.spot.y, target.map))
            }
            Order::SetHidden(hidden) => {
                self.change_sight(key, |player| player.character.hidden = hidden);
                self.save(key, out);
                Ok(if hidden { "Only staff of your level or higher see you." } else { "Everyone sees you." }.into())
            }
            Order::SetSpeed(rate) => {
                let speed = rate * RUN_SPEED;
                self.entities.player_mut(key).0.budget.set_speed(speed, self.now, self.now + self.rules.max_lag);
                self.visibility.send(key, Kind::SpeedChanged(SpeedChanged { speed }));
                Ok(format!("Your speed is {speed:.1} yards a second."))
            }
            Order::SetCanFly(allowed) => {
                self.set_can_fly(key, allowed);
                self.visibility.send(key, Kind::FlightChanged(FlightChanged { allowed }));
                Ok(if allowed { "You can fly, on terrain maps." } else { "You cannot fly." }.into())
            }
            Order::LookAtSelected => {
                let target =
                    selection.filter(|&it| self.entities.all.contains_key(it) && self.visibility.sees(key, it));
                target.and_then(|target| self.look_at(key, target)).ok_or("Select something first.".into())
            }
            Order::KillSelected => selected_creature
                .and_then(|target| self.kill(target, out))
                .map(|spawn| {
                    format!("{} dies, and returns in {} s.", spawn.template.name, spawn.respawn_delay.as_secs())
                })
                .ok_or("Select a living creature first.".into()),
            Order::Respawn => Ok(format!(
                "Creatures respawned: {}",
                self.respawn_early(selected_creature, location.point.truncate(), out)
            )),
        };
        Answer { outcome, location }
    }

    fn describe(&self, Location { point, facing, .. }: Location) -> String {
        let (spot, cell) = (point.truncate(), CellCoord::of(point.truncate()));
        let mut text = format!(
            "Map {} ({}), x {:.2}, y {:.2}, z {:.2}, facing {facing:.2}; grid {}, cell {},{}",
            self.id,
            self.name,
            point.x,
            point.y,
            point.z,
            cell.grid(),
            cell.x % 8,
            cell.y % 8
        );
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
