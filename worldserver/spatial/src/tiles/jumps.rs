//! Shortest paths in eight directions, by jump point search. A diagonal run makes no nodes of its own: what it finds to
//! either side hangs straight from the node that it started at.

use super::Corners;
use super::boards::{Boards, STRAIGHT};
use crate::Outcome;
use glam::IVec2;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const STEP: u64 = 1_000_000;
/// This many steps of a diagonal run take about as long as a node.
const STEPS_PER_NODE: u64 = 8;

struct Node {
    tile: IVec2,
    cost: u64,
    parent: u32,
    /// The last step to it. Zero at the start.
    heading: IVec2,
    is_closed: bool,
}

struct Jumps<'a> {
    boards: &'a Boards,
    cuts_corners: bool,
    /// What a diagonal costs more than a straight step. Pruning needs it above zero, so where both count as one step it
    /// is too small to ever add up to another.
    extra: u64,
    goal: IVec2,
    nodes: Vec<Node>,
    node_of: FxHashMap<u32, u32>,
    open: BinaryHeap<(Reverse<u64>, u32)>,
    work: u64,
}

/// The tiles at which the path starts, bends and ends. `start` must be on the map.
pub(super) fn search(
    boards: &Boards,
    corners: Corners,
    start: IVec2,
    goal: IVec2,
    budget: u32,
) -> (Vec<IVec2>, Outcome) {
    let cuts_corners = corners == Corners::Cut;
    let mut jumps = Jumps {
        boards,
        cuts_corners,
        extra: if cuts_corners { 1 } else { ((std::f64::consts::SQRT_2 - 1.0) * STEP as f64).round() as u64 },
        goal,
        nodes: Vec::with_capacity(256),
        node_of: FxHashMap::with_capacity_and_hasher(256, Default::default()),
        open: BinaryHeap::with_capacity(64),
        work: 0,
    };
    jumps.nodes.push(Node { tile: start, cost: 0, parent: 0, heading: IVec2::ZERO, is_closed: false });
    jumps.open.push((Reverse(0), 0));
    let outcome = loop {
        let Some((_, index)) = jumps.open.pop() else { break Outcome::Unreachable };
        if jumps.nodes[index as usize].tile == goal {
            return (jumps.bends(index), Outcome::Complete);
        }
        if jumps.work > u64::from(budget) * STEPS_PER_NODE {
            break Outcome::OutOfBudget;
        }
        if !std::mem::replace(&mut jumps.nodes[index as usize].is_closed, true) {
            jumps.expand(index);
        }
    };
    let nearest = (0..jumps.nodes.len()).min_by_key(|&index| jumps.distance(jumps.nodes[index].tile, goal));
    (jumps.bends(nearest.unwrap_or(0) as u32), outcome)
}

impl Jumps<'_> {
    fn distance(&self, from: IVec2, to: IVec2) -> u64 {
        let gap = (to - from).abs();
        gap.max_element() as u64 * STEP + gap.min_element() as u64 * self.extra
    }

    fn expand(&mut self, index: u32) {
        let Node { tile, heading, .. } = self.nodes[index as usize];
        self.work += STEPS_PER_NODE;
        if heading == IVec2::ZERO {
            for straight in STRAIGHT {
                self.run_straight(index, tile, straight);
                self.run_diagonally(index, straight + straight.perp());
            }
        } else if heading.x != 0 && heading.y != 0 {
            // Only where corners are cut does a diagonal end in a node.
            for (part, other) in [(heading.with_y(0), heading.with_x(0)), (heading.with_x(0), heading.with_y(0))] {
                self.run_straight(index, tile, part);
                if !self.boards.is_open(tile - part) {
                    self.run_diagonally(index, other - part);
                }
            }
            self.run_diagonally(index, heading);
        } else {
            self.run_straight(index, tile, heading);
            for side in [heading.perp(), -heading.perp()] {
                if !self.boards.is_open(tile + side - if self.cuts_corners { IVec2::ZERO } else { heading }) {
                    if !self.cuts_corners {
                        self.run_straight(index, tile, side);
                    }
                    self.run_diagonally(index, heading + side);
                }
            }
        }
    }

    #[inline(always)]
    fn run_straight(&mut self, parent: u32, from: IVec2, heading: IVec2) {
        let direction = if heading.x != 0 { usize::from(heading.x < 0) } else { 2 + usize::from(heading.y < 0) };
        let (steps, is_jump_point) = self.boards.scan(direction, from, self.cuts_corners);
        let to_goal = self.goal - from;
        if to_goal.perp_dot(heading) == 0 && (1..=steps).contains(&to_goal.dot(heading)) {
            self.reach(parent, self.goal, heading);
        } else if is_jump_point {
            self.reach(parent, from + heading * steps, heading);
        }
    }

    fn run_diagonally(&mut self, parent: u32, heading: IVec2) {
        let (mut tile, parts, boards) =
            (self.nodes[parent as usize].tile, [heading.with_y(0), heading.with_x(0)], self.boards);
        while boards.is_open(tile + heading) && (self.cuts_corners || parts.iter().all(|&it| boards.is_open(tile + it)))
        {
            tile += heading;
            self.work += 1;
            let turns = |&part: &IVec2| !boards.is_open(tile - part) && boards.is_open(tile + heading - 2 * part);
            if tile == self.goal || (self.cuts_corners && parts.iter().any(turns)) {
                return self.reach(parent, tile, heading);
            }
            self.run_straight(parent, tile, parts[0]);
            self.run_straight(parent, tile, parts[1]);
        }
    }

    fn reach(&mut self, parent: u32, tile: IVec2, heading: IVec2) {
        let cost = self.nodes[parent as usize].cost + self.distance(self.nodes[parent as usize].tile, tile);
        let node = Node { tile, cost, parent, heading, is_closed: false };
        let index = *self.node_of.entry((tile.x as u32) << 16 | tile.y as u32).or_insert(self.nodes.len() as u32);
        match self.nodes.get_mut(index as usize) {
            Some(known) if known.cost <= cost => return,
            Some(known) => *known = node,
            None => self.nodes.push(node),
        }
        self.open.push((Reverse(cost + self.distance(tile, self.goal)), index));
    }

    fn bends(&self, mut index: u32) -> Vec<IVec2> {
        let mut tiles = vec![self.nodes[index as usize].tile];
        while index != 0 {
            let Node { tile, parent, .. } = self.nodes[index as usize];
            let from = self.nodes[parent as usize].tile;
            tiles.extend([from + (tile - from).signum() * (tile - from).abs().min_element(), from]);
            index = parent;
        }
        tiles.dedup();
        tiles.reverse();
        tiles
    }
}
