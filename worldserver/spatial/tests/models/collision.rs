use crate::*;
use glam::{Affine3A, Quat};
use gridrealm_spatial::collision::{Bih, Mesh, Model, Placed, Scenery};
use gridrealm_spatial::terrain::{Blockers, GridData, HeightSamples, Terrain, TerrainTile};
use gridrealm_spatial::{Bounds, GridCoord, Ground, Ray, Rect, Surface};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

/// The nearest share at which the segment meets a triangle grown or shrunk by `slack`, in double precision.
fn nearest(triangles: impl Iterator<Item = [Vec3; 3]>, from: Vec3, to: Vec3, slack: f64) -> f64 {
    let meet = |corners: [Vec3; 3]| {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let solved =
            glam::DMat3::from_cols(b - a, c - a, (from - to).as_dvec3()).try_inverse()? * (from.as_dvec3() - a);
        let is_inside = solved.x.min(solved.y).min(1.0 - solved.x - solved.y) >= -slack;
        (is_inside && (-slack..1.0 + slack).contains(&solved.z)).then_some(solved.z)
    };
    triangles.filter_map(meet).fold(f64::INFINITY, f64::min)
}

#[track_caller]
fn assert_nearest(found: Option<f32>, triangles: &[[Vec3; 3]], from: Vec3, to: Vec3) {
    let [loose, tight] = [2e-3, -2e-3].map(|slack| nearest(triangles.iter().copied(), from, to, slack));
    let found = found.map_or(f64::INFINITY, f64::from);
    assert!(
        loose - 2e-3 <= found && found <= tight + 2e-3,
        "{found} is not from {loose} to {tight}, for {from} to {to}"
    );
}

fn soup(rng: &mut Rng, count: usize, reach: f32) -> Vec<[Vec3; 3]> {
    let triangle = |_| {
        let centre = point(rng, reach);
        [(); 3].map(|()| centre + point(rng, 3.0))
    };
    (0..count).map(triangle).collect()
}

/// Often along an axis, where a ray's inverse is infinite.
fn segment(rng: &mut Rng, reach: f32) -> (Vec3, Vec3) {
    let (from, mut to) = (point(rng, reach), point(rng, reach));
    (0..3).filter(|_| rng.u8(..4) == 0).for_each(|axis| to[axis] = from[axis]);
    (from, to)
}

#[test]
fn the_bih_offers_exactly_the_boxes_on_a_ray() {
    for_seeds(200, |rng| {
        let (count, piled) = (rng.usize(..200), rng.u8(..5) == 0);
        let random_box = |_| {
            let centre = if piled { Vec3::ONE } else { point(rng, 50.0) };
            let half = point(rng, 20.0) * rng.f32();
            Bounds::of([centre - half, centre + half])
        };
        let boxes: Vec<_> = (0..count).map(random_box).collect();
        let tree = Bih::new(boxes.iter().copied().zip(0..));
        for _ in 0..30 {
            let ((from, to), mut offered) = (segment(rng, 60.0), BTreeSet::new());
            tree.along(&Ray::between(from, to), 1.0, |item, limit| {
                assert!(offered.insert(item as usize), "offered twice");
                limit
            });
            for (index, bounds) in boxes.iter().enumerate() {
                let meets = |it: Bounds| it.contains(from) || nearest(it.triangles().into_iter(), from, to, 0.0) <= 1.0;
                let is_offered = offered.contains(&index);
                let inner = Some(bounds.grown(-0.01)).filter(|it| it.size().min_element() > 0.0);
                assert!(if is_offered { meets(bounds.grown(0.01)) } else { !inner.is_some_and(meets) });
            }
        }
    });
}

#[test]
fn a_mesh_finds_the_nearest_triangle() {
    for_seeds(100, |rng| {
        let count = [0, 1, 5, 70, 1500][rng.usize(..5)];
        let mut triangles = soup(rng, count, 15.0);
        triangles.extend(triangles.first().copied().into_iter().cycle().take(rng.usize(..100)));
        let mesh = Mesh::new(&triangles);
        for _ in 0..40 {
            let (from, to) = segment(rng, 18.0);
            let (ray, hit) = (Ray::between(from, to), mesh.first_hit(&Ray::between(from, to), 1.0, |_| true));
            assert_nearest(hit.map(|hit| hit.share), &triangles, from, to);
            assert_eq!(mesh.blocks(&ray), hit.is_some());
        }
    });
}

#[test]
fn triangles_of_every_size_still_make_a_shallow_tree() {
    let triangles: Vec<_> =
        (0..2000).map(|it| [Vec3::X, Vec3::Y, Vec3::Z].map(|corner| corner * 1e-4 * 1.01f32.powi(it))).collect();
    let hit = Mesh::new(&triangles).first_hit(&Ray::between(Vec3::splat(3e4), Vec3::ZERO), 1.0, |it| it == 1500);
    assert_eq!(hit.map(|hit| hit.triangle), Some(1500));
}

#[test]
fn no_ray_slips_between_two_triangles_of_a_floor() {
    let square = |it: i32| {
        Bounds::of([
            Vec3::new((it / 20) as f32, (it % 20) as f32, 0.0),
            Vec3::new((it / 20 + 1) as f32, (it % 20 + 1) as f32, 0.0),
        ])
    };
    let mesh = Mesh::new(&(0..400).flat_map(|it| square(it).triangles()[2..4].to_vec()).collect::<Vec<_>>());
    for at in (0..41 * 41).map(|it| Vec3::new((it / 41) as f32 / 2.0, (it % 41) as f32 / 2.0, 0.0)) {
        assert!(mesh.blocks(&Ray::between(at + Vec3::Z, at - Vec3::Z)), "{at}");
    }
}

fn place(rng: &mut Rng, id: u64) -> Placed {
    let turn = Quat::from_scaled_axis(point(rng, 3.0));
    let to_world = Affine3A::from_scale_rotation_translation(point(rng, 1.0) + 1.5, turn, point(rng, 25.0));
    Placed::new(Arc::new(Model::new(&soup(rng, 12, 2.0))), to_world, id, false).unwrap()
}

/// The four grids round the origin.
fn ground(data: impl Fn(GridCoord) -> GridData) -> Ground {
    let mut ground = Ground::from(Surface::Terrain(Terrain::default()));
    GridCoord::covering(Rect::around(Vec2::ZERO, 99.0))
        .for_each(|grid| ground.set_grid(grid, Some(Arc::new(data(grid)))));
    ground
}

#[test]
fn sight_is_right_across_grids_and_between_rebuilds_of_the_dynamic_tree() {
    for_seeds(40, |rng| {
        let fixed: Vec<_> = (0..30).map(|id| place(rng, id)).collect();
        let reaching =
            |grid: GridCoord| fixed.iter().filter(move |it| it.bounds.footprint().overlaps(grid.bounds().footprint()));
        let mut ground =
            ground(|grid| GridData { scenery: Scenery::new(reaching(grid).cloned().collect()), ..GridData::default() });
        let mut objects = BTreeMap::new();
        for _tick in 0..100 {
            let id = rng.u64(..25);
            if rng.u8(..3) == 0 {
                objects.remove(&id);
                ground.remove_object(id);
            } else {
                objects.insert(id, place(rng, id));
                ground.add_object(objects[&id].clone());
            }
            let triangles: Vec<_> = fixed.iter().chain(objects.values()).flat_map(Placed::triangles).collect();
            let (from, to) = segment(rng, 30.0);
            let hit = ground.first_hit(from, to, Blockers::All);
            assert_nearest(hit.map(|hit| hit.distance(from) / to.distance(from)), &triangles, from, to);
            assert_eq!(ground.sees(from, to), hit.is_none());
            ground.update(Duration::from_millis(50));
        }
        let rebuilds = ground.objects().rebuilds;
        assert!((20..=25).contains(&rebuilds), "at most one in 200 ms, and {rebuilds} in 5 s");
        (0..100).for_each(|_| ground.update(Duration::from_millis(50)));
        assert!(ground.objects().rebuilds <= rebuilds + 1, "none without a change");
    });
}

#[test]
fn terrain_blocks_sight_where_a_fine_walk_along_the_ray_goes_under_it() {
    let rough = |at: Vec2| 6.0 * (at.x / 5.0).sin() * (at.y / 3.0).cos();
    let ground = ground(|grid| GridData {
        tile: TerrainTile::from_samples(HeightSamples::new(grid, rough, |_| true)).ok(),
        ..GridData::default()
    });
    let (rng, mut blocked) = (&mut Rng::with_seed(1), 0);
    let height = |spot| ground.terrain().unwrap().height(spot).unwrap();
    for _ in 0..2000 {
        let (from, to) = segment(rng, 25.0);
        let [from, to] = [from, to].map(|it| it.with_z(height(it.truncate()) + 0.1 + 8.0 * rng.f32()));
        let least = (0..=2000)
            .map(|it| from.lerp(to, it as f32 / 2000.0))
            .map(|it| it.z - height(it.truncate()))
            .fold(f32::MAX, f32::min);
        assert!(least.abs() < 0.1 || ground.sees(from, to) == (least > 0.0), "{from} to {to} clears by {least}");
        assert!(ground.sees_past(from, to, Blockers::Models));
        blocked += usize::from(least < 0.0);
    }
    assert!((200..1800).contains(&blocked));
    assert!(
        !ground.sees(Vec3::new(0.0, 0.0, 50.0), Vec3::new(600.0, 0.0, 50.0)),
        "a grid that is not loaded is closed"
    );
}
