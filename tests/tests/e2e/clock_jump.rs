use crate::*;
use gridrealm_tests::{Process, Realm, binary};

/// Preloaded into the server, this moves its wall clock while a file `ahead` or `behind` exists.
const SHIM: &str = r#"
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_REALTIME) time->tv_sec += 3600 * (!access("data/ahead", F_OK) - !access("data/behind", F_OK));
    return result;
}"#;

#[test]
fn a_jump_of_the_wall_clock_moves_no_tick_timer_or_speed_check() {
    let mut realm = Realm::demo();
    realm.world.console("server shutdown");
    realm.world.wait();
    let shim = realm.site.put("shim.so", b"");
    let mut compiler = std::process::Command::new("cc");
    assert!(
        compiler
            .args(["-shared", "-fPIC", "-o"])
            .arg(&shim)
            .arg(realm.site.put("shim.c", SHIM.as_bytes()))
            .status()
            .unwrap()
            .success()
    );
    let mut command = binary("worldserver", realm.site.path());
    command.env("LD_PRELOAD", shim);
    realm.world = Process::spawn(command);
    realm.world.address();

    let mut ann = realm.join_as_staff("Ann", 2);
    sees(&mut ann, "Wolf", true);
    let wolf = ann.view.named("Wolf").next().unwrap().id;
    ann.select(wolf).unwrap();
    ann.command("die").unwrap();
    for (jump, x) in [("ahead", 6.0), ("behind", -6.0)] {
        realm.world.console("mute Ann 5");
        let (switch, before) = (realm.site.put(jump, b""), ann.view.time_ms);
        // A mute is stored and so does follow the wall clock, which shows that the jump is real.
        assert_eq!(ann.say("what time is it?").is_ok(), jump == "ahead");
        let corrections = ann.in_world().unwrap().corrections;
        ann.walk_to(x, 0.0).unwrap();
        ann.step_to(x, 50.0).unwrap();
        assert_eq!((place(&mut ann), ann.in_world().unwrap().corrections), ((VALE, x, 0.0), corrections + 1));
        assert!((before + 1..before + 600_000).contains(&ann.view.time_ms) && ann.view.get(wolf).unwrap().dead);
        std::fs::remove_file(switch).unwrap();
    }
}
