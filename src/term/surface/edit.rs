//! Moves the cursor, scrolls and erases.

use std::ops::Range;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::index::{Column, Line as GridLine};
use alacritty_terminal::term::Term;
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::vte::ansi::{Handler, TabulationClearMode};

use super::cells::DEFAULT_BACKGROUND;
use super::{RowState, Surface};

/// Which part of a row or of the screen. Both sides include the cursor's cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Erase {
    After,
    Before,
    All,
}

impl Surface {
    /// The rows that the cursor can be sent to.
    #[inline]
    pub fn reach(&self) -> Range<usize> {
        if self.typing.origin { self.region() } else { 0..self.rows.len() }
    }

    /// `row` counts from the top of the screen, whatever the mode.
    #[inline]
    pub fn go_to(&mut self, row: usize, column: usize) {
        self.settle();
        let reach = self.reach();
        self.cursor_mut().point.line = GridLine(row.max(reach.start).min(reach.end - 1) as i32);
        self.go_to_column(column);
    }

    #[inline]
    pub fn go_to_column(&mut self, column: usize) {
        let column = Column(column.min(self.columns - 1));
        let cursor = self.cursor_mut();
        (cursor.point.column, cursor.input_needs_wrap) = (column, false);
    }

    pub fn move_by_tabs(&mut self, count: usize, forward: bool) {
        self.work += self.columns;
        for _ in 0..count {
            let before = self.column();
            if forward {
                self.term.move_forward_tabs(1);
            } else {
                self.term.move_backward_tabs(1);
            }
            // With no stop left, it goes to the edge.
            if self.column() == before {
                return self.go_to_column(if forward { self.columns } else { 0 });
            }
        }
        self.go_to_column(self.column());
    }

    pub fn set_tab_stop(&mut self) {
        self.term.set_horizontal_tabstop();
    }

    pub fn clear_tab_stops(&mut self, all: bool) {
        self.term.clear_tabs(if all { TabulationClearMode::All } else { TabulationClearMode::Current });
    }

    pub fn save_cursor(&mut self) {
        self.term.save_cursor_position();
    }

    pub fn restore_cursor(&mut self) {
        self.settle();
        self.term.restore_cursor_position();
    }

    pub fn set_region(&mut self, rows: Range<usize>) {
        let rows = rows.start..rows.end.min(self.rows.len());
        if rows.len() > 1 || rows.len() == self.rows.len() {
            self.region = rows;
            self.go_to(0, 0);
        }
    }

    #[inline]
    pub fn line_feed(&mut self) {
        let next = self.row() + 1;
        if next != self.region.end {
            if next < self.rows.len() {
                self.cursor_mut().point.line += 1;
            }
        } else if self.region.len() == self.rows.len() && self.erases_to_default() {
            self.scroll_plainly();
        } else {
            self.scroll_up(self.region.start, 1);
        }
    }

    pub fn reverse_line_feed(&mut self) {
        self.settle();
        if self.row() == self.region.start {
            self.scroll_down(self.region.start, 1);
        } else if self.row() > 0 {
            self.cursor_mut().point.line -= 1;
        }
    }

    #[inline]
    fn erases_to_default(&self) -> bool {
        self.cursor().template.bg == DEFAULT_BACKGROUND
    }

    /// Moves the scroll region's rows from `first` on. Does nothing where `first` is outside it.
    pub fn scroll_up(&mut self, first: usize, count: usize) {
        if self.region.contains(&first) {
            self.scroll_rows_up(first..self.region.end, count);
        }
    }

    fn scroll_rows_up(&mut self, rows: Range<usize>, count: usize) {
        let count = self.begin_scroll(&rows, count);
        if rows.start == 0 && self.is_alternate() {
            self.alternate_top += count as u64;
        } else if rows.start == 0 {
            let mut line = std::mem::take(&mut self.scratch);
            for row in 0..count {
                self.read_row(row, &mut line);
                self.work += self.history.push(&line);
            }
            self.scratch = line;
        }
        self.term.grid_mut().scroll_up(&grid_lines(&rows), count);
        self.rows.copy_within(rows.start + count..rows.end, rows.start);
        self.rows[rows.end - count..rows.end].fill(RowState::default());
    }

    pub fn scroll_down(&mut self, first: usize, count: usize) {
        if self.region.contains(&first) {
            let rows = first..self.region.end;
            let count = self.begin_scroll(&rows, count);
            self.term.grid_mut().scroll_down(&grid_lines(&rows), count);
            self.rows.copy_within(first..rows.end - count, first + count);
            self.rows[first..first + count].fill(RowState::default());
        }
    }

    /// Returns how many rows can move.
    fn begin_scroll(&mut self, rows: &Range<usize>, count: usize) -> usize {
        self.settle();
        let count = count.min(rows.len());
        self.work += 2 * (count * self.columns + self.rows.len());
        count
    }

    /// The emulator, for a change to the cursor's row.
    pub(super) fn edit_row(&mut self) -> &mut Term<VoidListener> {
        self.settle();
        let row = self.row();
        self.rows[row].fingerprint = None;
        self.work += self.columns;
        &mut self.term
    }

    pub fn insert_blanks(&mut self, count: usize) {
        self.edit_row().insert_blank(count);
        self.mend([self.column(), self.column() + count, self.columns]);
    }

    pub fn delete_characters(&mut self, count: usize) {
        // Given more than the rest of the row, the emulator would erase to the left of the cursor.
        let count = count.min(self.columns - self.column());
        self.settle();
        // The last cell says whether the row wraps, and must not take that with it.
        self.cell_mut(self.row(), self.columns - 1).flags.remove(Flags::WRAPLINE | Flags::LEADING_WIDE_CHAR_SPACER);
        self.edit_row().delete_chars(count);
        self.mend([self.column()]);
    }

    pub fn erase_characters(&mut self, count: usize) {
        self.erase_columns(self.column()..self.columns.min(self.column() + count));
    }

    #[inline]
    pub fn erase_in_row(&mut self, part: Erase) {
        match part {
            // The cursor is in truth past the last cell, and a program that fills a row and then erases keeps it.
            Erase::After if self.cursor().input_needs_wrap => {}
            _ => self.erase_columns(self.columns_of(part)),
        }
    }

    fn columns_of(&self, part: Erase) -> Range<usize> {
        match part {
            Erase::After => self.column()..self.columns,
            Erase::Before => 0..self.column() + 1,
            Erase::All => 0..self.columns,
        }
    }

    fn erase_columns(&mut self, columns: Range<usize>) {
        // Compilers and grep erase after each coloured word.
        if self.stream.is_active && columns.start >= self.stream.current.columns && self.erases_to_default() {
            return;
        }
        self.settle();
        self.work += columns.len();
        let blank = self.cursor().template.bg.into();
        super::cells::fill(self.cells_mut(self.row(), columns.clone()), std::iter::repeat(' '), 1, &blank);
        self.mend([columns.start, columns.end]);
    }

    /// Erasing all of the main screen moves its text to history.
    pub fn erase_in_screen(&mut self, part: Erase) {
        self.settle();
        let (row, rows) = (self.row(), self.rows.len());
        if part != Erase::All {
            self.erase_columns(self.columns_of(part));
        } else if !self.is_alternate()
            && let Some(last) = (0..rows).rfind(|row| !self.term.grid()[GridLine(*row as i32)].is_clear())
        {
            self.scroll_rows_up(0..rows, last + 1);
        }
        self.erase_rows(match part {
            Erase::After => row + 1..rows,
            Erase::Before => 0..row,
            Erase::All => 0..rows,
        });
    }

    pub fn erase_rows(&mut self, rows: Range<usize>) {
        self.settle();
        if !rows.is_empty() {
            self.work += rows.len() * self.columns;
            self.term.grid_mut().reset_region(grid_lines(&rows));
            self.rows[rows].fill(RowState::default());
        }
    }

    /// The alternate screen has no history, and cannot erase that of the main one.
    pub fn erase_history(&mut self) {
        if !self.is_alternate() {
            self.history.clear();
        }
    }

    pub fn fill_with_test_pattern(&mut self) {
        self.erase_rows(0..self.rows.len());
        self.term.decaln();
    }

    /// Blanks what is left of a wide character that was cut before one of these columns of the cursor's row.
    pub(super) fn mend<const COUNT: usize>(&mut self, columns: [usize; COUNT]) {
        let row = self.row();
        for column in columns {
            let has = |column: usize, flag| self.cells(row).get(column).is_some_and(|cell| cell.flags.contains(flag));
            let lone = match (has(column.wrapping_sub(1), Flags::WIDE_CHAR), has(column, Flags::WIDE_CHAR_SPACER)) {
                (true, false) => column - 1,
                (false, true) => column,
                _ => continue,
            };
            let cell = self.cell_mut(row, lone);
            cell.clear_wide();
            cell.flags.remove(Flags::WIDE_CHAR_SPACER);
        }
    }
}

fn grid_lines(rows: &Range<usize>) -> Range<GridLine> {
    GridLine(rows.start as i32)..GridLine(rows.end as i32)
}
