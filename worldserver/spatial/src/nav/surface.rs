//! The triangles that give a polygon its heights, tested four at once.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

pub(super) struct FourTriangles {
    /// The x and y of each one's first corner.
    origin: [Vec4; 2],
    /// From an offset in x and y to the shares of the second and of the third corner.
    to_shares: [[Vec4; 2]; 2],
    heights: [Vec4; 3],
}

impl FourTriangles {
    /// From one to four.
    pub fn new(triangles: &[[Vec3; 3]]) -> Self {
        let row = |number: &dyn Fn([Vec3; 3]) -> f32| {
            Vec4::from_array(std::array::from_fn(|lane| number(triangles[lane % triangles.len()])))
        };
        // Not finite for a triangle that stands on edge, which then holds no spot.
        let inverse = |[a, b, c]: [Vec3; 3]| {
            let (first, second) = ((b - a).xy(), (c - a).xy());
            [-second.perp(), first.perp()].map(|row| row / first.perp_dot(second))
        };
        Self {
            origin: [0, 1].map(|axis| row(&|[a, ..]| a[axis])),
            to_shares: [0, 1].map(|share| [0, 1].map(|axis| row(&|it| inverse(it)[share][axis]))),
            heights: [0, 1, 2].map(|corner| row(&|it| it[corner].z)),
        }
    }

    /// Of the triangle that the spot is deepest in: the least share of any corner, and the height there or at its edge.
    #[inline]
    pub fn deepest(&self, spot: Vec2) -> (f32, f32) {
        let (x, y) = (spot.x - self.origin[0], spot.y - self.origin[1]);
        let [second, third] = &self.to_shares;
        let (second, third) = (second[0] * x + second[1] * y, third[0] * x + third[1] * y);
        let first = 1.0 - second - third;
        let depth = Vec4::select(first.is_finite_mask(), first.min(second).min(third), Vec4::MIN);
        let (first, second, third) = (first.max(Vec4::ZERO), second.max(Vec4::ZERO), third.max(Vec4::ZERO));
        let height =
            (first * self.heights[0] + second * self.heights[1] + third * self.heights[2]) / (first + second + third);
        let deepest = depth.max_element();
        (deepest, height[depth.cmpeq(Vec4::splat(deepest)).bitmask().trailing_zeros() as usize % 4])
    }
}
