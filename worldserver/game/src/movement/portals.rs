use crate::{Destination, Portal};
use glam::Vec2;
use gridrealm_spatial::CellCoord;
use rustc_hash::FxHashMap;

/// A portal is listed in every cell this near its rim, in yards, to be found from the end of a long step.
const STEP_REACH: f32 = 40.0;

pub(crate) struct Portals(FxHashMap<CellCoord, Vec<Portal>>);

impl Portals {
    pub fn new(portals: Vec<Portal>) -> Self {
        let mut by_cell = FxHashMap::<_, Vec<_>>::default();
        for portal in portals {
            for cell in CellCoord::covering(portal.centre, portal.radius + STEP_REACH) {
                by_cell.entry(cell).or_default().push(portal.clone());
            }
        }
        Self(by_cell)
    }

    /// Only a step from outside counts, so that one who arrives on a portal is not sent straight back.
    pub fn entered(&self, from: Vec2, to: Vec2) -> Option<Destination> {
        let step = to - from;
        let is_entered = |portal: &&Portal| {
            let along = ((portal.centre - from).dot(step) / step.length_squared().max(f32::EPSILON)).clamp(0.0, 1.0);
            let is_inside = |point: Vec2| point.distance_squared(portal.centre) <= portal.radius * portal.radius;
            !is_inside(from) && is_inside(from + step * along)
        };
        self.0.get(&CellCoord::of(to))?.iter().find(is_entered).map(|portal| portal.target)
    }
}
