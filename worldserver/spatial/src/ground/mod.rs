//! The questions that every kind of ground answers: where one may stand and what one can see (here), how one may move
//! (`moves`), and which way to go (`paths`).

mod course;
mod moves;
mod paths;

pub use course::Course;
pub use moves::STEP_HEIGHT;

use crate::collision::{DynamicTree, Hit, Placed};
use crate::coords::{MAX_COORDINATE, in_bounds};
use crate::regions::Regions;
use crate::terrain::{Blockers, GridData, Liquid, LiquidKind, Terrain};
use crate::tiles::TileLayer;
use crate::vectors::VectorMap;
use crate::{GridCoord, Ray};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::sync::Arc;
use std::time::Duration;

/// Lower than this, one cannot stand.
const HEADROOM: f32 = 1.5;
/// A swimmer's feet are this far under the surface.
const DRAUGHT: f32 = 1.3;
const MAX_STOREYS: usize = 64;

#[derive(Clone)]
pub enum Surface {
    Terrain(Terrain),
    Tiles(TileLayer),
    Vectors(Arc<VectorMap>),
}

/// One map instance's ground. A clone shares all that is fixed.
#[derive(Clone)]
pub struct Ground {
    pub surface: Surface,
    pub regions: Arc<Regions>,
    objects: DynamicTree,
}

impl From<Surface> for Ground {
    fn from(surface: Surface) -> Self {
        Self { surface, regions: Arc::default(), objects: DynamicTree::default() }
    }
}

/// The first surface of a model or object down to `bottom`.
fn model_under(grid: &GridData, objects: &DynamicTree, point: Vec3, bottom: f32) -> Option<(f32, Hit)> {
    let ray = Ray::between(point, point.with_z(bottom));
    let mut nearest = objects.first_hit(&ray).map(|(hit, _)| hit);
    grid.scenery.find_nearer(&ray, &mut nearest);
    nearest.map(|hit| (ray.at(hit.share).z, hit))
}

impl Ground {
    pub fn terrain(&self) -> Option<&Terrain> {
        if let Surface::Terrain(terrain) = &self.surface { Some(terrain) } else { None }
    }

    /// Loads or frees one grid of terrain. The other kinds of ground are loaded whole.
    pub fn set_grid(&mut self, grid: GridCoord, data: Option<Arc<GridData>>) {
        if let Surface::Terrain(terrain) = &mut self.surface {
            terrain.set(grid, data);
        }
    }

    pub fn objects(&self) -> &DynamicTree {
        &self.objects
    }

    /// It replaces any object with the same id.
    pub fn add_object(&mut self, placed: Placed) {
        self.remove_object(placed.id);
        if let Surface::Tiles(tiles) = &mut self.surface {
            tiles.cover(&placed, STEP_HEIGHT, 1);
        }
        self.objects.insert(placed);
    }

    pub fn remove_object(&mut self, id: u64) {
        if let (Some(placed), Surface::Tiles(tiles)) = (self.objects.remove(id), &mut self.surface) {
            tiles.cover(&placed, STEP_HEIGHT, -1);
        }
    }

    pub fn update(&mut self, diff: Duration) {
        self.objects.update(diff);
    }

    /// The height at which one would stand, at or under a point.
    #[inline]
    pub fn floor(&self, point: Vec3) -> Option<f32> {
        self.floor_among(&self.objects, point)
    }

    #[inline]
    fn floor_among(&self, objects: &DynamicTree, point: Vec3) -> Option<f32> {
        match &self.surface {
            Surface::Tiles(tiles) => tiles.map.is_walkable(point.xy()).then_some(0.0),
            Surface::Vectors(vectors) => vectors.stand(point).map(|place| place.z),
            Surface::Terrain(terrain) => {
                let grid = terrain.grid(point.xy())?;
                let field = grid.tile.as_ref().and_then(|tile| tile.height(point.xy())).filter(|&z| z <= point.z);
                if grid.scenery.placed().is_empty() && objects.is_empty() {
                    return field;
                }
                model_under(grid, objects, point, field.unwrap_or(-MAX_COORDINATE)).map(|(z, _)| z).or(field)
            }
        }
    }

    /// Where one who is put at a spot comes to stand or swim: under `z` if there is a floor there, and otherwise on the
    /// lowest floor that is not underground.
    pub fn land(&self, spot: Vec2, z: Option<f32>) -> Option<Vec3> {
        let floor = match z.filter(|z| z.abs() < MAX_COORDINATE && in_bounds(spot)) {
            // On vector layers only a wall can be in the way, and then no other floor will do.
            Some(z) => {
                self.floor_underfoot(spot.extend(z)).or_else(|| self.terrain().and_then(|_| self.lowest_floor(spot)))
            }
            None => self.lowest_floor(spot),
        };
        Some(self.afloat(spot.extend(floor?)))
    }

    /// Of those with room to stand, and not underground.
    pub fn lowest_floor(&self, spot: Vec2) -> Option<f32> {
        let Surface::Terrain(terrain) = &self.surface else { return self.floor(spot.extend(0.0)) };
        let (grid, field) = (terrain.grid(spot)?, terrain.height(spot));
        let top = grid.scenery.top().max(field.unwrap_or(f32::MIN));
        let (mut ceiling, mut from, mut lowest) = (f32::INFINITY, top.max(-MAX_COORDINATE) + STEP_HEIGHT, None);
        let has_room = |z: f32, ceiling: f32| {
            ceiling == f32::INFINITY || (ceiling - z >= HEADROOM && !self.is_enclosed(spot.extend(z)))
        };
        for _ in 0..MAX_STOREYS {
            let bottom = field.unwrap_or(-MAX_COORDINATE);
            let Some((z, hit)) = model_under(grid, &self.objects, spot.extend(from), bottom).filter(|_| from > bottom)
            else {
                break;
            };
            if lowest.is_none() || (hit.facing > 0.0 && has_room(z, ceiling)) {
                lowest = Some(z);
            }
            (ceiling, from) = (z, z - 0.01);
        }
        field.filter(|&z| has_room(z, ceiling)).or(lowest)
    }

    /// Whether feet at a point are inside something solid: all round and above, one sees the backs of its faces.
    pub fn is_enclosed(&self, point: Vec3) -> bool {
        let sees_a_back = |direction: Vec3| {
            let from = point + Vec3::Z * STEP_HEIGHT;
            let hit = self
                .terrain()
                .and_then(|it| it.first_hit(&Ray::between(from, from + direction * 200.0), Blockers::Models));
            hit.is_some_and(|hit| hit.facing < 0.0)
        };
        let directions =
            (0..8).map(|index| Vec2::from_angle(0.1 + index as f32 * std::f32::consts::FRAC_PI_4).extend(0.0));
        // Not all, since solids overlap.
        sees_a_back(Vec3::Z) && directions.filter(|&direction| sees_a_back(direction)).count() >= 6
    }

    /// For a point with no floor under it: whether it is underground, or has fallen past `bottom` or past the height
    /// at which its grid says the world ends.
    pub fn is_beneath_the_world(&self, point: Vec3, bottom: f32) -> bool {
        let tile = self.terrain().and_then(|terrain| terrain.tile(point.xy()));
        point.z < bottom
            || tile.is_some_and(|tile| tile.height(point.xy()).is_some() || point.z < tile.flight_floor(point.xy()))
    }

    /// A point on a floor, raised to swimming height if the liquid over it is deep.
    fn afloat(&self, point: Vec3) -> Vec3 {
        self.liquid(point).map_or(point, |liquid| point.with_z(point.z.max(liquid.level - DRAUGHT)))
    }

    /// The liquid that a point is in or over, with no floor between.
    pub fn liquid(&self, point: Vec3) -> Option<Liquid> {
        let terrain = self.terrain()?;
        if let Some(interior) = terrain.interior(point).filter(|it| it.liquid.is_some() || !it.is_outdoors) {
            return interior.liquid.map(|(type_id, level)| Liquid {
                kind: LiquidKind::of_type(type_id),
                bits: 0,
                level,
            });
        }
        let mut found = terrain.tile(point.xy()).and_then(|tile| tile.liquid(point.xy()));
        let is_open_to = |level: f32| match level > point.z {
            true => self.floor(point.with_z(level)).is_none_or(|floor| floor <= point.z + STEP_HEIGHT),
            false => self.floor(point + Vec3::Z * 0.1).is_none_or(|floor| floor <= level),
        };
        found = found.filter(|liquid| is_open_to(liquid.level));
        self.regions.liquids_at(point.xy(), |kind, level| {
            if found.is_none_or(|other| level > other.level) && is_open_to(level) {
                found = Some(Liquid { kind, bits: 0, level });
            }
        });
        found
    }

    /// Whether nothing lies between two points. Raise them to eye height first.
    #[inline]
    pub fn sees(&self, from: Vec3, to: Vec3) -> bool {
        self.sees_past(from, to, Blockers::All)
    }

    #[inline]
    pub fn sees_past(&self, from: Vec3, to: Vec3, blockers: Blockers) -> bool {
        let Surface::Terrain(terrain) = &self.surface else { return self.first_hit(from, to, blockers).is_none() };
        let ray = Ray::between(from, to);
        in_bounds(from.xy())
            && in_bounds(to.xy())
            && !terrain.blocks(&ray, blockers)
            && self.objects.first_hit(&ray).is_none()
    }

    /// Where sight from `from` towards `to` ends, if it is before `to`.
    pub fn first_hit(&self, from: Vec3, to: Vec3, blockers: Blockers) -> Option<Vec3> {
        if !in_bounds(from.xy()) || !in_bounds(to.xy()) {
            return Some(from);
        }
        let ray = Ray::between(from, to);
        let fixed = match &self.surface {
            Surface::Terrain(terrain) => terrain.first_hit(&ray, blockers).map(|hit| hit.share),
            Surface::Tiles(tiles) => tiles.map.stops_sight(from.xy(), to.xy()),
            Surface::Vectors(vectors) => {
                let sweep = vectors.sweep(from, to.xy(), 0.0);
                sweep.stop.map(|stop| stop.0).or((sweep.floor != vectors.floor_of(to)).then_some(0.5))
            }
        };
        let object = self.objects.first_hit(&ray).map(|(hit, _)| hit.share);
        fixed.into_iter().chain(object).reduce(f32::min).map(|share| ray.at(share))
    }
}
