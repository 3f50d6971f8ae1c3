//! Where a key moves the caret while selecting by keyboard. Arrows work, and so do vi's keys.

use super::line::Line;
use super::reader::Reader;
use crate::model::input::{Key, KeyEvent, Modifiers};
use crate::model::query::Position;
use crate::model::screen::Screen;

/// How many lines a word motion crosses in search of a word.
const WORD_REACH: u64 = 50;

pub fn moved(reader: &Reader, screen: &Screen, from: Position, event: &KeyEvent) -> Option<Position> {
    let header = &screen.header;
    let page = i64::from(header.size.rows);
    let last_line = header.top + u64::from(header.size.rows) - 1;
    let line = |number| Line::around(reader, screen, number);
    let by_lines = |lines: i64| Position { line: from.line.saturating_add_signed(lines), ..from };
    let in_row = |column: u16| Position { column, ..from };
    let next_word = || {
        let mut words = (from.line..=last_line.min(from.line + WORD_REACH))
            .filter_map(|number| line(number).words().find(|word| word.start > from));
        words.next().map_or(from, |word| word.start)
    };
    let previous_word = || {
        let lines = (from.line.saturating_sub(WORD_REACH)..=from.line).rev();
        lines
            .filter_map(|number| line(number).words().rfind(|word| word.start < from))
            .next()
            .map_or(from, |word| word.start)
    };
    let control = event.chord.modifiers.contains(Modifiers::CONTROL);
    let target = match (event.chord.key, event.text.as_deref().unwrap_or_default(), control) {
        (Key::Left, _, true) | (_, "b", false) => previous_word(),
        (Key::Right, _, true) | (_, "w", false) => next_word(),
        (_, "e", false) => line(from.line).words().find(|word| word.end > from).map_or(from, |word| word.end),
        (Key::Left, ..) | (_, "h", false) => in_row(line(from.line).cell_at(from).start.column.saturating_sub(1)),
        (Key::Right, ..) | (_, "l", false) => in_row(line(from.line).cell_at(from).end.column.saturating_add(1)),
        (Key::Up, ..) | (_, "k", false) => by_lines(-1),
        (Key::Down, ..) | (_, "j", false) => by_lines(1),
        (Key::PageUp, ..) | (Key::Character('b'), _, true) => by_lines(-page),
        (Key::PageDown, ..) | (Key::Character('f'), _, true) => by_lines(page),
        (Key::Character('u'), _, true) => by_lines(-page / 2),
        (Key::Character('d'), _, true) => by_lines(page / 2),
        (Key::Home, _, true) | (_, "g", false) => Position { line: header.oldest, column: 0 },
        (Key::End, _, true) | (_, "G", false) => Position { line: last_line, column: 0 },
        (Key::Home, ..) | (_, "0" | "^", false) => in_row(0),
        (Key::End, ..) | (_, "$", false) => {
            let cells = reader.row(screen, from.line).into_iter().flat_map(|row| row.cells());
            in_row(cells.filter(|cell| !cell.text.trim().is_empty()).last().map_or(0, |cell| cell.column))
        }
        _ => return None,
    };
    Some(Position {
        line: target.line.clamp(header.oldest, last_line),
        column: target.column.min(header.size.columns - 1),
    })
}
