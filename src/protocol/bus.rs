//! Requests about a team's bus, as the user makes them. The user's words to a member are a `MailRequest`.

use serde::{Deserialize, Serialize};

use crate::base::TaskId;
use crate::model::team::{Plan, TaskStatus, TeamView};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BusRequest {
    /// Gives `View` as soon as the team has changed since that revision, and at once for `None`. A client's next
    /// `Look` makes its earlier one answer at once.
    Look { since: Option<u64> },
    /// Gives `Added`.
    AddTask(Plan),
    /// For a task that is not done. Its holder is told.
    EditTask(TaskId, Plan),
    /// Any but `Claimed`; `Pending` takes it from its holder, or opens it again. The text is its result.
    SetStatus(TaskId, TaskStatus, Option<String>),
    /// Lets the members that are paused go on.
    Resume,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BusReply {
    View(TeamView),
    Added(TaskId),
}
