//! Requests about approvals. None of them approves anything.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::base::SessionId;
use crate::model::approval::{Level, Logged, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PolicyRequest {
    /// Gives `Verdict`, for an agent whose worktree is `directory`. With no level, that of the settings holds.
    Check { line: String, directory: OsString, level: Option<Level> },
    /// Gives `Log`: the latest decisions, the oldest first.
    Log { session: Option<SessionId>, limit: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PolicyReply {
    Verdict(Verdict),
    Log(Vec<Logged>),
}
