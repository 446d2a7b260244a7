//! Each data structure against a brute-force model, on seeded random input.

mod collision;
mod quadtree;
mod tiles;
mod vectors;

use fastrand::Rng;
use glam::{Vec2, Vec3};

/// Runs `check` once for each seed, and names the one that fails.
fn for_seeds(count: u64, check: impl Fn(&mut Rng) + std::panic::RefUnwindSafe) {
    for seed in 0..count {
        assert!(std::panic::catch_unwind(|| check(&mut Rng::with_seed(seed))).is_ok(), "seed {seed}");
    }
}

fn spot(rng: &mut Rng, reach: f32) -> Vec2 {
    (Vec2::new(rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

fn point(rng: &mut Rng, reach: f32) -> Vec3 {
    spot(rng, reach).extend((rng.f32() * 2.0 - 1.0) * reach)
}
