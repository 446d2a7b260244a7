//! Areas are the small squares that changes are filed under, and a view is a round set of them.
//! Their size is a fixed share of the visibility distance R, so one shape serves every map.

use super::audiences::{self, AudienceId, Audiences};
use glam::Vec2;
use gridrealm_spatial::coords::HALF_MAP;

const AREAS_PER_DISTANCE: f32 = 6.0;
/// An entity keeps its area until it is this far outside, in areas, so one that paces an edge does not flicker.
const STICKINESS: f32 = 0.12;
/// How many areas a view reaches from its centre.
pub(super) const REACH: i32 = 7;

/// For each distance from the centre row, how many areas a round shape reaches to either side; -1 for none.
pub(super) type Disc = [i32; REACH as usize + 1];

/// Every area that may hold something within `radius` areas of anything in the centre one.
const fn disc(radius: f32) -> Disc {
    const fn gap(areas: i32) -> f32 {
        (areas as f32 - 1.0 - 2.0 * STICKINESS).max(0.0)
    }
    let (mut half_widths, mut index) = ([-1; _], 0);
    while index < (REACH + 1) * (REACH + 1) {
        let (row, column) = (index / (REACH + 1), index % (REACH + 1));
        if gap(row) * gap(row) + gap(column) * gap(column) <= radius * radius {
            half_widths[row as usize] = column;
        }
        index += 1;
    }
    half_widths
}

/// It holds all within R and nothing beyond 1.5 R.
pub(super) const VIEW: Disc = disc(AREAS_PER_DISTANCE);

pub(super) fn near_disc(share_of_distance: f32) -> Disc {
    disc(AREAS_PER_DISTANCE * share_of_distance.clamp(0.0, 1.0))
}

/// An area and an audience. As a number it sorts by audience, then row, then column.
///
/// For a view, the audience is the observer's eye.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place(pub u64);

/// Enough for the least visibility distance.
const AXIS_BITS: u32 = 15;
const AXIS_MASK: u64 = (1 << AXIS_BITS) - 1;

impl Place {
    pub const BITS: u32 = 2 * AXIS_BITS + audiences::ID_BITS;

    pub fn new(audience: AudienceId, x: i32, y: i32) -> Self {
        Self((u64::from(audience) << AXIS_BITS | y as u64 & AXIS_MASK) << AXIS_BITS | x as u64 & AXIS_MASK)
    }

    pub fn x(self) -> i32 {
        (self.0 & AXIS_MASK) as i32
    }

    pub fn y(self) -> i32 {
        (self.0 >> AXIS_BITS & AXIS_MASK) as i32
    }

    pub fn audience(self) -> AudienceId {
        (self.0 >> (2 * AXIS_BITS)) as AudienceId
    }

    pub fn with_audience(self, audience: AudienceId) -> Self {
        Self::new(audience, self.x(), self.y())
    }
}

/// What one observer sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct View(pub Place);

impl View {
    /// The columns covered in one row, which may be none.
    pub fn columns(self, y: i32) -> std::ops::Range<i32> {
        VIEW.get(y.abs_diff(self.0.y()) as usize).map_or(0..0, |half| self.0.x() - half..self.0.x() + half + 1)
    }

    pub fn contains(self, place: Place, audiences: &Audiences) -> bool {
        self.columns(place.y()).contains(&place.x()) && audiences.sees(self.0.audience(), place.audience())
    }

    /// The places in this view and not in `other`.
    pub fn without(self, other: Option<View>, audiences: &Audiences, mut visit: impl FnMut(Place)) {
        for &audience in audiences.seen_by(self.0.audience()) {
            let other = other.filter(|other| audiences.sees(other.0.audience(), audience));
            for y in self.0.y() - REACH..=self.0.y() + REACH {
                let (ours, theirs) = (self.columns(y), other.map_or(0..0, |it| it.columns(y)));
                let columns = (ours.start..ours.end.min(theirs.start)).chain(ours.start.max(theirs.end)..ours.end);
                columns.for_each(|x| visit(Place::new(audience, x, y)));
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Areas {
    per_yard: f32,
}

impl Areas {
    pub fn new(visibility_distance: f32) -> Self {
        // The margin covers rounding, which would otherwise eat into R.
        Self { per_yard: AREAS_PER_DISTANCE / (visibility_distance + 0.05) }
    }

    /// In areas, with room for a whole view beyond each edge of the map.
    fn scale(self, point: Vec2) -> Vec2 {
        (point + HALF_MAP) * self.per_yard + (REACH + 1) as f32
    }

    fn offset_from_centre(self, place: Place, point: Vec2) -> Vec2 {
        self.scale(point) - Vec2::new(place.x() as f32, place.y() as f32) - 0.5
    }

    pub fn place_of(self, point: Vec2, audience: AudienceId) -> Place {
        let scaled = self.scale(point);
        Place::new(audience, scaled.x as i32, scaled.y as i32)
    }

    /// The place of an entity that was in `place` and is now at `point`.
    pub fn follow(self, place: Place, point: Vec2) -> Place {
        let stays = self.offset_from_centre(place, point).abs().max_element() <= 0.5 + STICKINESS;
        if stays { place } else { self.place_of(point, place.audience()) }
    }

    pub fn seconds_until_leaving(self, place: Place, point: Vec2, velocity: Vec2) -> f32 {
        let ahead = 0.5 + STICKINESS - self.offset_from_centre(place, point) * velocity.signum();
        (ahead / (velocity.abs() * self.per_yard).max(Vec2::splat(1e-9))).min_element()
    }
}
