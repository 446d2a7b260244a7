//! Regeneration, and leaving combat.

use crate::arena::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use gridrealm_game::{Action, UnitOrder};

fn vitals(world: &mut Scenario, id: u64) -> (u32, u32) {
    (world.own(id).health, world.player(id).sheet.power)
}

#[test]
fn mana_always_returns_and_health_only_out_of_combat() {
    let mut world =
        arena("INSERT INTO class_stat (class, stat, base) VALUES (1, 'health_regen', 4), (1, 'power_regen', 3);")
            .start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    world.on_self(2, UnitOrder::SetPower(0));
    world.attack(1, "P2").unwrap();
    world.advance(4 * SECOND);
    world.act(1, Action::Attack(0));
    assert_eq!(vitals(&mut world, 2), (970, 12));
    assert_eq!(world.until(6 * SECOND, |it| !it.own(2).in_combat), 5 * SECOND);
    assert_eq!((world.own(1).in_combat, vitals(&mut world, 2)), (false, (970, 24)));
    world.advance(4 * SECOND);
    assert_eq!(vitals(&mut world, 2), (986, 36));
    world.advance(MINUTE);
    assert_eq!(vitals(&mut world, 2), (1000, 100));
}

#[test]
fn rage_comes_from_hits_and_drains_out_of_combat() {
    let mut world =
        arena("INSERT INTO class_stat (class, stat, base) VALUES (1, 'power_per_hit', 12), (1, 'power_regen', -2);")
            .start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    assert_eq!(world.player(1).sheet.power, 0);
    world.attack(1, "P2").unwrap();
    world.advance(4 * SECOND);
    world.act(1, Action::Attack(0));
    world.advance(5 * SECOND);
    assert_eq!(world.player(1).sheet.power, 36);
    world.advance(4 * SECOND);
    assert_eq!(world.player(1).sheet.power, 28);
    world.advance(MINUTE);
    assert_eq!(world.player(1).sheet.power, 0);
}

#[test]
fn a_healer_shares_the_combat_of_its_target_and_does_not_prolong_it() {
    let mut world = arena_with_spells(
        "INSERT INTO aura (id, name, tick_effect, amount) VALUES (1, 'Renewal', 'heal', 1);
        INSERT INTO spell (id, name, target) VALUES (1, 'Renew', 'friend');
        INSERT INTO spell_effect (spell, effect, entry) VALUES (1, 'aura', 1)",
    )
    .start_with(&[(0.0, 0.0), (3.0, 0.0), (4.0, 0.0)]);
    world.put_in_group(&[2, 3], Some(1));
    world.cast(2, 1, "").unwrap();
    world.cast(3, 1, "P2").unwrap();
    world.attack(1, "P2").unwrap();
    world.act(1, Action::Attack(0));
    world.advance(2 * SECOND);
    assert!(world.own(3).in_combat);
    world.advance(3 * SECOND);
    assert!(!world.own(2).in_combat && !world.own(3).in_combat);
}
