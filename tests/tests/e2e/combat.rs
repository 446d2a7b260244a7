//! Classes, spells, stealth, pets and death, as a client has them.

use crate::*;
use gridrealm_client::proto::{GroupAction, ReviveWay, packed_move};
use gridrealm_shared::database::Kind as Database;
use gridrealm_tests::{Realm, Site};
use rustix::process::Signal;
use std::time::Instant;

const DRUID: u32 = 3;
const PROWL: u32 = 22;
const CALL_FOX: u32 = 23;
const REGROWTH: u32 = 24;
const ROUSE: u32 = 25;
const WAR_CRY: u32 = 5;

/// With no global cooldown, and every spell of its class from the start.
fn hasty(site: Site) -> Realm {
    let mut realm = site.start();
    realm.site.sql(
        Database::World,
        "UPDATE spell SET global_cooldown_ms = 0, cast_ms = cast_ms / 10; UPDATE class_spell SET level = 1",
    );
    reload(&mut realm);
    realm
}

fn druid(realm: &Realm, name: &str) -> Client {
    let mut client = realm.log_in(name);
    assert_eq!(reason(client.create_character_as(name, 99, 0)), Reason::Invalid);
    assert_eq!(reason(client.create_character_as(name, DRUID, 2)), Reason::Invalid, "predators are not playable");
    client.create_character_as(name, DRUID, 0).and_then(|id| client.enter(id)).unwrap();
    client
}

/// Every byte that comes before a line of chat, undecoded.
fn bytes_until(client: &mut Client, line: &str) -> Vec<u8> {
    let (mut all, deadline) = (Vec::new(), Instant::now() + client.timeout);
    while !all.windows(line.len()).any(|it| it == line.as_bytes()) {
        let mut buffer = [0; 4096];
        client.wire.socket().set_read_timeout(deadline.checked_duration_since(Instant::now())).unwrap();
        let length = std::io::Read::read(&mut client.wire.socket(), &mut buffer).unwrap();
        assert!(length > 0);
        all.extend(&buffer[..length]);
    }
    all
}

/// As a varint after a field's key, or in a packed move.
fn names_entity(bytes: &[u8], id: u32, near: &gridrealm_client::proto::Position) -> bool {
    let mut varint = Vec::new();
    prost::encoding::encode_varint(id.into(), &mut varint);
    let is_its_move = |it: &[u8]| {
        let packed = u64::from_le_bytes(it.try_into().unwrap());
        packed_move::entity(packed) == id && (packed_move::unpack(packed, near).z - near.z).abs() < 1.0
    };
    bytes.windows(varint.len() + 1).any(|it| it[0] & 7 == 0 && it[1..] == varint) || bytes.windows(8).any(is_its_move)
}

#[test]
fn a_stealthed_players_id_is_in_no_byte_sent_to_those_who_cannot_see_it() {
    let realm = hasty(Site::default());
    let (mut fern, mut friend, mut stranger) = (druid(&realm, "Fern"), realm.join("Friend"), realm.join("Stranger"));
    fern.change_group(GroupAction::Invite, "Friend")
        .and_then(|()| friend.change_group(GroupAction::Accept, ""))
        .unwrap();
    let (id, friend_id) = (entity_named(&mut stranger, "Fern"), entity_named(&mut fern, "Friend"));
    fern.cast(CALL_FOX, 0).and_then(|()| fern.cast(REGROWTH, friend_id)).and_then(|()| fern.cast(PROWL, 0)).unwrap();
    let fox = entity_named(&mut fern, "Fox");
    sees(&mut stranger, "Fern", false);
    assert_eq!(stranger.attack(id).unwrap_err().to_string(), stranger.attack(1).unwrap_err().to_string());

    // Meanwhile its Regrowth heals the friend, whom the stranger sees.
    fern.walk_to(-6.0, -6.0).and_then(|_| fern.walk_to(6.0, -6.0)).unwrap();
    let is_its_heal = |it: &Event| matches!(it.kind, Some(event::Kind::Hit(hit)) if hit.spell == REGROWTH);
    friend.events.clear();
    friend.wait_until("a tick of it", |it| it.events.iter().any(is_its_heal)).unwrap();
    assert!(friend.view.get(id).is_some(), "its group sees it");
    friend.say("the end of the stealth").unwrap();
    let (hidden, here) = (bytes_until(&mut stranger, "the end of the stealth"), fern.in_world().unwrap().position);
    assert!(
        names_entity(&hidden, friend_id, &here)
            && !names_entity(&hidden, id, &here)
            && !names_entity(&hidden, fox, &here)
    );

    fern.cancel_aura(13).and_then(|()| fern.walk_to(4.0, -6.0)).and_then(|_| fern.say("in plain sight")).unwrap();
    assert!(names_entity(&bytes_until(&mut stranger, "in plain sight"), id, &here), "the search can find it");
}

#[test]
fn taught_spells_cooldowns_and_auras_survive_a_restart() {
    let mut realm = hasty(Site::default());
    let mut ann = realm.join("Ann");
    assert_eq!(reason(ann.cast(WAR_CRY, 0)), Reason::NotAllowed);
    let trainer = entity_named(&mut ann, "Drillmaster");
    ann.approach(trainer, 3.0).unwrap();
    assert_eq!(reason(ann.train(trainer, 6)), Reason::NotAllowed, "it takes level 4");
    ann.train(trainer, WAR_CRY).and_then(|_| ann.cast(WAR_CRY, 0)).unwrap();
    realm.restart(Signal::TERM);
    let mut ann = realm.join("Ann");
    assert_eq!((own(&mut ann).stacks_of(2), reason(ann.cast(WAR_CRY, 0))), (1, Reason::NotReady));
}

#[test]
fn a_pet_follows_its_owner_to_another_map_and_an_entity_of_the_old_one_cannot_be_attacked() {
    let realm = hasty(Site::default());
    let mut fern = druid(&realm, "Fern");
    fern.cast(CALL_FOX, 0).unwrap();
    let hare = entity_named(&mut fern, "Hare");
    fern.walk_to(30.0, 0.0).unwrap();
    let fox = entity_named(&mut fern, "Fox");
    assert_eq!((place(&mut fern).0, fern.view.get(fox).unwrap().owner), (TOWN, own(&mut fern).id));
    assert_eq!(reason(fern.attack(hare)), Reason::NotFound);
    assert!(realm.join("Bob").view.named("Fox").next().is_none());
}

#[test]
fn a_ghost_is_brought_back_by_a_spell_on_its_corpse() {
    let mut realm = hasty(Site::default());
    let (mut fern, mut gm) = (druid(&realm, "Fern"), realm.join_as_staff("Gwen", 2));
    gm.command("damage 100000").unwrap();
    assert_eq!(reason(gm.revive(ReviveWay::Offer)), Reason::NotAllowed);
    gm.release().unwrap();
    assert_eq!(place(&mut gm), (VALE, -14.0, -10.0));
    let of_kind = |client: &Client, kind| client.view.entities().find(|it| it.kind == kind).map(|it| it.id);
    fern.wait_until("the corpse", |it| of_kind(it, EntityKind::Corpse).is_some()).unwrap();
    fern.cast(ROUSE, of_kind(&fern, EntityKind::Corpse).unwrap()).unwrap();
    gm.revive(ReviveWay::Offer).unwrap();
    assert!(!own(&mut gm).dead && place(&mut gm) == place(&mut fern));
    fern.wait_until("the bones", |it| {
        of_kind(it, EntityKind::Bones).is_some() && of_kind(it, EntityKind::Corpse).is_none()
    })
    .unwrap();
}

#[test]
fn logging_out_is_no_way_out_of_a_fight() {
    let mut realm = Realm::demo();
    realm.site.sql(
        Database::World,
        "UPDATE creature SET id = 4, position_x = 0, position_y = -6, wander_distance = 0 WHERE guid = 2; \
        UPDATE creature_template SET minlevel = 1, maxlevel = 1 WHERE entry = 4; DELETE FROM creature WHERE guid = 8",
    );
    reload(&mut realm);
    let mut ann = realm.join("Ann");
    let boar = entity_named(&mut ann, "Boar");
    ann.approach(boar, 3.0).and_then(|()| ann.attack(boar)).unwrap();
    ann.wait_until("the fight", |it| it.view.get(boar).unwrap().in_combat).unwrap();
    assert_eq!(reason(ann.log_out()), Reason::NotAllowed);
    fight(&mut ann, boar);
    ann.wait_until("peace", |it| it.view.named("Ann").all(|own| !own.in_combat)).unwrap();
    ann.log_out().unwrap();
}

#[test]
fn experience_is_not_shown_before_it_is_stored() {
    let mut realm = Realm::demo();
    let mut gm = realm.join_as_staff("Gwen", 2);
    let hare = entity_named(&mut gm, "Hare");
    let unlock = realm.site.lock(Database::Characters);
    gm.select(hare).and_then(|()| gm.command("damage 1000")).unwrap();
    realm.world.wait_for_log("the characters database failed");
    assert!(gm.ground().is_ok() && gm.view.get(hare).unwrap().dead && gm.in_world().unwrap().sheet.experience == 0);
    unlock(&realm.site);
    gm.wait_until("the experience", |it| it.player.as_ref().unwrap().sheet.experience == 50).unwrap();
    realm.restart(Signal::KILL);
    assert_eq!(realm.join("Gwen").in_world().unwrap().sheet.experience, 50);
}

#[test]
fn gm_commands_act_on_the_selected_unit_or_on_the_gm() {
    let mut realm = Realm::demo();
    let (mut gm, mut admin) = (realm.join_as_staff("Gwen", 2), realm.join_as_staff("Admin", 3));
    assert!(gm.command("levelup 4").unwrap().contains("level 5, health 244/244"));
    assert!(
        gm.command("modify hp 7").unwrap().contains("health 7/244")
            && gm.command("cast 21").is_ok()
            && own(&mut gm).health > 40
    );
    gm.command("aura 16").and_then(|_| gm.command("learn 10")).and_then(|_| gm.command("modify power 60")).unwrap();
    assert!(gm.command("npc info").unwrap().contains("Aura Bark Skin (16)") && gm.command("unaura 16").is_ok());
    assert!(gm.in_world().unwrap().sheet.spells.iter().any(|it| it.spell == 10) && gm.command("aura 999").is_err());
    assert_eq!(gm.command("lookup spell fireb").unwrap(), "Fireball (spell 10)");
    assert_eq!(gm.command("variable season 3").unwrap(), "season = 3");
    gm.command("scene 1").unwrap();
    gm.wait_until("the scene", |it| it.notices.iter().any(|it| matches!(it, Kind::SceneStep(_)))).unwrap();

    let superior = entity_named(&mut gm, "Admin");
    assert!(gm.select(superior).and_then(|()| gm.command("die")).is_err() && gm.command("damage 5").is_err());
    gm.select(0).and_then(|()| gm.command("modify phase 2")).unwrap();
    sees(&mut gm, "Dream Moth", true);
    sees(&mut admin, "Gwen", false);
}

#[test]
fn a_character_whose_saved_state_is_damaged_is_refused_and_not_overwritten() {
    let realm = Realm::demo();
    let mut ann = realm.join("Ann");
    ann.log_out().unwrap();
    realm.site.sql(Database::Characters, "UPDATE characters SET spells = '[5, 6'");
    assert_eq!(reason(ann.play("Ann")), Reason::Unavailable);
    realm.world.wait_for_log("spells is not valid");
    realm.site.sql(Database::Characters, "UPDATE characters SET spells = spells || ']'");
    ann.play("Ann").unwrap();
    assert!(ann.in_world().unwrap().sheet.spells.iter().any(|it| it.spell == 6));
}
