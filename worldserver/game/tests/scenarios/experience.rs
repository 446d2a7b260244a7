//! What a kill is worth, to whom, and the levels that follow.

use crate::arena::*;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, Character, Order, UnitOrder};
use gridrealm_proto::server_message::Kind;

fn prey(level: u32, sql: &str) -> Setup {
    let spawn = creature_at(1, 1, 0.0, 0.0);
    arena(&format!("UPDATE creature_template SET minlevel = {level}, maxlevel = {level}; {spawn} {sql}"))
}

/// One group, with these levels.
fn hunters(setup: Setup, levels: &[u32]) -> Scenario {
    let mut world = setup.start();
    for (id, &level) in (1..).zip(levels) {
        world.groups.insert(id, 1);
        world.join_as(Character { level, ..character(id) }, Vec2::X);
    }
    world
}

fn wound(world: &mut Scenario, id: u64, amount: u32) {
    let dummy = world.known(id, "Dummy").id;
    world.act(id, Action::Select(dummy));
    world.order(id, Order::OnUnit(UnitOrder::Damage(amount))).unwrap();
    world.tick(TICK);
}

/// P1 kills. Gives what each was told that it gained.
fn kill(world: &mut Scenario) -> Vec<u32> {
    wound(world, 1, 1000);
    let gain = |it: &Kind| if let Kind::ExperienceGained(gained) = it { gained.amount } else { 0 };
    world.seats.values().map(|seat| seat.notices.iter().map(gain).sum()).collect()
}

#[test]
fn a_kill_is_worth_more_the_higher_the_creature_and_nothing_when_grey() {
    let setup = prey(20, "");
    // At level 27 the grey level is 20.
    for (level, expected) in [(20, 145), (19, 147), (17, 150), (16, 150), (10, 114), (21, 136), (26, 79), (27, 0)] {
        assert_eq!(kill(&mut hunters(setup.clone(), &[level])), [expected], "at level {level}");
    }
}

#[test]
fn elites_the_modifier_and_the_rate_multiply_it() {
    let elite = "UPDATE creature_template SET creature_rank = 1;";
    assert_eq!(kill(&mut hunters(prey(20, elite), &[20])), [290]);
    let in_a_dungeon = format!("{elite} UPDATE map SET kind = 'dungeon' WHERE id = 1;");
    assert_eq!(kill(&mut hunters(prey(20, &in_a_dungeon), &[20])), [398]);
    let mut setup = prey(20, "UPDATE creature_template SET experiencemodifier = 0.5;");
    setup.rules.kill_experience_rate = 3.0;
    assert_eq!(kill(&mut hunters(setup, &[20])), [217]);
}

#[test]
fn a_group_shares_by_level() {
    let setup = prey(20, "");
    let shares = |levels: &[u32]| kill(&mut hunters(setup.clone(), levels));
    assert_eq!(shares(&[20, 10]), [96, 48]);
    assert_eq!(shares(&[20; 3]), [56; 3]);
    assert_eq!(shares(&[20; 4]), [47; 4]);
    assert_eq!(shares(&[20; 5]), [40; 5]);
    assert_eq!(shares(&[20, 60]), [19, 0], "a share is halved if the creature is grey to anyone");
}

#[test]
fn members_who_are_far_dead_or_in_another_phase_get_none() {
    let mut world = hunters(prey(20, ""), &[20; 5]);
    world.teleport(2, Vec2::X * 73.0);
    world.teleport(3, Vec2::X * 75.0);
    world.on_self(4, UnitOrder::Damage(1000));
    world.on_self(5, UnitOrder::SetPhases(2));
    assert_eq!(kill(&mut world), [72, 72, 0, 0, 0]);
}

#[test]
fn it_goes_to_the_first_striker() {
    let mut world = prey(1, "").start_with(&[(1.0, 0.0), (2.0, 0.0)]);
    wound(&mut world, 2, 1);
    assert_eq!(kill(&mut world), [0, 50]);
}

fn levelling() -> Setup {
    prey(
        1,
        "UPDATE creature_template SET experiencemodifier = 26;
        UPDATE class_stat SET per_level = 100 WHERE stat = 'max_health';
        INSERT INTO spell (id, name, target) VALUES (1, 'Third', 'caster'), (2, 'Fourth', 'caster');
        INSERT INTO class_spell (class, spell, level) VALUES (1, 1, 3), (1, 2, 4);",
    )
}

#[test]
fn levels_bring_stats_full_health_and_spells() {
    let mut world = hunters(levelling(), &[1]);
    world.on_self(1, UnitOrder::SetHealth(5));
    assert!(world.cast(1, 1, "").is_err());
    assert_eq!(kill(&mut world), [1300]);
    let (own, sheet) = (world.own(1), world.player(1).sheet.clone());
    assert_eq!((own.level, own.health, own.max_health), (3, 1200, 1200));
    assert_eq!((sheet.experience, sheet.next_level, sheet.spells.len()), (1300 - 400 - 880, 1440, 1));
    assert!(world.cast(1, 1, "").is_ok() && world.cast(1, 2, "").is_err());
    assert_eq!(world.saves.last().map(|it| (it.level, it.experience)), Some((3, 20)));
}

#[test]
fn nothing_is_shown_until_it_is_stored_and_what_was_stored_counts_once() {
    let mut world = hunters(levelling(), &[1]);
    world.is_storage_away = true;
    assert_eq!(kill(&mut world), [0]);
    world.on_self(1, UnitOrder::ClearCooldowns);
    assert_eq!((world.own(1).level, world.player(1).sheet.experience), (1, 0));
    assert_eq!(world.saves.last().map(|it| (it.level, it.experience)), Some((1, 1300)));
    let stored = world.log_out(1);
    world.log_in(stored);
    world.ask(1, Action::ConfirmExperience(1300)).unwrap();
    assert_eq!((world.own(1).level, world.player(1).sheet.experience), (3, 20));
}

#[test]
fn it_stops_at_the_highest_level_and_cannot_overflow() {
    let mut setup = prey(1, "");
    (setup.rules.max_level, setup.rules.kill_experience_rate) = (4, 1e30);
    assert_eq!(kill(&mut hunters(setup.clone(), &[4])), [0]);
    let mut world = setup.start();
    world.join_as(Character { experience: 300, ..character(1) }, Vec2::X);
    assert_eq!(kill(&mut world), [u32::MAX - 300]);
    assert_eq!((world.own(1).level, world.player(1).sheet.next_level), (4, 0));
}
