use crate::*;
use gridrealm_client::AuthClient;
use gridrealm_client::proto::hello::Proof;
use gridrealm_client::proto::{CreateCharacter, EnterWorld, Logout};
use gridrealm_tests::{Realm, Site, eventually};
use std::net::Shutdown;

fn names_in_view(client: &Client) -> Vec<String> {
    let mut names: Vec<_> = client.view.entities().map(|entity| entity.name.clone()).collect();
    names.sort();
    names
}

/// Hills with three creatures that stand still.
fn quiet_site() -> Site {
    Site::default().with_hills(4.0).with_spawns([10.0, 50.0, 90.0].into_iter().map(|x| glam::Vec2::X * x), 0.0)
}

fn queue_up(realm: &Realm, name: &str) -> Client {
    let (endpoint, ticket) = AuthClient::log_in(&realm.login_of(name)).unwrap().ticket(None).unwrap();
    Client::connect(endpoint, Proof::Ticket(ticket)).unwrap()
}

#[track_caller]
fn is_queued_at(client: &mut Client, place: u32) {
    client
        .wait_until("its place", |it| matches!(it.notices.back(), Some(Kind::Queued(queued)) if queued.place == place))
        .unwrap();
    assert!(client.welcome.is_none());
}

#[test]
fn two_players_see_each_other_come_walk_and_go() {
    let realm = Realm::demo();
    let (mut ann, mut bob) = (realm.join("Ann"), realm.join("Bob"));
    sees(&mut ann, "Bob", true);
    sees(&mut bob, "Gatekeeper", true);
    ann.walk_to(6.0, 6.0).unwrap();
    bob.wait_until("Ann's walk", |it| it.view.named("Ann").any(|ann| (ann.position.x, ann.position.y) == (6.0, 6.0)))
        .unwrap();
    bob.wait_until("a creature to wander", |it| it.view.entities().any(|entity| entity.path.is_some())).unwrap();
    ann.ping().unwrap();
    ann.log_out().unwrap();
    sees(&mut bob, "Ann", false);
    ann.play("Ann").unwrap();
    assert_eq!(place(&mut ann), (VALE, 6.0, 6.0));
}

#[test]
fn characters_are_created_listed_and_deleted_within_the_rules() {
    let realm = Site::default().world("CharactersPerRealm", 2).start();
    let (mut ann, mut bob) = (realm.log_in("ann"), realm.log_in("bob"));
    let (first, second) = (ann.create_character("Élise").unwrap(), ann.create_character("道士").unwrap());
    assert_eq!(reason(ann.create_character("Third")), Reason::NotAllowed);
    assert_eq!(reason(bob.create_character("éLISE")), Reason::NameTaken);
    assert_eq!(reason(bob.create_character("Bob the Bold")), Reason::Invalid);
    assert_eq!(reason(bob.enter(first)), Reason::NotFound);
    assert_eq!(reason(bob.delete_character(first)), Reason::NotFound);
    assert_eq!(reason(bob.say("hello")), Reason::WrongState);

    ann.delete_character(first).unwrap();
    assert_eq!(reason(ann.enter(first)), Reason::NotFound);
    assert!(bob.create_character("Élise").unwrap() > second);
    assert_eq!(ann.characters().unwrap().iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["道士"]);
    ann.enter(second).unwrap();
    assert_eq!(reason(ann.delete_character(second)), Reason::WrongState);
}

#[test]
fn a_second_login_takes_over_and_gets_everything_in_range() {
    let realm = quiet_site().start();
    let (mut first, mut bob) = (realm.join("Ann"), realm.join("Bob"));
    first.walk_to(3.0, 3.0).unwrap();
    let mut second = realm.join("Ann");
    assert_eq!(goodbye(&mut first), Reason::TakenOver);
    assert_eq!(names_in_view(&second), ["Ann", "Bob", "Wolf", "Wolf", "Wolf"]);
    assert_eq!(place(&mut second), (1, 3.0, 3.0));
    assert_eq!(second.in_world().unwrap().entity, first.in_world().unwrap().entity, "she never left");
    assert_eq!(reason(first.resume()), Reason::BadTicket);

    // A third picks another character, and the first then leaves.
    let mut third = realm.log_in("Ann");
    third.play("Alt").unwrap();
    sees(&mut bob, "Alt", true);
    assert_eq!(names_in_view(&bob), ["Alt", "Bob", "Wolf", "Wolf", "Wolf"]);
}

#[test]
fn logins_that_race_leave_one_session_and_one_character() {
    let mut realm = quiet_site().start();
    let id = realm.log_in("Ann").create_character("Ann").unwrap();
    let login = realm.login_of("Ann");
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                (0..10).for_each(|_| {
                    _ = Client::log_in(&login).and_then(|mut it| it.enter(id).and_then(|()| it.log_out()))
                })
            });
        }
    });
    let last = realm.join("Ann");
    assert_eq!(last.view.named("Ann").count(), 1);
    assert_eq!((realm.info(1)["sessions"].as_u64(), realm.map_info(1)["players"].as_u64()), (Some(1), Some(1)));
}

#[test]
fn a_dropped_player_can_resume_once_with_each_token() {
    let realm = quiet_site().start();
    let (mut ann, mut bob) = (realm.join("Ann"), realm.join("Bob"));
    let before = place(&mut ann);
    ann.wire.socket().shutdown(Shutdown::Both).unwrap();
    realm.world.wait_for_log("Ann disconnected");
    let _cat = realm.join("Cat");
    sees(&mut bob, "Cat", true);
    assert_eq!(bob.view.named("Ann").count(), 1);

    let mut resumed = ann.resume().unwrap();
    assert_eq!(names_in_view(&resumed), names_in_view(&bob));
    assert_eq!(place(&mut resumed), before);
    resumed.walk_to(4.0, 4.0).unwrap();
    assert_eq!(reason(ann.resume()), Reason::BadTicket);
}

#[test]
fn after_the_grace_period_a_dropped_player_is_saved_and_gone() {
    let mut realm = Site::default().world("DisconnectGraceTime", 300).start();
    let (mut ann, mut bob) = (realm.join("Ann"), realm.join("Bob"));
    ann.walk_to(5.0, 5.0).unwrap();
    ann.wire.socket().shutdown(Shutdown::Both).unwrap();
    sees(&mut bob, "Ann", false);
    eventually("her session to end", || (realm.info(1)["sessions"] == 1).then_some(()));
    assert_eq!(reason(ann.resume()), Reason::BadTicket);
    assert_eq!(place(&mut realm.join("Ann")), (VALE, 5.0, 5.0));
}

#[test]
fn the_queue_is_first_come_first_served_and_staff_skip_it() {
    let mut realm = Site::default().world("PlayerLimit", 1).start();
    let ann = realm.log_in("Ann");
    let [mut bob, cat, mut dan] = [("Bob", 1), ("Cat", 2), ("Dan", 3)].map(|(name, place)| {
        let mut client = queue_up(&realm, name);
        is_queued_at(&mut client, place);
        client
    });
    let mut bob_again = queue_up(&realm, "Bob");
    is_queued_at(&mut bob_again, 1);
    assert_eq!(goodbye(&mut bob), Reason::TakenOver);
    drop(cat);
    is_queued_at(&mut dan, 2);

    realm.join_as_staff("Gwen", 1).log_out().unwrap();
    drop(ann);
    bob_again.wait_for_welcome(drop).unwrap();
    is_queued_at(&mut dan, 1);
    drop(bob_again);
    dan.wait_for_welcome(drop).unwrap();
    dan.play("Dan").unwrap();
}

#[test]
fn packets_sent_without_waiting_take_effect_in_order_across_maps() {
    let mut realm = Realm::demo();
    let mut bob = realm.join_as_staff("Bob", 2);
    go(&mut bob, TOWN, 20.0, 15.0);
    realm.join_as_staff("Ann", 2).log_out().unwrap();

    let mut ann = queue_up(&realm, "Ann");
    ann.send(client_message::Kind::CreateCharacter(CreateCharacter { class: 0, faction: 0, name: "Hasty".into() }))
        .unwrap();
    ann.send(client_message::Kind::EnterWorld(EnterWorld { id: 3 })).unwrap();
    for text in
        ["in the vale", ".tele Millbrook", "one", "two", ".tele Peak", "on the peak", ".tele Millbrook", "three"]
    {
        ann.send(say(text)).unwrap();
    }
    ann.ask(client_message::Kind::Logout(Logout {}), |reply| matches!(reply, Kind::LoggedOut(_)).then_some(()))
        .unwrap();
    assert_eq!(heard(&ann), ["in the vale", "one", "two", "on the peak", "three"]);
    hears(&mut bob, "three");
    assert_eq!(heard(&bob), ["one", "two", "three"]);
}
