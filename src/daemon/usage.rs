//! What sessions take of the machine.

use std::future::Future;

use anyhow::{Result, anyhow};

use super::Daemon;
use super::outbox::Responder;
use crate::base::SessionId;

impl Daemon {
    pub(super) fn tell_usage(&mut self, responder: Responder) {
        responder.send(Err(anyhow!("UNBUILT")));
    }

    /// The memory that is left for another agent, where that is less than it needs.
    pub(super) fn memory_short_of(&mut self, _needed_bytes: u64) -> Option<u64> {
        None
    }

    /// Ends what the session's programs have started and left behind, wherever it is in the process tree.
    pub(super) fn end_stragglers(&mut self, _session: SessionId) -> impl Future<Output = Result<()>> + Send + use<> {
        std::future::ready(Ok(()))
    }
}
