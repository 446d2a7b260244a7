use crate::console::*;
use crate::fighting::SECOND;
use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::UnitOrder;

fn patrol() -> Scenario {
    let sql = beast(1, "sentry", [10.0, 0.0], "scriptname = 'sentry'")
        + "UPDATE creature SET path_id = 1;
        INSERT INTO waypoint_data (id, point, position_x, position_y, delay, move_type) VALUES
        (1, 30, 10, 0, 0, 0), (1, 10, 20, 0, 3000, 0), (1, 20, 20, 16, 0, 1);";
    let sentry = "return { on_waypoint = function(me, number) map.announce(number) end }";
    stage(&sql, &[("sentry", sentry), ("console", &console(&["map.creature(1):evade()"]))]).enter(0.0, 0.0)
}

/// Its number, and the tenths of a second until it was reached.
fn next_waypoint(world: &mut Scenario) -> (String, u128) {
    let mut heard = Vec::new();
    let took = world.until(MINUTE, |world| {
        heard = world.heard(1);
        !heard.is_empty()
    });
    (heard.concat(), took.as_millis() / 100)
}

#[test]
fn a_patrol_loops_in_order_with_its_pauses_and_paces() {
    let mut world = patrol();
    assert_eq!(next_waypoint(&mut world).0, "1");
    // A pause of 3 s and 16 yards at 8 a second; then 18.9 and 10 yards at 2.5.
    for (number, tenths) in [("2", 50), ("3", 75), ("1", 40), ("2", 50)] {
        let (reached, took) = next_waypoint(&mut world);
        assert!(reached == number && (tenths..tenths + 3).contains(&took), "{reached} after {took}");
    }
}

#[test]
fn after_a_fight_it_goes_on_from_where_it_was() {
    let mut world = patrol();
    (0..2).for_each(|_| _ = next_waypoint(&mut world));
    world.advance(2 * SECOND);
    let left_at = world.place_of("sentry");
    world.work_on(1, "sentry", UnitOrder::Damage(1));
    world.advance(5 * SECOND);
    assert!(world.place_of("sentry").length() <= 5.0);
    world.run_line(1, 1);
    world.until(4 * SECOND, |world| world.place_of("sentry").distance(left_at) < 0.3);
    assert_eq!(next_waypoint(&mut world).0, "3");
}

#[test]
fn it_sleeps_with_nobody_near_and_wakes_again() {
    let mut world = patrol();
    world.teleport(1, Vec2::splat(-290.0));
    world.advance(20 * SECOND);
    world.heard(1);
    world.advance(MINUTE);
    assert_eq!((world.heard(1).len(), world.map.stats().creatures), (0, 1));
    world.teleport(1, Vec2::ZERO);
    assert!(next_waypoint(&mut world).1 < 100);
}
