//! Questions about a pane's screen and history. Scroll position and selection stay with the client.

use serde::{Deserialize, Serialize};

use super::row::Row;
use super::screen::LineNumber;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: LineNumber,
    pub column: u16,
}

/// The cells from `start` to `end`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

/// A query that names another epoch than the pane's gets `Answer::Stale`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Query {
    /// Plain text, a line a row, with trailing blanks cut. Gives `Text`.
    Read { history: bool },
    /// Gives `Rows`, cut to the lines that exist.
    Rows { epoch: u32, first: LineNumber, count: u16 },
    /// The selected text, with wrapped rows joined; `block` takes the same columns of each row. Gives `Text`.
    Copy { epoch: u32, span: Span, block: bool },
    /// Literal text, also across wrapped rows, that ignores case unless it has a capital. Gives `Matches`.
    Search { epoch: u32, text: String },
    /// The nearest OSC 133 prompt before or after a line. Gives `Line`.
    Prompt { epoch: u32, from: LineNumber, backward: bool },
    /// Where a line of an earlier epoch is now, so that a resize does not move a reader. Gives `Moved`.
    Relocate { epoch: u32, line: LineNumber },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    Text(String),
    Rows {
        first: LineNumber,
        rows: Vec<Row>,
    },
    /// Oldest first. Past `MOST_MATCHES`, the newest ones.
    Matches(Vec<Span>),
    Line(Option<LineNumber>),
    Moved {
        epoch: u32,
        line: Option<LineNumber>,
    },
    Stale,
}

pub const MOST_MATCHES: usize = 10_000;
