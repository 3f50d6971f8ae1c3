//! Stores what the buses decide, and only then lets it happen. All that comes during one commit goes into the next, so
//! a busy team pays for the disk once for many messages.

use std::collections::{BTreeMap, VecDeque};
use std::future::Future;

use anyhow::{Context, Result, anyhow};
use tokio::sync::oneshot;

use super::views::Change;
use crate::base::SessionId;
use crate::daemon::Daemon;
use crate::protocol::Notice;
use crate::store::Durability;
use crate::team::{Effect, Output, Write, records};

/// After this much new mail, a team's old mail is looked at.
const PRUNE_AFTER: usize = 8 << 20;
/// What a message counts for beside its text, so that 2,000 short ones are enough.
const MESSAGE_WEIGHT: usize = 4 << 10;

enum Deed {
    Effect(SessionId, Effect),
    Show(SessionId, Vec<Change>),
    Tell(oneshot::Sender<()>),
}

#[derive(Default)]
pub struct Ledger {
    writes: Vec<(SessionId, Write)>,
    /// In order. The first `committing` wait for the commit that is under way, and the others for `writes`.
    deeds: VecDeque<Deed>,
    committing: Option<usize>,
    is_performing: bool,
    unpruned: BTreeMap<SessionId, usize>,
}

impl Daemon {
    pub(super) fn enter(&mut self, session: SessionId, Output { writes, effects }: Output) {
        let changes = self.buses.views.is_followed(session).then(|| writes.iter().map(Change::of).collect());
        let ledger = &mut self.buses.ledger;
        ledger.writes.extend(writes.into_iter().map(|write| (session, write)));
        ledger.deeds.extend(effects.into_iter().map(|effect| Deed::Effect(session, effect)));
        ledger.deeds.extend(changes.map(|changes| Deed::Show(session, changes)));
        self.advance();
    }

    /// Ends when all that has been entered is stored.
    pub(in crate::daemon) fn once_stored(&mut self) -> impl Future<Output = Result<()>> + Send + use<> {
        let (tell, told) = oneshot::channel();
        self.buses.ledger.deeds.push_back(Deed::Tell(tell));
        self.advance();
        async { told.await.ok().context("the team's mail and board cannot be stored; the daemon's log has the cause") }
    }

    fn advance(&mut self) {
        let ledger = &mut self.buses.ledger;
        if ledger.committing.is_some() || ledger.is_performing {
            return;
        }
        if ledger.writes.is_empty() {
            let ready = ledger.deeds.drain(..).collect();
            return self.perform(ready);
        }
        self.commit_writes();
    }

    fn commit_writes(&mut self) {
        let (link, ledger) = (self.link(), &mut self.buses.ledger);
        let writes = std::mem::take(&mut ledger.writes);
        ledger.committing = Some(ledger.deeds.len());
        for (session, write) in &writes {
            if let Write::Message(message, _) = write {
                *ledger.unpruned.entry(*session).or_insert(PRUNE_AFTER) += MESSAGE_WEIGHT + message.text.len();
            }
        }
        let due = ledger.unpruned.iter().filter(|(_, weight)| **weight >= PRUNE_AFTER);
        let due: Vec<_> = due.map(|(session, _)| *session).collect();
        ledger.unpruned.extend(due.iter().map(|session| (*session, 0)));
        // If a power cut undoes a receipt, its message is handed out once more, and says so.
        let has_only_receipts = writes.iter().all(|(_, write)| matches!(write, Write::Standing(..)));
        let durability = if has_only_receipts { Durability::Process } else { Durability::Machine };
        let stored = self.store.call_for(durability, move |database| {
            records::write(database, &writes)?;
            due.into_iter().try_for_each(|session| records::prune(database, session))
        });
        self.in_background(async move {
            let stored = stored.await.context("cannot store the team's mail and board");
            link.with(move |daemon| daemon.committed(stored)).await
        });
    }

    fn committed(&mut self, stored: Result<()>) -> Result<()> {
        let ledger = &mut self.buses.ledger;
        let count = ledger.committing.take().unwrap_or_default();
        if let Err(error) = stored {
            *ledger = Ledger::default();
            self.drop_buses(&anyhow!("{error:#}"));
            return Err(error);
        }
        let ready = ledger.deeds.drain(..count).collect();
        // The disk works on the next while these are done.
        if !ledger.writes.is_empty() {
            self.commit_writes();
        }
        self.perform(ready);
        Ok(())
    }

    /// A deed may step a bus, whose own deeds must come after these.
    fn perform(&mut self, deeds: Vec<Deed>) {
        self.buses.ledger.is_performing = true;
        for deed in deeds {
            self.guarded(|daemon| daemon.carry_out(deed));
        }
        let ledger = &mut self.buses.ledger;
        ledger.is_performing = false;
        if !ledger.deeds.is_empty() || !ledger.writes.is_empty() {
            self.advance();
        }
    }

    fn carry_out(&mut self, deed: Deed) {
        match deed {
            Deed::Effect(_, Effect::Answer(ticket, answer, unread)) => self.answer_caller(ticket, answer, unread),
            Deed::Effect(session, Effect::Ring(pane, notice)) => self.ring(session, pane, notice),
            Deed::Effect(_, Effect::Hush(pane)) => self.hush(pane),
            Deed::Effect(session, Effect::Start(pane)) => self.start_for_bus(session, pane),
            Deed::Effect(_, Effect::Alert(pane, text)) => self.send_notice(pane, Notice::Team(text), 0),
            Deed::Show(session, changes) => self.show_changes(session, changes),
            // Whoever has asked may have gone.
            Deed::Tell(tell) => _ = tell.send(()),
        }
    }
}
