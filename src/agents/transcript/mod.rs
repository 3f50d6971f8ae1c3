//! Conversations, read from the CLIs' own records. Nothing is ever written there.

mod claude;
mod codex;
mod entries;
mod gemini;
mod lines;
mod opencode;
#[cfg(test)]
mod tests;
mod text;

use std::path::PathBuf;

use anyhow::{Context, Result};

use self::entries::Entries;
use crate::model::transcript::TranscriptTail;

const COMPACTED: &str = "The conversation was compacted.";
const INTERRUPTED: &str = "Interrupted.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Format {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub format: Format,
    pub path: PathBuf,
    /// Picks one from a database of many.
    pub conversation: String,
}

/// Reads only what has changed since its last time.
pub struct Reader {
    source: Source,
    entries: Entries,
    lines: lines::Place,
    rows: opencode::Place,
}

impl Reader {
    pub fn new(source: Source) -> Self {
        Self { source, entries: Entries::new(), lines: Default::default(), rows: Default::default() }
    }

    /// A record that is not there yet is empty.
    pub fn tail(&mut self, mark: u64) -> Result<TranscriptTail> {
        let Source { format, path, conversation } = &self.source;
        let entries = &mut self.entries;
        let read = match format {
            _ if !path.try_exists().with_context(|| format!("cannot read {path:?}"))? => Ok(()),
            Format::Claude => self.lines.advance(path, entries, claude::take),
            Format::Codex => self.lines.advance(path, entries, codex::take),
            Format::Gemini => self.lines.advance(path, entries, gemini::take),
            Format::Opencode => self.rows.advance(path, conversation, entries),
        };
        read.with_context(|| format!("cannot read {path:?}"))?;
        Ok(self.entries.tail(mark))
    }
}
