//! Auras: ticks, stats, stacks, and those that hold or slow.

use crate::arena::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, UnitOrder};
use gridrealm_proto::Reason;
use std::collections::VecDeque;

const VENOM: u32 = 1;
const STUN: u32 = 2;
const ROOT: u32 = 3;
const SLOW: u32 = 4;
const VIGOUR: u32 = 5;
const FRAILTY: u32 = 6;

/// Each spell gives the aura of its own number to an enemy.
fn auras() -> Setup {
    arena_with_spells(
        "INSERT INTO aura (id, name, duration_ms, max_stacks, harmful, control, breaks_on_damage, tick_effect, amount)
        VALUES
            (1, 'Venom', 4000, 3, 1, 'none', 0, 'damage', 5), (2, 'Stun', 3000, 1, 1, 'stun', 0, 'none', 0),
            (3, 'Root', 3000, 1, 1, 'root', 1, 'none', 0), (4, 'Slow', 20000, 1, 1, 'none', 0, 'none', 0),
            (5, 'Vigour', 60000, 2, 0, 'none', 0, 'none', 0), (6, 'Frailty', 0, 9, 1, 'none', 0, 'none', 0);
        INSERT INTO aura_stat (aura, stat, amount, percent) VALUES (4, 'speed', 0, -50), (5, 'max_health', 100, 25),
            (5, 'damage_done', 0, 50), (6, 'max_health', -1e9, -100), (6, 'damage_done', 0, -60);
        INSERT INTO spell (id, name, max_range) SELECT id, name, 500 FROM aura;
        INSERT INTO spell_effect (spell, effect, entry) SELECT id, 'aura', id FROM aura",
    )
}

fn three_players() -> Scenario {
    auras().start_with(&[(0.0, 0.0), (3.0, 0.0), (0.0, 3.0)])
}

#[test]
fn a_periodic_aura_ticks_to_its_end_whatever_the_tick_rate() {
    for diff in [TICK, 14 * TICK, 5 * SECOND] {
        let mut world = three_players();
        world.cast(1, VENOM, "P2").unwrap();
        assert_eq!(world.known(3, "P2").auras[0].remaining_ms, 4000);
        world.advance_by(10 * SECOND, diff);
        assert_eq!((world.amounts_on(2), world.known(3, "P2").auras.len()), (vec![5; 4], 0));
    }
}

#[test]
fn stacks_renew_it_up_to_their_limit_and_each_caster_has_its_own_ticks() {
    let mut world = three_players();
    for _ in 0..4 {
        world.cast(1, VENOM, "P2").unwrap();
        world.advance(SECOND);
    }
    world.cast(3, VENOM, "P2").unwrap();
    world.advance(10 * SECOND);
    assert_eq!(world.amounts_on(2), [5, 10, 15, 15, 15, 5, 15, 5, 15, 5, 5]);
    [1, 3].into_iter().for_each(|id| world.cast(id, SLOW, "P2").unwrap());
    assert_eq!((world.own(2).auras.len(), world.player(2).speed), (1, 3.5));
}

#[test]
fn stats_change_for_each_stack_and_return_without_a_gain() {
    let mut world = three_players();
    (0..3).for_each(|_| world.on_self(1, UnitOrder::AddAura(VIGOUR)));
    assert_eq!((world.known(2, "P1").max_health, world.player(1).sheet.stats["max_health"]), (1800, 1800.0));
    world.attack(1, "P2").unwrap();
    assert_eq!(world.amounts_on(2), [20]);
    world.on_self(1, UnitOrder::SetHealth(1800));
    world.ask(1, Action::CancelAura(VIGOUR)).unwrap();
    assert_eq!((world.own(1).health, world.own(1).max_health), (1000, 1000));

    (0..2).for_each(|_| world.cast(2, FRAILTY, "P1").unwrap());
    assert_eq!(reason(world.ask(1, Action::CancelAura(FRAILTY))), Reason::NotAllowed);
    world.advance(2 * SECOND);
    assert_eq!((world.own(1).health, world.own(1).max_health, world.amounts_on(2)), (1, 1, vec![20, 0]));
}

#[test]
fn a_stun_stops_moves_swings_and_casts_and_a_root_only_moves() {
    for aura in [STUN, ROOT] {
        let mut world = three_players();
        world.attack(2, "P1").unwrap();
        world.cast(1, aura, "P2").unwrap();
        assert_eq!(world.cast(2, SLOW, "P1").is_ok(), aura == ROOT);
        world.step(2, Vec2::X * 2.5);
        world.advance(50 * TICK);
        assert_eq!((world.spot_of(2), world.player(2).held, world.player(2).corrections), (Vec2::X * 3.0, true, 1));
        assert_eq!(world.amounts_on(1).len(), if aura == ROOT { 2 } else { 1 });
        world.advance(SECOND);
        world.walk(2, Vec2::X);
        assert_eq!((world.spot_of(2), world.amounts_on(1).len()), (Vec2::X, 2));
    }
}

#[test]
fn damage_breaks_only_the_auras_that_say_so() {
    let mut world = three_players();
    [ROOT, SLOW].into_iter().for_each(|spell| world.cast(1, spell, "P2").unwrap());
    assert!(world.player(2).held);
    world.attack(1, "P2").unwrap();
    assert_eq!((world.player(2).held, world.own(2).stacks_of(SLOW)), (false, 1));
}

/// P2 runs for ten seconds, with its moves half a second on their way, and is given the aura after two.
fn corrections_of_a_runner(aura: u32, is_honest: bool) -> u32 {
    let (mut world, mut on_their_way) = (three_players(), VecDeque::new());
    for step in 0..100 {
        let runner = world.player(2);
        let speed = if !is_honest { 7.0 } else { runner.speed * f32::from(!runner.held) };
        on_their_way.push_back(runner.step_to(runner.position.x + speed / 10.0, 0.0, None));
        if on_their_way.len() > 5 {
            world.act(2, Action::Move(on_their_way.pop_front().unwrap()));
        }
        match step {
            20 => world.cast(1, aura, "P2").unwrap(),
            _ => world.tick(TICK),
        }
        world.tick(TICK);
    }
    world.player(2).corrections
}

#[test]
fn only_one_who_ignores_a_slow_a_root_or_a_stun_is_corrected() {
    for aura in [SLOW, ROOT, STUN] {
        assert_eq!(corrections_of_a_runner(aura, true), 0, "aura {aura}");
        assert_ne!(corrections_of_a_runner(aura, false), 0, "aura {aura}");
    }
}

#[test]
fn changing_speed_again_and_again_does_not_keep_a_sprint_alive() {
    let mut world = arena(
        "INSERT INTO aura (id, name, duration_ms) VALUES (1, 'Sprint', 1000), (2, 'Limp', 500);
        INSERT INTO aura_stat (aura, stat, percent) VALUES (1, 'speed', 100), (2, 'speed', -10);",
    )
    .start_with(&[(0.0, 0.0)]);
    world.on_self(1, UnitOrder::AddAura(1));
    for step in 1..150 {
        world.step(1, Vec2::X * 1.4 * step as f32);
        if step % 10 == 0 {
            world.on_self(1, UnitOrder::AddAura(2))
        } else {
            world.tick(TICK)
        }
        world.tick(TICK);
    }
    assert!(world.seen_at(1, "P1").unwrap().x < 120.0);
}

#[test]
fn auras_wait_while_the_character_is_away() {
    let mut world = three_players();
    (0..2).for_each(|_| world.on_self(2, UnitOrder::AddAura(VIGOUR)));
    world.on_self(2, UnitOrder::SetHealth(1500));
    [SLOW, STUN, VENOM].into_iter().for_each(|spell| world.cast(1, spell, "P2").unwrap());
    world.advance(SECOND);
    let stored = world.log_out(2);
    world.advance_by(HOUR, MINUTE);
    world.log_in(stored);
    let (own, player) = (world.own(2), world.player(2));
    assert_eq!((own.health, own.stacks_of(VIGOUR), player.speed, player.held), (1495, 2, 3.5, true));
    world.advance(4 * SECOND);
    assert_eq!((world.amounts_on(2), world.player(2).held), (vec![5; 3], false));
}
