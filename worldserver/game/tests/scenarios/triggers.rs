//! Buttons, locks, traps, area triggers and scenes.

use crate::console::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::Action;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Reason, SceneStep};

const ROWS: &str = "INSERT INTO spell (id, name, target) VALUES (1, 'Spikes', 'enemy'), (2, 'Chill', 'caster');
    INSERT INTO spell_effect (spell, effect, amount) VALUES (1, 'damage', 100), (2, 'damage', 7);
    INSERT INTO gameobject_template (entry, type, name, data1, data2, data3, data5, data10) VALUES
    (1, 0, 'gate', 1, 3000, 0, 0, 0), (2, 1, 'lever', 0, 4000, 0, 0, 0), (3, 6, 'spikes', 1, 2, 1, 10, 0),
    (4, 1, 'knob', 0, 0, 0, 0, 0), (5, 10, 'well', 0, 0, 0, 0, 2);
    INSERT INTO gameobject (guid, id, map, position_x, position_y, linked_guid) VALUES
    (1, 1, 1, 0, 2, 0), (2, 2, 1, 0, -2, 1), (3, 3, 1, 10, 0, 0), (4, 4, 1, 1, 2, 3), (5, 5, 1, 1, -2, 0);
    INSERT INTO scene_step (scene, step, delay_ms, speaker, line, cue) VALUES
    (1, 1, 0, 1, 'Halt', ''), (1, 2, 2000, 0, '', 'fade');
    INSERT INTO area_trigger (id, map, position_x, position_y, radius, spell, scene) VALUES (1, 1, -10, 0, 2, 2, 1);";

fn hall() -> Scenario {
    stage(&(beast(1, "herald", [0.0, 30.0], "faction = 0") + ROWS), &[]).enter(0.0, 0.0)
}

fn work(world: &mut Scenario, name: &str) -> Result<(), Reason> {
    let id = world.known(1, name).id;
    world.ask(1, Action::Use(id)).map_err(|refusal| refusal.reason())
}

fn wounds(world: &mut Scenario) -> u32 {
    world.own(1).max_health - world.own(1).health
}

fn steps(world: &mut Scenario, id: u64) -> Vec<SceneStep> {
    let notices = world.seat(id).notices.iter();
    notices.filter_map(|it| if let Kind::SceneStep(step) = it { Some(step.clone()) } else { None }).collect()
}

#[test]
fn a_locked_door_is_worked_by_its_button_and_both_swing_back() {
    let mut world = hall();
    assert_eq!(work(&mut world, "gate"), Err(Reason::NotAllowed));
    assert_eq!([(); 2].map(|()| work(&mut world, "lever")), [Ok(()), Err(Reason::NotReady)]);
    for (seconds, open) in [(2, [true, true]), (1, [false, true]), (1, [false, false])] {
        world.advance(seconds * SECOND);
        assert_eq!(["gate", "lever"].map(|it| world.known(1, it).open), open);
    }
}

#[test]
fn a_trap_springs_underfoot_or_by_its_button_and_takes_time_to_be_set() {
    let mut world = hall();
    world.walk(1, Vec2::new(14.0, 0.0));
    world.walk(1, Vec2::ZERO);
    assert_eq!(wounds(&mut world), 100);
    world.advance(10 * SECOND);
    work(&mut world, "knob").unwrap();
    work(&mut world, "well").unwrap();
    world.settle();
    assert_eq!(wounds(&mut world), 207);
}

#[test]
fn a_trigger_fires_once_on_entering_and_its_scene_is_for_that_player() {
    let mut world = hall();
    world.join(2, Vec2::new(-7.0, 1.0));
    world.walk(1, Vec2::new(-9.0, 0.0));
    world.advance(SECOND);
    let (shown, herald) = (steps(&mut world, 1), world.known(1, "herald").id);
    assert_eq!((shown.len(), &*shown[0].text, shown[0].entity, shown[0].last), (1, "Halt", herald, false));
    world.walk(1, Vec2::new(-11.0, 0.0));
    world.advance(SECOND);
    let shown = steps(&mut world, 1);
    assert_eq!((shown.len(), &*shown[1].cue, shown[1].last), (2, "fade", true));
    assert_eq!((wounds(&mut world), steps(&mut world, 2).len()), (7, 0));
}
