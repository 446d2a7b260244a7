//! Pets and other summoned creatures.

use crate::console::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::Action;
use gridrealm_game::UnitOrder::*;
use gridrealm_proto::{PetAction, PetCommand, Refusal};
use gridrealm_spatial::Surface;
use gridrealm_spatial::tiles::{Corners, TileKind, TileLayer, TileMap};

const ROWS: &str = "INSERT INTO creature_template (entry, name) VALUES (8, 'cat'), (9, 'imp');
    INSERT INTO aura (id, name, control, duration_ms) VALUES (1, 'Net', 'root', 3600000);
    INSERT INTO spell (id, name, target, max_range) VALUES
    (1, 'Call', 'caster', 0), (2, 'Imps', 'caster', 0), (3, 'Fire', 'ground', 30), (4, 'Burn', 'ground', 30);
    INSERT INTO spell_effect (spell, effect, entry, amount, duration_ms, targets, radius) VALUES
    (1, 'pet', 8, 0, 0, 'target', 0), (2, 'summon', 9, 6, 5000, 'target', 0), (3, 'area', 4, 0, 9000, 'target', 0),
    (4, 'damage', 0, 50, 0, 'enemies', 8);";

fn with_cat(setup: Setup, x: f32, y: f32) -> Scenario {
    let mut world = setup.enter(x, y);
    world.work_on(1, "P1", Cast(1));
    world.settle();
    world
}

fn with_boar() -> Setup {
    stage(&(beast(1, "boar", [20.0, 0.0], "faction = 0") + ROWS), &[])
}

fn command(world: &mut Scenario, action: PetAction, entity: u32) -> Result<(), Refusal> {
    world.ask(1, Action::CommandPet(PetCommand { action: action.into(), entity }))
}

fn is_at_heel(world: &mut Scenario) -> bool {
    world.living(1, "cat") == 1 && world.place_of("cat").distance(spot(world.player(1).position)) <= 4.0
}

#[test]
fn a_pet_follows_helps_and_obeys() {
    let mut world = with_cat(with_boar(), 0.0, -40.0);
    world.walk(1, Vec2::ZERO);
    world.until(2 * SECOND, is_at_heel);
    let (boar, owner) = (world.known(1, "boar").id, world.own(1).id);
    assert_eq!(world.known(1, "cat").owner, owner);
    assert!(command(&mut world, PetAction::Attack, owner).is_err());
    command(&mut world, PetAction::Attack, boar).unwrap();
    world.until(6 * SECOND, |world| world.victim_of("boar") == "cat");
    world.kill(1, "boar").unwrap();
    world.until(4 * SECOND, is_at_heel);
    world.order(1, gridrealm_game::Order::Respawn).unwrap();
    world.work_on(1, "boar", Damage(500));
    world.until(SECOND, |world| world.victim_of("cat") == "boar");
    command(&mut world, PetAction::Follow, 0).unwrap();
    assert_eq!(world.victim_of("cat"), "");
    command(&mut world, PetAction::Dismiss, 0).unwrap();
    assert!(world.living(1, "cat") == 0 && command(&mut world, PetAction::Follow, 0).is_err());
}

#[test]
fn a_pet_has_its_owners_level_and_comes_along_with_its_wounds() {
    let mut world = with_cat(with_boar(), 0.0, 0.0);
    world.work_on(1, "P1", Cast(1));
    world.work_on(1, "P1", AddLevels(4));
    world.advance(SECOND);
    assert_eq!(world.known(1, "cat").level, 5);
    world.work_on(1, "cat", SetHealth(123));
    world.teleport(1, Vec2::splat(250.0));
    assert!(is_at_heel(&mut world) && world.known(1, "cat").health == 123);
    world.act(1, Action::Leave);
    world.tick(TICK);
    assert_eq!(world.map.stats().creatures, 1);
    world.join_as(world.saves.last().unwrap().clone(), Vec2::ZERO);
    assert!(is_at_heel(&mut world) && world.known(1, "cat").health == 123);
}

#[test]
fn a_pet_left_across_a_grid_edge_outlives_that_grid_once() {
    let mut world = with_cat(Setup::from_rows(ROWS, &[]), -5.0, 266.0);
    world.work_on(1, "cat", AddAura(1));
    world.walk(1, Vec2::new(5.0, 266.0));
    assert!(world.place_of("cat").x < 0.0);
    for x in [90.0, 180.0, 266.0, -266.0, 5.0] {
        world.teleport(1, Vec2::new(x, 266.0));
        world.advance_by(6 * MINUTE, 10 * SECOND);
        assert!(is_at_heel(&mut world) && world.map.stats().creatures == 1);
    }
}

#[test]
fn summons_are_limited_in_number_and_in_time() {
    let mut world = with_cat(with_boar(), 0.0, 0.0);
    (0..2).for_each(|_| _ = world.work_on(1, "P1", Cast(2)));
    world.work_on(1, "boar", Damage(1));
    world.advance(SECOND);
    assert_eq!((world.living(1, "imp"), world.victim_of("imp")), (10, "boar".into()));
    world.advance(5 * SECOND);
    assert_eq!(world.map.stats().creatures, 2);
}

#[test]
fn a_summon_that_fails_leaves_nothing_behind() {
    let script = console(&["for _, x in ipairs({ 6, -3, 1300, 1e9, 1100 }) do log((map.summon(9, x, 5))) end"]);
    let is_open = |x, y| (x == 5 || x == 1100) && y == 5;
    let tiles =
        TileMap::from_fn(
            1200,
            9,
            Corners::Cut,
            |x, y| if is_open(x, y) { TileKind::Walkable } else { TileKind::HighWall },
        );
    let setup = Setup { surface: Surface::Tiles(TileLayer::new(tiles)), ..stage(ROWS, &[("console", &script)]) };
    let mut world = with_cat(setup, 5.0, 5.0);
    world.run_line(1, 1);
    assert_eq!(world.heard(1), ["nil"; 5], "the last is in a grid that is not loaded");
    world.act(1, Action::Leave);
    world.tick(TICK);
    assert_eq!(world.map.stats().creatures, 0);
    world.join_as(world.saves.last().unwrap().clone(), Vec2::splat(5.0));
    assert!(world.place_of("cat").distance(Vec2::splat(5.0)) < 0.8 && world.map.stats().creatures == 1);
}

#[test]
fn fights_summons_areas_and_deaths_leave_nothing_behind() {
    let wolf = "return { on_engage = function(me, enemy) me:every(1, function()
        local x, y = me:position()
        map.summon(9, x, y):attack(map.players()[1] or me)
        me:cast_now(3, x, y)
    end) end }";
    let sql = beast(1, "wolf", [3.0, 0.0], "faction = 2, scriptname = 'wolf', flees_below = 50") + ROWS;
    let (setup, mut rng) = (stage(&sql, &[("wolf", wolf)]), fastrand::Rng::with_seed(3));
    let mut world = setup.start();
    for _ in 0..30 {
        world.join(1, Vec2::ZERO);
        (1..=3).for_each(|spell| _ = world.work_on(1, "P1", Cast(spell)));
        world.advance(rng.u32(1..100) * TICK);
        _ = world.kill(1, rng.choice(["wolf", "P1"]).unwrap());
        world.act(1, Action::Release);
        world.advance(rng.u32(1..20) * TICK);
        world.act(1, Action::Leave);
        world.advance_by(rng.u32(3..8) * MINUTE, 10 * SECOND);
    }
    world.advance_by(2 * HOUR, MINUTE);
    let stats = world.map.stats();
    assert!(stats.combat.deaths > 20 && world.script_failures.is_empty(), "{:?}", world.script_failures);
    assert_eq!((stats.creatures, stats.bookkeeping), (0, 0));
}
