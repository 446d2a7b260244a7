//! How often each outcome of a swing comes up, against the chances of TrinityCore 3.3.5.

use crate::arena::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, Character, Order, UnitOrder};
use gridrealm_proto::Hit;
use gridrealm_proto::HitKind::{self, *};
use std::ops::RangeInclusive;

const SWINGS: u32 = 20_000;
const KINDS: [HitKind; 7] = [Miss, Dodge, Parry, Glancing, Block, Critical, Crushing];
const BEFORE: f32 = 3.0;
const BEHIND: f32 = -3.0;

/// The player hits for 100 and the creature for 100 to 150, each ten times a second.
fn duel(level: u32, creature_level: u32, temper: &str, x: f32) -> Scenario {
    let rows = format!(
        "{ROUND_NUMBERS} UPDATE class_stat SET base = 100 WHERE stat LIKE 'damage%';
        UPDATE class_stat SET base = 10000000 WHERE stat = 'max_health';
        INSERT INTO class_stat (class, stat, base) VALUES (1, 'attack_time', 100), (1, 'critical', 10),
            (1, 'dodge', 8), (1, 'parry', 6), (1, 'block', 4), (1, 'block_value', 30);
        UPDATE creature_classlevelstats SET basehp0 = 10000000, damage_base = 1000;
        UPDATE creature_template
        SET minlevel = {creature_level}, maxlevel = {creature_level}, temper = '{temper}', baseattacktime = 100;
        INSERT INTO aura (id, name, control) VALUES (1, 'Stun', 'stun');
        INSERT INTO spell (id, name, target, cast_ms) VALUES (1, 'Ritual', 'caster', 3000000);
        INSERT INTO class_spell (class, spell) VALUES (1, 1); {}",
        creature_at(1, 1, 0.0, 0.0)
    );
    let mut world = Setup::from_rows(&rows, &[]).on_a_plain().start();
    world.join_as(Character { level, ..character(1) }, Vec2::X * x);
    let dummy = world.known(1, "Dummy").id;
    world.act(1, Action::Select(dummy));
    world
}

fn hits(mut world: Scenario, victim: &str) -> Vec<Hit> {
    world.advance_by(SWINGS * SECOND / 10, SECOND / 10);
    let victim = world.known(1, victim).id;
    world.hits_on(1, victim)
}

fn on_creature(mut world: Scenario) -> Vec<Hit> {
    world.attack(1, "Dummy").unwrap();
    hits(world, "Dummy")
}

/// The player faces +x, so the creature is before one who stands `BEHIND` it.
fn on_player(mut world: Scenario) -> Vec<Hit> {
    world.order(1, Order::OnUnit(UnitOrder::Damage(1))).unwrap();
    hits(world, "P1")
}

/// Each within four standard deviations of its per cent.
#[track_caller]
fn assert_chances(hits: &[Hit], expected: [f32; 7]) {
    assert!(hits.len().abs_diff(SWINGS as usize) < 5, "{} swings", hits.len());
    for (kind, chance) in KINDS.into_iter().zip(expected) {
        let seen = 100.0 * hits.iter().filter(|hit| hit.kind() == kind).count() as f32 / hits.len() as f32;
        let deviation = (chance * (100.0 - chance) / SWINGS as f32).sqrt();
        assert!((seen - chance).abs() <= 4.0 * deviation, "{kind:?} came up {seen}%, not {chance}%");
    }
}

fn amounts(hits: &[Hit], kind: HitKind) -> RangeInclusive<u32> {
    let all = hits.iter().filter(|hit| hit.kind() == kind).map(|hit| hit.amount);
    all.clone().min().unwrap()..=all.max().unwrap()
}

#[test]
fn against_a_creature_of_the_same_level() {
    let hits = on_creature(duel(20, 20, "passive", BEFORE));
    assert_chances(&hits, [5.0, 5.0, 5.0, 6.0, 5.0, 10.0, 0.0]);
    assert_eq!(
        [Unspecified, Miss, Dodge, Parry, Block, Critical].map(|kind| amounts(&hits, kind)),
        [100..=100, 0..=0, 0..=0, 0..=0, 90..=90, 200..=200]
    );
    assert!(matches!(amounts(&hits, Glancing).into_inner(), (90 | 91, 99)));
}

#[test]
fn against_a_creature_three_levels_higher() {
    let hits = on_creature(duel(20, 23, "passive", BEFORE));
    assert_chances(&hits, [8.0, 6.5, 14.0, 24.0, 6.5, 5.2, 0.0]);
    assert!(matches!(amounts(&hits, Glancing).into_inner(), (70 | 71, 80)));
}

#[test]
fn against_a_lower_or_a_young_creature() {
    assert_chances(&on_creature(duel(20, 15, "passive", BEFORE)), [2.5, 2.5, 2.5, 0.0, 2.5, 13.0, 0.0]);
    assert_chances(&on_creature(duel(5, 5, "passive", BEFORE)), [2.5, 5.0, 5.0, 6.0, 5.0, 10.0, 0.0]);
}

#[test]
fn a_creature_only_dodges_from_behind_and_not_at_all_when_stunned() {
    assert_chances(&on_creature(duel(20, 20, "passive", BEHIND)), [5.0, 5.0, 0.0, 6.0, 0.0, 10.0, 0.0]);
    let mut world = duel(20, 20, "passive", BEFORE);
    world.order(1, Order::OnUnit(UnitOrder::AddAura(1))).unwrap();
    assert_chances(&on_creature(world), [5.0, 0.0, 0.0, 6.0, 0.0, 10.0, 0.0]);
}

#[test]
fn against_a_player() {
    let hits = on_player(duel(20, 20, "defensive", BEHIND));
    assert_chances(&hits, [5.0, 8.0, 6.0, 0.0, 4.0, 5.0, 0.0]);
    assert_eq!([Unspecified, Block, Critical].map(|kind| amounts(&hits, kind)), [100..=150, 70..=120, 200..=300]);
}

#[test]
fn a_creature_crushes_from_four_levels_above() {
    assert_chances(&on_player(duel(20, 23, "defensive", BEHIND)), [4.7, 7.4, 5.4, 0.0, 3.4, 5.6, 0.0]);
    let hits = on_player(duel(20, 24, "defensive", BEHIND));
    assert_chances(&hits, [4.6, 7.2, 5.2, 0.0, 3.2, 5.8, 25.0]);
    assert_eq!(amounts(&hits, Crushing), 150..=225);
}

#[test]
fn a_player_avoids_nothing_from_behind_or_while_casting() {
    let defenceless = [5.0, 0.0, 0.0, 0.0, 0.0, 5.0, 0.0];
    assert_chances(&on_player(duel(20, 20, "defensive", BEFORE)), defenceless);
    let mut world = duel(20, 20, "defensive", BEHIND);
    world.cast(1, 1, "").unwrap();
    assert_chances(&on_player(world), defenceless);
}
