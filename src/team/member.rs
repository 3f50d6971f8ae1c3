//! What the bus knows of one member.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::{Sight, Ticket};
use crate::base::{MessageId, PaneId, TaskId, Time};
use crate::model::mail::{Hold, Progress};
use crate::model::team::{Activity, MUSTER};

#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub pane: PaneId,
    pub name: Arc<str>,
    pub role: String,
    pub cli: String,
    pub model: Option<String>,
    pub capabilities: Vec<String>,
    pub folder: PathBuf,
    pub branch: Option<String>,
}

/// What is stored of a member. Its mail is read in order, so three marks give the receipts of all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    /// Its agent has been told of the messages up to this one.
    pub told: MessageId,
    /// These have been put into an answer.
    pub handed: MessageId,
    /// These have been written to its connection.
    pub read: MessageId,
    pub paused: bool,
    /// It has been given work that the lead has not heard the end of.
    pub owes_report: bool,
    pub has_left: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Envelope {
    pub id: MessageId,
    pub to: PaneId,
    pub from: Arc<str>,
    /// `None` for a report.
    pub sender: Option<PaneId>,
    pub key: Option<Arc<str>>,
    pub text: Arc<str>,
    pub sent: Time,
    /// How long the chain of answers that it ends is. It is not stored.
    pub depth: u32,
}

/// A call that has no answer yet.
#[derive(Clone, Copy, Debug)]
pub struct Wait {
    pub ticket: Ticket,
    pub until: Instant,
}

#[derive(Clone, Copy, Debug)]
pub struct Read {
    pub ticket: Ticket,
    pub limit: usize,
    pub marks: bool,
}

/// An answer that may or may not have reached the member.
#[derive(Clone, Copy, Debug)]
pub struct Handout {
    pub ticket: Ticket,
    pub up_to: Option<MessageId>,
    pub task: Option<TaskId>,
    pub until: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bell {
    Quiet,
    Ringing,
    /// The agent has taken the notice, and has until then to begin its turn.
    Heard(Instant),
}

/// A ready task that a member is woken for. Any other may still claim it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offer {
    pub task: TaskId,
    pub since: Instant,
}

pub struct Member {
    pub identity: Identity,
    /// Its capabilities, name and role, in lower case.
    pub abilities: BTreeSet<String>,
    pub standing: Standing,
    pub sight: Sight,
    /// Its unread mail, oldest first.
    pub inbox: VecDeque<Envelope>,
    pub inbox_bytes: usize,
    pub wait: Option<Wait>,
    /// They wait for the handouts to be settled, so that mail stays in order.
    pub reads: VecDeque<Read>,
    pub handouts: Vec<Handout>,
    /// Its latest messages that had a key, each with its recipient.
    pub keys: VecDeque<(Arc<str>, PaneId, MessageId)>,
    pub bell: Bell,
    /// How many notices it has ignored in a row, and when it took the last.
    pub rings: u32,
    pub last_ring: Instant,
    pub offer: Option<Offer>,
    /// The tasks that it has given back or lost, which it is not offered again.
    pub declined: BTreeSet<TaskId>,
    pub wants_start: bool,
    pub is_starting: bool,
    /// Its last start has failed, which its pane does not show.
    pub has_failed_to_start: bool,
    /// A turn of its has ended in this step, or it has begun to wait.
    pub has_come_to_rest: bool,
    /// When it last worked or called. Its leases run from then.
    pub last_sign: Instant,
    pub last_word_to_lead: Option<Instant>,
    /// The last report that it is idle.
    pub idle_report: Option<MessageId>,
    /// That of the last message that it has read, and when it did.
    pub depth: (u32, Instant),
    /// How often it has been kept from ending its turn since it last waited.
    pub held_stops: u32,
}

impl Identity {
    /// Of someone who is on no roster.
    pub(super) fn lost(pane: PaneId) -> Self {
        let (name, folder) = (format!("the member of pane {pane}").into(), PathBuf::new());
        let (role, cli, model, capabilities, branch) = Default::default();
        Self { pane, name, role, cli, model, capabilities, folder, branch }
    }

    pub(super) fn abilities(&self) -> BTreeSet<String> {
        let all = self.capabilities.iter().map(String::as_str).chain([&*self.name, &self.role]);
        all.filter(|each| !each.is_empty()).map(str::to_lowercase).collect()
    }
}

impl Standing {
    pub fn progress(&self, message: MessageId) -> Progress {
        match message {
            _ if message <= self.read => Progress::Read,
            _ if message <= self.told => Progress::Delivered,
            _ => Progress::Queued,
        }
    }
}

impl Envelope {
    pub(super) fn report(id: MessageId, to: PaneId, text: String, sent: Time, depth: u32) -> Self {
        Self { id, to, from: MUSTER.into(), sender: None, key: None, text: text.into(), sent, depth }
    }
}

impl Member {
    pub fn new(identity: Identity, standing: Standing, now: Instant) -> Self {
        Self {
            abilities: identity.abilities(),
            identity,
            standing,
            sight: Sight::default(),
            inbox: VecDeque::new(),
            inbox_bytes: 0,
            wait: None,
            reads: VecDeque::new(),
            handouts: Vec::new(),
            keys: VecDeque::new(),
            bell: Bell::Quiet,
            rings: 0,
            last_ring: now,
            offer: None,
            declined: BTreeSet::new(),
            wants_start: false,
            is_starting: false,
            has_failed_to_start: false,
            has_come_to_rest: false,
            last_sign: now,
            last_word_to_lead: None,
            idle_report: None,
            depth: (0, now),
            held_stops: 0,
        }
    }

    pub fn activity(&self) -> Activity {
        if self.wait.is_some() { Activity::Waiting } else { self.sight.activity }
    }

    /// It has crashed or cannot start, so no task starts it.
    pub fn is_down(&self) -> bool {
        let has_failed = self.sight.mishap || self.has_failed_to_start;
        self.sight.activity == Activity::Stopped && has_failed && !self.is_starting
    }

    pub fn open_calls(&self) -> impl Iterator<Item = Ticket> {
        self.reads.iter().map(|read| read.ticket).chain(self.wait.map(|wait| wait.ticket))
    }

    /// How much of its unread mail is in no answer that is on its way.
    pub fn unseen(&self) -> usize {
        let out = self.handouts.iter().filter_map(|handout| handout.up_to).max();
        self.inbox.len() - self.inbox.partition_point(|message| Some(message.id) <= out)
    }

    /// Why it has not been told of its newest mail, as far as the bus knows.
    pub fn hold(&self) -> Option<Hold> {
        self.inbox.back().filter(|newest| newest.id > self.standing.told)?;
        match self.activity() {
            _ if self.standing.paused => Some(Hold::Paused),
            Activity::Stopped => Some(Hold::Starting),
            Activity::Unknown => Some(Hold::Unknown),
            Activity::Blocked => Some(Hold::Dialog),
            Activity::Working => Some(Hold::Working),
            Activity::Idle if self.bell == Bell::Quiet && self.rings > 0 => Some(Hold::Unconfirmed),
            Activity::Idle | Activity::Waiting => None,
        }
    }

    pub fn is_able(&self, required: &[String]) -> bool {
        required.iter().all(|each| self.abilities.contains(each))
    }
}
