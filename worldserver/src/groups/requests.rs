//! What a player can ask about its group.

use super::Member;
use crate::sessions::SessionKey;
use crate::world::World;
use gridrealm_game::{CharacterId, GroupId};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{ChatLine, GroupAction, GroupInvitation, GroupRequest, Reason, Refusal};
use gridrealm_shared::names;
use std::time::{Duration, Instant};

const INVITATION_LASTS: Duration = Duration::from_secs(60);

impl World {
    pub fn handle_group_request(&mut self, key: SessionKey, request: &GroupRequest) -> Result<(), Refusal> {
        let (id, name) = self.character_of(key)?;
        match request.action() {
            GroupAction::Invite => self.invite(key, &request.name)?,
            action @ (GroupAction::Accept | GroupAction::Decline) => {
                let (from, _) = self
                    .groups
                    .invitations
                    .remove(&id)
                    .ok_or_else(|| Refusal::not_allowed("you have no invitation"))?;
                let inviter = self.sessions.avatar(from).map(|avatar| Member::new(from, avatar.name.to_string()));
                match inviter.filter(|_| self.groups.of(id).is_none() && self.check_can_invite(from).is_ok()) {
                    _ if action == GroupAction::Decline => {
                        self.tell_character(from, Kind::ChatLine(ChatLine::system(format!("{name} declines."))))
                    }
                    Some(inviter) => self.join_group(inviter, Member::new(id, name)),
                    None => return Err(Refusal::not_allowed("that invitation no longer holds")),
                }
            }
            GroupAction::Leave => self.group_of(id).map(|_| self.leave_group(id))?,
            action @ (GroupAction::Kick | GroupAction::Promote) => {
                let group = self.group_of(id)?;
                self.check_leads(id)?;
                let members = self.groups.all.entry(group).or_default();
                let place =
                    members.iter().position(|it| it.id != id && names::key(&it.name) == names::key(&request.name));
                let place = place.ok_or_else(|| {
                    Refusal::new(Reason::NotFound, format!("no other member is called {:?}", request.name))
                })?;
                let member = members[place].id;
                if action == GroupAction::Kick {
                    self.leave_group(member);
                } else {
                    members[..=place].rotate_right(1);
                    self.group_changed(group);
                }
            }
            GroupAction::Unspecified => return Err(Refusal::new(Reason::Invalid, "say what to do")),
        }
        Ok(())
    }

    pub fn group_of(&self, character: CharacterId) -> Result<GroupId, Refusal> {
        self.groups.of(character).ok_or_else(|| Refusal::not_allowed("you are in no group"))
    }

    /// Gives its party. One who is in no group leads itself.
    pub fn check_leads(&self, character: CharacterId) -> Result<Vec<CharacterId>, Refusal> {
        Some(self.groups.party_of(character))
            .filter(|party| party[0] == character)
            .ok_or_else(|| Refusal::not_allowed("only the leader can do that"))
    }

    fn check_can_invite(&self, character: CharacterId) -> Result<(), Refusal> {
        let most = self.settings.group_size;
        if self.check_leads(character)?.len() < most {
            Ok(())
        } else {
            Err(Refusal::not_allowed(format!("a group has at most {most} members")))
        }
    }

    fn invite(&mut self, key: SessionKey, name: &str) -> Result<(), Refusal> {
        let (id, from) = self.character_of(key)?;
        self.check_can_invite(id)?;
        let found = self.sessions.find(name, self.sessions.all[key].details.level);
        let (_, guest) =
            found.ok_or_else(|| Refusal::new(Reason::NotFound, format!("{name:?} is not in the world")))?;
        let (guest, name) = (guest.id, &guest.name);
        if guest == id {
            return Err(Refusal::not_allowed("you cannot invite yourself"));
        } else if self.groups.of(guest).is_some() {
            return Err(Refusal::not_allowed(format!("{name} is in a group already")));
        } else if self.groups.invitations.contains_key(&guest) {
            return Err(Refusal::not_allowed(format!("{name} has an invitation to answer")));
        }
        self.groups.invitations.insert(guest, (id, Instant::now() + INVITATION_LASTS));
        self.tell_character(guest, Kind::GroupInvitation(GroupInvitation { from }));
        Ok(())
    }
}
