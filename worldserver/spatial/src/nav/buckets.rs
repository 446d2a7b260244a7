//! Which polygons of a tile may lie over a spot: a square lattice of lists.

use crate::Rect;
use glam::{UVec2, Vec2};

const MAX_SIDE: u32 = 256;
/// The lattice is made coarser until a polygon is in this many lists on average.
const MAX_LISTINGS: u64 = 32;

pub(super) struct Buckets {
    origin: Vec2,
    scale: Vec2,
    side: u32,
    /// Where each list starts in `listed`, and where the last ends.
    starts: Vec<u32>,
    listed: Vec<u32>,
}

impl Buckets {
    pub fn new(rects: &[Rect]) -> Self {
        let whole = Rect::of(rects.iter().flat_map(|rect| [rect.min, rect.max]));
        let lattice = |side: u32| {
            let scale = side as f32 / (whole.max - whole.min).max(Vec2::ONE);
            Self { origin: whole.min, scale, side, starts: Vec::new(), listed: Vec::new() }
        };
        let mut buckets = lattice((3 * rects.len().isqrt() as u32).clamp(1, MAX_SIDE));
        let listings = |it: &Self, rect: &Rect| u64::from((it.of(rect.max) - it.of(rect.min) + 1).element_product());
        while rects.iter().map(|rect| listings(&buckets, rect)).sum::<u64>() > MAX_LISTINGS * rects.len() as u64 {
            buckets = lattice(buckets.side / 2);
        }
        let listings = (0..).zip(rects).flat_map(|(index, &rect)| buckets.covering(rect).map(move |it| (it, index)));
        let mut listings: Vec<(u32, u32)> = listings.collect();
        listings.sort_unstable();
        let start = |bucket| listings.partition_point(|listing| listing.0 < bucket) as u32;
        buckets.starts = (0..=buckets.side * buckets.side).map(start).collect();
        buckets.listed = listings.into_iter().map(|(_, polygon)| polygon).collect();
        buckets
    }

    fn of(&self, spot: Vec2) -> UVec2 {
        ((spot - self.origin) * self.scale).as_uvec2().min(UVec2::splat(self.side - 1))
    }

    fn covering(&self, rect: Rect) -> impl Iterator<Item = u32> + use<> {
        let (first, last, side) = (self.of(rect.min), self.of(rect.max), self.side);
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| y * side + x))
    }

    fn list(&self, bucket: u32) -> &[u32] {
        &self.listed[self.starts[bucket as usize] as usize..self.starts[bucket as usize + 1] as usize]
    }

    pub fn at(&self, spot: Vec2) -> &[u32] {
        let bucket = self.of(spot);
        self.list(bucket.y * self.side + bucket.x)
    }

    /// With repeats.
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = &u32> {
        self.covering(rect).flat_map(|bucket| self.list(bucket))
    }
}
