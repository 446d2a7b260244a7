use crate::*;
use gridrealm_client::proto::hello::Proof;
use gridrealm_client::{AuthClient, Login, Wire};
use gridrealm_shared::database::Kind;
use gridrealm_tests::{PASSWORD, Realm, Site, eventually};
use rustix::process::Signal;
use socket2::{Domain, Socket, Type};
use std::net::SocketAddr;

fn login(realm: &Realm, account: &str, password: &str) -> Login {
    Login::new(&realm.login.server, account, password)
}

/// All of 127.0.0.0/8 is loopback, which gives tests more than one client address.
fn log_in_from(address: &str, login: &Login) -> Result<AuthClient, Error> {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::new(address.parse().unwrap(), 0).into()).unwrap();
    socket.connect(&login.server.parse::<SocketAddr>().unwrap().into()).unwrap();
    AuthClient::log_in_over(Wire::over(socket.into()), login)
}

#[test]
fn accounts_come_from_the_command_line_the_consoles_and_registration() {
    let site = Site::default();
    site.run("authserver", &["account", "create", "Élise", "two \"words\""], "").unwrap();
    assert!(
        site.run("authserver", &["account", "create", "éLISE", PASSWORD], "").unwrap_err().contains("already exists")
    );
    let mut realm = site.start();
    assert_eq!(realm.auth.console("account create Bob \"his secret\""), "Account Bob created.");
    assert_eq!(realm.world.console("acc cr Cat her-secret"), "Account Cat created.");
    realm.log_in("Dan");
    for (account, password) in
        [("ÉLISE", "two \"words\""), ("bob", "his secret"), ("CAT", "her-secret"), ("dan", PASSWORD)]
    {
        AuthClient::log_in(&login(&realm, account, password)).unwrap();
    }
    assert_eq!(reason(AuthClient::log_in(&login(&realm, "DAN", "another one").registering())), Reason::NameTaken);
    assert_eq!(reason(AuthClient::log_in(&login(&realm, "Eve", "short").registering())), Reason::Invalid);
    assert_eq!(reason(AuthClient::log_in(&login(&realm, "x'; DROP TABLE account", PASSWORD))), Reason::Invalid);

    realm.world.console("account set password Bob changed1");
    assert_eq!(reason(AuthClient::log_in(&login(&realm, "Bob", "his secret"))), Reason::WrongCredentials);
    AuthClient::log_in(&login(&realm, "Bob", "changed1")).unwrap();
    realm.world.wait_for_log("account set password Bob");
    let logs = realm.auth.log() + &realm.world.log();
    assert!(["his secret", "her-secret", "changed1", PASSWORD].iter().all(|secret| !logs.contains(secret)), "{logs}");
}

#[test]
fn registration_is_off_by_default_where_others_can_connect() {
    let realm = Site::default().auth("TLS.BehindProxy", 1).start();
    let error = AuthClient::log_in(&realm.login_of("Ann")).map(drop).unwrap_err();
    assert!(error.to_string().contains("registration is off"), "{error}");
}

#[test]
fn guessing_is_throttled_without_locking_the_owner_out_or_showing_who_exists() {
    let realm = Realm::demo();
    let owner = login(&realm, "Ann", PASSWORD).registering();
    let device_token = AuthClient::log_in(&owner).unwrap().logged_in.device_token;
    let guess = |name: &str| {
        let error = log_in_from("127.0.0.2", &login(&realm, name, "a guess")).map(drop).unwrap_err();
        (error.reason().unwrap(), error.to_string().replace(char::is_numeric, ""))
    };
    let (real, unreal) = ([(); 7].map(|()| guess("ANN")), [(); 7].map(|()| guess("Nobody")));
    assert_eq!(real, unreal);
    assert_eq!((real[4].0, real[5].0), (Reason::WrongCredentials, Reason::TooFast));

    assert_eq!(reason(log_in_from("127.0.0.2", &owner)), Reason::TooFast, "a right guess must not show");
    log_in_from("127.0.0.3", &owner).unwrap();
    log_in_from("127.0.0.2", &Login { device_token, ..owner }).unwrap();
    assert!((0..70).map(|number| guess(&format!("name{number}")).0).any(|reason| reason == Reason::TooFast));
}

#[test]
fn guesses_sent_all_at_once_are_throttled_too() {
    let realm = Site::default().auth("Password.Threads", 1).start();
    let guess = login(&realm, "Ann", "a guess");
    let checked = std::thread::scope(|scope| {
        let guessers: Vec<_> = (0..60).map(|_| scope.spawn(|| reason(AuthClient::log_in(&guess)))).collect();
        guessers.into_iter().map(|it| it.join().unwrap()).filter(|&reason| reason == Reason::WrongCredentials).count()
    });
    assert!((5..=7).contains(&checked), "{checked}");
}

#[test]
fn a_ban_kicks_and_keeps_out_until_it_is_lifted_or_runs_out() {
    let mut realm = Realm::demo();
    let mut ann = realm.join("Ann");
    realm.auth.console("ban account ann 1d2h spam");
    assert_eq!(goodbye(&mut ann), Reason::Banned);
    assert_eq!(reason(ann.resume()), Reason::BadTicket);
    assert_eq!(reason(AuthClient::log_in(&realm.login_of("Ann"))), Reason::Banned);
    assert_eq!(reason(AuthClient::log_in(&login(&realm, "Ann", "a guess"))), Reason::WrongCredentials);
    assert!(realm.world.console("banlist").contains("account Ann is banned for 1day"));
    realm.site.run("authserver", &["unban", "account", "Ann"], "").unwrap();

    let mut ann = realm.join("Ann");
    realm.site.run("authserver", &["ban", "ip", "127.0.0.1", "-1", "a", "nuisance"], "").unwrap();
    assert_eq!(goodbye(&mut ann), Reason::Banned);
    assert_eq!(reason(AuthClient::log_in(&realm.login_of("Bob"))), Reason::Banned);
    log_in_from("127.0.0.2", &realm.login_of("Bob")).unwrap();
    assert!(realm.world.console("ban ip 127.0.0.1 1s").contains("already banned for ever"));
    realm.world.console("unban ip 127.0.0.1");
    realm.world.console("ban ip 127.0.0.1 1s");
    eventually("the ban to run out", || AuthClient::log_in(&realm.login_of("Ann")).ok());
}

#[test]
fn a_new_account_inherits_nothing_from_a_deleted_one() {
    let mut realm = Realm::demo();
    let mut ann = realm.join("Ann");
    realm.auth.console("account delete Ann");
    assert_eq!(goodbye(&mut ann), Reason::Banned);
    assert_eq!(realm.log_in("Ann").characters().unwrap(), []);

    // Nor from one that a restored backup has lost.
    realm.join("Bob");
    realm.site.sql(Kind::Auth, "DELETE FROM account");
    assert!(["Cat", "Dan", "Bob"].iter().all(|name| realm.log_in(name).characters().unwrap().is_empty()));
}

#[test]
fn a_ticket_works_once_and_not_after_its_time() {
    let realm = Realm::demo();
    let mut auth = AuthClient::log_in(&realm.login_of("Ann")).unwrap();
    let present = |(endpoint, ticket)| Client::connect(endpoint, Proof::Ticket(ticket))?.wait_for_welcome(drop);
    let ticket = auth.ticket(None).unwrap();
    present(ticket.clone()).unwrap();
    assert_eq!(reason(present(ticket.clone())), Reason::BadTicket);
    assert_eq!(reason(present((ticket.0, "made up".into()))), Reason::BadTicket);
    let ticket = auth.ticket(None).unwrap();
    realm.site.sql(Kind::Auth, "UPDATE ticket SET expires_at = expires_at - 62");
    assert_eq!(reason(present(ticket)), Reason::BadTicket);
}

#[test]
fn the_realm_list_shows_status_and_population() {
    let mut realm = Site::default().world("Realm.Name", "Testing Grounds").world("PlayerLimit", 9).start();
    let _players = [realm.join("Ann"), realm.join("Bob")];
    let login = realm.login_of("Cat");
    let listed = || AuthClient::log_in(&login).unwrap().realms().unwrap().remove(0);
    let row = eventually("the population", || Some(listed()).filter(|row| row.population == 2));
    assert_eq!((row.name.as_str(), row.online, row.player_limit), ("Testing Grounds", true, 9));
    realm.world.signal(Signal::TERM);
    realm.world.wait();
    assert!(!listed().online);
    assert_eq!(reason(AuthClient::log_in(&login).unwrap().ticket(Some(1))), Reason::Unavailable);
}

#[test]
fn a_change_of_password_ends_the_old_session() {
    let mut realm = Realm::demo();
    let mut thief = realm.join("Ann");
    realm.auth.console("account set password Ann changed1");
    assert_eq!((goodbye(&mut thief), reason(thief.resume())), (Reason::Kicked, Reason::BadTicket));
    let mut owner = Client::log_in(&login(&realm, "Ann", "changed1")).unwrap();
    realm.world.console("banlist");
    owner.play("Ann").unwrap();

    owner.command("account password wrong1 changed2").unwrap_err();
    owner.command("account password changed1 changed2").unwrap();
    assert_eq!(goodbye(&mut owner), Reason::Kicked);
    AuthClient::log_in(&login(&realm, "Ann", "changed2")).unwrap();
    assert!(!realm.world.log().contains("changed"));
    let mut guesser = realm.join("Bob");
    let answers = [(); 6].map(|()| guesser.command("account password guess1 changed1").unwrap_err().to_string());
    assert!(answers[4].contains("not your password") && answers[5].contains("Too many tries"));
}

#[test]
fn registration_is_no_way_to_probe_for_names() {
    let site = Site::default().auth("TLS.BehindProxy", 1).auth("Registration.Enable", 1);
    let realm = site.auth("Registration.MaxPerHour", 2).start();
    let probe = |name, password| {
        let error = AuthClient::log_in(&login(&realm, name, password).registering()).map(drop).unwrap_err();
        error.to_string().replace(char::is_numeric, "")
    };
    AuthClient::log_in(&realm.login_of("Ann")).unwrap();
    assert_eq!(probe("Ann", "x"), probe("Nobody", "x"));
    assert!(probe("Ann", "a guess").contains("taken"));
    assert_eq!(probe("Ann", "a guess"), probe("Nobody", "a guess"), "the quota is used up");
    AuthClient::log_in(&realm.login_of("Ann")).unwrap();
}
