use crate::*;
use gridrealm_spatial::vectors::Capsule;
use gridrealm_spatial::{Quadtree, Rect};
use std::collections::BTreeMap;

/// Points, piles of equal points, long walls, and now and then one far outside all the rest.
fn rect(rng: &mut Rng) -> Rect {
    let (centre, half) = match rng.u8(..20) {
        0 => (spot(rng, 1e5), Vec2::ZERO),
        1..4 => (spot(rng, 100.0), spot(rng, 80.0) * rng.f32()),
        4..7 => (Vec2::splat(8.0), Vec2::ZERO),
        _ => (spot(rng, 100.0), Vec2::ZERO),
    };
    Rect::of([centre - half, centre + half])
}

#[test]
fn it_finds_what_a_list_would_and_gives_its_nodes_back() {
    for_seeds(60, |rng| {
        let (mut tree, mut model) = (Quadtree::default(), BTreeMap::<u32, Rect>::new());
        for _ in 0..1500 {
            let item = rng.u32(..500);
            match (model.remove(&item), rng.u8(..4)) {
                (None, _) => tree.insert(*model.entry(item).or_insert(rect(rng)), item),
                (Some(old), 0) => assert!(tree.remove(old, item) && !tree.remove(old, item)),
                (Some(old), 1) => tree.relocate(old, *model.entry(item).or_insert(rect(rng)), item),
                (Some(old), _) => {
                    let step = spot(rng, 2.0);
                    tree.relocate(
                        old,
                        *model.entry(item).or_insert(Rect { min: old.min + step, max: old.max + step }),
                        item,
                    );
                }
            }
            let (area, mut found) = (rect(rng).grown(rng.f32() * 30.0), Vec::new());
            tree.overlapping(area, |item| found.push(item));
            found.sort_unstable();
            assert_eq!(found, model.iter().filter(|it| it.1.overlaps(area)).map(|it| *it.0).collect::<Vec<_>>());

            let (lane, mut found) =
                (Capsule { a: spot(rng, 120.0), b: spot(rng, 120.0), radius: rng.f32() * 5.0 }, Vec::new());
            tree.along(lane.a, lane.b, lane.radius, |item| found.push(item));
            let is_in_lane =
                |rect: &Rect| rect.corners().into_iter().chain([rect.centre()]).any(|it| lane.distance(it) <= 0.0);
            assert!(model.iter().all(|(item, rect)| !is_in_lane(rect) || found.contains(item)));
        }
        assert!(tree.node_count() > 20);
        assert!(model.into_iter().all(|(item, rect)| tree.remove(rect, item)));
        assert!(tree.is_empty() && tree.node_count() == 1);
    });
}
