//! Stores what the buses decide, and only then lets it happen.
//!
//! A change takes effect once it is committed, and so outlives the daemon. Whoever asked for it is answered only once
//! the disk has it too. All that comes during one commit or sync goes into the next, so a busy team shares their cost.

use std::collections::{BTreeMap, VecDeque};
use std::future::Future;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tokio::sync::oneshot;

use super::views::Change;
use crate::base::SessionId;
use crate::daemon::Daemon;
use crate::daemon::tasks::blocking;
use crate::protocol::Notice;
use crate::store::Durability;
use crate::team::calls::Answer;
use crate::team::{Effect, Output, Write, records};

/// After this much new mail, a team's old mail is looked at.
const PRUNE_AFTER: usize = 8 << 20;
/// What a message counts for beside its text, so that 2,000 short ones are enough.
const MESSAGE_WEIGHT: usize = 4 << 10;
/// With this many callers waiting, a commit lets more of them come first. Otherwise 64 busy members cause a commit and
/// a sync for every message or two, which takes a quarter of two cores.
const CROWD: usize = 3;
const GATHERING: Duration = Duration::from_millis(1);

enum Deed {
    Effect(SessionId, Effect),
    Show(SessionId, Vec<Change>),
    Tell(Durability, oneshot::Sender<()>),
}

impl Deed {
    fn acknowledges(&self) -> bool {
        use Answer::{Sent, Task, Tasks};
        matches!(
            self,
            Self::Tell(Durability::Machine, _)
                | Self::Effect(_, Effect::Answer(_, Ok(Sent { .. } | Task { .. } | Tasks { .. }), _))
        )
    }
}

#[derive(Default)]
pub struct Ledger {
    writes: Vec<(SessionId, Write)>,
    /// In order. The first `committing` wait for the commit that is under way, and the others for `writes`.
    deeds: VecDeque<Deed>,
    committing: Option<usize>,
    is_performing: bool,
    /// They are committed, and wait for the next sync.
    acknowledgements: Vec<Deed>,
    /// How many wait for the sync that is under way.
    syncing: Option<usize>,
    /// More than receipts has been committed since the last sync began.
    needs_sync: bool,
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
    pub(in crate::daemon) fn once_stored(
        &mut self,
        durability: Durability,
    ) -> impl Future<Output = Result<()>> + Send + use<> {
        let (tell, told) = oneshot::channel();
        self.buses.ledger.deeds.push_back(Deed::Tell(durability, tell));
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
        self.commit_soon(0);
    }

    /// `leaving` is how many callers a commit has just served.
    fn commit_soon(&mut self, leaving: usize) {
        let (link, ledger) = (self.link(), &mut self.buses.ledger);
        let coming = ledger.deeds.iter().filter(|deed| deed.acknowledges()).take(CROWD).count();
        if coming + leaving + ledger.acknowledgements.len() + ledger.syncing.unwrap_or_default() < CROWD {
            return self.commit_writes();
        }
        ledger.committing = Some(0);
        self.in_background(async move {
            tokio::time::sleep(GATHERING).await;
            link.with(|daemon| {
                daemon.commit_writes();
                Ok(())
            })
            .await
        });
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
        let needs_sync = writes.iter().any(|(_, write)| !matches!(write, Write::Standing(..)));
        let stored = self.store.call_for(Durability::Process, move |database| {
            records::write(database, &writes)?;
            due.into_iter().try_for_each(|session| records::prune(database, session))
        });
        self.in_background(async move {
            let stored = stored.await.context("cannot store the team's mail and board");
            link.with(move |daemon| daemon.committed(stored, needs_sync)).await
        });
    }

    fn committed(&mut self, stored: Result<()>, needs_sync: bool) -> Result<()> {
        let ledger = &mut self.buses.ledger;
        let count = ledger.committing.take().unwrap_or_default();
        if let Err(error) = stored {
            ledger.writes.clear();
            let void: Vec<_> = ledger.deeds.drain(..).collect();
            self.refuse(void, &format!("the call has had no effect: {error:#}"));
            self.drop_buses();
            return Err(error);
        }
        ledger.needs_sync |= needs_sync;
        let ready: Vec<_> = ledger.deeds.drain(..count).collect();
        // The disk works on the next while these are done.
        if !ledger.writes.is_empty() {
            self.commit_soon(ready.iter().filter(|deed| deed.acknowledges()).count());
        }
        self.perform(ready);
        Ok(())
    }

    /// A deed may step a bus, whose own deeds must come after these.
    fn perform(&mut self, deeds: Vec<Deed>) {
        self.buses.ledger.is_performing = true;
        for deed in deeds {
            let ledger = &mut self.buses.ledger;
            if deed.acknowledges() && (ledger.needs_sync || ledger.syncing.is_some()) {
                ledger.acknowledgements.push(deed);
            } else {
                self.guarded(|daemon| daemon.carry_out(deed));
            }
        }
        self.sync_writes();
        let ledger = &mut self.buses.ledger;
        ledger.is_performing = false;
        if !ledger.deeds.is_empty() || !ledger.writes.is_empty() {
            self.advance();
        }
    }

    fn sync_writes(&mut self) {
        let (link, store, ledger) = (self.link(), self.store.clone(), &mut self.buses.ledger);
        if ledger.syncing.is_some() || (!ledger.needs_sync && ledger.acknowledgements.is_empty()) {
            return;
        }
        (ledger.syncing, ledger.needs_sync) = (Some(ledger.acknowledgements.len()), false);
        let deeds = std::mem::take(&mut ledger.acknowledgements);
        self.in_background(async move {
            let synced = blocking(move || store.sync()).await;
            link.with(move |daemon| {
                daemon.buses.ledger.syncing = None;
                daemon.sync_writes();
                match &synced {
                    Ok(()) => deeds.into_iter().for_each(|deed| daemon.carry_out(deed)),
                    Err(error) => daemon.refuse(deeds, &format!("it is done, but may not be on disk: {error:#}")),
                }
                synced
            })
            .await
        });
    }

    fn refuse(&mut self, deeds: Vec<Deed>, cause: &str) {
        for deed in deeds {
            if let Deed::Effect(_, Effect::Answer(ticket, ..)) = deed {
                self.answer_caller(ticket, Err(anyhow!("{cause}")), 0);
            }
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
            Deed::Tell(_, tell) => _ = tell.send(()),
        }
    }
}
