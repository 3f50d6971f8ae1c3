//! Text that waits to be typed into an agent.

use serde::{Deserialize, Serialize};

use crate::base::{MessageId, PaneId, Time};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub id: MessageId,
    pub pane: PaneId,
    pub from: String,
    pub to: String,
    pub text: String,
    pub sent: Time,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Progress {
    Queued,
    /// Pasted and submitted.
    Delivered,
    /// The agent has started on it.
    Read,
}

/// Why a message is not typed yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hold {
    /// The agent does not run, or is not ready yet.
    Starting,
    Dialog,
    Working,
    /// Its state is unknown.
    Unknown,
    /// The user has typed something there.
    Draft,
    /// It was pasted, but the agent gave no sign of taking it.
    Unconfirmed,
}
