//! `worldtool query`: answers from the server's own code, in the source's own coordinates.

mod input;

use crate::source::{Source, SourceOptions};
use anyhow::{Result, ensure};
use glam::{Vec3, Vec3Swizzles};
use gridrealm_spatial::coords::{GRID_SIZE, MAX_COORDINATE};
use gridrealm_spatial::terrain::Blockers;
use gridrealm_spatial::{GridCoord, Rect, Search, Surface};
use std::hint::black_box;
use std::io::{BufWriter, ErrorKind, Write};
use std::time::{Duration, Instant};

const BENCH_TIME: Duration = Duration::from_secs(1);
/// Ground this little above a point, in yards, is still "at" it.
const LEEWAY: f32 = 0.05;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Question {
    /// The ground at or under one point, or `-`
    Height,
    /// 1 if nothing is between two points, else 0
    Los,
    /// The distance from one point to the first thing on the way to another, or `-`
    Hit,
    /// The length of the way between two points, or -1
    Path,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Ignore {
    /// As TrinityCore does
    Terrain,
    /// Terrain, and TrinityCore's trees and crates too
    Props,
}

#[derive(clap::Args)]
pub struct Options {
    question: Question,
    #[command(flatten)]
    source: SourceOptions,
    /// What `los` sees through
    #[arg(long, value_name = "WHAT")]
    ignore: Option<Ignore>,
    /// Also time the queries, and print {"ns_per_query": ...} on standard error
    #[arg(long)]
    bench: bool,
}

/// In the world's coordinates. A `height` query has the same point twice, and a z of NaN if it gave none.
fn read_queries(source: &Source, question: Question) -> Result<Vec<(Vec3, Vec3)>> {
    let is_flat = matches!(source.ground.surface, Surface::Tiles(_));
    let names: &[_] = match (question, is_flat) {
        (Question::Height, true) => &["x", "y"],
        (Question::Height, false) => &["x", "y", "z"],
        (_, true) => &["x1", "y1", "x2", "y2"],
        (_, false) => &["x1", "y1", "z1", "x2", "y2", "z2"],
    };
    let least = if question == Question::Height && source.to_world.is_none() { 2 } else { names.len() };
    let point = |numbers: &[f32]| match source.to_world {
        _ if is_flat => Vec3::new(numbers[0], numbers[1], 0.0),
        Some(to_world) => to_world.transform_point3(Vec3::from_slice(numbers)),
        None => Vec3::from_slice(numbers),
    };
    let second = if question == Question::Height { 0 } else { names.len() / 2 };
    Ok(input::read(names, least..=names.len())?.iter().map(|row| (point(row), point(&row[second..]))).collect())
}

pub fn run(options: &Options) -> Result<()> {
    let (question, needs_nav) = (options.question, options.question == Question::Path);
    ensure!(options.ignore.is_none() || question == Question::Los, "--ignore is for `query los`");
    let mut source = Source::open(&options.source, needs_nav)?;
    let queries = read_queries(&source, question)?;
    // A way may lead through grids that the straight line does not touch.
    let margin = if needs_nav { 2.0 * GRID_SIZE as f32 } else { 0.0 };
    source.load(
        queries.iter().flat_map(|(from, to)| GridCoord::covering(Rect::of([from.xy(), to.xy()]).grown(margin))),
    )?;

    let (ground, scale) = (&source.ground, source.to_world.map_or(1.0, |it| it.matrix3.x_axis.length()));
    let number =
        |none: &'static str| move |yards: Option<f32>| yards.map_or(none.into(), |it| format!("{:.3}", it / scale));
    let blockers = options
        .ignore
        .map_or(Blockers::All, |it| if let Ignore::Terrain = it { Blockers::Models } else { Blockers::Buildings });
    let queries = Queries { all: &queries, bench: options.bench };
    match question {
        Question::Height => queries.answer(number("-"), |point, _| match point.z.is_nan() {
            true => ground.lowest_floor(point.xy()),
            false => ground.floor(point.with_z((point.z + LEEWAY).min(MAX_COORDINATE))),
        }),
        Question::Los => queries.answer(|it| u8::from(it).to_string(), |from, to| ground.sees_past(from, to, blockers)),
        Question::Hit => {
            queries.answer(number("-"), |from, to| ground.first_hit(from, to, blockers).map(|hit| hit.distance(from)))
        }
        Question::Path => queries.answer(number("-1"), |from, to| {
            Some(ground.path(from, to, Search::THOROUGH))
                .filter(|path| path.is_complete())
                .map(|path| ground.length(&path))
        }),
    }
}

struct Queries<'a> {
    all: &'a [(Vec3, Vec3)],
    bench: bool,
}

impl Queries<'_> {
    fn answer<T>(&self, show: impl Fn(T) -> String, answer: impl Fn(Vec3, Vec3) -> T) -> Result<()> {
        let mut out = BufWriter::new(std::io::stdout().lock());
        let printed = self.all.iter().try_for_each(|&(from, to)| writeln!(out, "{}", show(answer(from, to))));
        match printed.and_then(|()| out.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
            other => other?,
        }
        if self.bench {
            ensure!(!self.all.is_empty(), "there are no queries to time");
            let (started, mut count, rounds) = (Instant::now(), 0, 500usize.div_ceil(self.all.len()));
            while started.elapsed() < BENCH_TIME {
                (0..rounds).flat_map(|_| black_box(self.all)).for_each(|&(from, to)| _ = black_box(answer(from, to)));
                count += rounds * self.all.len();
            }
            eprintln!("{{\"ns_per_query\": {:.1}}}", started.elapsed().as_nanos() as f64 / count as f64);
        }
        Ok(())
    }
}
