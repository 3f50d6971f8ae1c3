//! A pane's screen as a client mirrors it, and the diffs that keep the mirror true.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::color::{PaletteSlot, Rgb};
use super::row::Row;

/// Counts rows from the start of an epoch, so a row keeps its number while it scrolls into history.
pub type LineNumber = u64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GridSize {
    pub columns: u16,
    pub rows: u16,
}

impl GridSize {
    /// A wide character needs two columns.
    pub const SMALLEST: Self = Self { columns: 2, rows: 1 };
    /// Room for an 8K display with a small font.
    pub const LARGEST: Self = Self { columns: 2000, rows: 1000 };

    pub fn clamped(columns: i32, rows: i32) -> Self {
        Self {
            columns: columns.clamp(Self::SMALLEST.columns.into(), Self::LARGEST.columns.into()) as u16,
            rows: rows.clamp(Self::SMALLEST.rows.into(), Self::LARGEST.rows.into()) as u16,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CursorShape {
    #[default]
    Block,
    Underline,
    Beam,
    Hidden,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub row: u16,
    /// On a wide character, its first column.
    pub column: u16,
    pub shape: CursorShape,
}

/// Which mouse events the program has asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MouseTracking {
    #[default]
    Off,
    Clicks,
    Drags,
    Motion,
}

/// All about a screen but its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// Changes whenever line numbers lose their meaning: on a resize, a reset, and a change of screen.
    pub epoch: u32,
    pub size: GridSize,
    /// The number of the screen's first row.
    pub top: LineNumber,
    /// The number of the oldest row in history; `top` where there is none.
    pub oldest: LineNumber,
    pub cursor: Cursor,
    /// The alternate screen has no history, and the wheel belongs to its program.
    pub alternate: bool,
    pub mouse: MouseTracking,
    /// Palette entries that the program has set.
    pub colors: Vec<(PaletteSlot, Rgb)>,
}

/// Rows that it does not list keep their content under their line number. New lines start blank, and so does
/// every row of a new epoch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScreenDiff {
    pub header: Header,
    pub rows: Vec<(u16, Row)>,
    /// It is of an `Excerpt`, whose rows are numbered from zero and never scroll.
    pub excerpt: bool,
}

/// What a client wants of a screen that it shows in a smaller tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    pub size: GridSize,
    /// The time between two diffs of a screen that keeps changing.
    pub pause: Duration,
    pub interest: Interest,
}

/// What an excerpt keeps where not all fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interest {
    /// The last rows, where a dialog is.
    End,
    /// The last rows above an input box and its footer.
    Output,
    /// The cursor shows, and its row moves left to keep it on view.
    Cursor,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Screen {
    pub header: Header,
    /// Shared, so that a renderer can tell by address which rows it has drawn already.
    pub rows: VecDeque<Arc<Row>>,
}

impl Screen {
    pub fn apply(&mut self, diff: ScreenDiff) {
        let scrolled = diff.header.top.checked_sub(self.header.top).filter(|_| diff.header.epoch == self.header.epoch);
        let gone = scrolled.unwrap_or(u64::MAX).min(self.rows.len() as u64);
        self.rows.drain(..gone as usize);
        self.rows.resize_with(diff.header.size.rows.into(), Arc::default);
        for (index, row) in diff.rows {
            if let Some(slot) = self.rows.get_mut(usize::from(index)) {
                *slot = Arc::new(row);
            }
        }
        self.header = diff.header;
    }

    /// The row with this number, if it is on the screen.
    pub fn line(&self, number: LineNumber) -> Option<&Arc<Row>> {
        self.rows.get(usize::try_from(number.checked_sub(self.header.top)?).ok()?)
    }
}
