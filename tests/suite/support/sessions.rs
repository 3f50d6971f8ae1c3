//! Sessions in real repositories, with a shell script for an agent.

use std::path::{Path, PathBuf};
use std::process::Command;

use muster::base::{PaneId, SessionId};
use muster::model::pane::State;
use serde::Deserialize;

use super::muster::Muster;

/// It logs each start to `~/starts`, reports its state, and runs each line that it is given.
const AGENT: &str = r#"#!/bin/sh
state() { printf '\033]7501;state=%s\007' "$1"; }
echo "$PWD $*" >>"$HOME/starts"
echo "ready on port $MUSTER_PORT"
state idle
while read -r line; do
    state working
    eval "$line"
    state done
done
"#;

/// One entry of `muster session list --json`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Session {
    pub id: SessionId,
    pub title: String,
    pub state: State,
    pub path: PathBuf,
    pub paths: Vec<PathBuf>,
    pub branch: Option<String>,
    pub members: Vec<Member>,
    pub phase: String,
    pub pinned: bool,
    pub missing: bool,
    pub ports: Option<[u16; 2]>,
    pub kept_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Member {
    pub name: String,
    pub pane: PaneId,
    pub state: State,
    pub asleep: bool,
    pub conversation: Option<String>,
    pub role: Option<String>,
    pub lead: bool,
    pub capabilities: Vec<String>,
    pub path: PathBuf,
    pub branch: Option<String>,
}

impl Session {
    pub fn pane(&self) -> PaneId {
        self.members[0].pane
    }
}

pub fn git(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments).current_dir(folder);
    let output = command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).output().unwrap();
    assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

impl Muster {
    /// With the agent `pretend`, and a repository `shop`.
    pub fn for_sessions() -> Self {
        let mut muster = Self::new();
        muster.write_program("bin/pretend", AGENT);
        let mut path = muster.root().join("bin:").into_os_string();
        path.push(&muster.environment[std::ffi::OsStr::new("PATH")]);
        muster.set_variable("PATH", path);
        muster.write(muster.paths.config_directory.join("agents/pretend.toml"), "program = 'pretend'\n");
        muster.repository("shop");
        muster
    }

    /// With one commit on `main`.
    pub fn repository(&self, name: &str) -> PathBuf {
        let folder = self.root().join(name);
        self.write(folder.join("src/cart.txt"), "empty\n");
        for arguments in [&["init", "--initial-branch=main"][..], &["add", "."], &["commit", "-m", "Start"]] {
            git(&folder, arguments);
        }
        folder
    }

    /// `muster session new` for the script agent, once that is idle.
    #[track_caller]
    pub fn new_session(&self, arguments: &[&str]) -> Session {
        let id = self.run(&[&["session", "new", "--agent", "pretend"], arguments].concat()).trim().parse().unwrap();
        self.wait_for_session(id, "idle,done")
    }

    /// Removed ones too.
    #[track_caller]
    pub fn sessions(&self) -> Vec<Session> {
        serde_json::from_str(&self.run(&["session", "list", "--all", "--json"])).unwrap()
    }

    #[track_caller]
    pub fn session(&self, id: SessionId) -> Session {
        self.sessions().into_iter().find(|session| session.id == id).expect("the session is listed")
    }

    #[track_caller]
    pub fn wait_for_session(&self, id: SessionId, states: &str) -> Session {
        self.change_session("wait", id, &["--state", states, "--timeout", "60"])
    }

    /// `muster session COMMAND ID ARGUMENTS`, and the session afterwards.
    #[track_caller]
    pub fn change_session(&self, command: &str, id: SessionId, arguments: &[&str]) -> Session {
        self.run(&[&["session", command, &id.to_string()], arguments].concat());
        self.session(id)
    }

    /// The folder and arguments of each start of the script agent.
    pub fn starts(&self) -> Vec<String> {
        self.wait_for_file("starts").lines().map(|line| line.trim_end().to_owned()).collect()
    }
}
