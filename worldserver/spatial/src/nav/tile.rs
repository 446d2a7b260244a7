//! One grid's navmesh: convex polygons, the portals between them, and their exact heights.

use super::buckets::Buckets;
use super::seams::{self, OpenEdge};
use super::surface::FourTriangles;
use crate::bounds::{nearest_share, sides};
use crate::collision::gather_triangles;
use crate::coords::MAX_COORDINATE;
use crate::{FormatError, Rect};
use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A point outside a triangle by this share of it is inside, so that none falls between two.
const EDGE_SLACK: f32 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)]
pub enum Kind {
    Ground = 1,
    Steep = 2,
    Water = 4,
    /// Magma or slime.
    Harmful = 8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Beyond {
    Wall,
    Polygon(u32),
    /// The edge lies on a line of the terrain's squares, and joins whatever meets it there.
    Open,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Polygon {
    pub kind: Kind,
    /// Each vertex in turn, either way round, and what is beyond the edge from it to the next.
    pub edges: Vec<(u32, Beyond)>,
    /// The triangles that give its heights.
    pub surface: Vec<[u32; 3]>,
}

/// A tile as it is read or built.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NavData {
    pub vertices: Vec<Vec3>,
    pub polygons: Vec<Polygon>,
    /// Open edges join if they are this near in height.
    pub climb: f32,
}

/// A portal out of a polygon. Left and right are as seen from inside.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub left: Vec3A,
    pub right: Vec3A,
    pub to: u32,
    pub kind: Kind,
    /// One over its width squared.
    pub scale: f32,
}

impl Link {
    pub fn new(left: Vec3A, right: Vec3A, to: u32, kind: Kind) -> Self {
        Self { left, right, to, kind, scale: 1.0 / left.xy().distance_squared(right.xy()).max(1e-9) }
    }
}

pub(super) struct Cell {
    pub links: Range<u32>,
    corners: Range<u32>,
    surface: Range<u32>,
    pub kind: Kind,
    /// A bit for each side of the grid that it touches.
    pub sides: u8,
}

pub struct NavTile {
    pub(super) cells: Vec<Cell>,
    pub(super) links: Vec<Link>,
    /// Anticlockwise.
    corners: Vec<Vec3>,
    surface: Vec<FourTriangles>,
    buckets: Buckets,
    /// The open edges on each side of the grid.
    pub(super) borders: [Vec<OpenEdge>; 4],
    pub(super) climb: f32,
}

pub(super) fn slice<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    &all[range.start as usize..range.end as usize]
}

fn append<T>(all: &mut Vec<T>, more: impl IntoIterator<Item = T>) -> Range<u32> {
    let start = all.len() as u32;
    all.extend(more);
    start..all.len() as u32
}

/// Anticlockwise, as start, end and what is beyond.
fn edges_of(polygon: &Polygon, data: &NavData) -> Result<Vec<(Vec3, Vec3, Beyond)>, FormatError> {
    let damaged = || FormatError::Invalid("is damaged: a polygon has a bad corner or neighbour".into());
    let is_sound = |vertex: &&Vec3| vertex.abs().cmple(Vec3::splat(MAX_COORDINATE)).all();
    let vertex = |index: u32| data.vertices.get(index as usize).filter(is_sound).copied().ok_or_else(damaged);
    let edge = |((a, beyond), (b, _))| match beyond {
        Beyond::Polygon(other) if other as usize >= data.polygons.len() => Err(damaged()),
        _ => Ok((vertex(a)?, vertex(b)?, beyond)),
    };
    let mut edges = sides(&polygon.edges).map(edge).collect::<Result<Vec<_>, _>>()?;
    let first = edges.first().filter(|_| edges.len() >= 3).ok_or_else(damaged)?.0;
    if edges.iter().map(|&(a, b, _)| (a - first).xy().perp_dot((b - first).xy())).sum::<f32>() < 0.0 {
        edges = edges.into_iter().rev().map(|(a, b, beyond)| (b, a, beyond)).collect();
    }
    Ok(edges)
}

impl NavTile {
    pub fn new(data: &NavData) -> Result<Self, FormatError> {
        let (mut cells, mut corners, mut surface) = (Vec::new(), Vec::new(), Vec::new());
        let (mut links, mut open) = (Vec::new(), Vec::new());
        for (index, polygon) in (0..).zip(&data.polygons) {
            let edges = edges_of(polygon, data)?;
            for &(a, b, beyond) in &edges {
                match beyond {
                    Beyond::Polygon(to) => {
                        links.push((index, Link::new(b.into(), a.into(), to, data.polygons[to as usize].kind)))
                    }
                    Beyond::Open => open.extend(OpenEdge::new(index, a.xy(), b.xy())),
                    Beyond::Wall => {}
                }
            }
            let corners = append(&mut corners, edges.iter().map(|edge| edge.0));
            let surface = append(
                &mut surface,
                gather_triangles(&data.vertices, &polygon.surface)?.chunks(4).map(FourTriangles::new),
            );
            cells.push(Cell { links: 0..0, corners, surface, kind: polygon.kind, sides: 0 });
        }
        let rects: Vec<_> =
            cells.iter().map(|it| Rect::of(slice(&corners, &it.corners).iter().map(|it| it.xy()))).collect();
        let (buckets, climb) = (Buckets::new(&rects), data.climb);
        let mut tile = Self { cells, links: Vec::new(), corners, surface, buckets, borders: Default::default(), climb };
        links.extend(seams::join_within(&mut tile, open)?);
        links.sort_by_key(|(from, _)| *from);
        for links in links.chunk_by(|a, b| a.0 == b.0) {
            tile.cells[links[0].0 as usize].links = append(&mut tile.links, links.iter().map(|(_, link)| *link));
        }
        Ok(tile)
    }

    pub fn polygons(&self) -> impl Iterator<Item = (Kind, &[Vec3])> {
        self.cells.iter().map(|cell| (cell.kind, slice(&self.corners, &cell.corners)))
    }

    fn corners(&self, polygon: u32) -> &[Vec3] {
        slice(&self.corners, &self.cells[polygon as usize].corners)
    }

    /// From the triangle that holds the spot, or comes nearest to it.
    pub(super) fn height(&self, polygon: u32, spot: Vec2) -> f32 {
        self.surface_at(polygon, spot).1
    }

    /// How deep the spot is in the polygon's surface, which is negative outside it, and the height there.
    #[inline]
    fn surface_at(&self, polygon: u32, spot: Vec2) -> (f32, f32) {
        let fours = slice(&self.surface, &self.cells[polygon as usize].surface);
        let deepest = fours.iter().map(|four| four.deepest(spot)).reduce(|a, b| if b.0 > a.0 { b } else { a });
        deepest.filter(|it| it.0 > f32::MIN).unwrap_or_else(|| (f32::MIN, self.corners(polygon)[0].z))
    }

    pub(super) fn nearest_in(&self, polygon: u32, spot: Vec2) -> Vec3 {
        let on_edge = |(a, b): (Vec3, Vec3)| a.xy().lerp(b.xy(), nearest_share(a.xy(), b.xy(), spot));
        let on_edges =
            sides(self.corners(polygon)).map(on_edge).filter(|_| self.surface_at(polygon, spot).0 < -EDGE_SLACK);
        let nearest = on_edges.min_by(|a, b| a.distance_squared(spot).total_cmp(&b.distance_squared(spot)));
        nearest.unwrap_or(spot).extend(self.height(polygon, nearest.unwrap_or(spot)))
    }

    /// The polygon that the point is on, give or take `rise`, and its height there.
    pub(super) fn underfoot(&self, point: Vec3, rise: f32, kinds: u8) -> Option<(u32, f32)> {
        self.buckets.at(point.xy()).iter().find_map(|&polygon| {
            let ((depth, z), kind) = (self.surface_at(polygon, point.xy()), self.cells[polygon as usize].kind);
            (depth >= -EDGE_SLACK && (z - point.z).abs() <= rise && kind as u8 & kinds != 0).then_some((polygon, z))
        })
    }

    /// Every polygon that may overlap `area`, once.
    pub(super) fn near(&self, area: Rect, kinds: u8) -> Vec<u32> {
        let mut found: Vec<_> = self.buckets.within(area).copied().collect();
        found.sort_unstable();
        found.dedup();
        found.retain(|&polygon| self.cells[polygon as usize].kind as u8 & kinds != 0);
        found
    }
}
