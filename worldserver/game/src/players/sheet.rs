//! What only the player is told: its character sheet, and the rules of the place where it is.

use crate::entities::Key;
use crate::{Map, Pvp, Stat, millis};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{self as proto, AreaChanged, KnownSpell, Sheet};
use std::collections::BTreeSet;
use strum::IntoEnumIterator;

impl Map {
    pub(crate) fn send_sheet(&mut self, key: Key) {
        let Some(character) = self.entities.player(key).map(|player| &player.character) else { return };
        let unit = self.unit(key);
        let spells: BTreeSet<_> = self.spells_of(key).filter(|id| self.catalog.spells.contains_key(id)).collect();
        let known = |spell| KnownSpell { spell, ready_in_ms: millis(self.now.until(self.cooldown_end(key, spell))) };
        let stats = Stat::iter().filter(|&stat| unit.stats[stat] != 0.0);
        let sheet = Sheet {
            experience: character.experience - character.unconfirmed_experience,
            next_level: if unit.level < self.rules.max_level { self.catalog.level(unit.level).experience } else { 0 },
            power: unit.power,
            stats: stats.map(|stat| (<&str>::from(stat).into(), unit.stats[stat])).collect(),
            spells: spells.into_iter().map(known).collect(),
        };
        self.visibility.send(key, Kind::Sheet(sheet));
    }

    /// Tells the client if they have changed. `afresh` is for when it, or the map, knows nothing of them.
    pub(crate) fn note_whereabouts(&mut self, key: Key, afresh: bool) {
        let (regions, (player, pose)) = (&self.ground.regions, self.entities.player_mut(key));
        let here = regions.whereabouts(pose.point);
        let before = std::mem::replace(&mut player.whereabouts, here);
        if before == here && !afresh {
            return;
        }
        self.players.by_zone.entry(before.zone).and_modify(|count| *count -= 1);
        *self.players.by_zone.entry(here.zone).or_default() += 1;
        let (zone, area) = (regions.name(here.zone), regions.name(here.area));
        let pvp = [area, zone].iter().find_map(|name| self.layout.zone_pvp.get(&name.to_lowercase()));
        let was = std::mem::replace(&mut player.pvp, pvp.copied().unwrap_or(self.layout.pvp));
        let pvp = match player.pvp {
            Pvp::None => proto::Pvp::Unspecified,
            Pvp::Factions => proto::Pvp::Factions,
            Pvp::All => proto::Pvp::All,
        };
        let changed = AreaChanged { zone: zone.into(), area: area.into(), pvp: pvp.into() };
        if changed != AreaChanged::default() || before != here || was != player.pvp {
            self.visibility.send(key, Kind::AreaChanged(changed));
        }
    }
}
