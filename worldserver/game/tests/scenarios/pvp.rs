//! Which players may fight each other.

use crate::arena::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::Character;
use gridrealm_proto::{Pvp, Reason};
use gridrealm_spatial::Rect;
use gridrealm_spatial::regions::{Region, RegionKind};

#[test]
fn the_map_says_who_may_fight_and_a_group_never_does() {
    for (rule, expected) in [("none", [false; 3]), ("factions", [false, true, false]), ("all", [true, true, false])] {
        let mut world = arena(&format!(
            "UPDATE map SET pvp = '{rule}' WHERE id = 1; INSERT INTO faction (id, name) VALUES (1, 'Red'), (2, 'Blue');"
        ))
        .start();
        for (id, faction) in [(1, 1), (2, 1), (3, 2), (4, 2)] {
            world.join_as(Character { faction, ..character(id) }, Vec2::X * id as f32);
        }
        world.put_in_group(&[1, 4], Some(1));
        assert_eq!(["P2", "P3", "P4"].map(|name| world.attack(1, name).is_ok()), expected, "with {rule}");
    }
}

#[test]
fn a_sanctuary_in_a_wild_zone_stops_swings_and_projectiles_both_ways() {
    let mut setup = arena_with_spells(
        "UPDATE map SET pvp = 'none' WHERE id = 1;
        INSERT INTO zone_rule (map, name, pvp) VALUES (1, 'wilds', 'all'), (1, 'Shrine', 'none');
        INSERT INTO spell (id, name, max_range, speed) VALUES (1, 'Bolt', 30, 2);
        INSERT INTO spell_effect (spell, effect, amount) VALUES (1, 'damage', 100)",
    );
    let region = |kind, centre, radius| Region {
        kind,
        outlines: vec![Rect::around(centre, radius).corners().into()],
        bottom: f32::MIN,
        top: f32::MAX,
    };
    setup.regions = vec![
        region(RegionKind::Zone("Wilds".into()), Vec2::ZERO, 50.0),
        region(RegionKind::Area("Shrine".into()), Vec2::X * 8.5, 5.0),
    ];
    let mut world = setup.start_with(&[(0.0, 0.0), (3.0, 0.0)]);
    world.attack(1, "P2").unwrap();
    world.cast(1, 1, "P2").unwrap();
    world.walk(2, Vec2::X * 4.0);
    world.advance(5 * SECOND);
    assert_eq!((world.player(1).pvp, world.player(2).pvp), (Pvp::All, Pvp::Unspecified));
    assert_eq!((world.own(2).health, world.player(1).attack.entity), (990, 0));
    assert_eq!([reason(world.attack(1, "P2")), reason(world.attack(2, "P1"))], [Reason::BadTarget; 2]);
}
