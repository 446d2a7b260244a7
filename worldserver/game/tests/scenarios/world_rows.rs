//! Content for a scenario, read from SQL and Lua by the server's own loader.

use glam::Vec2;
use gridrealm_content::{Content, ContentSettings};
use gridrealm_game::{Edition, ObjectSpawn, Spawn};
use gridrealm_shared::conf::{Conf, Server};
use gridrealm_shared::database::{Database, Kind};
use gridrealm_spatial::GridCoord;
use std::sync::Arc;

/// Map 1 has no files, since a scenario brings its own ground. The loader needs a start point somewhere.
const BASE: &str = "INSERT INTO map (id, name, source) VALUES (1, 'Test', ''), (9001, 'Town', 'demo:town');
    INSERT INTO start_point (id, map, position_x, position_y) VALUES (1, 9001, 20, 15);";

pub struct Rows {
    pub edition: Edition,
    /// Those within a grid of the origin.
    pub spawns: Vec<Arc<Spawn>>,
    pub objects: Vec<ObjectSpawn>,
}

impl Rows {
    pub fn load(sql: &str, scripts: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, source) in scripts {
            std::fs::write(folder.path().join(name).with_extension("lua"), source).unwrap();
        }
        let mut settings = ContentSettings::read(&Conf::load(Server::World, None).unwrap()).unwrap();
        (settings.data_dir, settings.scripts_dir) = (folder.path().into(), folder.path().into());
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let database = Database::sqlite(Kind::World, folder.path().join("world.sqlite")).open().await.unwrap();
            sqlx::raw_sql(sqlx::AssertSqlSafe(format!("{BASE} {sql}"))).execute(&database).await.unwrap();
            let mut content = Content::load(database.clone(), settings).await.unwrap();
            content.check_every_spawn().await.unwrap();
            let loose_ends = content.faults.loose_ends.iter().filter(|it| !it.contains(" closed"));
            assert_eq!(content.faults.errors.iter().chain(loose_ends).collect::<Vec<_>>(), [] as [&String; 0]);

            let (content, mut spawns, mut objects) = (Arc::new(content), Vec::new(), Vec::new());
            for corner in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
                let grid = content.clone().load_spawns(1, GridCoord::of(Vec2::from(corner))).await;
                spawns.extend(grid.spawns);
                objects.extend(grid.objects);
            }
            database.close().await;
            Self { edition: content.edition(1), spawns, objects }
        })
    }
}
