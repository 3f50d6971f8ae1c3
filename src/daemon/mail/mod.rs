//! Messages that wait for agents, and the one path by which Muster types text.

use anyhow::{Result, anyhow};

use super::Daemon;
use super::clients::ClientId;
use super::outbox::Responder;
use super::tasks::Link;
use crate::base::{MessageId, PaneId};
use crate::protocol::MailRequest;

/// Stores a message from the user for the agent in a pane, which need not run yet. Wakes nothing.
pub async fn queue(_link: &Link, _pane: PaneId, _text: String) -> Result<MessageId> {
    Ok(MessageId(0))
}

impl Daemon {
    pub(super) fn serve_mail(&mut self, _client: ClientId, _request: MailRequest, responder: Responder) {
        responder.send(Err(anyhow!("UNBUILT")));
    }

    /// Whether ending the agent would lose text that the user has typed there, or hold up a message.
    pub(super) fn has_unsent_text(&self, _pane: PaneId) -> bool {
        false
    }
}
