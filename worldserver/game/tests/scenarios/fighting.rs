//! What scenarios about fights share.

use crate::scenario::*;
use glam::Vec2;
use gridrealm_client::Known;
use gridrealm_game::{Action, Character};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Cast, Hit, Refusal, event};
use std::time::Duration;

pub const SECOND: Duration = Duration::from_secs(1);

impl Setup {
    /// Level ground at height 0 for 300 yards round the origin, with no navmesh.
    pub fn on_a_plain(self) -> Self {
        Self { blocks: vec![block([-300.0, -300.0, -1.0], [300.0, 300.0, 0.0])], ..self }
    }
}

impl Scenario {
    pub fn join_as(&mut self, character: Character, at: Vec2) {
        self.send_in_as(character, at, 0);
        self.settle();
    }

    /// The first of that name in a player's view.
    #[track_caller]
    pub fn known(&mut self, id: u64, name: &str) -> Known {
        self.seat(id).view.named(name).min_by_key(|it| it.id).expect("it is in view").clone()
    }

    #[track_caller]
    pub fn own(&mut self, id: u64) -> Known {
        self.known(id, &format!("P{id}"))
    }

    /// Runs a tick, and gives the refusal if there was one.
    pub fn ask(&mut self, id: u64, action: Action) -> Result<(), Refusal> {
        let before = self.seat(id).notices.len();
        self.act(id, action);
        self.tick(TICK);
        let refusal = |it: &Kind| if let Kind::Refusal(refusal) = it { Some(refusal.clone()) } else { None };
        self.seat(id).notices[before..].iter().find_map(refusal).map_or(Ok(()), Err)
    }

    /// Turns to it, and gives its id.
    #[track_caller]
    pub fn face(&mut self, id: u64, name: &str) -> u32 {
        let (target, now) = (self.known(id, name), self.seat(id).view.time_ms);
        let turn = self.player(id).turn_to(target.position_at(now).x, target.position_at(now).y);
        self.act(id, Action::Move(turn));
        target.id
    }

    #[track_caller]
    pub fn attack(&mut self, id: u64, name: &str) -> Result<(), Refusal> {
        let target = self.face(id, name);
        self.ask(id, Action::Attack(target))
    }

    /// With an empty name, at nothing.
    #[track_caller]
    pub fn cast(&mut self, id: u64, spell: u32, name: &str) -> Result<(), Refusal> {
        let entity = if name.is_empty() { 0 } else { self.face(id, name) };
        self.ask(id, Action::Cast(Cast { spell, entity, point: None }))
    }

    /// Those that a player has seen land on an entity.
    pub fn hits_on(&mut self, id: u64, entity: u32) -> Vec<Hit> {
        let events = self.seat(id).events.iter().filter(|event| event.source == entity);
        events.filter_map(|it| if let Some(event::Kind::Hit(hit)) = it.kind { Some(hit) } else { None }).collect()
    }

    /// Ticks until the condition holds, and gives how long that took.
    #[track_caller]
    pub fn until(&mut self, limit: Duration, mut condition: impl FnMut(&mut Self) -> bool) -> Duration {
        let started = self.now;
        while !condition(self) {
            assert!(started.until(self.now) < limit, "it did not happen within {limit:?}");
            self.tick(TICK);
        }
        started.until(self.now)
    }
}
