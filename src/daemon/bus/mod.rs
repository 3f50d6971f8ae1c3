//! Runs each team's bus: feeds it what happens, stores what it decides, and then does it.
#![allow(dead_code, reason = "UNBUILT")]

use anyhow::{Result, anyhow, bail};

use super::Daemon;
use super::clients::ClientId;
use super::outbox::Responder;
use super::tasks::Link;
use crate::base::{PaneId, SessionId};
use crate::protocol::BusRequest;
use crate::team::calls::{Answer, Call};

pub struct Answered {
    pub answer: Answer,
    /// How much mail still waits for the caller.
    pub unread: usize,
    pub handover: Handover,
}

/// The mail or the task that an answer holds. Unless it is confirmed, dropping it gives them back.
pub struct Handover;

impl Handover {
    /// The answer has been written to the caller's connection.
    pub fn confirm(self) {}
}

/// Answers once all that the call changed is on disk. An error is for the model to read. Dropping it ends a wait.
pub async fn call(_link: &Link, _pane: PaneId, _call: Call) -> Result<Answered> {
    bail!("UNBUILT (skeleton)")
}

impl Daemon {
    pub(super) fn serve_bus(&mut self, _: ClientId, _: SessionId, _: BusRequest, responder: Responder) {
        responder.send(Err(anyhow!("UNBUILT (skeleton)")));
    }

    /// Whether a member that is about to end its turn should be told to wait instead. Never many times in a row.
    pub(super) fn holds_back_stop(&mut self, _pane: PaneId) -> bool {
        false
    }
}
