//! The demo world: the rows of `sql/demo.sql`, and the maps that `build.rs` makes from `etc/demo`.

use gridrealm_shared::database::Pool;
use gridrealm_spatial::Embedded;

/// A map whose `source` starts so is read from `FILES`.
pub const SOURCE: &str = "demo:";
pub const FILES: Embedded = include!(concat!(env!("OUT_DIR"), "/files.rs"));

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
