//! Wandering. A walk is sent once, and the map looks at it again only where it leaves an area or ends.

use super::Activity;
use crate::entities::{Key, Pose};
use crate::movement::normalise_facing;
use crate::{GameTime, Map};
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;
use std::time::Duration;

const REST_MILLIS: std::ops::Range<u64> = 2000..10_000;
const TRIES: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct Walk {
    from: Vec3,
    pub to: Vec3,
    pub speed: f32,
    started: GameTime,
}

impl Walk {
    fn seconds(&self) -> f32 {
        self.from.truncate().distance(self.to.truncate()) / self.speed
    }

    pub fn point_at(&self, now: GameTime) -> Vec3 {
        self.from.lerp(self.to, (now.seconds_since(self.started) / self.seconds()).min(1.0))
    }
}

impl Map {
    /// Stands for a while, or until its cell wakes.
    pub(super) fn rest(&mut self, key: Key) {
        let entity = &self.entities.all[key];
        if entity.creature().is_some_and(|it| it.spawn.wander_distance > 0.0) && self.grids.is_awake(entity.cell) {
            let pause = Duration::from_millis(self.rng.u64(REST_MILLIS));
            self.set_timer(key, self.now + pause);
        }
    }

    pub(super) fn start_walk(&mut self, key: Key) {
        let entity = &self.entities.all[key];
        let (Some(creature), from) = (entity.creature(), entity.pose.point) else { return };
        let spawn = &creature.spawn;
        let pick = |_| {
            let spot =
                spawn.home + Vec2::from_angle(self.rng.f32() * TAU) * spawn.wander_distance * self.rng.f32().sqrt();
            let to = spot.extend(self.ground.height(spot)?);
            (spot.distance(from.truncate()) > 0.1 && self.ground.is_passable(from, to)).then_some(to)
        };
        let Some(to) = (0..TRIES).find_map(pick) else { return self.rest(key) };
        let walk = Walk { from, to, speed: spawn.template.walk_speed, started: self.now };
        let pose = Pose { point: from, facing: normalise_facing((to - from).truncate().to_angle()) };
        self.set_activity(key, Activity::Walking(walk));
        self.set_pose(key, pose);
        self.visibility.jumped(key, pose);
        self.continue_walk(key, walk);
    }

    pub(super) fn continue_walk(&mut self, key: Key, walk: Walk) {
        let pose = self.entities.all[key].pose_at(self.now);
        self.set_pose(key, pose);
        self.visibility.followed_path(key, pose);
        let seconds_left = walk.seconds() - self.now.seconds_since(walk.started);
        if seconds_left <= 0.0 {
            self.set_activity(key, Activity::Standing);
            return self.rest(key);
        }
        let velocity = (walk.to - walk.from).truncate() / walk.seconds();
        let seconds = self.visibility.seconds_in_area(key, velocity).clamp(0.0, seconds_left);
        self.set_timer(key, self.now + Duration::from_secs_f32(seconds) + Duration::from_millis(1));
    }

    pub(super) fn set_activity(&mut self, key: Key, activity: Activity) {
        if let Some(creature) = self.entities.creature_mut(key) {
            creature.activity = activity;
        }
    }
}
