//! `idle`: a large world with nobody in it.

use crate::Options;
use anyhow::Result;
use glam::Vec2;
use gridrealm_tests::Site;
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const SIDE: f32 = 8000.0;

pub fn run(options: &Options) -> Result<Value> {
    let mut rng = fastrand::Rng::with_seed(1);
    let homes = (0..options.count()).map(|_| (Vec2::new(rng.f32(), rng.f32()) - 0.5) * SIDE);
    let site = options.configure(Site::default().with_hills(SIDE).with_spawns(homes, 10.0));
    let started = Instant::now();
    let realm = site.start();
    let (ready, cpu, window) = (started.elapsed(), realm.world.cpu_time(), Duration::from_secs(options.seconds));
    std::thread::sleep(window);
    let share = (realm.world.cpu_time() - cpu).as_secs_f64() / window.as_secs_f64();
    let rss_mb = realm.world.resident_mb();

    let entering = Instant::now();
    let first = realm.join("First");
    Ok(json!({
        "spawns": options.count(), "players": 0, "ready_s": ready.as_secs_f64(), "cpu_percent_of_core": share * 100.0,
        "rss_mb": rss_mb, "first_login_s": entering.elapsed().as_secs_f64(), "first_view_entities": first.view.entities().count(),
    }))
}
