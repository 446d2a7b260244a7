//! Models that stop moves and sight: those that stand in a grid, and those that come and go.

mod bih;
mod dynamic;
mod mesh;
mod model;
mod partition;
pub mod vmaps;

pub use bih::Bih;
pub use dynamic::DynamicTree;
pub use mesh::Mesh;
pub use model::{Hit, Interior, Model, Placed, gather_triangles, transform_triangle};

use crate::Ray;
use glam::Vec3;

/// What a `Bih::along` callback gives to end the search.
const STOP: f32 = -1.0;

/// The models that reach into one grid.
#[derive(Default)]
pub struct Scenery {
    placed: Vec<Placed>,
    tree: Bih,
}

impl Scenery {
    pub fn new(placed: Vec<Placed>) -> Self {
        Self { tree: Bih::new((0..).zip(&placed).map(|(index, it)| (it.bounds, index))), placed }
    }

    /// Of the highest model; minus infinity with none.
    pub(crate) fn top(&self) -> f32 {
        self.tree.bounds.max.z
    }

    pub fn placed(&self) -> &[Placed] {
        &self.placed
    }

    #[inline]
    pub(crate) fn blocks(&self, ray: &Ray, mut counts: impl FnMut(&Placed) -> bool) -> bool {
        let meet = |index, limit| {
            let placed = &self.placed[index as usize];
            if counts(placed) && placed.blocks(ray) { STOP } else { limit }
        };
        self.tree.along(ray, 1.0, meet) == STOP
    }

    /// Replaces `nearest` with a nearer hit, if there is one.
    pub(crate) fn find_nearer(&self, ray: &Ray, nearest: &mut Option<Hit>) {
        self.tree.along(ray, nearest.map_or(1.0, |hit| hit.share), |index, limit| {
            self.placed[index as usize].first_hit(ray, limit).map_or(limit, |hit| nearest.insert(hit).share)
        });
    }

    pub(crate) fn interior(&self, point: Vec3) -> Option<Interior> {
        let mut highest: Option<Interior> = None;
        self.tree.along(&Ray::between(point, point), 1.0, |index, limit| {
            let found = self.placed[index as usize].interior(point);
            highest = highest.into_iter().chain(found).max_by(|a, b| a.floor.total_cmp(&b.floor));
            limit
        });
        highest
    }
}
