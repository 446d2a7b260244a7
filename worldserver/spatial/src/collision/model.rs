//! A model in its own space, and a model put somewhere.

use super::mesh::Mesh;
use crate::coords::MAX_COORDINATE;
use crate::{Bounds, FormatError, Ray};
use glam::{Affine3A, Vec2, Vec3, Vec3A, Vec3Swizzles};
use std::sync::Arc;

/// The side of a cell of a room's liquid, in yards.
const LIQUID_CELL: f32 = 533.333 / 128.0;

pub struct Model {
    pub mesh: Mesh,
    /// Only TrinityCore's buildings have them.
    pub(super) rooms: Vec<Room>,
}

pub(super) struct Room {
    pub bounds: Bounds,
    pub id: u32,
    pub is_outdoors: bool,
    pub triangles: std::ops::Range<u32>,
    pub liquid: Option<RoomLiquid>,
}

pub(super) struct RoomLiquid {
    pub type_id: u32,
    pub corner: Vec2,
    /// In cells. With none, `levels` has one level for the whole room.
    pub size: [usize; 2],
    pub levels: Box<[f32]>,
    pub flags: Box<[u8]>,
}

/// The part of a building that a point is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interior {
    pub room: u32,
    pub is_outdoors: bool,
    pub floor: f32,
    /// A LiquidType id and a level.
    pub liquid: Option<(u32, f32)>,
}

impl RoomLiquid {
    fn level(&self, point: Vec2) -> Option<f32> {
        let ([columns, rows], at) = (self.size, (point - self.corner) / LIQUID_CELL);
        if columns == 0 || rows == 0 {
            return self.levels.first().copied();
        }
        let (x, y, [a, b]) = (at.x as usize, at.y as usize, at.fract().to_array());
        if at.min_element() < 0.0 || x >= columns || y >= rows || self.flags[x + y * columns] & 0xf == 0xf {
            return None;
        }
        let level = |dx, dy| self.levels[x + dx + (y + dy) * (columns + 1)];
        let middle = if a > b { level(1, 0) } else { level(0, 1) };
        Some(level(0, 0) + a.max(b) * (middle - level(0, 0)) + a.min(b) * (level(1, 1) - middle))
    }
}

/// Looks up each corner, and refuses those that are missing or not finite.
pub fn gather_triangles(vertices: &[Vec3], corners: &[[u32; 3]]) -> Result<Vec<[Vec3; 3]>, FormatError> {
    let vertex = |index: u32| match vertices.get(index as usize) {
        Some(&vertex) if vertex.abs().cmple(Vec3::splat(MAX_COORDINATE)).all() => Ok(vertex),
        Some(vertex) => Err(FormatError::Invalid(format!("has a triangle with a corner at {vertex}"))),
        None => Err(FormatError::Invalid(format!("has a triangle with corner {index} of {}", vertices.len()))),
    };
    corners.iter().map(|&[a, b, c]| Ok([vertex(a)?, vertex(b)?, vertex(c)?])).collect()
}

impl Model {
    pub fn new(triangles: &[[Vec3; 3]]) -> Self {
        Self { mesh: Mesh::new(triangles), rooms: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub share: f32,
    /// 1 where the surface squarely faces the ray's origin, down to -1 where its back does.
    pub facing: f32,
}

#[derive(Clone)]
pub struct Placed {
    pub model: Arc<Model>,
    pub bounds: Bounds,
    /// The same in each grid that lists it.
    pub id: u64,
    /// A tree or a crate, as against a building.
    pub is_prop: bool,
    to_world: Affine3A,
    /// Applied after the origin is taken off, which keeps precision far from the map's centre.
    to_model: glam::Mat3A,
    is_only_shifted: bool,
}

impl Placed {
    /// `None` if the model is empty, or `to_world` flattens it or throws it far off the map.
    pub fn new(model: Arc<Model>, to_world: Affine3A, id: u64, is_prop: bool) -> Option<Self> {
        let corners = model.mesh.bounds.corners().map(|corner| to_world.transform_point3(corner));
        let to_model = to_world.matrix3.try_inverse().filter(glam::Mat3A::is_finite)?;
        let is_sound = corners.iter().all(|corner| corner.abs().cmple(Vec3::splat(MAX_COORDINATE)).all());
        is_sound.then(|| Self {
            model,
            bounds: Bounds::of(corners).grown(0.01),
            id,
            is_prop,
            to_world,
            to_model,
            is_only_shifted: to_model == glam::Mat3A::IDENTITY,
        })
    }

    fn local(&self, point: Vec3A) -> Vec3A {
        self.to_model * (point - self.to_world.translation)
    }

    #[inline]
    fn local_ray(&self, ray: &Ray) -> Ray {
        if self.is_only_shifted {
            return Ray { origin: ray.origin - self.to_world.translation, ..*ray };
        }
        Ray::new(self.local(ray.origin), self.to_model * ray.span)
    }

    #[inline]
    pub fn blocks(&self, ray: &Ray) -> bool {
        self.model.mesh.blocks(&self.local_ray(ray))
    }

    pub fn first_hit(&self, ray: &Ray, limit: f32) -> Option<Hit> {
        let hit = self.model.mesh.first_hit(&self.local_ray(ray), limit, |_| true)?;
        Some(Hit { share: hit.share, facing: hit.facing })
    }

    /// Whether a point is within `margin` yards of the model's own, turned box.
    pub fn surrounds(&self, point: Vec3, margin: f32) -> bool {
        let (bounds, rows) = (self.model.mesh.bounds, self.to_model.transpose());
        let margin = Vec3A::new(rows.x_axis.length(), rows.y_axis.length(), rows.z_axis.length()) * margin;
        Bounds { min: bounds.min - margin, max: bounds.max + margin }.contains(self.local(point.into()))
    }

    /// The corners of that box's base, each moved out by `margin` yards along both sides.
    pub fn outline(&self, margin: f32) -> [Vec2; 4] {
        let corners = self.model.mesh.bounds.corners();
        let [along, across] =
            [self.to_world.matrix3.x_axis, self.to_world.matrix3.y_axis].map(|axis| axis.xy().normalize_or_zero());
        let outward = [-along - across, along - across, along + across, across - along];
        std::array::from_fn(|index| self.to_world.transform_point3(corners[index]).xy() + outward[index] * margin)
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.model.mesh.triangles().map(|corners| transform_triangle(&self.to_world, corners))
    }

    /// Of the rooms whose box holds the point, the one with the nearest floor beneath it.
    pub(super) fn interior(&self, point: Vec3) -> Option<Interior> {
        let (local, depth) = (self.local(point.into()), self.bounds.size().z + 1.0);
        let ray = Ray::between(point + Vec3::Z * 0.1, point - Vec3::Z * depth);
        let room_of = |triangle| &self.model.rooms[self.model.rooms.partition_point(|it| it.triangles.end <= triangle)];
        let hit = Some(self).filter(|it| !it.is_prop && !it.model.rooms.is_empty()).and_then(|it| {
            it.model.mesh.first_hit(&it.local_ray(&ray), 1.0, |triangle| room_of(triangle).bounds.contains(local))
        })?;
        let room = room_of(hit.triangle);
        let liquid = room.liquid.as_ref().and_then(|liquid| {
            Some((liquid.type_id, self.to_world.transform_point3a(local.with_z(liquid.level(local.xy())?)).z))
        });
        Some(Interior { room: room.id, is_outdoors: room.is_outdoors, floor: ray.at(hit.share).z, liquid })
    }
}

/// A mirror turns a triangle over, and this turns it back.
pub fn transform_triangle(transform: &Affine3A, corners: [Vec3; 3]) -> [Vec3; 3] {
    let [a, b, c] = corners.map(|corner| transform.transform_point3(corner));
    if transform.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] }
}
