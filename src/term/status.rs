//! OSC 7501, by which a program says that it is working, blocked, done or failed:
//! <https://www.superlogical.com/rex/docs/build/program-status>.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use serde::{Deserialize, Serialize};

use crate::base::text::is_unprintable;
use crate::model::pane::{Need, State, Status, StatusRecord};

pub const QUERY_REPLY: &[u8] =
    b"\x1b]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth\x1b\\";

// The specification's limits, in bytes. A report that breaks one is dropped whole.
const LONGEST_BODY: usize = 4096 - "\x1b]7501;\x07".len();
const LONGEST_KEY: usize = 16;
const LONGEST_MESSAGE: usize = 2048;
const LONGEST_TITLE: usize = 192;
/// An app, or one step of an id.
const LONGEST_NAME: usize = 32;
const LONGEST_ID: usize = 128;
const DEEPEST_ID: usize = 8;
const MOST_RECORDS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The program waits for `QUERY_REPLY`.
    Query,
    Changed,
    /// The report was malformed, or said nothing new.
    Ignored,
}

/// One pane's records.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Records {
    /// The one that was reported last comes last.
    entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Entry {
    record: StatusRecord,
    /// A result that has outlived its program.
    left_behind: bool,
}

enum Report {
    Set(StatusRecord),
    Clear(String),
}

impl Records {
    /// Takes the text between `7501;` and the terminator.
    pub fn apply(&mut self, body: &[u8]) -> Outcome {
        if body == b"?" || body.starts_with(b"?:") {
            return Outcome::Query;
        }
        let changed = match parse(body) {
            Some(Report::Set(record)) => self.set(record),
            Some(Report::Clear(id)) => self.remove(|entry| is_within(&entry.record.id, &id)),
            None => false,
        };
        if changed { Outcome::Changed } else { Outcome::Ignored }
    }

    /// The root speaks for the pane unless only a child is blocked. With no root, the most urgent child does.
    pub fn status(&self) -> Status {
        let mut records: Vec<_> = self.entries.iter().map(|entry| self.with_inherited_app(&entry.record)).collect();
        let summary = records.iter().max_by_key(|record| {
            let urgency = [State::Done, State::Working, State::Error].iter().position(|state| *state == record.state);
            (record.state == State::Blocked, record.id.is_empty(), urgency)
        });
        let summary = summary.cloned().unwrap_or_default();
        records.retain(|record| !record.id.is_empty());
        records.sort_unstable_by(|first, second| first.id.split('/').cmp(second.id.split('/')));
        Status { summary, children: records }
    }

    /// For when the program has ended or the shell prompts. Results stay to be seen. Says whether anything went.
    pub fn drop_live(&mut self) -> bool {
        self.entries.iter_mut().for_each(|entry| entry.left_behind = true);
        self.remove(Entry::is_live)
    }

    /// For when the user types: they have seen the results that `drop_live` kept. Says whether anything went.
    pub fn dismiss(&mut self) -> bool {
        self.remove(|entry| entry.left_behind)
    }

    /// Whether a record claims that its program still runs.
    pub fn has_live(&self) -> bool {
        self.entries.iter().any(Entry::is_live)
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    fn set(&mut self, record: StatusRecord) -> bool {
        // A result from an earlier program must not speak for this one.
        let dismissed = self.dismiss();
        let replaced = self.entries.iter().position(|entry| entry.record.id == record.id);
        let changed = replaced.is_none_or(|index| self.entries.remove(index).record != record);
        if self.entries.len() >= MOST_RECORDS {
            // The root stays, since a crowd of children says less about the pane than it does.
            self.entries.remove(usize::from(self.entries[0].record.id.is_empty()));
        }
        self.entries.push(Entry { record, left_behind: false });
        changed || dismissed
    }

    fn remove(&mut self, goes: impl Fn(&Entry) -> bool) -> bool {
        let count = self.entries.len();
        self.entries.retain(|entry| !goes(entry));
        self.entries.len() != count
    }

    fn with_inherited_app(&self, record: &StatusRecord) -> StatusRecord {
        let all = self.entries.iter().map(|entry| &entry.record);
        let named = all.filter(|other| other.app.is_some() && is_within(&record.id, &other.id));
        let app = named.max_by_key(|other| other.id.len()).and_then(|nearest| nearest.app.clone());
        StatusRecord { app, ..record.clone() }
    }
}

impl Entry {
    fn is_live(&self) -> bool {
        !matches!(self.record.state, State::Done | State::Error)
    }
}

fn is_within(id: &str, ancestor: &str) -> bool {
    ancestor.is_empty() || id.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn parse(body: &[u8]) -> Option<Report> {
    if body.len() > LONGEST_BODY {
        return None;
    }
    let body = String::from_utf8_lossy(body);
    let pairs = body.split(':').filter_map(|pair| pair.split_once('='));
    let pairs: Vec<_> = pairs.map(|(key, value)| (key.trim_ascii(), value.trim_ascii())).collect();
    // A malformed pair is skipped, except that a bad id must not turn into a report on the root.
    if pairs.iter().any(|(key, value)| key.len() > LONGEST_KEY || (*key == "id" && !is_id(value))) {
        return None;
    }
    let value_of = |wanted: &str| {
        pairs.iter().rfind(|(key, value)| *key == wanted && consists_of(value, "_.,+/=-")).map(|(_, value)| *value)
    };

    let id = value_of("id").unwrap_or_default().to_owned();
    let state = match value_of("state")? {
        "idle" => State::Idle,
        "working" => State::Working,
        "blocked" => State::Blocked,
        "done" => State::Done,
        "error" => State::Error,
        "clear" => return Some(Report::Clear(id)),
        _ => return None,
    };
    let need = match value_of("kind").filter(|_| state == State::Blocked) {
        Some("permission") => Some(Need::Permission),
        Some("question") => Some(Need::Question),
        Some("auth") => Some(Need::Auth),
        _ => None,
    };
    let app = value_of("app").unwrap_or_default();
    let progress = value_of("progress").and_then(|digits| digits.parse().ok());
    let text_of = |key, longest| decode(value_of(key).unwrap_or_default(), longest);
    let present = |text: String| (!text.is_empty()).then_some(text);
    let record = StatusRecord {
        id,
        state,
        need,
        app: is_name(app).then(|| app.to_owned()),
        title: present(text_of("title", LONGEST_TITLE)?),
        message: present(text_of("msg", LONGEST_MESSAGE)?),
        progress: progress.filter(|percent| *percent <= 100 && matches!(state, State::Working | State::Blocked)),
    };
    (app.len() <= LONGEST_NAME).then_some(Report::Set(record))
}

fn consists_of(text: &str, marks: &str) -> bool {
    text.chars().all(|character| character.is_ascii_alphanumeric() || marks.contains(character))
}

fn is_name(text: &str) -> bool {
    (1..=LONGEST_NAME).contains(&text.len()) && consists_of(text, "_.+-")
}

fn is_id(text: &str) -> bool {
    text.len() <= LONGEST_ID && text.split('/').count() <= DEEPEST_ID && text.split('/').all(is_name)
}

/// `None` for text that spoils its report.
fn decode(encoded: &str, longest: usize) -> Option<String> {
    let mut text = String::from_utf8(STANDARD_PAD_INDIFFERENT.decode(encoded).ok()?).ok()?;
    if text.len() > longest || text.contains(char::is_control) {
        return None;
    }
    // These would let a message reorder itself, or the text around it, on screen.
    text.retain(|character| !is_unprintable(character));
    Some(text)
}

#[cfg(test)]
mod tests;
