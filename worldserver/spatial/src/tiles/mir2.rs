//! Legend of Mir 2 `.map` files: a header, then fixed-size cells in column order.

use super::{Corners, Mark, TileKind, TileMap};
use crate::FormatError;
use crate::bytes::Cursor;
use crate::coords::HALF_MAP;
use glam::IVec2;

const MAX_SIDE: u16 = HALF_MAP as u16;
const FISHING_LIGHTS: std::ops::Range<u8> = 100..120;

struct Layout {
    variant: u8,
    width: u16,
    height: u16,
    key: u16,
    start: usize,
    cell_size: usize,
    door_byte: Option<usize>,
    light_byte: Option<usize>,
}

impl TileMap {
    pub fn parse_mir2(file: &[u8]) -> Result<Self, FormatError> {
        let layout = Layout::read(file)?;
        let (width, height) = (layout.width, layout.height);
        if !(1..=MAX_SIDE).contains(&width) || !(1..=MAX_SIDE).contains(&height) {
            return Err(FormatError::Invalid(format!(
                "is not a Mir 2 map, or is encrypted: its header says {width} x {height} tiles (1 to {MAX_SIDE} a side)"
            )));
        }
        let size = usize::from(width) * usize::from(height) * layout.cell_size;
        let cells = Cursor::new(file, layout.start, "tile data of this Mir 2 map").take(size)?;
        let (mut doors, mut fishing) = (Vec::new(), Vec::new());
        let map = Self::from_fn(width, height, Corners::Cut, |x, y| {
            let cell = &cells[(usize::from(x) * usize::from(height) + usize::from(y)) * layout.cell_size..];
            let at = IVec2::new(x.into(), y.into());
            if let Some(value) = layout.door_byte.map(|byte| cell[byte] & 0x7f).filter(|&id| id != 0) {
                doors.push(Mark { at, value });
            }
            if let Some(light) = layout.light_byte.map(|byte| cell[byte]).filter(|l| FISHING_LIGHTS.contains(l)) {
                fishing.push(Mark { at, value: light - FISHING_LIGHTS.start });
            }
            layout.kind(cell)
        });
        Ok(Self {
            variant: Some(layout.variant),
            trailing_bytes: file.len() - layout.start - size,
            doors,
            fishing,
            ..map
        })
    }
}

/// Few variants have a true signature, so the order of these tests matters.
fn detect_variant(file: &[u8]) -> u8 {
    let has = |bytes: &[(usize, u8)]| bytes.iter().all(|(offset, byte)| file.get(*offset) == Some(byte));
    let side = |offset| Cursor::new(file, offset, "").u16().map_or(0, usize::from);
    let length_with = |cell_size| 52 + side(0) * side(2) * cell_size;
    match file.len() {
        _ if has(&[(2, b'C'), (3, b'#')]) => 100,
        _ if has(&[(0, 0), (1, 0)]) => 5,
        _ if has(&[(0, 0x0f), (5, b'S'), (14, b'3')]) => 6,
        _ if has(&[(0, 0x15), (4, b'2'), (6, b'A'), (19, b'1')]) => 4,
        _ if has(&[(0, 0x10), (2, b'a'), (7, b'1'), (14, b'1')]) => 1,
        _ if has(&[(0, 0x0d), (1, b'L'), (7, b' '), (11, b'm')]) => 7,
        length if length == length_with(12) => 0,
        length if length == length_with(14) => 2,
        length if length == length_with(36) => 3,
        length if has(&[(4, 0x0f)]) || has(&[(4, 0x03), (18, b'\r'), (19, b'\n')]) => {
            if length > length_with(14) {
                3
            } else {
                2
            }
        }
        _ => 0,
    }
}

impl Layout {
    fn read(file: &[u8]) -> Result<Self, FormatError> {
        let variant = detect_variant(file);
        let word = |offset| Cursor::new(file, offset, "header of a Mir 2 map").u16();
        let (width_at, height_at, key_at, start, cell_size, door_byte, light_byte) = match variant {
            0 => (0, 2, None, 52, 12, Some(6), Some(11)),
            1 => (21, 25, Some(23), 54, 15, Some(8), Some(13)),
            2 => (0, 2, None, 52, 14, Some(6), Some(11)),
            3 => (0, 2, None, 52, 36, Some(6), Some(11)),
            4 => (31, 35, Some(33), 64, 12, Some(6), None),
            5 => {
                let backdrop = 3 * usize::from(word(22)?.div_ceil(2)) * usize::from(word(24)? / 2);
                (22, 24, None, 28 + backdrop, 14, None, None)
            }
            6 => (16, 18, None, 40, 20, None, None),
            7 => (21, 25, None, 54, 15, Some(8), Some(13)),
            _ => match word(0)? {
                1 => (4, 6, None, 8, 26, Some(14), Some(25)),
                other => {
                    return Err(FormatError::Invalid(format!(
                        "is version {other} of Crystal's map format; only version 1 is read"
                    )));
                }
            },
        };
        let key = key_at.map_or(Ok(0), word)?;
        let (width, height) = (word(width_at)? ^ key, word(height_at)? ^ key);
        Ok(Self { variant, width, height, key, start, cell_size, door_byte, light_byte })
    }

    fn kind(&self, cell: &[u8]) -> TileKind {
        let word = |offset: usize| u16::from_le_bytes([cell[offset], cell[offset + 1]]);
        let top_bit = |offset| word(offset) & 0x8000 != 0;
        let (high_first, low, high) = match self.variant {
            0 | 2 | 3 => (top_bit(4), top_bit(2), top_bit(0)),
            1 => (false, (word(6) ^ self.key) & 0x8000 != 0, (word(2) ^ 0xAA38) & 0x2000 != 0),
            4 => (false, top_bit(2), top_bit(0)),
            5 | 6 => (cell[0] & 1 == 0, cell[0] & 2 == 0, false),
            7 => (false, top_bit(6), top_bit(0)),
            _ => (false, top_bit(12), word(4) & 0x2000 != 0),
        };
        match (high_first, low, high) {
            (true, _, _) | (false, false, true) => TileKind::HighWall,
            (false, true, _) => TileKind::LowWall,
            (false, false, false) => TileKind::Walkable,
        }
    }
}
