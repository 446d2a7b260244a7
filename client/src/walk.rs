//! Walking to a point at the allowed speed, round what is in the way.

use crate::route::Chart;
use crate::{Client, Error, Player, Result};
use std::time::{Duration, Instant};

const STEP: Duration = Duration::from_millis(100);
/// A new patch of ground is asked for this many yards from the last one's centre.
const PATCH_REACH: f32 = 10.0;
/// Keeps a fast walker under the server's limit on ground requests.
const PATCH_INTERVAL: Duration = Duration::from_millis(300);
/// A walk that gets no nearer for this many steps is given up.
const MAX_DETOUR_STEPS: u32 = 300;
const MAX_CORRECTIONS: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Walking,
    Arrived,
    /// By a portal or a command, before arriving.
    Teleported,
}

pub struct Walk {
    goal: (f32, f32),
    chart: Chart,
    /// Last first.
    route: Vec<(f32, f32)>,
    last_patch: Option<((f32, f32), Instant)>,
    /// The player as of the last step.
    before: Player,
    corrections: u32,
    /// The least distance to the goal so far, and the steps since.
    nearest: (f32, u32),
}

impl Walk {
    pub fn new(client: &mut Client, x: f32, y: f32) -> Result<Self> {
        if !(x.abs() < 1e5 && y.abs() < 1e5) {
            return Err(Error::Impossible(format!("{x}, {y} is not on the map")));
        }
        client.run_for(Duration::ZERO)?;
        let before = client.in_world()?.clone();
        Ok(Self {
            goal: (x, y),
            chart: Chart::default(),
            route: Vec::new(),
            last_patch: None,
            before,
            corrections: 0,
            nearest: (f32::MAX, 0),
        })
    }

    /// Takes about a tenth of a second.
    pub fn step(&mut self, client: &mut Client) -> Result<Progress> {
        let (started, player) = (Instant::now(), client.in_world()?.clone());
        let is_there = player.distance_to(self.goal.0, self.goal.1) < 1e-3;
        let needs_patch = is_there || self.last_patch.is_none_or(|((x, y), _)| player.distance_to(x, y) > PATCH_REACH);
        if needs_patch && self.last_patch.is_some_and(|(_, at)| at.elapsed() < PATCH_INTERVAL) {
            return client.run_for(STEP).map(|()| Progress::Walking);
        }
        // At the goal too, because its answer shows that the last step was taken.
        let saw_obstacle = needs_patch && self.chart.learn(&client.ground()?);
        let player = client.in_world()?.clone();
        let here = (player.position.x, player.position.y);
        if needs_patch {
            self.last_patch = Some((here, started));
        }
        let before = std::mem::replace(&mut self.before, player.clone());
        let was_corrected = player.corrections > before.corrections;
        self.corrections += u32::from(was_corrected);
        if !was_corrected && player.move_epoch != before.move_epoch {
            return client.wait_for_view().map(|()| Progress::Teleported);
        }
        if is_there && !was_corrected {
            return Ok(Progress::Arrived);
        }
        let distance = player.distance_to(self.goal.0, self.goal.1);
        self.nearest = if distance < self.nearest.0 { (distance, 0) } else { (self.nearest.0, self.nearest.1 + 1) };
        let is_hopeless = self.corrections >= MAX_CORRECTIONS || self.nearest.1 >= MAX_DETOUR_STEPS;
        if is_hopeless || saw_obstacle || was_corrected || self.route.is_empty() {
            let route = self.chart.route(here, self.goal).filter(|_| !is_hopeless);
            self.route =
                route.ok_or_else(|| Error::Impossible(format!("found no way to {}, {}", self.goal.0, self.goal.1)))?;
        }
        let (x, y) = self.advance(here, (player.speed * STEP.as_secs_f32()).min(PATCH_REACH / 2.0));
        client.step_to(x, y)?;
        client.run_for(STEP.saturating_sub(started.elapsed())).map(|()| Progress::Walking)
    }

    /// Goes `yards` along the route. A step longer than a tile ends at a bend, so as not to cut across a wall.
    fn advance(&mut self, (mut x, mut y): (f32, f32), mut yards: f32) -> (f32, f32) {
        let stops_at_bends = yards > 1.0;
        while let Some(&(to_x, to_y)) = self.route.last() {
            let length = (to_x - x).hypot(to_y - y);
            if length > yards {
                return (x + (to_x - x) * yards / length, y + (to_y - y) * yards / length);
            }
            self.route.pop();
            let goes_straight_on =
                self.route.last().is_some_and(|next| (next.0 - to_x, next.1 - to_y) == (to_x - x, to_y - y));
            (x, y, yards) = (to_x, to_y, yards - length);
            if stops_at_bends && !goes_straight_on {
                break;
            }
        }
        (x, y)
    }
}

impl Client {
    pub fn walk_to(&mut self, x: f32, y: f32) -> Result<Progress> {
        let mut walk = Walk::new(self, x, y)?;
        loop {
            match walk.step(self)? {
                Progress::Walking => {}
                end => return Ok(end),
            }
        }
    }
}
