//! Brings open sessions into line with the bans, levels and passwords in the `auth` database.

use super::{Details, Pending, SessionKey};
use crate::realm::Standing;
use crate::world::World;
use gridrealm_game::Action;
use gridrealm_proto::{Reason, Refusal};
use gridrealm_shared::accounts::{Level, bans};
use std::time::Instant;

fn cause_to_kick(details: &Details, standing: &Standing) -> Option<Refusal> {
    if standing.new_passwords.get(&details.account).is_some_and(|hash| *hash != details.password_hash) {
        return Some(Refusal::new(Reason::Kicked, "the account's password was changed"));
    }
    let in_force = Some(&standing.bans).filter(|bans| !bans.is_empty())?;
    let subjects = [bans::account_subject(details.account), bans::address_subject(details.address)];
    subjects.iter().find_map(|subject| in_force.get(subject)).map(super::login::ban_refusal)
}

impl World {
    pub fn apply_standing(&mut self, standing: &Standing) {
        for key in self.sessions.keys() {
            let details = &self.sessions.all[key].details;
            if details.as_of > standing.as_of {
                continue;
            }
            match cause_to_kick(details, standing) {
                Some(goodbye) => self.kick(key, goodbye),
                None => self.set_level(
                    key,
                    standing.staff.get(&details.account).copied().unwrap_or(Level::Player),
                    standing.as_of,
                ),
            }
        }
    }

    pub(super) fn set_level(&mut self, key: SessionKey, level: Level, as_of: Instant) {
        let details = &mut self.sessions.all[key].details;
        details.as_of = as_of;
        if std::mem::replace(&mut details.level, level) != level {
            self.enqueue(key, Pending::Action(Action::SetGmLevel(level as u8)));
        }
    }
}
