use crate::{Destination, Portal};
use glam::Vec3;
use gridrealm_spatial::bounds::nearest_share;
use gridrealm_spatial::{Quadtree, Rect};

/// A portal with a height takes those this many yards over or under it.
const HALF_HEIGHT: f32 = 2.5;

pub(crate) struct Portals {
    all: Vec<Portal>,
    tree: Quadtree<usize>,
}

impl Portals {
    pub fn new(all: Vec<Portal>) -> Self {
        Self { tree: all.iter().map(|portal| Rect::around(portal.centre, portal.radius)).zip(0..).collect(), all }
    }

    /// Only a step from outside counts, so that one who arrives on a portal is not sent straight back.
    pub fn entered(&self, from: Vec3, to: Vec3) -> Option<Destination> {
        let mut first = usize::MAX;
        self.tree.overlapping(Rect::of([from.truncate(), to.truncate()]), |index| {
            let Portal { centre, radius, z, .. } = self.all[index];
            let is_inside = |point: Vec3| {
                point.truncate().distance(centre) <= radius && z.is_none_or(|z| (point.z - z).abs() <= HALF_HEIGHT)
            };
            let nearest = from.lerp(to, nearest_share(from.truncate(), to.truncate(), centre));
            if !is_inside(from) && (is_inside(nearest) || is_inside(to)) {
                first = first.min(index);
            }
        });
        self.all.get(first).map(|portal| portal.target)
    }
}
