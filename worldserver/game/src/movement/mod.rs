//! Checking each move that a client reports.

mod budget;
mod portals;

pub(crate) use budget::Budget;
pub(crate) use portals::Portals;

use crate::entities::{Key, Pose};
use crate::{Map, Outbox};
use glam::Vec2;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{GroundPatch, Move, Relocated, RelocationCause};
use gridrealm_spatial::coords::in_bounds;
use gridrealm_spatial::{Footing, Ground};
use std::f32::consts::TAU;

/// A ground patch reaches this many yards each way.
const PATCH_RADIUS: i32 = 16;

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
                match self.portals.entered(from.point.truncate(), to.point.truncate()) {
                    Some(target) => self.teleport(key, target, out),
                    None => {
                        self.set_pose(key, to);
                        self.visibility.stepped(key, to);
                    }
                }
            }
            Err(cause) => {
                self.moves.corrected += 1;
                self.tell_position(key, cause);
            }
        }
    }

    fn check_move(&mut self, key: Key, step: &Move) -> Result<Pose, RelocationCause> {
        let (player, from) = self.entities.player_mut(key);
        let spot = Vec2::new(step.x, step.y);
        if !in_bounds(spot) || !step.facing.is_finite() || !step.z.is_none_or(f32::is_finite) {
            return Err(RelocationCause::OutOfBounds);
        }
        let point = match self.ground.footing(spot, step.z) {
            Footing::At(z) => spot.extend(z),
            Footing::Off(_) => return Err(RelocationCause::OffGround),
            Footing::None => return Err(RelocationCause::Blocked),
        };
        // Before the way is examined, which takes time in proportion to its length.
        if !player.budget.spend(spot.distance(from.point.truncate()), self.now, self.rules.max_lag.as_secs_f32()) {
            return Err(RelocationCause::TooFast);
        }
        if !self.ground.is_passable(from.point, point) {
            return Err(RelocationCause::Blocked);
        }
        Ok(Pose { point, facing: normalise_facing(step.facing) })
    }

    /// Puts the client where the server has it. The moves that it has already sent become stale.
    pub(crate) fn tell_position(&mut self, key: Key, cause: RelocationCause) {
        let (player, pose) = self.entities.player_mut(key);
        let move_epoch = player.next_move_epoch();
        let relocated = Relocated { position: Some((*pose).into()), move_epoch, cause: cause.into() };
        self.visibility.send(key, Kind::Relocated(relocated));
    }

    pub(crate) fn send_ground(&mut self, key: Key) {
        let corner = self.entities.all[key].pose.point.truncate().round().as_ivec2() - PATCH_RADIUS;
        let side = 2 * PATCH_RADIUS + 1;
        let sample =
            |index| self.ground.height(corner.as_vec2() + Vec2::new((index % side) as f32, (index / side) as f32));
        let samples: Vec<_> = (0..side * side).map(sample).collect();
        let heights = match self.ground {
            Ground::Terrain(_) => samples.iter().map(|height| height.unwrap_or(0.0)).collect(),
            Ground::Tiles(_) => Vec::new(),
        };
        let walkable = samples.iter().map(|height| height.is_some().into()).collect();
        let patch = GroundPatch { x: corner.x, y: corner.y, side: side as u32, walkable, heights };
        self.visibility.send(key, Kind::GroundPatch(patch));
    }
}
