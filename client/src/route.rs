//! A way over the ground that a client has been shown. What it has not seen is taken to be open.

use gridrealm_proto::GroundPatch;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(crate) type Tile = (i32, i32);

const MAX_SEARCHED: usize = 400_000;
const STRAIGHT: i32 = 10;
const DIAGONAL: i32 = 14;

pub(crate) fn tile_of(x: f32, y: f32) -> Tile {
    ((x + 0.5).floor() as i32, (y + 0.5).floor() as i32)
}

#[derive(Default)]
pub(crate) struct Chart {
    blocked: FxHashSet<Tile>,
}

impl Chart {
    /// True if it showed a new obstacle.
    pub fn learn(&mut self, patch: &GroundPatch) -> bool {
        let (known, side) = (self.blocked.len(), patch.side.max(1) as i32);
        let blocked = (0..).zip(&patch.walkable).filter(|(_, walkable)| **walkable == 0);
        self.blocked.extend(blocked.map(|(index, _)| (patch.x + index % side, patch.y + index / side)));
        self.blocked.len() > known
    }

    /// The points to pass, last first.
    pub fn route(&self, from: (f32, f32), to: (f32, f32)) -> Option<Vec<(f32, f32)>> {
        let (start, goal) = (tile_of(from.0, from.1), tile_of(to.0, to.1));
        let is_in_the_way = |&(x, y): &Tile| {
            (start.0.min(goal.0)..=start.0.max(goal.0)).contains(&x)
                && (start.1.min(goal.1)..=start.1.max(goal.1)).contains(&y)
        };
        let tiles = if self.blocked.iter().any(is_in_the_way) { self.search(start, goal)? } else { Vec::new() };
        Some([to].into_iter().chain(tiles.into_iter().map(|(x, y)| (x as f32, y as f32))).collect())
    }

    /// A*, never cutting a corner. It leaves out the goal, which the route has exactly.
    fn search(&self, start: Tile, goal: Tile) -> Option<Vec<Tile>> {
        let estimate = |(x, y): Tile| {
            let (dx, dy) = ((x - goal.0).abs(), (y - goal.1).abs());
            STRAIGHT * dx.max(dy) + (DIAGONAL - STRAIGHT) * dx.min(dy)
        };
        let mut reached = FxHashMap::from_iter([(start, (0, None))]);
        let mut open = BinaryHeap::from([(Reverse(estimate(start)), 0, start)]);
        while let Some((_, cost, tile @ (x, y))) =
            open.pop().filter(|_| !self.blocked.contains(&goal) && reached.len() < MAX_SEARCHED)
        {
            if tile == goal {
                return Some(std::iter::successors(reached[&goal].1, |tile| reached[tile].1).collect());
            }
            for (dx, dy) in [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)] {
                let (next, cost) = ((x + dx, y + dy), cost + if dx * dy == 0 { STRAIGHT } else { DIAGONAL });
                let is_open =
                    [next, (x + dx, y), (x, y + dy)].iter().all(|it| *it == tile || !self.blocked.contains(it));
                if is_open && reached.get(&next).is_none_or(|&(best, _)| cost < best) {
                    reached.insert(next, (cost, Some(tile)));
                    open.push((Reverse(cost + estimate(next)), cost, next));
                }
            }
        }
        None
    }
}
