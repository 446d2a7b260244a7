//! Movement that is not the mover's own: charges, knock-backs, and being held or slowed.

use super::{Budget, normalise_facing};
use crate::entities::{Key, Pose};
use crate::{Map, Stat};
use glam::{Vec2, Vec3};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{RelocationCause, SpeedChanged};
use gridrealm_spatial::Course;

/// In yards.
const STRIDE: f32 = 0.5;
const LONGEST_PUSH: f32 = 100.0;
/// A charge or a pull stops this far short.
const GAP: f32 = 1.5;

impl Map {
    /// As far towards a spot as one could walk in a straight line, so it always ends where one can stand.
    pub(crate) fn slide(&self, from: Vec3, to: Vec2) -> Vec3 {
        let (start, mut course) = (self.ground.land(from.truncate(), Some(from.z)).unwrap_or(from), Course::default());
        let stride = |&here: &Vec3| self.ground.walk(here, here.truncate().move_towards(to, STRIDE), &mut course);
        let strides = (from.truncate().distance(to) / STRIDE).ceil() as usize;
        let way: Vec<_> = std::iter::successors(Some(start), stride).take(strides.saturating_add(1)).collect();
        // A walk may lead down a cliff, or a step up one, but nobody is left on its face.
        way.into_iter().rfind(|&point| !self.ground.is_steep(point)).unwrap_or(start)
    }

    pub(crate) fn end_of_charge(&self, key: Key, target: Key) -> Vec3 {
        let from = self.point(key);
        self.slide(from, self.point(target).truncate().move_towards(from.truncate(), GAP))
    }

    /// Away from a point, or with negative `yards` towards it.
    pub(crate) fn end_of_push(&self, key: Key, from: Vec3, yards: f32) -> Vec3 {
        let Pose { point, facing } = self.pose(key);
        let offset = (point - from).truncate();
        let yards = yards.clamp(-(offset.length() - GAP).clamp(0.0, LONGEST_PUSH), LONGEST_PUSH);
        self.slide(point, point.truncate() + offset.normalize_or(-Vec2::from_angle(facing)) * yards)
    }

    /// For a unit that is alive.
    pub(crate) fn force_move(&mut self, key: Key, point: Vec3) {
        let pose = Pose { point, facing: normalise_facing(self.pose(key).facing) };
        self.interrupt_for_moving(key);
        match self.entities.player(key) {
            Some(_) => self.put(key, pose, RelocationCause::Forced),
            None => self.put_creature(key, pose),
        }
    }

    /// Brings a player's speed, and whether it is held, into line with its auras and its life.
    pub(crate) fn refresh_pace(&mut self, key: Key) {
        let (unit, now) = (self.unit(key), self.now);
        let (percent, is_dead, is_bound) = (unit.stats[Stat::Speed], unit.is_dead(), unit.is_held());
        let (player, &mut pose) = self.entities.player_mut(key);
        let (speed, held) = (player.base_speed * percent / 100.0, is_bound || (is_dead && !player.is_ghost));
        let was_held = std::mem::replace(&mut player.is_held, held);
        if (speed, held) == (player.budget.speed(), was_held) {
            return;
        }
        player.budget.set_speed(speed, now, now + self.rules.max_lag);
        if was_held && !held {
            // Time spent held is no stall, and earns nothing.
            player.budget = Budget::new(speed, now);
        }
        self.visibility.send(key, Kind::SpeedChanged(SpeedChanged { speed, held }));
        // This makes the moves that are already on their way stale, so an honest player is not corrected for them.
        if held && !was_held && !self.bring_down_if_airborne(key, RelocationCause::Forced) {
            self.put(key, pose, RelocationCause::Forced);
        }
    }
}
