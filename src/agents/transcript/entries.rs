//! The entries of one transcript, within a bound, and which of them a reader has yet to get.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use super::text::{self, LONGEST_TEXT, LONGEST_TOOL_TEXT};
use crate::agents::signals::one_line;
use crate::model::mail::NOTICE_MARK;
use crate::model::transcript::{Entry, TranscriptTail};

/// Past this the oldest entries go.
pub(super) const MOST_BYTES: usize = if cfg!(test) { 4 << 20 } else { 64 << 20 };
const LONGEST_KEY: usize = 256;
pub(super) const LEFT_OUT: &str = "Earlier entries are left out. The CLI's own record has them.";

/// A position counts the entries that were dropped too, so it stays good.
pub struct Entries {
    kept: VecDeque<Entry>,
    dropped: usize,
    bytes: usize,
    /// The positions of entries that a later record may change.
    keys: HashMap<String, usize>,
    /// The mark of the last tail. It starts at random, so that another transcript's mark fits none of `changes`.
    mark: u64,
    first_mark: u64,
    /// Marks, each with the first position that has changed after it. Both rise.
    changes: Vec<(u64, usize)>,
}

impl Entries {
    pub fn new() -> Self {
        let mark = uuid::Uuid::new_v4().as_u64_pair().1 >> 1;
        let (kept, keys, changes) = Default::default();
        Self { kept, dropped: 0, bytes: 0, keys, mark, first_mark: mark, changes }
    }

    pub fn end(&self) -> usize {
        self.dropped + self.kept.len()
    }

    pub fn user(&mut self, text: &str) {
        self.say(None, Entry::User, text);
    }

    pub fn agent(&mut self, text: &str) {
        self.say(None, Entry::Agent, text);
    }

    pub fn note(&mut self, text: &str) {
        self.say(None, Entry::Note, text);
    }

    /// Takes the place of an earlier one with the same key.
    pub fn say(&mut self, key: Option<&str>, kind: fn(String) -> Entry, text: &str) {
        let text = text::clean(text, LONGEST_TEXT);
        if !text.is_empty() {
            let entry = match kind(text) {
                Entry::User(text) if text.starts_with(NOTICE_MARK) => Entry::Note(text),
                entry => entry,
            };
            self.put(key, entry);
        }
    }

    pub fn call(&mut self, key: &str, name: &str, input: &Value) {
        let (summary, input) = text::describe_input(input);
        self.put(Some(key), Entry::Tool { name: one_line(name), summary, input, output: None, failed: false });
    }

    /// A result with no call is left out. A call that has failed stays so.
    pub fn result(&mut self, key: &str, text: &str, has_failed: bool) {
        let Some(position) = self.keys.get(key).copied() else { return };
        let mut entry = self.kept[position - self.dropped].clone();
        if let Entry::Tool { output, failed, .. } = &mut entry {
            (*output, *failed) = (Some(text::clean(text, LONGEST_TOOL_TEXT)), *failed || has_failed);
            self.put(Some(key), entry);
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.contains_key(key)
    }

    fn put(&mut self, key: Option<&str>, entry: Entry) {
        let key = key.filter(|key| (1..=LONGEST_KEY).contains(&key.len()));
        let position = key.and_then(|key| self.keys.get(key)).copied().unwrap_or(self.end());
        self.bytes += weight(&entry);
        if let Some(old) = self.kept.get_mut(position - self.dropped) {
            self.bytes -= weight(old);
            if *old == entry {
                return;
            }
            *old = entry;
        } else {
            self.keys.extend(key.map(|key| (key.to_owned(), position)));
            self.kept.push_back(entry);
        }
        self.changed(position);
        if self.bytes > MOST_BYTES {
            self.drop_oldest();
        }
    }

    /// Many go at once, since every reader then needs all the rest again.
    fn drop_oldest(&mut self) {
        while self.bytes > MOST_BYTES / 4 * 3
            && let Some(entry) = self.kept.pop_front()
        {
            (self.bytes, self.dropped) = (self.bytes - weight(&entry), self.dropped + 1);
        }
        self.keys.retain(|_, position| *position >= self.dropped);
        self.changed(0);
    }

    /// Removes the entries from this position on.
    pub fn cut(&mut self, position: usize) {
        if position < self.end() {
            self.changed(if position < self.dropped { 0 } else { position });
            self.dropped = self.dropped.min(position);
            self.bytes -= self.kept.drain(position - self.dropped..).map(|entry| weight(&entry)).sum::<usize>();
            self.keys.retain(|_, each| *each < position);
        }
    }

    fn changed(&mut self, position: usize) {
        if self.changes.last().is_none_or(|(mark, first)| *mark < self.mark || position < *first) {
            self.changes.truncate(self.changes.partition_point(|(_, first)| *first < position));
            self.changes.push((self.mark, position));
        }
    }

    pub fn tail(&mut self, mark: u64) -> TranscriptTail {
        let since = self.changes.get(self.changes.partition_point(|(each, _)| *each < mark));
        let is_ours = (self.first_mark..=self.mark).contains(&mark);
        let position = if is_ours { since.map_or(self.end(), |(_, first)| *first) } else { 0 };
        if self.changes.last().is_some_and(|(last, _)| *last == self.mark) {
            self.mark += 1;
        }
        let note = (position < self.dropped).then(|| Entry::Note(LEFT_OUT.into()));
        let skipped = position.saturating_sub(self.dropped);
        let first = skipped + usize::from(self.dropped > 0 && note.is_none());
        let entries = note.into_iter().chain(self.kept.range(skipped..).cloned()).collect();
        TranscriptTail { first, entries, mark: self.mark }
    }
}

/// With room for its key.
fn weight(entry: &Entry) -> usize {
    size_of::<Entry>() + LONGEST_KEY + entry.texts().map(str::len).sum::<usize>()
}
