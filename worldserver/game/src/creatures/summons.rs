//! Creatures with no spawn row. A player's are its minions, and one of those may be its pet, which is saved with it.

use super::THOUGHT;
use crate::agenda::Task;
use crate::entities::{Aspect, Key, Pose};
use crate::{FactionId, Map, SavedPet, Spawn, Temper};
use glam::{Vec2, Vec3};
use gridrealm_proto::{PetAction, PetCommand, Reason, Refusal};
use gridrealm_spatial::GridCoord;
use std::sync::Arc;
use std::time::Duration;

/// Of one player, its pet aside.
const MAX_MINIONS: usize = 10;
/// On one map, beside those of its players.
const MAX_SUMMONS: usize = 2000;
/// In yards: a minion follows from the first, and is put beside its owner from the second.
const HEEL: f32 = 4.0;
const LOST: f32 = 60.0;

impl Map {
    /// Nothing is left behind if there is no such template, no ground, or no room for more.
    pub(crate) fn summon(
        &mut self,
        entry: u32,
        spot: Vec2,
        z: Option<f32>,
        phases: u32,
        owner: Option<Key>,
    ) -> Result<Key, String> {
        let template =
            self.catalog.creatures.get(&entry).ok_or_else(|| format!("there is no creature {entry}"))?.clone();
        let point =
            self.ground.land(spot, z).filter(|&point| self.ground.walk(point, spot, &mut Default::default()).is_some());
        // Only a grid that is loaded would ever take it away again.
        let point = point.filter(|_| self.grids.is_loaded(GridCoord::of(spot)));
        let point = point.ok_or_else(|| format!("one cannot stand at {}, {}", spot.x, spot.y))?;
        if owner.is_none() && self.entities.summons.len() >= MAX_SUMMONS + self.players.count() * (MAX_MINIONS + 1) {
            return Err("the map has too many summoned creatures".into());
        }
        let spawn = Arc::new(Spawn { phases, ..Spawn::at(template, spot) });
        let key = self.add_creature(spawn, Pose { point, facing: 0.0 }, owner);
        self.entities.summons.insert(key);
        if let Some(owner) = owner {
            self.entities.player_mut(owner).0.minions = self.minions(owner).into_iter().chain([key]).collect();
        }
        Ok(key)
    }

    fn beside(&mut self, point: Vec3) -> Vec3 {
        let offset = Vec2::from_angle(self.rng.f32() * std::f32::consts::TAU) * HEEL / 2.0;
        self.slide(point, point.truncate() + offset)
    }

    /// A creature's summons take its side and join its fight.
    pub(crate) fn summon_by_spell(&mut self, caster: Key, entry: u32, point: Vec3, lasts: Duration) {
        let Some(phases) = self.entities.all.get(caster).map(|entity| entity.audience.phases) else { return };
        let owner = Some(self.master(caster)).filter(|&master| self.entities.player(master).is_some());
        let pet = owner.and_then(|owner| self.pet(owner));
        let others: Vec<_> = owner.into_iter().flat_map(|it| self.minions(it)).filter(|&it| Some(it) != pet).collect();
        let point = self.beside(point);
        if others.len() < MAX_MINIONS
            && let Ok(key) = self.summon(entry, point.truncate(), Some(point.z), phases, owner)
        {
            self.agenda.add(self.now + lasts, Task::Remove(key));
            if let Some(unit) = self.living(caster) {
                let (faction, enemy) = (unit.faction, unit.victim.or(self.top_threat(caster)));
                self.set_faction(key, faction);
                enemy.into_iter().for_each(|enemy| self.add_threat(key, enemy, 0.0));
            }
        }
    }

    pub(crate) fn set_faction(&mut self, key: Key, faction: FactionId) {
        self.unit_mut(key).faction = faction;
        self.visibility.changed(key, Aspect::Standing);
        match self.entities.player(key) {
            Some(_) => self.entities.player_mut(key).0.character.faction = faction,
            None => self.note_keenness(key),
        }
    }

    /// It replaces any that the player has. Does nothing for anyone else.
    pub(crate) fn summon_pet(&mut self, owner: Key, entry: u32, health: Option<u32>) {
        if self.entities.player(owner).is_none() || !self.is_alive(owner) {
            return;
        }
        let (point, earlier) = (self.beside(self.point(owner)), self.pet(owner));
        let Ok(pet) = self.summon(entry, point.truncate(), Some(point.z), 1, Some(owner)) else { return };
        earlier.into_iter().for_each(|earlier| self.dismiss(earlier));
        self.set_health(pet, health.unwrap_or(u32::MAX).max(1));
        self.entities.player_mut(owner).0.pet = Some(pet);
    }

    pub(crate) fn pet(&self, owner: Key) -> Option<Key> {
        self.entities.player(owner)?.pet.filter(|&pet| self.is_alive(pet))
    }

    pub(crate) fn save_pet(&self, owner: Key) -> Option<SavedPet> {
        self.pet(owner).map(|pet| SavedPet { entry: self.entities.all[pet].entry(), health: self.unit(pet).health })
    }

    /// Their corpses too.
    pub(crate) fn minions(&self, owner: Key) -> Vec<Key> {
        let all = self.entities.player(owner).into_iter().flat_map(|player| &player.minions);
        all.copied().filter(|&key| self.entities.all.contains_key(key)).collect()
    }

    /// Those that are idle go for their owner's enemy.
    pub(crate) fn rally_minions(&mut self, owner: Key, enemy: Key) {
        for key in self.minions(owner) {
            if self.creature(key).is_idle() && self.creature(key).spawn.template.temper != Temper::Passive {
                self.add_threat(key, enemy, 0.0);
            }
        }
    }

    pub(super) fn follow_owner(&mut self, key: Key) {
        self.think_after(key, THOUGHT);
        let owner = self.master(key);
        let there = self.point(owner);
        let is_lost = self.point(key).distance(there) > LOST;
        if is_lost || (!self.unit(key).is_held() && !self.pursue(key, owner, HEEL)) {
            let pose = Pose { point: self.beside(there), ..self.pose(owner) };
            self.creature_mut(key).pursuit = None;
            self.put_creature(key, pose);
        }
    }

    pub(crate) fn command_pet(&mut self, owner: Key, command: PetCommand) -> Result<(), Refusal> {
        let pet = self.pet(owner).ok_or_else(|| Refusal::new(Reason::NotFound, "you have no pet"))?;
        match command.action() {
            PetAction::Attack => {
                let enemy = self.in_view(owner, command.entity)?;
                self.check_enemy(owner, enemy)?;
                self.evade(pet);
                self.taunt(pet, enemy, Duration::MAX);
            }
            PetAction::Follow => self.evade(pet),
            PetAction::Dismiss => {
                self.entities.player_mut(owner).0.pet = None;
                self.dismiss(pet);
            }
            PetAction::Unspecified => {
                return Err(Refusal::new(Reason::Invalid, "a pet can attack, follow or be dismissed"));
            }
        }
        Ok(())
    }
}
