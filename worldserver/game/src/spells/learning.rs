//! The spells that a player knows: those of its class and level, and those that it was taught.

use crate::entities::Key;
use crate::{Map, SpellId};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Lesson, Reason, Refusal, Train, TrainerList};

impl Map {
    pub(crate) fn spells_of(&self, key: Key) -> impl Iterator<Item = SpellId> {
        let level = self.unit(key).level;
        self.entities.player(key).into_iter().flat_map(move |player| {
            let by_level = self.catalog.class(player.class).spells.iter().filter(move |(_, from)| *from <= level);
            by_level.map(|&(spell, _)| spell).chain(player.character.spells.iter().copied())
        })
    }

    pub(crate) fn knows(&self, key: Key, spell: SpellId) -> bool {
        self.spells_of(key).any(|known| known == spell)
    }

    pub(crate) fn set_taught(&mut self, key: Key, spell: SpellId, is_taught: bool) {
        let spells = &mut self.entities.player_mut(key).0.character.spells;
        if if is_taught { spells.insert(spell) } else { spells.remove(&spell) } {
            self.send_sheet(key);
            self.save_soon(key);
        }
    }

    fn lessons(&self, key: Key, trainer: Key) -> Vec<Lesson> {
        let class = self.entities.player(key).map_or(0, |player| player.class);
        let all = self.entities.creature(trainer).into_iter().flat_map(|it| &it.spawn.template.lessons);
        let open = all.filter(|it| [0, class].contains(&it.class) && !self.knows(key, it.spell));
        open.map(|it| Lesson { spell: it.spell, level: it.level }).collect()
    }

    pub(crate) fn train(&mut self, key: Key, Train { entity, spell }: Train) -> Result<(), Refusal> {
        let trainer = self.in_view(key, entity)?;
        let name = self.name_of(trainer);
        if self.entities.creature(trainer).is_none_or(|it| it.spawn.template.lessons.is_empty()) {
            return Err(Refusal::new(Reason::BadTarget, format!("{name} is no trainer")));
        }
        self.check_can_talk(key, trainer)?;
        match self.lessons(key, trainer).into_iter().find(|lesson| lesson.spell == spell) {
            None if spell == 0 => {}
            None => return Err(Refusal::not_allowed(format!("{name} cannot teach you that"))),
            Some(Lesson { level, .. }) if level > self.unit(key).level => {
                return Err(Refusal::not_allowed(format!("that takes level {level}")));
            }
            Some(_) => self.set_taught(key, spell, true),
        }
        self.visibility.send(key, Kind::TrainerList(TrainerList { lessons: self.lessons(key, trainer) }));
        Ok(())
    }
}
