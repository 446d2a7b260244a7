//! The demo world, from the sources in `etc/demo` and `sql/demo.sql`.

use glam::Vec2;
use gridrealm_shared::database::Pool;
use gridrealm_spatial::GridCoord;
use gridrealm_spatial::coords::GRID_SIZE;
use gridrealm_spatial::terrain::TerrainTile;
use gridrealm_spatial::tiles::{TileKind, TileMap};

pub const VALE: &str = "demo:vale";
pub const TOWN: &str = "demo:town";

/// A digit for each corner of the relief, north (+x) at the top and west (+y) on the left.
const RELIEF: &str = include_str!("../../../etc/demo/vale.txt");
/// `#` is a wall, `~` water and `=` a fence.
const STREETS: &str = include_str!("../../../etc/demo/town.txt");
const VALE_GRIDS: std::ops::RangeInclusive<u8> = 30..=33;
const SEA_LEVEL: f32 = 0.0;

pub async fn install_if_empty(database: &Pool) -> sqlx::Result<()> {
    let rows = sqlx::query_scalar(
        "SELECT (SELECT COUNT(*) FROM map) + (SELECT COUNT(*) FROM creature_template) + (SELECT COUNT(*) FROM start_point)",
    );
    if let 0i64 = rows.fetch_one(database).await? {
        let mut transaction = database.begin().await?;
        sqlx::raw_sql(include_str!("../../../sql/demo.sql")).execute(&mut *transaction).await?;
        transaction.commit().await?;
        tracing::info!(target: "maps", "installed the demo world");
    }
    Ok(())
}

pub fn town() -> TileMap {
    let rows: Vec<_> = STREETS.lines().map(str::as_bytes).collect();
    TileMap::from_fn(rows[0].len() as u16, rows.len() as u16, |x, y| match rows[usize::from(y)][usize::from(x)] {
        b'#' => TileKind::HighWall,
        b'~' | b'=' => TileKind::LowWall,
        _ => TileKind::Walkable,
    })
}

pub fn vale(grid: GridCoord) -> Option<TerrainTile> {
    let rows: Vec<_> = RELIEF.lines().map(str::as_bytes).collect();
    let (last, half_width) = ((rows.len() - 1) as f32, 2.0 * GRID_SIZE as f32);
    let height = |point: Vec2| {
        let at = ((half_width - point) / (2.0 * half_width) * last).clamp(Vec2::ZERO, Vec2::splat(last - 1e-3));
        let ease = at.fract() * at.fract() * (3.0 - 2.0 * at.fract());
        let digit = |down: usize, across: usize| f32::from(rows[at.x as usize + down][at.y as usize + across] - b'0');
        let row = |down| digit(down, 0) * (1.0 - ease.y) + digit(down, 1) * ease.y;
        let knolls = 2.0 * (point.x / 23.0).sin() * (point.y / 31.0).cos();
        (row(0) * (1.0 - ease.x) + row(1) * ease.x) * 14.0 - 22.0 + knolls
    };
    let is_vale = VALE_GRIDS.contains(&grid.x) && VALE_GRIDS.contains(&grid.y);
    is_vale.then(|| TerrainTile::from_heights(grid, 1, Some(SEA_LEVEL), height))
}
