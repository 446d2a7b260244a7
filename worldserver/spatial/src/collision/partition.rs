//! Divides triangles so that a ray is likely to meet few boxes: the surface area heuristic, over bins.

use crate::Bounds;

pub(super) const WIDTH: usize = 16;
const BINS: usize = 16;
pub(super) const MAX_DEPTH: usize = 16;
/// From this depth on parts are split equally, and eight more levels hold any number of triangles.
const BALANCE_FROM: u32 = MAX_DEPTH as u32 - 8;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub bounds: Bounds,
    pub triangle: u32,
}

pub(super) struct Part<'a> {
    pub pieces: &'a mut [Piece],
    pub bounds: Bounds,
}

fn half_area(bounds: Bounds) -> f32 {
    let size = bounds.size();
    size.x * size.y + size.y * size.z + size.z * size.x
}

/// Four triangles cost what one does.
fn cost((bounds, count): (Bounds, usize)) -> f32 {
    if count == 0 { f32::INFINITY } else { half_area(bounds) * count.div_ceil(4) as f32 }
}

impl<'a> Part<'a> {
    pub fn new(pieces: &'a mut [Piece]) -> Self {
        Self { bounds: pieces.iter().fold(Bounds::EMPTY, |all, piece| all.union(piece.bounds)), pieces }
    }

    /// Up to `WIDTH` parts, the largest first: it is the likeliest to block a ray.
    pub fn divide(self, depth: u32) -> Vec<Self> {
        let is_balanced = depth >= BALANCE_FROM;
        let weight = |part: &Self| if is_balanced { part.pieces.len() as f32 } else { half_area(part.bounds) };
        let mut parts = vec![self];
        while let Some(index) = parts.iter().position(|part| part.pieces.len() > 4).filter(|_| parts.len() < WIDTH) {
            let Self { pieces, .. } = parts.remove(index);
            let count = (!is_balanced).then(|| split_by_cost(pieces)).flatten().unwrap_or(pieces.len() / 2);
            let (low, high) = pieces.split_at_mut(count);
            parts.extend([Self::new(low), Self::new(high)]);
            parts.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        }
        parts
    }
}

/// Puts one side of the cheapest cut first, and gives its size. `None` if all the centres coincide.
fn split_by_cost(pieces: &mut [Piece]) -> Option<usize> {
    let centres = Bounds::of(pieces.iter().map(|piece| piece.bounds.centre()));
    let scale = BINS as f32 / centres.size().max(glam::Vec3A::splat(1e-20));
    let bins_of = |piece: &Piece| {
        ((piece.bounds.centre() - centres.min) * scale).to_array().map(|bin| (bin as usize).min(BINS - 1))
    };
    let join = |a: (Bounds, usize), b: (Bounds, usize)| (a.0.union(b.0), a.1 + b.1);
    let mut bins = [[(Bounds::EMPTY, 0); BINS]; 3];
    for piece in &*pieces {
        for (bins, bin) in bins.iter_mut().zip(bins_of(piece)) {
            bins[bin] = join(bins[bin], (piece.bounds, 1));
        }
    }
    let (mut least, mut best) = (f32::INFINITY, None);
    for (axis, bins) in bins.iter().enumerate() {
        let (mut below, mut from) = (bins[0], *bins);
        (0..BINS - 1).rev().for_each(|bin| from[bin] = join(from[bin], from[bin + 1]));
        for cut in 1..BINS {
            let total = cost(below) + cost(from[cut]);
            if total < least {
                (least, best) = (total, Some((axis, cut)));
            }
            below = join(below, bins[cut]);
        }
    }
    let ((axis, cut), mut count) = (best?, 0);
    for index in 0..pieces.len() {
        if bins_of(&pieces[index])[axis] < cut {
            pieces.swap(index, count);
            count += 1;
        }
    }
    Some(count)
}
