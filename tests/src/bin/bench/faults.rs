//! `slow-storage` and `burst`: the tick of those who play on while others are in trouble.

use crate::walking::{Window, on_hills, spread_side, swarm};
use crate::{Options, merge};
use anyhow::{Result, ensure};
use gridrealm_client::load::{Plan, Roaming, Swarm};
use gridrealm_shared::database::Kind;
use gridrealm_spatial::tiles::TileKind;
use gridrealm_tests::map_files::{self, RUSH_TARGET};
use gridrealm_tests::{Realm, Site};
use rustix::process::Signal;
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const BYSTANDERS: usize = 200;

/// The bots' figures before `trouble` and during it, which lasts at least as long as the first window.
fn before_and_during(
    options: &Options,
    (realm, map, bots): (&mut Realm, u32, &mut Swarm),
    prepare: impl FnOnce(&mut Realm),
    trouble: impl FnOnce() -> Result<()> + Send,
) -> Result<Value> {
    let (window, length) = (Window::open(realm, map), Duration::from_secs(options.seconds));
    let calm = window.close(realm, &bots.run(length)?);
    prepare(realm);
    let (window, started) = (Window::open(realm, map), Instant::now());
    let (report, seconds) = std::thread::scope(|scope| {
        let trouble = scope.spawn(|| trouble().map(|()| started.elapsed().as_secs_f64()));
        let report = bots.run_until(|| trouble.is_finished() && started.elapsed() >= length)?;
        anyhow::Ok((report, trouble.join().expect("no panic")?))
    })?;
    let before =
        json!({ "players": options.count(), "seconds_to_arrive": seconds, "tick_ms_p99_before": calm["tick_ms_p99"] });
    Ok(merge(before, window.close(realm, &report)))
}

/// Every read and commit takes 2 s longer, and one player logs in to a cold grid of the bots' map.
pub fn slow_storage(options: &Options) -> Result<Value> {
    let side = spread_side(options.count());
    let site = Site::default().with_hills(side).with_far_grid().world("Debug.Commands", 1);
    let mut realm = options.configure(site).start();
    realm.join("Late").log_out()?;
    realm.world.console("saveall");
    let far_away = format!("UPDATE characters SET position_x = {RUSH_TARGET}, position_y = {RUSH_TARGET}");
    realm.site.sql(Kind::Characters, &far_away);
    let (mut bots, mut late) = (swarm(&realm, options.count(), on_hills(side))?, realm.log_in("Late"));
    let slow_down = |realm: &mut Realm| drop(realm.world.console("debug storage delay 2000"));
    before_and_during(options, (&mut realm, 1, &mut bots), slow_down, || {
        late.play("Late")?;
        ensure!(late.in_world()?.position.x == RUSH_TARGET, "the player did not enter the cold grid");
        Ok(())
    })
}

/// N players step into portals to one cold grid, while others play on another map.
pub fn burst(options: &Options) -> Result<Value> {
    let site = Site::default();
    site.put("field.map", &map_files::mir2(1, 400, 400, |_, _| TileKind::Walkable));
    let site = site.add_map(&["2", "Field", "--tiles", "field.map", "--start", "200,200", "--spread", "150"]);
    let mut realm = options.configure(site).start();
    let nearby = || Roaming { centre: None, side: 40.0, speeds: 7.0..=7.0, ground: None };
    // Once saved on their own map, the bystanders return to it wherever new characters start.
    drop(swarm(&realm, BYSTANDERS, nearby())?);
    realm.site = realm.site.with_rush();
    realm.restart(Signal::TERM);
    let mut bystanders = swarm(&realm, BYSTANDERS, nearby())?;
    let (login, bots) = (realm.login_of("Rusher"), options.count());
    let mut rushers = Swarm::join(Plan { login, bots, witnesses: 0, logins_at_once: 64, roaming: nearby() })?;
    let rush = Duration::from_secs(options.seconds);
    let mut figures = before_and_during(
        options,
        (&mut realm, 2, &mut bystanders),
        |_| (),
        || {
            ensure!(rushers.run(rush)?.dropped == 0, "some of the rush were dropped");
            Ok(())
        },
    )?;
    realm.world.console("saveall");
    figures.as_object_mut().map(|figures| figures.remove("seconds_to_arrive"));
    Ok(merge(figures, json!({ "arrived": realm.site.rushers_arrived() })))
}
