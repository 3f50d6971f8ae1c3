//! A conversation, as read from an agent CLI's own records.

use serde::{Deserialize, Serialize};

/// Line ends and tabs are the only control characters in its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entry {
    User(String),
    Agent(String),
    Tool {
        name: String,
        /// One line, for when the call is folded.
        summary: String,
        input: String,
        /// `None` until the result has come.
        output: Option<String>,
        failed: bool,
    },
    /// From the CLI itself: an error, an interrupt, a compaction.
    Note(String),
}

/// The end of a transcript, which replaces the reader's entries from `first` on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TranscriptTail {
    pub first: usize,
    pub entries: Vec<Entry>,
    /// Given back with the next request, so that only what has changed is sent.
    pub mark: u64,
}

impl Entry {
    /// All that a search looks at.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let texts = match self {
            Self::User(text) | Self::Agent(text) | Self::Note(text) => [Some(text), None, None, None],
            Self::Tool { name, summary, input, output, .. } => {
                [Some(name), Some(summary), Some(input), output.as_ref()]
            }
        };
        texts.into_iter().flatten().map(String::as_str)
    }
}
