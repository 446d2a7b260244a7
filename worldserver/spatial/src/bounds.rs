//! Boxes and line segments.

use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = impl Into<Vec3A>>) -> Self {
        points.into_iter().map(Into::into).fold(Self::EMPTY, |all, it| all.union(Self { min: it, max: it }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn centre(self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    pub fn size(self) -> Vec3A {
        self.max - self.min
    }

    pub fn contains(self, point: impl Into<Vec3A>) -> bool {
        let point = point.into();
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// The first four go round the bottom.
    pub fn corners(self) -> [Vec3; 8] {
        let pick = |index: usize, axis: usize| match [[0, 1, 1, 0][index % 4], index / 2 % 2, index / 4][axis] {
            0 => self.min[axis],
            _ => self.max[axis],
        };
        std::array::from_fn(|index| Vec3::new(pick(index, 0), pick(index, 1), pick(index, 2)))
    }

    /// Its surface, facing outward.
    pub fn triangles(self) -> Vec<[Vec3; 3]> {
        let (corners, faces) =
            (self.corners(), [[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]]);
        faces
            .into_iter()
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
            .map(|it| it.map(|corner| corners[corner]))
            .collect()
    }

    pub fn footprint(self) -> Rect {
        Rect { min: self.min.xy(), max: self.max.xy() }
    }

    /// The shares of `ray`, up to `limit`, at which it enters and leaves.
    pub(crate) fn clip(self, ray: &Ray, limit: f32) -> Option<(f32, f32)> {
        let (a, b) = ((self.min - ray.origin) * ray.inverse, (self.max - ray.origin) * ray.inverse);
        let (enter, leave) = (a.min(b).max_element().max(0.0), a.max(b).min_element().min(limit));
        (enter <= leave).then_some((enter, leave))
    }
}

/// An axis-aligned rectangle in the x-y plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    pub fn of(points: impl IntoIterator<Item = Vec2>) -> Self {
        let empty = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
        points.into_iter().fold(empty, |all, it| Self { min: all.min.min(it), max: all.max.max(it) })
    }

    pub fn around(centre: Vec2, reach: f32) -> Self {
        Self { min: centre - reach, max: centre + reach }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn centre(self) -> Vec2 {
        (self.min + self.max) * 0.5
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Anticlockwise from `min`.
    pub fn corners(self) -> [Vec2; 4] {
        [self.min, Vec2::new(self.max.x, self.min.y), self.max, Vec2::new(self.min.x, self.max.y)]
    }
}

/// A segment. A place on it is a share: 0 at its origin and 1 at its end.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub(crate) origin: Vec3A,
    pub(crate) span: Vec3A,
    /// Finite, so that no product with it is NaN.
    pub(crate) inverse: Vec3A,
}

impl Ray {
    pub fn between(from: Vec3, to: Vec3) -> Self {
        Self::new(from.into(), Vec3A::from(to) - Vec3A::from(from))
    }

    pub(crate) fn new(origin: Vec3A, span: Vec3A) -> Self {
        Self { origin, span, inverse: span.recip().min(Vec3A::splat(1e20)).max(Vec3A::splat(-1e20)) }
    }

    pub fn at(&self, share: f32) -> Vec3 {
        (self.origin + self.span * share).into()
    }
}

/// Each side of a closed outline.
pub fn sides<T: Copy>(outline: &[T]) -> impl Iterator<Item = (T, T)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

/// By the even-odd rule, so the outline may be concave.
pub fn encloses(outline: &[Vec2], point: Vec2) -> bool {
    let is_crossed = |&(a, b): &(Vec2, Vec2)| {
        // Always from below, so that of two outlines that share a side exactly one holds a point on it.
        let (low, high) = if a.y < b.y { (a, b) } else { (b, a) };
        (low.y..high.y).contains(&point.y) && (high - low).perp_dot(point - low) > 0.0
    };
    sides(outline).filter(is_crossed).count() % 2 == 1
}

/// The share of the way from `a` to `b` that is nearest to `point`.
pub fn nearest_share(a: Vec2, b: Vec2, point: Vec2) -> f32 {
    ((point - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}
