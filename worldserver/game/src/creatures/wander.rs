//! Wandering. A walk is sent once, and the map looks at it again only where it bends, leaves an area or may run into
//! something.

use super::Activity;
use crate::entities::{Key, Pose};
use crate::movement::normalise_facing;
use crate::{GameTime, Map};
use glam::{Vec3, Vec3Swizzles};
use gridrealm_spatial::{Bounds, Surface};
use std::sync::Arc;
use std::time::Duration;

const REST_MILLIS: std::ops::Range<u64> = 2000..10_000;
/// How far ahead a walker looks for an impact, in yards.
const LOOK_AHEAD: f32 = 8.0;
/// One that is this many seconds from an impact stops.
const REACTION: f32 = 0.2;

#[derive(Clone)]
pub(crate) struct Walk {
    /// At least two, and no two in a row over the same spot.
    points: Arc<[Vec3]>,
    pub speed: f32,
    started: GameTime,
    /// It gets no further than this many yards, however late its timer is.
    limit: f32,
}

/// Where a walk has got to.
#[derive(Clone, Copy)]
struct Progress {
    point: Vec3,
    /// The index of the point that it is heading for. Past the end once it has arrived.
    next: usize,
}

fn heading(from: Vec3, to: Vec3) -> f32 {
    normalise_facing((to - from).xy().to_angle())
}

impl Walk {
    fn yards(&self, now: GameTime) -> f32 {
        (now.seconds_since(self.started) * self.speed).min(self.limit)
    }

    fn progress(&self, now: GameTime) -> Progress {
        let mut yards = self.yards(now);
        for (next, leg) in (1..).zip(self.points.windows(2)) {
            let length = leg[0].xy().distance(leg[1].xy());
            if yards < length {
                return Progress { point: leg[0].lerp(leg[1], yards / length), next };
            }
            yards -= length;
        }
        Progress { point: self.points[self.points.len() - 1], next: self.points.len() }
    }

    pub fn pose_at(&self, now: GameTime) -> Pose {
        self.pose_of(self.progress(now))
    }

    fn pose_of(&self, Progress { point, next }: Progress) -> Pose {
        let leg = next.min(self.points.len() - 1);
        Pose { point, facing: heading(self.points[leg - 1], self.points[leg]) }
    }

    /// The points still to come, each with the facing on the way to it.
    pub fn ahead(&self, now: GameTime) -> impl Iterator<Item = Pose> {
        self.points[self.progress(now).next - 1..]
            .windows(2)
            .map(|leg| Pose { point: leg[1], facing: heading(leg[0], leg[1]) })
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
        let Some(creature) = entity.creature() else { return };
        let Some(mut path) =
            self.ground.wander(entity.pose.point, creature.home, creature.spawn.wander_distance, &mut self.rng)
        else {
            return self.rest(key);
        };
        self.ground.drape(&mut path);
        let walk = Walk {
            points: path.points.into(),
            speed: creature.spawn.template.walk_speed,
            started: self.now,
            limit: f32::MAX,
        };
        self.start_activity(key, Activity::Walking(walk.clone()));
        self.continue_walk(key, walk);
    }

    pub(super) fn continue_walk(&mut self, key: Key, mut walk: Walk) {
        let progress @ Progress { point, next } = walk.progress(self.now);
        let pose = walk.pose_of(progress);
        self.set_pose(key, pose);
        self.visibility.followed_path(key, pose);
        let Some(&to) = walk.points.get(next) else {
            self.set_activity(key, Activity::Standing);
            return self.rest(key);
        };
        let leg_seconds = point.xy().distance(to.xy()) / walk.speed;
        let velocity = (to - point) / leg_seconds.max(f32::MIN_POSITIVE);
        let mut seconds = self.visibility.seconds_in_area(key, velocity.xy()).clamp(0.0, leg_seconds);
        walk.limit = f32::MAX;
        if !self.ground.objects().is_empty() || matches!(self.ground.surface, Surface::Vectors(_)) {
            let horizon = leg_seconds.min(LOOK_AHEAD / walk.speed);
            let impact = self.ground.time_of_impact(point, velocity, horizon);
            if impact >= horizon {
                seconds = seconds.min(horizon);
            } else if impact < REACTION {
                self.start_activity(key, Activity::Standing);
                return self.rest(key);
            } else {
                // What is in the way may yet be gone, so it walks half the distance and looks again.
                seconds = seconds.min(impact / 2.0);
                walk.limit = walk.yards(self.now) + impact * walk.speed;
            }
        }
        self.set_activity(key, Activity::Walking(walk));
        self.set_timer(key, self.now + Duration::from_secs_f32(seconds) + Duration::from_millis(1));
    }

    /// Something solid has come into `bounds`, so the walkers near it look ahead anew.
    pub(crate) fn alert_walkers(&mut self, bounds: Bounds) {
        for key in self.maybe_near(bounds, LOOK_AHEAD) {
            if let Some(walk) = self.entities.all[key].creature().and_then(|creature| creature.walk()) {
                self.continue_walk(key, walk.clone());
            }
        }
    }

    /// Changes what it does from where it is now, and tells clients.
    pub(super) fn start_activity(&mut self, key: Key, activity: Activity) {
        let pose = if let Activity::Walking(walk) = &activity {
            walk.pose_at(self.now)
        } else {
            self.entities.all[key].pose_at(self.now)
        };
        self.set_activity(key, activity);
        self.set_pose(key, pose);
        self.visibility.jumped(key, pose);
    }

    fn set_activity(&mut self, key: Key, activity: Activity) {
        if let Some(creature) = self.entities.creature_mut(key) {
            (creature.activity, creature.wake_at) = (activity, None);
        }
    }
}
