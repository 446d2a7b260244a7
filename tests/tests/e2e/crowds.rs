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
    // Wherever they start, a few steps take them into a portal to the same far place.
    let site = Site::default().with_hills(2000.0);
    site.sql(
        Database::World,
        "UPDATE start_point SET spread = 500;
         WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 200 * 200 - 1)
         INSERT INTO portal (id, map, position_x, position_y, radius, target_map, target_x, target_y)
         SELECT i, 1, i / 200 * 5.5 - 550, i % 200 * 5.5 - 550, 2.7, 1, 1400, 1400 FROM n",
    );
    let grid = gridrealm_spatial::GridCoord::of(glam::Vec2::splat(1400.0));
    let far_place = gridrealm_tests::map_files::terrain(grid, |_| 0.0, Default::default());
    site.put(&format!("maps/{}", gridrealm_spatial::terrain::file_name(1, grid)), &far_place);
    let mut realm = site.start();
    let mut bots = crowd(&realm, BOTS, 40.0);
    let arrived = |realm: &Realm| {
        realm.site.number(Database::Characters, "SELECT 1.0 * COUNT(*) FROM characters WHERE position_x > 1300")
    };
    for round in 0.. {
        let report = bots.run(Duration::from_secs(1)).unwrap();
        assert!(report.dropped == 0 && round < 60, "{report:?}");
        if arrived(&realm) == Some(BOTS as f64) {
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
