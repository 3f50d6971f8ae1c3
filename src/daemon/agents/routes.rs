//! What a team needs of a member's CLI: its own way to be woken, and how long it can wait.
#![allow(dead_code, reason = "UNBUILT (clis)")]

use std::future::Future;
use std::pin::Pin;
use std::time::Duration;

use anyhow::Result;

use crate::base::PaneId;
use crate::daemon::Daemon;

/// Ends once the CLI has taken the notice.
pub type Pushed = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

impl Daemon {
    /// Starts a turn of an idle agent with no key pressed. With `None` or a failure, the notice is typed.
    pub(in crate::daemon) fn push_notice(&mut self, _pane: PaneId, _notice: &str) -> Option<Pushed> {
        None
    }

    /// How long one call of a tool may take in this agent, where its team has blocking waits.
    pub(in crate::daemon) fn longest_wait(&self, _pane: PaneId) -> Option<Duration> {
        None
    }
}
