//! A battleground's map. The queue belongs to the worldserver.

use crate::console::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::{Vec2, Vec3};
use gridrealm_game::{Action, Location, UnitOrder};
use gridrealm_proto::BattleStatus;
use gridrealm_proto::server_message::Kind;

const ROWS: &str = "UPDATE map SET kind = 'battleground', scriptname = 'field' WHERE id = 1;
    INSERT INTO battleground (map, score_limit, kill_score, duration_secs) VALUES (1, 10, 4, 100);
    INSERT INTO graveyard (id, map, position_x, position_y, side) VALUES (1, 1, -20, 0, 1), (2, 1, 20, 0, 2);";

/// The first and third players against the second.
fn battle() -> Scenario {
    let field = "return { on_battle_end = function(winner) map.announce('won by ' .. winner) end }";
    let lines = ["p:kill()", "map.add_score(p:team(), 3) log(map.score(1), map.score(2))", "map.end_battle(0)"];
    let mut world = stage(ROWS, &[("field", field), ("console", &console(&lines))]).start();
    world.teams = [(1, 1), (2, 2), (3, 1)].into();
    (1..=3).for_each(|id| _ = world.join(id, Vec2::new(id as f32, 0.0)));
    world
}

fn status(world: &mut Scenario) -> BattleStatus {
    let mut notices = world.seat(1).notices.iter().rev();
    notices.find_map(|it| if let Kind::BattleStatus(status) = it { Some(status.clone()) } else { None }).unwrap()
}

#[test]
fn deaths_and_scripts_score_up_to_the_limit() {
    let mut world = battle();
    assert!(world.attack(1, "P3").is_err() && world.attack(1, "P2").is_ok());
    world.run_line(2, 1);
    world.act(2, Action::Release);
    world.run_line(1, 2);
    assert_eq!((status(&mut world).scores, spot(world.player(2).position).x), (vec![7, 0], 20.0));
    world.work_on(2, "P2", UnitOrder::Revive);
    world.run_line(1, 2);
    world.run_line(3, 1);
    let BattleStatus { team, scores, over, winner, .. } = status(&mut world);
    assert_eq!((team, scores, over, winner), (1, vec![10, 0], true, 1));
    assert_eq!(world.heard(1), ["7 0", "10 0", "won by 1"]);
    assert!(world.attack(1, "P2").is_err(), "there is peace");
}

#[test]
fn the_time_limit_decides_by_the_score() {
    for (scorers, outcome) in [(&[2][..], "won by 2"), (&[1, 2], "won by 0")] {
        let mut world = battle();
        scorers.iter().for_each(|&id| world.run_line(id, 2));
        world.until(2 * MINUTE, |world| status(world).over);
        assert_eq!((world.now.millis(), world.heard(1).pop().unwrap()), (100_000, outcome.into()));
    }
}

#[test]
fn a_team_with_nobody_there_loses() {
    let mut world = battle();
    world.run_line(2, 2);
    world.act(2, Action::Leave);
    assert_eq!(world.until(MINUTE, |world| status(world).over).as_secs(), 30);
    assert_eq!(status(&mut world).winner, 1);
}

#[test]
fn five_seconds_after_the_end_everyone_is_sent_off_with_the_way_back() {
    let (mut world, mut visitor) = (battle(), character(4));
    let inn = Some(Location { map: 9001, instance: 0, point: Vec3::ONE, facing: 0.0 });
    visitor.state.before_battle = inn;
    world.join_as(visitor, Vec2::ZERO);
    world.run_line(1, 3);
    assert_eq!(world.until(6 * SECOND, |world| world.map.stats().players == 0).as_secs(), 5);
    assert_eq!(world.saves.iter().rfind(|it| it.id == 4).unwrap().state.before_battle, inn);
}
