//! Sending, reading and waiting. A message leaves its inbox only when an answer that holds it is known to be written.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::calls::{self, Answer, LONGEST_TEXT, Letter, ReadMail, Receipt, SendMail};
use super::member::{Bell, Envelope, Handout, Read, Wait};
use super::{Bus, Effect, Ticket, Write, listed, quoted};
use crate::base::{MessageId, PaneId, TaskId};
use crate::model::mail::Progress;
use crate::model::team::{EVERYONE, USER};

/// Of one member's unread mail.
const MOST_UNREAD: usize = 1000;
const MOST_UNREAD_BYTES: usize = 16 << 20;
const LONGEST_KEY: usize = 128;
/// Of one sender. A broadcast takes one for each copy.
const KEYS_KEPT: usize = 1024;
/// Of one member's calls whose answers are due or on their way.
const MOST_OPEN_CALLS: usize = 64;
/// An answer that has not been written by then is taken to be lost.
const HANDOUT: Duration = Duration::from_secs(10);
/// An answer that took this long probably came after real work, so it adds less to a chain.
const DELIBERATE: Duration = Duration::from_mins(2);
const QUICK_ANSWER: u32 = 10;

const PAUSED: &str = "You and a teammate have answered each other for too long, so you are paused until the user lets \
                      you go on. End your turn.";
const NOTHING: &str = "Nothing has come. If you have nothing else to do, end your turn: mail or a task wakes you.";
const WAIT_AGAIN: &str = "Nothing has come yet. Wait again.";
const SUPERSEDED: &str = "A later wait of yours has taken this one's place.";

pub fn check_length(what: &str, text: &str) -> Result<()> {
    ensure!(
        text.len() <= LONGEST_TEXT,
        "{what} has {} bytes, which is over the limit of {} KiB; publish long text as an artifact, and name that",
        text.len(),
        LONGEST_TEXT >> 10
    );
    Ok(())
}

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
    pub(super) fn send(&mut self, sender: PaneId, SendMail { to, content, key }: SendMail) -> Result<Answer> {
        check_length("the message", &content)?;
        ensure!(!content.trim().is_empty(), "the message is empty");
        let key: Option<Arc<str>> = key.filter(|key| !key.is_empty()).map(Into::into);
        ensure!(key.as_ref().is_none_or(|key| key.len() <= LONGEST_KEY), "a key has at most {LONGEST_KEY} bytes");
        let text: Arc<str> = content.into();
        let mark = key.map(|key| mark_of(&key, &text));
        let recipients = self.recipients(sender, &to)?;
        let earlier = |bus: &Self, recipient: PaneId| {
            let (mark, keys) = (mark.as_ref()?, &bus.members.get(&sender)?.keys);
            keys.iter().rev().find(|(each, to, _)| *to == recipient && each == mark).map(|(.., id)| *id)
        };
        let copies: Vec<_> = recipients.iter().map(|recipient| (*recipient, earlier(self, *recipient))).collect();
        for (recipient, _) in copies.iter().filter(|(_, earlier)| earlier.is_none()) {
            let member = self.member(*recipient)?;
            ensure!(
                member.inbox.len() < MOST_UNREAD && member.inbox_bytes + text.len() <= MOST_UNREAD_BYTES,
                "nothing is sent, since {} has too much unread mail: the limit is {MOST_UNREAD} messages or {} MiB",
                member.identity.name,
                MOST_UNREAD_BYTES >> 20
            );
        }

        let (from, depth, sent) = (self.name(sender), self.depth_of_answer(sender), self.clock.time);
        let longest = self.rules.longest_exchange.saturating_mul(QUICK_ANSWER);
        if longest > 0 && depth > longest {
            self.pause(sender, recipients.first().copied().filter(|_| recipients.len() == 1));
        }
        if recipients.contains(&self.lead) {
            self.member(sender)?.last_word_to_lead = Some(self.clock.now);
        }
        let mut posted = Vec::new();
        for (to, earlier) in copies {
            let id = earlier.unwrap_or_else(|| self.ids.next());
            if earlier.is_none() {
                let (from, key, text) = (from.clone(), mark.clone(), text.clone());
                self.post(Envelope { id, to, from, sender: Some(sender), key, text, sent, depth });
            }
            posted.push((to, id));
        }
        // The receipts tell of a recipient that was waiting, or is woken.
        self.settle();
        let receipts = posted.into_iter().filter_map(|(pane, id)| {
            let member = self.members.get(&pane)?;
            let status = member.standing.progress(id);
            let held = member.hold().filter(|_| status == Progress::Queued);
            Some(Receipt { id: id.0, to: member.identity.name.to_string(), pane, status, held })
        });
        Ok(Answer::Sent { receipts: receipts.collect() })
    }

    fn recipients(&self, sender: PaneId, to: &str) -> Result<Vec<PaneId>> {
        let others = || self.members.keys().copied().filter(move |pane| *pane != sender);
        let right_ones = || listed(others().map(|pane| self.name(pane)).chain(["\"*\" for all".into()]));
        ensure!(others().next().is_some(), "you have no teammate to write to");
        match self.named(to) {
            Some(pane) if pane == sender => bail!("{to:?} is you; you can write to {}", right_ones()),
            Some(pane) => Ok(vec![pane]),
            None if to.trim() == "*" || to.trim().eq_ignore_ascii_case(EVERYONE) => Ok(others().collect()),
            None if to.trim().eq_ignore_ascii_case(USER) => {
                bail!("the user reads your own replies, not mail; you can write to {}", right_ones())
            }
            None => bail!("there is no teammate {}; you can write to {}", quoted(to), right_ones()),
        }
    }

    pub(super) fn depth_of_answer(&self, pane: PaneId) -> u32 {
        let Some((depth, since)) = self.members.get(&pane).map(|member| member.depth) else { return 0 };
        depth.saturating_add(if self.clock.now < since + DELIBERATE { QUICK_ANSWER } else { 1 })
    }

    pub(super) fn pause(&mut self, sender: PaneId, recipient: Option<PaneId>) {
        let is_news = |pane: &PaneId| self.members.get(pane).is_some_and(|member| !member.standing.paused);
        let paused: Vec<_> = [sender].into_iter().chain(recipient).filter(is_news).collect();
        for pane in &paused {
            self.change_standing(*pane, |standing| standing.paused = true);
            self.touched.insert(*pane);
            self.needs_dispatch = true;
        }
        if !paused.is_empty() {
            let (names, limit) = (listed(paused.iter().map(|pane| self.name(*pane))), self.rules.longest_exchange);
            let text = format!("Paused {names}: over {limit} messages have answered one another, with no task done.");
            self.output.effects.push(Effect::Alert(sender, text));
        }
    }

    /// The user has spoken to a member, or lets all go on. It ends every chain of answers.
    pub fn resume(&mut self, addressed: Option<PaneId>) {
        let is_paused = |pane| self.members.get(&pane).is_some_and(|member| member.standing.paused);
        let ends_pause = addressed.is_none_or(is_paused);
        // A message starts its own recipient, with the environment that the others then need.
        self.roused |= addressed.is_none();
        self.setbacks.clear();
        self.touch_all();
        for pane in self.members.keys().copied().collect::<Vec<_>>() {
            self.change_standing(pane, |standing| standing.paused &= !ends_pause);
        }
        for (pane, member) in &mut self.members {
            member.depth.0 = 0;
            member.inbox.iter_mut().for_each(|message| message.depth = 0);
            if addressed.is_none_or(|addressed| addressed == *pane) {
                member.rings = 0;
            }
        }
    }

    /// From the bus itself. It is never refused, since the work that it tells of has a limit of its own.
    pub(super) fn report(&mut self, to: PaneId, text: String, depth: u32) -> MessageId {
        let id = self.ids.next();
        self.post(Envelope::report(id, to, text, self.clock.time, depth));
        id
    }

    fn post(&mut self, message: Envelope) {
        let Ok(member) = self.member(message.to) else { return };
        member.wants_start = true;
        let name = member.identity.name.clone();
        self.output.writes.push(Write::Message(message.clone(), name));
        self.restore_message(message);
    }

    pub(super) fn restore_message(&mut self, message: Envelope) {
        if let Some((key, sender)) =
            message.key.clone().zip(message.sender.and_then(|pane| self.members.get_mut(&pane)))
        {
            sender.keys.drain(..(sender.keys.len() + 1).saturating_sub(KEYS_KEPT));
            sender.keys.push_back((key, message.to, message.id));
        }
        if let Some(member) = self.members.get_mut(&message.to).filter(|member| message.id > member.standing.read) {
            member.inbox_bytes += message.text.len();
            member.inbox.push_back(message);
        }
    }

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

/// A key counts only with its text, so that a model which uses one key for two messages loses neither.
fn mark_of(key: &str, text: &str) -> Arc<str> {
    use base64::Engine;
    use sha2::Digest;
    let digest = sha2::Sha256::new().chain_update(key).chain_update([0xff]).chain_update(text).finalize();
    base64::prelude::BASE64_STANDARD_NO_PAD.encode(&digest[..16]).into()
}
