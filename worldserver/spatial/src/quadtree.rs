//! A quadtree with no fixed bounds. The root doubles outward until it covers whatever is added.
//!
//! An item lives in the smallest node that holds its centre and is no smaller than the item. Each node knows how far
//! its items stick out, so a long wall is stored once and points cost no slack.

use crate::Rect;
use glam::Vec2;

const SPLIT_ABOVE: usize = 32;
const MERGE_AT: u32 = 16;
/// Half the side of the smallest node, in yards. It also bounds the depth under a pile of equal points.
const SMALLEST: f32 = 1.0;
/// The root is node 0, so no child has this index.
const NO_CHILDREN: u32 = 0;

#[derive(Clone)]
struct Node<T> {
    centre: Vec2,
    half: f32,
    /// The largest half-side among the items here and below, or more.
    overhang: f32,
    /// Here and below.
    count: u32,
    /// The first of four.
    children: u32,
    items: Vec<(Rect, T)>,
}

/// Rectangles must be finite.
#[derive(Clone)]
pub struct Quadtree<T> {
    nodes: Vec<Node<T>>,
    /// Unused runs of four nodes. They keep their buffers.
    pool: Vec<u32>,
}

fn half_side(rect: Rect) -> f32 {
    (rect.max - rect.min).max_element() * 0.5
}

fn quadrant_direction(quadrant: usize) -> Vec2 {
    Vec2::new((quadrant % 2) as f32, (quadrant / 2) as f32) * 2.0 - 1.0
}

impl<T> Node<T> {
    fn new(centre: Vec2, half: f32) -> Self {
        Self { centre, half, overhang: 0.0, count: 0, children: NO_CHILDREN, items: Vec::new() }
    }

    fn covers(&self, rect: Rect) -> bool {
        let centre = rect.centre();
        (centre.cmpge(self.centre - self.half) & centre.cmplt(self.centre + self.half)).all()
            && half_side(rect) <= self.half
    }

    fn quadrant(&self, point: Vec2) -> usize {
        point.cmpge(self.centre).bitmask() as usize
    }

    fn child_for(&self, rect: Rect) -> Option<usize> {
        (self.children != NO_CHILDREN && half_side(rect) <= self.half * 0.5)
            .then(|| self.children as usize + self.quadrant(rect.centre()))
    }
}

impl<T> Default for Quadtree<T> {
    fn default() -> Self {
        Self { nodes: vec![Node::new(Vec2::ZERO, SMALLEST)], pool: Vec::new() }
    }
}

impl<T: Copy + PartialEq> FromIterator<(Rect, T)> for Quadtree<T> {
    fn from_iter<I: IntoIterator<Item = (Rect, T)>>(items: I) -> Self {
        let mut tree = Self::default();
        items.into_iter().for_each(|(rect, item)| tree.insert(rect, item));
        tree
    }
}

impl<T: Copy + PartialEq> Quadtree<T> {
    pub fn is_empty(&self) -> bool {
        self.nodes[0].count == 0
    }

    /// Those in use, without the pool.
    pub fn node_count(&self) -> usize {
        self.nodes.len() - 4 * self.pool.len()
    }

    pub fn insert(&mut self, rect: Rect, item: T) {
        assert!(rect.min.is_finite() && rect.max.is_finite(), "a quadtree cannot hold {rect:?}");
        while !self.nodes[0].covers(rect) {
            self.grow_towards(rect.centre());
        }
        self.insert_below(0, rect, item);
    }

    fn grow_towards(&mut self, point: Vec2) {
        let root = &self.nodes[0];
        let quadrant = root.quadrant(point);
        let larger = Node::new(root.centre + quadrant_direction(quadrant) * root.half, root.half * 2.0);
        let old = std::mem::replace(&mut self.nodes[0], larger);
        if old.count > 0 {
            (self.nodes[0].count, self.nodes[0].overhang) = (old.count, old.overhang);
            let opposite = self.add_children(0) + 3 - quadrant;
            self.nodes[opposite] = old;
        }
    }

    fn add_children(&mut self, parent: usize) -> usize {
        let first = self.pool.pop().map_or(self.nodes.len(), |first| first as usize);
        self.nodes.resize_with(self.nodes.len().max(first + 4), || Node::new(Vec2::ZERO, 0.0));
        let (centre, half) = (self.nodes[parent].centre, self.nodes[parent].half * 0.5);
        for (quadrant, node) in self.nodes[first..first + 4].iter_mut().enumerate() {
            let items = std::mem::take(&mut node.items);
            *node = Node { items, ..Node::new(centre + quadrant_direction(quadrant) * half, half) };
        }
        self.nodes[parent].children = first as u32;
        first
    }

    fn insert_below(&mut self, index: usize, rect: Rect, item: T) {
        let node = &mut self.nodes[index];
        (node.count, node.overhang) = (node.count + 1, node.overhang.max(half_side(rect)));
        if let Some(child) = node.child_for(rect) {
            return self.insert_below(child, rect, item);
        }
        node.items.push((rect, item));
        if node.children == NO_CHILDREN && node.items.len() > SPLIT_ABOVE && node.half > SMALLEST {
            let items = std::mem::take(&mut node.items);
            node.count = 0;
            self.add_children(index);
            items.into_iter().for_each(|(rect, item)| self.insert_below(index, rect, item));
        }
    }

    /// `rect` is the one that the item was added with. False if it is not there.
    pub fn remove(&mut self, rect: Rect, item: T) -> bool {
        self.remove_below(0, rect, item)
    }

    fn remove_below(&mut self, index: usize, rect: Rect, item: T) -> bool {
        let node = &mut self.nodes[index];
        let is_removed = match node.child_for(rect) {
            Some(child) => self.remove_below(child, rect, item),
            None => node.items.iter().position(|it| it.1 == item).map(|at| node.items.swap_remove(at)).is_some(),
        };
        self.nodes[index].count -= u32::from(is_removed);
        if self.nodes[index].count <= MERGE_AT {
            self.merge(index);
        }
        is_removed
    }

    fn merge(&mut self, index: usize) {
        let first = std::mem::replace(&mut self.nodes[index].children, NO_CHILDREN);
        if first == NO_CHILDREN {
            return;
        }
        for child in first as usize..first as usize + 4 {
            self.merge(child);
            let [parent, child] = self.nodes.get_disjoint_mut([index, child]).expect("a node is not its own child");
            parent.items.append(&mut child.items);
        }
        self.pool.push(first);
    }

    /// Moves an item that is in the tree.
    pub fn relocate(&mut self, from: Rect, to: Rect, item: T) {
        let mut index = 0;
        while let Some(child) = self.nodes[index].child_for(from) {
            index = child;
        }
        let node = &mut self.nodes[index];
        let stays = node.covers(to) && node.child_for(to).is_none() && half_side(to) <= half_side(from);
        match node.items.iter_mut().find(|it| stays && it.1 == item) {
            Some(entry) => entry.0 = to,
            None => {
                self.remove(from, item);
                self.insert(to, item);
            }
        }
    }

    pub fn overlapping(&self, area: Rect, mut visit: impl FnMut(T)) {
        self.search(0, &|rect| rect.overlaps(area), &mut visit);
    }

    /// At least every item within `radius` of a segment.
    pub fn along(&self, from: Vec2, to: Vec2, radius: f32, mut visit: impl FnMut(T)) {
        let (area, normal) = (Rect::of([from, to]).grown(radius), (to - from).perp());
        let is_touched = |rect: Rect| {
            let reach = ((rect.max - rect.min) * 0.5 + radius + 0.01).dot(normal.abs());
            rect.overlaps(area) && (rect.centre() - from).dot(normal).abs() <= reach
        };
        self.search(0, &is_touched, &mut visit);
    }

    fn search(&self, index: usize, is_touched: &impl Fn(Rect) -> bool, visit: &mut impl FnMut(T)) {
        let node = &self.nodes[index];
        node.items.iter().filter(|(rect, _)| is_touched(*rect)).for_each(|&(_, item)| visit(item));
        if node.children != NO_CHILDREN {
            for (index, child) in self.nodes.iter().enumerate().skip(node.children as usize).take(4) {
                // A hair wider, for rounding in an item's centre.
                if child.count > 0 && is_touched(Rect::around(child.centre, child.half + child.overhang + 0.01)) {
                    self.search(index, is_touched, visit);
                }
            }
        }
    }
}
