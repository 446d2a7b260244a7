//! A battleground's score and its end.

use crate::agenda::Task;
use crate::entities::Key;
use crate::scripts::{Argument, Hook};
use crate::{BattleRules, GameTime, Map, MapKind, Output, millis};
use gridrealm_proto::BattleStatus;
use gridrealm_proto::server_message::Kind;
use std::time::Duration;

/// A team with nobody on the map for this long has lost.
const ABSENCE: Duration = Duration::from_secs(30);

pub(crate) struct Battle {
    rules: BattleRules,
    pub scores: [u32; 2],
    /// The time limit and, once it is over, when everyone is sent back.
    ends: GameTime,
    last_manned: [GameTime; 2],
    /// 0 for a draw.
    pub winner: Option<u8>,
}

impl Battle {
    pub fn new(kind: &MapKind, now: GameTime) -> Option<Self> {
        let MapKind::Battleground(rules) = kind else { return None };
        Some(Self {
            rules: rules.clone(),
            scores: [0; 2],
            ends: now + rules.duration,
            last_manned: [now; 2],
            winner: None,
        })
    }
}

impl Map {
    pub(crate) fn update_battle(&mut self) {
        let Some(battle) = &mut self.battle else { return };
        let players = self.players.keys();
        for team in players.iter().filter_map(|&key| self.entities.player(key)?.team.checked_sub(1)) {
            battle.last_manned[usize::from(team)] = self.now;
        }
        let [first, second] = battle.scores;
        match (battle.winner, battle.last_manned.map(|at| at + ABSENCE < self.now)) {
            (Some(_), _) if self.now >= battle.ends => {
                players.into_iter().for_each(|key| self.soon(Task::SendBack(key)))
            }
            (Some(_), _) => {}
            (None, [true, false]) => self.end_battle(2),
            (None, [false, true]) => self.end_battle(1),
            (None, _) if self.now >= battle.ends => {
                self.end_battle(u8::from(first > second) + 2 * u8::from(second > first))
            }
            (None, _) => {}
        }
    }

    pub(crate) fn score_kill(&mut self, victim: Key) {
        if let Some((battle, team @ (1 | 2))) = self.battle.as_ref().zip(self.entities.player(victim).map(|it| it.team))
        {
            self.add_score(3 - team, battle.rules.kill_score);
        }
    }

    /// For team 1 or 2.
    pub(crate) fn add_score(&mut self, team: u8, points: u32) {
        let Some(battle) = self.battle.as_mut().filter(|it| it.winner.is_none() && points > 0) else { return };
        let score = &mut battle.scores[usize::from(team - 1)];
        *score = score.saturating_add(points);
        if *score >= battle.rules.score_limit {
            return self.end_battle(team);
        }
        self.players.keys().into_iter().for_each(|key| self.send_battle_status(key));
    }

    pub(crate) fn end_battle(&mut self, winner: u8) {
        let Some(battle) = self.battle.as_mut().filter(|battle| battle.winner.is_none()) else { return };
        (battle.winner, battle.ends) = (Some(winner), self.now.after(self.catalog.tuning.battle_leave_time));
        self.outputs.push(Output::BattleOver);
        self.players.keys().into_iter().for_each(|key| self.send_battle_status(key));
        self.map_hook(Hook::OnBattleEnd, || vec![Argument::integer(winner)]);
    }

    pub(crate) fn send_battle_status(&mut self, key: Key) {
        let Some((battle, player)) = self.battle.as_ref().zip(self.entities.player(key)) else { return };
        let status = BattleStatus {
            team: player.team.into(),
            scores: battle.scores.into(),
            score_limit: battle.rules.score_limit,
            ends_in_ms: millis(self.now.until(battle.ends)),
            over: battle.winner.is_some(),
            winner: battle.winner.unwrap_or(0).into(),
        };
        self.visibility.send(key, Kind::BattleStatus(status));
    }
}
