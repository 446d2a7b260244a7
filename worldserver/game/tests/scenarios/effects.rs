//! What each effect of a spell does, and whom it lands on.

use crate::arena::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Character, UnitOrder};
use gridrealm_proto::{EntityKind, HitKind};

fn healths<const N: usize>(world: &mut Scenario) -> [u32; N] {
    std::array::from_fn(|index| world.own(index as u64 + 1).health)
}

#[test]
fn damage_grows_with_level_and_power_and_armor_lessens_only_what_is_physical() {
    let mut world = arena_with_spells(
        "INSERT INTO class_stat (class, stat, base)
        VALUES (1, 'spell_power', 40), (1, 'attack_power', 140), (1, 'armor', 1250);
        INSERT INTO spell (id, name, physical) VALUES (1, 'Fire', 0), (2, 'Stone', 1), (3, 'Strike', 1);
        INSERT INTO spell_effect (spell, effect, amount, per_level, scale)
        VALUES (1, 'damage', 12, 2, 0.5), (2, 'damage', 12, 2, 0.5), (3, 'weapon', 50, 0, 0)",
    )
    .start();
    world.join_as(Character { level: 10, ..character(1) }, Vec2::ZERO);
    world.join(2, Vec2::X);
    (1..=3).for_each(|spell| world.cast(1, spell, "P2").unwrap());
    assert_eq!(world.amounts_on(2), [12 + 18 + 20, (12 + 18 + 70) / 2, (10 + 20 + 50) / 2]);
}

#[test]
fn spells_can_be_critical_and_healing_stops_at_full_health() {
    let mut world = arena_with_spells(
        "INSERT INTO class_stat (class, stat, base) VALUES (1, 'critical', 100);
        INSERT INTO spell (id, name, target) VALUES (1, 'Fire', 'enemy'), (2, 'Mend', 'friend');
        INSERT INTO spell_effect (spell, effect, amount) VALUES (1, 'damage', 100), (2, 'heal', 60)",
    )
    .start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    world.cast(1, 1, "P2").unwrap();
    (0..2).for_each(|_| world.cast(2, 2, "").unwrap());
    let victim = world.player(2).entity;
    let hits: Vec<_> = world.hits_on(1, victim).iter().map(|it| (it.kind(), it.amount)).collect();
    assert_eq!(hits, [(HitKind::Critical, 150), (HitKind::CriticalHeal, 90), (HitKind::CriticalHeal, 60)]);
}

#[test]
fn the_rest_of_a_spell_misses_with_its_weapon() {
    let mut world = arena_with_spells(
        "UPDATE rule SET value = 100 WHERE name = 'miss';
        INSERT INTO spell (id, name) VALUES (1, 'Drain');
        INSERT INTO spell_effect (spell, step, effect, targets, amount)
        VALUES (1, 1, 'power', 'target', -30), (1, 2, 'weapon', 'target', 0), (1, 3, 'damage', 'target', 50),
            (1, 4, 'power', 'caster', -5)",
    )
    .start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    world.cast(1, 1, "P2").unwrap();
    assert_eq!((world.own(2).health, world.player(2).sheet.power, world.player(1).sheet.power), (1000, 70, 95));
}

#[test]
fn huge_amounts_never_turn_into_their_opposite() {
    let mut world = arena_with_spells(
        "INSERT INTO class_stat (class, stat, base) VALUES (1, 'spell_power', 1e9), (1, 'damage_done', 1e9);
        INSERT INTO spell (id, name, target, cost) VALUES (1, 'Doom', 'enemy', 0), (2, 'Mend', 'friend', 0),
            (3, 'Drain', 'friend', 0), (4, 'Fill', 'friend', 0), (5, 'Feint', 'enemy', 0),
            (6, 'Dear', 'friend', 4294967295);
        INSERT INTO spell_effect (spell, effect, amount, scale) VALUES (1, 'damage', 1e9, 1000), (2, 'heal', 1e9, 1000),
            (3, 'power', -1e9, 0), (4, 'power', 1e9, 1000), (5, 'weapon', -1e9, 0)",
    )
    .start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    world.on_self(2, UnitOrder::SetHealth(500));
    world.cast(1, 5, "P2").unwrap();
    assert_eq!(world.own(2).health, 500);
    for (spell, expected) in [(2, (1000, 100)), (3, (1000, 0)), (3, (1000, 0)), (4, (1000, 100)), (4, (1000, 100))] {
        world.cast(2, spell, "").unwrap();
        assert_eq!((world.own(2).health, world.player(2).sheet.power), expected);
    }
    assert!(world.cast(2, 6, "").is_err());
    world.cast(1, 1, "P2").unwrap();
    assert!(world.own(2).dead);
}

#[test]
fn a_dispel_takes_the_bad_from_a_friend_and_the_good_from_an_enemy() {
    let mut world = arena_with_spells(
        "INSERT INTO aura (id, name, harmful, dispellable)
        VALUES (1, 'Fate', 1, 0), (2, 'Pox', 1, 1), (3, 'Gout', 1, 1), (4, 'Luck', 0, 1), (5, 'Ache', 1, 1);
        INSERT INTO spell (id, name, target) VALUES (1, 'Cleanse', 'friend'), (2, 'Purge', 'enemy');
        INSERT INTO spell_effect (spell, effect, amount) VALUES (1, 'dispel', 2), (2, 'dispel', 5)",
    )
    .start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    (1..=5).for_each(|aura| world.on_self(2, UnitOrder::AddAura(aura)));
    let auras = |world: &mut Scenario| world.known(1, "P2").auras.iter().map(|it| it.aura).collect::<Vec<_>>();
    world.cast(2, 1, "").unwrap();
    assert_eq!(auras(&mut world), [1, 4, 5]);
    world.cast(1, 2, "P2").unwrap();
    assert_eq!(auras(&mut world), [1, 5]);
}

#[test]
fn a_dispel_in_flight_does_not_turn_kind_when_its_caster_leaves() {
    let mut world = arena_with_spells(
        "INSERT INTO aura (id, name, harmful) VALUES (1, 'Pox', 1), (2, 'Luck', 0);
        INSERT INTO spell (id, name, speed) VALUES (1, 'Purge', 3);
        INSERT INTO spell_effect (spell, effect) VALUES (1, 'dispel')",
    )
    .start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    (1..=2).for_each(|aura| world.on_self(2, UnitOrder::AddAura(aura)));
    world.cast(1, 1, "P2").unwrap();
    world.log_out(1);
    world.advance(SECOND);
    assert_eq!([1, 2].map(|aura| world.own(2).stacks_of(aura)), [1, 0]);
}

#[test]
fn a_radius_or_a_cone_takes_the_nearest_that_fit_and_are_in_sight() {
    let setup = arena_with_spells(
        "INSERT INTO spell (id, name, target) VALUES (1, 'Nova', 'caster'), (2, 'Cleave', 'caster'),
            (3, 'Chain', 'caster'), (4, 'Pact', 'caster'), (5, 'Blast', 'enemy');
        INSERT INTO spell_effect (spell, effect, amount, targets, radius, max_targets) VALUES
            (1, 'damage', 1, 'enemies', 8, 20), (2, 'damage', 1, 'cone', 8, 20), (3, 'damage', 1, 'enemies', 8, 2),
            (4, 'damage', 1, 'friends', 8, 20), (5, 'damage', 1, 'enemies', 7.5, 20)",
    );
    // The caster, its friend; enemies behind it, before it, beside it, too far, behind the wall and in another phase.
    let spots = [(5.0, 0.0), (6.0, 0.0), (3.0, 0.0), (8.0, 2.0), (5.0, 7.0), (-3.5, 0.0), (11.0, 0.0), (6.0, 0.0)];
    for (spell, target, expected) in [
        (1, "", [0, 0, 1, 1, 1, 0, 0, 0]),
        (2, "", [0, 0, 0, 1, 0, 0, 0, 0]),
        (3, "", [0, 0, 1, 1, 0, 0, 0, 0]),
        (4, "", [1, 1, 0, 0, 0, 0, 0, 0]),
        (5, "P3", [0, 0, 1, 1, 1, 1, 0, 0]),
    ] {
        let mut world = setup.clone().with_a_wall().start_with(&spots);
        world.put_in_group(&[1, 2], Some(1));
        world.on_self(8, UnitOrder::SetPhases(2));
        world.cast(1, spell, target).unwrap();
        assert_eq!(healths(&mut world).map(|health| 1000 - health), expected, "spell {spell}");
    }
}

#[test]
fn an_area_is_seen_and_lands_on_those_in_it_until_it_ends_or_its_caster_leaves() {
    let mut world = arena_with_spells(
        "INSERT INTO spell (id, name, target, max_range) VALUES (1, 'Blizzard', 'ground', 30), (2, 'Ice', 'ground', 0);
        INSERT INTO spell_effect (spell, effect, targets, radius, amount, entry, duration_ms)
        VALUES (1, 'area', 'target', 0, 0, 2, 4000), (2, 'damage', 'enemies', 5, 10, 0, 0)",
    )
    .start_with(&[(0.0, 0.0), (20.0, 0.0), (21.0, 0.0), (30.0, 0.0)]);
    world.cast_on_ground(1, 1, 20.0, 0.0).unwrap();
    let area = world.known(4, "Blizzard");
    assert_eq!((area.kind, area.size, spot(area.position)), (EntityKind::Area, 5.0, Vec2::X * 20.0));
    world.advance(SECOND);
    world.teleport(3, Vec2::X * 30.0);
    world.teleport(4, Vec2::X * 21.0);
    world.advance(3 * SECOND);
    assert_eq!((healths(&mut world), world.seen_at(4, "Blizzard")), ([1000, 960, 990, 970], None));
    world.cast_on_ground(1, 1, 20.0, 0.0).unwrap();
    world.log_out(1);
    world.advance(2 * SECOND);
    assert_eq!((world.own(2).health, world.seen_at(4, "Blizzard")), (960, None));
}

#[test]
fn far_sight_shows_another_place_until_it_ends_or_the_caster_moves() {
    let mut world = arena_with_spells(
        "INSERT INTO spell (id, name, target, max_range) VALUES (1, 'Far Sight', 'ground', 400);
        INSERT INTO spell_effect (spell, effect, duration_ms) VALUES (1, 'far_sight', 5000)",
    )
    .start_with(&[(0.0, 0.0), (280.0, 0.0), (3.0, 0.0)]);
    let sees = |world: &mut Scenario| ["P2", "P3"].map(|name| world.seen_at(1, name).is_some());
    let count = world.seat(2).view.entities().count();
    world.cast_on_ground(1, 1, 270.0, 0.0).unwrap();
    assert_eq!((sees(&mut world), world.seat(2).view.entities().count()), ([true, false], count));
    world.advance(5 * SECOND);
    assert_eq!(sees(&mut world), [false, true]);
    world.cast_on_ground(1, 1, 270.0, 0.0).unwrap();
    world.walk(1, Vec2::X * 0.5);
    assert_eq!(sees(&mut world), [false, true]);
}
