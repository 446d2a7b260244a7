//! One door in one wall, on each kind of ground.

use crate::movement::verdict;
use crate::scenario::*;
use crate::solid::yard;
use glam::Vec2;
use gridrealm_game::*;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{PathOutcome, PathRequest, Reason, RelocationCause};
use gridrealm_spatial::tiles::{Corners, TileKind, TileLayer, TileMap};
use gridrealm_spatial::vectors::{FloorPlan, Form, Shape, VectorMap};
use gridrealm_spatial::{Rect, Surface};
use std::sync::Arc;
use std::time::Duration;

const DOOR: Vec2 = Vec2::new(10.0, 5.0);
const OUTSIDE: Vec2 = Vec2::new(8.0, 5.0);
const INSIDE: Vec2 = Vec2::new(12.0, 5.0);

/// The wall is at x = 10, and its gap from y = 3.5 to 6.5.
pub fn walled_grounds(base: &Setup) -> [Setup; 4] {
    let kind = |x, y| if x == 10 && !(4..=6).contains(&y) { TileKind::HighWall } else { TileKind::Walkable };
    let tiles = |corners| Setup {
        surface: Surface::Tiles(TileLayer::new(TileMap::from_fn(20, 11, corners, kind))),
        ..base.clone()
    };
    let wall = |from: f32, to: f32| Shape {
        form: Form::Line(vec![Vec2::new(10.0, from), Vec2::new(10.0, to)]),
        is_low: false,
    };
    let outlines = vec![Rect { min: Vec2::ZERO, max: Vec2::new(20.0, 11.0) }.corners().into()];
    let plan = FloorPlan { outlines, shapes: vec![wall(0.0, 3.5), wall(6.5, 11.0)], stairs: Vec::new() };
    let vectors = Setup {
        surface: Surface::Vectors(Arc::new(VectorMap::new(vec![plan]).unwrap())),
        range_index: RangeIndex::Quadtree,
        ..base.clone()
    };
    let blocks = yard(&[([9.9, -20.0, 0.0], [10.1, 3.5, 4.0]), ([9.9, 6.5, 0.0], [10.1, 20.0, 4.0])]).blocks;
    [Setup { blocks, ..base.clone() }, tiles(Corners::Cut), tiles(Corners::Kept), vectors]
}

fn grounds(resets_after: Option<Duration>) -> impl Iterator<Item = Setup> {
    let template = ObjectTemplate {
        entry: 1,
        name: "Door".into(),
        kind: ObjectKind::Door { resets_after },
        display: 1,
        size: 1.0,
        is_locked: false,
        script: "".into(),
    };
    let model = Some(block_model(block([-0.1, -1.5, 0.0], [0.1, 1.5, 3.0])));
    let row = ObjectRow {
        id: 1,
        template: Arc::new(template),
        spot: DOOR,
        z: None,
        facing: 0.0,
        phases: 1,
        group: 0,
        linked: 0,
        starts_open: false,
    };
    let door = ObjectSpawn { row, model };
    walled_grounds(&Setup::default()).into_iter().map(move |setup| Setup { objects: vec![door.clone()], ..setup })
}

fn ask(world: &mut Scenario, action: Action) -> Option<Kind> {
    world.seat(1).notices.clear();
    world.act(1, action);
    world.tick(TICK);
    world.seat(1).notices.pop()
}

fn use_door(world: &mut Scenario) -> Option<Reason> {
    let door = world.seat(1).view.named("Door").next().unwrap().id;
    ask(world, Action::Use(door))
        .map(|it| if let Kind::Refusal(refusal) = it { refusal.reason() } else { panic!("{it:?}") })
}

fn is_open(world: &mut Scenario) -> bool {
    world.seat(1).view.named("Door").next().unwrap().open
}

/// Whether there is a path to, and sight of, the creature inside.
fn reaches_inside(world: &mut Scenario) -> (bool, bool) {
    let found = ask(world, Action::SendPath(PathRequest { x: INSIDE.x, y: INSIDE.y, z: None }));
    let target = world.seat(1).view.named("Mouse").next().unwrap().id;
    world.act(1, Action::Select(target));
    let is_seen = world.order(1, Order::LookAtSelected).unwrap().contains("in sight");
    (matches!(found, Some(Kind::PathFound(it)) if it.outcome() == PathOutcome::Complete), is_seen)
}

#[test]
fn a_closed_door_stops_moves_sight_and_paths_in_its_own_instance_only() {
    for setup in grounds(None).map(|setup| setup.spawn("Mouse", INSIDE, 0.0)) {
        let (mut world, mut other) = (setup.clone().start(), setup.start());
        world.join(1, OUTSIDE);
        other.join(1, OUTSIDE);
        for is_now_open in [false, true, false, true] {
            // At once, before the dynamic tree is rebuilt, and again after.
            assert_eq!((is_open(&mut world), reaches_inside(&mut world)), (is_now_open, (is_now_open, is_now_open)));
            assert_eq!(
                verdict(&mut world, INSIDE.x, INSIDE.y, None),
                (!is_now_open).then_some(RelocationCause::Blocked)
            );
            world.teleport(1, OUTSIDE);
            assert_eq!(reaches_inside(&mut world), (is_now_open, is_now_open));
            assert_eq!(reaches_inside(&mut other), (false, false));
            assert_eq!(use_door(&mut world), None);
        }
    }
}

#[test]
fn a_door_is_used_from_near_by_and_closes_by_itself_once_its_way_is_clear() {
    for setup in grounds(Some(Duration::from_secs(5))) {
        let mut world = setup.start();
        world.join(1, Vec2::new(2.0, 5.0));
        assert_eq!(use_door(&mut world), Some(Reason::OutOfReach));
        world.walk(1, OUTSIDE);
        assert_eq!(use_door(&mut world), None);
        world.walk(1, DOOR);
        assert_eq!(use_door(&mut world), Some(Reason::NotAllowed));
        world.advance(MINUTE);
        assert!(is_open(&mut world));
        world.walk(1, INSIDE);
        world.advance(25 * TICK);
        assert!(!is_open(&mut world) && world.player(1).corrections == 0);
    }
}

#[test]
fn an_object_behind_a_wall_cannot_be_used() {
    for mut setup in grounds(None) {
        setup.objects[0].row.spot = Vec2::new(12.0, 1.5);
        let mut world = setup.start();
        world.join(1, Vec2::new(8.0, 1.5));
        assert_eq!(use_door(&mut world), Some(Reason::OutOfReach));
    }
}

#[test]
fn wanderers_use_an_open_door_and_never_pass_a_closed_one() {
    for setup in grounds(None) {
        let mut world = (0..6).fold(setup, |setup, _| setup.spawn("Mouse", INSIDE, 6.0)).start();
        world.join(1, OUTSIDE);
        let (mut rng, mut crossings, mut before) = (fastrand::Rng::with_seed(1), 0, std::collections::BTreeMap::new());
        for _ in 0..12_000 {
            let was_open = is_open(&mut world);
            if rng.u8(..30) == 0 {
                use_door(&mut world);
            } else {
                world.tick(TICK)
            }
            let (may_cross, now) = (was_open || is_open(&mut world), world.now.millis());
            for mouse in world.seat(1).view.named("Mouse") {
                let at = spot(mouse.position_at(now));
                if before.insert(mouse.id, at).is_some_and(|before: Vec2| (before.x > 10.0) != (at.x > 10.0)) {
                    assert!(may_cross && (3.0..=7.0).contains(&at.y), "at {at}");
                    crossings += 1;
                }
            }
        }
        assert!(crossings > 10, "only {crossings}");
    }
}

#[test]
fn objects_go_with_their_grid_and_leave_nothing_behind() {
    let mut world = grounds(Some(HOUR)).next().unwrap().start();
    world.join(1, OUTSIDE);
    use_door(&mut world);
    world.act(1, Action::Leave);
    world.advance(6 * MINUTE);
    assert_eq!(MapStats { moves: Default::default(), ..world.map.stats() }, MapStats::default());
    world.join(1, OUTSIDE);
    assert_eq!(verdict(&mut world, INSIDE.x, INSIDE.y, None), Some(RelocationCause::Blocked));
}

#[test]
fn both_range_indexes_find_the_same_entities() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random_spot = || (Vec2::new(rng.f32(), rng.f32()) - 0.5) * 200.0;
    let setup = (0..300).fold(Setup::default(), |setup, _| setup.spawn("Hare", random_spot(), 30.0));
    let mut worlds =
        [RangeIndex::Cells, RangeIndex::Quadtree].map(|range_index| Setup { range_index, ..setup.clone() }.start());
    worlds.iter_mut().for_each(|world| _ = world.join(1, Vec2::ZERO));
    for _ in 0..60 {
        let centre = random_spot() / 2.0;
        let [by_cells, by_quadtree] = worlds.each_mut().map(|world| {
            world.advance(20 * TICK);
            world.map.entities_near(centre, 40.0).collect::<std::collections::BTreeSet<_>>()
        });
        assert!(by_cells == by_quadtree && by_cells.len() > 5);
    }
}
