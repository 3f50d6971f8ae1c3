//! A row as text and style runs: the form that it has everywhere but in the grid.

use serde::{Deserialize, Serialize};

use crate::model::row::{Row, Run, Shape, Style};

/// Bounds a row's share of a diff and of history. A wide row of `ls --hyperlink` needs about 4 KB.
const MOST_LINK_BYTES: usize = 16 * 1024;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub row: Row,
    /// How many columns the runs cover.
    pub columns: usize,
    /// The last cell is a space that stands where a wide character did not fit, and is no part of the text.
    pub padded: bool,
    /// A shell prompt starts here.
    pub prompt: bool,
}

impl Line {
    /// Keeps the allocations.
    pub fn clear(&mut self) {
        self.row.text.clear();
        self.row.runs.clear();
        self.row.links.clear();
        (self.row.wrapped, self.columns, self.padded, self.prompt) = (false, 0, false, false);
    }

    #[inline(always)]
    pub fn push(&mut self, text: &str, columns: usize, shape: Shape, style: Style) {
        self.row.text.push_str(text);
        self.end_run(text.len(), columns, shape, style);
    }

    /// Accounts for the last `bytes` of the text.
    #[inline(always)]
    pub fn end_run(&mut self, bytes: usize, columns: usize, shape: Shape, style: Style) {
        self.columns += columns;
        match self.row.runs.last_mut() {
            Some(last) if last.shape == shape && last.style == style && !shape.is_cluster() => {
                last.bytes += bytes as u32;
            }
            _ => self.row.runs.push(Run { bytes: bytes as u32, shape, style }),
        }
    }

    /// Adds blanks until the line covers `columns`.
    #[inline]
    pub fn extend_to(&mut self, columns: usize) {
        if let Some(missing @ 1..) = columns.checked_sub(self.columns) {
            self.row.text.extend(std::iter::repeat_n(' ', missing));
            self.end_run(missing, missing, Shape::Narrow, Style::default());
        }
    }

    /// The value for `Style::link`; zero once the row has its fill of links.
    pub fn link_to(&mut self, target: &str) -> u16 {
        let links = &mut self.row.links;
        if links.last().is_none_or(|last| last != target) {
            if links.iter().map(|link| size_of::<String>() + link.len()).sum::<usize>() > MOST_LINK_BYTES {
                return 0;
            }
            links.push(target.to_owned());
        }
        links.len() as u16
    }

    /// Cuts the unstyled blanks that end a line, so that rows that look the same are the same.
    #[inline]
    pub fn trim(&mut self) {
        let Row { text, runs, wrapped: false, .. } = &mut self.row else { return };
        let Some(last) = runs.last_mut() else { return };
        if text.ends_with(' ') && last.shape == Shape::Narrow && last.style == Style::default() {
            let blanks = text.bytes().rev().take(last.bytes as usize).take_while(|byte| *byte == b' ').count();
            text.truncate(text.len() - blanks);
            self.columns = self.columns.saturating_sub(blanks);
            last.bytes -= blanks as u32;
            runs.pop_if(|last| last.bytes == 0);
        }
    }

    /// The text without its padding.
    pub fn text(&self) -> &str {
        self.row.text.strip_suffix(' ').filter(|_| self.padded).unwrap_or(&self.row.text)
    }

    /// The columns that `text` covers.
    pub fn text_columns(&self) -> usize {
        self.columns.saturating_sub(self.padded.into())
    }

    pub fn is_blank(&self) -> bool {
        !self.row.wrapped && !self.prompt && self.row.text.bytes().all(is_blank)
    }
}

pub fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// Splits a text of `count` characters after the first `head` of them.
#[inline]
pub fn split_characters(text: &str, count: usize, head: usize) -> (&str, &str) {
    if head >= count {
        (text, "")
    } else if text.len() == count {
        text.split_at(head)
    } else {
        text.split_at(text.char_indices().nth(head).map_or(text.len(), |(at, _)| at))
    }
}
