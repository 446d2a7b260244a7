//! `login`: everyone connects at once, with the default password hash, while others play.

use crate::walking::{Window, on_hills, spread_side, swarm};
use crate::{Options, merge};
use anyhow::{Result, ensure};
use argon2::{Argon2, Block, Params};
use gridrealm_client::{Client, Login, PendingLogin};
use gridrealm_shared::database::Kind;
use gridrealm_tests::{PASSWORD, Site};
use serde_json::{Value, json};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

const ALREADY_PLAYING: usize = 200;
/// All logins are sent at once, and this many threads take up the answers. A thread for each would take a second of the
/// servers' cores to set up its heap.
const FOLLOWING_UP: usize = 64;
const HASH_TIME: Duration = Duration::from_secs(3);

/// Hashes a second on every core, with nothing else to do and no memory to allocate.
fn bare_hash_rate() -> f64 {
    let one_core = || {
        let (mut memory, started, mut count) =
            (vec![Block::default(); Params::DEFAULT.block_count()], Instant::now(), 0.0);
        while started.elapsed() < HASH_TIME {
            let hash = Argon2::default().hash_password_into_with_memory(
                PASSWORD.as_bytes(),
                &[7; 16],
                &mut [0; 32],
                &mut memory,
            );
            count += f64::from(u8::from(hash.is_ok()));
        }
        count / started.elapsed().as_secs_f64()
    };
    std::thread::scope(|scope| {
        let cores: Vec<_> = (0..gridrealm_shared::core_count()).map(|_| scope.spawn(one_core)).collect();
        cores.into_iter().map(|core| core.join().expect("hashing does not panic")).sum()
    })
}

pub fn run(options: &Options) -> Result<Value> {
    let (players, side) = (options.count(), spread_side(options.count() + ALREADY_PLAYING));
    let site = Site::default()
        .auth("Password.MemoryKiB", Params::DEFAULT_M_COST)
        .auth("Password.Iterations", Params::DEFAULT_T_COST);
    let mut realm = options.configure(site.with_hills(side)).start();
    // Copies of one real hash: quick to set up, and each login still verifies it in full.
    realm.auth.console(&format!("account create Model {PASSWORD}"));
    let numbers = format!("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {players})");
    realm.site.sql(
        Kind::Auth,
        &format!(
            "{numbers} INSERT INTO account (id, name, name_key, password_hash, device_token, created_at) \
         SELECT i + 1000000, 'user' || i, 'user' || i, password_hash, device_token, 0 FROM n, account"
        ),
    );
    realm.site.sql(Kind::Characters, &format!(
        "{numbers} INSERT INTO characters (id, account, name, name_key) SELECT i, i + 1000000, 'user' || i, 'user' || i FROM n"
    ));
    let rate_before = bare_hash_rate();
    let mut bots = swarm(&realm, ALREADY_PLAYING, on_hills(side))?;

    let rate_beside_players = std::thread::scope(|scope| {
        let hashing = scope.spawn(bare_hash_rate);
        bots.run_until(|| hashing.is_finished()).map(|_| hashing.join().expect("hashing does not panic"))
    })?;

    let logins: Vec<_> = (1..=players).map(|number| realm.login_of(&format!("user{number}"))).collect();
    let (sent, waiting) = mpsc::channel();
    let waiting = Mutex::new(waiting);
    let next = || waiting.lock().expect("no panic under the lock").recv().ok();
    let enter = |(login, pending): (&Login, gridrealm_client::Result<PendingLogin>)| {
        let mut client = Client::open(pending?.finish()?, None)?;
        client.play(&login.account).map(|()| (Instant::now(), client))
    };
    let (window, started) = (Window::open(&mut realm, 1), Instant::now());
    let (figures, entered) = std::thread::scope(|scope| {
        let logins = &logins;
        scope.spawn(move || logins.iter().try_for_each(|login| sent.send((login, PendingLogin::send(login))).ok()));
        let follow_up = || std::iter::from_fn(next).map(enter).collect::<Result<Vec<_>, _>>();
        let threads: Vec<_> = (0..FOLLOWING_UP).map(|_| scope.spawn(follow_up)).collect();
        let report = bots.run_until(|| threads.iter().all(|thread| thread.is_finished()))?;
        let entered = threads.into_iter().map(|thread| thread.join().expect("no panic"));
        anyhow::Ok((window.close(&mut realm, &report), entered.collect::<Result<Vec<_>, _>>()?))
    })?;
    let seconds = entered.iter().flatten().map(|(at, _)| (*at - started).as_secs_f64()).fold(0.0, f64::max);
    let entered = entered.into_iter().flatten().count();
    ensure!(entered == players, "only {entered} entered");
    drop((bots, realm));
    let (rate, bare) = (players as f64 / seconds, (rate_before + bare_hash_rate()) / 2.0);
    let logins = json!({ "players": players, "per_second": rate, "hash_alone_per_second": bare, "share_of_hash_rate": rate / bare });
    Ok(merge(
        merge(
            logins,
            json!({ "already_playing": ALREADY_PLAYING, "share_of_hash_rate_beside_them": rate / rate_beside_players }),
        ),
        figures,
    ))
}
