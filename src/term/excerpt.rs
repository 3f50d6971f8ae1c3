//! The part of a screen that fits a small tile: the last rows that say something, cut to the tile's width.

use super::{Terminal, Viewer};
use crate::model::row::{Row, Run, Shape, Style};
use crate::model::screen::{Cursor, CursorShape, Excerpt, GridSize, Header, Interest, Screen, ScreenDiff};

/// A tile with fewer rows has none to spare for the lines that a program draws around its text, or for its input box.
const ROWS_FOR_FRAMES: usize = 12;
/// With up to this many rows of text below it, the cursor is taken to be in an input box.
const LONGEST_FOOTER: usize = 4;
/// A deeper indent that all rows share is left out, as where a program centres its text.
const LONGEST_INDENT: u16 = 4;
/// The columns that stay on view to the right of a followed cursor.
const AFTER_CURSOR: u16 = 2;

/// One for each client that watches an excerpt. A new one sends every row.
pub struct Excerpter {
    wanted: Excerpt,
    viewer: Viewer,
    screen: Screen,
    sent_header: Option<Header>,
    sent_rows: Vec<Option<Row>>,
}

impl Excerpter {
    pub fn new(wanted: Excerpt) -> Self {
        let size = GridSize::clamped(wanted.size.columns.into(), wanted.size.rows.into());
        Self {
            wanted: Excerpt { size, ..wanted },
            viewer: Viewer::default(),
            screen: Screen::default(),
            sent_header: None,
            sent_rows: vec![None; size.rows.into()],
        }
    }

    /// `None` also where only rows or columns outside the excerpt have changed.
    pub fn diff(&mut self, terminal: &mut Terminal) -> Option<ScreenDiff> {
        self.screen.apply(terminal.diff(&mut self.viewer)?);
        let (screen, Excerpt { size, interest, .. }) = (&self.screen, self.wanted);
        let follows_cursor = interest == Interest::Cursor;
        let (picked, cursor) = (pick(screen, size, interest), screen.header.cursor);
        let indents = picked.iter().filter_map(|index| start_of(&screen.rows[*index], true));
        let indent = indents.min().filter(|indent| *indent > LONGEST_INDENT).unwrap_or(0);
        let cursor_start = match follows_cursor {
            true => indent.max((cursor.column + 1 + AFTER_CURSOR).saturating_sub(size.columns)).min(cursor.column),
            false => indent,
        };
        let cursor_place = picked.iter().position(|index| *index == usize::from(cursor.row));
        let shown = match cursor_place.filter(|_| follows_cursor) {
            Some(row) => Cursor { row: row as u16, column: cursor.column - cursor_start, ..cursor },
            None => Cursor { shape: CursorShape::Hidden, ..Cursor::default() },
        };
        let header = Header { size, cursor: shown, colors: screen.header.colors.clone(), ..Header::default() };

        let mut rows = Vec::new();
        for (place, sent) in self.sent_rows.iter_mut().enumerate() {
            let start = if cursor_place == Some(place) { cursor_start } else { indent };
            let row = picked.get(place).map(|index| crop(&screen.rows[*index], start, size.columns));
            let row = row.unwrap_or_default();
            if sent.as_ref() != Some(&row) {
                rows.push((place as u16, sent.insert(row).clone()));
            }
        }
        if rows.is_empty() && self.sent_header.as_ref() == Some(&header) {
            return None;
        }
        self.sent_header = Some(header.clone());
        Some(ScreenDiff { header, rows, excerpt: true })
    }
}

/// The indexes of the rows to show. Where not all fit, those go first that would be blank in the tile.
fn pick(screen: &Screen, size: GridSize, interest: Interest) -> Vec<usize> {
    let (cursor, room) = (usize::from(screen.header.cursor.row), usize::from(size.rows));
    let keeps_cursor = interest == Interest::Cursor || screen.header.cursor.shape != CursorShape::Hidden;
    let written = |keeps_rules: bool| {
        let starts: Vec<_> = screen.rows.iter().map(|row| start_of(row, keeps_rules)).collect();
        let edge = starts.iter().flatten().min().map_or(0, |indent| indent + size.columns);
        let is_kept = |index: &usize| (keeps_cursor && *index == cursor) || starts[*index].is_some_and(|it| it < edge);
        (0..starts.len()).filter(is_kept).collect::<Vec<_>>()
    };
    let mut rows = written(true);
    match (rows.first(), rows.last()) {
        (Some(first), Some(last)) if last - first < room => return (*first..=*last).collect(),
        _ if rows.len() > room && room < ROWS_FOR_FRAMES => rows = written(false),
        _ => {}
    }
    let above = rows.partition_point(|index| *index < cursor);
    let footer = rows.len() - rows.partition_point(|index| *index <= cursor);
    let last_rows = rows.len().saturating_sub(room);
    let first = match interest {
        Interest::Output if room < ROWS_FOR_FRAMES && (1..=LONGEST_FOOTER).contains(&footer) => {
            above.saturating_sub(room)
        }
        _ if keeps_cursor && above < last_rows => above.saturating_sub(room / 2),
        _ => last_rows,
    };
    rows.into_iter().skip(first).take(room).collect()
}

/// The column of a row's first text, if it has any.
fn start_of(row: &Row, keeps_rules: bool) -> Option<u16> {
    let is_filler = |it: char| matches!(it, ' ' | '\t' | '\u{a0}') || (!keeps_rules && matches!(it, '─'..='▟'));
    row.text.chars().position(|character| !is_filler(character)).map(|column| column as u16)
}

/// Links are dropped. Half of a wide character becomes a blank on the left, and is left out on the right.
fn crop(row: &Row, start: u16, columns: u16) -> Row {
    let (mut cropped, mut column, end) = (Row::default(), 0, start + columns);
    for (run, text) in row.spans() {
        let (width, style) = (run.shape.width(), Style { link: 0, ..run.style });
        let mut from = cropped.text.len();
        for piece in text.split_inclusive(|_| !run.shape.is_cluster()) {
            column += width;
            if column > end {
                break;
            } else if column >= start + width {
                cropped.text.push_str(piece);
            } else if column > start {
                cropped.text.push(' ');
                cropped.runs.push(Run { bytes: 1, shape: Shape::Narrow, style });
                from += 1;
            }
        }
        if cropped.text.len() > from {
            cropped.runs.push(Run { bytes: (cropped.text.len() - from) as u32, shape: run.shape, style });
        }
        if column >= end {
            break;
        }
    }
    cropped
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::config::Settings;
    use crate::model::screen::Interest::{End, Output};

    fn terminal(output: &str) -> Terminal {
        let mut terminal = Terminal::new(GridSize { columns: 60, rows: 24 }, 100, Settings::default().theme.palette);
        terminal.feed_all(output.as_bytes());
        terminal
    }

    fn excerpter(columns: u16, rows: u16, interest: Interest) -> Excerpter {
        Excerpter::new(Excerpt { size: GridSize { columns, rows }, pause: Duration::ZERO, interest })
    }

    fn shown(output: &str, mut excerpter: Excerpter) -> Vec<String> {
        let diff = excerpter.diff(&mut terminal(output)).unwrap();
        diff.rows.into_iter().map(|(_, row)| row.text.trim_end().to_owned()).collect()
    }

    #[test]
    fn the_last_rows_that_say_something_are_shown() {
        assert_eq!(shown("\r\none\r\n\r\ntwo", excerpter(10, 4, End)), ["one", "", "two", ""]);
        let full_screen = "old\r\nDone.\x1b[21H──────\r\n> hi\r\n──────\r\nplan mode\x1b[22;5H";
        assert_eq!(shown(full_screen, excerpter(6, 3, End)), ["Done.", "> hi", "plan m"]);
        assert_eq!(shown(full_screen, excerpter(6, 2, Output)), ["old", "Done."]);
        assert_eq!(shown("a\r\nb\r\n\x1b[50Ccost\r\nstill writ", excerpter(6, 2, Output)), ["b", "still"]);
        assert_eq!(shown("\x1b[9;25Hlogo\x1b[10;23Hask me", excerpter(6, 2, End)), ["  logo", "ask me"]);
    }

    #[test]
    fn the_cursor_stays_on_view() {
        let lines: String = (0..20).map(|line| format!("{line}\r\n")).collect();
        assert_eq!(shown(&format!("{lines}\x1b[6H"), excerpter(9, 3, End)), ["4", "5", "6"]);
        assert_eq!(shown(&format!("{lines}\x1b[6H\x1b[?25l"), excerpter(9, 3, End)), ["17", "18", "19"]);
        assert_eq!(shown("above\r\n> a long draft", excerpter(8, 2, Interest::Cursor)), ["above", "draft"]);
    }

    #[test]
    fn a_change_outside_the_excerpt_sends_nothing() {
        let (mut terminal, mut excerpter) = (terminal("a\r\nb\r\nc"), excerpter(10, 2, End));
        excerpter.diff(&mut terminal).unwrap();
        terminal.feed_all(b"\x1b7\x1b[Hx\x1b[2;30Hy\x1b8");
        let padded = excerpter.diff(&mut terminal).unwrap();
        assert_eq!(padded.rows.iter().map(|(_, row)| row.text.trim_end()).collect::<Vec<_>>(), ["b"]);
        terminal.feed_all(b"\x1b7\x1b[Hz\x1b[2;30Hz\x1b8");
        assert_eq!(excerpter.diff(&mut terminal), None);
    }

    #[test]
    fn diffs_add_up_to_a_fresh_excerpt_that_fits() {
        const PIECES: [&str; 12] = [
            "a",
            "word ",
            "漢字",
            "e\u{301}",
            "👩‍💻",
            "\r\n",
            "────",
            "\x1b[31m",
            "\x1b[m",
            "\x1b[9C",
            "\x1b[3A",
            "\x1b[J",
        ];
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (columns, rows, interest) =
                (random.u16(2..70), random.u16(1..30), random.choice([End, Output, Interest::Cursor]).unwrap());
            let (mut terminal, mut kept, mut screen) =
                (terminal(""), excerpter(columns, rows, interest), Screen::default());
            for _ in 0..60 {
                (0..8).for_each(|_| terminal.feed_all(random.choice(PIECES).unwrap().as_bytes()));
                kept.diff(&mut terminal).into_iter().for_each(|diff| screen.apply(diff));
                let mut fresh = Screen::default();
                fresh.apply(excerpter(columns, rows, interest).diff(&mut terminal).unwrap());
                assert_eq!(screen, fresh, "seed {seed}");
                assert!(screen.header.cursor.column < columns && screen.header.cursor.row < rows, "seed {seed}");
                for row in &screen.rows {
                    assert_eq!(row.spans().map(|(_, text)| text).collect::<String>(), row.text, "seed {seed}");
                    assert!(row.cells().all(|cell| cell.column + cell.width <= columns), "seed {seed}");
                }
            }
        }
    }
}
