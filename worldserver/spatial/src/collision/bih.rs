//! A bounding interval hierarchy: quick to build and small, for things that come and go with a grid or a door.

use crate::{Bounds, Ray};

const LEAF_SIZE: usize = 2;
/// Below this depth items are split into equal halves, which bounds the depth for any input.
const BALANCE_FROM: u32 = 24;

#[derive(Clone)]
enum Node {
    /// The first child follows its parent, and ends at `low_end`. The second starts at `high_start`.
    Split {
        axis: u8,
        low_end: f32,
        high_start: f32,
        second: u32,
    },
    Leaf {
        first: u32,
        end: u32,
    },
}

#[derive(Clone)]
pub struct Bih {
    pub(super) bounds: Bounds,
    nodes: Vec<Node>,
    items: Vec<(Bounds, u32)>,
}

impl Default for Bih {
    fn default() -> Self {
        Self::new([])
    }
}

impl Bih {
    pub fn new(items: impl IntoIterator<Item = (Bounds, u32)>) -> Self {
        let mut items: Vec<_> = items.into_iter().collect();
        let mut nodes = Vec::with_capacity(items.len());
        build(&mut nodes, &mut items, 0, 0);
        Self { bounds: items.iter().fold(Bounds::EMPTY, |all, item| all.union(item.0)), nodes, items }
    }

    /// Offers each item whose box the ray meets before `limit`, roughly nearest first. `meet` gets the limit so far
    /// and gives the new one; a negative one ends the search.
    #[inline]
    pub fn along(&self, ray: &Ray, mut limit: f32, mut meet: impl FnMut(u32, f32) -> f32) -> f32 {
        if self.items.len() <= LEAF_SIZE {
            meet_each(&self.items, ray, &mut limit, &mut meet);
        } else if let Some(span) = self.bounds.clip(ray, limit) {
            self.descend(0, ray, span, &mut limit, &mut meet);
        }
        limit
    }

    fn descend(
        &self,
        mut index: usize,
        ray: &Ray,
        (mut enter, leave): (f32, f32),
        limit: &mut f32,
        meet: &mut impl FnMut(u32, f32) -> f32,
    ) {
        while enter <= leave.min(*limit) {
            match self.nodes[index] {
                Node::Leaf { first, end } => {
                    return meet_each(&self.items[first as usize..end as usize], ray, limit, meet);
                }
                Node::Split { axis, low_end, high_start, second } => {
                    let (origin, inverse) = (ray.origin[axis.into()], ray.inverse[axis.into()]);
                    let (low, high) = ((index + 1, low_end), (second as usize, high_start));
                    let (near, far) = if inverse >= 0.0 { (low, high) } else { (high, low) };
                    let near_ends = ((near.1 - origin) * inverse).min(leave);
                    if enter <= near_ends {
                        self.descend(near.0, ray, (enter, near_ends), limit, meet);
                    }
                    (index, enter) = (far.0, enter.max((far.1 - origin) * inverse));
                }
            }
        }
    }
}

#[inline(always)]
fn meet_each(items: &[(Bounds, u32)], ray: &Ray, limit: &mut f32, meet: &mut impl FnMut(u32, f32) -> f32) {
    for &(bounds, item) in items {
        if bounds.clip(ray, *limit).is_some() {
            *limit = meet(item, *limit);
        }
    }
}

/// `offset` is where `items` starts among all the items.
fn build(nodes: &mut Vec<Node>, items: &mut [(Bounds, u32)], offset: usize, depth: u32) {
    let index = nodes.len();
    nodes.push(Node::Leaf { first: offset as u32, end: (offset + items.len()) as u32 });
    if items.len() <= LEAF_SIZE {
        return;
    }
    let centres = Bounds::of(items.iter().map(|item| item.0.centre()));
    let axis = centres.size().max_position();
    let below_middle = items.iter().filter(|item| item.0.centre()[axis] < centres.centre()[axis]).count();
    let count = if below_middle == 0 || depth >= BALANCE_FROM { items.len() / 2 } else { below_middle };
    items.select_nth_unstable_by(count, |a, b| a.0.centre()[axis].total_cmp(&b.0.centre()[axis]));
    let (low, high) = items.split_at_mut(count);
    let low_end = low.iter().map(|item| item.0.max[axis]).fold(f32::MIN, f32::max);
    let high_start = high.iter().map(|item| item.0.min[axis]).fold(f32::MAX, f32::min);
    build(nodes, low, offset, depth + 1);
    nodes[index] = Node::Split { axis: axis as u8, low_end, high_start, second: nodes.len() as u32 };
    build(nodes, high, offset + count, depth + 1);
}
