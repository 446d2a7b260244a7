//! What belongs to one map and to none of its grids.

use super::{ScriptName, SpawnId, Spell};
use crate::Destination;
use glam::{Vec2, Vec3};
use gridrealm_spatial::bounds::nearest_share;
use gridrealm_spatial::{Quadtree, Rect};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

/// A circle with a height takes those this many yards over or under it.
const HALF_HEIGHT: f32 = 2.5;

#[derive(Default)]
pub struct Layout {
    pub name: String,
    pub kind: MapKind,
    pub pvp: Pvp,
    /// By the name of a zone or area.
    pub zone_pvp: BTreeMap<String, Pvp>,
    pub portals: Circles<Destination>,
    pub triggers: Circles<Trigger>,
    pub graveyards: Vec<Graveyard>,
    /// Where the spawns flagged active are; their grids load at once.
    pub active_spawns: Vec<Vec2>,
    pub pools: BTreeMap<u32, Pool>,
    pub groups: BTreeMap<u32, SpawnGroup>,
    pub script: ScriptName,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum MapKind {
    #[default]
    Open,
    Dungeon {
        max_players: usize,
        resets_after: Option<Duration>,
    },
    Battleground(BattleRules),
}

#[derive(Clone, Debug, PartialEq)]
pub struct BattleRules {
    pub team_size: RangeInclusive<usize>,
    pub score_limit: u32,
    pub kill_score: u32,
    pub duration: Duration,
}

/// Strictest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Pvp {
    #[default]
    None,
    Factions,
    All,
}

pub struct Graveyard {
    pub place: Destination,
    /// In a battleground the team that starts there, and elsewhere a faction. 0 is for all.
    pub side: u32,
}

pub struct Trigger {
    pub id: u32,
    pub spell: Option<Arc<Spell>>,
    pub scene: u32,
    pub script: ScriptName,
}

pub struct Pool {
    pub limit: usize,
    pub members: Vec<SpawnId>,
}

pub struct SpawnGroup {
    pub condition: Condition,
    /// Its respawn delays shrink with the players in the zone.
    pub is_dynamic: bool,
}

pub enum Condition {
    Always,
    /// A saved variable of the map is in this range.
    Variable(String, RangeInclusive<i64>),
    /// From the first hour of the day up to the second, in UTC.
    Hours(u64, u64),
    Players(RangeInclusive<i64>),
    Dead(SpawnId),
    Alive(SpawnId),
}

#[derive(Clone, Copy, Debug)]
pub struct Circle {
    pub centre: Vec2,
    /// Without it, at any height.
    pub z: Option<f32>,
    pub radius: f32,
}

impl Circle {
    pub(crate) fn rect(&self) -> Rect {
        Rect::around(self.centre, self.radius)
    }

    fn holds(&self, point: Vec3) -> bool {
        point.truncate().distance(self.centre) <= self.radius
            && self.z.is_none_or(|z| (point.z - z).abs() <= HALF_HEIGHT)
    }

    pub(crate) fn is_touched(&self, from: Vec3, to: Vec3) -> bool {
        self.holds(to) || self.holds(from.lerp(to, nearest_share(from.truncate(), to.truncate(), self.centre)))
    }
}

pub struct Circles<T> {
    pub all: Vec<(Circle, T)>,
    tree: Quadtree<usize>,
}

impl<T> Default for Circles<T> {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl<T> Circles<T> {
    pub fn new(all: Vec<(Circle, T)>) -> Self {
        Self { tree: all.iter().map(|(circle, _)| circle.rect()).zip(0..).collect(), all }
    }

    /// The indices, in order, of those that a step enters from outside. With no `from`, of those that `to` is in.
    pub(crate) fn entered(&self, from: Option<Vec3>, to: Vec3) -> Vec<usize> {
        let (mut found, start) = (Vec::new(), from.unwrap_or(to));
        self.tree.overlapping(Rect::of([start.truncate(), to.truncate()]), |index| {
            let circle = &self.all[index].0;
            found.extend(
                (!from.is_some_and(|from| circle.holds(from)) && circle.is_touched(start, to)).then_some(index),
            );
        });
        found.sort_unstable();
        found
    }
}
