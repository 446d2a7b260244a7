//! A cast from the wish to the landing, and learning spells.

use crate::arena::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, Order, UnitOrder};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Cast, CastStage, Reason, Train};

const ZAP: u32 = 1;
const FIREBALL: u32 = 2;
const STREAM: u32 = 3;
const BOLT: u32 = 4;
const KICK: u32 = 5;
const DAZE: u32 = 6;
const CURSE: u32 = 7;
const AMBUSH: u32 = 8;
const REST: u32 = 9;
const MEND: u32 = 10;
const RAIN: u32 = 11;
const STEALTH: u32 = 2;

fn spells() -> Setup {
    arena_with_spells(
        "INSERT INTO aura (id, name, duration_ms, control)
        VALUES (1, 'Dazed', 1000, 'stun'), (2, 'Hidden', 0, 'stealth');
        INSERT INTO spell (id, name, max_range, cast_ms, channel_ms, cost, cooldown_ms, global_cooldown_ms, speed)
        VALUES
            (1, 'Zap', 30, 0, 0, 40, 5000, 1000, 0), (2, 'Fireball', 30, 2000, 0, 10, 0, 0, 0),
            (3, 'Stream', 30, 0, 3000, 10, 0, 0, 0), (4, 'Bolt', 30, 0, 0, 0, 0, 1000, 10),
            (5, 'Kick', 30, 0, 0, 0, 0, 0, 0), (6, 'Daze', 30, 0, 0, 0, 0, 0, 0);
        INSERT INTO spell (id, name, target, max_range, needs_sight, needs_stealth, out_of_combat) VALUES
            (7, 'Curse', 'enemy', 30, 0, 0, 0), (8, 'Ambush', 'enemy', 0, 1, 1, 0), (9, 'Rest', 'caster', 0, 1, 0, 1),
            (10, 'Mend', 'friend', 30, 1, 0, 0), (11, 'Rain', 'ground', 30, 1, 0, 0);
        INSERT INTO spell_effect (spell, effect, amount, entry, duration_ms) VALUES
            (1, 'damage', 100, 0, 0), (2, 'damage', 100, 0, 0), (3, 'damage', 10, 0, 0), (4, 'damage', 100, 0, 0),
            (5, 'interrupt', 0, 0, 4000), (6, 'aura', 0, 1, 0), (7, 'damage', 1, 0, 0), (8, 'damage', 1, 0, 0)",
    )
}

fn duel() -> Scenario {
    spells().start_with(&[(0.0, 0.0), (20.0, 0.0)])
}

/// P1's stage and power, and P2's health.
fn progress(world: &mut Scenario) -> (CastStage, u32, u32) {
    (world.player(1).cast.stage(), world.player(1).sheet.power, world.own(2).health)
}

fn failure(world: &mut Scenario) -> Option<Reason> {
    world.player(1).cast.failure.as_ref().map(|it| it.reason())
}

#[test]
fn an_instant_spell_lands_at_once_and_has_its_cost_and_cooldowns() {
    let mut world = duel();
    world.cast(1, ZAP, "P2").unwrap();
    assert_eq!(progress(&mut world), (CastStage::Done, 60, 900));
    assert!(world.cast(1, BOLT, "P2").unwrap_err().text.contains("global cooldown"));
    assert_eq!(world.cast(1, KICK, "P2"), Ok(()), "it is outside the global cooldown");
    world.advance(5 * SECOND - 4 * TICK);
    assert_eq!(reason(world.cast(1, ZAP, "P2")), Reason::NotReady);
    world.cast(1, ZAP, "P2").unwrap();
    world.advance(5 * SECOND);
    assert_eq!(reason(world.cast(1, ZAP, "P2")), Reason::NoPower);
    assert_eq!(progress(&mut world), (CastStage::Done, 20, 800));
}

#[test]
fn casting_early_gains_nothing_on_the_global_cooldown() {
    let mut world = duel();
    assert_eq!((0..160).filter(|_| world.cast(1, BOLT, "P2").is_ok()).count(), 9);
}

#[test]
fn a_cast_takes_its_time_holds_up_swings_and_is_paid_at_its_end() {
    let mut world = spells().start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    world.cast(1, FIREBALL, "P2").unwrap();
    assert_eq!(reason(world.cast(1, KICK, "P2")), Reason::NotReady);
    world.attack(1, "P2").unwrap();
    world.advance(2 * SECOND - 3 * TICK);
    assert_eq!(progress(&mut world), (CastStage::Started, 100, 1000));
    world.advance(3 * TICK);
    assert_eq!((progress(&mut world), world.amounts_on(2)), ((CastStage::Done, 90, 890), vec![100, 10]));
}

#[test]
fn a_channel_is_paid_first_and_lands_at_each_tick() {
    let mut world = duel();
    world.cast(1, STREAM, "P2").unwrap();
    assert_eq!(progress(&mut world), (CastStage::Channelling, 90, 1000));
    assert_eq!(world.until(4 * SECOND, |it| !it.player(1).is_casting()), 3 * SECOND);
    assert_eq!(progress(&mut world), (CastStage::ChannelEnded, 90, 970));
}

#[test]
fn moving_stuns_interrupts_cancelling_and_death_break_casts_and_channels() {
    let breakers: [fn(&mut Scenario); 6] = [
        |it| it.step(1, Vec2::X * 0.5),
        |it| it.teleport(1, Vec2::X),
        |it| it.cast(2, DAZE, "P1").unwrap(),
        |it| it.cast(2, KICK, "P1").unwrap(),
        |it| it.act(1, Action::CancelCast),
        |it| it.on_self(1, UnitOrder::Damage(1000)),
    ];
    let setup = spells();
    for (breaker, (spell, power, health)) in
        breakers.into_iter().flat_map(|it| [(it, (FIREBALL, 100, 1000)), (it, (STREAM, 90, 990))])
    {
        let mut world = setup.clone().start_with(&[(0.0, 0.0), (20.0, 0.0)]);
        world.cast(1, spell, "P2").unwrap();
        world.advance(SECOND);
        breaker(&mut world);
        world.advance(3 * SECOND);
        assert_eq!(progress(&mut world), (CastStage::Failed, power, health));
        assert_eq!(failure(&mut world), Some(Reason::Interrupted));
    }
}

#[test]
fn an_interrupt_locks_only_that_spell_and_the_caster_is_told() {
    let mut world = duel();
    world.cast(1, FIREBALL, "P2").unwrap();
    world.cast(2, KICK, "P1").unwrap();
    assert_eq!(world.player(1).sheet.spells.iter().find(|it| it.spell == FIREBALL).unwrap().ready_in_ms, 4000);
    assert_eq!((reason(world.cast(1, FIREBALL, "P2")), world.cast(1, ZAP, "P2")), (Reason::NotReady, Ok(())));
    world.advance(4 * SECOND);
    assert_eq!(world.cast(1, FIREBALL, "P2"), Ok(()));
}

#[test]
fn the_target_is_checked_again_at_the_end_of_a_cast() {
    type Escape = fn(&mut Scenario);
    let escapes: [(Escape, _); 4] = [
        (|it| it.teleport(2, Vec2::X * 32.0), None),
        (|it| it.teleport(2, Vec2::X * 34.0), Some(Reason::OutOfReach)),
        (|it| it.on_self(2, UnitOrder::AddAura(STEALTH)), Some(Reason::NotFound)),
        (|it| _ = it.log_out(2), Some(Reason::NotFound)),
    ];
    let setup = spells();
    for (escape, expected) in escapes {
        let mut world = setup.clone().start_with(&[(0.0, 0.0), (20.0, 0.0)]);
        world.cast(1, FIREBALL, "P2").unwrap();
        escape(&mut world);
        world.advance(2 * SECOND);
        assert_eq!((failure(&mut world), world.player(1).sheet.power < 100), (expected, expected.is_none()));
    }
}

#[test]
fn a_projectile_flies_and_outlives_its_caster_or_its_target() {
    let mut world = spells().start_with(&[(0.0, 0.0), (20.0, 0.0), (0.0, 20.0)]);
    world.cast(1, BOLT, "P2").unwrap();
    assert_eq!(world.until(3 * SECOND, |it| it.own(2).health == 900), 2 * SECOND);
    world.cast(1, BOLT, "P2").unwrap();
    world.cast(3, BOLT, "P1").unwrap();
    world.log_out(1);
    world.advance(3 * SECOND);
    assert_eq!(world.own(2).health, 800);
}

#[test]
fn each_refusal_has_its_reason_and_costs_nothing() {
    let mut world =
        spells().with_a_wall().start_with(&[(0.0, 0.0), (15.0, 0.0), (-31.0, 0.0), (-3.0, 0.0), (3.0, 0.0)]);
    world.put_in_group(&[1, 5], Some(1));
    let behind = world.player(4).entity;
    let mut refused = |spell, name| reason(world.cast(1, spell, name));
    assert_eq!(refused(99, "P4"), Reason::NotAllowed);
    assert_eq!([refused(ZAP, ""), refused(ZAP, "P1"), refused(ZAP, "P5")], [Reason::BadTarget; 3]);
    assert_eq!([refused(MEND, "P4"), refused(RAIN, "")], [Reason::BadTarget; 2]);
    assert_eq!(refused(AMBUSH, "P4"), Reason::NotAllowed);
    assert_eq!([refused(ZAP, "P3"), refused(ZAP, "P2")], [Reason::OutOfReach; 2]);
    assert_eq!(reason(world.ask(1, Action::Cast(Cast { spell: ZAP, entity: behind, point: None }))), Reason::NotFacing);
    for (x, expected) in [(f32::NAN, Reason::BadTarget), (-31.0, Reason::OutOfReach), (15.0, Reason::OutOfReach)] {
        assert_eq!(reason(world.cast_on_ground(1, RAIN, x, 0.0)), expected);
    }
    assert_eq!(world.cast(1, REST, ""), Ok(()));
    assert_eq!(world.cast(1, CURSE, "P2"), Ok(()), "it needs no sight");
    assert_eq!(reason(world.cast(1, REST, "")), Reason::NotAllowed);
    world.on_self(2, UnitOrder::Damage(1000));
    assert_eq!(reason(world.cast(1, CURSE, "P2")), Reason::BadTarget);
    world.cast(4, DAZE, "P1").unwrap();
    assert_eq!(reason(world.cast(1, ZAP, "P4")), Reason::Unable);
    assert_eq!(world.player(1).sheet.power, 100);
}

#[test]
fn a_friend_right_behind_the_caster_can_be_healed() {
    let mut world = spells().start_with(&[(0.0, 0.0), (-5.0, 0.0)]);
    world.put_in_group(&[1, 2], Some(1));
    let entity = world.player(2).entity;
    assert_eq!(world.ask(1, Action::Cast(Cast { spell: MEND, entity, point: None })), Ok(()));
}

#[test]
fn targets_that_are_gone_far_or_hidden_are_refused_alike() {
    let mut world = spells().start_with(&[(0.0, 0.0), (1.0, 0.0), (2.0, 0.0), (3.0, 0.0), (250.0, 0.0)]);
    world.send_in(6, Vec2::X, 1);
    world.settle();
    let ids: Vec<_> = (2..=6).map(|id| world.player(id).entity).collect();
    world.log_out(2);
    world.on_self(3, UnitOrder::AddAura(STEALTH));
    world.on_self(4, UnitOrder::SetPhases(2));
    world.order(6, Order::SetHidden(true)).unwrap();
    let mut answers = |entity| {
        let cast = |spell| Action::Cast(Cast { spell, entity, point: None });
        [Action::Attack(entity), cast(ZAP), cast(MEND), cast(RAIN), Action::Train(Train { entity, spell: 0 })]
            .map(|action| world.ask(1, action).unwrap_err())
    };
    let for_nobody = answers(u32::MAX);
    assert!(for_nobody.iter().all(|it| it.reason() == Reason::NotFound));
    ids.into_iter().for_each(|id| assert_eq!(answers(id), for_nobody));
}

#[test]
fn a_cooldown_runs_on_while_the_character_is_away() {
    let mut world = duel();
    world.cast(1, ZAP, "P2").unwrap();
    let stored = world.log_out(1);
    world.advance(2 * SECOND);
    world.log_in(stored);
    let sheet = &world.player(1).sheet;
    assert!(sheet.power == 60 && (2700..3000).contains(&sheet.spells[0].ready_in_ms), "{sheet:?}");
    assert_eq!(reason(world.cast(1, ZAP, "P2")), Reason::NotReady);
    world.advance(3 * SECOND);
    assert_eq!(world.cast(1, ZAP, "P2"), Ok(()));
}

#[test]
fn a_trainer_teaches_those_near_it_by_class_and_level_and_for_good() {
    let mut world = arena(&format!(
        "INSERT INTO player_class (id, name) VALUES (2, 'Other');
        INSERT INTO spell (id, name, target)
        VALUES (1, 'Easy', 'caster'), (2, 'Hard', 'caster'), (3, 'Alien', 'caster');
        INSERT INTO trainer_spell (creature, spell, class, level) VALUES (1, 1, 0, 1), (1, 2, 1, 5), (1, 3, 2, 1); {}",
        creature_at(1, 1, 8.0, 0.0)
    ))
    .start_with(&[(0.0, 0.0)]);
    let entity = world.known(1, "Dummy").id;
    let train = |world: &mut Scenario, spell| world.ask(1, Action::Train(Train { entity, spell }));
    let lessons = |world: &mut Scenario| match world.seat(1).notices.last() {
        Some(Kind::TrainerList(list)) => list.lessons.iter().map(|it| it.spell).collect::<Vec<_>>(),
        other => panic!("{other:?}"),
    };
    assert_eq!(reason(train(&mut world, 1)), Reason::OutOfReach);
    world.walk(1, Vec2::X * 5.0);
    train(&mut world, 0).unwrap();
    assert_eq!(lessons(&mut world), [1, 2]);
    assert_eq!([2, 3].map(|spell| reason(train(&mut world, spell))), [Reason::NotAllowed; 2]);
    assert_eq!(reason(world.cast(1, 1, "")), Reason::NotAllowed);
    train(&mut world, 1).unwrap();
    assert_eq!(lessons(&mut world), [2]);
    let stored = world.saves.last().unwrap().clone();
    world.restart();
    world.log_in(stored);
    assert_eq!(world.cast(1, 1, ""), Ok(()));
}
