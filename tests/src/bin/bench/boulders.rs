//! A generated scene of hills and boulders, and `solid`: a world built from it.

use anyhow::Result;
use glam::{IVec2, Vec2, Vec3};
use gridrealm_client::load::Roaming;
use gridrealm_shared::database::Kind;
use gridrealm_spatial::DataDir;
use gridrealm_tests::map_files::hills;
use gridrealm_tests::{Site, scenes};
use std::path::PathBuf;
use std::sync::Arc;

/// In yards.
pub const SIDE: f32 = 300.0;
const CREATURES: usize = 3000;
const CRATES: usize = 300;

pub fn random_spot(rng: &mut fastrand::Rng, side: f32) -> Vec2 {
    (Vec2::new(rng.f32(), rng.f32()) - 0.5) * side
}

pub fn floor(spot: Vec2) -> f32 {
    hills(spot) / 2.0
}

/// Half of the triangles are hills, and half are 1,000 boulders on them.
fn boulder_field(triangles: usize, rng: &mut fastrand::Rng) -> Vec<scenes::Triangle> {
    let mut all = Vec::new();
    let mut sheet = |count: usize, point: &dyn Fn(Vec2) -> Vec3| {
        let side = (count / 2).isqrt().max(3) as i32;
        for square in (0..side * side).map(|index| IVec2::new(index / side, index % side)) {
            let [a, b, c, d] =
                [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|it| point((square + it).as_vec2() / side as f32));
            all.extend([[a, b, c], [a, c, d]]);
        }
    };
    sheet(triangles * 139 / 250, &|share| ((share - 0.5) * SIDE).extend(floor((share - 0.5) * SIDE)));
    for _ in 0..1000 {
        let (centre, size) =
            (random_spot(rng, SIDE), Vec3::new(0.5 + rng.f32(), 0.5 + rng.f32(), 2.0 + 3.0 * rng.f32()));
        sheet(triangles / 2000, &|share| {
            let (sine, cosine) = (0.01 + share.x * 2.0).sin_cos();
            centre.extend(floor(centre))
                + (Vec2::from_angle(share.y * std::f32::consts::TAU) * sine).extend(cosine) * size
        });
    }
    all
}

pub fn write_scene(site: &Site, triangles: usize) -> PathBuf {
    site.put(
        "scene.obj",
        scenes::obj(&[("all", boulder_field(triangles, &mut fastrand::Rng::with_seed(1)))]).as_bytes(),
    )
}

/// Builds what `write_scene` wrote, as map 1.
pub fn build(site: &Site) -> Result<()> {
    site.run("worldtool", &["build", "data/scene.obj", "--map", "1"], "").map(drop).map_err(anyhow::Error::msg)
}

/// Builds the scene as map 1, and gives the floor where there is room between the boulders.
pub fn build_field(site: &Site, triangles: usize) -> Result<impl Fn(f32, f32) -> Option<f32> + use<>> {
    write_scene(site, triangles);
    build(site)?;
    let files = DataDir::at(site.path().join("data")).open_map(1)?;
    let ground = files.load(files.grids()?)?;
    Ok(move |x, y| {
        let place = ground.land(Vec2::new(x, y), None)?;
        (place.z < floor(place.truncate()) + 0.3 && ground.has_room(place, 0.8)).then_some(place.z)
    })
}

/// A million triangles with wanderers and crates among them. Bots know of the boulders, and run into the crates.
pub fn world() -> Result<(Site, Roaming)> {
    let (site, rng) = (Site::default(), &mut fastrand::Rng::with_seed(2));
    let open_floor = build_field(&site, 1_000_000)?;
    let mut spots = std::iter::repeat_with(|| random_spot(rng, SIDE)).filter(|it| open_floor(it.x, it.y).is_some());
    let site = site
        .add_map(&["1", "Boulders", "--start", "0,0", "--spread", "140"])
        .with_spawns(spots.by_ref().take(CREATURES), 10.0);
    let crates: Vec<_> =
        (1..=CRATES).zip(spots).map(|(guid, it)| format!("({guid}, 1, 1, {}, {})", it.x, it.y)).collect();
    let rows = format!(
        "INSERT INTO gameobject_template (entry, displayid, name) VALUES (1, 900001, 'Crate'); \
         INSERT INTO gameobject (guid, id, map, position_x, position_y) VALUES {}",
        crates.join(",")
    );
    site.sql(Kind::World, &rows);
    Ok((
        site,
        Roaming { centre: Some((0.0, 0.0)), side: SIDE - 4.0, speeds: 7.0..=7.0, ground: Some(Arc::new(open_floor)) },
    ))
}
