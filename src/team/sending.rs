//! Sending, and pausing those who answer each other without end.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::calls::{Answer, LONGEST_TEXT, Receipt, SendMail};
use super::member::Envelope;
use super::{Bus, Effect, Write, listed, quoted};
use crate::base::{MessageId, PaneId};
use crate::model::mail::Progress;
use crate::model::team::{EVERYONE, USER};

/// Of one member's unread mail.
const MOST_UNREAD: usize = 1000;
const MOST_UNREAD_BYTES: usize = 16 << 20;
const LONGEST_KEY: usize = 128;
/// Of one sender. A broadcast takes one for each copy.
const KEYS_KEPT: usize = 1024;
/// An answer that took this long probably came after real work, so it adds less to a chain.
const DELIBERATE: Duration = Duration::from_mins(2);
const QUICK_ANSWER: u32 = 10;

pub fn check_length(what: &str, text: &str) -> Result<()> {
    ensure!(
        text.len() <= LONGEST_TEXT,
        "{what} has {} bytes, which is over the limit of {} KiB; publish long text as an artifact, and name that",
        text.len(),
        LONGEST_TEXT >> 10
    );
    Ok(())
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
}

/// A key counts only with its text, so that a model which uses one key for two messages loses neither.
fn mark_of(key: &str, text: &str) -> Arc<str> {
    use base64::Engine;
    use sha2::Digest;
    let digest = sha2::Sha256::new().chain_update(key).chain_update([0xff]).chain_update(text).finalize();
    base64::prelude::BASE64_STANDARD_NO_PAD.encode(&digest[..16]).into()
}
