//! What a search for a way gives.

use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Complete,
    /// There is no way. The path ends as near to the goal as the search came.
    Unreachable,
    /// The search ran out of steps first. The path ends as near to the goal as it came; search again from there.
    OutOfBudget,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The start, each bend, and the end. Never empty.
    pub points: Vec<Vec3>,
    pub outcome: Outcome,
}

/// The limits of one search.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// Polygons or jump points, or as much time in sweeps.
    pub budget: u32,
    /// A set of `nav::Kind` bits.
    pub kinds: u8,
}

impl Search {
    /// Enough to cross several grids.
    pub const THOROUGH: Self = Self { budget: 1 << 18, kinds: u8::MAX };
    /// About a millisecond at most.
    pub const ROUTINE: Self = Self { budget: 4096, kinds: u8::MAX };
}

impl Path {
    pub(crate) fn nowhere(from: Vec3) -> Self {
        Self { points: vec![from], outcome: Outcome::Unreachable }
    }

    pub fn is_complete(&self) -> bool {
        self.outcome == Outcome::Complete
    }

    pub fn end(&self) -> Vec3 {
        self.points[self.points.len() - 1]
    }

    pub fn legs(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.points.windows(2).map(|pair| (pair[0], pair[1]))
    }
}
