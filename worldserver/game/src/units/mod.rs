//! What players and creatures share. Each unit has one timer, for whatever of its affairs is due first, so one with
//! nothing to do costs nothing.

mod relations;
mod stats;
mod vitals;

use crate::combat::Obstacle;
use crate::entities::Key;
use crate::spells::{ActiveAura, Cast};
use crate::{FactionId, GameTime, Map, SpellId, Stat, Stats};
use gridrealm_proto::{Reason, Refusal};

#[derive(Default)]
pub(crate) struct Unit {
    pub level: u32,
    pub faction: FactionId,
    /// 0 is dead.
    pub health: u32,
    pub power: u32,
    /// With its auras counted in, as are the three flags.
    pub stats: Stats,
    pub is_stunned: bool,
    pub is_rooted: bool,
    pub is_stealthed: bool,
    pub reach: f32,
    /// Without its auras, so that being slowed does not make it hit harder.
    pub weapon_seconds: f32,
    pub auras: Vec<ActiveAura>,
    /// Whom it swings at, and when it next can.
    pub victim: Option<Key>,
    pub swing_at: GameTime,
    /// Why its last try at a swing failed.
    pub pause: Option<Obstacle>,
    pub cast: Option<Box<Cast>>,
    /// When the global cooldown ends.
    pub ready_at: GameTime,
    pub cooldowns: Vec<(SpellId, GameTime)>,
    pub combat_until: Option<GameTime>,
    /// At least the creatures that have it on their threat lists.
    pub hunters: Vec<Key>,
    regenerate_at: Option<GameTime>,
    /// A creature's next thought.
    pub think_at: Option<GameTime>,
    pub wake_at: Option<GameTime>,
}

impl Unit {
    pub fn new(level: u32, faction: FactionId, reach: f32, stats: Stats) -> Box<Self> {
        let mut unit = Box::new(Self {
            level,
            faction,
            reach,
            stats,
            weapon_seconds: stats[Stat::AttackTime] / 1e3,
            ..Self::default()
        });
        (unit.health, unit.power) = (unit.max_health(), unit.resting_power());
        unit
    }

    pub fn is_dead(&self) -> bool {
        self.health == 0
    }

    pub fn is_in_combat(&self) -> bool {
        self.combat_until.is_some()
    }

    pub fn is_held(&self) -> bool {
        self.is_stunned || self.is_rooted
    }

    pub fn max_health(&self) -> u32 {
        self.stats[Stat::MaxHealth] as u32
    }

    pub fn max_power(&self) -> u32 {
        self.stats[Stat::MaxPower] as u32
    }

    /// Power that drains, such as rage, comes to rest at nothing.
    pub fn resting_power(&self) -> u32 {
        if self.stats[Stat::PowerRegen] < 0.0 { 0 } else { self.max_power() }
    }

    pub fn health_percent(&self) -> f32 {
        100.0 * self.health as f32 / self.max_health() as f32
    }

    pub fn check_able(&self) -> Result<(), Refusal> {
        match (self.is_dead(), self.is_stunned) {
            (true, _) => Err(Refusal::new(Reason::Unable, "you are dead")),
            (_, true) => Err(Refusal::new(Reason::Unable, "you are stunned")),
            _ => Ok(()),
        }
    }

    fn next_due(&self) -> Option<GameTime> {
        let (swing, cast) = (self.victim.map(|_| self.swing_at), self.cast.as_ref().map(|cast| cast.due));
        let own = [swing, cast, self.combat_until, self.regenerate_at, self.think_at];
        own.into_iter().chain(self.auras.iter().map(ActiveAura::next_due)).flatten().min()
    }
}

impl Map {
    /// For a key that is known to be a unit's.
    pub(crate) fn unit(&self, key: Key) -> &Unit {
        self.entities.all[key].unit.as_ref().expect("the key is a unit's")
    }

    pub(crate) fn unit_mut(&mut self, key: Key) -> &mut Unit {
        self.entities.all[key].unit.as_mut().expect("the key is a unit's")
    }

    /// For any key, however old.
    pub(crate) fn living(&self, key: Key) -> Option<&Unit> {
        self.entities.all.get(key)?.unit.as_deref().filter(|unit| !unit.is_dead())
    }

    pub(crate) fn is_alive(&self, key: Key) -> bool {
        self.living(key).is_some()
    }

    /// To be called after giving a unit something to do sooner than it had.
    pub(crate) fn reschedule(&mut self, key: Key) {
        let unit = self.unit_mut(key);
        let due = unit.next_due();
        let earlier = std::mem::replace(&mut unit.wake_at, due);
        if earlier != due {
            earlier.map(|at| self.unit_timers.remove(&(at, key)));
            self.unit_timers.extend(due.map(|at| (at, key)));
        }
    }

    /// Each unit has at most one turn a tick.
    pub(crate) fn update_units(&mut self) {
        let due: Vec<_> = self.unit_timers.iter().take_while(|(at, _)| *at <= self.now).map(|&(_, key)| key).collect();
        for key in due {
            self.update_auras(key);
            self.update_cast(key);
            let now = self.now;
            if self.unit_mut(key).think_at.take_if(|at| *at <= now).is_some() {
                self.think(key);
            }
            self.update_swing(key);
            self.update_vitals(key);
            self.reschedule(key);
        }
    }
}
