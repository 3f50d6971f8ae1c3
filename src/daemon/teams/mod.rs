//! Launch profiles, and changes to who is in a team.

use anyhow::anyhow;

use super::Daemon;
use super::clients::ClientId;
use super::outbox::Responder;
use crate::protocol::TeamRequest;

impl Daemon {
    pub(super) fn serve_teams(&mut self, _client: ClientId, _request: TeamRequest, responder: Responder) {
        responder.send(Err(anyhow!("UNBUILT (profiles; `Demo` is demo's)")));
    }
}
