//! Groups and their dungeons.

use crate::*;
use gridrealm_client::proto::{Channel, GroupAction};
use gridrealm_shared::database::Kind as Database;
use gridrealm_tests::{Realm, Site, eventually};
use rustix::process::Signal;

const CRYPT: u32 = 9003;

/// The demo, with the crypt's portal beside the start and its boss a few steps inside, behind no gate.
fn close_quarters(site: Site) -> Realm {
    let mut realm = site.start();
    realm.site.sql(
        Database::World,
        "UPDATE portal SET position_x = 8, position_y = -8, target_x = 70 WHERE id = 5;
         UPDATE portal SET position_x = 65, target_x = 4, target_y = -4 WHERE id = 6;
         UPDATE creature_template SET healthmodifier = 3, damagemodifier = 0.3, temper = 'defensive' WHERE entry = 20;
         DELETE FROM creature_spell WHERE creature = 20; DELETE FROM creature WHERE guid IN (34, 35, 36)",
    );
    reload(&mut realm);
    realm
}

fn party(realm: &Realm, names: &[&str]) -> Vec<Client> {
    let mut clients: Vec<_> = names.iter().map(|name| realm.join(name)).collect();
    for (index, name) in names.iter().enumerate().skip(1) {
        clients[0].change_group(GroupAction::Invite, name).unwrap();
        clients[index].change_group(GroupAction::Accept, "").unwrap();
    }
    clients
}

/// Gives the instance.
fn go_in(client: &mut Client) -> u32 {
    client.walk_to(8.0, -8.0).unwrap();
    assert_eq!(place(client).0, CRYPT, "{:?}", heard(client));
    client.in_world().unwrap().instance
}

fn go_out(client: &mut Client) {
    client.walk_to(65.0, 12.0).unwrap();
    assert_eq!(place(client).0, VALE);
}

fn each<T: Send>(clients: &mut [Client], work: impl Fn(&mut Client) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = clients.iter_mut().map(|client| scope.spawn(|| work(client))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// By a walk to where it would stand, which brings it into view.
fn warden_lives(client: &mut Client) -> bool {
    client.walk_to(78.0, 12.0).unwrap();
    client.view.named("The Warden").any(|it| !it.dead)
}

fn names(client: &Client) -> Vec<&str> {
    client.group.iter().map(|member| member.name.as_str()).collect()
}

#[test]
fn two_groups_have_their_own_dungeons_and_a_killed_boss_stays_dead_after_a_crash() {
    let mut realm = close_quarters(Site::default());
    let five = ["Ann", "Bob", "Cid", "Dee", "Eve"];
    let (mut heroes, mut others) = (party(&realm, &five), party(&realm, &["Fay", "Gus"]));
    let (ours, theirs) = (each(&mut heroes, go_in), each(&mut others, go_in));
    assert!(ours == [ours[0]; 5] && theirs == [theirs[0]; 2] && ours[0] != theirs[0]);
    assert_eq!((realm.map_info(CRYPT)["copies"].as_u64(), others[0].view.named("Ann").count()), (Some(2), 0));

    each(&mut heroes, |hero| {
        assert!(warden_lives(hero));
        hero.timeout *= 2;
        let warden = entity_named(hero, "The Warden");
        fight(hero, warden);
        hears(hero, "Rise, and hold them!");
        hero.wait_until("a share of the experience", |it| it.player.as_ref().unwrap().sheet.experience > 0).unwrap();
    });
    assert!(warden_lives(&mut others[0]));

    // Experience that has been shown is stored, and with it its cause.
    realm.restart(Signal::KILL);
    let (mut ann, mut fay) = (realm.join("Ann"), realm.join("Fay"));
    assert_eq!((ann.in_world().unwrap().instance, fay.in_world().unwrap().instance), (ours[0], theirs[0]));
    assert!(ann.in_world().unwrap().sheet.experience > 0);
    assert!(!warden_lives(&mut ann) && warden_lives(&mut fay));
    hears(&mut ann, "The crypt is quiet now.");
    sees(&mut ann, "Freed Spirit", true);
    ann.wait_until("the group", |it| names(it) == five).unwrap();
    ann.send_custom("progress", Vec::new()).unwrap();
    let slain = gridrealm_client::proto::field::Value::Integer(1);
    let tells = |it: &Kind| matches!(it, Kind::Custom(custom) if custom.fields.iter().any(|it| it.value.as_ref() == Some(&slain)));
    ann.wait_until("the script's answer", |it| it.notices.iter().any(tells)).unwrap();
}

#[test]
fn a_dungeon_is_unloaded_when_empty_and_forgets_its_dead_only_at_a_reset() {
    let mut realm = close_quarters(Site::default().world("Instance.UnloadDelay", 0));
    let mut gm = realm.join_as_staff("Gwen", 2);
    let first = go_in(&mut gm);
    assert!(warden_lives(&mut gm));
    let warden = entity_named(&mut gm, "The Warden");
    gm.select(warden).and_then(|()| gm.command("die")).unwrap();
    assert_eq!(reason(gm.reset_instances()), Reason::NotAllowed);
    go_out(&mut gm);
    realm.wait_for_map(CRYPT, "the unloading", |map| map["copies"] == 0);
    assert!(go_in(&mut gm) == first && !warden_lives(&mut gm));

    go_out(&mut gm);
    gm.reset_instances().unwrap();
    assert!(go_in(&mut gm) != first && warden_lives(&mut gm));
    realm.world.console("saveall");
    assert_eq!(realm.site.number(Database::Characters, "SELECT 1.0 * COUNT(*) FROM creature_respawn"), Some(0.0));
}

#[test]
fn one_who_leaves_its_group_is_sent_out_and_an_account_cannot_open_dungeons_without_end() {
    let realm = close_quarters(Site::default().world("AccountInstancesPerHour", 1));
    let [mut ann, mut bob] = party(&realm, &["Ann", "Bob"]).try_into().ok().unwrap();
    let shared = go_in(&mut ann);
    assert_eq!(go_in(&mut bob), shared);
    ann.change_group(GroupAction::Kick, "bob").unwrap();
    bob.wait_until("the way out", |it| it.player.as_ref().unwrap().map == VALE).unwrap();
    assert!(bob.in_world().unwrap().distance_to(8.0, -8.0) < 5.0, "where it came in from");
    assert_ne!(go_in(&mut bob), shared);

    go_out(&mut ann);
    assert_eq!(go_in(&mut ann), shared, "the last member keeps it");
    go_out(&mut ann);
    ann.reset_instances().unwrap();
    ann.walk_to(8.0, -8.0).unwrap();
    hears(&mut ann, "within the hour");
    assert_eq!(place(&mut ann).0, VALE);
}

#[test]
fn a_panic_in_a_dungeon_loses_no_kill_and_no_connection() {
    let mut realm = close_quarters(Site::default().world("Debug.Commands", 1));
    let mut gm = realm.join_as_staff("Gwen", 2);
    let instance = go_in(&mut gm);
    assert!(warden_lives(&mut gm));
    let (warden, own) = (entity_named(&mut gm, "The Warden"), gm.in_world().unwrap().entity);
    gm.select(warden).and_then(|()| gm.command("die")).unwrap();
    realm.world.console("debug map panic 9003");
    gm.wait_until("the rebuilt map", |it| it.player.as_ref().unwrap().entity != own).unwrap();
    assert!(gm.in_world().unwrap().instance == instance && !warden_lives(&mut gm));
}

#[test]
fn a_group_has_a_leader_a_size_a_chat_and_news_of_its_members_on_any_map() {
    let mut realm = Site::default().world("MaxGroupSize", 3).start();
    let [mut ann, mut bob] = party(&realm, &["Ann", "Bob"]).try_into().ok().unwrap();
    let (mut cid, mut dee) = (realm.join_as_staff("Cid", 2), realm.join("Dee"));
    assert_eq!(reason(bob.change_group(GroupAction::Invite, "Cid")), Reason::NotAllowed);
    assert_eq!(reason(ann.change_group(GroupAction::Invite, "Nobody")), Reason::NotFound);
    assert_eq!(reason(dee.change_group(GroupAction::Accept, "")), Reason::NotAllowed);
    assert_eq!(reason(dee.chat(Channel::Group, "", "anyone?")), Reason::NotAllowed);
    ["Cid", "Dee"].iter().for_each(|name| ann.change_group(GroupAction::Invite, name).unwrap());
    cid.change_group(GroupAction::Accept, "").unwrap();
    assert_eq!(reason(dee.change_group(GroupAction::Accept, "")), Reason::NotAllowed, "it is full by now");

    go(&mut cid, TOWN, 20.0, 15.0);
    cid.chat(Channel::Group, "", "In town").unwrap();
    hears(&mut bob, "In town");
    bob.wait_until("its state", |it| it.group[2].state.is_some_and(|it| (it.map, it.x) == (TOWN, 20) && it.health > 0))
        .unwrap();
    cid.log_out().unwrap();
    bob.wait_until("its absence", |it| it.group[2].state.is_none()).unwrap();

    ann.change_group(GroupAction::Promote, "Bob").unwrap();
    assert_eq!(names(&ann), ["Bob", "Ann", "Cid"]);
    let id = cid.find_character("Cid").unwrap().unwrap();
    cid.delete_character(id).unwrap();
    bob.wait_until("a group of two", |it| names(it) == ["Bob", "Ann"]).unwrap();
    bob.change_group(GroupAction::Leave, "").unwrap();
    ann.wait_until("no group", |it| it.group.is_empty()).unwrap();
    let members = || realm.site.number(Database::Characters, "SELECT 1.0 * COUNT(*) FROM group_member");
    eventually("the rows to go", || (members() == Some(0.0)).then_some(()));
    assert!(dee.ground().is_ok() && !heard(&dee).contains(&"In town"));
}
