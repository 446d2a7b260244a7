//! Runs our workload and its peers turn about, and compares the medians.
//! A peer is a program `DIR/<name>/run` whose last line is JSON.

use crate::{Options, Workload, merge, number};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::path::Path;
use std::process::{Command, Stdio};

const ROUNDS: usize = 3;
const CPU: &str = "cpu_us_per_player_s";
const BYTES: &str = "bytes_per_player_s";
/// Colyseus is overloaded past this many players, and its figures then mean nothing.
const COLYSEUS_LIMIT: usize = 1000;
/// Replicon's cost per player grows with their number, so it is always run where it does well.
const REPLICON_PLAYERS: usize = 1000;

/// Each peer's name and arguments.
fn rivals(options: &Options, ours: &Value) -> Vec<(&'static str, String)> {
    let (players, seconds, workload) = (number(&ours["players"]) as usize, options.seconds, options.workload.name());
    let floor = ("socket-floor", format!("{players} {} {seconds}", (number(&ours[BYTES]) / 20.0).ceil().min(65_536.0)));
    let mode = if options.workload == Workload::Crowd { "broadcast" } else { "" };
    match options.workload {
        Workload::Idle | Workload::Login | Workload::SlowStorage | Workload::Burst => vec![],
        Workload::Core => vec![("replicon", format!("spread {REPLICON_PLAYERS} {seconds}"))],
        Workload::Spread | Workload::City | Workload::Crowd if players <= COLYSEUS_LIMIT => {
            vec![("colyseus", format!("{workload} {players} {seconds} {mode}")), floor]
        }
        _ => vec![floor],
    }
}

fn run_peer(folder: &Path, name: &str, arguments: &str) -> Result<Value> {
    let script = folder.join(name).join("run");
    let output =
        Command::new("sh").arg(&script).args(arguments.split_whitespace()).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{} failed", script.display());
    Ok(serde_json::from_str(str::from_utf8(&output.stdout)?.lines().last().context("the peer printed nothing")?)?)
}

/// The whole run whose CPU, or else whose rate, is the median.
fn median(mut runs: Vec<Value>) -> Value {
    let figure = |run: &Value| number(run.get(CPU).unwrap_or(&run["share_of_hash_rate"]));
    runs.sort_by(|a, b| figure(a).total_cmp(&figure(b)));
    runs.swap_remove(runs.len() / 2)
}

pub fn compare(options: &Options, folder: &Path) -> Result<Value> {
    let (mut ours, mut theirs) = (Vec::new(), std::collections::BTreeMap::<_, Vec<_>>::new());
    for _ in 0..ROUNDS {
        let figures = options.measure()?;
        eprintln!("{figures}");
        for (name, arguments) in rivals(options, &figures) {
            theirs.entry(name).or_default().push(run_peer(folder, name, &arguments).inspect(|run| eprintln!("{run}"))?);
        }
        ours.push(figures);
    }
    let held = ours.iter().filter(|run| run["holds_tick"] == true).count();
    let ours = merge(median(ours), json!({ "runs": ROUNDS, "runs_that_held": held }));
    Ok(theirs.into_iter().fold(ours, |ours, (name, runs)| {
        let (peer, key) = (median(runs), |suffix| format!("{}_{suffix}", name.replace('-', "_")));
        let ratio = |figure: &str| number(&ours[figure]) / number(&peer[figure]);
        let beside = json!({ key("cpu"): peer[CPU], key("cpu_ratio"): ratio(CPU), key("bytes"): peer[BYTES], key("bytes_ratio"): ratio(BYTES) });
        merge(ours, beside)
    }))
}
