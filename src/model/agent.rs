//! Agent CLIs as a window or a script sees them: what can be chosen, and what a running one asks.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::mail::Hold;
use super::pane::Need;
use crate::base::Time;

/// How to start an agent. It is stored, so that the agent resumes with the same flags.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentChoice {
    /// The name of a definition.
    pub agent: String,
    /// Each `None` leaves the CLI's own default.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<String>,
    /// Added to the system prompt.
    pub instructions: Option<String>,
    /// MCP servers over HTTP, each with its name and address.
    pub servers: Vec<(String, String)>,
    /// Passed on as they are.
    pub arguments: Vec<String>,
}

/// A CLI's own record of a conversation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    pub id: String,
    /// The file or database that holds it, once that is known.
    pub transcript: Option<PathBuf>,
}

/// An agent that can be chosen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentOffer {
    pub name: String,
    pub label: String,
    /// `None` where it is not installed.
    pub program: Option<PathBuf>,
    pub install_hint: String,
    /// Why its definition cannot be read, with file and line.
    pub fault: Option<String>,
    /// Suggestions: any other name may be typed.
    pub models: Vec<String>,
    /// Empty where the CLI has no such choice.
    pub efforts: Vec<String>,
    pub modes: Vec<PermissionMode>,
    /// What Muster cannot do with this CLI, a sentence each, to be shown before a launch.
    pub gaps: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PermissionMode {
    pub name: String,
    /// The agent asks for nothing.
    pub bypasses: bool,
}

/// What is known of the agent in a pane beside its state, which is the pane's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentInfo {
    pub name: String,
    /// The mode in force, where the CLI tells or the launch chose one.
    pub mode: Option<PermissionMode>,
    /// Set while it is blocked.
    pub prompt: Option<Prompt>,
    pub trouble: Option<Trouble>,
    /// How many messages wait for it, and why the first does.
    pub queued: usize,
    pub hold: Option<Hold>,
    /// A message is on its way, so a state of rest belongs to an earlier turn.
    pub turn_is_due: bool,
}

/// What an agent asks of a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    /// No other prompt has it, so an answer cannot land on a later one.
    pub number: u64,
    pub need: Need,
    /// One line, such as the tool and the start of its command.
    pub summary: String,
    /// All that is asked. Line ends and tabs are its only control characters.
    pub detail: String,
    /// What can be answered without going to the pane. May be empty.
    pub responses: Vec<Response>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Response {
    /// This once.
    Approve,
    Deny,
    /// One of a question's options, counted from 1.
    Choose {
        number: usize,
        label: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trouble {
    /// It claims to work, but has shown no sign of it for a long time.
    Stalled,
    RateLimited {
        resets: Option<Time>,
        /// Muster tells it to go on at the reset.
        goes_on: bool,
    },
}
