//! `make bench`: one workload on the release binaries. `docs/performance.md` gives the method.

mod boulders;
mod core;
mod faults;
mod fighting;
mod geometry;
mod idle;
mod login;
mod peers;
mod range;
mod walking;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use gridrealm_tests::Site;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Workload {
    Spread,
    City,
    Crowd,
    Tiles,
    Solid,
    Realm,
    Siege,
    Instances,
    Core,
    Idle,
    Login,
    SlowStorage,
    Burst,
    Geometry,
    Range,
}

impl Workload {
    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}

/// Runs one workload on loopback in a temporary folder. The last line is JSON.
#[derive(Parser)]
struct Options {
    workload: Workload,
    /// Players; for idle, spawns; for instances, dungeons; for geometry, triangles
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=110))]
    seconds: u64,
    /// A worldserver setting
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// A folder of peers to run turn about with ours, three times each
    #[arg(long, value_name = "DIR")]
    peers: Option<PathBuf>,
    /// For geometry: a folder of real files, as for `make test-corpus`
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
}

impl Options {
    fn count(&self) -> usize {
        let usual = match self.workload {
            Workload::Spread | Workload::SlowStorage => 700,
            Workload::City | Workload::Instances => 500,
            Workload::Realm => 3000,
            Workload::Crowd | Workload::Solid | Workload::Siege | Workload::Core => 1000,
            Workload::Tiles | Workload::Login | Workload::Burst | Workload::Range => 2000,
            Workload::Geometry => 1_000_000,
            Workload::Idle => 150_000,
        };
        self.count.unwrap_or(usual) as usize
    }

    fn configure(&self, site: Site) -> Site {
        self.set.iter().fold(site, |site, setting| {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            site.world(key, value)
        })
    }

    fn measure(&self) -> Result<Value> {
        let figures = match self.workload {
            Workload::Core => core::run(self),
            Workload::Realm => fighting::realm(self),
            Workload::Siege => fighting::siege(self),
            Workload::Instances => fighting::instances(self),
            Workload::Idle => idle::run(self),
            Workload::Login => login::run(self),
            Workload::SlowStorage => faults::slow_storage(self),
            Workload::Burst => faults::burst(self),
            Workload::Geometry => geometry::run(self),
            Workload::Range => range::run(self),
            _ => walking::run(self),
        };
        Ok(merge(json!({ "workload": self.workload.name() }), figures?))
    }
}

fn merge(mut figures: Value, more: Value) -> Value {
    if let (Some(figures), Value::Object(more)) = (figures.as_object_mut(), more) {
        figures.extend(more);
    }
    figures
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

fn main() -> Result<()> {
    let options = Options::parse();
    // These two take their own turns.
    let peers = options.peers.as_ref().filter(|_| !matches!(options.workload, Workload::Geometry | Workload::Range));
    let mut figures = peers.map_or_else(|| options.measure(), |folder| peers::compare(&options, folder))?;
    for (name, value) in figures.as_object_mut().into_iter().flatten() {
        if value.is_f64() {
            *value = json!((number(value) * 1e3).round() / 1e3);
        }
        println!("{name:<32}{value}");
    }
    println!("{figures}");
    Ok(())
}
