//! Moves that say their height: jumping, falling, swimming and flying.
//!
//! Within a jump of a floor or of water, any height goes. Higher than that, a player must stay under the arc of a jump
//! from its last footing. Lag makes arrival times worthless as a clock, so time in the air is taken from the distance
//! covered, which an honest player cannot have covered sooner.

use crate::entities::{Key, Pose};
use crate::{GameTime, Map};
use glam::{Vec3, Vec3Swizzles};
use gridrealm_proto::{GRAVITY, JUMP_SPEED, RelocationCause};
use gridrealm_spatial::{Course, STEP_HEIGHT};

/// Yards a second.
const TERMINAL_SPEED: f32 = 60.15;
/// A jump rises 1.64 yards. The rest is for clients whose ground differs a little from ours.
const JUMP_HEIGHT: f32 = 2.0;
/// A jump may start this long after the last report from the floor.
const LATE_TAKE_OFF: f32 = 0.15;
/// One who falls this far with nothing below is put back.
const ABYSS: f32 = 50.0;

pub(crate) struct Footing {
    pub can_fly: bool,
    is_swimming: bool,
    /// The last place that had a floor under it.
    safe: Vec3,
    /// The height of what the player could last push off from, and when it left that.
    pub base: f32,
    left_at: GameTime,
    /// Yards covered since. `None` while it has a footing.
    flown: Option<f32>,
}

impl Footing {
    pub fn new(point: Vec3, can_fly: bool, now: GameTime) -> Self {
        Self { can_fly, is_swimming: false, safe: point, base: point.z, left_at: now, flown: None }
    }

    pub fn step(&mut self, point: Vec3, course: &Course, now: GameTime) {
        *self = Self { base: course.foothold(point.z), ..Self::new(point, self.can_fly, now) };
    }

    pub fn climbs_by_effort(&self) -> bool {
        self.can_fly || self.is_swimming
    }

    /// The greatest height after `run` more yards.
    fn ceiling(&self, run: f32, speed: f32, now: GameTime, max_lag: f32) -> f32 {
        let seconds = ((self.flown.unwrap_or(0.0) + run) / speed)
            .max(self.flown.map_or(0.0, |_| now.seconds_since(self.left_at) - max_lag));
        let falling = (seconds - LATE_TAKE_OFF - JUMP_SPEED / GRAVITY).max(0.0);
        let speeding_up = falling.min(TERMINAL_SPEED / GRAVITY);
        self.base + JUMP_HEIGHT - GRAVITY * speeding_up * (falling - speeding_up / 2.0)
    }
}

impl Map {
    pub(super) fn move_through_space(&mut self, key: Key, mut to: Vec3) -> Result<Vec3, RelocationCause> {
        let (ground, (player, &mut Pose { point: from, .. })) = (&self.ground, self.entities.player_mut(key));
        let floor = ground.floor_underfoot(to);
        to.z = to.z.max(floor.unwrap_or(to.z));
        let (footing, run) = (&player.footing, from.xy().distance(to.xy()));
        if floor.is_none() && ground.is_beneath_the_world(to, footing.safe.z - ABYSS) {
            return Err(RelocationCause::OffGround);
        }
        let on_floor = floor.filter(|floor| to.z <= floor + JUMP_HEIGHT);
        let liquid =
            floor.filter(|&floor| to.z > floor + STEP_HEIGHT || footing.is_swimming).and_then(|_| ground.liquid(to));
        let level = liquid.map(|liquid| liquid.level).filter(|level| to.z <= level + JUMP_HEIGHT);
        let base = level.into_iter().chain(on_floor).reduce(f32::max);

        let arc = footing.ceiling(run, player.budget.fastest(self.now), self.now, self.rules.max_lag.as_secs_f32());
        let is_carried = footing.can_fly || (footing.is_swimming && level.is_some());
        let can_reach = is_carried || base.map_or(to.z, |base| base.min(to.z) - STEP_HEIGHT) <= arc;
        if !(can_reach && ground.glide(from, to)) {
            // Over a crest or up a long slope the straight line fails where the feet do not.
            let walked = ground.walk(from, to.xy(), &mut { player.course });
            if !walked
                .is_some_and(|end| (-STEP_HEIGHT..=JUMP_HEIGHT).contains(&(to.z - end.z)) && ground.glide(end, to))
            {
                return Err(if can_reach { RelocationCause::Blocked } else { RelocationCause::OffGround });
            }
        }

        let footing = &mut player.footing;
        let base = on_floor.map_or(base, |floor| {
            ground.set_foot(footing.base, to.with_z(floor), &mut player.course);
            Some(player.course.foothold(floor).max(level.unwrap_or(f32::MIN)))
        });
        footing.safe = floor.map_or(footing.safe, |floor| to.with_z(floor));
        footing.is_swimming = level.is_some_and(|level| to.z < level);
        match (base.or(footing.can_fly.then_some(to.z)), footing.flown) {
            (Some(base), _) => (footing.base, footing.flown) = (base, None),
            (None, Some(flown)) => footing.flown = Some(flown + run),
            (None, None) => {
                (footing.left_at, footing.flown) = (self.now, Some(run));
                self.players.airborne.insert(key);
            }
        }
        Ok(to)
    }

    /// Where the player would come to rest. It is what is saved, so nobody logs in to thin air.
    pub(crate) fn resting_place(&self, key: Key) -> Vec3 {
        let entity = &self.entities.all[key];
        let is_over_nothing =
            self.ground.terrain().is_some() && self.ground.floor_underfoot(entity.pose.point).is_none();
        entity.player().filter(|_| is_over_nothing).map_or(entity.pose.point, |player| player.footing.safe)
    }

    pub(super) fn bring_down_if_airborne(&mut self, key: Key, cause: RelocationCause) -> bool {
        let is_airborne = self.entities.player_mut(key).0.footing.flown.is_some();
        if is_airborne {
            let (above, pose) = (self.resting_place(key), self.entities.all[key].pose);
            let point = self.ground.land(above.xy(), Some(above.z)).unwrap_or(above);
            self.put(key, Pose { point, ..pose }, cause);
        }
        is_airborne
    }

    /// Those who have stopped reporting in mid-air come down too.
    pub(crate) fn apply_gravity(&mut self) {
        for key in std::mem::take(&mut self.players.airborne) {
            let Some((entity, player)) = self.entities.all.get(key).and_then(|it| Some((it, it.player()?))) else {
                continue;
            };
            let ceiling = player.footing.ceiling(0.0, f32::INFINITY, self.now, self.rules.max_lag.as_secs_f32() + 0.5);
            if entity.pose.point.z > ceiling {
                self.bring_down_if_airborne(key, RelocationCause::OffGround);
            } else if player.footing.flown.is_some() {
                self.players.airborne.insert(key);
            }
        }
    }

    /// One who loses it in the air starts to fall.
    pub(crate) fn set_can_fly(&mut self, key: Key, can_fly: bool) {
        let (player, &mut Pose { point, .. }) = self.entities.player_mut(key);
        let is_aloft =
            self.ground.land(point.xy(), Some(point.z)).is_none_or(|rest| (point.z - rest.z).abs() > JUMP_HEIGHT);
        let flown = (is_aloft && !can_fly).then_some(0.0);
        player.footing = Footing { can_fly, base: point.z, left_at: self.now, flown, ..player.footing };
        self.players.airborne.extend(flown.map(|_| key));
    }
}
