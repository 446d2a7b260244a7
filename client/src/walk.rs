//! Walking to a point at the allowed speed, along the path that the server gives.

use crate::{Client, Error, Player, Result};
use gridrealm_proto::{PathOutcome, Position};
use std::time::{Duration, Instant};

pub(crate) const STEP: Duration = Duration::from_millis(100);
/// Keeps a path of many short legs under the server's limit on moves.
const SHORTEST_STEP: Duration = Duration::from_millis(20);
/// A walk is given up after this many corrections, or paths that bring it no nearer.
const MAX_SETBACKS: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Walking,
    Arrived,
    /// By a portal or a command, before arriving.
    Teleported,
}

pub struct Walk {
    goal: (f32, f32, Option<f32>),
    /// Last first.
    route: Vec<Position>,
    /// Whether the route ends at the goal.
    is_complete: bool,
    /// The player as of the last step. A teleport that was still on its way before the first does not end the walk.
    before: Option<Player>,
    setbacks: u32,
    /// The least distance to the goal at which a route was asked for.
    nearest: f32,
}

impl Walk {
    /// `z` picks a storey.
    pub fn new(client: &mut Client, x: f32, y: f32, z: Option<f32>) -> Result<Self> {
        if !(x.abs() < 1e5 && y.abs() < 1e5) {
            return Err(Error::Impossible(format!("{x}, {y} is not on the map")));
        }
        client.in_world()?;
        Ok(Self {
            goal: (x, y, z),
            route: Vec::new(),
            is_complete: false,
            before: None,
            setbacks: 0,
            nearest: f32::MAX,
        })
    }

    /// Takes about a tenth of a second.
    pub fn step(&mut self, client: &mut Client) -> Result<Progress> {
        let (started, (x, y, z)) = (Instant::now(), self.goal);
        // At the goal too, because the answer shows that the last step was taken.
        let found = self.route.is_empty().then(|| client.path(x, y, z)).transpose()?;
        let player = client.in_world()?.clone();
        let before = self.before.replace(player.clone()).unwrap_or_else(|| player.clone());
        if player.held {
            return Err(Error::Impossible("you cannot move".into()));
        } else if player.corrections > before.corrections {
            (self.route, self.is_complete, self.setbacks) = (Vec::new(), false, self.setbacks + 1);
        } else if player.move_epoch != before.move_epoch {
            return client.wait_for_view().map(|()| Progress::Teleported);
        } else if found.is_some() && self.is_complete {
            return client.run_for(STEP.saturating_sub(started.elapsed())).map(|()| Progress::Arrived);
        } else if let Some(found) = found {
            let distance = player.distance_to(x, y);
            self.setbacks += u32::from(distance >= self.nearest);
            let end = found.points.last().copied().unwrap_or(player.position);
            if found.outcome() == PathOutcome::Unreachable {
                return Err(Error::Impossible(format!(
                    "found no way to {x}, {y}: the nearest that one gets is {:.1}, {:.1}",
                    end.x, end.y
                )));
            } else if self.setbacks > MAX_SETBACKS {
                return Err(Error::Impossible(format!("got stuck on the way to {x}, {y}")));
            }
            (self.is_complete, self.nearest) = (found.outcome() == PathOutcome::Complete, self.nearest.min(distance));
            self.route = found.points.into_iter().rev().collect();
        }
        let pause = self.advance(client, &player)?;
        client.run_for(pause.saturating_sub(started.elapsed())).map(|()| Progress::Walking)
    }

    /// Takes one step, which ends at any bend so as not to cut across a wall. Gives the time that it is worth.
    fn advance(&mut self, client: &mut Client, player: &Player) -> Result<Duration> {
        let Some(&to) = self.route.last() else { return Ok(STEP) };
        let (from, length, stride) =
            (player.position, player.distance_to(to.x, to.y), player.speed * STEP.as_secs_f32());
        let between = |from: f32, to: f32| if length <= stride { to } else { from + (to - from) * stride / length };
        client.step_to(between(from.x, to.x), between(from.y, to.y))?;
        client.in_world()?.position.z = between(from.z, to.z);
        self.route.pop_if(|_| length <= stride);
        Ok(STEP.mul_f32(length.min(stride) / stride).max(SHORTEST_STEP))
    }
}

impl Client {
    pub fn walk_to(&mut self, x: f32, y: f32) -> Result<Progress> {
        self.walk_to_storey(x, y, None)
    }

    pub fn walk_to_storey(&mut self, x: f32, y: f32, z: Option<f32>) -> Result<Progress> {
        let mut walk = Walk::new(self, x, y, z)?;
        loop {
            match walk.step(self)? {
                Progress::Walking => {}
                end => return Ok(end),
            }
        }
    }
}
