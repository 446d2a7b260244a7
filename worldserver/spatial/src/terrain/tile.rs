//! One grid of terrain: 128 x 128 squares, each four triangles that meet at its centre.

use crate::coords::{GRID_SIZE, MAX_COORDINATE, in_grids};
use crate::{FormatError, GridCoord};
use glam::Vec2;

pub const SQUARES: usize = 128;
pub const SQUARE_SIZE: f32 = (GRID_SIZE / SQUARES as f64) as f32;
const CORNERS: usize = SQUARES + 1;
/// All the corners, then all the centres.
pub(super) const SAMPLES: usize = CORNERS * CORNERS + SQUARES * SQUARES;
/// A chunk is 8 x 8 squares.
pub(super) const CHUNKS: usize = 256;
/// The level that files give to a square with no liquid.
pub(super) const DRY_LEVEL: f32 = -500.0;
const DEFAULT_FLIGHT_FLOOR: f32 = -500.0;

pub struct TerrainTile {
    pub(super) version: String,
    pub(super) areas: PerChunk<u16>,
    pub(super) heights: Heights,
    /// The lowest and highest of them.
    pub(super) range: (f32, f32),
    pub(super) flight_floor: Option<[f32; 9]>,
    pub(super) liquids: Option<Liquids>,
    pub(super) holes: Option<Box<[u16]>>,
}

pub(super) enum PerChunk<T> {
    All(T),
    Each(Box<[T]>),
}

pub(super) enum Heights {
    Flat(f32),
    /// A height is `base + sample * step`.
    Packed {
        base: f32,
        step: f32,
        samples: Box<[u16]>,
    },
    Exact(Box<[f32]>),
}

pub(super) struct Liquids {
    pub bits: PerChunk<u8>,
    /// The bits that mean magma and slime, which differ between the servers that write these files.
    pub magma_bit: u8,
    pub slime_bit: u8,
    pub rows: std::ops::Range<usize>,
    pub columns: std::ops::Range<usize>,
    pub level: f32,
    /// One per square of the window, where the level varies.
    pub levels: Option<Box<[f32]>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Liquid {
    pub kind: LiquidKind,
    /// As the file stores them.
    pub bits: u8,
    pub level: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum LiquidKind {
    Water,
    Magma,
    Slime,
}

impl LiquidKind {
    /// From the id in the game client's LiquidType table. Its first twelve go water, ocean, magma, slime, three times.
    pub(crate) fn of_type(id: u32) -> Self {
        match id {
            3 | 7 | 11 | 15 | 19 | 121 | 141 => Self::Magma,
            4 | 8 | 12 | 20 | 21 => Self::Slime,
            _ => Self::Water,
        }
    }
}

/// A height field as a built map stores it.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct HeightSamples {
    base: f32,
    step: f32,
    samples: Box<[u16]>,
    holes: Box<[u16]>,
}

impl HeightSamples {
    /// Where `is_solid` is false at the middle of 2 x 2 squares, they are a hole.
    pub fn new(grid: GridCoord, height: impl Fn(Vec2) -> f32, is_solid: impl Fn(Vec2) -> bool) -> Self {
        let point = |row: usize, column: usize, offset: f32| {
            grid.point((Vec2::new(row as f32, column as f32) + offset) / SQUARES as f32)
        };
        let lattice = |count: usize, offset| (0..count * count).map(move |it| point(it / count, it % count, offset));
        let exact: Vec<f32> = lattice(CORNERS, 0.0).chain(lattice(SQUARES, 0.5)).map(height).collect();
        let base = exact.iter().copied().fold(f32::MAX, f32::min);
        let step = (exact.iter().copied().fold(f32::MIN, f32::max) - base) / f32::from(u16::MAX);
        let samples = exact.iter().map(|height| ((height - base) / step).round() as u16).collect();
        let is_hole = |chunk: usize, bit: usize| {
            !is_solid(point(chunk / 16 * 8 + bit / 4 * 2, chunk % 16 * 8 + bit % 4 * 2, 1.0))
        };
        let holes = (0..CHUNKS).map(|chunk| (0..16).map(|bit| u16::from(is_hole(chunk, bit)) << bit).sum()).collect();
        Self { base, step, samples, holes }
    }
}

impl Heights {
    pub(super) fn range(&self) -> (f32, f32) {
        let widen = |(low, high): (f32, f32), height: f32| (low.min(height), high.max(height));
        match self {
            Self::Flat(height) => (*height, *height),
            Self::Packed { base, step, samples } => {
                samples.iter().map(|&sample| base + step * f32::from(sample)).fold((f32::MAX, f32::MIN), widen)
            }
            Self::Exact(samples) => samples.iter().copied().fold((f32::MAX, f32::MIN), widen),
        }
    }
}

/// A square of a tile, and a place in it from 0 to 1.
struct Square {
    row: usize,
    column: usize,
    a: f32,
    b: f32,
}

impl Square {
    fn of(point: Vec2) -> Self {
        let axis = |coordinate: f32| {
            let squares = in_grids(coordinate) * SQUARES as f64;
            let whole = squares as u32;
            (whole as usize % SQUARES, (squares - f64::from(whole)) as f32)
        };
        let ((row, a), (column, b)) = (axis(point.x), axis(point.y));
        Self { row, column, a, b }
    }

    fn chunk(&self) -> usize {
        self.row / 8 * 16 + self.column / 8
    }

    /// Interpolates over the triangle that holds the place: the centre and two neighbouring corners.
    fn interpolate(&self, sample: impl Fn(usize) -> f32) -> f32 {
        let (da, db) = (self.a - 0.5, self.b - 0.5);
        let corner = self.row * CORNERS + self.column;
        let (towards, along, first, stride) = if da.abs() > db.abs() {
            (da.abs(), db, corner + usize::from(da > 0.0) * CORNERS, 1)
        } else {
            (db.abs(), da, corner + usize::from(db > 0.0), CORNERS)
        };
        let centre = sample(CORNERS * CORNERS + self.row * SQUARES + self.column);
        centre * (1.0 - 2.0 * towards) + sample(first) * (towards - along) + sample(first + stride) * (towards + along)
    }
}

impl<T: Copy> PerChunk<T> {
    fn at(&self, square: &Square) -> T {
        match self {
            Self::All(value) => *value,
            Self::Each(values) => values[square.chunk()],
        }
    }
}

impl TerrainTile {
    pub fn from_samples(HeightSamples { base, step, samples, holes }: HeightSamples) -> Result<Self, FormatError> {
        let is_sound = [base, base + step * f32::from(u16::MAX)].iter().all(|height| height.abs() <= MAX_COORDINATE);
        if !is_sound || samples.len() != SAMPLES || holes.len() != CHUNKS {
            return Err(FormatError::Invalid(format!(
                "has terrain of the wrong size, or over {MAX_COORDINATE} yards high"
            )));
        }
        let heights = Heights::Packed { base, step, samples };
        Ok(Self {
            version: "built".into(),
            areas: PerChunk::All(0),
            range: heights.range(),
            heights,
            flight_floor: None,
            liquids: None,
            holes: Some(holes).filter(|holes| holes.iter().any(|&bits| bits != 0)),
        })
    }

    /// `None` in a hole. Like every query here, it takes a world point that lies in this tile's grid.
    pub fn height(&self, point: Vec2) -> Option<f32> {
        let square = Square::of(point);
        let bit = square.row % 8 / 2 * 4 + square.column % 8 / 2;
        let solid = self.holes.as_ref().is_none_or(|holes| holes[square.chunk()] >> bit & 1 == 0);
        match &self.heights {
            // TrinityCore ignores holes in flat tiles, and its dungeons rely on that.
            Heights::Flat(height) => Some(*height),
            Heights::Packed { base, step, samples } => {
                solid.then(|| base + step * square.interpolate(|i| f32::from(samples[i])))
            }
            Heights::Exact(samples) => solid.then(|| square.interpolate(|i| samples[i])),
        }
    }

    /// An area id in current files; an exploration bit in older ones.
    pub fn area(&self, point: Vec2) -> u16 {
        self.areas.at(&Square::of(point))
    }

    /// The liquid over the ground at `point`.
    pub fn liquid(&self, point: Vec2) -> Option<Liquid> {
        let (liquids, square) = (self.liquids.as_ref()?, Square::of(point));
        let bits = liquids.bits.at(&square);
        if bits == 0 || !liquids.rows.contains(&square.row) || !liquids.columns.contains(&square.column) {
            return None;
        }
        let index = (square.row - liquids.rows.start) * liquids.columns.len() + square.column - liquids.columns.start;
        let level = liquids.levels.as_ref().map_or(liquids.level, |levels| levels[index]);
        let kind = match bits {
            _ if bits & liquids.magma_bit != 0 => LiquidKind::Magma,
            _ if bits & liquids.slime_bit != 0 => LiquidKind::Slime,
            _ => LiquidKind::Water,
        };
        (level != DRY_LEVEL && self.height(point).is_none_or(|ground| level >= ground)).then_some(Liquid {
            kind,
            bits,
            level,
        })
    }

    /// The height below which one has fallen out of the world: eight triangles round the tile's centre.
    pub fn flight_floor(&self, point: Vec2) -> f32 {
        let Some(lattice) = &self.flight_floor else { return DEFAULT_FLIGHT_FLOOR };
        let square = Square::of(point);
        let half = SQUARES as f32 / 2.0;
        let (u, v) = ((square.row as f32 + square.a) / half - 1.0, (square.column as f32 + square.b) / half - 1.0);
        let (row, column) = (2 * usize::from(u > 0.0), 2 * usize::from(v > 0.0));
        let edge = if u.abs() > v.abs() { lattice[3 * row + 1] } else { lattice[3 + column] };
        let (centre, corner) = (lattice[4], lattice[3 * row + column]);
        centre + (edge - centre) * u.abs().max(v.abs()) + (corner - edge) * u.abs().min(v.abs())
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    /// The lowest and highest ground.
    pub fn height_range(&self) -> (f32, f32) {
        self.range
    }

    pub fn distinct_areas(&self) -> std::collections::BTreeSet<u16> {
        match &self.areas {
            PerChunk::All(area) => [*area].into(),
            PerChunk::Each(areas) => areas.iter().copied().collect(),
        }
    }

    pub fn has_liquid(&self) -> bool {
        self.liquids.is_some()
    }

    /// Each is 2 x 2 squares.
    pub fn hole_count(&self) -> u32 {
        self.holes.iter().flatten().map(|bits| bits.count_ones()).sum()
    }
}
