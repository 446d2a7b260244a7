//! What a kill is worth, and levels. A gain is saved first, and takes effect when that is confirmed.

use crate::entities::{Aspect, Key};
use crate::scripts::{Argument, Hook};
use crate::{CharacterId, CreatureTemplate, GroupId, Map, MapKind, Output, Rank};
use gridrealm_proto::ExperienceGained;
use gridrealm_proto::server_message::Kind;

impl Map {
    fn kill_worth(&self, player_level: u32, level: u32, template: &CreatureTemplate) -> u32 {
        let (row, tuning) = (self.catalog.level(player_level), &self.catalog.tuning);
        let (base, zero) = (f64::from(row.kill_experience), f64::from(row.zero_difference));
        let above = f64::from(level) - f64::from(player_level);
        let worth = if above >= 0.0 {
            let bonus = above.min(tuning.experience_levels_above.into()) * f64::from(tuning.experience_per_level_above);
            (base * (100.0 + bonus) / 100.0).round()
        } else {
            (base * (zero + above) / zero).floor()
        };
        let percent = match (template.rank, &self.layout.kind) {
            (Rank::Normal | Rank::Rare, _) => 100.0,
            (_, MapKind::Dungeon { .. }) => tuning.experience_dungeon_elite,
            _ => tuning.experience_elite,
        };
        (worth as f32 * percent / 100.0 * template.modifiers.experience * self.rules.kill_experience_rate) as u32
    }

    /// Among the living in range of whoever hit it first, and of that one's group as it was.
    pub(crate) fn share_experience(&mut self, victim: Key, (first, group): (CharacterId, Option<GroupId>)) {
        let Some(template) = self.entities.creature(victim).map(|it| it.spawn.template.clone()) else { return };
        let mut members = self.players.members(group).to_vec();
        members.extend(self.players.find(first).filter(|key| !members.contains(key)));
        let (point, phases, reach) =
            (self.point(victim), self.source(victim).phases, self.rules.group_experience_distance);
        members.retain(|&key| self.is_exposed(key, phases) && self.point(key).distance(point) <= reach);

        let (level, tuning) = (self.unit(victim).level, &self.catalog.tuning);
        let levels: Vec<_> = members.iter().map(|&key| self.unit(key).level).collect();
        let is_grey_to = |player_level: &u32| level <= self.catalog.level(*player_level).grey_level;
        let Some(highest) = levels.iter().copied().filter(|it| !is_grey_to(it)).max() else { return };
        let percent = match members.len() {
            ..3 => 100.0,
            3 => tuning.experience_group_of_3,
            4 => tuning.experience_group_of_4,
            _ => tuning.experience_group_of_5,
        };
        let whole = self.kill_worth(highest, level, &template) as f32 * percent / 100.0;
        let (sum, is_grey_to_any) = (levels.iter().sum::<u32>() as f32, levels.iter().any(is_grey_to));
        for (key, level) in members.into_iter().zip(levels).filter(|&(_, level)| level <= highest && whole > 0.0) {
            let share = (whole * level as f32 / sum) as u32;
            self.earn_experience(key, if is_grey_to_any { share / 2 + 1 } else { share });
        }
    }

    pub(crate) fn earn_experience(&mut self, key: Key, amount: u32) {
        let is_at_the_top = self.unit(key).level >= self.rules.max_level;
        let character = &mut self.entities.player_mut(key).0.character;
        let amount = amount.min(u32::MAX - character.experience);
        if amount > 0 && !is_at_the_top {
            character.experience += amount;
            character.unconfirmed_experience += amount;
            self.outputs.push(Output::Earned(character.id, character.epoch, amount));
            self.save_soon(key);
        }
    }

    pub(crate) fn confirm_experience(&mut self, key: Key, amount: u32) {
        let character = &mut self.entities.player_mut(key).0.character;
        let amount = amount.min(character.unconfirmed_experience);
        character.unconfirmed_experience -= amount;
        self.visibility.send(key, Kind::ExperienceGained(ExperienceGained { amount }));
        self.take_due_levels(key);
        self.send_sheet(key);
    }

    /// Also on entering, since what was stored may not have been confirmed.
    pub(crate) fn take_due_levels(&mut self, key: Key) {
        let before = self.unit(key).level;
        let (mut level, character) = (before, &mut self.entities.player_mut(key).0.character);
        while level < self.rules.max_level
            && let needed = self.catalog.level(level).experience
            && character.experience - character.unconfirmed_experience >= needed
        {
            (level, character.experience) = (level + 1, character.experience - needed);
        }
        if level != before {
            self.set_level(key, level);
        }
    }

    pub(crate) fn set_level(&mut self, key: Key, level: u32) {
        for unit in self.minions(key).into_iter().chain([key]) {
            self.unit_mut(unit).level = level;
            self.visibility.changed(unit, Aspect::Standing);
            self.refresh_unit(unit);
            if let Some(power) = self.living(unit).map(|it| it.power.max(it.resting_power())) {
                self.set_health(unit, u32::MAX);
                self.set_power(unit, power);
            }
        }
        self.send_sheet(key);
        self.save_soon(key);
        self.map_hook(Hook::OnPlayerLevel, || vec![key.into(), Argument::integer(level)]);
    }
}
