//! Changes to a session that no request waits for, and that leave its members and its phase as they are.
//!
//! Each member that starts makes one, and a session is sent and stored whole. So those of a large team are gathered.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::records;
use crate::base::SessionId;
use crate::daemon::Daemon;
use crate::model::session::Session;
use crate::protocol::Event;

/// In members.
const LARGE: usize = 16;
const GATHERING: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Unpublished {
    sessions: BTreeSet<SessionId>,
    pub due: Option<Instant>,
}

impl Daemon {
    pub(super) fn note_in_session(&mut self, id: SessionId, change: impl FnOnce(&mut Session)) {
        if let Some(session) = self.sessions.all.get_mut(&id).filter(|session| session.members.len() > LARGE) {
            change(session);
            self.sessions.unpublished.sessions.insert(id);
            self.sessions.unpublished.due.get_or_insert_with(|| Instant::now() + GATHERING);
            return;
        }
        let stored = self.update_session(id, change);
        self.in_background(async { stored?.await.context("cannot store a session") });
    }

    pub(super) fn publish_notes(&mut self) {
        let ids = std::mem::take(&mut self.sessions.unpublished).sessions;
        for session in ids.iter().filter_map(|id| self.sessions.all.get(id).cloned()) {
            self.clients.tell_observers(&Event::Sessions(vec![session.clone()]));
            self.store.write(move |database| records::put_session(database, &session));
        }
    }
}
