//! Finds an agent's input box on its screen, by the patterns of its definition.

use crate::agents::definition::InputRules;
use crate::model::row::{Attributes, Cell};
use crate::model::screen::Screen;

/// Stands before the cursor's cell in the text that the patterns see.
const CURSOR: char = '‸';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputBox {
    /// Nothing says what it looks like, so only the user's keys tell of a draft.
    Undescribed,
    /// Something else has the keyboard, or it is not drawn yet.
    Missing,
    /// Missing, while the program reports a state itself. A newer CLI may only draw it in another way.
    Unrecognised,
    Empty,
    Filled,
}

impl InputBox {
    pub fn on(screen: &Screen, rules: &InputRules) -> Self {
        let (Some(focused), Some(empty)) = (&rules.focused, &rules.empty) else { return Self::Undescribed };
        match marked_text(screen) {
            text if empty.is_match(&text) => Self::Empty,
            text if focused.is_match(&text) => Self::Filled,
            _ => Self::Missing,
        }
    }
}

/// A line for each row, with no blanks at its end. Dim text and Braille dots are blank, since CLIs draw hints and
/// animations with them.
fn marked_text(screen: &Screen) -> String {
    let is_dim = |cell: &Cell| cell.style.attributes.contains(Attributes::DIM);
    let (mut text, cursor) = (String::new(), screen.header.cursor);
    for (index, row) in screen.rows.iter().enumerate() {
        let mut column = (index == usize::from(cursor.row)).then_some(cursor.column);
        let (mut line, mut width, mut cells) = (String::new(), 0, row.cells().peekable());
        while let Some(cell) = cells.next() {
            let has_cursor = column.take_if(|column| *column <= cell.column).is_some();
            line.extend(has_cursor.then_some(CURSOR));
            // A CLI that draws its own cursor does so on the hint's first letter.
            let is_hint = is_dim(&cell) || (has_cursor && cells.peek().is_some_and(is_dim));
            // Some CLIs draw their frames dim too.
            let is_frame = cell.text.starts_with(|first| ('─'..='▟').contains(&first));
            let is_sparkle = cell.text.starts_with(|first| ('⠀'..='⣿').contains(&first));
            let is_blank = (is_hint && !is_frame) || is_sparkle || cell.text.trim().is_empty();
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
