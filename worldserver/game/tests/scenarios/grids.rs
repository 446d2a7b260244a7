use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, GridCounts, Order};
use std::time::Duration;

/// The middle of a grid, out of reach of any other.
const HERE: Vec2 = Vec2::splat(266.0);
const ELSEWHERE: Vec2 = Vec2::splat(-1333.0);
const NONE: GridCounts = GridCounts { loading: 0, idle: 0, active: 0, removal: 0 };

#[test]
fn a_grid_goes_through_its_states_and_is_really_freed() {
    let mut world = Setup::default().spawn("wolf", HERE, 10.0).start();
    world.shares_terrain = false;
    let after_tick = |world: &mut Scenario| {
        world.tick(TICK);
        world.map.stats().grids
    };
    world.send_in(1, HERE, 0);
    assert_eq!(after_tick(&mut world), GridCounts { loading: 1, ..NONE });
    assert_eq!(after_tick(&mut world), GridCounts { idle: 1, ..NONE });
    assert_eq!(after_tick(&mut world), GridCounts { active: 1, ..NONE });
    world.act(1, Action::Leave);
    assert_eq!(after_tick(&mut world), GridCounts { idle: 1, ..NONE });
    assert_eq!(after_tick(&mut world), GridCounts { removal: 1, ..NONE });

    // A return in time keeps what is loaded.
    world.advance(4 * MINUTE);
    world.join(1, HERE);
    assert_eq!((world.map.stats().grids, world.terrain.len()), (GridCounts { active: 1, ..NONE }, 1));
    world.act(1, Action::Leave);
    world.advance(5 * MINUTE);
    assert_eq!(world.map.stats().creatures, 1);
    world.settle();
    let stats = world.map.stats();
    assert_eq!((stats.grids, stats.creatures, stats.bookkeeping), (NONE, 0, 0));
    assert!(world.terrain[0].upgrade().is_none() && world.map.is_dormant());
}

#[test]
fn the_next_grid_loads_before_anything_in_it_is_in_range() {
    let mut world = Setup::default().spawn("wolf", Vec2::new(-1.0, 266.0), 0.0).start();
    world.join(1, HERE);
    assert_eq!(world.map.stats().grids.active, 1);
    world.walk(1, Vec2::new(130.0, 266.0));
    assert_eq!(world.map.stats().grids.active, 2);
    world.walk(1, Vec2::new(-20.0, 266.0));
    assert_eq!((world.living(1, "wolf"), world.player(1).corrections), (1, 0));
}

#[test]
fn grids_stay_when_unloading_is_off() {
    let mut setup = Setup::default();
    setup.rules.grid_clean_up_delay = None;
    let mut world = setup.start();
    world.join(1, HERE);
    world.teleport(1, ELSEWHERE);
    world.advance_by(HOUR, MINUTE);
    assert_eq!(world.map.stats().grids, GridCounts { active: 1, idle: 1, ..NONE });
}

#[test]
fn an_active_creature_keeps_its_grid_awake_with_nobody_there() {
    let rows = "INSERT INTO creature_template (entry, name) VALUES (1, 'keeper');
        INSERT INTO creature (guid, id, map, position_x, position_y, wander_distance, active) VALUES (1, 1, 1, 266, 266, 10, 1)";
    let mut world = Setup::from_rows(rows, &[]).start();
    world.advance_by(HOUR, Duration::from_secs(1));
    assert_eq!((world.map.stats().grids, world.map.stats().creatures), (GridCounts { active: 1, ..NONE }, 1));
    world.join(1, HERE);
    assert_ne!(world.seen_at(1, "keeper").unwrap(), HERE, "it has been wandering");
}

#[test]
fn creatures_that_wander_over_a_grid_edge_survive_unloading_in_either_order() {
    for side in [1.0, -1.0] {
        let edge = Vec2::new(0.0, 266.0);
        let mut world =
            Setup::default().spawn("east", edge + Vec2::X, 40.0).spawn("west", edge - Vec2::X, 40.0).start();
        world.join(1, edge);
        world.advance(2 * MINUTE);
        for away in [edge + Vec2::X * 266.0 * side, ELSEWHERE] {
            world.teleport(1, away);
            world.advance_by(6 * MINUTE, 10 * TICK);
        }
        assert_eq!(world.map.stats().creatures, 0);
        world.teleport(1, edge);
        assert_eq!((world.living(1, "east"), world.living(1, "west"), world.map.stats().creatures), (1, 1, 2));
    }
}

#[test]
fn two_weeks_of_visits_kills_and_unloads_leave_nothing_behind() {
    let dens = [HERE, ELSEWHERE, Vec2::ZERO];
    let mut world = (0..30)
        .fold(Setup::default(), |setup, index| setup.spawn("wolf", dens[index % 3] + index as f32, 15.0))
        .start();
    let (mut rng, mut kills) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..14 * 24 {
        world.join(1, dens[rng.usize(..3)]);
        for _ in 0..2 {
            if world.living(1, "wolf") > 0 {
                kills += usize::from(world.kill(1, "wolf").is_ok());
            }
            let nearby = spot(world.player(1).position) + 5.0;
            world.walk(1, nearby);
            world.order(1, Order::SetHidden(rng.bool())).unwrap();
            world.teleport(1, dens[rng.usize(..3)]);
        }
        world.act(1, Action::Leave);
        world.advance_by(HOUR, MINUTE);
    }
    world.advance_by(7 * HOUR, MINUTE);
    let stats = world.map.stats();
    assert!(kills > 300);
    assert_eq!((stats.players, stats.creatures, stats.grids, stats.bookkeeping), (0, 0, NONE, 0));
    assert!(world.respawns.is_empty());
}

#[test]
fn nobody_waits_for_ever_for_a_grid_that_does_not_load() {
    let mut world = Setup::default().start();
    world.join(1, HERE);
    world.disk_is_dead = true;
    world.teleport(1, ELSEWHERE);
    world.send_in(2, ELSEWHERE, 0);
    world.advance(Duration::from_secs(21));
    assert_eq!(spot(world.player(1).position), HERE, "a teleport goes back");
    assert!(!world.seats.contains_key(&2) && world.saves.iter().all(|saved| saved.id == 1), "a login is refused");
}

#[test]
fn a_spawn_whose_row_moves_to_another_grid_exists_once() {
    let mut world = Setup::default().spawn("wolf", HERE, 0.0).start();
    world.join(1, HERE);
    world.setup.spawn_mut(0).home = ELSEWHERE;
    world.teleport(1, ELSEWHERE);
    assert_eq!(world.map.stats().creatures, 1);
    world.advance_by(6 * MINUTE, 10 * TICK);
    assert_eq!((world.living(1, "wolf"), world.map.stats().creatures), (1, 1));
}

#[test]
fn the_first_view_on_a_cold_seam_is_whole() {
    let corners = [Vec2::ONE, -Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
    let mut world = corners.iter().fold(Setup::default(), |setup, &it| setup.spawn("wolf", it * 50.0, 0.0)).start();
    world.send_in(1, Vec2::ONE, 0);
    world.advance(2 * TICK);
    assert_eq!(world.living(1, "wolf"), 4);
}
