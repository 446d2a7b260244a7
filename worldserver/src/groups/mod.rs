//! Groups. They span maps and outlast a restart, so they live here, and each map is only told who is with whom.

mod requests;

use crate::instances::Holder;
use crate::storage::Save;
use crate::world::World;
use gridrealm_game::{Action, CharacterId, GroupId};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{GroupMember, GroupStatus, MemberState};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

pub struct Member {
    pub id: CharacterId,
    name: String,
    state: Option<MemberState>,
}

impl Member {
    pub fn new(id: CharacterId, name: String) -> Self {
        Self { id, name, state: None }
    }
}

#[derive(Default)]
pub struct Groups {
    /// The first member leads.
    all: BTreeMap<GroupId, Vec<Member>>,
    by_member: FxHashMap<CharacterId, GroupId>,
    last_id: GroupId,
    /// To whom: from whom, and until when.
    invitations: FxHashMap<CharacterId, (CharacterId, Instant)>,
    /// Those whose members have news to be told.
    stale: BTreeSet<GroupId>,
}

impl Groups {
    pub fn new(all: BTreeMap<GroupId, Vec<Member>>, last_id: GroupId) -> Self {
        let by_member = all.iter().flat_map(|(&id, members)| members.iter().map(move |it| (it.id, id))).collect();
        Self { last_id, all, by_member, ..Self::default() }
    }

    pub fn of(&self, character: CharacterId) -> Option<GroupId> {
        self.by_member.get(&character).copied()
    }

    /// The leader first. One who is in no group is a party alone.
    pub fn party_of(&self, character: CharacterId) -> Vec<CharacterId> {
        self.of(character).map_or(vec![character], |group| self.all[&group].iter().map(|it| it.id).collect())
    }

    /// For a client that has just taken over a member.
    pub fn retell(&mut self, character: CharacterId) {
        self.stale.extend(self.of(character));
    }

    /// `None` when it has left the world.
    pub fn note_state(&mut self, character: CharacterId, state: Option<MemberState>) {
        if let Some(group) = self.of(character) {
            self.all
                .get_mut(&group)
                .into_iter()
                .flatten()
                .filter(|it| it.id == character)
                .for_each(|it| it.state = state);
            self.stale.insert(group);
        }
    }
}

impl World {
    pub fn update_groups(&mut self, now: Instant) {
        self.groups.invitations.retain(|_, (_, until)| *until > now);
        std::mem::take(&mut self.groups.stale).into_iter().for_each(|group| self.send_group_status(group));
    }

    fn send_group_status(&mut self, group: GroupId) {
        let Some(members) = self.groups.all.get(&group) else { return };
        let describe = |(place, it): (usize, &Member)| GroupMember {
            name: it.name.clone(),
            leader: place == 0,
            state: it.state,
            in_world: self.sessions.avatar(it.id).is_some_and(|avatar| !avatar.hidden),
        };
        let status = GroupStatus { members: members.iter().enumerate().map(describe).collect() };
        for member in self.groups.party_of(members[0].id) {
            self.tell_character(member, Kind::GroupStatus(status.clone()));
        }
    }

    fn group_changed(&mut self, group: GroupId) {
        let members = self.groups.all.get(&group).into_iter().flatten().map(|member| member.id).collect();
        self.store.save(Save::Group(group, members));
        self.send_group_status(group);
    }

    /// A new group takes over its leader's dungeons.
    fn join_group(&mut self, leader: Member, newcomer: Member) {
        let group = self.groups.of(leader.id).unwrap_or_else(|| {
            self.groups.last_id += 1;
            self.groups.last_id
        });
        if self.groups.of(leader.id).is_none() {
            self.pass_dungeons(leader.id, group, true);
            self.enrol(group, leader);
        }
        self.enrol(group, newcomer);
        self.group_changed(group);
    }

    fn enrol(&mut self, group: GroupId, member: Member) {
        self.groups.by_member.insert(member.id, group);
        self.act_for(member.id, Action::SetGroup(Some(group)));
        self.groups.all.entry(group).or_default().push(member);
    }

    /// The last one left has the group's dungeons.
    pub fn leave_group(&mut self, character: CharacterId) {
        let Some(group) = self.groups.of(character) else { return };
        let members = self.groups.all.entry(group).or_default();
        members.retain(|member| member.id != character);
        let last = (members.len() == 1).then(|| members[0].id);
        if members.len() < 2 {
            self.groups.all.remove(&group);
        }
        last.into_iter().for_each(|last| self.pass_dungeons(last, group, false));
        if !self.groups.all.contains_key(&group) {
            self.forget_dungeons_of(Holder::Group(group));
        }
        for gone in [character].into_iter().chain(last) {
            self.groups.by_member.remove(&gone);
            self.act_for(gone, Action::SetGroup(None));
            self.tell_character(gone, Kind::GroupStatus(GroupStatus::default()));
        }
        self.group_changed(group);
    }
}
