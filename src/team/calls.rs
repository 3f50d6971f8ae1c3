//! What a member can ask of the bus, and what it is answered. Models read the comments on the arguments.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{PaneId, TaskId};
use crate::model::mail::{Hold, Progress};
use crate::model::team::{Activity, TaskStatus};

/// Of a message, a brief or a result. Claude Code cuts a tool's answer at 25,000 tokens.
pub const LONGEST_TEXT: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    Teammates,
    Send(SendMail),
    Read(ReadMail),
    Wait(Wait),
    AddTasks(AddTasks),
    ListTasks(ListTasks),
    ClaimTask(ClaimTask),
    UpdateTask(UpdateTask),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendMail {
    /// A teammate's name, or "*" for all of them.
    pub to: String,
    /// At most 64 KiB. Publish anything longer as an artifact.
    pub content: String,
    /// Any text that is unique to this message. Sending again with the same key, after a call that got no answer,
    /// delivers it only once.
    pub key: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadMail {
    /// Gives all mail after the message with this id, read or not. Use 0 to start from the oldest. Without it, you get
    /// your unread mail.
    pub after_id: Option<u32>,
    /// From 1 to 100; 20 by default.
    pub limit: Option<usize>,
    /// True by default. False leaves the mail unread.
    pub mark_read: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// The longest to wait. By default, and at most, as long as your team and your CLI allow.
    pub seconds: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddTasks {
    /// All are added, or none.
    pub tasks: Vec<NewTask>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct NewTask {
    /// One line.
    pub title: String,
    /// All that a worker needs to know. It has not seen your conversation.
    #[serde(default)]
    pub brief: String,
    /// A short name, by which other tasks can depend on this one, also in the same call.
    pub key: Option<String>,
    /// The keys or ids of the tasks that must be done first.
    #[serde(default)]
    pub depends_on: Vec<Reference>,
    /// Only a member with all of these may hold it. A member's name and role count as capabilities.
    #[serde(default)]
    pub required_capabilities: Vec<String>,
    /// A free member with more of these comes first.
    #[serde(default)]
    pub preferred_capabilities: Vec<String>,
    /// A member that it is kept for, during the first two minutes in which it is ready.
    pub preferred_assignee: Option<String>,
}

/// A task's id, or its key.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Reference {
    Id(u32),
    Key(String),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListTasks {
    pub status: Option<TaskStatus>,
    /// Gives only this task, with its brief and all of its result.
    pub task_id: Option<Reference>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClaimTask {
    /// Without it, you get the ready task that suits you best.
    pub task_id: Option<Reference>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UpdateTask {
    pub task_id: Reference,
    /// "done" or "failed" ends a task that you hold, and "pending" gives it back. The lead may also cancel any task,
    /// and set a failed or cancelled one to "pending" again.
    pub status: TaskStatus,
    /// What came of it, and where the work is. The lead is sent this.
    pub result: Option<String>,
}

/// Each becomes one JSON object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Teammates {
        you: String,
        lead: String,
        members: Vec<Teammate>,
    },
    Sent {
        receipts: Vec<Receipt>,
    },
    /// To a read or a wait. A wait gives mail, or else a task that it has claimed, or else nothing.
    Mail {
        messages: Vec<Letter>,
        #[serde(skip_serializing_if = "is_default")]
        task: Option<Box<Card>>,
        has_more: bool,
        #[serde(skip_serializing_if = "is_default")]
        note: Option<&'static str>,
    },
    /// To adding or listing.
    Tasks {
        tasks: Vec<Card>,
        /// How many did not fit.
        #[serde(skip_serializing_if = "is_default")]
        left_out: usize,
    },
    /// To a claim or an update.
    Task {
        task: Box<Card>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Teammate {
    pub name: String,
    pub role: String,
    pub cli: String,
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub capabilities: Vec<String>,
    pub folder: PathBuf,
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<String>,
    pub presence: Activity,
    #[serde(skip_serializing_if = "is_default")]
    pub paused: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub unread: usize,
    /// The ids of those that it holds.
    #[serde(skip_serializing_if = "is_default")]
    pub tasks: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Receipt {
    pub id: u32,
    pub to: String,
    #[serde(skip)]
    pub pane: PaneId,
    pub status: Progress,
    /// Why it is queued.
    #[serde(skip_serializing_if = "is_default")]
    pub held: Option<Hold>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Letter {
    pub id: u32,
    /// A teammate, or `muster` for a report of the bus.
    pub from: String,
    pub content: String,
    /// It was handed out before, and may or may not have arrived.
    #[serde(skip_serializing_if = "is_default")]
    pub repeated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Card {
    pub id: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub key: Option<String>,
    pub title: String,
    pub status: TaskStatus,
    #[serde(skip_serializing_if = "is_default")]
    pub brief: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub holder: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub depends_on: Vec<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub required_capabilities: Vec<String>,
    /// Why a pending task cannot be claimed by the caller.
    #[serde(skip_serializing_if = "is_default")]
    pub obstacle: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub result: Option<String>,
    /// For its holder: what came of the tasks that it depends on.
    #[serde(skip_serializing_if = "is_default")]
    pub builds_on: Vec<Groundwork>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Groundwork {
    pub id: u32,
    pub title: String,
    #[serde(skip_serializing_if = "is_default")]
    pub by: Option<String>,
    /// Where its holder works.
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub result: Option<String>,
}

impl ReadMail {
    pub const USUAL_LIMIT: usize = 20;

    pub fn limit(&self) -> Result<usize> {
        let limit = self.limit.unwrap_or(Self::USUAL_LIMIT);
        ensure!((1..=100).contains(&limit), "the limit is from 1 to 100");
        Ok(limit)
    }

    pub fn marks(&self) -> bool {
        self.mark_read.unwrap_or(true)
    }
}

impl Reference {
    pub(super) fn key(&self) -> Option<String> {
        if let Self::Key(key) = self { word(key) } else { None }
    }

    /// Models also write an id as text.
    pub(super) fn id(&self) -> Result<TaskId> {
        match self {
            Self::Id(id) => Ok(TaskId(*id)),
            Self::Key(key) => key
                .trim()
                .trim_start_matches('#')
                .parse()
                .ok()
                .with_context(|| format!("no task has the key {}", super::quoted(key))),
        }
    }
}

impl Answer {
    /// Whether the bus must learn if it has been written.
    pub fn needs_receipt(&self) -> bool {
        match self {
            Self::Mail { messages, task, .. } => !messages.is_empty() || task.is_some(),
            Self::Task { task } => task.status == TaskStatus::Claimed,
            Self::Teammates { .. } | Self::Sent { .. } | Self::Tasks { .. } => false,
        }
    }
}

/// A key or a capability, as it is compared.
pub(super) fn word(text: &str) -> Option<String> {
    Some(text.trim().to_lowercase()).filter(|word| !word.is_empty())
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
