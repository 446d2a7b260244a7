//! Who is whose enemy, and who can perceive whom.

use crate::entities::{Key, Role};
use crate::players::{EYE_HEIGHT, Player};
use crate::visibility::Audience;
use crate::{Map, Pvp, Stance};
use glam::Vec3;

/// Of a creature in stealth. Nobody is in it.
const NO_CIRCLE: u64 = u64::MAX;

impl Player {
    fn circle(&self) -> u64 {
        self.group.map_or((self.character.id + 1) << 1, |group| group << 1 | 1)
    }
}

impl Map {
    /// A pet's owner, or else the entity itself.
    pub(crate) fn master(&self, key: Key) -> Key {
        let owner = self.entities.creature(key).and_then(|creature| creature.owner);
        owner.filter(|&owner| self.entities.all.contains_key(owner)).unwrap_or(key)
    }

    pub(crate) fn is_played(&self, key: Key) -> bool {
        self.entities.player(self.master(key)).is_some()
    }

    pub(crate) fn stance(&self, ours: Key, theirs: Key) -> Stance {
        let (ours, theirs) = (&self.entities.all[self.master(ours)], &self.entities.all[self.master(theirs)]);
        let Some((a, b)) = ours.unit.as_ref().zip(theirs.unit.as_ref()) else {
            // A trap is set for players.
            return if theirs.player().is_some() { Stance::Hostile } else { Stance::Friendly };
        };
        let by_faction = || self.catalog.stance(a.faction, b.faction);
        let are_foes = match (&ours.role, &theirs.role, &self.battle) {
            _ if ours.id == theirs.id => false,
            (Role::Player(a), Role::Player(b), Some(battle)) => a.team + b.team == 3 && battle.winner.is_none(),
            (Role::Player(a), Role::Player(b), None) => match a.pvp.min(b.pvp) {
                _ if a.group.is_some() && a.group == b.group => false,
                Pvp::None => false,
                Pvp::Factions => by_faction() != Stance::Friendly,
                Pvp::All => true,
            },
            _ => return by_faction(),
        };
        if are_foes { Stance::Hostile } else { Stance::Friendly }
    }

    /// Whether an area spell of one harms the other. Creatures spare creatures that they have no quarrel with.
    pub(crate) fn is_foe(&self, ours: Key, theirs: Key) -> bool {
        match self.stance(ours, theirs) {
            Stance::Neutral => self.is_played(ours) || self.is_played(theirs),
            stance => stance == Stance::Hostile,
        }
    }

    /// Whether one is alive and within reach of what happens in those phases, seen or not.
    pub(crate) fn is_exposed(&self, key: Key, phases: u32) -> bool {
        let audience = self.entities.all.get(key).map(|entity| entity.audience).unwrap_or_default();
        audience.phases & phases != 0 && audience.gm_level == 0 && self.is_alive(key)
    }

    /// At any distance. `target` may be an old key.
    pub(crate) fn perceives(&self, key: Key, target: Key) -> bool {
        let master = self.entities.player(self.master(key));
        let (gm_level, circle) = master.map_or((0, 0), |player| (player.gm_level, player.circle()));
        let eye = Audience { phases: self.entities.all[key].audience.phases, gm_level, circle };
        key == target || self.entities.all.get(target).is_some_and(|target| eye.sees(target.audience))
    }

    pub(crate) fn can_attack(&self, key: Key, target: Key) -> bool {
        self.is_alive(target) && self.perceives(key, target) && self.stance(key, target) != Stance::Friendly
    }

    /// Between two pairs of feet.
    pub(crate) fn has_sight(&self, from: Vec3, to: Vec3) -> bool {
        self.ground.sees(from + Vec3::Z * EYE_HEIGHT, to + Vec3::Z * EYE_HEIGHT)
    }

    /// After any change to who may see a unit, or to what a player may see.
    pub(crate) fn refresh_sight(&mut self, key: Key) {
        let (entity, unit) = (&self.entities.all[key], self.unit(key));
        let Some(player) = entity.player() else {
            if self.master(key) == key {
                let circle = if unit.is_stealthed { NO_CIRCLE } else { 0 };
                self.set_audience(key, Audience { circle, ..entity.audience });
            }
            return;
        };
        let by_auras = unit.auras.iter().fold(0, |phases, it| phases | it.aura.phases);
        let audience = Audience {
            phases: [by_auras, player.character.phases].into_iter().find(|&phases| phases != 0).unwrap_or(1),
            gm_level: if player.character.hidden { player.gm_level } else { 0 },
            circle: if unit.is_stealthed { player.circle() } else { 0 },
        };
        if audience != entity.audience {
            for shown in self.minions(key).into_iter().chain([key]) {
                self.set_audience(shown, audience);
            }
            self.party_of(key).into_iter().for_each(|member| self.visibility.set_eye(member, self.eye(member)));
        }
    }

    /// It has a circle only while someone in that is hiding, so that most players' views stay alike and are built once.
    pub(crate) fn eye(&self, key: Key) -> Audience {
        let circles = self.party_of(key).into_iter().map(|member| self.entities.all[member].audience.circle);
        let gm_level = self.entities.player(key).map_or(0, |player| player.gm_level);
        Audience { phases: self.entities.all[key].audience.phases, gm_level, circle: circles.max().unwrap_or(0) }
    }
}
