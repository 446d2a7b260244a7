//! The members of a group who are on this map. The group itself lives on the main loop.

use super::{GroupId, Players};
use crate::entities::Key;
use crate::{Map, Output};
use gridrealm_proto::MemberState;

/// A member's place is told to the nearest this many yards, so that it seldom changes.
const COARSENESS: f32 = 10.0;

impl Players {
    pub fn members(&self, group: Option<GroupId>) -> &[Key] {
        group.and_then(|group| self.by_group.get(&group)).map_or(&[], Vec::as_slice)
    }
}

impl Map {
    /// The player included.
    pub(crate) fn party_of(&self, key: Key) -> Vec<Key> {
        match self.players.members(self.entities.player(key).and_then(|player| player.group)) {
            [] => vec![key],
            members => members.to_vec(),
        }
    }

    pub(super) fn set_group(&mut self, key: Key, group: Option<GroupId>) {
        let (before, (player, _)) = (self.party_of(key), self.entities.player_mut(key));
        player.reported = None;
        if let Some(old) = std::mem::replace(&mut player.group, group) {
            self.players.by_group.remove(&old);
            let rest: Vec<_> = before.iter().copied().filter(|&member| member != key).collect();
            self.players.by_group.extend((!rest.is_empty()).then_some((old, rest)));
        }
        group.into_iter().for_each(|group| self.players.by_group.entry(group).or_default().push(key));
        self.refresh_sight(key);
        for member in before.into_iter().chain(self.party_of(key)) {
            self.visibility.set_eye(member, self.eye(member));
        }
    }

    pub(super) fn report_to_group(&mut self, key: Key) {
        let Some(class) = self.entities.player(key).filter(|it| it.group.is_some()).map(|it| it.class) else { return };
        let (unit, spot) = (self.unit(key), ((self.point(key) / COARSENESS).round() * COARSENESS).as_ivec3());
        let state = MemberState {
            map: self.id,
            x: spot.x,
            y: spot.y,
            level: unit.level,
            class,
            health: unit.health,
            max_health: unit.max_health(),
            power: unit.power,
            max_power: unit.max_power(),
        };
        let (player, _) = self.entities.player_mut(key);
        let state = Some(state).filter(|_| !player.character.hidden);
        if player.reported.as_deref() != state.as_ref() {
            player.reported = state.map(Box::new);
            self.outputs.push(Output::MemberState(player.character.id, state));
        }
    }
}
