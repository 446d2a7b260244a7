//! How a bot fights. It needs no view: it is told of the creatures that hunt it, and given the players to attack.

use crate::Player;
use gridrealm_proto::client_message::Kind as Request;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Attack, Cast, Position, Reason, Release, Revive, ReviveWay};
use std::f32::consts::FRAC_PI_2;

/// In steps of a tenth of a second: between its attacks and casts, and until it gives up on a creature that never comes.
const ROUND: u32 = 10;
const PATIENCE: u32 = 100;

#[derive(Clone, Default)]
pub struct Tactics {
    /// One is cast each second, in turn, at its enemy or at its enemy's feet.
    pub spells: Vec<u32>,
    /// Each second it attacks another bot that is in reach before it.
    pub attacks_players: bool,
}

#[derive(Default)]
pub(super) struct Fighter {
    steps: u32,
    /// It fights the first.
    hunters: Vec<u32>,
    waited: u32,
    must_turn: bool,
}

impl Fighter {
    pub fn new(seed: u64) -> Self {
        Self { steps: seed as u32, ..Self::default() }
    }

    pub fn follow(&mut self, message: &Kind) {
        let mut forget_first = || self.hunters.drain(..self.hunters.len().min(1)).count();
        match message {
            Kind::AttackStatus(status) if status.entity == 0 => _ = forget_first(),
            Kind::Refusal(it) if matches!(it.reason(), Reason::NotFound | Reason::BadTarget) => _ = forget_first(),
            Kind::AttackStatus(gridrealm_proto::AttackStatus { paused: Some(it), .. }) | Kind::Refusal(it) => {
                self.must_turn |= it.reason() == Reason::NotFacing
            }
            Kind::Hunted(hunted) => self.hunters.push(hunted.entity),
            Kind::EnteredMap(_) | Kind::DeathStatus(_) => self.hunters.clear(),
            _ => {}
        }
    }

    /// The facing to stand with, if it is not to roam in this step.
    pub fn stand(&mut self, player: &Player) -> Option<f32> {
        self.steps += 1;
        let is_landing_blows = player.attack.entity != 0 && player.attack.paused.is_none();
        self.waited = if self.hunters.is_empty() || is_landing_blows { 0 } else { self.waited + 1 };
        if self.waited > PATIENCE {
            self.hunters.remove(0);
            self.waited = 0;
        }
        let is_facing_away = player.attack.paused.as_ref().is_some_and(|it| it.reason() == Reason::NotFacing);
        let turns = std::mem::take(&mut self.must_turn) || (is_facing_away && self.steps.is_multiple_of(3));
        (player.held || !self.hunters.is_empty())
            .then_some(player.position.facing + if turns { FRAC_PI_2 } else { 0.0 })
    }

    pub fn is_due(&self) -> bool {
        self.steps.is_multiple_of(ROUND)
    }

    pub fn act(&self, player: &Player, tactics: &Tactics, other_bot: Option<u32>) -> Vec<Request> {
        if player.death.dead {
            let revive = Request::Revive(Revive { way: ReviveWay::Graveyard.into() });
            return vec![if player.death.corpse.is_some() { revive } else { Request::Release(Release {}) }];
        }
        let Some(entity) = self.hunters.first().copied().or(other_bot) else { return Vec::new() };
        let attack =
            (player.attack.entity != entity || other_bot.is_some()).then_some(Request::Attack(Attack { entity }));
        let spell = tactics.spells.get((self.steps / ROUND) as usize % tactics.spells.len().max(1));
        attack.into_iter().chain(spell.map(|&spell| Request::Cast(Cast { spell, entity, point: None }))).collect()
    }
}

/// In yards, each with a margin for the steps that are on their way: for a swing, and failing that for a spell.
pub(super) const REACHES: [f32; 2] = [3.5, 25.0];

pub(super) fn is_in_reach(own: &Position, other: &Position, reach: f32) -> bool {
    let (x, y) = (other.x - own.x, other.y - own.y);
    x * x + y * y <= reach * reach && x * own.facing.cos() + y * own.facing.sin() >= 0.75 * x.hypot(y).max(1.0)
}
