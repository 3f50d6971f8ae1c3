//! A text field of many lines, which wraps and scrolls.

use std::ops::Range;

use accesskit::Role;

use super::TextField;
use crate::base::geometry::{Direction, Point, Rect};
use crate::editor::{Motion, Selection};
use crate::gui::target::Target;
use crate::gui::text::Face;
use crate::gui::widgets::painter::{Label, Painter, ROW};
use crate::gui::widgets::scrollbar::{self, Extent};
use crate::gui::widgets::wrap::row_of;

const SIZE: f32 = 14.0;

#[derive(Default)]
pub struct Area {
    /// The text and the width that `rows` are for.
    wrapped: (String, i32),
    rows: Vec<Range<usize>>,
    first: usize,
    /// Where the caret was when it was last scrolled into view, so that the wheel can then leave it.
    revealed: Option<usize>,
}

impl TextField {
    pub fn many_lines() -> Self {
        Self::new("").with_many_lines()
    }

    pub fn with_many_lines(self) -> Self {
        Self { area: Some(Area::default()), ..self }
    }

    pub fn scroll_by(&mut self, rows: isize) {
        self.area.iter_mut().for_each(|area| area.first = area.first.saturating_add_signed(rows));
    }

    /// By the rows on the screen, or by lines where the text has changed since they were drawn.
    pub(super) fn move_down(&mut self, rows: isize, extend: bool) {
        let (text, Selection { anchor, head }) = (self.text(), self.buffer.primary());
        let Some(area) = self.area.as_ref().filter(|area| area.wrapped.0 == text && !area.rows.is_empty()) else {
            return self.buffer.move_by(if rows < 0 { Motion::Up } else { Motion::Down }, extend);
        };
        let row = row_of(&area.rows, head);
        let column = text[area.rows[row].start..head].chars().count();
        let head = match row.checked_add_signed(rows).and_then(|row| area.rows.get(row)) {
            Some(row) => stops(&text, row).take(column + 1).last().unwrap_or(row.start),
            None if rows < 0 => 0,
            None => text.len(),
        };
        self.buffer.select(Selection { anchor: if extend { anchor } else { head }, head });
    }

    pub fn paint_area(
        &mut self,
        painter: &mut Painter<'_>,
        rect: Rect,
        placeholder: &str,
        target: Target,
        focused: bool,
    ) {
        let (theme, text, selection) = (painter.theme, self.text(), self.buffer.primary());
        let Some(area) = &mut self.area else { return };
        painter.well(rect, focused);
        painter.region(rect, target, Role::MultilineTextInput, placeholder.to_owned());
        let (mut room, height) = (painter.inset(rect, 11.0, 8.0), painter.pixels(ROW));
        if area.rows.is_empty() || (&area.wrapped.0, area.wrapped.1) != (&text, room.width) {
            area.rows = painter.wrap(&text, (Face::Plain, SIZE), room.width - painter.pixels(4.0));
            (area.wrapped, area.revealed) = ((text, room.width), None);
        }
        let (text, visible) = (&area.wrapped.0, (room.height / height).max(1) as usize);
        let caret_row = row_of(&area.rows, selection.head);
        if area.revealed.replace(selection.head) != Some(selection.head) {
            area.first = area.first.min(caret_row).max((caret_row + 1).saturating_sub(visible));
        }
        area.first = area.first.min(area.rows.len().saturating_sub(visible));
        if text.is_empty() {
            let label = Label::new(placeholder, theme.dim).size(SIZE);
            painter.label(&mut Rect { height, ..room }, Direction::Left, &label, 0.0);
        }
        self.stops.clear();
        painter.clipped(painter.inset(rect, 2.0, 2.0), |painter| {
            for (index, bytes) in area.rows.iter().enumerate().skip(area.first).take(visible) {
                let row = Rect { height, ..room.cut(Direction::Up, height) };
                let shaped = painter.typeset(&Label::new(&text[bytes.clone()], theme.text).size(SIZE), None);
                let along = |offset: usize| row.x + shaped.along(offset.clamp(bytes.start, bytes.end) - bytes.start);
                self.stops.extend(stops(text, bytes).map(|at| (at, Point { x: along(at), y: row.centre().y })));
                if focused {
                    let (from, to) = (along(selection.range().start), along(selection.range().end));
                    painter.fill(Rect { x: from, width: to - from, ..row }, 2.0, theme.selection);
                }
                if focused && index == caret_row {
                    let caret = Rect { x: along(selection.head).min(row.right()), width: painter.pixels(1.5), ..row };
                    painter.fill(caret, 0.0, theme.accent);
                    painter.set_caret(caret);
                }
                painter.place(shaped, Point { x: row.x, y: row.y }, theme.text);
            }
        });
        let track = painter.cut(&mut painter.inset(rect, 1.0, 4.0), Direction::Right, 8.0);
        let extent = Extent { total: area.rows.len() as u64, visible: visible as u64, offset: area.first as u64 };
        scrollbar::paint(painter, track, extent, false);
    }
}

/// Where a caret can stand in a row. The end of a wrapped row is the start of the next.
fn stops(text: &str, row: &Range<usize>) -> impl Iterator<Item = usize> {
    let ends_line = text.as_bytes().get(row.end).is_none_or(|next| *next == b'\n');
    text[row.clone()].char_indices().map(|(at, _)| row.start + at).chain(ends_line.then_some(row.end))
}
