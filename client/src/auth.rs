//! Talking to the authserver.

use crate::{Endpoint, Error, Result, Trust, Wire};
use gridrealm_proto::auth_reply::Kind as Reply;
use gridrealm_proto::auth_request::Kind as Request;
use gridrealm_proto::{
    AuthReply, AuthRequest, Credentials, LoggedIn, Realm, RealmListRequest, Reason, TicketRequest, VERSION,
};
use std::time::{Duration, Instant};

const DEFAULT_PORT: u16 = 3724;
/// Long enough for a queue of thousands at the password hash.
const REPLY_TIMEOUT: Duration = Duration::from_secs(180);

#[derive(Clone)]
pub struct Login {
    /// `host` or `host:port`.
    pub server: String,
    pub tls: Option<Trust>,
    pub account: String,
    pub password: String,
    /// Creates the account if it does not exist and the server allows it.
    pub register: bool,
    /// From `LoggedIn`, if an earlier one was kept.
    pub device_token: String,
    /// `None` takes the first that is online.
    pub realm: Option<u32>,
}

impl Login {
    pub fn new(server: impl Into<String>, account: impl Into<String>, password: impl Into<String>) -> Self {
        let (server, account, password) = (server.into(), account.into(), password.into());
        Self { server, tls: None, account, password, register: false, device_token: String::new(), realm: None }
    }

    pub fn registering(self) -> Self {
        Self { register: true, ..self }
    }

    fn credentials(&self) -> Credentials {
        let Self { account, password, device_token, .. } = self.clone();
        Credentials { version: VERSION, account, password, device_token }
    }

    fn endpoint(&self) -> Endpoint {
        let with_port = self.server.rsplit_once(':').filter(|(host, _)| !host.contains(':') || host.ends_with(']'));
        let with_port = with_port.and_then(|(host, port)| Some((host, port.parse().ok()?)));
        let (host, port) = with_port.unwrap_or((&self.server, DEFAULT_PORT));
        Endpoint { host: host.trim_matches(['[', ']']).into(), port, tls: self.tls.clone() }
    }
}

pub struct AuthClient {
    wire: Wire,
    endpoint: Endpoint,
    pub logged_in: LoggedIn,
}

fn ask(wire: &mut Wire, request: Request) -> Result<Reply> {
    wire.send(&AuthRequest { kind: Some(request) })?;
    answer(wire)
}

fn answer(wire: &mut Wire) -> Result<Reply> {
    match wire.receive::<AuthReply>(Instant::now() + REPLY_TIMEOUT)?.map(|reply| reply.kind) {
        Some(Some(Reply::Refusal(refusal))) => Err(Error::Refused(refusal)),
        Some(reply) => reply.ok_or_else(unexpected),
        None => Err(Error::Timeout("the authserver".into())),
    }
}

fn unexpected() -> Error {
    Error::Protocol("an unexpected reply; is this an authserver?".into())
}

/// A login that has been sent, so that one thread can have many under way.
pub struct PendingLogin {
    wire: Wire,
    login: Login,
}

impl PendingLogin {
    pub fn send(login: &Login) -> Result<Self> {
        Self::send_over(Wire::connect(&login.endpoint())?, login)
    }

    fn send_over(mut wire: Wire, login: &Login) -> Result<Self> {
        let request = if login.register { Request::Register } else { Request::Login };
        wire.send(&AuthRequest { kind: Some(request(login.credentials())) })?;
        Ok(Self { wire, login: login.clone() })
    }

    pub fn finish(self) -> Result<AuthClient> {
        let Self { mut wire, login } = self;
        let reply = match answer(&mut wire) {
            // Registration is off, but the account may exist. If not, that is the thing to say.
            Err(off) if login.register && off.reason() == Some(Reason::NotAllowed) => {
                ask(&mut wire, Request::Login(login.credentials())).map_err(|error| match error.reason() {
                    Some(Reason::WrongCredentials) => Error::Impossible(format!("{error}; to register was {off}")),
                    _ => error,
                })
            }
            reply => reply,
        };
        let Reply::LoggedIn(logged_in) = reply? else { return Err(unexpected()) };
        Ok(AuthClient { wire, endpoint: login.endpoint(), logged_in })
    }
}

impl AuthClient {
    pub fn log_in(login: &Login) -> Result<Self> {
        PendingLogin::send(login)?.finish()
    }

    pub fn log_in_over(wire: Wire, login: &Login) -> Result<Self> {
        PendingLogin::send_over(wire, login)?.finish()
    }

    pub fn realms(&mut self) -> Result<Vec<Realm>> {
        let Reply::RealmList(list) = ask(&mut self.wire, Request::RealmList(RealmListRequest {}))? else {
            return Err(unexpected());
        };
        self.logged_in.realms.clone_from(&list.realms);
        Ok(list.realms)
    }

    /// Where a realm is, and a ticket to it. `None` takes the first realm that is online.
    pub fn ticket(&mut self, realm: Option<u32>) -> Result<(Endpoint, String)> {
        let chosen = self.logged_in.realms.iter().find(|it| realm.map_or(it.online, |id| it.id == id));
        let missing = || realm.map_or("no realm is online".into(), |id| format!("there is no realm {id}"));
        let realm = chosen.ok_or_else(|| Error::Impossible(missing()))?;
        let Reply::Ticket(ticket) = ask(&mut self.wire, Request::Ticket(TicketRequest { realm: realm.id }))? else {
            return Err(unexpected());
        };
        let host = if realm.host.is_empty() { &self.endpoint.host } else { &realm.host }.clone();
        let tls = realm.tls.then(|| self.endpoint.tls.clone().map_or_else(Trust::system, Ok)).transpose()?;
        Ok((Endpoint { host, port: realm.port as u16, tls }, ticket.ticket))
    }
}
