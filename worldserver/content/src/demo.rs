//! The demo world: the rows of `sql/demo`, and the maps that `build.rs` makes from `etc/demo`.

use gridrealm_shared::database::Pool;
use gridrealm_spatial::Embedded;

/// A map whose `source` starts so is read from `FILES`.
pub(crate) const SOURCE: &str = "demo:";
pub(crate) const FILES: Embedded = include!(concat!(env!("OUT_DIR"), "/files.rs"));
pub(crate) const SCRIPTS: [(&str, &str); 3] = [
    ("demo_banner", include_str!("../../../etc/demo/scripts/demo_banner.lua")),
    ("demo_crypt", include_str!("../../../etc/demo/scripts/demo_crypt.lua")),
    ("demo_warden", include_str!("../../../etc/demo/scripts/demo_warden.lua")),
];

pub async fn install_if_empty(database: &Pool) -> sqlx::Result<()> {
    let rows = sqlx::query_scalar(
        "SELECT (SELECT COUNT(*) FROM map) + (SELECT COUNT(*) FROM creature_template) + (SELECT COUNT(*) FROM start_point) \
         + (SELECT COUNT(*) FROM spell) + (SELECT COUNT(*) FROM faction) + (SELECT COUNT(*) FROM player_class WHERE id > 1)",
    );
    if let 0i64 = rows.fetch_one(database).await? {
        let mut transaction = database.begin().await?;
        for rows in [
            include_str!("../../../sql/demo/places.sql"),
            include_str!("../../../sql/demo/spells.sql"),
            include_str!("../../../sql/demo/spawns.sql"),
        ] {
            sqlx::raw_sql(rows).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        tracing::info!(target: "maps", "installed the demo world");
    }
    Ok(())
}
