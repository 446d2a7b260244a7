//! The navmesh of a cell that can be walked all over: rectangles of the terrain's squares, each of one kind.

use super::Pool;
use super::field::{Field, SQUARES_PER_CELL, squares};
use glam::{IVec2, Vec3, Vec3Swizzles};
use gridrealm_spatial::bounds::encloses;
use gridrealm_spatial::nav::{Beyond, Kind, NavData, Polygon};

/// In squares. A larger polygon would have too many triangles to look through.
const MAX_SIDE: i32 = 8;
/// How far a polygon's triangles may be from the terrain, in yards.
const MAX_ERROR: f32 = 0.25;

/// The squares from `first` up to `end`.
#[derive(Clone, Copy)]
struct Block {
    first: IVec2,
    end: IVec2,
}

impl Block {
    fn halves(self) -> Option<[Self; 2]> {
        let (size, mut low, mut high) = (self.end - self.first, self, self);
        let axis = size.max_position();
        low.end[axis] -= size[axis] / 2;
        high.first[axis] = low.end[axis];
        (size[axis] > 1).then_some([low, high])
    }

    /// Anticlockwise.
    fn corners(self, field: &Field) -> [Vec3; 4] {
        [self.first, self.end.with_y(self.first.y), self.end, self.end.with_x(self.first.x)].map(|it| field.corner(it))
    }

    /// Whether the two triangles between its corners stay near the terrain.
    fn is_flat(self, field: &Field) -> bool {
        let [a, b, c, d] = self.corners(field).map(|corner| corner.z);
        squares(self.first, self.end + 1).all(|square| {
            let at = (square - self.first).as_vec2() / (self.end - self.first).as_vec2();
            let middle = if at.x > at.y { b } else { d };
            (a + at.max_element() * (middle - a) + at.min_element() * (c - middle) - field.corner(square).z).abs()
                <= MAX_ERROR
        })
    }
}

pub fn bake(field: &Field, cell: IVec2, pools: &[&Pool]) -> NavData {
    let kind_of = |square: IVec2| {
        let centre = field.centre(square);
        pools
            .iter()
            .find(|it| centre.z < it.below && encloses(it.outline, centre.xy()))
            .map_or(Kind::Ground, |it| it.kind)
    };
    let (mut data, first) = (NavData::default(), cell * SQUARES_PER_CELL);
    let mut waiting = vec![Block { first, end: first + SQUARES_PER_CELL }];
    while let Some(block) = waiting.pop() {
        let kind = kind_of(block.first);
        if (block.end - block.first).max_element() > MAX_SIDE
            || squares(block.first, block.end).any(|it| kind_of(it) != kind)
        {
            waiting.extend(block.halves().into_iter().flatten());
            continue;
        }
        let edges = add_corners(block, field, &mut data.vertices).map(|vertex| (vertex, Beyond::Open)).into();
        let (mut surface, mut pieces) = (Vec::new(), vec![block]);
        while let Some(piece) = pieces.pop() {
            match piece.halves().filter(|_| !piece.is_flat(field)) {
                Some(halves) => pieces.extend(halves),
                None => {
                    let [a, b, c, d] = add_corners(piece, field, &mut data.vertices);
                    surface.extend([[a, b, c], [a, c, d]]);
                }
            }
        }
        data.polygons.push(Polygon { kind, edges, surface });
    }
    data
}

fn add_corners(block: Block, field: &Field, vertices: &mut Vec<Vec3>) -> [u32; 4] {
    block.corners(field).map(|corner| {
        vertices.iter().position(|&known| known == corner).unwrap_or_else(|| {
            vertices.push(corner);
            vertices.len() - 1
        }) as u32
    })
}
