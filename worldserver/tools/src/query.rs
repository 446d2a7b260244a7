//! `worldtool query`.

use crate::source::open_ground;
use anyhow::{Result, bail, ensure};
use glam::Vec2;
use gridrealm_spatial::Ground;
use std::hint::black_box;
use std::io::{BufWriter, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const MAX_INPUT_BYTES: u64 = 1 << 30;
const BENCH_TIME: Duration = Duration::from_millis(500);
/// Ground this little above a point, in yards, is still "at" it.
const LEEWAY: f32 = 0.05;

#[derive(clap::Args)]
pub struct Options {
    /// A data folder, a terrain file or a Mir 2 map
    source: PathBuf,
    /// Which map of a data folder
    #[arg(long, value_name = "ID")]
    map: Option<u32>,
    /// Also time the queries, and print {"ns_per_query": ...} on standard error
    #[arg(long)]
    bench: bool,
}

struct Point {
    line: usize,
    spot: Vec2,
    /// Kept as typed until the source is known, since on tiles it is a column to ignore.
    third: Option<Result<f32, String>>,
}

pub fn height(options: &Options) -> Result<()> {
    let points = parse(&read_input()?)?;
    let ground = open_ground(&options.source, options.map, points.iter().map(|point| point.spot))?;
    let query = |point: Point| match (&ground, point.third) {
        (Ground::Tiles(_), _) | (_, None) => Ok((point.spot, f32::INFINITY)),
        (_, Some(Ok(z))) => Ok((point.spot, z)),
        (_, Some(Err(text))) => bail!("line {}: z is {text:?}, which is not a number", point.line),
    };
    let queries = points.into_iter().map(query).collect::<Result<Vec<_>>>()?;
    let answer = |&(spot, z): &(Vec2, f32)| ground.height(spot).filter(|&height| height <= z + LEEWAY);

    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut print = |height| if let Some(height) = height { writeln!(out, "{height:.3}") } else { writeln!(out, "-") };
    match queries.iter().map(answer).try_for_each(&mut print).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
        other => other?,
    }
    if options.bench {
        ensure!(!queries.is_empty(), "there are no queries to time");
        let (started, mut count, batch) = (Instant::now(), 0, queries.len().next_multiple_of(10_000));
        while started.elapsed() < BENCH_TIME {
            queries.iter().cycle().take(batch).for_each(|query| _ = black_box(answer(black_box(query))));
            count += batch;
        }
        eprintln!("{{\"ns_per_query\": {:.1}}}", started.elapsed().as_nanos() as f64 / count as f64);
    }
    Ok(())
}

fn read_input() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_INPUT_BYTES, "the input is over the limit of 1 GB");
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    ensure!(!text.contains('\0'), "the input is not UTF-8 text; save it as UTF-8");
    Ok(text.into_owned())
}

/// Tabs are the rule, but a spreadsheet or a person may have used semicolons, commas or spaces.
fn columns(line: &str) -> Vec<&str> {
    let is_spaced = line.trim().contains(' ') && !line.contains(", ");
    let separator = ['\t', ';'].into_iter().find(|&it| line.contains(it));
    match separator.or((line.contains(',') && !is_spaced).then_some(',')) {
        Some(separator) => line.split(separator).map(|column| column.trim().trim_matches('"')).collect(),
        None => line.split_whitespace().collect(),
    }
}

/// Columns are taken by position, so a header that puts them elsewhere would give wrong answers.
fn check_header(line: usize, columns: &[&str]) -> Result<()> {
    for (expected, axis) in ["x", "y", "z"].into_iter().enumerate() {
        let found = columns.iter().position(|column| column.eq_ignore_ascii_case(axis));
        ensure!(
            found.is_none_or(|found| found == expected),
            "line {line}: the columns must start with x, y and z, in that order"
        );
    }
    Ok(())
}

fn parse(text: &str) -> Result<Vec<Point>> {
    let number = |text: &str| text.parse().ok().filter(|it: &f32| it.is_finite()).ok_or_else(|| text.to_owned());
    let mut points = Vec::new();
    for (line, content) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let columns = columns(content);
        if columns.iter().all(|column| column.is_empty()) {
            continue;
        }
        let is_numeric = |text: &&str| text.trim_start_matches(['-', '+', '−', '.']).starts_with(char::is_numeric);
        if points.is_empty() && !columns.iter().take(2).any(is_numeric) {
            check_header(line, &columns)?;
            continue;
        }
        let third = columns.get(2).filter(|text| !text.is_empty()).map(|text| number(text));
        match (number(columns[0]), number(columns.get(1).unwrap_or(&""))) {
            (Ok(x), Ok(y)) => points.push(Point { line, spot: Vec2::new(x, y), third }),
            (Err(text), _) | (_, Err(text)) => {
                bail!(
                    "line {line}: {text:?} is not a number such as -12.5; a line starts with x, y and z, with tabs between"
                )
            }
        }
    }
    Ok(points)
}
