//! Walking and running. A walk is sent once, and the map looks at it again only every few yards, and where it bends,
//! leaves an area or may run into something.

use crate::entities::{Key, Pose, STALENESS};
use crate::movement::normalise_facing;
use crate::{GameTime, Map, Stat};
use glam::{Vec3, Vec3Swizzles};
use gridrealm_spatial::{Bounds, Path, Search, Surface};
use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

/// One that is this many seconds from an impact stops.
const REACTION: f32 = 0.2;
/// Past this many in a tick, searches are cut short. Those go on from where they ended.
const FULL_SEARCHES_PER_TICK: u32 = 32;
const FULL_SEARCH: Search = Search { budget: 2048, ..Search::ROUTINE };
const SHORT_SEARCH: Search = Search { budget: 128, ..Search::ROUTINE };
/// One that stands turns once what it faces is outside an arc of this many degrees.
const FACING_ARC: f32 = 90.0;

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
    pub(super) fn set_timer(&mut self, key: Key, at: GameTime) {
        self.creature_mut(key).wake_at = Some(at);
        self.creatures.timers.push(Reverse((at, key)));
    }

    pub(crate) fn update_walks(&mut self) {
        while let Some(key) = self.grids.woken.pop() {
            if self.entities.creature(key).is_some_and(|creature| creature.wake_at.is_none()) {
                self.rest(key);
            }
        }
        while let Some(&Reverse((due, key))) = self.creatures.timers.peek().filter(|timer| timer.0.0 <= self.now) {
            self.creatures.timers.pop();
            let Some(creature) = self.entities.creature_mut(key).filter(|it| it.wake_at == Some(due)) else { continue };
            creature.wake_at = None;
            match (creature.walk.clone(), creature.spawn.id) {
                (Some(walk), _) => self.continue_walk(key, walk),
                (None, _) if self.is_alive(key) => self.stroll(key),
                (None, id) => self.empty_den(id),
            }
        }
    }

    pub(super) fn find_way(&mut self, key: Key, goal: Vec3) -> Path {
        self.this_tick.creature_searches += 1;
        let search =
            if self.this_tick.creature_searches <= FULL_SEARCHES_PER_TICK { FULL_SEARCH } else { SHORT_SEARCH };
        self.ground.path(self.point(key), goal, search)
    }

    /// False if it cannot get any nearer.
    pub(super) fn go_to(&mut self, key: Key, goal: Vec3, runs: bool) -> bool {
        let path = self.find_way(key, goal);
        self.set_out(key, path, runs)
    }

    /// False if the path leads nowhere or it is held.
    pub(super) fn set_out(&mut self, key: Key, mut path: Path, runs: bool) -> bool {
        self.ground.drape(&mut path);
        let (template, unit) = (&self.creature(key).spawn.template, self.unit(key));
        if unit.is_held() || path.legs().map(|(from, to)| from.xy().distance(to.xy())).sum::<f32>() < 0.1 {
            return false;
        }
        let speed = if runs { template.run_speed } else { template.walk_speed } * unit.stats[Stat::Speed] / 100.0;
        let walk = Walk { points: path.points.into(), speed, started: self.now, limit: f32::MAX };
        self.show_at(key, walk.pose_at(self.now));
        self.continue_walk(key, walk);
        self.creature(key).walk.is_some()
    }

    fn continue_walk(&mut self, key: Key, mut walk: Walk) {
        let progress @ Progress { point, next } = walk.progress(self.now);
        let pose = walk.pose_of(progress);
        self.set_pose(key, pose);
        self.visibility.followed_path(key, pose);
        let creature = self.creature_mut(key);
        (creature.walk, creature.wake_at) = (None, None);
        let Some(&to) = walk.points.get(next) else { return self.arrive(key) };
        let leg_seconds = point.xy().distance(to.xy()) / walk.speed;
        let (velocity, horizon) =
            ((to - point) / leg_seconds.max(f32::MIN_POSITIVE), leg_seconds.min(STALENESS / walk.speed));
        let mut seconds = self.visibility.seconds_in_area(key, velocity.xy()).clamp(0.0, horizon);
        walk.limit = f32::MAX;
        if !self.ground.objects().is_empty() || matches!(self.ground.surface, Surface::Vectors(_)) {
            let impact = self.ground.time_of_impact(point, velocity, horizon);
            if impact < horizon.min(REACTION) {
                return self.put_creature(key, pose);
            } else if impact < horizon {
                // What is in the way may yet be gone, so it walks half the distance and looks again.
                seconds = seconds.min(impact / 2.0);
                walk.limit = walk.yards(self.now) + impact * walk.speed;
            }
        }
        self.creature_mut(key).walk = Some(walk);
        self.set_timer(key, self.now + Duration::from_secs_f32(seconds) + Duration::from_millis(1));
    }

    /// Something solid has come into `bounds`, so the walkers near it look ahead anew.
    pub(crate) fn alert_walkers(&mut self, bounds: Bounds) {
        for key in self.maybe_near(bounds, STALENESS) {
            if let Some(walk) = self.entities.creature(key).and_then(|creature| creature.walk.clone()) {
                self.continue_walk(key, walk);
            }
        }
    }

    fn show_at(&mut self, key: Key, pose: Pose) {
        self.set_pose(key, pose);
        self.visibility.jumped(key, pose);
    }

    /// Ends its walk or its pause.
    pub(super) fn stand_still(&mut self, key: Key) {
        let pose = self.pose(key);
        let creature = self.creature_mut(key);
        creature.wake_at = None;
        if creature.walk.take().is_some() {
            self.show_at(key, pose);
        }
    }

    /// The same for one that is then to go on with what it was doing.
    pub(crate) fn halt(&mut self, key: Key) {
        if self.is_alive(key) {
            self.stand_still(key);
            self.rest(key);
        }
    }

    pub(crate) fn put_creature(&mut self, key: Key, pose: Pose) {
        self.stand_still(key);
        self.show_at(key, pose);
        self.rest(key);
    }

    /// Does nothing for a player, or for one that is walking.
    pub(crate) fn turn_creature_to(&mut self, key: Key, point: Vec3) {
        let pose = self.pose(key);
        if self.entities.creature(key).is_some_and(|it| it.walk.is_none()) && !pose.faces(point, FACING_ARC) {
            self.show_at(key, Pose { facing: heading(pose.point, point), ..pose });
        }
    }
}
