//! The GM commands that act on a unit.

use crate::combat::Blow;
use crate::entities::Key;
use crate::{Map, Stat, UnitOrder};
use std::fmt::Write;

impl Map {
    pub(super) fn obey_on_unit(&mut self, gm: Key, key: Key, order: UnitOrder) -> Result<String, String> {
        use UnitOrder::*;
        let (name, catalog) = (self.name_of(key).clone(), self.catalog.clone());
        let spell = |id| catalog.spells.get(&id).ok_or(format!("There is no spell {id}. Try `lookup spell`."));
        let aura = |id| catalog.auras.get(&id).ok_or(format!("There is no aura {id}. Try `lookup aura`."));
        match order {
            Inspect => return Ok(self.inspect(key)),
            Revive | AddLevels(_) | SetPhases(_) | Learn(_) | Unlearn(_) | PlayScene(_)
                if self.entities.player(key).is_none() =>
            {
                return Err(format!("{name} is not a player."));
            }
            Revive if self.is_alive(key) => return Err(format!("{name} is alive.")),
            Revive => self.revive(key, 100.0),
            AddLevels(levels) => {
                self.set_level(key, self.unit(key).level.saturating_add_signed(levels).clamp(1, self.rules.max_level))
            }
            SetPhases(phases) => self.set_phases(key, phases),
            Learn(id) => self.set_taught(key, spell(id)?.id, true),
            Unlearn(id) => self.set_taught(key, id, false),
            PlayScene(scene) => {
                self.play_scene(key, scene).then_some(()).ok_or(format!("There is no scene {scene}."))?
            }
            Cast(id) => self.cast_at_once(gm, spell(id)?.clone(), self.aim_at(key)),
            ClearCooldowns => {
                self.unit_mut(key).cooldowns.clear();
                self.send_sheet(key);
            }
            _ if !self.is_alive(key) => return Err(format!("{name} is dead.")),
            Damage(amount) => self.harm(&self.source(gm), key, Blow::plain(amount as f32)),
            SetHealth(health) => self.set_health(key, health.max(1)),
            SetPower(power) => self.set_power(key, power),
            AddAura(id) => self.add_aura(key, aura(id)?, &self.source(gm), 0),
            RemoveAura(id) => self
                .remove_auras(key, |it| it.aura.id == id)
                .then_some(())
                .ok_or(format!("{name} has no aura {id}."))?,
        }
        Ok(format!("Done. {}", self.summary(key)))
    }

    pub(crate) fn set_phases(&mut self, player: Key, phases: u32) {
        self.entities.player_mut(player).0.character.phases = phases;
        self.refresh_sight(player);
        self.save_soon(player);
    }

    fn summary(&self, key: Key) -> String {
        let (unit, name) = (self.unit(key), self.name_of(key));
        format!(
            "{name}: level {}, health {}/{}, power {}/{}.",
            unit.level,
            unit.health,
            unit.max_health(),
            unit.power,
            unit.max_power()
        )
    }

    fn inspect(&self, key: Key) -> String {
        let (entity, unit, mut text) = (&self.entities.all[key], self.unit(key), self.summary(key));
        let _ = write!(
            text,
            "\nFaction {}, phases {}, armor {}",
            unit.faction,
            entity.audience.phases,
            unit.stats[Stat::Armor]
        );
        text.extend(entity.creature().map(|it| format!("; entry {}, guid {}", entity.entry(), it.spawn.id)));
        text.extend(entity.script().map(|script| format!("; script {script}")));
        text.extend(self.is_evading(key).then_some("; evading"));
        text.extend(unit.auras.iter().map(|it| format!("\nAura {} ({}) x {}", it.aura.name, it.aura.id, it.stacks)));
        let threats = self.threats(key).into_iter().take(10);
        text.extend(threats.map(|(enemy, threat)| format!("\nThreat: {} {threat:.0}", self.name_of(enemy))));
        text
    }
}
