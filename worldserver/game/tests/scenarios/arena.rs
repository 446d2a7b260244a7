//! A world of round numbers, for scenarios about the rules of combat.

use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, Character, GroupId, Order, UnitOrder};
use gridrealm_proto::{Cast, Position, Reason, Refusal};

/// Everyone has 1000 health and no armor. Players have 100 power, hit for 10, regain nothing and may fight each other.
/// Creatures do no damage, and a `Dummy` (entry 1) only stands there.
pub const ROUND_NUMBERS: &str = "UPDATE map SET pvp = 'all' WHERE id = 1;
    DELETE FROM class_stat;
    INSERT INTO class_stat (class, stat, base)
    VALUES (1, 'max_health', 1000), (1, 'max_power', 100), (1, 'damage_min', 10), (1, 'damage_max', 10);
    UPDATE creature_classlevelstats SET basehp0 = 1000, basearmor = 0, attackpower = 0, damage_base = 0;
    INSERT INTO creature_template (entry, name, minlevel, maxlevel, temper) VALUES (1, 'Dummy', 1, 1, 'passive');";

const PLAIN_HITS: &str = "UPDATE rule SET value = 0 WHERE name LIKE 'miss_p%' OR name LIKE '%_per_skill'
    OR name IN ('miss', 'glancing', 'creature_avoidance', 'creature_critical');";

/// A plain where every swing is a plain hit.
pub fn arena(sql: &str) -> Setup {
    Setup::from_rows(&format!("{ROUND_NUMBERS} {PLAIN_HITS} {sql}"), &[]).on_a_plain()
}

/// Players know each spell of these rows, and none has a global cooldown.
pub fn arena_with_spells(sql: &str) -> Setup {
    arena(&format!(
        "{sql}; UPDATE spell SET global_cooldown_ms = 0 WHERE global_cooldown_ms = 1500;
        INSERT INTO class_spell (class, spell) SELECT 1, id FROM spell;"
    ))
}

/// A row of `creature`, facing +x.
pub fn creature_at(guid: u32, entry: u32, x: f32, y: f32) -> String {
    format!("INSERT INTO creature (guid, id, map, position_x, position_y) VALUES ({guid}, {entry}, 1, {x}, {y});")
}

#[track_caller]
pub fn reason(outcome: Result<(), Refusal>) -> Reason {
    outcome.expect_err("it is refused").reason()
}

impl Setup {
    /// With P1, P2 and so on at these spots.
    pub fn start_with(self, spots: &[(f32, f32)]) -> Scenario {
        let mut world = self.start();
        (1..).zip(spots).for_each(|(id, &spot)| world.send_in(id, spot.into(), 0));
        world.settle();
        world
    }

    /// Four yards high, at x = 10, from y = -20 to 20.
    pub fn with_a_wall(mut self) -> Self {
        self.blocks.push(block([9.9, -20.0, 0.0], [10.1, 20.0, 4.0]));
        self
    }
}

impl Scenario {
    #[track_caller]
    pub fn on_self(&mut self, id: u64, order: UnitOrder) {
        self.act(id, Action::Select(0));
        self.order(id, Order::OnUnit(order)).unwrap();
    }

    pub fn put_in_group(&mut self, members: &[u64], group: Option<GroupId>) {
        for &id in members {
            self.groups.remove(&id);
            self.groups.extend(group.map(|group| (id, group)));
            self.act(id, Action::SetGroup(group));
        }
        self.tick(TICK);
    }

    pub fn cast_on_ground(&mut self, id: u64, spell: u32, x: f32, y: f32) -> Result<(), Refusal> {
        self.ask(id, Action::Cast(Cast { spell, entity: 0, point: Some(Position { x, y, ..Position::default() }) }))
    }

    /// The amounts of the hits that a player has seen land on itself.
    pub fn amounts_on(&mut self, id: u64) -> Vec<u32> {
        let entity = self.player(id).entity;
        self.hits_on(id, entity).iter().map(|hit| hit.amount).collect()
    }

    /// Gives the character as storage would.
    pub fn log_out(&mut self, id: u64) -> Character {
        self.act(id, Action::Leave);
        self.tick(TICK);
        Character { unconfirmed_experience: 0, ..self.saves.iter().rfind(|it| it.id == id).unwrap().clone() }
    }

    pub fn log_in(&mut self, character: Character) {
        let at = character.location.unwrap().point.truncate();
        self.join_as(character, at);
    }

    pub fn spot_of(&mut self, id: u64) -> Vec2 {
        spot(self.player(id).position)
    }
}
