//! `range`: the cells against the quadtree. Everyone walks, as in `core`, and has a range query made once a second.

use crate::Options;
use crate::core::{Rig, Totals, cpu_time};
use crate::walking::spread_side;
use anyhow::Result;
use gridrealm_game::RangeIndex;
use serde_json::{Map, Value, json};
use std::time::Duration;

/// In yards: a blow, a spell's area, and the distance at which a creature notices.
const RADII: [f32; 3] = [5.0, 10.0, 30.0];
const ROUNDS: usize = 3;

/// Microseconds per player-second: for the ticks, which keep the index, and for the queries.
fn measure(options: &Options, side: f32, index: RangeIndex) -> Result<[f64; 2]> {
    let (mut rig, mut totals, mut queries) =
        (Rig::warmed_up(options.count(), side, index)?, Totals::default(), Duration::ZERO);
    for number in 0..options.seconds * 20 {
        rig.tick(number, &mut totals)?;
        let spots: Vec<_> = rig.spots().skip(number as usize % 20).step_by(20).collect();
        let started = cpu_time();
        for (&spot, radius) in spots.iter().zip(RADII.into_iter().cycle()) {
            anyhow::ensure!(rig.map.entities_near(spot, radius).count() > 0, "a player did not find itself");
        }
        queries += cpu_time() - started;
    }
    Ok([totals.cpu, queries].map(|cpu| cpu.as_secs_f64() * 1e6 / options.count() as f64 / options.seconds as f64))
}

pub fn run(options: &Options) -> Result<Value> {
    let mut figures = Map::new();
    for (layout, side) in [("sparse", spread_side(options.count())), ("crowded", 60.0)] {
        let mut runs = [("cells", RangeIndex::Cells, Vec::new()), ("quadtree", RangeIndex::Quadtree, Vec::new())];
        for _ in 0..ROUNDS {
            runs.iter_mut()
                .try_for_each(|(_, index, runs)| measure(options, side, *index).map(|run| runs.push(run)))?;
        }
        for (name, _, mut runs) in runs {
            runs.sort_by(|a, b| (a[0] + a[1]).total_cmp(&(b[0] + b[1])));
            figures.insert(format!("{layout}_{name}_tick_us"), json!(runs[ROUNDS / 2][0]));
            figures.insert(format!("{layout}_{name}_query_us"), json!(runs[ROUNDS / 2][1]));
        }
    }
    Ok(figures.into())
}
