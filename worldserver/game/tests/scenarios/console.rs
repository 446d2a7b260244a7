//! What scenarios about scripts and creatures share: running a line of Lua, and reading what a player was told.

use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, Input, Order, UnitOrder};
use gridrealm_proto::Custom;
use gridrealm_proto::server_message::Kind;

/// Faction 2 is hostile to players and to faction 3. Blows are feeble and nobody is critical, so fights last.
pub const PEOPLES: &str = "INSERT INTO faction (id, name) VALUES (2, 'Wild'), (3, 'Watch');
    INSERT INTO faction_stance VALUES (2, 0, 'hostile'), (2, 3, 'hostile'), (3, 0, 'friendly');
    UPDATE class_stat SET base = 10000, per_level = 0 WHERE stat = 'max_health';
    UPDATE class_stat SET base = 0, per_level = 0 WHERE stat IN ('critical', 'health_regen');
    UPDATE creature_classlevelstats SET basehp0 = 1000;";

/// A script for every map whose nth line runs when a player, `p`, sends the message `n`. `log` tells all players.
pub fn console(lines: &[&str]) -> String {
    let cases: String = lines.iter().map(|line| format!("function(p, fields) {line} end,\n")).collect();
    format!(
        "local cases = {{ {cases} }}
        function log(...)
          local words = table.pack(...)
          for i = 1, words.n do
            words[i] = type(words[i]) == 'userdata' and words[i]:name() or tostring(words[i])
          end
          map.announce(table.concat(words, ' '))
        end
        return {{ everywhere = true, on_message = function(p, name, fields) cases[tonumber(name)](p, fields) end }}"
    )
}

/// A template of level 1 with one spawn, both numbered `id`. `changes` are assignments to the template's columns.
pub fn beast(id: u32, name: &str, [x, y]: [f32; 2], changes: &str) -> String {
    format!(
        "INSERT INTO creature_template (entry, name) VALUES ({id}, '{name}');
        UPDATE creature_template SET {changes} WHERE entry = {id};
        INSERT INTO creature (guid, id, map, position_x, position_y) VALUES ({id}, {id}, 1, {x}, {y});"
    )
}

/// On a plain, with `PEOPLES`.
pub fn stage(sql: &str, scripts: &[(&str, &str)]) -> Setup {
    Setup::from_rows(&format!("{PEOPLES} {sql}"), scripts).on_a_plain()
}

impl Setup {
    /// With the first player in it.
    pub fn enter(self, x: f32, y: f32) -> Scenario {
        let mut world = self.start();
        world.join(1, Vec2::new(x, y));
        world
    }
}

impl Scenario {
    /// Has a player run a line of the `console`, counted from 1.
    pub fn run_line(&mut self, id: u64, line: usize) {
        self.act(id, Action::Custom(Box::new(Custom { name: line.to_string(), fields: Vec::new() })));
        self.tick(TICK);
    }

    /// The lines of chat since the last call. No script may have failed.
    #[track_caller]
    pub fn heard(&mut self, id: u64) -> Vec<String> {
        assert_eq!(self.script_failures, [""; 0]);
        let lines = self.seat(id).notices.extract_if(.., |it| matches!(it, Kind::ChatLine(_)));
        lines.filter_map(|it| if let Kind::ChatLine(line) = it { Some(line.text) } else { None }).collect()
    }

    /// As a GM would, from any distance.
    #[track_caller]
    pub fn work_on(&mut self, id: u64, name: &str, order: UnitOrder) -> String {
        let target = self.known(id, name).id;
        self.act(id, Action::Select(target));
        self.order(id, Order::OnUnit(order)).unwrap()
    }

    /// Where the first player sees it now, also in mid-walk.
    #[track_caller]
    pub fn place_of(&mut self, name: &str) -> Vec2 {
        let now = self.now.millis();
        spot(self.known(1, name).position_at(now))
    }

    /// Whom the first player sees it attack, or "".
    #[track_caller]
    pub fn victim_of(&mut self, name: &str) -> String {
        let target = self.known(1, name).target;
        self.seat(1).view.entities().find(|it| it.id == target).map(|it| it.name.clone()).unwrap_or_default()
    }

    pub fn reload_with(&mut self, setup: Setup) {
        self.inbox.push(Input::Reload(Box::new(setup.edition())));
        self.setup = setup;
        self.settle();
    }
}
