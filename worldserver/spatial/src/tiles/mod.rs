//! Tile maps. A tile is one yard wide, and tile (x, y) is centred on world point (x, y).

mod mir2;

use glam::{IVec2, Vec2};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileKind {
    Walkable,
    HighWall,
    LowWall,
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
    /// The Mir 2 file variant that the map was read from.
    pub variant: Option<u8>,
    /// What its file had after the last tile, which is legal.
    pub trailing_bytes: usize,
    pub doors: Vec<Mark>,
    pub fishing: Vec<Mark>,
}

impl TileMap {
    pub fn from_fn(width: u16, height: u16, mut kind: impl FnMut(u16, u16) -> TileKind) -> Self {
        let kinds = (0..width).flat_map(|x| (0..height).map(move |y| (x, y))).map(|(x, y)| kind(x, y)).collect();
        Self { width, height, kinds, variant: None, trailing_bytes: 0, doors: Vec::new(), fishing: Vec::new() }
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

    pub fn is_walkable(&self, point: Vec2) -> bool {
        let (x, y) = (point.x + 0.5, point.y + 0.5);
        (0.0..f32::from(self.width)).contains(&x)
            && (0.0..f32::from(self.height)).contains(&y)
            && self.kinds[x as usize * usize::from(self.height) + y as usize] == TileKind::Walkable
    }

    /// Tests the line once per tile of progress, so corners may be cut, as in Mir 2, but no wall jumped.
    pub(crate) fn is_passable(&self, from: Vec2, to: Vec2) -> bool {
        let steps = (to - from).abs().max_element().ceil() as u32;
        (1..steps).all(|step| self.is_walkable(from.lerp(to, step as f32 / steps as f32)))
    }
}
