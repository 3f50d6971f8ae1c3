//! Wakes a member: starts its agent, or gives it a notice by its CLI's own route or by typing.

use std::collections::BTreeMap;

use anyhow::Context;

use crate::base::{PaneId, SessionId};
use crate::daemon::{Daemon, sessions};

#[derive(Default)]
pub struct Bells {
    /// The number of each notice that is wanted and not yet taken.
    ringing: BTreeMap<PaneId, u64>,
    last: u64,
}

impl Daemon {
    pub(super) fn ring(&mut self, session: SessionId, pane: PaneId, notice: String) {
        let bells = &mut self.buses.bells;
        bells.last += 1;
        let number = bells.last;
        bells.ringing.insert(pane, number);
        // The user's own words go first, and only typing keeps that order.
        let pushed = if self.has_typing_to_do(pane) { None } else { self.push_notice(pane, &notice) };
        let Some(pushed) = pushed else { return self.type_notice(pane, notice) };
        let link = self.link();
        // It may take a while, which must not keep the daemon from stopping.
        tokio::spawn(async move {
            let pushed = pushed.await;
            link.tell(move |daemon| match pushed {
                Ok(()) => daemon.notice_taken(pane),
                Err(error) if daemon.buses.bells.ringing.get(&pane) == Some(&number) => {
                    tracing::warn!("a notice for pane {pane} of session {session} is typed instead: {error:#}");
                    daemon.type_notice(pane, notice);
                }
                Err(error) => tracing::debug!("a notice that is no longer wanted has failed: {error:#}"),
            });
        });
    }

    pub(in crate::daemon) fn notice_taken(&mut self, pane: PaneId) {
        self.buses.bells.ringing.remove(&pane);
        if let Some(session) = self.team_of(pane) {
            self.tell_bus(session, |bus| bus.heard(pane));
        }
    }

    pub(super) fn hush(&mut self, pane: PaneId) {
        self.buses.bells.ringing.remove(&pane);
        self.withdraw_notice(pane);
    }

    pub(super) fn hush_all(&mut self) {
        std::mem::take(&mut self.buses.bells.ringing).into_keys().for_each(|pane| self.withdraw_notice(pane));
    }

    pub(super) fn start_for_bus(&mut self, session: SessionId, pane: PaneId) {
        let own = self.buses.teams.get(&session).and_then(|team| team.environment.clone());
        let environment = self.sessions.environment_of_team(session).or(own);
        let (link, ended) = (self.link(), self.finish_stopping(pane));
        self.in_background(async move {
            let started = async {
                ended.await?;
                sessions::wake(&link, pane, environment.context("no client has given it an environment yet")?).await
            };
            let started = started.await;
            link.with(move |daemon| {
                daemon.see_team(session);
                let cause = started.map_or_else(|error| format!("{error:#}"), |()| "it ended at once".into());
                // One that is seen to run is no longer being started, so this says nothing of it.
                daemon.tell_bus(session, |bus| bus.cannot_start(pane, &cause));
                Ok(())
            })
            .await
        });
    }
}
