//! Tile maps. A tile is one yard wide, and tile (x, y) is centred on world point (x, y).

mod boards;
mod jumps;
mod layer;
mod mir2;

pub use layer::TileLayer;

use glam::{IVec2, Vec2};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum TileKind {
    Walkable,
    /// Mir 2's two kinds of wall both stop moves and sight.
    HighWall,
    LowWall,
    /// Water or a fence: it stops moves and not sight.
    Gap,
}

/// The rule for diagonal steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Corners {
    /// Mir 2's: a diagonal is one step, and may pass between walls.
    Cut,
    /// A diagonal costs the root of two, and both tiles beside it must be open.
    Kept,
}

/// A tile that is part of a door, or a place to fish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub at: IVec2,
    /// The door's id, or the class of fish.
    pub value: u8,
}

pub struct TileMap {
    width: u16,
    height: u16,
    /// In column order, as Mir files have them.
    kinds: Box<[TileKind]>,
    pub corners: Corners,
    /// The Mir 2 file variant that the map was read from.
    pub variant: Option<u8>,
    /// What its file had after the last tile, which is legal.
    pub trailing_bytes: usize,
    pub doors: Vec<Mark>,
    pub fishing: Vec<Mark>,
}

fn tile_of(point: Vec2) -> IVec2 {
    (point + 0.5).floor().as_ivec2()
}

impl TileMap {
    pub fn from_fn(width: u16, height: u16, corners: Corners, mut kind: impl FnMut(u16, u16) -> TileKind) -> Self {
        let kinds = (0..width).flat_map(|x| (0..height).map(move |y| (x, y))).map(|(x, y)| kind(x, y)).collect();
        Self { width, height, kinds, corners, variant: None, trailing_bytes: 0, doors: Vec::new(), fishing: Vec::new() }
    }

    pub fn width(&self) -> u16 {
        self.width
    }

    pub fn height(&self) -> u16 {
        self.height
    }

    /// Every tile with its kind.
    pub fn tiles(&self) -> impl Iterator<Item = (IVec2, TileKind)> {
        let height = i32::from(self.height);
        (0..).zip(&self.kinds).map(move |(index, &kind)| (IVec2::new(index / height, index % height), kind))
    }

    /// Beyond the edge is a wall.
    fn kind(&self, tile: IVec2) -> TileKind {
        let is_on_map = (tile.x as u32) < self.width.into() && (tile.y as u32) < self.height.into();
        if is_on_map {
            self.kinds[tile.x as usize * usize::from(self.height) + tile.y as usize]
        } else {
            TileKind::HighWall
        }
    }

    pub fn is_walkable(&self, point: Vec2) -> bool {
        point.is_finite() && self.kind(tile_of(point)) == TileKind::Walkable
    }

    /// The share of the way at which it ends.
    pub(crate) fn stops_sight(&self, from: Vec2, to: Vec2) -> Option<f32> {
        self.first_obstacle(from, to, |tile| matches!(self.kind(tile), TileKind::HighWall | TileKind::LowWall))
    }

    fn first_obstacle(&self, from: Vec2, to: Vec2, stops: impl Fn(IVec2) -> bool) -> Option<f32> {
        if self.corners == Corners::Cut {
            // Once per tile of progress, so that corners may be cut but no wall jumped.
            let steps = (to - from).abs().max_element().ceil().max(1.0);
            let point = |step: u32| if step as f32 == steps { to } else { from.lerp(to, step as f32 / steps) };
            return (0..=steps as u32)
                .find(|&step| stops(tile_of(point(step))))
                .map(|step| step.saturating_sub(1) as f32 / steps);
        }
        let (mut tile, last, span) = (tile_of(from), tile_of(to), to - from);
        let (heading, mut share) = ((last - tile).signum(), 0.0);
        while !stops(tile) {
            let leaves = (tile.as_vec2() + heading.as_vec2() * 0.5 - from) / span;
            let leaves = Vec2::select(tile.cmpeq(last), Vec2::INFINITY, leaves);
            share = leaves.min_element();
            if share == f32::INFINITY {
                return None;
            }
            // Exactly through a corner, both tiles beside it count.
            if leaves.x == leaves.y && stops(tile + heading.with_x(0)) {
                break;
            }
            tile += if leaves.x <= leaves.y { heading.with_y(0) } else { heading.with_x(0) };
        }
        Some(share)
    }
}
