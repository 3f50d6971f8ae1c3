//! What a team needs of a member's CLI: its own way to be woken, and how long it can wait.
//!
//! A CLI that can be woken keeps one call of its hook waiting. The notice is the answer to that call.

use std::future::Future;
use std::pin::Pin;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::oneshot;

use crate::base::PaneId;
use crate::daemon::Daemon;
use crate::daemon::clients::ClientId;

/// A CLI takes a notice within a tenth of this, or it has lost or withheld it.
const TAKEN_WITHIN: Duration = Duration::from_secs(3);

/// Ends once the CLI has taken the notice.
pub type Pushed = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

#[derive(Default)]
pub struct Route {
    listener: Option<(ClientId, oneshot::Sender<String>)>,
    /// The notice that is on its way, and who waits for that.
    pushed: Option<(String, oneshot::Sender<()>)>,
}

impl Route {
    /// A turn has begun that nobody typed.
    pub fn woken(&mut self, prompt: &str) {
        if let Some((_, taken)) = self.pushed.take_if(|(notice, _)| prompt.contains(&**notice))
            && taken.send(()).is_err()
        {
            tracing::debug!("an agent has taken its notice late");
        }
    }
}

impl Daemon {
    /// Ends the call that listened before.
    pub(super) fn listen(&mut self, client: ClientId, pane: PaneId) -> Result<oneshot::Receiver<String>> {
        let (listener, notice) = oneshot::channel();
        self.agents.get(pane)?.route.listener = Some((client, listener));
        Ok(notice)
    }

    /// Starts a turn of an idle agent with no key pressed. With `None` or a failure, the notice is typed.
    pub(in crate::daemon) fn push_notice(&mut self, pane: PaneId, notice: &str) -> Option<Pushed> {
        let route = &mut self.agents.running.get_mut(&pane)?.route;
        let (_, listener) = route.listener.take().filter(|(client, _)| self.clients.outbox(*client).is_some())?;
        listener.send(notice.to_owned()).ok()?;
        let (taken, outcome) = oneshot::channel();
        route.pushed = Some((notice.to_owned(), taken));
        Some(Box::pin(async move {
            let outcome = tokio::time::timeout(TAKEN_WITHIN, outcome).await;
            outcome.context("the agent has not taken its notice")?.context("the agent has ended")
        }))
    }

    /// How long one call of a tool may take in this agent, where its team has blocking waits.
    pub(in crate::daemon) fn longest_wait(&self, pane: PaneId) -> Option<Duration> {
        self.sessions.with_member(pane)?.0.bus_team().filter(|team| team.rules.blocking_waits)?;
        self.definition_of(pane)?.team.as_ref()?.longest_wait_seconds.map(Duration::from_secs)
    }
}
