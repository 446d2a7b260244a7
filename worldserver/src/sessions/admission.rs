//! `PlayerLimit` and its queue: first come, first served, and staff go straight in.

use super::SessionKey;
use crate::world::World;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Queued, Welcome};
use gridrealm_shared::accounts::Level;
use gridrealm_shared::secrets;

impl World {
    pub(super) fn admit_if_staff_or_room(&mut self, key: SessionKey) {
        if self.sessions.all[key].details.level > Level::Player {
            self.sessions.login_queue.retain(|&queued| queued != key);
            self.welcome(key);
        }
        self.admit_from_queue();
    }

    pub fn admit_from_queue(&mut self) {
        let limit = self.settings.realm.player_limit as usize;
        while (limit == 0 || self.sessions.admitted() < limit)
            && let Some(key) = self.sessions.login_queue.pop_front()
        {
            self.welcome(key);
        }
    }

    pub(super) fn welcome(&mut self, key: SessionKey) {
        self.void_resume_token(key);
        let (resume_token, session) = (secrets::token(), &mut self.sessions.all[key]);
        session.admitted = true;
        self.sessions.by_resume.insert(session.details.resume.insert(secrets::fingerprint(&resume_token)).clone(), key);
        self.sessions.woken.push(key);
        let (gm_level, resumed) = (session.details.level as u32, session.playing);
        self.tell(key, Kind::Welcome(Welcome { resume_token, motd: self.settings.motd.clone(), gm_level, resumed }));
    }

    pub fn tell_queue_places(&mut self) {
        for (place, &key) in (1..).zip(&self.sessions.login_queue) {
            let session = &mut self.sessions.all[key];
            if let Some(client) = session.client.filter(|_| session.details.told_place != place) {
                session.details.told_place = place;
                self.network.send(client, Kind::Queued(Queued { place: place as u32 }));
            }
        }
    }
}
