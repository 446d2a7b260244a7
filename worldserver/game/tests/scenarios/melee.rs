//! Swings: their timer, what they need, and what they do.

use crate::arena::*;
use crate::doors::walled_grounds;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, Character, Order, UnitOrder};
use gridrealm_proto::{HitKind, Reason};
use gridrealm_spatial::Surface;
use std::collections::BTreeSet;

fn pause(world: &mut Scenario) -> Option<Reason> {
    world.player(1).attack.paused.as_ref().map(|it| it.reason())
}

#[test]
fn swings_keep_their_timer_and_changing_target_gains_none() {
    let mut world = arena("").start_with(&[(0.0, 0.0), (3.0, 0.0), (3.0, 1.0)]);
    world.attack(1, "P2").unwrap();
    assert_eq!((world.amounts_on(2), world.known(3, "P1").target), (vec![10], world.player(2).entity));
    assert_eq!(world.until(3 * SECOND, |it| it.own(2).health == 980), 2 * SECOND);
    for _ in 0..13 {
        world.attack(1, "P3").unwrap();
        world.ask(1, Action::Attack(0)).unwrap();
        world.attack(1, "P2").unwrap();
    }
    assert_eq!((world.own(2).health, world.own(3).health), (980, 1000));
    world.attack(1, "P3").unwrap();
    assert_eq!(world.own(3).health, 990);
    world.ask(1, Action::Attack(0)).unwrap();
    world.advance(5 * SECOND);
    assert_eq!((world.own(3).health, world.player(1).attack.entity), (990, 0));
}

#[test]
fn an_attack_needs_range_and_sight_to_start() {
    let mut world = arena("").with_a_wall().start_with(&[(8.0, 0.0), (2.9, 0.0), (12.0, 0.0), (3.1, 0.0)]);
    assert!(world.attack(1, "P2").unwrap_err().text.contains("too far"));
    assert!(world.attack(1, "P3").unwrap_err().text.contains("out of sight"));
    assert_eq!(reason(world.attack(1, "P1")), Reason::BadTarget);
    assert_eq!(world.attack(1, "P4"), Ok(()));
}

#[test]
fn swings_pause_with_a_reason_and_go_on_by_themselves() {
    let mut world = arena("").with_a_wall().start_with(&[(8.0, 0.0), (5.0, 0.0)]);
    let target = world.player(2).entity;
    world.ask(1, Action::Attack(target)).unwrap();
    world.advance(3 * SECOND);
    assert_eq!((pause(&mut world), world.own(2).health), (Some(Reason::NotFacing), 1000));
    for x in [0.0, 12.0] {
        world.teleport(2, Vec2::X * x);
        world.face(1, "P2");
        world.advance(3 * SECOND);
        assert_eq!((pause(&mut world), world.own(2).health), (Some(Reason::OutOfReach), 1000));
    }
    world.teleport(2, Vec2::X * 9.0);
    world.advance(SECOND);
    assert_eq!((pause(&mut world), world.own(2).health), (None, 990), "waiting saves up no swings");
    world.log_out(2);
    world.advance(2 * SECOND);
    assert_eq!((world.player(1).attack.entity, world.own(1).target), (0, 0));
}

#[test]
fn a_large_body_is_reached_from_further() {
    let rows = format!("UPDATE creature_template SET combat_reach = 6; {}", creature_at(1, 1, 0.0, 0.0));
    let mut world = arena(&rows).start_with(&[(8.8, 0.0), (8.9, 0.0)]);
    assert_eq!((world.attack(1, "Dummy"), reason(world.attack(2, "Dummy"))), (Ok(()), Reason::OutOfReach));
}

#[test]
fn armor_stops_a_share_by_the_attackers_level() {
    let setup = arena(
        "UPDATE class_stat SET base = 1000 WHERE stat LIKE 'damage%';
        INSERT INTO class_stat (class, stat, base, per_level) VALUES (1, 'armor', 1250, 1250);",
    );
    // 1250 / (1250 + 850 + 400); 2500 / (2500 + 85 x 119.5 + 400); and the cap.
    for (level, victims_level, expected) in [(10, 1, 500), (70, 2, 809), (1, 80, 250)] {
        let mut world = setup.clone().start();
        world.join_as(Character { level, ..character(1) }, Vec2::ZERO);
        world.join_as(Character { level: victims_level, ..character(2) }, Vec2::X);
        world.attack(1, "P2").unwrap();
        assert_eq!(world.amounts_on(2), [expected]);
    }
}

#[test]
fn a_swing_is_a_roll_between_both_ends_plus_attack_power() {
    let mut world = arena(
        "UPDATE class_stat SET base = 13 WHERE stat = 'damage_max';
        INSERT INTO class_stat (class, stat, base) VALUES (1, 'attack_power', 28), (1, 'attack_time', 500);",
    )
    .start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    world.attack(1, "P2").unwrap();
    world.advance(30 * SECOND);
    assert_eq!(BTreeSet::from_iter(world.amounts_on(2)), [11, 12, 13, 14].into());
}

#[test]
fn a_swing_that_is_evaded_gives_no_power() {
    let mut world = arena(&format!(
        "INSERT INTO class_stat (class, stat, base) VALUES (1, 'power_per_hit', 10);
        UPDATE creature_template SET speed_run = 0.05;
        INSERT INTO spell (id, name) VALUES (1, 'Shove');
        INSERT INTO spell_effect (spell, effect, amount) VALUES (1, 'knock_back', 5); {}",
        creature_at(1, 1, 1.0, 0.0)
    ))
    .start_with(&[(0.0, 0.0)]);
    let dummy = world.face(1, "Dummy");
    world.act(1, Action::Select(dummy));
    world.order(1, Order::OnUnit(UnitOrder::Cast(1))).unwrap();
    world.on_self(1, UnitOrder::SetPower(0));
    world.advance(11 * SECOND);
    world.teleport(1, Vec2::X * 3.0);
    world.attack(1, "Dummy").unwrap();
    assert_eq!((world.hits_on(1, dummy)[0].kind(), world.player(1).sheet.power), (HitKind::Evade, 0));
}

#[test]
fn the_same_fight_is_won_on_each_kind_of_ground() {
    let rows = arena(&format!(
        "INSERT INTO faction (id, name) VALUES (2, 'Wolves');
        INSERT INTO faction_stance (faction, other, stance) VALUES (2, 0, 'hostile');
        UPDATE creature_classlevelstats SET basehp0 = 50, damage_base = 2;
        INSERT INTO creature_template (entry, name, minlevel, maxlevel, faction) VALUES (2, 'Wolf', 1, 1, 2); {}",
        creature_at(1, 2, 18.0, 5.0)
    ));
    for setup in walled_grounds(&rows) {
        let has_paths = !matches!(setup.surface, Surface::Terrain(_));
        let mut world = setup.start_with(&[(8.0, 1.0)]);
        world.advance(2 * SECOND);
        assert!(!world.known(1, "Wolf").in_combat, "the wall hides the player");
        world.teleport(1, Vec2::new(7.0, 5.0));
        world.until(SECOND, |it| it.own(1).in_combat);
        if has_paths {
            world.teleport(1, Vec2::new(8.0, 1.0));
        }
        world.until(10 * SECOND, |it| {
            let at = it.known(1, "Wolf").position_at(it.now.millis());
            assert!((at.x - 10.0).abs() > 0.3 || (3.4..=6.6).contains(&at.y), "it is in the wall at {at:?}");
            it.own(1).health < 1000
        });
        world.advance(SECOND);
        world.attack(1, "Wolf").unwrap();
        assert_eq!(world.until(10 * SECOND, |it| it.known(1, "Wolf").dead), 8 * SECOND);
        world.advance(6 * SECOND);
        let (in_combat, player) = (world.own(1).in_combat, world.player(1));
        assert_eq!((player.sheet.experience, player.attack.entity, in_combat), (50, 0, false));
    }
}
