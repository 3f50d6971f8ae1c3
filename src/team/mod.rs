//! TeamBus: the agents' mail and task board, as rules that do no IO and are given the time.
//!
//! Each step gives writes and effects. No effect may happen before the writes up to it are stored, so nobody learns of
//! what a crash would undo. A bus whose writes have failed is dropped, and made again from what is stored.

mod board;
pub mod calls;
mod cards;
mod dispatch;
mod member;
mod planning;
mod presence;
mod reading;
pub mod records;
mod sending;
#[cfg(test)]
mod tests;
mod work;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use self::board::Board;
use self::calls::{Answer, Call};
use self::member::Member;
pub use self::member::{Envelope, Identity, Standing};
pub use self::presence::Sight;
use crate::base::{MessageId, PaneId, TaskId, Time};
use crate::model::profile::Rules;
use crate::model::team::Task;

/// Names one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub u64);

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub now: Instant,
    pub time: Time,
}

/// One count for all teams' mail and the user's messages.
#[derive(Clone, Debug, Default)]
pub struct MessageIds(Arc<AtomicU32>);

impl MessageIds {
    pub fn after(last: MessageId) -> Self {
        Self(Arc::new(last.0.into()))
    }

    pub fn next(&self) -> MessageId {
        MessageId(self.0.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Roster {
    pub lead: PaneId,
    pub rules: Rules,
    pub members: Vec<Identity>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    /// With its recipient's name.
    Message(Envelope, Arc<str>),
    /// The receipts of the member's messages after this id may have changed.
    Standing(PaneId, Standing, MessageId),
    Task(Arc<Task>),
    DropTask(TaskId),
}

#[derive(Debug)]
pub enum Effect {
    /// With how much more mail waits. One that `needs_receipt` is followed by `Bus::confirm` or `Bus::abandon`.
    Answer(Ticket, Result<Answer>, usize),
    /// Gives the member's agent this notice, and then calls `Bus::heard`.
    Ring(PaneId, String),
    /// Takes the notice back, if it still can.
    Hush(PaneId),
    /// Shows in `Bus::see`, or else gives `Bus::cannot_start`.
    Start(PaneId),
    /// The user must be told of this, which concerns that member.
    Alert(PaneId, String),
}

#[derive(Debug, Default)]
pub struct Output {
    pub writes: Vec<Write>,
    pub effects: Vec<Effect>,
}

/// What an earlier bus has written.
#[derive(Debug, Default)]
pub struct Stored {
    pub standings: BTreeMap<PaneId, Standing>,
    /// Oldest first: those that are unread, and those with a key, whose text is left out if they are read.
    pub messages: Vec<Envelope>,
    pub tasks: Vec<Task>,
}

pub struct Bus {
    lead: PaneId,
    rules: Rules,
    members: BTreeMap<PaneId, Member>,
    /// In lower case.
    names: BTreeMap<String, PaneId>,
    board: Board,
    ids: MessageIds,
    clock: Clock,
    /// How many members run. With none, no lease runs out and only the user starts one.
    running: usize,
    /// The user has acted in this step.
    roused: bool,
    /// The members whose duties may have changed in this step.
    touched: BTreeSet<PaneId>,
    needs_dispatch: bool,
    /// The members that had an offer after the last dispatch.
    offered: Vec<PaneId>,
    /// The ready tasks that nobody will come for, which the lead has been told.
    stranded: BTreeSet<TaskId>,
    /// How often each task has failed or been given back since the user last spoke.
    setbacks: BTreeMap<TaskId, u32>,
    /// Never later than anything that is due.
    due: Option<Instant>,
    output: Output,
}

impl Bus {
    /// Every member is stopped until it is seen. Also gives what follows from changes to the roster since then.
    pub fn restore(roster: Roster, stored: Stored, ids: MessageIds, clock: Clock) -> (Self, Output) {
        let mut bus = Self {
            lead: roster.lead,
            rules: roster.rules,
            members: BTreeMap::new(),
            names: BTreeMap::new(),
            board: Board::new(stored.tasks, clock.now),
            ids,
            clock,
            running: 0,
            roused: false,
            touched: BTreeSet::new(),
            needs_dispatch: true,
            offered: Vec::new(),
            stranded: BTreeSet::new(),
            setbacks: BTreeMap::new(),
            due: None,
            output: Output::default(),
        };
        // Those who have left since are seated too, so that their leaving is dealt with as any other.
        let known = stored.standings.iter().filter(|(_, standing)| !standing.has_left).map(|(pane, _)| *pane);
        let addressed = stored.messages.iter().map(|message| message.to);
        let unknown = addressed.filter(|pane| !stored.standings.contains_key(pane));
        let seated = roster.members.iter().map(|identity| identity.pane);
        for pane in known.chain(unknown).chain(bus.board.holders()).chain(seated).collect::<BTreeSet<_>>() {
            let standing = stored.standings.get(&pane).copied().unwrap_or_default();
            bus.members.insert(pane, Member::new(Identity::lost(pane), standing, clock.now));
        }
        stored.messages.into_iter().for_each(|message| bus.restore_message(message));
        for (pane, member) in &mut bus.members {
            member.wants_start = !member.inbox.is_empty() || bus.board.held_by(*pane).next().is_some();
        }
        let ((), output) = bus.step(clock, |bus| bus.set_roster(roster));
        (bus, output)
    }

    /// Makes a change, and works out all that follows from it.
    pub fn step<T>(&mut self, clock: Clock, change: impl FnOnce(&mut Self) -> T) -> (T, Output) {
        self.clock = clock;
        if self.due.take_if(|due| *due <= clock.now).is_some() {
            self.touch_all();
        }
        let result = change(self);
        self.settle();
        self.roused = false;
        self.output.writes.extend(self.board.take_writes());
        (result, std::mem::take(&mut self.output))
    }

    /// When an empty step is next needed.
    pub fn deadline(&self) -> Option<Instant> {
        self.due
    }

    /// Those that have no answer yet.
    pub fn open_calls(&self) -> impl Iterator<Item = Ticket> {
        self.members.values().flat_map(Member::open_calls)
    }

    /// `patience` is the longest that it may wait.
    pub fn call(&mut self, pane: PaneId, ticket: Ticket, call: Call, patience: Duration) {
        let answer = self.serve(pane, ticket, call, patience).transpose();
        answer.into_iter().for_each(|answer| self.answer(pane, ticket, answer));
    }

    /// Gives `None` for a call that is answered later.
    fn serve(&mut self, pane: PaneId, ticket: Ticket, call: Call, patience: Duration) -> Result<Option<Answer>> {
        self.member(pane)?.last_sign = self.clock.now;
        Ok(Some(match call {
            Call::Teammates => self.teammates(pane),
            Call::Send(mail) => self.send(pane, mail)?,
            Call::Read(read) => return self.read(pane, ticket, read).map(|()| None),
            Call::Wait(wait) => return self.wait(pane, ticket, wait, patience).map(|()| None),
            Call::AddTasks(add) => self.add_tasks(pane, add.tasks)?,
            Call::ListTasks(list) => self.list_tasks(pane, list)?,
            Call::ClaimTask(claim) => self.claim_task(pane, ticket, claim)?,
            Call::UpdateTask(update) => self.update_task(pane, update)?,
        }))
    }

    fn settle(&mut self) {
        while !self.touched.is_empty() || self.needs_dispatch {
            let mut touched = std::mem::take(&mut self.touched);
            touched.iter().for_each(|pane| self.hand_out(*pane));
            if std::mem::take(&mut self.needs_dispatch) {
                self.dispatch();
                self.report_stranded();
            }
            // Only now is it known who has nothing to do. Even a wait of no length has had its chance of a task.
            touched.extend(&self.touched);
            for pane in touched {
                self.report_if_resting(pane);
                self.end_overdue_wait(pane);
                self.attend(pane);
            }
        }
    }

    fn answer(&mut self, pane: PaneId, ticket: Ticket, answer: Result<Answer>) {
        let unread = self.members.get(&pane).map_or(0, Member::unseen);
        self.output.effects.push(Effect::Answer(ticket, answer, unread));
    }

    /// Also has it attended to at the end of the step.
    fn member(&mut self, pane: PaneId) -> Result<&mut Member> {
        self.touched.insert(pane);
        self.members.get_mut(&pane).context("you are no longer a member of this team")
    }

    fn name(&self, pane: PaneId) -> Arc<str> {
        self.members.get(&pane).map_or_else(|| Identity::lost(pane).name, |member| member.identity.name.clone())
    }

    fn named(&self, name: &str) -> Option<PaneId> {
        self.names.get(&name.trim().trim_start_matches('@').to_lowercase()).copied()
    }

    fn touch_all(&mut self) {
        self.touched.extend(self.members.keys());
        self.needs_dispatch = true;
    }

    /// Whether the time has come. If not, there is a step then.
    fn is_due(&mut self, at: Instant) -> bool {
        if at > self.clock.now {
            self.due = Some(self.due.map_or(at, |due| due.min(at)));
        }
        at <= self.clock.now
    }

    fn change_standing(&mut self, pane: PaneId, change: impl FnOnce(&mut Standing)) {
        let Some(standing) = self.members.get_mut(&pane).map(|member| &mut member.standing) else { return };
        let before = *standing;
        change(standing);
        standing.handed = standing.handed.max(standing.read);
        standing.told = standing.told.max(standing.handed);
        if *standing != before {
            let moved = if standing.read == before.read { before.told } else { before.read };
            self.output.writes.push(Write::Standing(pane, *standing, moved));
        }
    }
}

/// For a sentence.
fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// For ids, of which a model should not have to read thousands.
fn some_of<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let first = listed(items.by_ref().take(50));
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

fn shortened(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.into() }
}

/// A caller's own text, for an error.
fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text, 80))
}
