//! Launch profiles: which agents a team has, and how they work together.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::agent::AgentChoice;
use super::layout::Preset;

/// With replicas counted.
pub const MOST_MEMBERS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// Its file's name, without the ending.
    pub name: String,
    pub description: String,
    pub rules: Rules,
    /// The name of one of the roles, which has one replica.
    pub lead: String,
    /// In `Main`, the large pane is the lead's.
    pub layout: Preset,
    pub roles: Vec<Role>,
    pub panes: Vec<ExtraPane>,
}

/// How a team works together. They are stored with its session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    /// The CLI's own team feature takes the place of TeamBus.
    pub native: bool,
    /// The lead may not edit, run commands or hold a task.
    pub delegate_only: bool,
    /// A wait lasts as long as the member's CLI allows, and not just a moment.
    pub blocking_waits: bool,
    /// A member that would end its turn is told to wait instead.
    pub wait_before_stop: bool,
    /// How many messages may answer one another, with no word from the user and no task finished. Zero has no limit.
    pub longest_exchange: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            native: false,
            delegate_only: false,
            blocking_waits: false,
            wait_before_stop: false,
            longest_exchange: 40,
        }
    }
}

/// One line of a roster. With several replicas, its members are `NAME-1`, `NAME-2` and so on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Role {
    pub name: String,
    /// Its `instructions` are the role's prompt. With no agent, it is the one that the launch chose.
    pub choice: AgentChoice,
    pub replicas: u32,
    /// In lower case.
    pub capabilities: Vec<String>,
    pub own_worktree: bool,
    /// It starts when there is first mail or a task for it.
    pub lazy: bool,
}

/// A pane beside the agents, such as a dev server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExtraPane {
    pub name: String,
    /// A shell line. Empty for the user's shell.
    pub command: String,
}

/// A profile that can be chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProfileOffer {
    pub name: String,
    pub source: Source,
    /// The error has file, line and cause.
    pub profile: Result<Profile, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    BuiltIn,
    User(PathBuf),
    Repository {
        path: PathBuf,
        /// All of the file, for the user to read.
        text: String,
        /// What `TeamRequest::Trust` takes. It changes with what the file says.
        digest: String,
        trusted: bool,
    },
}
