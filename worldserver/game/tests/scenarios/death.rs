//! A player's death, and the ways back.

use crate::arena::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, UnitOrder};
use gridrealm_proto::{EntityKind, Reason, Refusal, ReviveWay};

const GRAVEYARD: Vec2 = Vec2::new(60.0, 0.0);

/// P1 lies dead at the origin, and its friend P2 stands by.
fn after_a_death(sql: &str) -> Scenario {
    let mut world = arena_with_spells(&format!(
        "INSERT INTO graveyard (id, map, position_x, position_y) VALUES (1, 1, -90, 0), (2, 1, 60, 0);
        INSERT INTO aura (id, name) VALUES (1, 'Blessing');
        INSERT INTO spell (id, name, target, max_range) VALUES (1, 'Rouse', 'dead', 30);
        INSERT INTO spell_effect (spell, effect, amount) VALUES (1, 'resurrect', 35); {sql}"
    ))
    .start_with(&[(0.0, 0.0), (4.0, 0.0)]);
    world.put_in_group(&[1, 2], Some(1));
    world.on_self(1, UnitOrder::AddAura(1));
    world.on_self(1, UnitOrder::Damage(1000));
    world
}

fn revive(world: &mut Scenario, way: ReviveWay) -> Result<(), Refusal> {
    world.ask(1, Action::Revive(way))
}

/// The ids of P1's remains of a kind, as P2 sees them.
fn remains(world: &mut Scenario, kind: EntityKind) -> Vec<u32> {
    world.seat(2).view.named("P1").filter(|it| it.kind == kind).map(|it| it.id).collect()
}

/// Whether P1 is dead and a ghost, its health, and its spot.
fn state(world: &mut Scenario) -> (bool, bool, u32, Vec2) {
    let entity = world.player(1).entity;
    let own = world.seat(1).view.get(entity).unwrap().clone();
    assert_eq!(world.player(1).death.dead, own.dead);
    (own.dead, own.ghost, own.health, world.spot_of(1))
}

#[test]
fn the_dead_lie_still_and_can_do_nothing() {
    let mut world = after_a_death("INSERT INTO class_stat (class, stat, base) VALUES (1, 'health_regen', 4)");
    assert!(world.player(1).held && world.known(2, "P1").auras.is_empty() && !world.own(1).in_combat);
    assert_eq!([reason(world.attack(1, "P2")), reason(world.cast(1, 1, "P1"))], [Reason::Unable; 2]);
    world.step(1, Vec2::X);
    world.advance(MINUTE);
    for way in [ReviveWay::Corpse, ReviveWay::Graveyard, ReviveWay::Offer] {
        assert_eq!(reason(revive(&mut world, way)), Reason::NotAllowed);
    }
    assert_eq!(state(&mut world), (true, false, 0, Vec2::ZERO));
    assert_eq!(reason(world.ask(2, Action::Release)), Reason::NotAllowed);
}

#[test]
fn a_ghost_walks_from_the_nearest_graveyard_to_its_corpse_which_turns_to_bones() {
    let mut world = after_a_death("");
    world.ask(1, Action::Release).unwrap();
    assert_eq!((state(&mut world), remains(&mut world, EntityKind::Corpse).len()), ((true, true, 0, GRAVEYARD), 1));
    assert_eq!(reason(world.ask(1, Action::Release)), Reason::NotAllowed);
    assert_eq!(reason(revive(&mut world, ReviveWay::Corpse)), Reason::NotReady);
    world.walk(1, Vec2::X * 41.0);
    world.advance(10 * SECOND);
    assert_eq!(reason(revive(&mut world, ReviveWay::Corpse)), Reason::OutOfReach);
    world.walk(1, Vec2::X * 39.0);
    revive(&mut world, ReviveWay::Corpse).unwrap();
    assert_eq!((state(&mut world), world.player(1).sheet.power), ((false, false, 500, Vec2::X * 39.0), 50));
    assert_eq!([EntityKind::Corpse, EntityKind::Bones].map(|kind| remains(&mut world, kind).len()), [0, 1]);
    world.advance_by(10 * MINUTE, SECOND);
    assert_eq!((remains(&mut world, EntityKind::Bones).len(), world.player(1).corrections), (0, 0));
}

#[test]
fn a_ghost_revives_at_the_graveyard_from_anywhere_even_once_its_corpse_is_bones() {
    let mut world = after_a_death("");
    world.ask(1, Action::Release).unwrap();
    world.teleport(1, Vec2::new(250.0, 0.0));
    world.advance_by(HOUR, 10 * SECOND);
    assert_eq!([EntityKind::Corpse, EntityKind::Bones].map(|kind| remains(&mut world, kind).len()), [0, 1]);
    revive(&mut world, ReviveWay::Graveyard).unwrap();
    world.settle();
    assert_eq!(state(&mut world), (false, false, 500, GRAVEYARD));
}

#[test]
fn a_spell_on_the_body_or_the_corpse_offers_life_beside_its_caster_for_a_minute() {
    for releases in [false, true] {
        let mut world = after_a_death("");
        let mut entity = world.player(1).entity;
        if releases {
            world.ask(1, Action::Release).unwrap();
            entity = remains(&mut world, EntityKind::Corpse)[0];
        }
        let rouse = || Action::Cast(gridrealm_proto::Cast { spell: 1, entity, point: None });
        world.ask(2, rouse()).unwrap();
        assert_eq!(world.player(1).death.offered_by, "P2");
        world.advance(MINUTE);
        assert_eq!(reason(revive(&mut world, ReviveWay::Offer)), Reason::NotAllowed);
        world.ask(2, rouse()).unwrap();
        revive(&mut world, ReviveWay::Offer).unwrap();
        assert_eq!(state(&mut world), (false, false, 350, Vec2::X * 4.0));
        assert_eq!(reason(world.cast(2, 1, "P2")), Reason::BadTarget);
    }
}

#[test]
fn a_creature_can_offer_a_resurrection() {
    let rows = format!(
        "{ROUND_NUMBERS} UPDATE creature_template SET scriptname = 'healer'; {}
        INSERT INTO spell (id, name, target, max_range) VALUES (1, 'Rouse', 'dead', 30);
        INSERT INTO spell_effect (spell, effect, amount) VALUES (1, 'resurrect', 35);",
        creature_at(1, 1, 4.0, 0.0)
    );
    let script = "return { on_damage = function(me, by) by:kill() me:cast_now(1, by) end }";
    let mut world = Setup::from_rows(&rows, &[("healer", script)]).on_a_plain().start_with(&[(0.0, 0.0)]);
    world.attack(1, "Dummy").unwrap();
    world.until(10 * SECOND, |it| it.player(1).death.offered_by == "Dummy");
    revive(&mut world, ReviveWay::Offer).unwrap();
    assert_eq!(state(&mut world), (false, false, 350, Vec2::X * 4.0));
}

#[test]
fn death_outlasts_a_logout_and_a_restart() {
    let mut world = after_a_death("");
    let lying = world.log_out(1);
    world.log_in(lying);
    assert_eq!((state(&mut world), world.player(1).held), ((true, false, 0, Vec2::ZERO), true));
    world.ask(1, Action::Release).unwrap();
    let ghost = world.log_out(1);
    world.log_in(ghost.clone());
    assert_eq!(remains(&mut world, EntityKind::Corpse).len(), 1);
    world.restart();
    world.join(2, Vec2::X);
    world.log_in(ghost);
    assert_eq!((state(&mut world), world.player(1).held), ((true, true, 0, GRAVEYARD), false));
    assert_eq!(remains(&mut world, EntityKind::Corpse).len(), 1);
    assert_eq!(reason(revive(&mut world, ReviveWay::Graveyard)), Reason::NotReady);
}
