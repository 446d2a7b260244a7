//! `worldtool render`: a map from above, as a PNG.

mod canvas;
mod ground;

use crate::source::{Source, SourceOptions};
use crate::world::WorldOptions;
use crate::{Place, numbers, place};
use anyhow::{Context, Result, ensure};
use canvas::Canvas;
use glam::{Vec2, Vec3Swizzles};
use gridrealm_spatial::coords::MAX_COORDINATE;
use gridrealm_spatial::{GridCoord, Rect, Search};
use std::path::PathBuf;

const PATH: [u8; 4] = [230, 30, 60, 255];
const SPAWNS: [(&str, [u8; 4]); 2] = [("creature", [255, 140, 0, 255]), ("gameobject", [170, 60, 220, 255])];

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    source: SourceOptions,
    #[arg(short, long, value_name = "FILE", default_value = "map.png", help_heading = None)]
    out: PathBuf,
    /// The part to draw, in the server's coordinates [default: all]
    #[arg(long, value_name = "X1,Y1,X2,Y2", value_parser = numbers::<4>, allow_hyphen_values = true, help_heading = None)]
    area: Option<[f32; 4]>,
    /// The longer side, in pixels
    #[arg(long, default_value_t = 1600, value_parser = clap::value_parser!(u32).range(16..=16_384), help_heading = None)]
    size: u32,
    /// Leave out all that is higher, to show one storey [default: everything; on vector layers, the lowest]
    #[arg(long, value_name = "Z", allow_negative_numbers = true, help_heading = None)]
    below: Option<f32>,
    /// Draw the way from here
    #[arg(long, value_name = "X,Y[,Z]", value_parser = place, allow_hyphen_values = true, requires = "to", help_heading = None)]
    from: Option<Place>,
    /// To here
    #[arg(long, value_name = "X,Y[,Z]", value_parser = place, allow_hyphen_values = true, requires = "from", help_heading = None)]
    to: Option<Place>,
    /// Mark the creatures and objects that the world database has for --map
    #[arg(long, requires = "map", help_heading = None)]
    spawns: bool,
    #[command(flatten)]
    world: WorldOptions,
}

pub fn run(options: &Options) -> Result<()> {
    ensure!(
        options.out.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")),
        "the picture is a PNG, so --out must end in .png"
    );
    let mut source = Source::open(&options.source, true)?;
    let chosen = options.area.map(|[x1, y1, x2, y2]| Rect::of([Vec2::new(x1, y1), Vec2::new(x2, y2)]));
    let grids = chosen.map_or_else(|| source.grids(), |area| Ok(GridCoord::covering(area).collect()))?;
    let ends = options.from.into_iter().chain(options.to).map(|(spot, _)| GridCoord::of(spot));
    source.load(grids.into_iter().chain(ends))?;
    let (ground, below) =
        (&source.ground, options.below.unwrap_or(source.ground.terrain().map_or(0.0, |_| MAX_COORDINATE)));
    let area = chosen.unwrap_or_else(|| ground::extent(ground));
    ensure!((area.max - area.min).min_element() > 0.0 && below.is_finite(), "there is nothing to draw in that area");

    let mut canvas = Canvas::new(area, options.size, ground.terrain().is_some())?;
    ground::draw(ground, below, &mut canvas);
    if let (true, Some(map)) = (options.spawns, options.source.map) {
        for (table, colour) in SPAWNS {
            let query = format!("SELECT 1.0 * position_x, 1.0 * position_y FROM {table} WHERE map = ?");
            let query = sqlx::query_as(sqlx::AssertSqlSafe(query)).bind(i64::from(map));
            let spots: Vec<(f64, f64)> = options.world.with_database(async |it| Ok(query.fetch_all(it).await?))?;
            spots.into_iter().for_each(|(x, y)| canvas.dot(Vec2::new(x as f32, y as f32), colour));
        }
    }
    if let Some((from, to)) = options.from.zip(options.to) {
        let land = |(spot, z): Place| {
            ground.land(spot, z).with_context(|| format!("one cannot stand at {}, {}", spot.x, spot.y))
        };
        let path = ground.path(land(from)?, land(to)?, Search::THOROUGH);
        canvas.line(path.points.iter().map(|point| point.xy()), 2.5, PATH);
        [from.0, to.0].into_iter().for_each(|spot| canvas.dot(spot, PATH));
        println!("The path is {:?}, and {:.1} long.", path.outcome, ground.length(&path));
    }
    canvas.save(&options.out)?;
    println!(
        "Drew x {:.0} to {:.0}, y {:.0} to {:.0} in {}.",
        area.min.x,
        area.max.x,
        area.min.y,
        area.max.y,
        options.out.display()
    );
    Ok(())
}
