use crate::*;
use gridrealm_client::proto::hello::Proof;
use gridrealm_client::{AuthClient, Login, Trust, Wire};
use gridrealm_tests::{Process, Site};
use std::io::Write;
use std::net::TcpStream;

fn certificate(site: &Site, name: &str) -> Trust {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    site.put(&format!("{name}.key"), made.signing_key.serialize_pem().as_bytes());
    Trust::pem_file(&site.put(&format!("{name}.pem"), made.cert.pem().as_bytes())).unwrap()
}

#[test]
fn both_servers_speak_tls() {
    let site = Site::default().both("TLS.Certificate", "data/ours.pem").both("TLS.PrivateKey", "data/ours.key");
    let (ours, theirs) = (certificate(&site, "ours"), certificate(&site, "theirs"));
    let mut realm = site.with_hills(10.0).with_spawns((0..3000).map(|_| glam::Vec2::ZERO), 0.0).start();
    let plain = Client::log_in(&realm.login_of("Ann")).map(drop).unwrap_err();
    assert!(plain.to_string().contains("TLS"), "{plain}");
    let distrustful = Client::log_in(&Login { tls: Some(theirs), ..realm.login_of("Ann") }).map(drop).unwrap_err();
    assert!(distrustful.to_string().contains("certificate"), "{distrustful}");

    realm.login.tls = Some(ours);
    let (mut ann, mut bob) = (realm.join("Ann"), realm.join("Bob"));
    assert!(ann.endpoint.tls.is_some());
    assert_eq!(bob.view.entities().count(), 3002, "a frame of many TLS records arrives whole");
    ann.say("in private").unwrap();
    hears(&mut bob, "in private");
    realm.world.console("kick Bob");
    assert_eq!(goodbye(&mut bob), Reason::Kicked);
}

#[test]
fn a_public_address_needs_tls_and_a_key_that_fits() {
    let site = Site::default().both("BindIP", "0.0.0.0");
    for server in ["authserver", "worldserver"] {
        let error = site.run(server, &[], "").unwrap_err();
        assert!(error.contains("BindIP") && error.contains("TLS.Certificate"), "{error}");
    }
    let site = Site::default().world("TLS.Certificate", "data/one.pem").world("TLS.PrivateKey", "data/two.key");
    let _ = (certificate(&site, "one"), certificate(&site, "two"));
    assert!(site.run("worldserver", &[], "").unwrap_err().contains("does not go with TLS.PrivateKey"));
}

#[test]
fn behind_a_proxy_the_header_names_the_client() {
    let mut realm = Site::default().both("Network.ProxyProtocol", 1).auth("Registration.Enable", 1).start();
    let via_proxy = |server: &Process, client: &str| {
        let mut socket = TcpStream::connect(server.address()).unwrap();
        write!(socket, "PROXY TCP4 {client} 127.0.0.1 5000 6000\r\n").unwrap();
        Wire::over(socket)
    };
    realm.auth.console("ban ip 127.0.0.66 1h");
    let login = realm.login_of("Ann");
    assert_eq!(reason(AuthClient::log_in_over(via_proxy(&realm.auth, "127.0.0.66"), &login)), Reason::Banned);
    let mut auth = AuthClient::log_in_over(via_proxy(&realm.auth, "127.0.0.7"), &login).unwrap();
    let mut hello_from = |client| {
        let (endpoint, ticket) = auth.ticket(None).unwrap();
        let mut session = Client::connect_over(via_proxy(&realm.world, client), endpoint, Proof::Ticket(ticket))?;
        session.wait_for_welcome(drop).map(|()| session)
    };
    assert_eq!(reason(hello_from("127.0.0.66")), Reason::Banned);
    let session = hello_from("127.0.0.7").unwrap();
    let resume_from = |client| {
        let proof = Proof::ResumeToken(session.welcome.clone().unwrap().resume_token);
        Client::connect_over(via_proxy(&realm.world, client), session.endpoint.clone(), proof)?.wait_for_welcome(drop)
    };
    assert_eq!(reason(resume_from("127.0.0.66")), Reason::Banned);
    resume_from("127.0.0.8").unwrap();
}
