//! Checking each move that a client reports.

mod budget;
mod falling;
mod guidance;
mod portals;

pub(crate) use budget::Budget;
pub(crate) use falling::Footing;
pub(crate) use portals::Portals;

use crate::entities::{Key, Pose};
use crate::{Map, Outbox};
use glam::Vec2;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{AreaChanged, Move, Relocated, RelocationCause};
use gridrealm_spatial::coords::{MAX_COORDINATE, in_bounds};
use std::f32::consts::TAU;

pub(crate) fn normalise_facing(facing: f32) -> f32 {
    if (0.0..TAU).contains(&facing) { facing } else { facing.rem_euclid(TAU) }
}

impl Map {
    pub(crate) fn handle_move(&mut self, key: Key, step: &Move, out: &mut Outbox) {
        let (player, &mut from) = self.entities.player_mut(key);
        if step.epoch != player.move_epoch {
            return;
        }
        match self.check_move(key, step) {
            Ok(to) => {
                self.moves.accepted += 1;
                match self.portals.entered(from.point, to.point) {
                    Some(target) => self.teleport(key, target, out),
                    None => {
                        self.set_pose(key, to);
                        self.visibility.stepped(key, to);
                        self.tell_area(key);
                    }
                }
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

    fn check_move(&mut self, key: Key, step: &Move) -> Result<Pose, RelocationCause> {
        let (player, &mut Pose { point: from, .. }) = self.entities.player_mut(key);
        let spot = Vec2::new(step.x, step.y);
        if !in_bounds(spot) || !step.facing.is_finite() || !step.z.is_none_or(|z| z.abs() < MAX_COORDINATE / 2.0) {
            return Err(RelocationCause::OutOfBounds);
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
        let (player, _) = self.entities.player_mut(key);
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
        self.tell_area(key);
    }

    /// Puts the client where the server has it. The moves that it has already sent become stale.
    fn tell_position(&mut self, key: Key, cause: RelocationCause) {
        let (player, pose) = self.entities.player_mut(key);
        let move_epoch = player.next_move_epoch();
        let relocated = Relocated { position: Some((*pose).into()), move_epoch, cause: cause.into() };
        self.visibility.send(key, Kind::Relocated(relocated));
    }

    /// If it has changed.
    pub(crate) fn tell_area(&mut self, key: Key) {
        let (regions, (player, pose)) = (&self.ground.regions, self.entities.player_mut(key));
        let here = regions.whereabouts(pose.point);
        if std::mem::replace(&mut player.whereabouts, here) != here {
            let changed = AreaChanged { zone: regions.name(here.zone).into(), area: regions.name(here.area).into() };
            self.visibility.send(key, Kind::AreaChanged(changed));
        }
    }
}
