//! One server process, with its log and its console.

use rustix::process::{Pid, Signal, kill_process};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `probe` gives a value, and panics if that takes a minute.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "timed out waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// One of our programs, from the build that the running one belongs to, with no settings from our environment.
pub fn binary(name: &str, folder: &Path) -> Command {
    let exe = std::env::current_exe().expect("this program has a path");
    let path: Option<PathBuf> = exe.ancestors().skip(1).take(2).map(|folder| folder.join(name)).find(|it| it.exists());
    let mut command = Command::new(path.unwrap_or_else(|| panic!("{name} is not built; use `make test`")));
    command.current_dir(folder).env_clear();
    command
}

pub struct Process {
    child: Child,
    console: BufReader<ChildStdout>,
    log: Arc<Mutex<String>>,
    log_reader: JoinHandle<()>,
}

impl Process {
    pub fn spawn(mut command: Command) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("it starts");
        let (console, stderr) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        let log = Arc::new(Mutex::new(String::new()));
        let sink = log.clone();
        let append = move |line: String| sink.lock().expect("no panic under the lock").push_str(&(line + "\n"));
        let log_reader =
            std::thread::spawn(move || BufReader::new(stderr).lines().map_while(Result::ok).for_each(append));
        Self { child, console: BufReader::new(console), log, log_reader }
    }

    pub fn log(&self) -> String {
        self.log.lock().expect("no panic under the lock").clone()
    }

    /// Gives the rest of the first line that has `text`.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) -> String {
        eventually(&format!("{text:?} in the log"), || {
            let has_ended = self.log_reader.is_finished();
            let rest = self.log().split_once(text).map(|(_, rest)| rest.lines().next().unwrap_or_default().to_owned());
            assert!(rest.is_some() || !has_ended, "the server ended without logging {text:?}");
            rest
        })
    }

    /// The address, once it listens.
    pub fn address(&self) -> String {
        self.wait_for_log("is ready on ").split(' ').next().unwrap_or_default().into()
    }

    pub fn console(&mut self, line: &str) -> String {
        writeln!(self.child.stdin.as_mut().expect("piped"), "{line}").expect("the console is open");
        let lines = (&mut self.console).lines().map_while(Result::ok);
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).expect("it is running");
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the process to end", || self.child.try_wait().ok()?.filter(|_| self.log_reader.is_finished()))
    }

    fn proc_file(&self, name: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{name}", self.child.id())).expect("this needs Linux's /proc")
    }

    /// User plus system time of the whole process.
    pub fn cpu_time(&self) -> Duration {
        let stat = self.proc_file("stat");
        let fields = stat.rsplit_once(") ").map_or("", |(_, fields)| fields).split(' ');
        let ticks: u64 = fields.skip(11).take(2).filter_map(|field| field.parse::<u64>().ok()).sum();
        Duration::from_secs_f64(ticks as f64 / rustix::param::clock_ticks_per_second() as f64)
    }

    pub fn resident_mb(&self) -> f64 {
        let pages = self.proc_file("statm").split(' ').nth(1).and_then(|pages| pages.parse::<usize>().ok());
        (pages.expect("statm has the resident size") * rustix::param::page_size()) as f64 / f64::from(1 << 20)
    }

    pub fn thread_names(&self) -> Vec<String> {
        let tasks = std::fs::read_dir(format!("/proc/{}/task", self.child.id())).expect("this needs Linux's /proc");
        tasks
            .flatten()
            .filter_map(|task| Some(std::fs::read_to_string(task.path().join("comm")).ok()?.trim().into()))
            .collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            eprintln!("--- the end of a server's log ---\n{}", lines[lines.len().saturating_sub(40)..].join("\n"));
        }
    }
}
