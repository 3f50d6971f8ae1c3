//! The real `muster` program, with a home of its own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use muster::base::PaneId;
use muster::base::paths::Paths;
use muster::client::{self, Connection};
use muster::model::pane::{Environment, Launch, State};
use rustix::process::{Pid, Signal};
use serde::Deserialize;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_muster");
/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// One entry of `muster pane list --json`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Pane {
    pub id: PaneId,
    /// Zero until it has had a program.
    #[serde(deserialize_with = "number_or_null")]
    pub pid: u32,
    pub columns: u16,
    pub rows: u16,
    pub state: State,
    pub title: String,
    pub cwd: PathBuf,
    pub exit_code: Option<i32>,
    pub exit_signal: Option<i32>,
}

fn number_or_null<'text, Reader: serde::Deserializer<'text>>(reader: Reader) -> Result<u32, Reader::Error> {
    Ok(Option::deserialize(reader)?.unwrap_or(0))
}

/// Stops its daemon when dropped.
pub struct Muster {
    /// All that commands get: `MUSTER_HOME`, `HOME`, `SHELL`, `LANG`, and a `PATH` with `muster` on it.
    pub environment: BTreeMap<OsString, OsString>,
    /// A program and its arguments that each command runs under.
    pub prefix: Vec<OsString>,
    pub paths: Paths,
    root: PathBuf,
    _folder: TempDir,
}

impl Muster {
    pub fn new() -> Self {
        Self::with_home("muster")
    }

    /// `MUSTER_HOME` is this path inside the temporary folder.
    pub fn with_home(home: &str) -> Self {
        let folder = TempDir::with_prefix("muster-").unwrap();
        let root = folder.path().canonicalize().unwrap();
        let system = std::env::var_os("PATH").unwrap_or_default();
        let own = Path::new(PROGRAM).parent().map(PathBuf::from);
        let environment = [
            ("MUSTER_HOME", root.join(home).into()),
            ("HOME", root.clone().into()),
            ("PATH", std::env::join_paths(own.into_iter().chain(std::env::split_paths(&system))).unwrap()),
            ("SHELL", "/bin/sh".into()),
            ("LANG", "C.UTF-8".into()),
        ];
        let environment = environment.map(|(name, value)| (name.into(), value)).into();
        Self { environment, prefix: Vec::new(), paths: Paths::under(&root.join(home)).unwrap(), root, _folder: folder }
    }

    pub fn set_variable(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.environment.insert(name.into(), value.as_ref().into());
    }

    /// The temporary folder, which is `HOME` and the folder that commands run in.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Writes a file at a path inside `root`, with its folders.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// As `write`, and it can be run.
    pub fn write_program(&self, path: impl AsRef<Path>, text: &str) {
        std::fs::set_permissions(self.write(path, text), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// The text of a file in `root`, once a program has written it up to a line's end.
    #[track_caller]
    pub fn wait_for_file(&self, name: &str) -> String {
        let read = || std::fs::read_to_string(self.root.join(name)).ok().filter(|text| text.ends_with('\n'));
        self.wait_for(name, read).trim_end().into()
    }

    pub fn write_config(&self, text: &str) {
        self.write(self.paths.config_directory.join("config.toml"), text);
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.paths.log()).unwrap_or_default()
    }

    /// `muster` with no arguments yet.
    pub fn command(&self) -> Command {
        let mut words = self.prefix.iter().map(OsString::as_os_str).chain([PROGRAM.as_ref()]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env_clear().envs(&self.environment).current_dir(&self.root).stdin(Stdio::null());
        command
    }

    fn output(&self, arguments: &[&str]) -> (Output, String) {
        let output = self.command().args(arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr).into_owned();
        (output, errors)
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        let (output, errors) = self.output(arguments);
        assert!(output.status.success(), "muster {arguments:?} failed: {errors}\n{}", self.log());
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a command that must fail, and name this cause on standard error.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str], cause: &str) {
        let (output, errors) = self.output(arguments);
        assert!(!output.status.success() && errors.contains(cause), "muster {arguments:?} gave {output:?}");
    }

    /// `muster pane new` with these arguments.
    #[track_caller]
    pub fn new_pane(&self, arguments: &[&str]) -> PaneId {
        self.run(&[&["pane", "new"], arguments].concat()).trim().parse().unwrap()
    }

    /// A new pane on the desk that runs a script of `sh`.
    #[track_caller]
    pub fn script(&self, script: &str) -> PaneId {
        self.new_pane(&["--", "sh", "-c", script])
    }

    /// `muster pane send` with these arguments.
    #[track_caller]
    pub fn send(&self, pane: PaneId, arguments: &[&str]) {
        self.run(&[&["pane", "send", &pane.to_string()], arguments].concat());
    }

    /// Types a line and Enter.
    #[track_caller]
    pub fn enter(&self, pane: PaneId, line: &str) {
        self.send(pane, &[&format!("{line}\r")]);
    }

    #[track_caller]
    pub fn read(&self, pane: PaneId) -> String {
        self.run(&["pane", "read", &pane.to_string()])
    }

    #[track_caller]
    pub fn panes(&self) -> Vec<Pane> {
        serde_json::from_str(&self.run(&["pane", "list", "--json"])).unwrap()
    }

    #[track_caller]
    pub fn pane(&self, id: PaneId) -> Pane {
        self.panes().into_iter().find(|pane| pane.id == id).expect("the pane is listed")
    }

    pub fn daemon_pid(&self) -> Option<u32> {
        client::daemon_status(&self.paths).unwrap().map(|status| status.pid)
    }

    /// A protocol client in this process. If it starts the daemon, that runs without the prefix.
    pub fn connect(&self) -> Connection {
        let mut connection = Connection::open_with(&self.paths, Path::new(PROGRAM)).unwrap();
        connection.set_patience(Some(PATIENCE));
        connection
    }

    /// What a command would ask the daemon to start.
    pub fn launch(&self, command: &[&str]) -> Launch {
        Launch {
            command: command.iter().map(OsString::from).collect(),
            directory: Some(self.root.clone().into()),
            environment: Environment(self.environment.clone().into_iter().collect()),
        }
    }

    /// Tries until the check gives `true` or `Some`. A failure shows every pane's screen and the daemon's log.
    #[track_caller]
    pub fn wait_for<T: Outcome>(&self, what: &str, mut check: impl FnMut() -> T) -> T::Value {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if let Some(value) = check().value() {
                return value;
            }
            std::thread::sleep((start.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(100)));
        }
        for pane in self.panes() {
            let screen = self.output(&["pane", "read", &pane.id.to_string()]).0.stdout;
            eprintln!("{pane:?}\n{}", String::from_utf8_lossy(&screen).trim_end());
            let reasons = self.output(&["agent", "explain", &pane.id.to_string()]).0.stdout;
            eprintln!("{}", String::from_utf8_lossy(&reasons));
        }
        panic!("waited in vain for {what}\n{}", self.log());
    }

    /// The screen, once it holds the text.
    #[track_caller]
    pub fn wait_for_text(&self, pane: PaneId, text: &str) -> String {
        self.wait_for(&format!("{text:?} in pane {pane}"), || Some(self.read(pane)).filter(|all| all.contains(text)))
    }

    #[track_caller]
    pub fn wait_for_state(&self, pane: PaneId, state: State) -> Pane {
        let what = format!("pane {pane} to be {state:?}");
        self.wait_for(&what, || Some(self.pane(pane)).filter(|pane| pane.state == state))
    }
}

impl Drop for Muster {
    fn drop(&mut self) {
        if let Err(error) = client::stop_daemon(&self.paths, true) {
            eprintln!("cannot stop the daemon: {error:#}");
        }
    }
}

/// What a check in `wait_for` gives.
pub trait Outcome {
    type Value;
    fn value(self) -> Option<Self::Value>;
}

impl Outcome for bool {
    type Value = ();

    fn value(self) -> Option<()> {
        self.then_some(())
    }
}

impl<T> Outcome for Option<T> {
    type Value = T;

    fn value(self) -> Option<T> {
        self
    }
}

/// Zombies count, so that a test sees one that is never reaped.
pub fn process_exists(pid: u32) -> bool {
    rustix::process::test_kill_process(Pid::from_raw(pid as i32).unwrap()).is_ok()
}

pub fn signal(pid: u32, signal: Signal) {
    rustix::process::kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}
