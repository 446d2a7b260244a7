use crate::*;
use glam::IVec2;
use gridrealm_spatial::tiles::{Corners, TileKind, TileLayer, TileMap};
use gridrealm_spatial::{Course, Ground, Outcome, Search, Surface};
use std::collections::{BinaryHeap, HashMap};

/// Dijkstra's algorithm over single steps.
fn distances(is_open: impl Fn(IVec2) -> bool, corners: Corners, start: IVec2) -> HashMap<IVec2, f64> {
    let (mut settled, mut open) = (HashMap::new(), BinaryHeap::from([(0i64, start.to_array())]));
    while let Some((negated, tile)) = open.pop() {
        let tile = IVec2::from(tile);
        if settled.contains_key(&tile) {
            continue;
        }
        settled.insert(tile, -negated as f64 / 1e9);
        for step in (0..9).map(|it| IVec2::new(it / 3 - 1, it % 3 - 1)).filter(|&step| is_open(tile + step)) {
            match corners {
                Corners::Cut => open.push((negated - 1_000_000_000, (tile + step).into())),
                Corners::Kept if is_open(tile + step.with_x(0)) && is_open(tile + step.with_y(0)) => {
                    open.push((negated - (step.as_dvec2().length() * 1e9) as i64, (tile + step).into()));
                }
                Corners::Kept => {}
            }
        }
    }
    settled
}

#[test]
fn every_path_is_as_short_as_can_be_and_can_be_walked_under_either_rule() {
    for_seeds(300, |rng| {
        let (corners, density) = ([Corners::Cut, Corners::Kept][rng.usize(..2)], rng.f32().powi(2) * 0.55);
        // Long enough for a run to need several words.
        let (width, height) = [(130, 7), (5, 120), (25, 25), (1, 1)][rng.usize(..4)];
        let map = TileMap::from_fn(width, height, corners, |_, _| {
            if rng.f32() < density { TileKind::HighWall } else { TileKind::Walkable }
        });
        let ground = Ground::from(Surface::Tiles(TileLayer::new(map)));
        let is_open = |tile: IVec2| ground.floor(tile.as_vec2().extend(0.0)).is_some();
        let mut tiles = std::iter::repeat_with(|| IVec2::new(rng.i32(0..width.into()), rng.i32(-1..height.into())));
        let Some(start) = tiles.by_ref().take(50).find(|&tile| is_open(tile)) else { return };
        let expected = distances(is_open, corners, start);
        for goal in tiles.take(40) {
            let path = ground.path(start.as_vec2().extend(0.0), goal.as_vec2().extend(0.0), Search::THOROUGH);
            assert_eq!(
                path.outcome,
                if expected.contains_key(&goal) { Outcome::Complete } else { Outcome::Unreachable }
            );
            assert!(
                expected.get(&goal).is_none_or(|best| (f64::from(ground.length(&path)) - best).abs() < 1e-3),
                "{start} to {goal}"
            );
            assert!(path.legs().all(|(from, to)| ground.walk(from, to.truncate(), &mut Course::default()).is_some()));
        }
    });
}

#[test]
fn a_search_that_runs_out_of_budget_says_so_and_can_go_on_from_there() {
    let comb = |x: u16, y: u16| if x % 2 == 1 && y != x % 4 / 2 * 9 { TileKind::HighWall } else { TileKind::Walkable };
    let ground = Ground::from(Surface::Tiles(TileLayer::new(TileMap::from_fn(201, 10, Corners::Kept, comb))));
    let (goal, search) = (Vec3::X * 200.0, Search { budget: 60, ..Search::THOROUGH });
    let parts = std::iter::successors(Some(ground.path(Vec3::ZERO, goal, search)), |it| {
        (!it.is_complete()).then(|| ground.path(it.end(), goal, search))
    });
    let outcomes: Vec<_> = parts.take(30).map(|path| path.outcome).collect();
    assert!(
        matches!(outcomes[..], [Outcome::OutOfBudget, Outcome::OutOfBudget, .., Outcome::Complete]),
        "{outcomes:?}"
    );
}

#[test]
fn a_gap_stops_moves_and_not_sight_and_kept_corners_stop_both() {
    let kind = |x, y| match (x, y) {
        (1, 0) | (0, 1) => TileKind::HighWall,
        (3, _) => TileKind::Gap,
        _ => TileKind::Walkable,
    };
    for (corners, passes) in [(Corners::Cut, true), (Corners::Kept, false)] {
        let ground = Ground::from(Surface::Tiles(TileLayer::new(TileMap::from_fn(5, 5, corners, kind))));
        let can = |from: Vec3, to: Vec3| {
            (ground.walk(from, to.truncate(), &mut Course::default()).is_some(), ground.sees(from, to))
        };
        assert_eq!(can(Vec3::ZERO, Vec3::new(1.0, 1.0, 0.0)), (passes, passes));
        assert_eq!(can(Vec3::new(2.0, 2.0, 0.0), Vec3::new(4.0, 3.0, 0.0)), (false, true));
    }
}
