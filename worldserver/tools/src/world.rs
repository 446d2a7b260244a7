//! The worldserver's conf file, and through it the world database.

use anyhow::Result;
use gridrealm_shared::conf::{Conf, Server};
use gridrealm_shared::database::{Database, Kind, Pool};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct WorldOptions {
    /// The worldserver's conf file, for DataDir and WorldDatabaseInfo [default: worldserver.conf if there is one]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl WorldOptions {
    pub fn conf(&self) -> Result<Conf> {
        Conf::load(Server::World, self.config.as_deref())
    }

    pub fn with_database<T>(&self, work: impl AsyncFnOnce(&Pool) -> Result<T>) -> Result<T> {
        let database = Database::from_conf(Kind::World, &self.conf()?)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let pool = database.open().await?;
            let result = work(&pool).await;
            pool.close().await;
            result
        })
    }
}
