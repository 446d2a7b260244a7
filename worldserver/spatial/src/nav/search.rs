//! A* over polygons. Each portal is crossed where the way to the goal would be shortest, so in the open the search
//! runs straight at it and never touches its heap.

use super::funnel::straighten;
use super::tile::{Link, slice};
use super::{NavMesh, OnMesh};
use crate::{Outcome, Path, Search};
use glam::{Vec3, Vec3A, Vec3Swizzles};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const NONE: u32 = u32::MAX;
/// Between two entries: estimates within about a thousandth of each other.
const NEARLY_EQUAL: u64 = 1 << (32 + 13);

/// A polygon, as it was entered.
#[derive(Clone, Copy)]
struct Node {
    point: Vec3A,
    portal: [Vec3A; 2],
    cost: f32,
    estimate: f32,
    parent: u32,
    number: u32,
    polygon: u32,
    slot: u16,
}

#[derive(Default)]
struct Scratch {
    nodes: Vec<Node>,
    /// For each polygon's number: `first_mark` plus its node while it is open, and `first_mark` once it is closed.
    /// Lower marks are left from earlier searches, so nothing need be cleared.
    marks: Vec<u32>,
    first_mark: u32,
    open: BinaryHeap<Reverse<u64>>,
    portals: Vec<[Vec3A; 2]>,
}

impl Scratch {
    fn reset(&mut self, numbers: u32) {
        self.first_mark += self.nodes.len() as u32 + 1;
        if self.first_mark > u32::MAX / 2 {
            (self.marks, self.first_mark) = (Vec::new(), 1);
        }
        self.marks.resize(self.marks.len().max(numbers as usize), 0);
        self.nodes.clear();
        self.open.clear();
    }
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// The bits of a positive float order as it does.
fn entry(estimate: f32, node: u32) -> u64 {
    u64::from(estimate.to_bits()) << 32 | u64::from(node)
}

/// Where the shortest way from `from` to `goal` touches the portal, were nothing else there.
#[inline(always)]
fn crossing(link: &Link, from: Vec3A, goal: Vec3A) -> Vec3A {
    let (span, from, goal) = (link.right - link.left, (from - link.left).xy(), (goal - link.left).xy());
    let (near, far) = (span.xy().perp_dot(from).abs(), span.xy().perp_dot(goal).abs() + 1e-9);
    let share = span.xy().dot(from * far + goal * near) * link.scale / (near + far);
    link.left + span * share.clamp(0.0, 1.0)
}

impl NavMesh {
    /// `end` is the goal on the mesh, if it is near it. A step is only taken if `is_clear`.
    pub(crate) fn path(
        &self,
        start: OnMesh,
        (goal, end): (Vec3, Option<OnMesh>),
        search: Search,
        is_clear: impl Fn(Vec3, Vec3) -> bool,
    ) -> Path {
        let goal = end.map_or(goal, |end| end.point);
        let last = end.map_or(NONE, |end| self.number_of(end));
        if last == self.number_of(start) && is_clear(start.point, goal) {
            return Path { points: vec![start.point, goal], outcome: Outcome::Complete };
        }
        SCRATCH.with_borrow_mut(|scratch| {
            let (mut index, outcome) = self.explore(scratch, start, (goal.into(), last), search, is_clear);
            let Node { slot, polygon, .. } = scratch.nodes[index as usize];
            let end = match outcome {
                Outcome::Complete => goal,
                _ => self.loaded[usize::from(slot)].tile.nearest_in(polygon, goal.xy()),
            };
            scratch.portals.clear();
            scratch.portals.push([end.into(); 2]);
            while index != 0 {
                scratch.portals.push(scratch.nodes[index as usize].portal);
                index = scratch.nodes[index as usize].parent;
            }
            Path { points: straighten(start.point, &scratch.portals), outcome }
        })
    }

    fn number_of(&self, place: OnMesh) -> u32 {
        self.loaded[usize::from(place.slot)].base + place.polygon
    }

    /// Gives the goal's node, or failing that the one nearest to it.
    fn explore(
        &self,
        scratch: &mut Scratch,
        start: OnMesh,
        (goal, last): (Vec3A, u32),
        Search { budget, kinds }: Search,
        is_clear: impl Fn(Vec3, Vec3) -> bool,
    ) -> (u32, Outcome) {
        // The goal has a number of its own, since its polygon may be entered on the wrong side of a door.
        let arrived = self.polygons;
        scratch.reset(arrived + 1);
        let (nodes, marks, open, closed) =
            (&mut scratch.nodes, &mut scratch.marks[..], &mut scratch.open, scratch.first_mark);
        let (point, number, OnMesh { slot, polygon, .. }) = (start.point.into(), self.number_of(start), start);
        nodes.push(Node { point, portal: [point; 2], cost: 0.0, estimate: 0.0, parent: 0, number, polygon, slot });
        let mut index = 0;
        let outcome = loop {
            let Node { point: from, cost: so_far, polygon, slot, number, .. } = nodes[index as usize];
            if number == arrived {
                return (index, Outcome::Complete);
            }
            if nodes.len() > budget as usize {
                break Outcome::OutOfBudget;
            }
            marks[number as usize] = closed;
            let mut best = u64::MAX;
            for (links, slot, base) in self.exits(slot, polygon) {
                for link in links {
                    let mut number = base + link.to;
                    if (marks[number as usize] == closed && number != last) || link.kind as u8 & kinds == 0 {
                        continue;
                    }
                    let point = crossing(link, from, goal);
                    if number == last && is_clear(point.into(), goal.into()) {
                        number = arrived;
                    }
                    let (cost, mark) = (so_far + from.distance(point), marks[number as usize]);
                    if mark == closed || !is_clear(from.into(), point.into()) {
                        continue;
                    }
                    let (estimate, portal) = (cost + point.distance(goal), [link.left, link.right]);
                    let node = Node { point, portal, cost, estimate, parent: index, number, polygon: link.to, slot };
                    let place = mark.checked_sub(closed).unwrap_or(nodes.len() as u32);
                    match nodes.get_mut(place as usize) {
                        Some(known) if known.estimate <= estimate => continue,
                        Some(known) => *known = node,
                        None => nodes.push(node),
                    }
                    marks[number as usize] = closed + place;
                    let entry = entry(estimate, place);
                    if best != u64::MAX {
                        open.push(Reverse(entry.max(best)));
                    }
                    best = entry.min(best);
                }
            }
            let is_open = |node: u32| marks[nodes[node as usize].number as usize] != closed;
            let Some(next) = take_next(open, best, is_open) else { break Outcome::Unreachable };
            index = next;
        };
        let left = |index: &usize| nodes[*index].point.distance_squared(goal).to_bits();
        ((0..nodes.len()).min_by_key(left).unwrap_or(0) as u32, outcome)
    }

    /// The links out of a polygon, by the tile that they lead into: its slot and its first number.
    #[inline(always)]
    fn exits(&self, slot: u16, polygon: u32) -> impl Iterator<Item = (&[Link], u16, u32)> {
        let loaded = &self.loaded[usize::from(slot)];
        let cell = &loaded.tile.cells[polygon as usize];
        let (mut inner, mut sides) = (Some((slice(&loaded.tile.links, &cell.links), slot, loaded.base)), cell.sides);
        std::iter::from_fn(move || {
            inner.take().or_else(|| {
                let seam = loaded.seams.get(sides.trailing_zeros() as usize)?;
                sides &= sides - 1;
                let from = |polygon| seam.sources.partition_point(|&source| source < polygon);
                let base = self.loaded.get(usize::from(seam.slot)).map_or(0, |it| it.base);
                Some((&seam.links[from(polygon)..from(polygon + 1)], seam.slot, base))
            })
        })
    }
}

/// The most promising node that is still open. `best` is an entry that is not yet in the heap, or `u64::MAX`.
#[inline(always)]
fn take_next(open: &mut BinaryHeap<Reverse<u64>>, best: u64, is_open: impl Fn(u32) -> bool) -> Option<u32> {
    if best != u64::MAX {
        // Rounding must not send a search that is running straight back to the heap.
        let Some(mut top) = open.peek_mut().filter(|top| top.0.saturating_add(NEARLY_EQUAL) < best) else {
            return Some(best as u32);
        };
        let next = std::mem::replace(&mut top.0, best) as u32;
        if is_open(next) {
            return Some(next);
        }
    }
    std::iter::from_fn(|| open.pop()).map(|entry| entry.0 as u32).find(|&node| is_open(node))
}
