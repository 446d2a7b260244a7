//! A short way round obstacles that are found by running into them: A* over their corners, where a leg is only tested
//! once it is the most promising.

use crate::{Outcome, Path};
use glam::{IVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const START: usize = 0;
const GOAL: usize = 1;

struct Corner {
    point: Vec3,
    /// Once it is reached: the distance so far, and the corner before.
    reached: Option<(f32, usize)>,
}

/// A leg to try, and the corner that it is a way round to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Leg {
    /// The bits of a positive float, which order as it does.
    estimate: Reverse<u32>,
    from: usize,
    to: usize,
    aim: usize,
}

struct Corners {
    all: Vec<Corner>,
    by_place: FxHashMap<IVec3, usize>,
    tried: FxHashSet<(usize, usize)>,
    open: BinaryHeap<Leg>,
}

impl Corners {
    fn distance(&self, from: usize, to: usize) -> f32 {
        self.all[from].point.truncate().distance(self.all[to].point.truncate())
    }

    fn index_of(&mut self, point: Vec3) -> usize {
        *self.by_place.entry((point * 32.0).round().as_ivec3()).or_insert_with(|| {
            self.all.push(Corner { point, reached: None });
            self.all.len() - 1
        })
    }

    fn offer(&mut self, from: usize, to: usize, aim: usize) {
        if let Some((so_far, _)) = self.all[from].reached
            && self.all[to].reached.is_none()
            && self.tried.insert((from, to))
        {
            let estimate = so_far + self.distance(from, to) + self.distance(to, GOAL);
            self.open.push(Leg { estimate: Reverse(estimate.to_bits()), from, to, aim });
        }
    }
}

/// `is_clear` tests a leg. Where it is blocked, it adds the places from which to pass the obstacle.
pub(crate) fn search(
    from: Vec3,
    to: Vec3,
    mut budget: u32,
    mut is_clear: impl FnMut(Vec3, Vec3, &mut Vec<Vec3>) -> bool,
) -> Path {
    let all = vec![Corner { point: from, reached: Some((0.0, START)) }, Corner { point: to, reached: None }];
    let mut corners = Corners { all, by_place: Default::default(), tried: Default::default(), open: BinaryHeap::new() };
    corners.offer(START, GOAL, GOAL);
    let (mut nearest, mut revealed) = (START, Vec::new());
    let outcome = loop {
        let Some(Leg { from, to, aim, .. }) = corners.open.pop() else { break Outcome::Unreachable };
        let (Some((so_far, _)), None) = (corners.all[from].reached, corners.all[to].reached) else { continue };
        let Some(left) = budget.checked_sub(1) else { break Outcome::OutOfBudget };
        budget = left;
        revealed.clear();
        if !is_clear(corners.all[from].point, corners.all[to].point, &mut revealed) {
            for &point in &revealed {
                let corner = corners.index_of(point);
                corners.offer(from, corner, to);
            }
            continue;
        }
        corners.all[to].reached = Some((so_far + corners.distance(from, to), from));
        if corners.distance(to, GOAL) < corners.distance(nearest, GOAL) || to == GOAL {
            nearest = to;
        }
        if to == GOAL {
            break Outcome::Complete;
        }
        corners.offer(to, GOAL, GOAL);
        corners.offer(to, aim, GOAL);
    };
    let before = |&index: &usize| corners.all[index].reached.filter(|_| index != START).map(|(_, before)| before);
    let mut points: Vec<_> = std::iter::successors(Some(nearest), before).map(|it| corners.all[it].point).collect();
    points.reverse();
    Path { points, outcome }
}
