//! How each kind of ground is drawn. Floors are coloured by asking the server's own code about each pixel.

use super::canvas::{Canvas, Colour};
use glam::{Vec2, Vec3, Vec3Swizzles};
use gridrealm_spatial::nav::Kind;
use gridrealm_spatial::terrain::{LiquidKind, SQUARE_SIZE, Terrain};
use gridrealm_spatial::vectors::{Form, STOREY, VectorMap};
use gridrealm_spatial::{Bounds, GridCoord, Ground, Rect, STEP_HEIGHT, Surface};
use std::collections::BTreeMap;

const NOTHING: Colour = [34, 36, 42, 255];
const WALL: Colour = [20, 16, 14, 255];
const LOW_WALL: Colour = [90, 130, 190, 255];
const GRASS: Colour = [128, 164, 98, 255];
const STONE: Colour = [208, 198, 180, 255];
const STAIRS: Colour = [200, 150, 70, 255];

/// All that is loaded.
pub fn extent(ground: &Ground) -> Rect {
    match &ground.surface {
        Surface::Tiles(tiles) => {
            Rect { min: Vec2::splat(-0.5), max: Vec2::new(tiles.map.width().into(), tiles.map.height().into()) - 0.5 }
        }
        Surface::Vectors(vectors) => {
            Rect::of(vectors.plans.iter().flat_map(|plan| &plan.outlines).flatten().copied()).grown(0.5)
        }
        Surface::Terrain(terrain) => {
            // A hole is 2 x 2 squares, and the edge of a height map is made of holes.
            let spots = |grid: GridCoord| {
                (0..64 * 64).map(move |it| grid.point((Vec2::new((it / 64) as f32, (it % 64) as f32) + 0.5) / 64.0))
            };
            let solid =
                terrain.loaded().flat_map(|(grid, _)| spots(grid)).filter(|&spot| terrain.height(spot).is_some());
            let fields = solid.map(|spot| Bounds::of([spot.extend(0.0)]).grown(SQUARE_SIZE));
            let models = terrain.loaded().flat_map(|(_, data)| data.scenery.placed()).map(|placed| placed.bounds);
            fields.reduce(Bounds::union).unwrap_or_else(|| models.fold(Bounds::EMPTY, Bounds::union)).footprint()
        }
    }
}

pub fn draw(ground: &Ground, below: f32, canvas: &mut Canvas) {
    match &ground.surface {
        Surface::Terrain(terrain) => draw_terrain(ground, terrain, below, canvas),
        Surface::Vectors(vectors) => draw_vectors(ground, vectors, below, canvas),
        Surface::Tiles(_) => canvas.shade(|spot| match ground.floor(spot.extend(0.0)) {
            Some(_) => STONE,
            None if ground.sees(spot.extend(0.0), spot.extend(0.0)) => LOW_WALL,
            None => WALL,
        }),
    }
}

fn draw_terrain(ground: &Ground, terrain: &Terrain, below: f32, canvas: &mut Canvas) {
    let step = canvas.yards_per_pixel;
    canvas.shade(|spot| {
        let floor = |offset: Vec2| ground.floor((spot + offset).extend(below));
        let Some(z) = floor(Vec2::ZERO) else { return NOTHING };
        let colour = match ground.liquid(spot.extend(z)).map(|liquid| liquid.kind) {
            Some(LiquidKind::Water) => [70, 120, 190, 255],
            Some(LiquidKind::Magma) => [220, 90, 30, 255],
            Some(LiquidKind::Slime) => [130, 190, 40, 255],
            None if terrain.height(spot) == Some(z) => GRASS,
            None => STONE,
        };
        // Lit from the top left.
        let light = 1.0 - 0.35 * ((floor(Vec2::new(-step, step)).unwrap_or(z) - z) / step).clamp(-0.5, 1.5);
        colour.map(|part| (f32::from(part) * light) as u8)
    });
    for (kind, corners) in terrain.loaded().flat_map(|(_, data)| &data.nav).flat_map(|tile| tile.polygons()) {
        if corners.iter().any(|corner| corner.z <= below) {
            let [red, green, blue] = if kind == Kind::Ground { [0, 190, 230] } else { [60, 60, 255] };
            canvas.fill(corners.iter().map(|corner| corner.xy()), [red, green, blue, 36]);
            canvas.line(corners.iter().chain(&corners[..1]).map(|corner| corner.xy()), 0.7, [0, 70, 110, 90]);
        }
    }
    let models: BTreeMap<_, _> =
        terrain.loaded().flat_map(|(_, data)| data.scenery.placed()).map(|it| (it.id, it)).collect();
    for [a, b, c] in models.into_values().flat_map(|placed| placed.triangles()) {
        let bounds = Bounds::of([a, b, c]);
        let is_upright = (b - a).cross(c - a).normalize_or(Vec3::Z).z.abs() < 0.3;
        if is_upright && bounds.size().z > STEP_HEIGHT && bounds.min.z <= below {
            canvas.line([a, b, c, a].into_iter().map(Vec3::xy), 1.0, WALL);
        }
    }
}

/// The highest floor that is not above `below`, and the stairs to and from it.
fn draw_vectors(ground: &Ground, vectors: &VectorMap, below: f32, canvas: &mut Canvas) {
    let level = ((below / STOREY) as usize).min(vectors.plans.len() - 1);
    canvas.shade(|spot| ground.floor(spot.extend(level as f32 * STOREY)).map_or(NOTHING, |_| STONE));
    for flight in vectors.plans[level.saturating_sub(1)..=level].iter().flat_map(|plan| &plan.stairs) {
        canvas.fill(flight.corners().into_iter(), STAIRS);
    }
    for shape in &vectors.plans[level].shapes {
        let colour = if shape.is_low { LOW_WALL } else { WALL };
        match &shape.form {
            Form::Line(points) => canvas.line(points.iter().copied(), 2.0, colour),
            Form::Solid(points) => canvas.fill(points.iter().copied(), colour),
            &Form::Circle(centre, radius) => {
                canvas.fill((0..63).map(|it| centre + Vec2::from_angle(it as f32 / 10.0) * radius), colour)
            }
        }
    }
}
