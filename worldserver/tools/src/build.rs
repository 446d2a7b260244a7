//! `worldtool build`.

use crate::numbers;
use crate::world::WorldOptions;
use anyhow::Result;
use gridrealm_builder::{Agent, UpAxis};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;
use std::time::Instant;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Up {
    Y,
    Z,
}

fn defaults() -> gridrealm_builder::Options {
    gridrealm_builder::Options::default()
}

#[derive(clap::Args)]
#[command(next_help_heading = "How sources are read")]
pub struct BuildOptions {
    /// A scene's up axis
    #[arg(long, value_name = "AXIS", default_value = "y", ignore_case = true)]
    up: Up,
    /// Yards for each unit of a scene, or for each tile of vector layers
    #[arg(long, value_name = "YARDS", default_value_t = defaults().scale)]
    scale: f32,
    /// From one pixel of a height map to the next
    #[arg(long, value_name = "YARDS", default_value_t = defaults().pixel_size)]
    pixel_size: f32,
    /// The heights of a height map's black and white [default: 0,256]
    #[arg(long, value_name = "LOW,HIGH", value_parser = numbers::<2>, allow_hyphen_values = true)]
    heights: Option<[f32; 2]>,
    /// Water covers all that is lower
    #[arg(long, value_name = "Z", allow_negative_numbers = true)]
    sea_level: Option<f32>,
    /// The navmesh is for a body this tall
    #[arg(long, value_name = "YARDS", default_value_t = Agent::DEFAULT.height)]
    agent_height: f32,
    /// And it keeps this far from walls
    #[arg(long, value_name = "YARDS", default_value_t = Agent::DEFAULT.radius)]
    agent_radius: f32,
    /// The highest step that it takes
    #[arg(long, value_name = "YARDS", default_value_t = Agent::DEFAULT.climb)]
    agent_climb: f32,
    /// The steepest slope that it climbs
    #[arg(long, value_name = "DEGREES", default_value_t = Agent::DEFAULT.slope)]
    agent_slope: f32,
    /// Make vector layers of a Tiled map even if it has a Collision layer
    #[arg(long)]
    vectors: bool,
}

impl BuildOptions {
    pub fn to_options(&self) -> gridrealm_builder::Options {
        let Self { scale, pixel_size, sea_level, vectors, .. } = *self;
        let agent = Agent {
            height: self.agent_height,
            radius: self.agent_radius,
            climb: self.agent_climb,
            slope: self.agent_slope,
        };
        let up = if let Up::Y = self.up { UpAxis::Y } else { UpAxis::Z };
        let heights = self.heights.map_or(defaults().heights, Into::into);
        gridrealm_builder::Options { up, scale, agent: Some(agent), pixel_size, heights, sea_level, vectors }
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// Scenes (.gltf, .glb, .obj) with or without a height map (.png), or one Tiled map (.tmx)
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    /// The number of the map to make
    #[arg(long, value_name = "ID", required_unless_present = "display")]
    map: Option<u32>,
    /// Make instead the model of the game objects that have this displayId
    #[arg(long, value_name = "ID", conflicts_with = "map")]
    display: Option<u32>,
    /// The data folder to write to [default: the worldserver's DataDir]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    world: WorldOptions,
    #[command(flatten)]
    build: BuildOptions,
}

pub fn run(Options { sources, map, display, out, world, build }: &Options) -> Result<()> {
    let (started, options) = (Instant::now(), build.to_options());
    let out = out.clone().map_or_else(|| world.conf().map(|conf| conf.data_dir()), Ok)?;
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{bar:40} {percent}%, {eta} to go")?);
    let tenths = std::sync::atomic::AtomicU64::new(0);
    let progress = |done, total| {
        bar.set_length(total);
        bar.set_position(done);
        // A log shows no bar.
        let tenth = 10 * done / total;
        if bar.is_hidden()
            && started.elapsed().as_secs() > 1
            && tenths.fetch_max(tenth, std::sync::atomic::Ordering::Relaxed) < tenth
        {
            eprintln!("{}%", 10 * tenth);
        }
    };
    let (what, report) = match (*map, *display) {
        (_, Some(id)) => (format!("display {id}"), gridrealm_builder::build_object(sources, &out, id, &options)),
        (id, None) => {
            let id = id.unwrap_or_default();
            (format!("map {id}"), gridrealm_builder::build_map(sources, &out, id, &options, &progress))
        }
    };
    bar.finish_and_clear();
    let report = report?;
    report.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    println!("Built {what} in {} ({}) in {:.1?}.", out.display(), report.summary, started.elapsed());
    println!("Files written: {}, unchanged: {}", report.files_written, report.files_kept);
    Ok(())
}
