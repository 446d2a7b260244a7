//! What a creature does when it is left alone: stand, wander or patrol.

use super::THOUGHT;
use crate::entities::Key;
use crate::scripts::{Argument, Hook};
use crate::{Map, Temper};
use glam::Vec3;
use std::time::Duration;

const REST_MILLIS: std::ops::Range<u64> = 2000..10_000;
/// A patrol that ends its walk within this many yards of its waypoint has reached it.
const NEAR_ENOUGH: f32 = 1.5;
/// Before a patrol that was held up, or found no way, goes on.
const RETRY: Duration = Duration::from_secs(1);

impl Map {
    /// An idle one stands for a while, or until its cell wakes.
    pub(super) fn rest(&mut self, key: Key) {
        let (creature, is_awake) = (self.creature(key), self.grids.is_awake(self.entities.all[key].cell));
        if !creature.is_idle() || !self.is_alive(key) {
            return;
        } else if creature.owner.is_some() {
            return self.think_after(key, THOUGHT);
        }
        let (patrols, wanders) = (creature.spawn.patrol.is_some(), creature.spawn.wander_distance > 0.0);
        if is_awake && creature.spawn.template.temper == Temper::Guard && self.unit(key).think_at.is_none() {
            self.think_after(key, THOUGHT);
        }
        if is_awake && (patrols || wanders) {
            let pause = if patrols { RETRY } else { Duration::from_millis(self.rng.u64(REST_MILLIS)) };
            self.set_timer(key, self.now + pause);
        }
    }

    fn waypoint(&self, key: Key) -> Option<(Vec3, bool, Duration)> {
        let creature = self.creature(key);
        let waypoint = &creature.spawn.patrol.as_ref()?[creature.next_waypoint as usize];
        let z = waypoint.z.unwrap_or(self.entities.all[key].pose.point.z);
        let point = self.ground.land(waypoint.spot, waypoint.z).unwrap_or(waypoint.spot.extend(z));
        Some((point, waypoint.runs, waypoint.pause))
    }

    fn pass_waypoint(&mut self, key: Key) {
        let creature = self.creature_mut(key);
        creature.next_waypoint =
            (creature.next_waypoint + 1) % creature.spawn.patrol.as_ref().map_or(1, |it| it.len() as u32);
    }

    /// Its pause is over.
    pub(super) fn stroll(&mut self, key: Key) {
        let (here, waypoint) = (self.point(key), self.waypoint(key));
        let creature = self.entities.creature(key).expect("the key is a creature's");
        let has_set_out = match waypoint {
            Some((point, ..)) if here.distance(point) <= NEAR_ENOUGH => return self.arrive(key),
            Some((point, runs, _)) => self.go_to(key, point, runs),
            None => {
                let path = self.ground.wander(here, creature.home, creature.spawn.wander_distance, &mut self.rng);
                path.is_some_and(|path| self.set_out(key, path, false))
            }
        };
        if !has_set_out {
            // A waypoint with no way to it is left out of this round.
            self.pass_waypoint(key);
            self.rest(key);
        }
    }

    /// Its walk has come to its end.
    pub(super) fn arrive(&mut self, key: Key) {
        let is_free = self.creature(key).is_idle() && self.grids.is_awake(self.entities.all[key].cell);
        match self.waypoint(key).filter(|(point, ..)| is_free && self.point(key).distance(*point) <= NEAR_ENOUGH) {
            Some((_, _, pause)) => {
                let number = self.creature(key).next_waypoint + 1;
                self.entity_hook(key, Hook::OnWaypoint, || vec![Argument::integer(number)]);
                self.pass_waypoint(key);
                self.set_timer(key, self.now + pause.max(Duration::from_millis(1)));
            }
            None => self.rest(key),
        }
    }

    /// For a script: it makes that its home, and goes there if it is idle.
    pub(crate) fn move_home(&mut self, key: Key, point: Vec3, runs: bool) -> bool {
        self.creature_mut(key).home = point;
        self.is_alive(key) && self.creature(key).is_idle() && self.go_to(key, point, runs)
    }
}
