//! When a player is saved, and what of it.

use super::{CharacterState, Location};
use crate::entities::Key;
use crate::{GameTime, Map, Output};

impl Map {
    pub(super) fn location_of(&self, key: Key) -> Location {
        let facing = self.entities.all[key].pose.facing;
        Location { map: self.id, instance: self.instance, point: self.resting_place(key), facing }
    }

    pub(super) fn save(&mut self, key: Key) {
        let (location, unit, pet, now) = (self.location_of(key), self.unit(key), self.save_pet(key), self.now);
        let (level, health, power) = (unit.level, Some(unit.health), Some(unit.power));
        let cooldowns =
            unit.cooldowns.iter().filter(|(_, end)| *end > now).map(|&(spell, end)| (spell, end.millis())).collect();
        let auras = unit.auras.iter().map(|aura| aura.save(now)).collect();
        let character = &mut self.entities.player_mut(key).0.character;
        (character.location, character.level) = (Some(location), level);
        character.state = CharacterState { health, power, cooldowns, auras, pet, ..character.state };
        self.outputs.push(Output::SaveCharacter(character.clone()));
    }

    /// At the end of this tick, however often it is asked for.
    pub(crate) fn save_soon(&mut self, key: Key) {
        self.schedule_save(key, self.now);
    }

    pub(crate) fn save_all(&mut self) {
        self.players.keys().into_iter().for_each(|key| self.save(key));
    }

    pub(crate) fn queue_saves(&mut self) {
        while let Some(&(_, key)) = self.players.saves.first().filter(|(due, _)| *due <= self.now) {
            self.schedule_save(key, self.now + self.rules.save_interval);
            self.save(key);
        }
        if std::mem::take(&mut self.variables_changed) {
            self.outputs.push(Output::SaveVariables(self.variables.clone()));
        }
    }

    pub(super) fn schedule_save(&mut self, key: Key, at: GameTime) {
        let earlier = std::mem::replace(&mut self.entities.player_mut(key).0.save_at, at);
        self.players.saves.remove(&(earlier, key));
        self.players.saves.insert((at, key));
    }
}
