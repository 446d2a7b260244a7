//! The parts of GM commands that need a map.

use super::{Location, RUN_SPEED};
use crate::entities::Key;
use crate::{Answer, Map, Order, Outbox};
use gridrealm_proto::SpeedChanged;
use gridrealm_proto::server_message::Kind;
use gridrealm_spatial::{CellCoord, Ground};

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
        if let Ground::Terrain(terrain) = &self.ground
            && let Some(tile) = terrain.tile(spot)
        {
            text += &format!("; area {}, ground {:.2}", tile.area(spot), tile.height(spot).unwrap_or(f32::NAN));
            text.extend(tile.liquid(spot).map(|liquid| format!(", {:?} up to {:.2}", liquid.kind, liquid.level)));
        }
        text
    }
}
