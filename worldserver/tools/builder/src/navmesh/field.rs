//! The terrain of one grid and a margin round it, as the server will have it. Squares count from the grid's least corner.

use crate::height_map::HeightMap;
use glam::{IVec2, Vec2, Vec3};
use gridrealm_spatial::bounds::sides;
use gridrealm_spatial::coords::CELLS_PER_GRID;
use gridrealm_spatial::terrain::{SQUARE_SIZE, SQUARES};

pub const SQUARES_PER_CELL: i32 = SQUARES as i32 / CELLS_PER_GRID as i32;
const MARGIN: i32 = 2;
const SIDE: i32 = SQUARES as i32 + 2 * MARGIN + 1;

pub struct Field {
    origin: Vec2,
    /// The height at each square's least corner, and at its centre. The latter is infinite in a hole.
    heights: Vec<[f32; 2]>,
}

pub fn squares(first: IVec2, end: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| IVec2::new(x, y)))
}

impl Field {
    pub fn sample(map: &HeightMap, origin: Vec2) -> Self {
        let spot = |square: IVec2, offset: f32| origin + (square.as_vec2() + offset) * SQUARE_SIZE;
        let sample = |square: IVec2| {
            // A hole is 2 x 2 squares.
            let is_solid = map.covers(spot(square & !1, 1.0));
            [map.height(spot(square, 0.0)), if is_solid { map.height(spot(square, 0.5)) } else { f32::INFINITY }]
        };
        Self { origin, heights: squares(IVec2::splat(-MARGIN), IVec2::splat(SIDE - MARGIN)).map(sample).collect() }
    }

    pub fn numbers(&self) -> impl Iterator<Item = f32> {
        self.heights.iter().flatten().copied()
    }

    fn point(&self, square: IVec2, which: usize) -> Vec3 {
        let height = self.heights[((square.y + MARGIN) * SIDE + square.x + MARGIN) as usize][which];
        (self.origin + (square.as_vec2() + which as f32 / 2.0) * SQUARE_SIZE).extend(height)
    }

    pub fn corner(&self, square: IVec2) -> Vec3 {
        self.point(square, 0)
    }

    pub fn centre(&self, square: IVec2) -> Vec3 {
        self.point(square, 1)
    }

    /// Those of a cell and its margin, and whether the cell itself is without holes.
    pub fn triangles_round(&self, cell: IVec2) -> (Vec<[Vec3; 3]>, bool) {
        let (first, mut triangles) = (cell * SQUARES_PER_CELL, Vec::new());
        let is_solid = |square: &IVec2| self.centre(*square).z.is_finite();
        for square in squares(first - MARGIN, first + SQUARES_PER_CELL + MARGIN).filter(is_solid) {
            let corners = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|step| self.corner(square + step));
            triangles.extend(sides(&corners).map(|(a, b)| [a, b, self.centre(square)]));
        }
        (triangles, squares(first, first + SQUARES_PER_CELL).all(|square| is_solid(&square)))
    }
}
