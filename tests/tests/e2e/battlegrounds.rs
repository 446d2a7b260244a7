//! From the queue to the way home.

use crate::*;
use gridrealm_client::proto::GroupAction;
use gridrealm_shared::database::Kind as Database;
use gridrealm_tests::Realm;
use rustix::process::Signal;

const FIELD: u32 = 9004;

/// Both teams start beside the banner.
fn small_field(more: &str) -> Realm {
    let mut realm = Realm::demo();
    let rows = "UPDATE graveyard SET position_x = 36.5 + 2 * side WHERE map = 9004; \
                UPDATE rule SET value = 0.5 WHERE name = 'battle_leave_time';";
    realm.site.sql(Database::World, &format!("{rows} {more}"));
    reload(&mut realm);
    realm
}

/// Gives the team.
fn arrives(client: &mut Client, map: u32) -> u32 {
    client
        .wait_until("the map", |it| {
            it.player.as_ref().is_some_and(|own| own.map == map && it.view.get(own.entity).is_some())
        })
        .unwrap();
    client.in_world().unwrap().battle.as_ref().map_or(0, |battle| battle.team)
}

#[test]
fn two_teams_fight_to_a_score_and_everyone_is_back_where_they_were() {
    let mut realm = small_field(
        "UPDATE battleground SET score_limit = 4; UPDATE class_stat SET base = 15 WHERE stat = 'max_health'",
    );
    let (mut ann, mut bob) = (realm.join("Ann"), realm.join_as_staff("Bob", 2));
    go(&mut bob, TOWN, 20.0, 15.0);
    let homes = [place(&mut ann), place(&mut bob)];
    assert_eq!(reason(ann.queue_for_battle(VALE)), Reason::NotFound);
    ann.queue_for_battle(FIELD).unwrap();
    assert_eq!(reason(ann.queue_for_battle(FIELD)), Reason::NotAllowed);
    bob.queue_for_battle(FIELD).unwrap();
    assert_eq!([arrives(&mut ann, FIELD), arrives(&mut bob, FIELD)], [1, 2]);

    let foe = entity_named(&mut ann, "Bob");
    fight(&mut ann, foe);
    bob.wait_until("the kill's score", |it| it.player.as_ref().unwrap().battle.as_ref().unwrap().scores == [3, 0])
        .unwrap();
    let banner = entity_named(&mut ann, "Banner");
    ann.use_object(banner).unwrap();
    bob.wait_until("the end", |it| {
        it.notices.iter().any(|it| matches!(it, Kind::BattleStatus(it) if it.over && it.winner == 1))
    })
    .unwrap();
    for (client, home) in [&mut ann, &mut bob].into_iter().zip(homes) {
        arrives(client, home.0);
        assert!(place(client) == home && !own(client).dead);
    }
    realm.wait_for_map(FIELD, "the unloading", |map| map["copies"] == 0);
}

#[test]
fn neither_a_lone_player_nor_a_dead_one_holds_up_the_queue_or_is_called() {
    let mut realm = small_field("UPDATE battleground SET min_team_size = 2, max_team_size = 2");
    let (mut lone, mut dead) = (realm.join("Lone"), realm.join_as_staff("Dead", 2));
    dead.command("damage 100000").unwrap();
    [&mut lone, &mut dead].into_iter().for_each(|client| client.queue_for_battle(FIELD).unwrap());
    let mut pairs = [["Ann", "Bob"], ["Cid", "Dee"]].map(|[leader, member]| {
        let (mut first, mut second) = (realm.join(leader), realm.join(member));
        first
            .change_group(GroupAction::Invite, member)
            .and_then(|()| second.change_group(GroupAction::Accept, ""))
            .unwrap();
        first.queue_for_battle(FIELD).unwrap();
        [first, second]
    });
    assert_eq!(pairs.each_mut().map(|[_, member]| arrives(member, FIELD)), [1, 2]);
    assert_eq!((place(&mut lone).0, place(&mut dead).0, own(&mut dead).dead), (VALE, VALE, true));
}

#[test]
fn a_group_stays_in_one_team_and_leaving_or_a_crash_leads_home() {
    let mut realm = small_field("UPDATE battleground SET min_team_size = 2");
    let [mut ann, mut bob, mut cid, mut dee] = ["Ann", "Bob", "Cid", "Dee"].map(|name| realm.join(name));
    let home = place(&mut cid);
    ann.change_group(GroupAction::Invite, "Bob").and_then(|()| bob.change_group(GroupAction::Accept, "")).unwrap();
    assert_eq!(reason(bob.queue_for_battle(FIELD)), Reason::NotAllowed);
    [&mut ann, &mut cid, &mut dee].into_iter().for_each(|client| client.queue_for_battle(FIELD).unwrap());
    assert_eq!([&mut ann, &mut bob, &mut cid, &mut dee].map(|client| arrives(client, FIELD)), [1, 1, 2, 2]);

    dee.queue_for_battle(0).unwrap();
    arrives(&mut dee, VALE);
    dee.queue_for_battle(FIELD).unwrap();
    assert_eq!(arrives(&mut dee, FIELD), 2, "a battle that is on is filled first");
    realm.world.console("saveall");
    realm.restart(Signal::KILL);
    assert_eq!(place(&mut realm.join("Cid")), home);
}
