//! Entering a map, leaving it, and teleports.

use super::{Destination, Player, Traveller};
use crate::entities::{Key, Pose, Role};
use crate::movement::{Budget, Footing, normalise_facing};
use crate::{ClientId, Map, Outbox, Output};
use glam::Vec2;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{ChatLine, EnteredMap, GroundKind, RelocationCause};
use gridrealm_spatial::coords::MAX_COORDINATE;
use gridrealm_spatial::{CellCoord, Surface};
use std::time::Duration;

/// How long a traveller waits for a grid.
const PATIENCE: Duration = Duration::from_secs(20);
const NO_FOOTING: &str = "One cannot stand at that place, or it is closed for now.";

impl Map {
    fn next_stop(&self, traveller: &Traveller) -> Option<Destination> {
        traveller.route.front().copied().filter(|stop| stop.map == self.id)
    }

    /// A cell of each grid in sight of a stop. A traveller waits for them all, so that its first view is whole
    /// and its first steps over a seam find ground.
    fn surroundings(&self, stop: &Destination) -> [CellCoord; 9] {
        let offset = |index: usize| Vec2::new((index / 3) as f32, (index % 3) as f32) - 1.0;
        std::array::from_fn(|index| CellCoord::of(stop.spot + offset(index) * self.rules.visibility_distance))
    }

    pub(crate) fn receive(&mut self, traveller: Box<Traveller>) {
        if let Some(stop) = self.next_stop(&traveller) {
            self.surroundings(&stop).into_iter().for_each(|cell| self.grids.pin(cell));
        }
        self.players.travellers.push((*traveller, self.now + PATIENCE));
    }

    pub(crate) fn place_travellers(&mut self, out: &mut Outbox) {
        for (mut traveller, deadline) in std::mem::take(&mut self.players.travellers) {
            let Some(stop) = self.next_stop(&traveller) else {
                out.messages.push(Output::Departed(Box::new(traveller)));
                continue;
            };
            let cells = self.surroundings(&stop);
            let is_loaded = cells.iter().all(|cell| self.grids.is_loaded(cell.grid()));
            if !is_loaded && self.now < deadline {
                self.players.travellers.push((traveller, deadline));
                continue;
            }
            match is_loaded.then(|| self.landing(&stop, traveller.can_fly)).flatten() {
                Some(pose) => self.add_player(traveller, pose, stop.binds, out),
                // The place may be fine, so the bind point must not replace it.
                None if !is_loaded && !traveller.can_go_back() => {
                    out.messages.push(Output::Stranded(traveller.character.id))
                }
                None => {
                    traveller.skip_destination();
                    self.receive(Box::new(traveller));
                }
            }
            cells.into_iter().for_each(|cell| self.grids.unpin(cell));
        }
    }

    fn landing(&self, stop: &Destination, can_fly: bool) -> Option<Pose> {
        let point = self.ground.land(stop.spot, stop.z);
        // A start point's spread may reach into a rock.
        let point = point.filter(|&point| !stop.binds || !self.ground.is_enclosed(point))?;
        let aloft = stop
            .z
            .filter(|&z| can_fly && self.ground.terrain().is_some() && (point.z..MAX_COORDINATE / 2.0).contains(&z));
        let facing = if stop.facing.is_finite() { normalise_facing(stop.facing) } else { 0.0 };
        Some(Pose { point: point.with_z(aloft.unwrap_or(point.z)), facing })
    }

    fn add_player(&mut self, traveller: Traveller, pose: Pose, binds: bool, out: &mut Outbox) {
        let id = traveller.character.id;
        let player = Player {
            budget: Budget::new(traveller.speed, self.now),
            footing: Footing::new(pose.point, traveller.can_fly, self.now),
            course: Default::default(),
            whereabouts: Default::default(),
            move_epoch: traveller.move_epoch,
            gm_level: traveller.gm_level,
            selection: None,
            save_at: self.now,
            character: Box::new(traveller.character),
        };
        let key = self.add_entity(pose, Role::Player(player));
        self.players.by_character.insert(id, key);
        // Spread out, so that players who came together are not saved together.
        let first_save = self.rules.save_interval.mul_f32(0.5 + self.rng.f32());
        self.schedule_save(key, self.now + first_save);

        let here = Some(self.location_of(key));
        let character = &mut self.entities.player_mut(key).0.character;
        if binds {
            character.bind = here;
        }
        if binds || character.location != here {
            self.save(key, out);
        }
        self.attach(key, traveller.client);
        if traveller.diverted {
            self.visibility.send(key, Kind::ChatLine(ChatLine::system(NO_FOOTING)));
        }
        out.messages.push(Output::Arrived(id));
    }

    pub(super) fn attach(&mut self, key: Key, client: Option<ClientId>) {
        self.visibility.stop_observing(key);
        let Some(client) = client else { return };
        let entity = self.entities.all[key].id;
        let (player, pose) = self.entities.player_mut(key);
        player.whereabouts = Default::default();
        let ground = match self.ground.surface {
            Surface::Terrain(_) => GroundKind::Terrain,
            Surface::Tiles(_) => GroundKind::Tiles,
            Surface::Vectors(_) => GroundKind::Vectors,
        };
        let entered = EnteredMap {
            map: self.id,
            map_name: self.name.clone(),
            ground: ground.into(),
            entity,
            position: Some((*pose).into()),
            move_epoch: player.next_move_epoch(),
            speed: player.budget.speed(),
            visibility_distance: self.rules.visibility_distance,
            can_fly: player.footing.can_fly,
        };
        self.visibility.observe(key, client, player.gm_level);
        self.visibility.send(key, Kind::EnteredMap(entered));
        self.tell_area(key);
    }

    /// Saves the player and takes it off the map.
    pub(super) fn remove_player(&mut self, key: Key, out: &mut Outbox) -> Player {
        self.save(key, out);
        let Role::Player(player) = self.remove_entity(key).role else { unreachable!("the key is a player's") };
        self.players.by_character.remove(&player.character.id);
        self.players.saves.remove(&(player.save_at, key));
        player
    }

    /// A short hop keeps the client's view. Any other leaves the map and enters afresh, so that a cold grid
    /// can load first and a crowd that arrives together shares one frame.
    pub(crate) fn teleport(&mut self, key: Key, target: Destination, out: &mut Outbox) {
        let origin = self.location_of(key);
        let is_near =
            target.map == self.id && target.spot.distance(origin.point.truncate()) <= self.rules.visibility_distance;
        let can_fly = self.entities.player_mut(key).0.footing.can_fly;
        if is_near && let Some(pose) = self.landing(&target, can_fly) {
            return self.put(key, pose, RelocationCause::Teleport);
        }
        let player = self.remove_player(key, out);
        let mut traveller = Traveller { move_epoch: player.move_epoch, ..Traveller::new(*player.character) };
        (traveller.speed, traveller.can_fly) = (player.budget.speed(), can_fly);
        traveller.route.push_front(target);
        out.messages.push(Output::Departed(Box::new(traveller)));
    }
}
