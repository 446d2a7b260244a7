//! Which tiles are open, as rows of bits, once for each of the four directions, so that a run of 55 tiles is looked
//! at in one step.

use glam::IVec2;

pub(super) const STRAIGHT: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
const RUN: i32 = 55;

/// The map turned so that one direction runs along its rows, inside a closed frame one tile wide.
#[derive(Clone)]
struct Board {
    bytes: Vec<u8>,
    row_bytes: usize,
}

#[derive(Clone)]
pub struct Boards {
    size: IVec2,
    boards: [Board; 4],
}

impl Board {
    /// At least 57 tiles from one on, the first in the lowest bit.
    #[inline(always)]
    fn run(&self, row: usize, along: usize) -> u64 {
        let first = row * self.row_bytes + along / 8;
        u64::from_le_bytes(self.bytes[first..first + 8].as_chunks().0[0]) >> (along % 8)
    }
}

impl Boards {
    pub(super) fn new(size: IVec2, open: impl Iterator<Item = IVec2>) -> Self {
        let board = |direction: usize| {
            let row_bytes = size[direction / 2] as usize / 8 + 2;
            Board { bytes: vec![0; (size[1 - direction / 2] as usize + 2) * row_bytes + 8], row_bytes }
        };
        let mut boards = Self { size, boards: std::array::from_fn(board) };
        open.for_each(|tile| boards.set(tile, true));
        boards
    }

    /// The row and the place along it. The tile may be in the frame.
    #[inline(always)]
    fn place(&self, direction: usize, tile: IVec2) -> (usize, usize) {
        let (along, across, length) =
            if direction < 2 { (tile.x, tile.y, self.size.x) } else { (tile.y, tile.x, self.size.y) };
        ((across + 1) as usize, if direction.is_multiple_of(2) { along + 1 } else { length - along } as usize)
    }

    /// The tile must be on the map.
    pub(super) fn set(&mut self, tile: IVec2, is_open: bool) {
        for direction in 0..4 {
            let ((row, along), board) = (self.place(direction, tile), &mut self.boards[direction]);
            let byte = &mut board.bytes[row * board.row_bytes + along / 8];
            *byte = *byte & !(1 << (along % 8)) | u8::from(is_open) << (along % 8);
        }
    }

    /// The tile must be on the map or next to it.
    #[inline(always)]
    pub(super) fn is_open(&self, tile: IVec2) -> bool {
        let (row, along) = self.place(0, tile);
        self.boards[0].run(row, along) & 1 != 0
    }

    /// Goes straight from a tile of the map. Gives the last step that can be taken and false, or the step to the first
    /// tile from which a shortest path may turn, and true.
    #[inline(always)]
    pub(super) fn scan(&self, direction: usize, from: IVec2, cuts_corners: bool) -> (i32, bool) {
        let ((row, along), board, mut gone) = (self.place(direction, from), &self.boards[direction], 0);
        loop {
            let [left, ahead, right] = [row - 1, row, row + 1].map(|row| board.run(row, along + gone as usize));
            let opens = |side: u64| if cuts_corners { !side & side >> 1 } else { side & !(side << 1) };
            let stops = (opens(left) | opens(right) | !ahead) & ((1 << (RUN + 1)) - 2);
            if stops != 0 {
                let steps = stops.trailing_zeros();
                let is_open = ahead >> steps & 1 != 0;
                return (gone + steps as i32 - i32::from(!is_open), is_open);
            }
            gone += RUN;
        }
    }
}
