//! A player's death: lying there, becoming a ghost, the corpse and its bones, and the three ways back.

use super::{Destination, Location};
use crate::agenda::Task;
use crate::entities::{Aspect, Key, Marker, Pose};
use crate::scripts::Hook;
use crate::visibility::Audience;
use crate::{GameTime, Map};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{DeathStatus, EntityKind, Reason, Refusal, ReviveWay};
use std::time::Duration;

const OFFER_LASTS: Duration = Duration::from_secs(60);

/// Of a resurrection.
pub(super) struct Offer {
    place: Location,
    percent: f32,
    until: GameTime,
}

impl Map {
    pub(crate) fn player_died(&mut self, key: Key) {
        self.minions(key).into_iter().for_each(|minion| self.dismiss(minion));
        let (player, _) = self.entities.player_mut(key);
        (player.pet, player.offer) = (None, None);
        (player.character.state.died_ms, player.character.state.died_in_battle) =
            (self.now.millis(), self.battle.is_some());
        self.life_changed(key);
        self.score_kill(key);
    }

    fn life_changed(&mut self, key: Key) {
        self.visibility.changed(key, Aspect::State);
        self.refresh_pace(key);
        self.send_death_status(key, String::new());
        self.save_soon(key);
    }

    pub(super) fn send_death_status(&mut self, key: Key, offered_by: String) {
        let (dead, corpse) = (!self.is_alive(key), self.entities.player_mut(key).0.character.state.corpse);
        let (corpse_map, corpse) =
            (corpse.map_or(0, |it| it.map), corpse.map(|it| Pose { point: it.point, facing: it.facing }.into()));
        self.visibility.send(key, Kind::DeathStatus(DeathStatus { dead, corpse, corpse_map, offered_by }));
    }

    /// The nearest on this map, or else one on another that serves it.
    fn graveyard(&self, key: Key) -> Option<Destination> {
        let (player, here) = (self.entities.player(key)?, self.point(key).truncate());
        let side = if self.battle.is_some() { player.team.into() } else { self.unit(key).faction };
        let open = self.layout.graveyards.iter().filter(|it| [0, side].contains(&it.side)).map(|it| it.place);
        open.min_by_key(|place| (place.map != self.id, place.spot.distance(here).to_bits()))
    }

    pub(super) fn release_spirit(&mut self, key: Key) -> Result<(), Refusal> {
        let (is_alive, place) = (self.is_alive(key), self.location_of(key));
        let (player, _) = self.entities.player_mut(key);
        if is_alive || player.is_ghost {
            return Err(Refusal::not_allowed(if is_alive { "you are alive" } else { "you are a ghost already" }));
        }
        (player.is_ghost, player.character.state.corpse) = (true, Some(place));
        self.lay_corpse(key);
        self.life_changed(key);
        self.graveyard(key).into_iter().for_each(|graveyard| self.teleport(key, graveyard));
        Ok(())
    }

    /// Also on entering: a ghost's corpse is there for it, and anyone else's is bones.
    pub(super) fn lay_corpse(&mut self, key: Key) {
        let character = &self.entities.player_mut(key).0.character;
        let (id, name) = (character.id, character.name.clone());
        let place = character.state.corpse.filter(|it| (it.map, it.instance) == (self.id, self.instance));
        match (place, self.players.corpses.get(&id).copied()) {
            (Some(place), None) => {
                let marker = Marker { kind: EntityKind::Corpse, name, character: Some(id), ..Marker::default() };
                let corpse =
                    self.add_marker(place.point, Audience { circle: 0, ..self.entities.all[key].audience }, marker);
                self.players.corpses.insert(id, corpse);
                self.agenda.add(self.now.after(self.catalog.tuning.corpse_time), Task::TurnToBones(corpse));
            }
            (None, Some(corpse)) => {
                self.players.corpses.remove(&id);
                self.entities.marker_mut(corpse).into_iter().for_each(|marker| marker.character = None);
                self.soon(Task::TurnToBones(corpse));
            }
            _ => {}
        }
    }

    pub(crate) fn turn_to_bones(&mut self, corpse: Key) {
        let entity = self.remove_entity(corpse);
        let marker = Marker { kind: EntityKind::Bones, name: entity.name().clone(), ..Marker::default() };
        let bones = self.add_marker(entity.pose.point, entity.audience, marker);
        self.agenda.add(self.now.after(self.catalog.tuning.bones_time), Task::Remove(bones));
    }

    /// The dead player on this map that an entity is, or is the corpse of.
    pub(crate) fn dead_player_behind(&self, key: Key) -> Option<Key> {
        let whose = self.entities.all[key].marker().and_then(|marker| self.players.find(marker.character?));
        whose.or(Some(key)).filter(|&key| self.entities.player(key).is_some() && !self.is_alive(key))
    }

    /// It would rise where the caster stands.
    pub(crate) fn offer_resurrection(&mut self, caster: Key, target: Key, percent: f32) -> bool {
        let Some(key) = self.dead_player_behind(target).filter(|_| self.entities.all.contains_key(caster)) else {
            return false;
        };
        let offer = Offer { place: self.location_of(caster), percent, until: self.now + OFFER_LASTS };
        self.entities.player_mut(key).0.offer = Some(Box::new(offer));
        self.send_death_status(key, self.name_of(caster).clone());
        true
    }

    pub(super) fn try_to_revive(&mut self, key: Key, way: ReviveWay) -> Result<(), Refusal> {
        let (is_alive, here, graveyard) = (self.is_alive(key), self.location_of(key), self.graveyard(key));
        let (tuning, now, (player, _)) = (&self.catalog.tuning, self.now, self.entities.player_mut(key));
        let state = &player.character.state;
        let wait = now.until(GameTime::from_millis(state.died_ms).after(tuning.revive_delay));
        let is_near = |it: Location| {
            (it.map, it.instance) == (here.map, here.instance)
                && it.point.distance(here.point) <= tuning.revive_distance
        };
        let (place, percent) = match (way, state.corpse) {
            _ if is_alive => return Err(Refusal::not_allowed("you are alive")),
            (ReviveWay::Unspecified, _) => return Err(Refusal::new(Reason::Invalid, "say which way")),
            (ReviveWay::Offer, _) => {
                let offer = player.offer.take().filter(|offer| now < offer.until);
                offer
                    .map(|it| (Some(it.place.into()), it.percent))
                    .ok_or_else(|| Refusal::not_allowed("no resurrection is on offer"))?
            }
            (_, None) => return Err(Refusal::not_allowed("release your spirit first")),
            _ if !wait.is_zero() => {
                return Err(Refusal::new(Reason::NotReady, format!("you can revive in {:.1} s", wait.as_secs_f32())));
            }
            (ReviveWay::Corpse, Some(corpse)) if is_near(corpse) => (None, tuning.revive_health),
            (ReviveWay::Corpse, _) => return Err(Refusal::new(Reason::OutOfReach, "your corpse is too far away")),
            (ReviveWay::Graveyard, _) => (graveyard.or(player.character.bind.map(Into::into)), tuning.revive_health),
        };
        self.revive(key, percent);
        place.into_iter().for_each(|place| self.teleport(key, place));
        Ok(())
    }

    /// For a player that is dead.
    pub(crate) fn revive(&mut self, key: Key, percent: f32) {
        let (player, _) = self.entities.player_mut(key);
        (player.is_ghost, player.offer, player.character.state.corpse) = (false, None, None);
        let (unit, share) = (self.unit(key), |most: u32| (most as f32 * percent / 100.0) as u32);
        let (health, power) = (share(unit.max_health()).max(1), share(unit.resting_power()));
        self.set_health(key, health);
        self.set_power(key, power);
        self.lay_corpse(key);
        self.life_changed(key);
        self.map_hook(Hook::OnPlayerRevive, || vec![key.into()]);
    }
}
