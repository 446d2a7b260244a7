//! Whom a creature attacks, and with what.

use crate::console::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::UnitOrder::*;

const SPELLS: &str = "INSERT INTO spell (id, name, target, max_range, cost, global_cooldown_ms) VALUES
    (1, 'Taunt', 'enemy', 40, 0, 0), (2, 'Mend', 'friend', 40, 0, 0), (3, 'Bolt', 'enemy', 30, 30, 0),
    (4, 'Jab', 'enemy', 40, 0, 0), (5, 'Lick', 'caster', 0, 0, 0);
    INSERT INTO spell_effect (spell, effect, amount, duration_ms) VALUES
    (1, 'taunt', 0, 3000), (2, 'heal', 200, 0), (3, 'damage', 5, 0), (4, 'damage', 1, 0), (5, 'heal', 1, 0);
    UPDATE rule SET value = 0 WHERE name = 'creature_power_regeneration';";

/// The first player holds the ogre with 100 threat. The second is in melee range too, and the third is not.
fn held(more: &str) -> Scenario {
    let mut world = stage(&(beast(1, "ogre", [3.0, 0.0], "faction = 0") + SPELLS + more), &[]).enter(0.0, 0.0);
    world.join(2, Vec2::new(6.0, 0.0));
    world.join(3, Vec2::new(3.0, 20.0));
    world.work_on(1, "ogre", Damage(100));
    world.settle();
    world
}

fn victim_soon(world: &mut Scenario) -> String {
    world.advance(30 * TICK);
    world.victim_of("ogre")
}

fn landed(world: &mut Scenario, spell: u32, name: &str) -> usize {
    let id = world.known(1, name).id;
    world.hits_on(1, id).iter().filter(|hit| hit.spell == spell).count()
}

#[test]
fn a_rival_takes_over_above_110_per_cent_nearby_and_130_further_off() {
    for (rival, level) in [(2, 110), (3, 130)] {
        let mut world = held("");
        world.work_on(rival, "ogre", Damage(level));
        assert_eq!(victim_soon(&mut world), "P1");
        world.work_on(rival, "ogre", Damage(1));
        assert_eq!(victim_soon(&mut world), format!("P{rival}"));
    }
}

#[test]
fn half_of_healing_is_threat() {
    let mut world = held("");
    world.work_on(1, "P1", SetHealth(5000));
    world.act(3, gridrealm_game::Action::SetGmLevel(1));
    world.work_on(3, "P1", Cast(2));
    assert_eq!(victim_soon(&mut world), "P1");
    assert!(world.work_on(1, "ogre", Inspect).contains("Threat: P3 100"));
    world.work_on(3, "P1", Cast(2));
    assert_eq!(victim_soon(&mut world), "P3");
}

#[test]
fn a_taunt_outranks_threat_while_it_lasts() {
    let mut world = held("");
    world.work_on(2, "ogre", Cast(1));
    assert!(world.work_on(1, "ogre", Inspect).contains("Threat: P2 100"));
    world.work_on(1, "ogre", Damage(500));
    assert_eq!(victim_soon(&mut world), "P2");
    world.advance(2 * SECOND);
    assert_eq!(victim_soon(&mut world), "P1");
}

#[test]
fn abilities_keep_their_times_targets_and_conditions() {
    let mut world = held(
        "INSERT INTO creature_spell (creature, spell, target, first_ms, repeat_ms, below_health) VALUES
        (1, 4, 'random', 4000, 1000, 100), (1, 5, 'caster', 0, 60000, 50);",
    );
    world.work_on(3, "ogre", Damage(1));
    world.advance(3 * SECOND);
    assert_eq!(landed(&mut world, 4, "P1") + landed(&mut world, 4, "P3"), 0);
    world.advance(30 * SECOND);
    let [first, second, third] = ["P1", "P2", "P3"].map(|it| landed(&mut world, 4, it));
    assert!(first > 4 && second == 0 && third > 4 && (24..=30).contains(&(first + third)), "{first} and {third}");
    assert_eq!(landed(&mut world, 5, "ogre"), 0);
    world.work_on(1, "ogre", Damage(500));
    world.advance(5 * SECOND);
    assert_eq!(landed(&mut world, 5, "ogre"), 1);
}

#[test]
fn a_healer_mends_its_most_hurt_friend() {
    let sql = beast(1, "priest", [3.0, 0.0], "faction = 2")
        + &beast(2, "grazed", [3.0, 1.0], "faction = 2")
        + &beast(3, "maimed", [3.0, 2.0], "faction = 2")
        + SPELLS
        + "INSERT INTO creature_spell (creature, spell, target, first_ms, below_health) VALUES
        (1, 2, 'friend', 2000, 90);";
    let mut world = stage(&sql, &[]).enter(0.0, 0.0);
    world.work_on(1, "grazed", Damage(300));
    world.work_on(1, "maimed", Damage(600));
    world.advance(4 * SECOND);
    assert_eq!(["grazed", "maimed"].map(|it| world.known(1, it).health), [700, 600]);
}

#[test]
fn a_caster_keeps_its_distance_until_it_cannot_pay() {
    let sql = beast(1, "mage", [40.0, 0.0], "keeps_distance = 20")
        + SPELLS
        + "INSERT INTO creature_spell (creature, spell, repeat_ms) VALUES (1, 3, 8000);";
    let mut world = stage(&sql, &[]).enter(0.0, 0.0);
    world.work_on(1, "mage", Damage(1));
    world.advance(8 * SECOND);
    assert!((14.0..=20.0).contains(&world.place_of("mage").x));
    world.advance(6 * SECOND);
    assert!(landed(&mut world, 3, "P1") == 2 && world.place_of("mage").x <= 5.0);
}
