//! What each request to the authserver does.

use crate::realm_list;
use crate::settings::Settings;
use crate::throttle::{Source, Throttle};
use anyhow::Result;
use gridrealm_proto::auth_reply::Kind as Reply;
use gridrealm_proto::auth_request::Kind as Request;
use gridrealm_proto::{Credentials, LoggedIn, RealmList, Reason, Refusal, Ticket};
use gridrealm_shared::accounts::passwords::{self, Hasher};
use gridrealm_shared::accounts::{self, Account, bans};
use gridrealm_shared::database::Pool;
use gridrealm_shared::gate::address_group;
use gridrealm_shared::{names, realms, tickets};
use std::net::IpAddr;
use subtle::ConstantTimeEq;
use tracing::{error, info};

pub struct Service {
    pub settings: Settings,
    pub throttle: Throttle,
    auth: Pool,
    pub unsynced: Pool,
    hasher: Hasher,
    realm_list: realm_list::Advertiser,
}

pub struct Visitor {
    pub address: IpAddr,
    pub account: Option<Account>,
}

fn refuse<T>(reason: Reason, text: impl Into<String>) -> Result<T> {
    Err(Refusal::new(reason, text).into())
}

fn refuse_if_banned(ban: Option<bans::Ban>) -> Result<()> {
    ban.map_or(Ok(()), |ban| refuse(Reason::Banned, ban.to_string()))
}

impl Service {
    pub async fn new(settings: Settings, auth: Pool, hasher: Hasher) -> Result<Self> {
        let (throttle, unsynced) = (Throttle::new(&settings), settings.database.open_unsynced().await?);
        Ok(Self { settings, throttle, auth, unsynced, hasher, realm_list: Default::default() })
    }

    pub async fn answer(&self, visitor: &mut Visitor, request: Request) -> Reply {
        self.try_answer(visitor, request).await.unwrap_or_else(|failure| {
            Reply::Refusal(failure.downcast().unwrap_or_else(|failure| {
                error!(target: "sql", "a request from {} failed: {}", visitor.address, gridrealm_shared::describe(&failure));
                Refusal::new(Reason::Unavailable, "the account database is unavailable; try again later")
            }))
        })
    }

    async fn try_answer(&self, visitor: &mut Visitor, request: Request) -> Result<Reply> {
        let address = visitor.address;
        let account = match (request, &visitor.account) {
            (Request::Login(credentials), None) => self.log_in(address, &credentials, false).await?,
            (Request::Register(credentials), None) => self.log_in(address, &credentials, true).await?,
            (Request::RealmList(_), Some(_)) => {
                return Ok(Reply::RealmList(RealmList { realms: self.realms_for(address).await? }));
            }
            (Request::Ticket(request), Some(account)) => return self.issue_ticket(account, request.realm).await,
            (_, None) => return refuse(Reason::WrongState, "log in first"),
            (_, Some(_)) => return refuse(Reason::WrongState, "this connection is already logged in"),
        };
        let (gm_level, device_token) = (account.level as u32, account.device_token.clone());
        let logged_in = LoggedIn { gm_level, device_token, realms: self.realms_for(address).await? };
        visitor.account = Some(account);
        Ok(Reply::LoggedIn(logged_in))
    }

    async fn realms_for(&self, client: IpAddr) -> Result<Vec<gridrealm_proto::Realm>> {
        Ok(self.realm_list.advertise(realms::list(&self.auth).await?, client))
    }

    async fn log_in(&self, address: IpAddr, credentials: &Credentials, register: bool) -> Result<Account> {
        Refusal::check_version(credentials.version)?;
        let name = names::check_account(&credentials.account).or_else(|rule| refuse(Reason::Invalid, rule))?;
        if register {
            // Before the name is looked up, so that these answers say nothing about it.
            self.check_may_register(address, &credentials.password)?;
        }
        let _place = self.throttle.wait_behind_own_address(address).await;
        let mut auth = self.auth.acquire().await?;
        let known = accounts::by_name(&mut *auth, &name).await?;
        let mut ban = bans::find(&mut *auth, known.as_ref().map(|it| it.id), address).await?;
        refuse_if_banned(ban.take_if(|ban| ban.subject == bans::address_subject(address)))?;
        drop(auth);
        let account = match known {
            None if register => self.register(address, &name, &credentials.password).await?,
            known => self.check_password(address, credentials, known, register).await?,
        };
        // Only now, so that an account's ban is told to its owner alone.
        refuse_if_banned(ban)?;
        info!(target: "auth", "{} logged in from {address}", account.name);
        Ok(account)
    }

    async fn check_password(
        &self,
        address: IpAddr,
        credentials: &Credentials,
        account: Option<Account>,
        registering: bool,
    ) -> Result<Account> {
        let has_token =
            |account: &&Account| account.device_token.as_bytes().ct_eq(credentials.device_token.as_bytes()).into();
        let sources =
            Throttle::sources(address, &credentials.account, account.as_ref().filter(has_token).map(|it| it.id));
        self.refuse_if_throttled(&sources)?;
        let turn = self.hasher.turn().await;
        // Again, or guesses sent all at once would be checked before any of them had failed.
        self.refuse_if_throttled(&sources)?;
        let is_right = turn.verify(&credentials.password, account.as_ref().map(|it| it.password_hash.as_str())).await?;
        if let Some(account) = account.filter(|_| is_right) {
            return Ok(account);
        }
        self.throttle.charge(&sources);
        if registering {
            self.throttle.charge(&self.registration_quota(address));
        }
        info!(target: "auth", "wrong password for {:?} from {address}", credentials.account);
        match registering {
            true => refuse(Reason::NameTaken, "that account name is taken, and this is not its password"),
            false => refuse(Reason::WrongCredentials, "wrong account name or password"),
        }
    }

    /// The sources that a registration from here is charged to.
    fn registration_quota(&self, address: IpAddr) -> Vec<Source> {
        let is_local = address.to_canonical().is_loopback() && !self.settings.listener.behind_proxy;
        (!is_local).then(|| Source::Registrations(address_group(address))).into_iter().collect()
    }

    fn check_may_register(&self, address: IpAddr, password: &str) -> Result<()> {
        if !self.settings.registration {
            return refuse(Reason::NotAllowed, "registration is off here; ask the operator for an account");
        }
        passwords::check(password).or_else(|rule| refuse(Reason::Invalid, rule))?;
        match self.throttle.wait(&self.registration_quota(address)) {
            Some(wait) => {
                refuse(Reason::NotAllowed, format!("too many new accounts; try again in {} s", wait.as_secs() + 1))
            }
            None => Ok(()),
        }
    }

    async fn register(&self, address: IpAddr, name: &str, password: &str) -> Result<Account> {
        let turn = self.hasher.turn().await;
        // Again, as for guesses.
        self.check_may_register(address, password)?;
        self.throttle.charge(&self.registration_quota(address));
        let hash = turn.hash(password).await?;
        drop(turn);
        let Some(account) = accounts::create(&self.auth, name, &hash).await? else {
            return refuse(Reason::NameTaken, "that account name is taken");
        };
        info!(target: "auth", "{name} registered from {address}");
        Ok(account)
    }

    fn refuse_if_throttled(&self, sources: &[Source]) -> Result<()> {
        match self.throttle.wait(sources) {
            Some(wait) => {
                refuse(Reason::TooFast, format!("too many wrong passwords; try again in {} s", wait.as_secs() + 1))
            }
            None => Ok(()),
        }
    }

    async fn issue_ticket(&self, account: &Account, realm: u32) -> Result<Reply> {
        let lifetime = self.settings.ticket_lifetime;
        if let Some(ticket) = tickets::issue(&self.unsynced, account, realm, lifetime).await? {
            return Ok(Reply::Ticket(Ticket { ticket, valid_seconds: lifetime.as_secs() as u32 }));
        }
        match realms::list(&self.auth).await?.into_iter().find(|it| it.id == realm) {
            None => refuse(Reason::NotFound, format!("there is no realm {realm}")),
            Some(realm) if !realm.online => refuse(Reason::Unavailable, format!("the realm {} is offline", realm.name)),
            Some(_) => refuse(Reason::WrongCredentials, "the account has changed; log in again"),
        }
    }
}
