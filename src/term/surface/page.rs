//! A screen taken out of the grid: to wait behind the alternate screen, to change size, or to go into a snapshot.

use std::ops::Range;

use alacritty_terminal::grid::Cursor;
use alacritty_terminal::index::{Column, Line as GridLine, Point};
use alacritty_terminal::term::cell::Cell;
use serde::{Deserialize, Serialize};

use super::epochs::Epochs;
use super::{CHARSETS, RowState, Surface, TAB_WIDTH, Typing, cells, charset, new_term};
use crate::model::row::Style;
use crate::model::screen::{GridSize, LineNumber};
use crate::term::history::History;
use crate::term::history::reflow::{Moves, Place, reflow};
use crate::term::line::Line;

/// Of taking text out of the grid and putting it back. A run may need memory for a link or a cluster.
const WORK_OF_A_RUN: usize = 200;
const WORK_OF_A_BYTE: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct PageCursor {
    place: Place,
    style: Style,
    link: Option<String>,
    draws_lines: [bool; 4],
}

impl PageCursor {
    fn of(cursor: &Cursor<Cell>) -> Self {
        let column = cursor.point.column.0 + usize::from(cursor.input_needs_wrap);
        Self {
            place: Place { row: cursor.point.line.0 as usize, column },
            style: cells::style_of(&cursor.template),
            link: cursor.template.hyperlink().map(|link| link.uri().to_owned()),
            draws_lines: CHARSETS.map(|slot| cursor.charsets[slot] == charset(true)),
        }
    }

    fn within(&self, columns: usize, rows: usize) -> Cursor<Cell> {
        let Place { row, column } = self.place;
        let mut cursor = Cursor {
            point: Point::new(GridLine(row.min(rows - 1) as i32), Column(column.min(columns - 1))),
            template: cells::pen_for(&self.style, self.link.as_deref().map(cells::hyperlink)),
            input_needs_wrap: column == columns,
            ..Cursor::default()
        };
        for (slot, draws_lines) in CHARSETS.into_iter().zip(self.draws_lines) {
            cursor.charsets[slot] = charset(draws_lines);
        }
        cursor
    }

    /// Keeps its cell, or the nearest one.
    fn crop(&mut self, old: GridSize, new: GridSize) {
        if old.columns != new.columns {
            self.place.column = self.place.column.min(usize::from(old.columns.min(new.columns)) - 1);
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Page {
    lines: Vec<Line>,
    cursor: PageCursor,
    saved_cursor: PageCursor,
}

impl Page {
    fn reflow(&mut self, history: &mut History, old: GridSize, new: GridSize) -> Moves {
        let moves = reflow(history, &mut self.lines, &mut self.cursor.place, old, new);
        self.saved_cursor.crop(old, new);
        moves
    }

    /// For the alternate screen, whose program draws it anew.
    fn crop(&mut self, old: GridSize, new: GridSize) {
        let above = (self.cursor.place.row + 1).saturating_sub(new.rows.into());
        self.lines.drain(..above);
        self.lines.iter_mut().for_each(|line| line.row.wrapped &= old.columns == new.columns);
        self.cursor.crop(old, new);
        self.saved_cursor.crop(old, new);
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SavedSurface {
    size: GridSize,
    shown: Page,
    parked: Option<Page>,
    alternate_top: LineNumber,
    history: History,
    epochs: Epochs,
    region: Range<usize>,
    tab_stops: Vec<usize>,
    typing: Typing,
    last_printed: Option<char>,
}

impl Surface {
    fn page(&mut self) -> Page {
        self.settle();
        self.work += self.rows.len() * self.columns;
        let mut lines = vec![Line::default(); self.rows.len()];
        lines.iter_mut().enumerate().for_each(|(row, line)| self.read_row(row, line));
        Page {
            lines,
            cursor: PageCursor::of(self.cursor()),
            saved_cursor: PageCursor::of(&self.term.grid().saved_cursor),
        }
    }

    fn show(&mut self, page: &Page) {
        self.settle();
        self.fill_grid(&page.lines);
        let (columns, rows, grid) = (self.columns, self.rows.len(), self.term.grid_mut());
        (grid.cursor, grid.saved_cursor) = (page.cursor.within(columns, rows), page.saved_cursor.within(columns, rows));
    }

    pub(super) fn fill_grid<'lines>(&mut self, lines: impl IntoIterator<Item = &'lines Line>) {
        let pen = std::mem::take(self.pen());
        self.erase_rows(0..self.rows.len());
        *self.pen() = pen;
        for (row, line) in (0..self.rows.len()).zip(lines) {
            cells::write(line, self.cells_mut(row, 0..line.columns.min(self.columns)));
            self.rows[row].prompt = line.prompt;
            self.work += WORK_OF_A_RUN * line.row.runs.len() + WORK_OF_A_BYTE * line.row.text.len();
        }
    }

    /// The alternate screen starts blank.
    pub fn enter_alternate(&mut self) {
        if !self.is_alternate() {
            self.parked = Some(self.page());
            self.erase_rows(0..self.rows.len());
            self.term.grid_mut().saved_cursor = Cursor::default();
            self.epochs.advance(false, Moves::default());
        }
    }

    /// With `restore_cursor` the cursor goes back to where it was on the main screen; without, it stays.
    pub fn leave_alternate(&mut self, restore_cursor: bool) {
        if let Some(mut page) = self.parked.take() {
            if !restore_cursor {
                page.cursor = PageCursor::of(self.cursor());
            }
            self.show(&page);
            self.epochs.advance(true, Moves::default());
        }
    }

    /// The cursor's row goes on a fresh row of the main screen, and the cursor keeps its column.
    pub fn leave_alternate_with_row(&mut self) {
        if !self.is_alternate() {
            return;
        }
        let Page { lines, cursor, .. } = self.page();
        self.leave_alternate(true);
        self.region = 0..self.rows.len();
        if self.column() > 0 {
            self.line_feed();
        }
        let mut main = self.page();
        main.lines[main.cursor.place.row].clone_from(&lines[cursor.place.row]);
        main.cursor.place.column = cursor.place.column;
        self.show(&main);
    }

    pub fn resize(&mut self, new: GridSize) {
        let old = self.size();
        if old == new {
            return;
        }
        let mut shown = self.page();
        let moves = self.parked.as_mut().unwrap_or(&mut shown).reflow(&mut self.history, old, new);
        if self.is_alternate() {
            shown.crop(old, new);
        }
        self.epochs.advance(self.is_alternate(), moves);

        let mut tab_stops = self.tab_stops();
        tab_stops.extend((self.columns - 1..new.columns.into()).filter(|column| column % TAB_WIDTH == 0));
        self.term = new_term(new);
        self.columns = new.columns.into();
        self.rows = vec![RowState::default(); new.rows.into()];
        self.region = 0..self.rows.len();
        self.set_tab_stops(&tab_stops);
        self.show(&shown);
    }

    /// The emulator shows its tab stops only by moving to them. One at either edge makes no difference.
    fn tab_stops(&mut self) -> Vec<usize> {
        let (cursor, last) = (self.cursor().clone(), self.columns - 1);
        self.go_to_column(0);
        let next = || {
            self.move_by_tabs(1, true);
            Some(self.column()).filter(|column| *column < last)
        };
        let stops = std::iter::from_fn(next).collect();
        *self.cursor_mut() = cursor;
        stops
    }

    /// Moves the cursor.
    fn set_tab_stops(&mut self, stops: &[usize]) {
        self.clear_tab_stops(true);
        for &column in stops {
            self.go_to_column(column);
            self.set_tab_stop();
        }
    }

    pub fn save(&mut self) -> SavedSurface {
        self.rest();
        SavedSurface {
            size: self.size(),
            shown: self.page(),
            parked: self.parked.clone(),
            alternate_top: self.alternate_top,
            history: self.history.clone(),
            epochs: self.epochs.clone(),
            region: self.region(),
            tab_stops: self.tab_stops(),
            typing: self.typing,
            last_printed: self.last_printed,
        }
    }

    pub fn restore(saved: SavedSurface, scrollback: usize) -> Self {
        let SavedSurface { size, shown, parked, alternate_top, history, epochs, typing, last_printed, .. } = saved;
        let mut surface = Self { parked, alternate_top, history, epochs, typing, last_printed, ..Self::new(size, 0) };
        surface.history.set_limit(scrollback);
        surface.set_region(saved.region);
        surface.set_tab_stops(&saved.tab_stops);
        surface.show(&shown);
        surface
    }
}
