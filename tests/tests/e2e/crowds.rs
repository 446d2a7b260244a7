use crate::*;
use gridrealm_client::load::{Plan, Roaming, Swarm};
use gridrealm_client::proto::hello::Proof;
use gridrealm_client::{AuthClient, Wire};
use gridrealm_shared::database::Kind as Database;
use gridrealm_tests::{Realm, Site};
use rustix::process::Signal;
use socket2::{Domain, Socket, Type};
use std::net::SocketAddr;
use std::time::Duration;

fn crowd(realm: &Realm, bots: usize, side: f32) -> Swarm {
    let roaming = Roaming { centre: None, side, speeds: 7.0..=7.0, ground: None };
    Swarm::join(Plan { login: realm.login_of("Bot"), bots, witnesses: 5, logins_at_once: 16, roaming }).unwrap()
}

/// With so small a receive buffer that the server's writes soon fall short.
fn join_on_a_narrow_line(realm: &Realm, name: &str) -> Client {
    let (endpoint, ticket) = AuthClient::log_in(&realm.login_of(name)).unwrap().ticket(None).unwrap();
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.set_recv_buffer_size(2048).unwrap();
    socket.connect(&realm.world.address().parse::<SocketAddr>().unwrap().into()).unwrap();
    let mut client = Client::connect_over(Wire::over(socket.into()), endpoint, Proof::Ticket(ticket)).unwrap();
    client.play(name).unwrap();
    client
}

#[test]
fn one_who_stops_reading_is_dropped_and_one_who_reads_slowly_gets_whole_frames() {
    let site = Site::default().with_hills(20.0).world("Network.OutKBuff", 4096).world("Network.MaxBacklog", 100_000);
    let mut realm = site.world("Logger.network", "debug").start();
    let mut bots = crowd(&realm, 200, 10.0);
    let (stalled, mut slow) = (join_on_a_narrow_line(&realm, "Stalled"), join_on_a_narrow_line(&realm, "Slow"));
    // Bursts of about 30 KB overfill the slow one's socket, and its view fails on any damaged frame.
    for round in 0.. {
        assert_eq!(bots.run(Duration::from_secs(2)).unwrap().dropped, 0);
        slow.ground().unwrap();
        assert!(round < 60, "the stalled client was never dropped");
        if realm.world.log().contains("reads too slowly") {
            break;
        }
    }
    assert_eq!(
        realm.info(1)["connections_per_network_thread"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|it| it.as_u64())
            .sum::<u64>(),
        201
    );
    assert_eq!(slow.view.entities().count(), 202);
    assert_eq!(stalled.resume().unwrap().view.entities().count(), 202);
}

#[test]
fn two_thousand_who_rush_one_cold_grid_all_arrive_and_are_all_saved() {
    const BOTS: usize = 2000;
    let mut realm = Site::default().with_rush().start();
    let mut bots = crowd(&realm, BOTS, 40.0);
    for round in 0.. {
        let report = bots.run(Duration::from_secs(1)).unwrap();
        assert!(report.dropped == 0 && round < 60, "{report:?}");
        if realm.site.rushers_arrived() == BOTS {
            break;
        }
    }
    assert_eq!(realm.map_info(1)["players"], BOTS);
    // Twenty moves each on average, so that every one has stepped off the spot.
    let accepted = |realm: &mut Realm| realm.map_info(1)["moves"]["accepted"].as_u64().unwrap();
    let enough = accepted(&mut realm) + 20 * BOTS as u64;
    while accepted(&mut realm) < enough {
        assert_eq!(bots.run(Duration::from_millis(500)).unwrap().dropped, 0);
    }
    realm.world.signal(Signal::TERM);
    assert!(realm.world.wait().success());
    let moved_on =
        "SELECT 1.0 * COUNT(*) FROM characters WHERE position_x > 1300 AND (position_x <> 1400 OR position_y <> 1400)";
    assert_eq!(realm.site.number(Database::Characters, moved_on), Some(BOTS as f64));
}

#[test]
#[ignore = "takes over a minute; run by `make test-faults`"]
fn a_crowd_plays_through_a_minute_without_any_database() {
    const BOTS: usize = 50;
    let mut realm = Site::default().with_hills(60.0).world("PlayerSaveInterval", 2000).start();
    let (mut bots, mut ann) = (crowd(&realm, BOTS, 40.0), realm.join("Ann"));
    let locks = [Database::Characters, Database::Auth].map(|database| realm.site.lock(database));
    realm.world.wait_for_log("the characters database failed");
    for x in 1..=6 {
        let accepted = realm.map_info(1)["moves"]["accepted"].as_u64();
        ann.walk_to(x as f32, 0.0).unwrap();
        let report = bots.run(Duration::from_secs(10)).unwrap();
        assert!(report.dropped == 0 && realm.map_info(1)["moves"]["accepted"].as_u64() > accepted, "{report:?}");
        assert_eq!(reason(Client::log_in(&realm.login_of("Bob"))), Reason::Unavailable);
        assert!(realm.info(1)["saves_waiting"].as_u64() <= Some(2 * (BOTS as u64 + 1)), "newer saves replace older");
    }
    ann.log_out().unwrap();

    locks.into_iter().for_each(|unlock| unlock(&realm.site));
    realm.world.wait_for_log("the characters database is back");
    assert_eq!(realm.world.console("saveall"), "All characters are saved.");
    let saved = realm.site.number(Database::Characters, "SELECT position_x FROM characters WHERE name = 'Ann'");
    assert_eq!(saved, Some(6.0), "the last save is the one that stands");
    gridrealm_tests::eventually("a login", || Client::log_in(&realm.login_of("Bob")).ok());
}
