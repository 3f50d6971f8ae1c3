//! One row of a terminal as text with style runs. The emulator has decided every width, so no reader computes one.

use serde::{Deserialize, Serialize};

use super::color::Color;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Attributes: u16 {
        const BOLD = 1;
        const ITALIC = 1 << 1;
        const DIM = 1 << 2;
        const INVERSE = 1 << 3;
        const HIDDEN = 1 << 4;
        const STRIKEOUT = 1 << 5;
        const UNDERLINE = 1 << 6;
        const DOUBLE_UNDERLINE = 1 << 7;
        const CURLY_UNDERLINE = 1 << 8;
        const DOTTED_UNDERLINE = 1 << 9;
        const DASHED_UNDERLINE = 1 << 10;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Style {
    pub foreground: Color,
    pub background: Color,
    /// `Default` means the text's own colour.
    pub underline: Color,
    pub attributes: Attributes,
    /// Zero, or one more than an index into the row's `links`.
    pub link: u16,
}

/// How the text of a run divides into cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    /// Each character takes one column.
    Narrow,
    /// Each character takes two columns.
    Wide,
    /// The whole run is one grapheme in one column.
    NarrowCluster,
    /// The whole run is one grapheme in two columns.
    WideCluster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Run {
    pub bytes: u32,
    pub shape: Shape,
    pub style: Style,
}

/// Columns past the last run are blank, in the default style. A tab in `text` is one blank cell.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row {
    pub text: String,
    pub runs: Vec<Run>,
    /// The targets of OSC 8 links.
    pub links: Vec<String>,
    /// The line goes on in the next row.
    pub wrapped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell<'row> {
    pub column: u16,
    pub width: u16,
    /// Where `text` starts in the row's text.
    pub offset: usize,
    pub text: &'row str,
    pub style: &'row Style,
}

impl Shape {
    pub fn width(self) -> u16 {
        if matches!(self, Self::Wide | Self::WideCluster) { 2 } else { 1 }
    }

    pub fn is_cluster(self) -> bool {
        matches!(self, Self::NarrowCluster | Self::WideCluster)
    }
}

impl Row {
    /// Each run with its text. Ends early where the runs do not fit the text.
    pub fn spans(&self) -> impl Iterator<Item = (&Run, &str)> {
        self.runs.iter().scan(self.text.as_str(), |rest, run| {
            let (text, after) = rest.split_at_checked(run.bytes as usize)?;
            *rest = after;
            Some((run, text))
        })
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let pieces = self.spans().flat_map(|(run, text)| {
            text.split_inclusive(move |_| !run.shape.is_cluster()).map(move |piece| (run, piece))
        });
        pieces.scan((0u16, 0), |(column, offset), (run, text)| {
            let cell = Cell { column: *column, width: run.shape.width(), offset: *offset, text, style: &run.style };
            (*column, *offset) = (column.checked_add(cell.width)?, *offset + text.len());
            Some(cell)
        })
    }

    pub fn link(&self, style: &Style) -> Option<&str> {
        self.links.get(usize::from(style.link.checked_sub(1)?)).map(String::as_str)
    }
}
