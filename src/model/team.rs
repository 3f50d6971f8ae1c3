//! A running team as a window or a script sees it: who is there, and the board.

use serde::{Deserialize, Serialize};

use super::mail::{Hold, Kind, Message, Progress};
use super::profile::Rules;
use crate::base::{PaneId, TaskId, Time};

/// Who a person is in mail and on the board. No member may have this name, or one of the next two.
pub const USER: &str = "user";
/// Who the bus's own reports are from.
pub const MUSTER: &str = "muster";
pub const EVERYONE: &str = "all";

/// Given to each member of a team that is on the bus.
pub const BUS_ADDRESS_VARIABLE: &str = "MUSTER_BUS_URL";
pub const BUS_SECRET_VARIABLE: &str = "MUSTER_BUS_SECRET";

/// Of one request to the bus. Far above the longest text, so that the tool itself refuses that.
pub const LARGEST_REQUEST: usize = 4 << 20;

pub fn too_large() -> String {
    format!("a request to the bus has at most {} MiB; publish long text as an artifact", LARGEST_REQUEST >> 20)
}

/// It is stored with its session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Team {
    /// The name of the profile that it was made from.
    pub profile: String,
    pub lead: PaneId,
    pub rules: Rules,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[schemars(inline)]
pub enum TaskStatus {
    Pending,
    Claimed,
    Done,
    Failed,
    Cancelled,
}

/// It is stored as JSON, so a change needs a default or a migration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub plan: Plan,
    /// The name that its author gave it, which later tasks may depend on.
    pub key: Option<String>,
    pub author: String,
    pub status: TaskStatus,
    /// Who holds it, or held it when it ended.
    pub holder: Option<Holder>,
    pub result: Option<String>,
    pub created: Time,
    /// When its status last changed.
    pub changed: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holder {
    pub pane: PaneId,
    pub name: String,
}

/// What is to be done, after what, and by whom.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub title: String,
    pub brief: String,
    pub depends_on: Vec<TaskId>,
    /// Its holder has all of these. A member's name and role count among its capabilities.
    pub required: Vec<String>,
    /// Of the members that are free, one with more of these comes first.
    pub preferred: Vec<String>,
    /// The member that it is kept for, during its first minutes.
    pub assignee: Option<String>,
}

/// Why a pending task is not being worked on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    /// These of its dependencies are not done yet.
    Waits(Vec<TaskId>),
    /// This task, which it needs directly or through others, has failed or is cancelled.
    Broken(TaskId),
    /// No worker has the capabilities that it requires.
    NobodyAble,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Activity {
    /// Mail or a task starts it.
    #[default]
    Stopped,
    /// It runs, and has not said what it does.
    Unknown,
    Idle,
    Working,
    /// It asks something of the user.
    Blocked,
    /// It is in the bus's wait.
    Waiting,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Presence {
    pub pane: PaneId,
    pub activity: Activity,
    pub unread: usize,
    /// Why it has not been told of its newest mail.
    pub hold: Option<Hold>,
    /// Why the first of the user's messages is not typed yet.
    pub typing_hold: Option<Hold>,
    /// It is being started or woken, so a state of rest will not last.
    pub turn_is_due: bool,
    /// It gets no mail and no task until the user lets it go on.
    pub paused: bool,
}

/// What has changed in a team since an earlier look.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TeamView {
    pub revision: u64,
    /// What was known before is void: this has every task, and the newest messages.
    pub whole: bool,
    /// Always all of them.
    pub members: Vec<Presence>,
    /// Those that are new or have changed.
    pub tasks: Vec<Task>,
    /// Always all of them. A pending task with none is ready.
    pub obstacles: Vec<(TaskId, Obstacle)>,
    /// Those that are new or have changed, oldest first, with no `hold`.
    pub messages: Vec<Message>,
    /// A whole view has left out messages that are older than those.
    pub has_older: bool,
}

impl Presence {
    /// For a message to this member.
    pub fn hold_of(&self, message: &Message) -> Option<Hold> {
        self.hold_for(message.kind).filter(|_| message.progress == Progress::Queued)
    }

    /// For a queued message of this kind.
    pub fn hold_for(&self, kind: Kind) -> Option<Hold> {
        if kind == Kind::Typed { self.typing_hold } else { self.hold }
    }
}

impl TaskStatus {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Claimed)
    }

    /// What depends on such a task cannot begin.
    pub fn is_dead_end(self) -> bool {
        matches!(self, Self::Failed | Self::Cancelled)
    }
}
