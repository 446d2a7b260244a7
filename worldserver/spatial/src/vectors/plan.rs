//! A vector map as it is drawn and stored.

use glam::Vec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FloorPlan {
    /// One may stand inside any of them, and their sides are walls.
    pub outlines: Vec<Vec<Vec2>>,
    pub shapes: Vec<Shape>,
    /// To the next floor up.
    pub stairs: Vec<Flight>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shape {
    pub form: Form,
    /// It stops moves and not sight.
    pub is_low: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Form {
    /// Thin walls from point to point.
    Line(Vec<Vec2>),
    /// A closed outline and all inside it.
    Solid(Vec<Vec2>),
    Circle(Vec2, f32),
}

/// A rectangle that rises from the middle of one side to the middle of the opposite one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Flight {
    pub foot: Vec2,
    pub head: Vec2,
    pub width: f32,
}

impl Flight {
    /// 0 at the foot and 1 at the head.
    pub(super) fn progress(&self, spot: Vec2) -> f32 {
        (spot - self.foot).dot(self.head - self.foot) / self.foot.distance_squared(self.head)
    }

    pub(super) fn is_in_lane(&self, spot: Vec2) -> bool {
        (self.head - self.foot).normalize().perp_dot(spot - self.foot).abs() <= self.width / 2.0
    }

    pub(super) fn covers(&self, spot: Vec2) -> bool {
        (0.0..=1.0).contains(&self.progress(spot)) && self.is_in_lane(spot)
    }

    /// The two at the foot, then the two at the head, going round.
    pub fn corners(&self) -> [Vec2; 4] {
        let aside = (self.head - self.foot).normalize().perp() * self.width / 2.0;
        [self.foot - aside, self.foot + aside, self.head + aside, self.head - aside]
    }
}
