//! The real binaries, over real sockets. Tests wait for conditions; none measures speed.

mod auth;
mod bad_clients;
mod battlegrounds;
mod building;
mod chat;
mod clock_jump;
mod combat;
mod commands;
mod crowds;
mod dungeons;
mod faults;
mod map_files;
mod reloading;
mod secure_transport;
mod sessions;
mod solid;
mod start_up;
mod storage;
mod terminal;
mod travel;

use gridrealm_client::proto::server_message::Kind;
use gridrealm_client::proto::{EntityKind, Event, Reason, client_message, event};
use gridrealm_client::{Client, Error, Known};

const VALE: u32 = 9000;
const TOWN: u32 = 9001;

#[track_caller]
fn reason<T>(result: Result<T, Error>) -> Reason {
    let error = result.map(drop).expect_err("it should have been refused");
    error.reason().unwrap_or_else(|| panic!("not a refusal: {error}"))
}

/// Reads on until the server says why it closes the connection.
#[track_caller]
fn goodbye(client: &mut Client) -> Reason {
    reason(client.wait_until("a goodbye", |_| false))
}

#[track_caller]
fn sees(client: &mut Client, name: &str, is_there: bool) {
    client
        .wait_until(&format!("{name} in view: {is_there}"), |it| it.view.named(name).next().is_some() == is_there)
        .unwrap();
}

#[track_caller]
fn entity_named(client: &mut Client, name: &str) -> u32 {
    sees(client, name, true);
    client.view.named(name).next().unwrap().id
}

fn heard(client: &Client) -> Vec<&str> {
    client
        .notices
        .iter()
        .filter_map(|it| if let Kind::ChatLine(line) = it { Some(line.text.as_str()) } else { None })
        .collect()
}

#[track_caller]
fn hears(client: &mut Client, text: &str) {
    client.wait_until(text, |it| heard(it).iter().any(|line| line.contains(text))).unwrap();
}

/// The map and the point, once all that was sent has taken effect.
#[track_caller]
fn place(client: &mut Client) -> (u32, f32, f32) {
    client.ground().unwrap();
    let player = client.in_world().unwrap();
    (player.map, player.position.x, player.position.y)
}

#[track_caller]
fn go(client: &mut Client, map: u32, x: f32, y: f32) {
    client.command(&format!("go {x} {y} 0 {map}")).unwrap();
    assert_eq!(place(client), (map, x, y));
    let entity = client.in_world().unwrap().entity;
    client.wait_until("the view", |it| it.view.get(entity).is_some()).unwrap();
}

fn say(text: &str) -> client_message::Kind {
    use gridrealm_client::proto::{Channel, Chat};
    client_message::Kind::Chat(Chat { channel: Channel::Say.into(), text: text.into(), to: String::new() })
}

#[track_caller]
fn reload(realm: &mut gridrealm_tests::Realm) {
    let answer = realm.world.console("reload");
    assert!(answer.starts_with("Reloaded"), "{answer}");
}

/// Once all that was sent has taken effect, and the frame of that tick has come.
#[track_caller]
fn own(client: &mut Client) -> Known {
    place(client);
    place(client);
    let entity = client.in_world().unwrap().entity;
    client.view.get(entity).unwrap().clone()
}

/// Swings at it until it is dead, following it if it moves.
#[track_caller]
fn fight(client: &mut Client, entity: u32) {
    let is_dead = |it: &Client| it.view.get(entity).is_none_or(|it| it.dead);
    while !is_dead(client) {
        match client.approach(entity, 3.5).and_then(|()| client.attack(entity)) {
            Err(error) => assert!(matches!(error.reason(), Some(Reason::OutOfReach | Reason::BadTarget)), "{error}"),
            Ok(()) => {
                let has_paused = |it: &Client| it.player.as_ref().unwrap().attack.paused.is_some();
                client.wait_until("its death", |it| is_dead(it) || has_paused(it)).unwrap();
            }
        }
    }
}
