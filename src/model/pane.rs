//! What is known of a pane apart from its screen.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::agent::AgentInfo;
use super::screen::GridSize;
use crate::base::{PaneId, SessionId, Time};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum State {
    /// The program reports nothing.
    #[default]
    Unknown,
    Idle,
    Working,
    Blocked,
    Done,
    Error,
    Exited,
}

/// Why a program is blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Need {
    Permission,
    Question,
    Auth,
    /// A CLI asks whether to trust the folder, or what Muster has added to it.
    Trust,
}

/// One OSC 7501 record. Its text holds no control characters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatusRecord {
    /// Empty for the root record; a path such as `build/tests` for a child.
    pub id: String,
    pub state: State,
    pub need: Option<Need>,
    pub app: Option<String>,
    pub title: Option<String>,
    pub message: Option<String>,
    pub progress: Option<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// The record that speaks for the pane: a blocked child outranks the root.
    pub summary: StatusRecord,
    pub children: Vec<StatusRecord>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaneInfo {
    pub id: PaneId,
    /// Of its latest program.
    pub pid: Option<u32>,
    pub session: Option<SessionId>,
    pub size: GridSize,
    /// The name of what has the terminal: the program that the pane started, or a shell's foreground job.
    pub program: String,
    /// What the program calls itself (OSC 0 and 2); empty until it does.
    pub title: String,
    pub directory: PathBuf,
    /// For an agent, the summary is the verdict from all of its signals.
    pub status: Status,
    pub agent: Option<Box<AgentInfo>>,
    /// Rises across all panes with each change of state, so that the longest wait can be served first.
    pub state_order: u64,
    /// When the state last changed.
    pub since: Time,
    /// Set once the program has ended and its output is read.
    pub exit: Option<Exit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// Muster's own fault; the log has the cause.
    Panic,
    /// A session's pane, whose program starts again when it is wanted.
    Asleep,
}

impl PaneInfo {
    /// With no program yet.
    pub fn new(id: PaneId, size: GridSize) -> Self {
        Self {
            id,
            pid: None,
            session: None,
            size,
            program: String::new(),
            title: String::new(),
            directory: "/".into(),
            status: Status::default(),
            agent: None,
            state_order: 0,
            since: Time::default(),
            exit: None,
        }
    }

    pub fn state(&self) -> State {
        if self.exit.is_some() { State::Exited } else { self.status.summary.state }
    }

    pub fn name(&self) -> &str {
        if self.title.is_empty() { &self.program } else { &self.title }
    }
}

/// A client's variables. They go to the one program that it starts, and are never stored or logged.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment(pub Vec<(OsString, OsString)>);

impl Environment {
    pub fn of_this_process() -> Self {
        Self(std::env::vars_os().collect())
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        let value = self.0.iter().rev().find(|(each, _)| each == name).map(|(_, value)| value.as_os_str());
        value.filter(|value| !value.is_empty())
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.0.retain(|(each, _)| each != name);
        self.0.push((name.into(), value.into()));
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Environment({} variables)", self.0.len())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    /// Empty for the user's shell.
    pub command: Vec<OsString>,
    /// `None` follows the focused pane, or else starts at home.
    pub directory: Option<OsString>,
    pub environment: Environment,
}
