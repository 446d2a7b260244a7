use crate::*;
use gridrealm_client::proto::Channel;
use gridrealm_tests::Realm;

#[test]
fn say_yell_and_whisper_reach_whom_they_should() {
    let mut realm = Realm::demo();
    let [mut ann, mut far, mut abroad] = ["Ann", "Far", "Abroad"].map(|name| realm.join_as_staff(name, 2));
    go(&mut far, VALE, 200.0, 0.0);
    go(&mut abroad, TOWN, 20.0, 15.0);
    ann.say("said").unwrap();
    ann.chat(Channel::Yell, "", "yelled").unwrap();
    let whisper = ann.chat(Channel::Whisper, "aBROAD", "whispered").unwrap();
    assert_eq!((whisper.from.as_str(), whisper.to.as_str()), ("Ann", "Abroad"));
    realm.world.console("announce that is all");
    for (client, expected) in [(&mut far, "yelled"), (&mut abroad, "whispered")] {
        hears(client, "that is all");
        assert_eq!(heard(client), [expected, "that is all"]);
    }
    assert_eq!(reason(ann.chat(Channel::Whisper, "Nobody", "hello")), Reason::NotFound);
    assert_eq!(reason(ann.chat(Channel::System, "", "I am the server")), Reason::Invalid);
    assert_eq!(reason(ann.say("two\nlines")), Reason::Invalid);
    assert_eq!(ann.say("...well").unwrap().from, "Ann");
    (0..100).try_for_each(|_| ann.send(say("chatter"))).unwrap();
    ann.send(say(".help")).unwrap();
    ann.wait_until("the end of them", |it| it.notices.iter().any(|it| matches!(it, Kind::CommandResult(_)))).unwrap();
    assert!(ann.notices.iter().any(|it| matches!(it, Kind::Refusal(refusal) if refusal.reason() == Reason::TooFast)));
}

#[test]
fn a_mute_lasts_across_logins() {
    let mut realm = Realm::demo();
    let mut ann = realm.join("Ann");
    assert_eq!(realm.world.console("mute Ann 5"), "Account Ann is muted for 300 s.");
    assert_eq!(reason(ann.say("hello")), Reason::NotAllowed);
    realm.restart(rustix::process::Signal::TERM);
    let mut ann = realm.join("Ann");
    assert_eq!(reason(ann.chat(Channel::Whisper, "Ann", "hello")), Reason::NotAllowed);
    realm.world.console("unmute Ann");
    ann.say("hello").unwrap();
}

#[test]
fn muted_staff_cannot_talk_their_way_out() {
    let mut realm = Realm::demo();
    let mut moderator = realm.join_as_staff("Mod", 1);
    realm.world.console("mute Mod 5");
    moderator.command("unmute Mod").unwrap_err();
    moderator.command("announce hello").unwrap_err();
}
