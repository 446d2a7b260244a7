//! `worldtool add-map`: the rows that make a worldserver serve a map.

use crate::world::WorldOptions;
use crate::{Place, place};
use anyhow::{Result, ensure};
use gridrealm_shared::database::Pool;
use gridrealm_spatial::{DataDir, GridCoord};

#[derive(clap::Args)]
pub struct Options {
    /// The map's number, by which its built or TrinityCore files are found under DataDir
    id: u32,
    name: String,
    /// A Mir 2 map to use instead, relative to DataDir
    #[arg(long, value_name = "FILE")]
    tiles: Option<String>,
    /// Make new characters start here. Without Z, on the lowest floor
    #[arg(long, value_name = "X,Y[,Z]", value_parser = place, allow_hyphen_values = true)]
    start: Option<Place>,
    /// Scatter them up to this many yards from the start on each axis
    #[arg(long, default_value_t = 0.0, requires = "start", value_name = "YARDS")]
    spread: f32,
    #[command(flatten)]
    world: WorldOptions,
}

pub fn run(options: &Options) -> Result<()> {
    ensure!((0.0..=10_000.0).contains(&options.spread), "--spread is from 0 to 10000");
    let data = DataDir::at(options.world.conf()?.data_dir());
    let files = options.tiles.as_ref().map_or_else(|| data.open_map(options.id), |file| data.open_tiles(file))?;
    // Each is kept until the next has loaded, so that the models that they share are read once.
    files.grids()?.into_iter().try_fold(None, |_, grid| files.load([grid]).map(Some))?;
    if let Some((spot, z)) = options.start {
        let ground = files.load([GridCoord::of(spot)])?;
        ensure!(ground.land(spot, z).is_some(), "one cannot stand at {}, {} on that map", spot.x, spot.y);
    }
    options.world.with_database(async |database| store(database, options).await)?;
    println!(
        "Map {} ({}) is in the world database. Reload or restart the worldserver to serve it.",
        options.id, options.name
    );
    Ok(())
}

async fn store(database: &Pool, options: &Options) -> Result<()> {
    let (mut transaction, id) = (database.begin().await?, i64::from(options.id));
    let source = options.tiles.clone().unwrap_or_default();
    let update = sqlx::query("UPDATE map SET name = ?, source = ? WHERE id = ?");
    if update.bind(&options.name).bind(&source).bind(id).execute(&mut *transaction).await?.rows_affected() == 0 {
        let insert = sqlx::query("INSERT INTO map (name, source, id) VALUES (?, ?, ?)");
        insert.bind(&options.name).bind(&source).bind(id).execute(&mut *transaction).await?;
    }
    if let Some((spot, z)) = options.start {
        let insert = sqlx::query(
            "INSERT INTO start_point (id, map, position_x, position_y, position_z, spread, priority) \
             SELECT COALESCE(MAX(id), 0) + 1, ?, ?, ?, ?, ?, COALESCE(MAX(priority), 0) + 1 FROM start_point",
        );
        let reals = [Some(spot.x), Some(spot.y), z, Some(options.spread)];
        reals
            .into_iter()
            .fold(insert.bind(id), |it, real| it.bind(real.map(f64::from)))
            .execute(&mut *transaction)
            .await?;
    }
    Ok(transaction.commit().await?)
}
