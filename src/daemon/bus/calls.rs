//! A member's calls, from their arrival until their answers are known to be written.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::oneshot;

use super::with_bus;
use crate::base::{MessageId, PaneId, SessionId};
use crate::daemon::Daemon;
use crate::daemon::tasks::Link;
use crate::model::mail::Progress;
use crate::store::Durability;
use crate::team::calls::{Answer, Call, ReadMail};
use crate::team::{Bus, Ticket, records};

/// No CLI gives up on a call this short: Codex's scripts yield after 30 s.
const SHORT_WAIT: Duration = Duration::from_secs(25);

static LAST_TICKET: AtomicU64 = AtomicU64::new(0);

type Outcome = Result<(Answer, usize)>;

#[derive(Default)]
pub struct Callers(BTreeMap<Ticket, oneshot::Sender<Outcome>>);

impl Callers {
    fn expect(&mut self, ticket: Ticket) -> oneshot::Receiver<Outcome> {
        let (sender, receiver) = oneshot::channel();
        self.0.insert(ticket, sender);
        receiver
    }

    fn tell(&mut self, ticket: Ticket, outcome: Outcome) {
        // The `Handover` of a caller that has gone gives back what this holds.
        if let Some(caller) = self.0.remove(&ticket) {
            drop(caller.send(outcome));
        }
    }
}

pub struct Answered {
    pub answer: Answer,
    /// How much mail still waits for the caller.
    pub unread: usize,
    pub handover: Handover,
}

/// The mail or the task that an answer holds. Unless it is confirmed, dropping it gives the mail back.
pub struct Handover(Option<(Link, PaneId, Ticket)>);

impl Handover {
    /// The answer has been written to the caller's connection.
    pub fn confirm(mut self) {
        self.settle(Bus::confirm);
    }

    fn settle(&mut self, outcome: fn(&mut Bus, PaneId, Ticket)) {
        let Some((link, pane, ticket)) = self.0.take() else { return };
        link.tell(move |daemon| {
            daemon.buses.callers.0.remove(&ticket);
            if let Some(session) = daemon.team_of(pane) {
                daemon.tell_bus(session, |bus| outcome(bus, pane, ticket));
            }
        });
    }
}

impl Drop for Handover {
    fn drop(&mut self) {
        self.settle(Bus::abandon);
    }
}

/// Answers once all that the call changed is on disk. An error is for the model to read. Dropping it ends a wait.
pub async fn call(link: &Link, pane: PaneId, call: Call) -> Result<Answered> {
    let ticket = Ticket(LAST_TICKET.fetch_add(1, Ordering::Relaxed));
    let mut handover = Handover(Some((link.clone(), pane, ticket)));
    let session = move |daemon: &Daemon| {
        let id = daemon.team_of(pane).context("you are no longer a member of this team")?;
        Ok(daemon.sessions.open(id)?.id)
    };
    let outcome = match call {
        Call::Read(read @ ReadMail { after_id: Some(after), .. }) => {
            let (after, limit, marks) = (MessageId(after), read.limit()?, read.marks());
            let begin = move |daemon: &mut Daemon, id| {
                let after = daemon.step_bus(id, |bus| bus.recall_after(pane, after))??;
                Ok((id, after, daemon.once_stored(Durability::Process), daemon.store.clone()))
            };
            let (id, after, stored, store) = with_bus(link, session, begin).await?;
            stored.await?;
            let found = store.call(move |database| records::recall(database, (id, pane), after, limit)).await?;
            link.with(move |daemon| daemon.ask_bus(id, ticket, |bus| bus.recalled(pane, ticket, after, found, marks)))
                .await?
        }
        call => {
            let ask = move |daemon: &mut Daemon, id| {
                let blocks = daemon.buses.teams.get(&id).is_some_and(|team| team.roster.rules.blocking_waits);
                let patience = daemon.longest_wait(pane).filter(|_| blocks).unwrap_or(SHORT_WAIT);
                daemon.ask_bus(id, ticket, |bus| bus.call(pane, ticket, call, patience))
            };
            with_bus(link, session, ask).await?
        }
    };
    let outcome = outcome.await.context("the daemon is stopping")?;
    handover.0.take_if(|_| !outcome.as_ref().is_ok_and(|(answer, _)| answer.needs_receipt()));
    outcome.map(|(answer, unread)| Answered { answer, unread, handover })
}

impl Daemon {
    fn ask_bus(
        &mut self,
        id: SessionId,
        ticket: Ticket,
        ask: impl FnOnce(&mut Bus),
    ) -> Result<oneshot::Receiver<Outcome>> {
        let outcome = self.buses.callers.expect(ticket);
        self.step_bus(id, ask).map(|()| outcome)
    }

    pub(super) fn answer_caller(&mut self, ticket: Ticket, mut answer: Result<Answer>, unread: usize) {
        if let Ok(Answer::Sent { receipts }) = &mut answer {
            for receipt in receipts.iter_mut().filter(|receipt| receipt.status == Progress::Queued) {
                receipt.held = receipt.held.or_else(|| self.notice_hold(receipt.pane));
            }
        }
        self.buses.callers.tell(ticket, answer.map(|answer| (answer, unread)));
    }
}
