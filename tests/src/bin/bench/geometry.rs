//! `geometry`: sight and paths through `worldtool query --bench`, turn about with Embree, Detour and a plain A*.

use crate::boulders::{self, SIDE, floor, random_spot};
use crate::{Options, number};
use anyhow::{Context, Result, ensure};
use glam::IVec2;
use gridrealm_tests::{Site, binary, scenes};
use serde_json::{Map, Value, json};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 3;

struct Bench<'a> {
    site: Site,
    peers: Option<&'a Path>,
    figures: Map<String, Value>,
}

/// The answers, and the nanoseconds that each took.
type Timed = (Vec<f64>, f64);

fn median(mut runs: Vec<Timed>) -> Timed {
    runs.sort_by(|a, b| a.1.total_cmp(&b.1));
    runs.swap_remove(runs.len() / 2)
}

impl Bench<'_> {
    fn time(&self, command: &mut Command, queries: &str) -> Result<Timed> {
        let output = command.stdin(std::fs::File::open(self.site.put("queries", queries.as_bytes()))?).output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{command:?} failed: {errors}");
        let timing: Value = serde_json::from_str(errors.lines().last().context("it printed no time")?)?;
        Ok((
            str::from_utf8(&output.stdout)?.lines().map(str::parse).collect::<Result<_, _>>()?,
            number(&timing["ns_per_query"]),
        ))
    }

    fn ours(&self, question: &str, source: &Path, more: &[&str], queries: &str) -> Result<Timed> {
        let source = std::path::absolute(source)?;
        self.time(
            binary("worldtool", self.site.path()).args(["query", question, "--bench"]).arg(source).args(more),
            queries,
        )
    }

    fn peer(&self, question: &str, mesh: &Path, queries: &str) -> Result<Option<Timed>> {
        let run = |peers: &Path| {
            self.time(Command::new("bash").arg(peers.join("geometry/run")).arg(question).arg(mesh), queries)
        };
        self.peers.map(run).transpose()
    }

    fn compare(&mut self, name: &str, round: impl Fn(&Self) -> Result<(Timed, Option<Timed>)>) -> Result<()> {
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..ROUNDS).map(|_| round(self)).collect::<Result<_>>()?;
        let (answers, nanos) = median(ours);
        self.figures.insert(format!("{name}_ns"), json!(nanos));
        if let Some((expected, peer_nanos)) = theirs.into_iter().collect::<Option<_>>().map(median) {
            let (ours, theirs) = answers
                .iter()
                .zip(&expected)
                .filter(|it| it.0.min(*it.1) >= 0.0)
                .fold((0.0, 0.0), |sums, it| (sums.0 + it.0, sums.1 + it.1));
            self.figures.insert(format!("{name}_peer_ns"), json!(peer_nanos));
            self.figures.insert(format!("{name}_ratio"), json!(nanos / peer_nanos));
            self.figures.insert(format!("{name}_sum_ratio"), json!(ours / theirs));
        }
        Ok(())
    }

    fn mesh(&mut self, name: &str, question: &str, mesh: &Path, queries: &str) -> Result<()> {
        self.compare(&format!("{name}_{question}"), |it| {
            Ok((it.ours(question, mesh, &[], queries)?, it.peer(question, mesh, queries)?))
        })
    }

    fn corpus(&mut self, corpus: &Path) -> Result<()> {
        let read = |file: &str| std::fs::read_to_string(corpus.join(file)).with_context(|| file.to_owned());
        for (name, question) in ["dungeon", "nav_test"].into_iter().flat_map(|name| [(name, "los"), (name, "path")]) {
            self.mesh(
                name,
                question,
                &corpus.join(format!("meshes/{name}.obj")),
                &read(&format!("meshes/{name}.{question}.tsv"))?,
            )?;
        }
        for name in ["den312d", "brc202d", "AR0011SR"] {
            let (file, problems) = (format!("movingai/{name}.map"), read(&format!("movingai/{name}.map.scen"))?);
            let ends = |line: &str| {
                line.split_whitespace().skip(4).take(4).flat_map(str::parse).collect::<Vec<i32>>().try_into().ok()
            };
            let (problems, map): (Vec<[i32; 4]>, _) = (problems.lines().filter_map(ends).collect(), read(&file)?);
            let queries: String = problems.iter().map(|[a, b, c, d]| format!("{a}\t{b}\t{c}\t{d}\n")).collect();
            self.compare(&format!("{name}_path"), |it| {
                Ok((it.ours("path", &corpus.join(&file), &[], &queries)?, Some(plain_a_star(&map, &problems))))
            })?;
        }
        for (question, file) in [("los", "vmaps"), ("path", "current/mmaps")] {
            let rows = read(&format!("trinitycore/{file}/expected.tsv"))?;
            let queries: String =
                rows.lines().filter_map(|row| Some(row.strip_prefix("529\t")?.to_owned() + "\n")).collect();
            self.compare(&format!("map_529_{question}"), |it| {
                Ok((it.ours(question, &corpus.join("trinitycore/current"), &["--map", "529"], &queries)?, None))
            })?;
        }
        Ok(())
    }

    fn generated(&mut self, triangles: usize) -> Result<()> {
        let rng = &mut fastrand::Rng::with_seed(3);
        let mesh = boulders::write_scene(&self.site, triangles);
        let started = Instant::now();
        boulders::build(&self.site)?;
        self.figures.insert("scene_build_s".into(), json!(started.elapsed().as_secs_f64()));
        let mut pairs = |count: usize, reach: f32, lift: f32| {
            let pair = |_| {
                let from = random_spot(rng, SIDE - 2.0 * reach);
                let [a, b] =
                    [from, from + random_spot(rng, 2.0 * reach)].map(|it| scenes::y_up(it.extend(floor(it) + lift)));
                format!("{}\t{}\t{}\t{}\t{}\t{}\n", a.x, a.y, a.z, b.x, b.y, b.z)
            };
            (0..count).map(pair).collect::<Vec<_>>()
        };
        self.mesh("scene", "los", &mesh, &pairs(50_000, 30.0, 2.0).concat())?;
        // A pair that is not on the peer's mesh would cost it nothing.
        let candidates = pairs(3000, 60.0, 0.0);
        let (lengths, _) = self
            .peer("path", &mesh, &candidates.concat())?
            .map_or_else(|| self.ours("path", &mesh, &[], &candidates.concat()), Ok)?;
        let connected: String =
            candidates.into_iter().zip(lengths).filter(|(_, length)| *length >= 0.0).map(|it| it.0).collect();
        self.mesh("scene", "path", &mesh, &connected)
    }
}

/// The `pathfinding` crate's, with whole-number costs and the octile estimate.
fn plain_a_star(map: &str, problems: &[[i32; 4]]) -> Timed {
    const STEP: u32 = 100_000;
    let rows: Vec<_> = map.lines().skip(4).map(str::as_bytes).collect();
    let is_open = |at: IVec2| rows.get(at.y as usize).and_then(|row| row.get(at.x as usize)) == Some(&b'.');
    let cost = |gap: IVec2| gap.abs().max_element() as u32 * STEP + gap.abs().min_element() as u32 * 41_421;
    let steps = |&at: &IVec2| {
        let steps = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)].into_iter().map(IVec2::from);
        let allowed =
            steps.filter(move |&it| is_open(at + it) && is_open(at + it.with_x(0)) && is_open(at + it.with_y(0)));
        allowed.map(move |step| (at + step, cost(step)))
    };
    let solve = |&[a, b, c, d]: &[i32; 4]| {
        let goal = IVec2::new(c, d);
        let found =
            pathfinding::directed::astar::astar(&IVec2::new(a, b), steps, |&at| cost(goal - at), |&at| at == goal);
        found.map_or(-1.0, |(_, cost)| f64::from(cost) / f64::from(STEP))
    };
    let started = Instant::now();
    (problems.iter().map(solve).collect(), started.elapsed().as_nanos() as f64 / problems.len() as f64)
}

pub fn run(options: &Options) -> Result<Value> {
    let mut bench = Bench { site: Site::default(), peers: options.peers.as_deref(), figures: Map::new() };
    options.corpus.iter().try_for_each(|corpus| bench.corpus(corpus))?;
    bench.generated(options.count())?;
    Ok(bench.figures.into())
}
