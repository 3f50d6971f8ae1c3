//! Reading and waiting. A message leaves its inbox only when an answer that holds it is known to be written.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use super::calls::{self, Answer, LONGEST_TEXT, Letter, ReadMail};
use super::member::{Bell, Envelope, Handout, Read, Wait};
use super::{Bus, Ticket};
use crate::base::{MessageId, PaneId, TaskId};

/// Of one member's calls whose answers are due or on their way.
const MOST_OPEN_CALLS: usize = 64;
/// An answer that has not been written by then is taken to be lost.
const HANDOUT: Duration = Duration::from_secs(10);

const PAUSED: &str = "You and a teammate have answered each other for too long, so you are paused until the user lets \
                      you go on. End your turn.";
const NOTHING: &str = "Nothing has come. If you have nothing else to do, end your turn: mail or a task wakes you.";
const WAIT_AGAIN: &str = "Nothing has come yet. Wait again.";
const SUPERSEDED: &str = "A later wait of yours has taken this one's place.";

/// The first of them that fit into one answer, and whether there are more.
pub fn page<E>(messages: impl Iterator<Item = Result<Envelope, E>>, limit: usize) -> Result<(Vec<Envelope>, bool), E> {
    let (mut page, mut bytes) = (Vec::new(), 0);
    for message in messages {
        let message = message?;
        bytes += message.text.len();
        if page.len() == limit || (bytes > LONGEST_TEXT && !page.is_empty()) {
            return Ok((page, true));
        }
        page.push(message);
    }
    Ok((page, false))
}

fn nothing(note: &'static str) -> Answer {
    Answer::Mail { messages: Vec::new(), task: None, has_more: false, note: Some(note) }
}

impl Bus {
    fn check_open_calls(&mut self, pane: PaneId) -> Result<()> {
        let member = self.member(pane)?;
        let open = member.reads.len() + member.handouts.len();
        ensure!(open < MOST_OPEN_CALLS, "you have {open} calls under way, which is the limit");
        Ok(())
    }

    pub(super) fn read(&mut self, pane: PaneId, ticket: Ticket, read: ReadMail) -> Result<()> {
        self.check_open_calls(pane)?;
        let read = Read { ticket, limit: read.limit()?, marks: read.marks() };
        self.member(pane)?.reads.push_back(read);
        Ok(())
    }

    /// Where a read of stored mail begins. Mail that has never been handed out is not skipped.
    pub fn recall_after(&mut self, pane: PaneId, after: MessageId) -> Result<MessageId> {
        self.check_open_calls(pane)?;
        Ok(after.min(self.member(pane)?.standing.handed))
    }

    /// Answers such a read with what the store had after that id.
    pub fn recalled(
        &mut self,
        pane: PaneId,
        ticket: Ticket,
        after: MessageId,
        found: (Vec<Envelope>, bool),
        marks: bool,
    ) {
        let now = self.clock.now;
        let is_paused = self.member(pane).map(|member| {
            member.last_sign = now;
            member.standing.paused
        });
        let answer = is_paused.map(|is_paused| {
            if is_paused {
                return nothing(PAUSED);
            }
            if marks {
                self.mark_read(pane, after);
            }
            self.hand_over(pane, ticket, found, marks)
        });
        self.answer(pane, ticket, answer);
    }

    pub(super) fn wait(&mut self, pane: PaneId, ticket: Ticket, wait: calls::Wait, patience: Duration) -> Result<()> {
        let until = self.clock.now + wait.seconds.map_or(patience, Duration::from_secs).min(patience);
        self.end_wait(pane, SUPERSEDED);
        let member = self.member(pane)?;
        (member.held_stops, member.has_come_to_rest, member.wait) = (0, true, Some(Wait { ticket, until }));
        self.needs_dispatch = true;
        Ok(())
    }

    /// Answers the reads and the wait that can be answered.
    pub(super) fn hand_out(&mut self, pane: PaneId) {
        let handouts = self.members.get(&pane).map(|member| member.handouts.clone()).unwrap_or_default();
        for handout in handouts {
            if self.is_due(handout.until) {
                self.abandon(pane, handout.ticket);
            }
        }
        while let Some(member) = self.members.get_mut(&pane).filter(|member| member.handouts.is_empty()) {
            let is_paused = member.standing.paused;
            let ends_wait = is_paused || !member.inbox.is_empty();
            let wait = |wait: Wait| Read { ticket: wait.ticket, limit: ReadMail::USUAL_LIMIT, marks: true };
            let Some(read) = member.reads.pop_front().or_else(|| member.wait.take_if(|_| ends_wait).map(wait)) else {
                break;
            };
            let Ok(found) = page(member.inbox.iter().cloned().map(Ok::<_, std::convert::Infallible>), read.limit);
            let answer = if is_paused { nothing(PAUSED) } else { self.hand_over(pane, read.ticket, found, read.marks) };
            self.answer(pane, read.ticket, Ok(answer));
        }
    }

    pub(super) fn end_overdue_wait(&mut self, pane: PaneId) {
        let Some(wait) = self.members.get(&pane).and_then(|member| member.wait) else { return };
        if self.is_due(wait.until) {
            self.end_wait(pane, if self.rules.wait_before_stop { WAIT_AGAIN } else { NOTHING });
        }
    }

    pub(super) fn end_wait(&mut self, pane: PaneId, note: &'static str) {
        if let Some(wait) = self.member(pane).ok().and_then(|member| member.wait.take()) {
            self.needs_dispatch = true;
            self.answer(pane, wait.ticket, Ok(nothing(note)));
        }
    }

    fn hand_over(
        &mut self,
        pane: PaneId,
        ticket: Ticket,
        (page, has_more): (Vec<Envelope>, bool),
        marks: bool,
    ) -> Answer {
        let handed = self.members.get(&pane).map(|member| member.standing.handed).unwrap_or_default();
        if let Some(last) = page.last().map(|message| message.id) {
            self.change_standing(pane, |standing| standing.handed = standing.handed.max(last));
            if marks {
                self.note_handout(pane, ticket, Some(last), None);
            }
        }
        let letter = |Envelope { id, from, text, .. }| Letter {
            id: id.0,
            from: from.to_string(),
            content: text.to_string(),
            repeated: id <= handed,
        };
        Answer::Mail { messages: page.into_iter().map(letter).collect(), task: None, has_more, note: None }
    }

    pub(super) fn note_handout(
        &mut self,
        pane: PaneId,
        ticket: Ticket,
        up_to: Option<MessageId>,
        task: Option<TaskId>,
    ) {
        let until = self.clock.now + HANDOUT;
        let Ok(member) = self.member(pane) else { return };
        member.handouts.push(Handout { ticket, up_to, task, until });
        (member.rings, member.has_come_to_rest) = (0, false);
        if matches!(member.bell, Bell::Heard(_)) {
            member.bell = Bell::Quiet;
        }
    }

    fn take_handout(&mut self, pane: PaneId, ticket: Ticket) -> Option<Handout> {
        self.needs_dispatch = true;
        self.member(pane).ok()?.handouts.extract_if(.., |handout| handout.ticket == ticket).next()
    }

    /// The answer to this call has been written.
    pub fn confirm(&mut self, pane: PaneId, ticket: Ticket) {
        if let Some(up_to) = self.take_handout(pane, ticket).and_then(|handout| handout.up_to) {
            self.mark_read(pane, up_to);
        }
    }

    fn mark_read(&mut self, pane: PaneId, up_to: MessageId) {
        let (now, is_worker) = (self.clock.now, pane != self.lead);
        let Ok(member) = self.member(pane) else { return };
        let mut is_work = false;
        while let Some(message) = member.inbox.pop_front_if(|message| message.id <= up_to) {
            member.inbox_bytes -= message.text.len();
            member.depth = (message.depth, now);
            is_work |= is_worker && message.sender.is_some();
        }
        if is_work {
            member.last_word_to_lead = None;
        }
        self.change_standing(pane, |standing| {
            standing.read = standing.read.max(up_to);
            standing.owes_report |= is_work;
        });
    }

    /// The caller has gone. Its mail is still unread. A task stays its own, since the answer may have arrived.
    pub fn abandon(&mut self, pane: PaneId, ticket: Ticket) {
        if let Ok(member) = self.member(pane) {
            member.wait.take_if(|wait| wait.ticket == ticket);
            member.reads.retain(|read| read.ticket != ticket);
        }
        let task = self.take_handout(pane, ticket).and_then(|handout| handout.task);
        if task.is_some_and(|task| self.board.held_by(pane).any(|held| held == task)) {
            self.remind_holder(pane);
        }
    }

    /// For a member whose agent has ended, or that leaves.
    pub(super) fn end_calls(&mut self, pane: PaneId, cause: &str) {
        let Ok(member) = self.member(pane) else { return };
        let open: Vec<_> = member.open_calls().collect();
        (member.reads, member.wait) = Default::default();
        for ticket in open {
            self.answer(pane, ticket, Err(anyhow!("{cause}")));
        }
    }
}
