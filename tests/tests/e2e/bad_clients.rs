use crate::*;
use gridrealm_client::Wire;
use gridrealm_client::proto::{
    AuthReply, AuthRequest, ClientMessage, Credentials, Hello, Move, Ping, ServerMessage, TicketRequest, auth_reply,
    auth_request, framing,
};
use gridrealm_tests::{Process, Realm, Site};
use std::io::Write;
use std::net::TcpStream;
use std::time::{Duration, Instant};

fn send_raw(server: &Process, bytes: &[u8]) -> (Wire, Instant) {
    let mut socket = TcpStream::connect(server.address()).unwrap();
    socket.write_all(bytes).unwrap();
    (Wire::over(socket), Instant::now() + Duration::from_secs(60))
}

fn world_answer(realm: &Realm, bytes: &[u8]) -> Reason {
    let (mut wire, deadline) = send_raw(&realm.world, bytes);
    let Some(ServerMessage { kind: Some(Kind::Goodbye(goodbye)) }) = wire.receive(deadline).unwrap() else { panic!() };
    assert!(matches!(wire.receive::<ServerMessage>(deadline), Err(Error::Closed)));
    goodbye.reason()
}

/// The last of the refusals, of which there are `count`.
fn auth_answer(realm: &Realm, bytes: &[u8], count: usize) -> Reason {
    let (mut wire, deadline) = send_raw(&realm.auth, bytes);
    let replies = std::iter::from_fn(|| wire.receive::<AuthReply>(deadline).ok()?).take(count);
    let Some(auth_reply::Kind::Refusal(refusal)) = replies.last().unwrap().kind else { panic!() };
    refusal.reason()
}

fn packet(kind: client_message::Kind) -> Vec<u8> {
    framing::to_vec(&ClientMessage::from(kind))
}

#[test]
fn bad_bytes_cost_only_their_own_connection() {
    let realm = Realm::demo();
    let mut ann = realm.join("Ann");
    for bytes in [&b"\xff\xff\xff\xff\x0f"[..], b"\x81\x10", b"\x03\xff\xff\xff", b"\x00", b"\x80\x80\x80\x80\x80\x80"]
    {
        assert_eq!(
            (world_answer(&realm, bytes), auth_answer(&realm, bytes, 1)),
            (Reason::Malformed, Reason::Malformed)
        );
    }
    assert_eq!(world_answer(&realm, &packet(client_message::Kind::Move(Move::default()))), Reason::WrongState);
    assert_eq!(
        world_answer(&realm, &packet(client_message::Kind::Hello(Hello { version: 99, proof: None }))),
        Reason::Version
    );
    let request = |kind| framing::to_vec(&AuthRequest { kind: Some(kind) });
    let ticket = request(auth_request::Kind::Ticket(TicketRequest { realm: 1 }));
    assert_eq!(auth_answer(&realm, &ticket, 1), Reason::WrongState);
    assert_eq!(auth_answer(&realm, &ticket.repeat(50), 50), Reason::TooFast);
    assert_eq!(auth_answer(&realm, &request(auth_request::Kind::Login(Credentials::default())), 1), Reason::Version);

    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..60 {
        let noise: Vec<u8> = (0..200).map(|_| if rng.bool() { rng.u8(..) } else { rng.u8(..20) }).collect();
        realm.join(&format!("Noisy{}", round % 6)).wire.socket().write_all(&noise).unwrap();
        send_raw(&realm.auth, &noise);
    }
    ann.walk_to(2.0, 2.0).unwrap();
}

#[test]
fn a_flood_closes_the_connection_and_a_message_in_pieces_does_not() {
    let realm = Realm::demo();
    let mut ann = realm.join("Ann");
    for flood in
        [client_message::Kind::Move(Move::default()), client_message::Kind::Ping(Ping::default()), say(".help")]
    {
        let mut flooder = realm.join("Flooder");
        flooder.wire.socket().write_all(&packet(flood).repeat(3000)).unwrap();
        assert_eq!(goodbye(&mut flooder), Reason::TooFast);
    }
    let mut twice = realm.join("Twice");
    twice.send(client_message::Kind::Hello(Hello::default())).unwrap();
    assert_eq!(goodbye(&mut twice), Reason::WrongState);

    let bob = realm.join("Bob");
    for byte in packet(say("bit by bit")) {
        bob.wire.socket().write_all(&[byte]).unwrap();
        // A whole tick passes, so the server reads each byte by itself.
        ann.ground().unwrap();
    }
    hears(&mut ann, "bit by bit");
}

#[test]
fn silence_is_timed_out_at_each_stage_and_pings_prevent_that() {
    let site = Site::default()
        .both("LoginTimeOutTime", 8000)
        .world("SocketTimeOutTime", 10_000)
        .world("SocketTimeOutTimeActive", 10_000);
    let realm = site.start();
    let (mut lobby, mut playing, mut pinging) = (realm.log_in("Ann"), realm.join("Bob"), realm.join("Cat"));
    std::thread::scope(|scope| {
        let silent = scope.spawn(|| {
            let strangers = (world_answer(&realm, b"\x20half a message"), auth_answer(&realm, b"", 1));
            [strangers.0, strangers.1, goodbye(&mut lobby), goodbye(&mut playing)]
        });
        while !silent.is_finished() {
            pinging.ping().unwrap();
            pinging.run_for(Duration::from_millis(200)).unwrap();
        }
        assert_eq!(silent.join().unwrap(), [Reason::TimedOut; 4]);
    });
    pinging.ping().unwrap();
}
