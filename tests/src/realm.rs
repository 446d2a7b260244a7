//! An authserver and a worldserver with their own folder and ports.

use crate::{Process, binary, eventually};
use gridrealm_client::{Client, Login};
use gridrealm_content::{Content, ContentSettings};
use gridrealm_shared::conf::{Conf, Server};
use gridrealm_shared::database::{Database, Kind, Pool};
use rustix::process::Signal;
use serde_json::Value;
use sqlx::AssertSqlSafe;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

pub const PASSWORD: &str = "secret1";

/// A folder with conf files and data, before anything runs.
pub struct Site {
    folder: tempfile::TempDir,
    auth_conf: BTreeMap<String, String>,
    world_conf: BTreeMap<String, String>,
    runtime: tokio::runtime::Runtime,
}

impl Default for Site {
    /// The default settings, but for free ports and a cheap password hash.
    fn default() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
        let site = Self { folder, auth_conf: BTreeMap::new(), world_conf: BTreeMap::new(), runtime };
        site.auth("RealmServerPort", 0)
            .world("WorldServerPort", 0)
            .both("Password.MemoryKiB", 8)
            .both("Password.Iterations", 1)
    }
}

impl Site {
    pub fn auth(mut self, key: &str, value: impl ToString) -> Self {
        self.auth_conf.insert(key.into(), value.to_string());
        self
    }

    pub fn world(mut self, key: &str, value: impl ToString) -> Self {
        self.world_conf.insert(key.into(), value.to_string());
        self
    }

    pub fn both(self, key: &str, value: impl ToString) -> Self {
        self.auth(key, value.to_string()).world(key, value)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a file under `DataDir`.
    pub fn put(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.path().join("data").join(name);
        path.parent()
            .map(std::fs::create_dir_all)
            .transpose()
            .and_then(|_| std::fs::write(&path, bytes))
            .expect("writable");
        path
    }

    fn open(&self, kind: Kind) -> Pool {
        let database = Database::sqlite(kind, self.path().join(format!("data/{}.sqlite", kind.name())));
        self.runtime.block_on(database.open()).expect("the database opens")
    }

    /// The world as the server would read it, on the default settings.
    pub fn content(&self) -> Arc<Content> {
        let mut settings =
            Conf::load(Server::World, None).and_then(|conf| ContentSettings::read(&conf)).expect("valid defaults");
        (settings.data_dir, settings.scripts_dir) = (self.path().join("data"), self.path().join("data/scripts"));
        Arc::new(self.block_on(Content::load(self.open(Kind::World), settings)).expect("the world loads"))
    }

    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    pub fn sql(&self, kind: Kind, statements: &str) {
        let pool = self.open(kind);
        self.runtime.block_on(sqlx::raw_sql(AssertSqlSafe(statements)).execute(&pool)).expect("the SQL runs");
        self.runtime.block_on(pool.close());
    }

    /// The first column of the first row, which must be a real number.
    pub fn number(&self, kind: Kind, query: &str) -> Option<f64> {
        let pool = self.open(kind);
        let value = self.runtime.block_on(sqlx::query_scalar(AssertSqlSafe(query)).fetch_optional(&pool));
        self.runtime.block_on(pool.close());
        value.expect("the query runs")
    }

    /// Nobody else can write to the database until the returned function is called.
    pub fn lock(&self, kind: Kind) -> impl FnOnce(&Self) + use<> {
        let pool = self.open(kind);
        self.runtime.block_on(sqlx::raw_sql("BEGIN IMMEDIATE").execute(&pool)).expect("the lock is free");
        move |site| site.runtime.block_on(pool.close())
    }

    fn command(&self, program: &str) -> Command {
        for (name, conf) in [("authserver.conf", &self.auth_conf), ("worldserver.conf", &self.world_conf)] {
            let text: String = conf.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
            // A server that is starting may be reading it.
            if std::fs::read_to_string(self.path().join(name)).ok().as_ref() != Some(&text) {
                std::fs::write(self.path().join(name), text).expect("writable");
            }
        }
        binary(program, self.path())
    }

    /// Starts a server without waiting for it.
    pub fn spawn(&self, server: &str) -> Process {
        Process::spawn(self.command(server))
    }

    /// Runs one of our programs to its end, and gives its output or, if it fails, its error text.
    pub fn run(&self, program: &str, arguments: &[&str], input: &str) -> Result<String, String> {
        let stdin = self.put("stdin", input.as_bytes());
        let output =
            std::fs::File::open(stdin).and_then(|stdin| self.command(program).args(arguments).stdin(stdin).output());
        let output = output.expect("it starts");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    pub fn start(self) -> Realm {
        let (auth, world) = (self.spawn("authserver"), self.spawn("worldserver"));
        world.address();
        Realm { login: Login::new(auth.address(), "", PASSWORD).registering(), auth, world, site: self }
    }
}

pub struct Realm {
    pub auth: Process,
    pub world: Process,
    /// Lacks only the account's name.
    pub login: Login,
    pub site: Site,
}

impl Realm {
    pub fn demo() -> Self {
        Site::default().start()
    }

    pub fn login_of(&self, account: &str) -> Login {
        Login { account: account.into(), ..self.login.clone() }
    }

    /// A session at the character list.
    #[track_caller]
    pub fn log_in(&self, account: &str) -> Client {
        Client::log_in(&self.login_of(account)).expect("the login succeeds")
    }

    /// A player in the world, whose account has the same name.
    #[track_caller]
    pub fn join(&self, name: &str) -> Client {
        let mut client = self.log_in(name);
        client.play(name).expect("the character enters");
        client
    }

    pub fn join_as_staff(&mut self, name: &str, level: u8) -> Client {
        self.auth.console(&format!("account create {name} {PASSWORD}"));
        self.auth.console(&format!("account set gmlevel {name} {level}"));
        self.join(name)
    }

    pub fn info(&mut self, window_seconds: u64) -> Value {
        serde_json::from_str(&self.world.console(&format!("server info json {window_seconds}"))).expect("JSON")
    }

    pub fn map_info(&mut self, map: u32) -> Value {
        self.map_info_over(map, 60)
    }

    pub fn map_info_over(&mut self, map: u32, window_seconds: u64) -> Value {
        let maps = self.info(window_seconds)["maps"].take();
        maps.as_array().and_then(|maps| maps.iter().find(|it| it["id"] == map)).expect("the map exists").clone()
    }

    #[track_caller]
    pub fn wait_for_map(&mut self, map: u32, what: &str, condition: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || Some(self.map_info(map)).filter(&condition))
    }

    /// Ends the worldserver with a signal and starts it again.
    #[track_caller]
    pub fn restart(&mut self, signal: Signal) {
        self.world.signal(signal);
        assert!(self.world.wait().success() || signal == Signal::KILL, "{}", self.world.log());
        self.start_world();
    }

    pub fn start_world(&mut self) {
        self.world = self.site.spawn("worldserver");
        self.world.address();
    }
}
