//! Moves in a straight line, with no regard to what is in the way: running, jumping, swimming and flying.

use crate::walk::STEP;
use crate::{Client, Error, Result};
use gridrealm_proto::{GRAVITY, JUMP_SPEED, Position};

impl Client {
    /// Goes straight to a point: along the floor, or with `z` through water or the air.
    pub fn go_straight(&mut self, x: f32, y: f32, z: Option<f32>) -> Result<()> {
        let (from, speed) = (self.settled_position()?, self.in_world()?.speed);
        let length = (x - from.x).hypot(y - from.y).hypot(z.map_or(0.0, |z| z - from.z));
        self.follow_curve(length / speed, |share| {
            let between = |from: f32, to: f32| if share < 1.0 { from + (to - from) * share } else { to };
            (between(from.x, x), between(from.y, y), z.map(|z| between(from.z, z)))
        })
    }

    /// Jumps towards a spot, and lands there or as near as a jump carries. The server finds the floor.
    pub fn jump(&mut self, x: f32, y: f32) -> Result<()> {
        let (from, player, seconds) = (self.settled_position()?, self.in_world()?, 2.0 * JUMP_SPEED / GRAVITY);
        let reach = (player.speed * seconds / player.distance_to(x, y)).min(1.0);
        self.follow_curve(seconds, |share| {
            let (time, between) = (share * seconds, |from: f32, to: f32| from + (to - from) * reach * share);
            (
                between(from.x, x),
                between(from.y, y),
                (share < 1.0).then_some(from.z + time * (JUMP_SPEED - GRAVITY * time / 2.0)),
            )
        })
    }

    /// Where the server has the player, once all that was sent has taken effect.
    pub fn settled_position(&mut self) -> Result<Position> {
        let Position { x, y, .. } = self.in_world()?.position;
        self.path(x, y, None)?;
        // The frame of that tick may come just after the answer.
        self.run_for(STEP)?;
        let entity = self.in_world()?.entity;
        let seen = self.view.get(entity).map(|own| own.position.z);
        let position = &mut self.in_world()?.position;
        position.z = seen.unwrap_or(position.z);
        Ok(*position)
    }

    fn follow_curve(&mut self, seconds: f32, point_at: impl Fn(f32) -> (f32, f32, Option<f32>)) -> Result<()> {
        if !(0.0..3600.0).contains(&seconds) {
            return Err(Error::Impossible("that is too far".into()));
        }
        let (steps, before) = ((seconds / STEP.as_secs_f32()).ceil().max(1.0), self.in_world()?.clone());
        for step in 1..=steps as u32 {
            if self.in_world()?.move_epoch == before.move_epoch {
                let (x, y, z) = point_at(step as f32 / steps);
                self.move_to(x, y, z)?;
                self.run_for(STEP)?;
            }
        }
        self.settled_position()?;
        match self.in_world()?.corrections > before.corrections {
            true => Err(Error::Impossible("the server refused that move".into())),
            false => Ok(()),
        }
    }
}
