//! Joins edges that were built apart: those of two grids, and those of two pieces of one grid. They meet on the lines
//! of the terrain's squares, and need not share their ends.

use super::tile::{Link, NavTile};
use crate::FormatError;
use crate::terrain::{SQUARE_SIZE, SQUARES};
use glam::Vec2;

/// In yards.
const OFF_LINE: f32 = 0.05;
const LEAST_OVERLAP: f32 = 0.02;
/// On one side of one line. Real tiles have hundreds, and joining takes the square of it.
const MAX_EDGES: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct OpenEdge {
    polygon: u32,
    /// It faces +x, -x, +y or -y.
    side: usize,
    /// In squares from the origin.
    line: i32,
    /// Along the line.
    start: f32,
    end: f32,
}

/// How the grid beyond each side differs in its indices, which grow as coordinates shrink.
pub(super) const GRID_STEPS: [(i8, i8); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

impl OpenEdge {
    /// The edge from `a` to `b` of an anticlockwise polygon. `None` if it is on no line.
    pub fn new(polygon: u32, a: Vec2, b: Vec2) -> Option<Self> {
        let axis = (b - a).abs().min_position();
        let (line, along) = ((a[axis] / SQUARE_SIZE).round(), 1 - axis);
        let side = 2 * axis + usize::from(-(b - a).perp()[axis] < 0.0);
        let (start, end) = (a[along].min(b[along]), a[along].max(b[along]));
        let is_on_line = [a, b].iter().all(|point| (point[axis] - line * SQUARE_SIZE).abs() <= OFF_LINE);
        is_on_line.then_some(Self { polygon, side, line: line as i32, start, end })
    }

    fn spot(&self, along: f32) -> Vec2 {
        let across = self.line as f32 * SQUARE_SIZE;
        if self.side < 2 { Vec2::new(across, along) } else { Vec2::new(along, across) }
    }
}

/// The links out of `ours` into `theirs`, each with the polygon that it leaves.
pub(super) fn join(ours: (&NavTile, &[OpenEdge]), theirs: (&NavTile, &[OpenEdge])) -> Vec<(u32, Link)> {
    let link = |from: &OpenEdge, to: &OpenEdge| {
        let (start, end) = (from.start.max(to.start), from.end.min(to.end));
        if end - start < LEAST_OVERLAP || from.line != to.line {
            return None;
        }
        let point = |along| from.spot(along).extend(ours.0.height(from.polygon, from.spot(along)));
        let points = [start, (start + end) / 2.0, end].map(point);
        let climb = ours.0.climb.max(theirs.0.climb);
        points.iter().find(|point| (point.z - theirs.0.height(to.polygon, point.truncate())).abs() <= climb)?;
        let (left, right) = if matches!(from.side, 0 | 3) { (points[2], points[0]) } else { (points[0], points[2]) };
        Some((from.polygon, Link::new(left.into(), right.into(), to.polygon, theirs.0.cells[to.polygon as usize].kind)))
    };
    ours.1.iter().flat_map(|from| theirs.1.iter().filter_map(move |to| link(from, to))).collect()
}

/// Links a tile's inner open edges, and files the rest under its borders.
pub(super) fn join_within(tile: &mut NavTile, mut open: Vec<OpenEdge>) -> Result<Vec<(u32, Link)>, FormatError> {
    let too_many = || FormatError::Invalid(format!("has over {MAX_EDGES} polygon edges on one seam"));
    open.sort_by_key(|edge| (edge.side / 2, edge.line, edge.side));
    let mut links = Vec::new();
    for edges in open.chunk_by(|a, b| (a.side / 2, a.line) == (b.side / 2, b.line)) {
        let (up, down) = edges.split_at(edges.partition_point(|edge| edge.side % 2 == 0));
        if up.len().max(down.len()) > MAX_EDGES {
            return Err(too_many());
        }
        if edges[0].line % SQUARES as i32 != 0 {
            links.extend([join((tile, up), (tile, down)), join((tile, down), (tile, up))].concat());
            continue;
        }
        for edge in edges {
            tile.cells[edge.polygon as usize].sides |= 1 << edge.side;
            tile.borders[edge.side].push(*edge);
        }
    }
    tile.borders.iter_mut().for_each(|border| border.sort_by_key(|edge| edge.polygon));
    if tile.borders.iter().any(|border| border.len() > MAX_EDGES) { Err(too_many()) } else { Ok(links) }
}
