//! Checking each move that a client reports.

mod budget;
mod falling;
mod forced;
mod guidance;

pub(crate) use budget::Budget;
pub(crate) use falling::Footing;

use crate::Map;
use crate::entities::{Key, Pose};
use glam::{Vec2, Vec3};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Move, Reason, Refusal, Relocated, RelocationCause};
use gridrealm_spatial::coords::{MAX_COORDINATE, in_bounds};
use std::f32::consts::TAU;

/// A move of less, in yards, is only a turn.
const STILL: f32 = 0.01;

pub(crate) fn normalise_facing(facing: f32) -> f32 {
    if (0.0..TAU).contains(&facing) { facing } else { facing.rem_euclid(TAU) }
}

impl Map {
    pub(crate) fn handle_move(&mut self, key: Key, step: &Move) {
        let (player, &mut from) = self.entities.player_mut(key);
        if step.epoch != player.move_epoch {
            return;
        }
        match self.check_move(key, step) {
            Ok(to) => {
                self.moves.accepted += 1;
                self.take_step(key, from.point, to);
            }
            Err(cause) => {
                self.moves.corrected += 1;
                // Put back in mid-air, one could hang there for as long as one's moves are refused.
                if !self.bring_down_if_airborne(key, cause) {
                    self.tell_position(key, cause);
                }
            }
        }
    }

    fn take_step(&mut self, key: Key, from: Vec3, to: Pose) {
        if let Some(&portal) = self.layout.portals.entered(Some(from), to.point).first() {
            return self.teleport(key, self.layout.portals.all[portal].1);
        }
        self.set_pose(key, to);
        self.visibility.stepped(key, to);
        if from.distance_squared(to.point) > STILL * STILL {
            self.interrupt_for_moving(key);
        }
        self.note_whereabouts(key, false);
        self.step_on_traps(key, from, to.point);
        self.layout
            .triggers
            .entered(Some(from), to.point)
            .into_iter()
            .for_each(|index| self.set_off_trigger(key, index));
    }

    pub(crate) fn interrupt_for_moving(&mut self, key: Key) {
        if self.unit(key).cast.is_some() || self.entities.player(key).is_some_and(|it| it.far_sight.is_some()) {
            self.interrupt(key, Refusal::new(Reason::Interrupted, "you moved"));
        }
    }

    fn check_move(&mut self, key: Key, step: &Move) -> Result<Pose, RelocationCause> {
        let (player, &mut Pose { point: from, .. }) = self.entities.player_mut(key);
        let spot = Vec2::new(step.x, step.y);
        if !in_bounds(spot) || !step.facing.is_finite() || !step.z.is_none_or(|z| z.abs() < MAX_COORDINATE / 2.0) {
            return Err(RelocationCause::OutOfBounds);
        }
        if player.is_held {
            let is_turning = spot.distance(from.truncate()) <= STILL;
            return is_turning
                .then(|| Pose { point: from, facing: normalise_facing(step.facing) })
                .ok_or(RelocationCause::Held);
        }
        let z = step.z.filter(|_| self.ground.terrain().is_some());
        // A jump's rise is free, and so is any way down.
        let climb = z.filter(|_| player.footing.climbs_by_effort()).map_or(0.0, |z| (z - from.z).max(0.0));
        // Before the way is examined, which takes time in proportion to its length.
        if !player.budget.spend(
            (spot - from.truncate()).extend(climb).length(),
            self.now,
            self.rules.max_lag.as_secs_f32(),
        ) {
            return Err(RelocationCause::TooFast);
        }
        let point = match z {
            Some(z) => self.move_through_space(key, spot.extend(z))?,
            None => {
                let point = self.ground.walk(from, spot, &mut player.course).ok_or(RelocationCause::Blocked)?;
                player.footing.step(point, &player.course, self.now);
                point
            }
        };
        Ok(Pose { point, facing: normalise_facing(step.facing) })
    }

    /// Moves a player without a walk, and tells its client.
    pub(crate) fn put(&mut self, key: Key, pose: Pose, cause: RelocationCause) {
        let (player, &mut from) = self.entities.player_mut(key);
        if cause == RelocationCause::Teleport {
            player.course = Default::default();
        } else {
            // One who is brought down onto a cliff has gained no foothold by it.
            self.ground.set_foot(player.footing.base, pose.point, &mut player.course);
        }
        player.footing.step(pose.point, &player.course, self.now);
        self.set_pose(key, pose);
        self.visibility.jumped(key, pose);
        self.tell_position(key, cause);
        self.note_whereabouts(key, false);
        self.set_off_triggers_at(key, Some(from.point));
    }

    /// For one who has been put where it is: those that it was not in before.
    pub(crate) fn set_off_triggers_at(&mut self, key: Key, before: Option<Vec3>) {
        let earlier = before.map(|point| self.layout.triggers.entered(None, point)).unwrap_or_default();
        let now = self.layout.triggers.entered(None, self.point(key));
        now.into_iter().filter(|index| !earlier.contains(index)).for_each(|index| self.set_off_trigger(key, index));
    }

    /// Puts the client where the server has it. The moves that it has already sent become stale.
    fn tell_position(&mut self, key: Key, cause: RelocationCause) {
        let (player, pose) = self.entities.player_mut(key);
        let move_epoch = player.next_move_epoch();
        let relocated = Relocated { position: Some((*pose).into()), move_epoch, cause: cause.into() };
        self.visibility.send(key, Kind::Relocated(relocated));
    }
}
