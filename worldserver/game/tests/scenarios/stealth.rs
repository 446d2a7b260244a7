//! Stealth and phases: who is sent what.

use crate::arena::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, UnitOrder};
use gridrealm_proto::packed_move;

const PROWL: u32 = 1;
const VENOM: u32 = 2;
const RENEW: u32 = 3;
const BLOOM: u32 = 4;
const CALL_PET: u32 = 5;
const NOVA: u32 = 6;
const DREAM: u32 = 7;

fn spells() -> Setup {
    arena_with_spells(&format!(
        "INSERT INTO creature_template (entry, name, temper) VALUES (2, 'Fox', 'passive'); {}
        INSERT INTO aura (id, name, duration_ms, control, tick_effect, amount, phasemask) VALUES
            (1, 'Prowl', 0, 'stealth', 'none', 0, 0), (2, 'Venom', 0, 'none', 'damage', 1, 0),
            (3, 'Renew', 0, 'none', 'heal', 1, 0), (7, 'Dream', 2000, 'none', 'none', 0, 6);
        INSERT INTO spell (id, name, target, max_range, cast_ms) VALUES (1, 'Prowl', 'caster', 0, 0),
            (2, 'Venom', 'enemy', 50, 0), (3, 'Renew', 'friend', 50, 200), (4, 'Bloom', 'caster', 0, 200),
            (5, 'Call Pet', 'caster', 0, 0), (6, 'Nova', 'caster', 0, 0), (7, 'Dream', 'caster', 0, 0);
        INSERT INTO spell_effect (spell, effect, targets, radius, amount, entry) VALUES (1, 'aura', 'caster', 0, 0, 1),
            (2, 'aura', 'target', 0, 0, 2), (3, 'aura', 'target', 0, 0, 3), (4, 'heal', 'friends', 50, 5, 0),
            (5, 'pet', 'caster', 0, 0, 2), (6, 'damage', 'enemies', 8, 1, 0), (7, 'aura', 'caster', 0, 0, 7)",
        creature_at(1, 1, 0.0, 4.0)
    ))
}

/// As a varint anywhere, or in a packed move at any offset.
fn mentions(stream: &[u8], id: u32) -> bool {
    let mut varint = Vec::new();
    prost::encoding::encode_varint(id.into(), &mut varint);
    stream.windows(varint.len()).any(|it| it == varint)
        || stream.windows(8).any(|it| packed_move::entity(u64::from_le_bytes(it.try_into().unwrap())) == id)
}

fn sees(world: &mut Scenario, id: u64, name: &str) -> bool {
    world.seen_at(id, name).is_some()
}

#[test]
fn the_id_of_one_in_stealth_is_in_no_byte_sent_to_others() {
    // P1 hides, P2 is its friend, P3 its victim, and P4 comes later.
    let mut world = spells().start_with(&[(0.0, 0.0), (3.0, 0.0), (3.0, 2.0)]);
    world.put_in_group(&[1, 2], Some(1));
    world.cast(1, CALL_PET, "").unwrap();
    ["P3", "Dummy"].into_iter().for_each(|name| world.cast(1, VENOM, name).unwrap());
    world.cast(1, RENEW, "P2").unwrap();
    world.attack(3, "P1").unwrap();
    world.settle();
    let (hider, pet) = (world.player(1).entity, world.known(1, "Fox").id);
    world.cast(1, PROWL, "").unwrap();

    world.send_in(4, Vec2::new(5.0, 5.0), 0);
    (2..=4).for_each(|id| world.seat(id).stream = Some(Vec::new()));
    world.walk(1, Vec2::new(-10.0, 0.0));
    world.cast(2, RENEW, "P1").unwrap();
    world.cast(1, BLOOM, "").unwrap();
    world.advance(3 * SECOND);
    world.walk(1, Vec2::new(40.0, 30.0));
    world.teleport(1, Vec2::new(-5.0, 0.0));
    let stored = world.log_out(1);
    world.log_in(stored);
    let ids = [hider, pet, world.player(1).entity, world.known(1, "Fox").id];
    world.walk(1, Vec2::ZERO);

    for (id, is_told) in [(2, true), (3, false), (4, false)] {
        let stream = world.seat(id).stream.take().unwrap();
        assert_eq!(ids.map(|it| mentions(&stream, it)), [is_told; 4], "P{id}");
    }
    for name in ["P2", "P3"] {
        let entity = world.known(4, name).id;
        assert!(world.hits_on(4, entity).len() > 10, "what it does to others is shown without it");
    }
    assert_eq!(world.player(3).attack.entity, 0);
}

#[test]
fn one_in_stealth_is_seen_by_whoever_is_in_its_group_now() {
    let mut world = spells().start_with(&[(0.0, 0.0), (3.0, 0.0), (4.0, 0.0)]);
    [(1, CALL_PET), (1, PROWL), (3, PROWL)].into_iter().for_each(|(id, spell)| world.cast(id, spell, "").unwrap());
    let sight = |world: &mut Scenario| {
        assert!(sees(world, 1, "P1") && sees(world, 1, "Fox") && sees(world, 1, "P2"));
        assert_eq!(sees(world, 2, "Fox"), sees(world, 2, "P1"));
        [sees(world, 2, "P1"), sees(world, 2, "P3"), sees(world, 1, "P3")]
    };
    assert_eq!(sight(&mut world), [false; 3]);
    for (members, group, expected) in [
        (&[1, 2][..], Some(1), [true, false, false]),
        (&[3], Some(1), [true; 3]),
        (&[2], None, [false, false, true]),
        (&[2, 3], Some(2), [false, true, false]),
        (&[1, 3], None, [false; 3]),
    ] {
        world.put_in_group(members, group);
        assert_eq!(sight(&mut world), expected);
    }
}

#[test]
fn stealth_ends_with_a_hostile_act_an_aimed_spell_or_a_wish() {
    let enders: [fn(&mut Scenario); 5] = [
        |it| it.attack(1, "P2").unwrap(),
        |it| it.cast(1, NOVA, "").unwrap(),
        |it| it.cast(2, NOVA, "").unwrap(),
        |it| it.cast(1, RENEW, "").unwrap(),
        |it| it.act(1, Action::CancelAura(PROWL)),
    ];
    let mut world = spells().start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    for ender in enders {
        world.act(1, Action::Attack(0));
        world.cast(1, PROWL, "").unwrap();
        world.advance(SECOND);
        assert!(!sees(&mut world, 2, "P1"));
        ender(&mut world);
        world.settle();
        assert!(sees(&mut world, 2, "P1"));
    }
}

#[test]
fn players_in_different_phases_share_a_place_and_nothing_else() {
    let mut world = spells().start_with(&[(0.0, 0.0), (3.0, 0.0), (4.0, 0.0)]);
    world.on_self(2, UnitOrder::SetPhases(2));
    world.on_self(3, UnitOrder::SetPhases(3));
    (1..=3).for_each(|id| world.seat(id).stream = Some(Vec::new()));
    for id in [1, 2] {
        world.cast(id, CALL_PET, "").unwrap();
        world.walk(id, Vec2::new(id as f32, 1.0));
        world.cast(id, NOVA, "").unwrap();
        world.attack(id, "P3").unwrap();
        world.attack(3, &format!("P{id}")).unwrap();
        world.advance(3 * SECOND);
    }
    let [first, second] = [1, 2].map(|id| [world.player(id).entity, world.known(id, "Fox").id]);
    for (id, expected) in [(1, [true, false]), (2, [false, true]), (3, [true, true])] {
        let stream = world.seat(id).stream.take().unwrap();
        assert_eq!([first, second].map(|ids| ids.map(|it| mentions(&stream, it))), expected.map(|it| [it; 2]));
    }
    assert!(sees(&mut world, 1, "Dummy") && !sees(&mut world, 2, "Dummy"));
}

#[test]
fn an_aura_takes_a_player_and_its_pet_into_other_phases_while_it_lasts() {
    let mut world = spells().start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    world.on_self(2, UnitOrder::SetPhases(2));
    [CALL_PET, DREAM].into_iter().for_each(|spell| world.cast(1, spell, "").unwrap());
    let sight = |world: &mut Scenario| [sees(world, 2, "P1"), sees(world, 2, "Fox"), sees(world, 1, "Dummy")];
    assert_eq!(sight(&mut world), [true, true, false]);
    world.advance(2 * SECOND);
    assert_eq!(sight(&mut world), [false, false, true]);
}
