//! Creatures: made with their grid, run by timers, and costing nothing while nobody is near.

mod dens;
mod evade;
mod fight;
mod idle;
mod notice;
mod pursuit;
mod respawn;
mod summons;
mod switches;
mod threat;
mod walk;

use crate::entities::{Key, Pose, Role};
use crate::scripts::Hook;
use crate::units::Unit;
use crate::visibility::Audience;
use crate::{GameTime, Map, Spawn, SpawnId, Temper};
use dens::Den;
use fight::Fight;
use glam::Vec3;
use gridrealm_spatial::GridCoord;
use pursuit::Pursuit;
use respawn::Respawns;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;
use std::time::Duration;
use switches::Switches;
use walk::Walk;

/// Between the thoughts of one that is fighting, evading or following.
const THOUGHT: Duration = Duration::from_millis(400);

pub(crate) struct Creature {
    pub spawn: Arc<Spawn>,
    /// Where it returns to. For a patrol, that is where its last fight began.
    home: Vec3,
    pub owner: Option<Key>,
    /// Whether it attacks on sight.
    pub is_keen: bool,
    mind: Mind,
    pub walk: Option<Walk>,
    pursuit: Option<Box<Pursuit>>,
    next_waypoint: u32,
    /// When its walk, pause or corpse is next looked at. An entry in the heap for any other time is stale.
    wake_at: Option<GameTime>,
}

enum Mind {
    /// The dead too.
    Idle,
    Fighting(Box<Fight>),
    /// If it is not home by then, it is put there.
    Evading {
        until: GameTime,
    },
}

impl Creature {
    fn is_idle(&self) -> bool {
        matches!(self.mind, Mind::Idle)
    }
}

pub(crate) struct Creatures {
    dens: FxHashMap<SpawnId, Den>,
    by_grid: FxHashMap<GridCoord, Vec<SpawnId>>,
    timers: BinaryHeap<Reverse<(GameTime, Key)>>,
    respawns: Respawns,
    switches: Switches,
    /// The highest level and reach of any so far that attack on sight, which bound how far a player need be looked for.
    keenest: Option<(u32, f32)>,
}

impl Creatures {
    pub fn new(respawns: Vec<(SpawnId, GameTime)>) -> Self {
        Self {
            dens: Default::default(),
            by_grid: Default::default(),
            timers: Default::default(),
            respawns: Respawns::new(respawns),
            switches: Switches::default(),
            keenest: None,
        }
    }

    pub fn bookkeeping(&self) -> usize {
        self.dens.len() + self.by_grid.len() + self.timers.len() + self.respawns.len()
    }
}

impl Map {
    /// A minion takes its owner's level, faction and audience.
    fn add_creature(&mut self, spawn: Arc<Spawn>, pose: Pose, owner: Option<Key>) -> Key {
        let template = &spawn.template;
        let (level, faction, audience) = match owner {
            Some(owner) => (self.unit(owner).level, self.unit(owner).faction, self.entities.all[owner].audience),
            None => {
                (self.rng.u32(template.min_level..=template.max_level), template.faction, Audience::open(spawn.phases))
            }
        };
        let unit = Unit::new(level, faction, template.reach, template.stats_at(level, &self.catalog));
        let creature = Creature {
            spawn,
            home: pose.point,
            owner,
            is_keen: false,
            mind: Mind::Idle,
            walk: None,
            pursuit: None,
            next_waypoint: 0,
            wake_at: None,
        };
        let key = self.add_entity(pose, audience, Role::Creature(creature), Some(unit));
        self.note_keenness(key);
        self.rest(key);
        self.entity_hook(key, Hook::OnSpawn, Vec::new);
        key
    }

    /// For a key that is known to be a creature's.
    fn creature(&self, key: Key) -> &Creature {
        self.entities.creature(key).expect("the key is a creature's")
    }

    fn creature_mut(&mut self, key: Key) -> &mut Creature {
        self.entities.creature_mut(key).expect("the key is a creature's")
    }

    fn think_after(&mut self, key: Key, delay: Duration) {
        self.unit_mut(key).think_at = Some(self.now + delay);
        self.reschedule(key);
    }

    pub(crate) fn think(&mut self, key: Key) {
        let creature = self.creature(key);
        match creature.mind {
            _ if !self.is_alive(key) => {}
            Mind::Fighting(_) => self.fight_on(key),
            Mind::Evading { until } => self.keep_evading(key, until),
            Mind::Idle if creature.owner.is_some() => self.follow_owner(key),
            Mind::Idle if creature.spawn.template.temper == Temper::Guard => self.keep_watch(key),
            Mind::Idle => {}
        }
    }
}
