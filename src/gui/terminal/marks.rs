//! The highlights on a pane's page: matches, the selection, a link and the cursor.

use std::sync::Arc;

use super::reader::Reader;
use super::selection::Unit;
use crate::config::Theme;
use crate::gui::glyphs::Decoration;
use crate::gui::scene::{Highlight, Mark};
use crate::model::color::Palette;
use crate::model::query::{Position, Span};
use crate::model::row::Row;
use crate::model::screen::{CursorShape, Header};

#[derive(Default)]
pub struct Emphasis<'frame> {
    /// In order.
    pub matches: &'frame [Span],
    pub current_match: Option<Span>,
    pub link: Option<Span>,
    /// Keys go to this pane.
    pub focused: bool,
    pub ended: bool,
}

pub fn marks(reader: &Reader, header: &Header, theme: &Theme, palette: &Palette, emphasis: &Emphasis<'_>) -> Vec<Mark> {
    let page = reader.page_first..reader.page_first + reader.page.len() as u64;
    let mut marks = Vec::new();
    let mut add = |Span { start, end }: Span, block: bool, highlight: Highlight| {
        for line in start.line.max(page.start)..page.end.min(end.line + 1) {
            let first = if block || line == start.line { start.column } else { 0 };
            let last = if block || line == end.line { end.column } else { u16::MAX };
            marks.push(Mark { row: (line - page.start) as u16, columns: first..last.saturating_add(1), highlight });
        }
    };
    let visible = &emphasis.matches[emphasis.matches.partition_point(|found| found.end.line < page.start)..];
    for found in visible.iter().take_while(|found| found.start.line < page.end) {
        add(*found, false, Highlight::Background(theme.search_match));
    }
    if let Some(selection) = &reader.selection {
        add(selection.span(), selection.unit == Unit::Block, Highlight::Background(theme.selection));
    }
    if let Some(found) = emphasis.current_match {
        add(found, false, Highlight::Colors { foreground: theme.palette.background, background: theme.needs_you });
    }
    if let Some(link) = emphasis.link {
        add(link, false, Highlight::Underline);
    }
    let program_cursor = Position { line: header.top + u64::from(header.cursor.row), column: header.cursor.column };
    let (position, highlight) = match (reader.caret, header.cursor.shape) {
        (Some(caret), _) => {
            (caret, Some(Highlight::Colors { foreground: palette.background, background: theme.accent }))
        }
        (_, CursorShape::Hidden) => (program_cursor, None),
        _ if emphasis.ended => (program_cursor, None),
        _ if !emphasis.focused => (program_cursor, Some(Highlight::Outline(Decoration::HollowCursor, theme.dim))),
        (_, shape) => (program_cursor, cursor_highlight(shape, palette)),
    };
    if let Some(highlight) = highlight.filter(|_| page.contains(&position.line)) {
        marks.extend(mark_cell(&reader.page, (position.line - page.start) as u16, position.column, highlight));
    }
    marks.sort_by_key(|mark| mark.row);
    marks
}

/// Of a screen whose rows are all on view, and which has the keys.
pub fn cursor_mark(header: &Header, rows: &[Arc<Row>], palette: &Palette) -> Option<Mark> {
    mark_cell(rows, header.cursor.row, header.cursor.column, cursor_highlight(header.cursor.shape, palette)?)
}

fn cursor_highlight(shape: CursorShape, palette: &Palette) -> Option<Highlight> {
    match shape {
        CursorShape::Block => Some(Highlight::Colors { foreground: palette.background, background: palette.cursor }),
        CursorShape::Beam => Some(Highlight::Outline(Decoration::BeamCursor, palette.cursor)),
        CursorShape::Underline => Some(Highlight::Outline(Decoration::UnderlineCursor, palette.cursor)),
        CursorShape::Hidden => None,
    }
}

/// A block covers both halves of a wide character.
fn mark_cell(rows: &[Arc<Row>], row: u16, column: u16, highlight: Highlight) -> Option<Mark> {
    let under = rows.get(usize::from(row))?.cells().find(|cell| cell.column + cell.width > column);
    let columns = match under.filter(|_| matches!(highlight, Highlight::Colors { .. })) {
        Some(cell) => cell.column..cell.column + cell.width,
        None => column..column.saturating_add(1),
    };
    Some(Mark { row, columns, highlight })
}
