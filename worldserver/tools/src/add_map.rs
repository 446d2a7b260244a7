//! `worldtool add-map`: the rows that make a worldserver serve a map file.

use crate::source::open_ground;
use anyhow::{Result, ensure};
use glam::Vec2;
use gridrealm_shared::conf::{Conf, Server};
use gridrealm_shared::database::{Database, Kind};
use gridrealm_spatial::terrain::TerrainFolder;
use gridrealm_spatial::{Ground, find_ignoring_case};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// The map's number. Terrain is found by it, as DataDir/maps/IDXXYY.map
    id: u32,
    name: String,
    /// A Mir 2 map to use instead of terrain, relative to DataDir
    #[arg(long, value_name = "FILE")]
    tiles: Option<String>,
    /// Make new characters start here
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    start: Option<Vec2>,
    /// Scatter them up to this many yards from the start on each axis
    #[arg(long, default_value_t = 0.0, requires = "start", value_name = "YARDS")]
    spread: f32,
    /// The worldserver's conf file, for DataDir and WorldDatabaseInfo [default: worldserver.conf if there is one]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
}

fn point(text: &str) -> Result<Vec2, &'static str> {
    let parse = |(x, y): (&str, &str)| Some(Vec2::new(x.trim().parse().ok()?, y.trim().parse().ok()?));
    text.split_once(',').and_then(parse).ok_or("expected two numbers, such as 176,326")
}

pub fn run(options: &Options) -> Result<()> {
    ensure!((0.0..=10_000.0).contains(&options.spread), "--spread is from 0 to 10000");
    let conf = Conf::load(Server::World, options.config.as_deref())?;
    let data_dir = PathBuf::from(".").join(conf.text("DataDir"));
    let source = find_ignoring_case(&data_dir, options.tiles.as_deref().unwrap_or_default());
    ensure!(source.exists(), "{} does not exist; map files are found under DataDir", source.display());
    let ground = open_ground(&source, Some(options.id), options.start.into_iter())?;
    ensure!(matches!(ground, Ground::Tiles(_)) == options.tiles.is_some(), "{} is not a Mir 2 map", source.display());
    if options.tiles.is_none() {
        let folder = TerrainFolder::open(&source, options.id)?;
        folder.grids()?.try_for_each(|grid| folder.load(grid).map(drop))?;
    }
    if let Some(start) = options.start {
        ensure!(ground.height(start).is_some(), "one cannot stand at {}, {} on that map", start.x, start.y);
    }
    let database = Database::from_conf(Kind::World, &conf)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(store(&database, options))?;
    println!("Map {} ({}) is in the world database. Restart the worldserver to serve it.", options.id, options.name);
    Ok(())
}

async fn store(database: &Database, options: &Options) -> Result<()> {
    let (database, id) = (database.open().await?, i64::from(options.id));
    let mut transaction = database.begin().await?;
    let map =
        sqlx::query("REPLACE INTO map (id, name, ground, source) VALUES (?, ?, ?, ?)").bind(id).bind(&options.name);
    let map = map
        .bind(if options.tiles.is_some() { "tiles" } else { "terrain" })
        .bind(options.tiles.clone().unwrap_or_default());
    map.execute(&mut *transaction).await?;
    if let Some(start) = options.start {
        let insert = sqlx::query(
            "INSERT INTO start_point (id, map, position_x, position_y, spread, priority) \
             SELECT COALESCE(MAX(id), 0) + 1, ?, ?, ?, ?, COALESCE(MAX(priority), 0) + 1 FROM start_point",
        );
        let reals = [start.x, start.y, options.spread].map(f64::from);
        insert.bind(id).bind(reals[0]).bind(reals[1]).bind(reals[2]).execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    database.close().await;
    Ok(())
}
