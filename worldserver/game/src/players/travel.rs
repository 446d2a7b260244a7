//! Entering a map, leaving it, and teleports.

use super::{Destination, Player, Traveller};
use crate::entities::{Key, Pose, Role};
use crate::movement::{Budget, Footing, normalise_facing};
use crate::scripts::Hook;
use crate::units::Unit;
use crate::visibility::Audience;
use crate::{ClientId, GameTime, Map, Output};
use glam::Vec2;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{ChatLine, EnteredMap, GroundKind, RelocationCause, SpeedChanged};
use gridrealm_spatial::coords::MAX_COORDINATE;
use gridrealm_spatial::{CellCoord, Surface};
use std::time::Duration;

/// How long a traveller waits for a grid.
const PATIENCE: Duration = Duration::from_secs(20);
pub const NO_FOOTING: &str = "One cannot stand at that place, or it is closed for now.";

impl Map {
    fn next_stop(&self, traveller: &Traveller) -> Option<Destination> {
        traveller.route.front().copied().filter(|stop| self.is_here(stop))
    }

    fn is_here(&self, place: &Destination) -> bool {
        place.map == self.id && place.instance.is_none_or(|instance| instance == self.instance)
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

    pub(crate) fn place_travellers(&mut self) {
        for (mut traveller, deadline) in std::mem::take(&mut self.players.travellers) {
            let Some(stop) = self.next_stop(&traveller) else {
                self.outputs.push(Output::Departed(Box::new(traveller)));
                continue;
            };
            let cells = self.surroundings(&stop);
            let is_loaded = cells.iter().all(|cell| self.grids.is_loaded(cell.grid()));
            if !is_loaded && self.now < deadline {
                self.players.travellers.push((traveller, deadline));
                continue;
            }
            match is_loaded.then(|| self.landing(&stop, traveller.can_fly)).flatten() {
                Some(pose) => self.add_player(traveller, pose, stop.binds),
                // The place may be fine, so the bind point must not replace it.
                None if !is_loaded && !traveller.can_go_back() => {
                    self.outputs.push(Output::Stranded(traveller.character.id))
                }
                None => {
                    traveller.skip_destination(NO_FOOTING);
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

    fn add_player(&mut self, traveller: Traveller, pose: Pose, binds: bool) {
        let (id, character) = (traveller.character.id, Box::new(traveller.character));
        let level = character.level.max(1);
        let stats = self.catalog.class(character.class).stats_at(level);
        let unit = Unit::new(level, character.faction, self.catalog.tuning.player_reach, stats);
        let player = Player {
            budget: Budget::new(traveller.speed, self.now),
            footing: Footing::new(pose.point, traveller.can_fly, self.now),
            course: Default::default(),
            whereabouts: Default::default(),
            pvp: Default::default(),
            move_epoch: traveller.move_epoch,
            base_speed: traveller.speed,
            is_held: false,
            is_ghost: character.state.health == Some(0) && character.state.corpse.is_some(),
            gm_level: traveller.gm_level,
            team: if self.battle.is_some() { traveller.team } else { 0 },
            class: character.class,
            group: None,
            selection: None,
            pet: None,
            minions: Vec::new(),
            far_sight: None,
            offer: None,
            reported: None,
            scene_number: 0,
            save_at: self.now,
            character,
        };
        let key = self.add_entity(pose, Audience::open(1), Role::Player(player), Some(unit));
        self.players.by_character.insert(id, key);
        *self.players.by_zone.entry(None).or_default() += 1;
        self.players.rounds.add(key);
        // Spread out, so that players who came together are not saved together.
        let first_save = self.rules.save_interval.mul_f32(0.5 + self.rng.f32());
        self.schedule_save(key, self.now + first_save);
        self.set_group(key, traveller.group);
        self.restore_state(key);

        let here = Some(self.location_of(key));
        let character = &mut self.entities.player_mut(key).0.character;
        if binds {
            character.bind = here;
        }
        if binds || character.location != here {
            self.save(key);
        }
        self.note_whereabouts(key, true);
        self.attach(key, traveller.client);
        traveller
            .diversion
            .into_iter()
            .for_each(|cause| self.visibility.send(key, Kind::ChatLine(ChatLine::system(cause))));
        self.outputs.push(Output::Arrived(id));
        self.map_hook(Hook::OnPlayerEnter, || vec![key.into()]);
        self.set_off_triggers_at(key, None);
    }

    fn restore_state(&mut self, key: Key) {
        let state = self.entities.player_mut(key).0.character.state.clone();
        self.restore_auras(key, state.auras);
        self.unit_mut(key).cooldowns =
            state.cooldowns.into_iter().map(|(spell, end)| (spell, GameTime::from_millis(end))).collect();
        state.health.into_iter().for_each(|health| self.set_health(key, health));
        state.power.into_iter().for_each(|power| self.set_power(key, power));
        state.pet.into_iter().for_each(|pet| self.summon_pet(key, pet.entry, Some(pet.health)));
        if !self.is_alive(key) && state.died_in_battle != self.battle.is_some() {
            self.revive(key, 100.0);
        }
        self.refresh_pace(key);
        self.lay_corpse(key);
        self.take_due_levels(key);
    }

    pub(super) fn attach(&mut self, key: Key, client: Option<ClientId>) {
        self.visibility.stop_observing(key);
        self.end_far_sight(key);
        let Some(client) = client else { return };
        let entity = self.entities.all[key].id;
        let (player, pose) = self.entities.player_mut(key);
        let ground = match self.ground.surface {
            Surface::Terrain(_) => GroundKind::Terrain,
            Surface::Tiles(_) => GroundKind::Tiles,
            Surface::Vectors(_) => GroundKind::Vectors,
        };
        let entered = EnteredMap {
            map: self.id,
            instance: self.instance,
            map_name: self.layout.name.clone(),
            ground: ground.into(),
            entity,
            position: Some((*pose).into()),
            move_epoch: player.next_move_epoch(),
            speed: player.budget.speed(),
            visibility_distance: self.rules.visibility_distance,
            can_fly: player.footing.can_fly,
        };
        let held = player.is_held.then(|| SpeedChanged { speed: player.budget.speed(), held: true });
        self.visibility.observe(key, client, self.eye(key));
        self.visibility.send(key, Kind::EnteredMap(entered));
        held.into_iter().for_each(|held| self.visibility.send(key, Kind::SpeedChanged(held)));
        self.note_whereabouts(key, true);
        self.send_sheet(key);
        self.send_battle_status(key);
        if !self.is_alive(key) {
            self.send_death_status(key, String::new());
        }
    }

    /// Saves the player and takes it off the map, with its minions.
    pub(super) fn remove_player(&mut self, key: Key) -> Player {
        self.run_leaving_hooks(key);
        self.save(key);
        self.end_far_sight(key);
        self.set_group(key, None);
        self.minions(key).into_iter().for_each(|minion| _ = self.remove_entity(minion));
        let Role::Player(player) = self.remove_entity(key).role else { unreachable!("the key is a player's") };
        self.players.by_character.remove(&player.character.id);
        self.players.by_zone.entry(player.whereabouts.zone).and_modify(|count| *count -= 1);
        self.players.saves.remove(&(player.save_at, key));
        player
    }

    /// A short hop keeps the client's view, as any within an instance does. Another leaves the map and enters afresh,
    /// so that a cold grid can load first and a crowd that arrives together shares one frame.
    pub(crate) fn teleport(&mut self, key: Key, mut target: Destination) {
        if self.is_here(&target) {
            target.instance = Some(self.instance);
            let is_near = self.instance != 0
                || target.spot.distance(self.point(key).truncate()) <= self.rules.visibility_distance;
            let can_fly = self.entities.player_mut(key).0.footing.can_fly;
            if is_near && let Some(pose) = self.landing(&target, can_fly) {
                self.interrupt_for_moving(key);
                return self.put(key, pose, RelocationCause::Teleport);
            }
        }
        self.depart(key, Some(target));
    }

    /// With no target it falls back at once: to where it left the open world, and so on.
    pub(crate) fn depart(&mut self, key: Key, target: Option<Destination>) {
        let origin = self.location_of(key);
        let state = &mut self.entities.player_mut(key).0.character.state;
        state.return_to = (self.instance == 0).then_some(origin).or(state.return_to);
        state.before_battle = self.battle.is_none().then_some(origin).or(state.before_battle);
        let player = self.remove_player(key);
        self.outputs.push(Output::Departed(Box::new(Traveller {
            move_epoch: player.move_epoch,
            speed: player.base_speed,
            can_fly: player.footing.can_fly,
            route: target.into_iter().flat_map(|target| [target, origin.into()]).collect(),
            ..Traveller::new(*player.character)
        })));
    }
}
