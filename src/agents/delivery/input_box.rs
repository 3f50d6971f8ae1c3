//! Finds an agent's input box on its screen, by the patterns of its definition.

use regex::Regex;

use crate::model::row::{Attributes, Cell, Row};
use crate::model::screen::Cursor;

/// Stands before the cursor's cell in the text that the patterns see.
const CURSOR: char = '‸';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputBox {
    /// Nothing says what it looks like, so only the user's keys tell of a draft.
    Undescribed,
    /// Something else has the keyboard, or it is not drawn yet.
    Missing,
    Empty,
    Filled,
}

#[derive(Clone, Debug)]
pub struct BoxRule {
    /// Matches while the cursor is in the box.
    pub focused: Regex,
    pub empty: Regex,
}

impl BoxRule {
    pub fn judge<'row>(&self, rows: impl IntoIterator<Item = &'row Row>, cursor: Cursor) -> InputBox {
        let text = marked_text(rows, cursor);
        match (self.empty.is_match(&text), self.focused.is_match(&text)) {
            (true, _) => InputBox::Empty,
            (false, true) => InputBox::Filled,
            (false, false) => InputBox::Missing,
        }
    }
}

/// A line for each row, with no blanks at its end. Dim text is blank, since that is how CLIs show hints.
fn marked_text<'row>(rows: impl IntoIterator<Item = &'row Row>, cursor: Cursor) -> String {
    let is_dim = |cell: &Cell| cell.style.attributes.contains(Attributes::DIM);
    let mut text = String::new();
    for (index, row) in rows.into_iter().enumerate() {
        let mut column = (index == usize::from(cursor.row)).then_some(cursor.column);
        let (mut line, mut width, mut cells) = (String::new(), 0, row.cells().peekable());
        while let Some(cell) = cells.next() {
            let has_cursor = column.take_if(|column| *column <= cell.column).is_some();
            line.extend(has_cursor.then_some(CURSOR));
            // A CLI that draws its own cursor does so on the hint's first letter.
            let is_hint = is_dim(&cell) || (has_cursor && cells.peek().is_some_and(is_dim));
            // Some CLIs draw their frames dim too.
            let is_frame = cell.text.starts_with(|first| ('─'..='▟').contains(&first));
            let is_blank = (is_hint && !is_frame) || cell.text.trim().is_empty();
            line += if is_blank { " " } else { cell.text.trim_start_matches(CURSOR) };
            width = cell.column + cell.width;
        }
        if let Some(column) = column {
            line.extend(std::iter::repeat_n(' ', column.saturating_sub(width).into()).chain([CURSOR]));
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}
