//! Opening and migrating the three databases. All that is particular to SQLite is in this file:
//! every other query goes through sqlx's `Any` driver in SQL that MySQL accepts too.

use crate::conf::Conf;
use anyhow::{Context, Result, bail, ensure};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, ConnectOptions, Connection, SqlSafeStr};
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub type Pool = AnyPool;
pub type Error = sqlx::Error;

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Auth,
    Characters,
    World,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auth => "auth",
            Self::Characters => "characters",
            Self::World => "world",
        }
    }

    fn conf_key(self) -> &'static str {
        match self {
            Self::Auth => "LoginDatabaseInfo",
            Self::Characters => "CharacterDatabaseInfo",
            Self::World => "WorldDatabaseInfo",
        }
    }

    fn migrations(self) -> &'static [&'static str] {
        match self {
            Self::Auth => &[include_str!("../../sql/auth/0001_initial.sql")],
            Self::Characters => &[
                include_str!("../../sql/characters/0001_initial.sql"),
                include_str!("../../sql/characters/0002_living_world.sql"),
            ],
            Self::World => &[
                include_str!("../../sql/world/0001_initial.sql"),
                include_str!("../../sql/world/0002_solid_worlds.sql"),
                include_str!("../../sql/world/0003_living_world.sql"),
            ],
        }
    }

    /// Its presence marks a database as ours, and as this one of the three.
    fn migrations_table(self) -> String {
        format!("gridrealm_{}_migrations", self.name())
    }
}

#[derive(Clone, Debug)]
pub struct Database {
    kind: Kind,
    file: PathBuf,
}

impl Database {
    pub fn sqlite(kind: Kind, file: impl Into<PathBuf>) -> Self {
        Self { kind, file: file.into() }
    }

    pub fn from_conf(kind: Kind, conf: &Conf) -> Result<Self> {
        let text = conf.text(kind.conf_key());
        let file = text.strip_prefix("sqlite://").or(text.strip_prefix("sqlite:")).filter(|file| !file.is_empty());
        let refusal = || conf.error(kind.conf_key(), "must be sqlite:FILE; no other kind of database is supported");
        Ok(Self::sqlite(kind, file.ok_or_else(refusal)?))
    }

    pub fn exists(&self) -> bool {
        self.file.exists()
    }

    /// Keeps other processes from claiming `role` in this database while the file is held.
    pub fn claim(&self, role: &str) -> Result<File> {
        let path = self.file.with_added_extension(format!("{role}.lock"));
        let file = File::create(&path).with_context(|| path.display().to_string())?;
        file.try_lock().with_context(|| format!("another worldserver holds {}", path.display()))?;
        Ok(file)
    }

    /// Creates the database or brings it up to date.
    pub async fn open(&self) -> Result<AnyPool> {
        self.try_open().await.with_context(|| format!("the {} database {}", self.kind.name(), self.file.display()))
    }

    async fn try_open(&self) -> Result<AnyPool> {
        sqlx::any::install_default_drivers();
        let file = std::path::absolute(&self.file)?;
        let folder = file.parent().unwrap_or(Path::new("/"));
        std::fs::create_dir_all(folder)?;
        // Both servers may start at once on a new auth database, and sqlx has no migration lock for SQLite.
        let lock = File::open(folder)?;
        let _lock = tokio::task::spawn_blocking(move || lock.lock().map(|()| lock)).await??;
        if !file.exists() {
            std::fs::OpenOptions::new().write(true).create_new(true).mode(0o600).open(&file)?;
        }

        let mut connection = self.options()?.connect().await?;
        self.refuse_if_not_ours(&mut connection).await?;
        sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(&mut connection).await?;
        self.migrator().run_direct(None, &mut connection, false).await?;
        connection.close().await?;
        // In WAL mode only FULL syncs each commit, which a power cut needs.
        self.connect("PRAGMA busy_timeout = 2000; PRAGMA synchronous = FULL").await
    }

    /// A second way into an open database, for rows that last seconds, such as tickets. A power cut may undo
    /// its last commits and cannot damage anything.
    pub async fn open_unsynced(&self) -> Result<AnyPool> {
        self.connect("PRAGMA busy_timeout = 2000; PRAGMA synchronous = NORMAL").await
    }

    fn options(&self) -> Result<AnyConnectOptions> {
        let url = SqliteConnectOptions::new().filename(std::path::absolute(&self.file)?).to_url_lossy();
        Ok(AnyConnectOptions::from_url(&url)?.disable_statement_logging())
    }

    async fn connect(&self, pragmas: &'static str) -> Result<AnyPool> {
        // SQLite has one writer at a time, and makes the others sleep and poll: a single connection is faster.
        let pool = AnyPoolOptions::new().max_connections(1).test_before_acquire(false).acquire_timeout(ACQUIRE_TIMEOUT);
        let pool = pool.idle_timeout(None).max_lifetime(None).after_connect(move |connection, _| {
            Box::pin(async move { sqlx::raw_sql(pragmas).execute(connection).await.map(drop) })
        });
        Ok(pool.connect_with(self.options()?).await?)
    }

    async fn refuse_if_not_ours(&self, connection: &mut AnyConnection) -> Result<()> {
        let tables = sqlx::query_scalar("SELECT name FROM sqlite_master WHERE type = 'table'");
        let tables: Vec<String> = tables.fetch_all(&mut *connection).await?;
        let marker = self.kind.migrations_table();
        if tables.is_empty() {
            return Ok(());
        }
        if !tables.contains(&marker) {
            bail!(
                "is not a Gridrealm {} database and was left untouched; check {}",
                self.kind.name(),
                self.kind.conf_key()
            );
        }
        let newest = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COALESCE(MAX(version), 0) FROM {marker}")));
        let (found, known): (i64, _) = (newest.fetch_one(connection).await?, self.kind.migrations().len() as i64);
        ensure!(
            found <= known,
            "has version {found} and this build knows {known}; it was left untouched. Upgrade Gridrealm"
        );
        Ok(())
    }

    fn migrator(&self) -> Migrator {
        let migration = |(version, sql): (i64, &&'static str)| {
            Migration::new(version, self.kind.name().into(), MigrationType::Simple, sql.into_sql_str(), false)
        };
        let mut migrator = Migrator::with_migrations((1..).zip(self.kind.migrations()).map(migration).collect());
        migrator.dangerous_set_table_name(self.kind.migrations_table());
        migrator
    }
}

pub fn is_duplicate(error: &sqlx::Error) -> bool {
    error.as_database_error().is_some_and(|error| error.is_unique_violation())
}
