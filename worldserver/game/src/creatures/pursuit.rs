//! Going after someone who moves: a victim, or an owner.

use crate::entities::Key;
use crate::{GameTime, Map};
use glam::{Vec3, Vec3Swizzles};
use gridrealm_spatial::Outcome;

/// A walk is planned anew once its quarry has moved this many yards.
const DRIFT: f32 = 2.0;
/// It stops this far short, so as not to stand inside its quarry.
const GAP: f32 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Pursuit {
    goal: Vec3,
    has_way: bool,
    /// Where it was at its last thought.
    last_place: Vec3,
    last_progress: GameTime,
}

impl Map {
    /// False once it has been too long without a way, or without getting on.
    pub(super) fn pursue(&mut self, key: Key, quarry: Key, range: f32) -> bool {
        let (here, there, is_walking) = (self.point(key), self.point(quarry), self.creature(key).walk.is_some());
        let distance = here.distance(there);
        if distance <= range && self.has_sight(here, there) {
            self.creature_mut(key).pursuit = None;
            if !is_walking {
                self.turn_creature_to(key, there);
            } else if distance < range - GAP {
                self.stand_still(key);
            }
            return true;
        }
        let fresh = Pursuit { goal: Vec3::MAX, has_way: false, last_place: here, last_progress: self.now };
        let mut pursuit = self.creature(key).pursuit.as_deref().copied().unwrap_or(fresh);
        if pursuit.has_way && pursuit.last_place.distance(here) > 0.05 {
            pursuit.last_progress = self.now;
        }
        pursuit.last_place = here;
        if !is_walking || pursuit.goal.distance(there) > DRIFT {
            (pursuit.goal, pursuit.has_way) = (there, self.run_at(key, there, range));
        }
        **self.creature_mut(key).pursuit.get_or_insert_with(|| Box::new(pursuit)) = pursuit;
        self.now < pursuit.last_progress.after(self.catalog.tuning.unreachable_time)
    }

    /// False if no way leads within `range`. It still goes as near as it can.
    fn run_at(&mut self, key: Key, there: Vec3, range: f32) -> bool {
        let goal = self.ground.land(there.xy(), Some(there.z)).unwrap_or(there);
        let mut path = self.find_way(key, goal);
        let end = path.end();
        let has_way =
            path.outcome == Outcome::OutOfBudget || (end.distance(there) <= range && self.has_sight(end, there));
        if let (true, [.., bend, end]) = (path.is_complete(), &mut path.points[..])
            && bend.xy().distance(end.xy()) > GAP + 0.5
        {
            *end = end.move_towards(*bend, GAP);
        }
        self.set_out(key, path, true);
        has_way
    }
}
