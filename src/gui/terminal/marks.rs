//! The highlights on a pane's page: matches, the selection, a link and the cursor.

use super::reader::Reader;
use super::selection::Unit;
use crate::config::Theme;
use crate::gui::glyphs::Decoration;
use crate::gui::scene::{Highlight, Mark};
use crate::model::color::Palette;
use crate::model::query::{Position, Span};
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
    let block = |background| Highlight::Colors { foreground: palette.background, background };
    let program_cursor = Position { line: header.top + u64::from(header.cursor.row), column: header.cursor.column };
    let (position, highlight) = match (reader.caret, header.cursor.shape) {
        (Some(caret), _) => (caret, Some(block(theme.accent))),
        (_, CursorShape::Hidden) => (program_cursor, None),
        _ if emphasis.ended => (program_cursor, None),
        _ if !emphasis.focused => (program_cursor, Some(Highlight::Outline(Decoration::HollowCursor, theme.dim))),
        (_, CursorShape::Block) => (program_cursor, Some(block(palette.cursor))),
        (_, CursorShape::Beam) => (program_cursor, Some(Highlight::Outline(Decoration::BeamCursor, palette.cursor))),
        (_, CursorShape::Underline) => {
            (program_cursor, Some(Highlight::Outline(Decoration::UnderlineCursor, palette.cursor)))
        }
    };
    if let Some(highlight) = highlight.filter(|_| page.contains(&position.line)) {
        let mut span = Span { start: position, end: position };
        if matches!(highlight, Highlight::Colors { .. }) {
            let mut cells = reader.page[(position.line - page.start) as usize].cells();
            if let Some(cell) = cells.find(|cell| cell.column + cell.width > position.column) {
                (span.start.column, span.end.column) = (cell.column, cell.column + cell.width - 1);
            }
        }
        add(span, false, highlight);
    }
    marks.sort_by_key(|mark| mark.row);
    marks
}
