//! How connections and sessions meet and part: Hello, takeover, resume, drop and kick.

use super::{Details, Line, Link, Pending, Session, SessionKey, Verifying};
use crate::shutdown;
use crate::world::World;
use gridrealm_game::{Action, ClientId};
use gridrealm_proto::hello::Proof;
use gridrealm_proto::{Hello, Reason, Refusal};
use gridrealm_shared::accounts::{Account, bans};
use gridrealm_shared::database::{self, Pool};
use gridrealm_shared::rate::Bucket;
use gridrealm_shared::{secrets, tickets};
use std::net::IpAddr;
use std::time::Instant;
use tracing::{error, info};

fn bad_ticket() -> Refusal {
    Refusal::new(Reason::BadTicket, "the ticket or resume token is unknown, used or expired; log in again")
}

pub(super) fn ban_refusal(ban: &bans::Ban) -> Refusal {
    Refusal::new(Reason::Banned, ban.to_string())
}

fn unavailable(cause: &database::Error) -> Refusal {
    error!(target: "sql", "cannot check a login: {cause}");
    Refusal::new(Reason::Unavailable, "the account database is unavailable; try again later")
}

async fn verify(
    auth: Pool,
    ticket: String,
    realm: u32,
    address: IpAddr,
) -> Result<Result<Account, Refusal>, database::Error> {
    let mut auth = auth.acquire().await?;
    let Some(account) = tickets::redeem(&mut auth, &ticket, realm).await? else { return Ok(Err(bad_ticket())) };
    let ban = bans::find(&mut *auth, Some(account.id), address).await?;
    Ok(ban.map_or(Ok(account), |ban| Err(ban_refusal(&ban))))
}

impl World {
    pub(super) fn hello(&mut self, client: ClientId, hello: Hello, address: IpAddr) {
        match Refusal::check_version(hello.version).map(|()| hello.proof) {
            Ok(Some(Proof::Ticket(ticket))) => {
                let verdict = verify(self.realm.auth.clone(), ticket, self.settings.realm.id, address);
                self.check_then(client, verdict, move |world, verdict| world.verified(client, address, verdict));
            }
            Ok(Some(Proof::ResumeToken(token))) => self.resume(client, secrets::fingerprint(&token), address),
            Ok(None) => self.network.close(client, bad_ticket()),
            Err(refusal) => self.network.close(client, refusal),
        }
    }

    /// From the same address it needs no database, so it works through an outage.
    fn resume(&mut self, client: ClientId, fingerprint: String, address: IpAddr) {
        let Some(&key) = self.sessions.by_resume.get(&fingerprint) else {
            return self.network.close(client, bad_ticket());
        };
        if self.sessions.all[key].details.address == address {
            return self.connect(key, client, address);
        }
        let auth = self.realm.auth.clone();
        self.check_then(client, async move { bans::find(&auth, None, address).await }, move |world, ban| {
            match (ban, world.sessions.by_resume.get(&fingerprint)) {
                (Err(cause), _) => world.network.close(client, unavailable(&cause)),
                (Ok(Some(ban)), _) => world.network.close(client, ban_refusal(&ban)),
                (Ok(None), None) => world.network.close(client, bad_ticket()),
                (Ok(None), Some(&key)) => world.connect(key, client, address),
            }
        });
    }

    /// Keeps the connection's packets until `check` is done. They go on if `then` has given it a session.
    fn check_then<T: Send + 'static>(
        &mut self,
        client: ClientId,
        check: impl Future<Output = T> + Send + 'static,
        then: impl FnOnce(&mut World, T) + Send + 'static,
    ) {
        let check = self.defer(check, move |world, result| {
            if let Some(Link::Verifying(verifying)) = world.sessions.links.remove(&client) {
                then(world, result);
                verifying.early.into_iter().for_each(|packet| world.receive(client, packet));
            }
        });
        self.sessions.links.insert(client, Link::Verifying(Box::new(Verifying { early: Vec::new(), check })));
    }

    fn verified(
        &mut self,
        client: ClientId,
        address: IpAddr,
        verdict: Result<Result<Account, Refusal>, database::Error>,
    ) {
        let account = match verdict {
            _ if self.shutdown.has_begun() => return self.network.close(client, shutdown::goodbye()),
            Ok(Ok(account)) => account,
            Ok(Err(refusal)) => return self.network.close(client, refusal),
            Err(cause) => return self.network.close(client, unavailable(&cause)),
        };
        let key =
            self.sessions.by_account.get(&account.id).copied().unwrap_or_else(|| self.add_session(&account, address));
        // A character that is still in the world waits out its grace period for the newcomer to pick it.
        let session = &mut self.sessions.all[key];
        session.playing = false;
        (session.details.muted_until, session.details.password_hash) = (account.muted_until, account.password_hash);
        self.set_level(key, account.level, Instant::now());
        self.connect(key, client, address);
    }

    fn add_session(&mut self, account: &Account, address: IpAddr) -> SessionKey {
        let now = Instant::now();
        let details = Box::new(Details {
            account: account.id,
            account_name: account.name.clone(),
            level: account.level,
            as_of: now,
            password_hash: String::new(),
            muted_until: 0,
            address,
            resume: None,
            grace_ends: None,
            told_place: 0,
            speech: Bucket::full(now),
            password_tries: Bucket::full(now),
        });
        let key = self.sessions.all.insert(Session {
            client: None,
            admitted: false,
            avatar: None,
            playing: false,
            busy: false,
            queue: Line::default(),
            in_flight: None,
            parked: false,
            details,
        });
        self.sessions.by_account.insert(account.id, key);
        self.sessions.login_queue.push_back(key);
        key
    }

    /// Gives a session, new or old, to a connection.
    fn connect(&mut self, key: SessionKey, client: ClientId, address: IpAddr) {
        if let Some(earlier) = self.sessions.all[key].client {
            self.network.close(earlier, Refusal::new(Reason::TakenOver, "this account has logged in elsewhere"));
            self.disconnect(key);
        }
        self.sessions.links.insert(client, Link::Session(key));
        let session = &mut self.sessions.all[key];
        // Answers to the old connection's requests would mean nothing to the new one.
        session.queue.retain(|pending| !matches!(pending, Pending::Packet(_) | Pending::Attach));
        (session.client, session.details.address, session.details.told_place) = (Some(client), address, 0);
        info!(target: "sessions", "{} connected from {address}", session.details.account_name);
        if session.admitted {
            self.welcome(key);
            if self.sessions.all[key].playing {
                self.take_control(key);
            }
        } else {
            self.admit_if_staff_or_room(key);
        }
    }

    pub(super) fn connection_closed(&mut self, client: ClientId) {
        match self.sessions.links.remove(&client) {
            Some(Link::Session(key)) => self.disconnect(key),
            // Or closed connections could queue up checks without limit.
            Some(Link::Verifying(verifying)) => verifying.check.abort(),
            None => {}
        }
    }

    /// Parts the session from its connection and starts the grace period.
    fn disconnect(&mut self, key: SessionKey) {
        let session = &mut self.sessions.all[key];
        let Some(client) = session.client.take() else { return };
        info!(target: "sessions", "{} disconnected", session.details.account_name);
        let ends = Instant::now() + self.settings.disconnect_grace;
        session.details.grace_ends = Some(ends);
        self.sessions.grace_periods.push_back((ends, key));
        self.sessions.links.remove(&client);
        self.sessions.woken.push(key);
        self.enqueue(key, Pending::Attach);
    }

    pub fn end_grace_periods(&mut self, now: Instant) {
        while let Some((ends, key)) = self.sessions.grace_periods.pop_front_if(|(ends, _)| *ends <= now) {
            if self.sessions.all.get(key).is_some_and(|session| session.details.grace_ends == Some(ends)) {
                self.evict(key);
            }
        }
    }

    /// Takes a character that nobody controls out of the world.
    fn evict(&mut self, key: SessionKey) {
        let session = &mut self.sessions.all[key];
        (session.playing, session.details.grace_ends) = (false, None);
        if session.client.is_none() {
            session.queue.retain(|pending| !matches!(pending, Pending::Packet(_)));
        }
        // At the front, or it could undo an EnterWorld that is waiting.
        session.queue.push_front(Pending::Action(Action::Leave));
        self.sessions.woken.push(key);
    }

    /// Ends the session with no grace period.
    pub fn kick(&mut self, key: SessionKey, goodbye: Refusal) {
        if let Some(client) = self.sessions.all[key].client {
            self.network.close(client, goodbye);
            self.disconnect(key);
        }
        self.void_resume_token(key);
        self.evict(key);
    }

    pub(super) fn void_resume_token(&mut self, key: SessionKey) {
        if let Some(fingerprint) = self.sessions.all[key].details.resume.take() {
            self.sessions.by_resume.remove(&fingerprint);
        }
    }

    pub(super) fn remove_if_finished(&mut self, key: SessionKey) {
        let has_work = |it: &Session| it.busy || it.avatar.is_some() || (it.admitted && !it.queue.is_empty());
        if self.sessions.all.get(key).is_none_or(|session| session.client.is_some() || has_work(session)) {
            return;
        }
        self.void_resume_token(key);
        let session = self.sessions.all.remove(key).expect("it was just seen");
        self.sessions.by_account.remove(&session.details.account);
        if !session.admitted {
            self.sessions.login_queue.retain(|&queued| queued != key);
        }
        self.admit_from_queue();
    }
}
