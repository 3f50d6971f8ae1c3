//! Writes text at the cursor, a run at a time.

use alacritty_terminal::index::Column;
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::vte::ansi::{Handler, StandardCharset};

use super::grapheme::{self, Class};
use super::{Surface, cells};
use crate::model::row::{Shape, Style};
use crate::model::screen::GridSize;
use crate::term::line::split_characters;

/// The longest emoji has ten characters.
const MOST_CHARACTERS_A_CELL: usize = 16;
/// Programs repeat within a row.
const MOST_REPEATS: usize = GridSize::LARGEST.columns as usize;
/// Joining allocates, and takes about as long as writing this many cells.
const WORK_OF_JOINING: usize = 100;

impl Surface {
    /// For printable ASCII only.
    #[inline]
    pub fn print_ascii(&mut self, text: &str) {
        if self.charset() == StandardCharset::Ascii {
            self.write(text, text.len(), Shape::Narrow);
            self.last_printed = text.bytes().next_back().map(char::from);
        } else {
            self.print(text);
        }
    }

    pub fn print(&mut self, mut text: &str) {
        let is_mapped = self.charset() != StandardCharset::Ascii;
        while let Some(first) = text.chars().next() {
            let class = grapheme::classify(first);
            let (mut end, mut last) = (first.len_utf8(), first);
            if class == Class::Special || is_mapped || self.last_printed == Some(grapheme::JOINER) {
                self.print_character(first);
            } else {
                let mut count = 1;
                for next in text[end..].chars().take_while(|next| grapheme::classify(*next) == class) {
                    (end, last, count) = (end + next.len_utf8(), next, count + 1);
                }
                self.write(&text[..end], count, shape(class as usize));
            }
            self.last_printed = Some(last);
            text = &text[end..];
        }
    }

    pub fn repeat_last(&mut self, count: usize) {
        if let Some(last) = self.last_printed {
            let count = count.min(MOST_REPEATS);
            self.work += 8 * count;
            self.print(&String::from(last).repeat(count));
        }
    }

    #[inline(never)]
    fn print_character(&mut self, character: char) {
        let Some(width) = grapheme::width(character) else { return };
        let may_join = grapheme::classify(character) == Class::Special || self.last_printed == Some(grapheme::JOINER);
        if !(may_join && self.join(character, width)) && width > 0 {
            self.write(self.charset().map(character).encode_utf8(&mut [0; 4]), 1, shape(width));
        }
    }

    /// Adds a character to the cell before the cursor if it belongs there, and says whether it did.
    fn join(&mut self, character: char, own_width: usize) -> bool {
        self.settle();
        self.work += WORK_OF_JOINING;
        let (row, end) = (self.row(), self.column() + usize::from(self.cursor().input_needs_wrap));
        let mut column = end.saturating_sub(1);
        if self.cells(row)[column].flags.contains(Flags::WIDE_CHAR_SPACER) {
            column = column.saturating_sub(1);
        }
        let cell = &self.cells(row)[column];
        let (marks, width) = (cells::marks(cell), 1 + usize::from(cell.flags.contains(Flags::WIDE_CHAR)));
        let ends_at_cursor = column + width == end;
        if marks.len() + 1 >= MOST_CHARACTERS_A_CELL || (own_width > 0 && !ends_at_cursor) {
            return false;
        }
        let cluster = std::iter::once(cell.c).chain(marks.iter().copied());
        let Some(joined_width) = grapheme::joined_width(cluster, width, character) else { return false };
        self.cell_mut(row, column).push_zerowidth(character);
        if joined_width != width && ends_at_cursor && (self.typing.wrap || column + joined_width <= self.columns) {
            self.write_again(column, width, joined_width);
        }
        true
    }

    /// Gives the cell before the cursor another width, which may move it to the next row.
    fn write_again(&mut self, column: usize, old_width: usize, width: usize) {
        let row = self.row();
        let mut cell = self.cells(row)[column].clone();
        cell.flags.remove(Flags::WIDE_CHAR | Flags::WRAPLINE | Flags::LEADING_WIDE_CHAR_SPACER);
        self.go_to_column(column);
        if self.typing.insert {
            self.delete_characters(old_width);
        }
        let first = std::mem::replace(&mut cell.c, ' ');
        let pen = std::mem::replace(self.pen(), cell);
        self.write(first.encode_utf8(&mut [0; 4]), 1, shape(width));
        *self.pen() = pen;
    }

    /// Writes `count` characters of one width, wrapping as needed.
    #[inline(always)]
    fn write(&mut self, mut text: &str, mut count: usize, shape: Shape) {
        let width = usize::from(shape.width());
        while count > 0 {
            if self.cursor().input_needs_wrap {
                self.wrap(false);
            }
            let fitting = count.min((self.columns - self.column()) >> (width - 1));
            if fitting == 0 && !self.typing.wrap {
                self.cursor_mut().input_needs_wrap = true;
                return;
            } else if fitting == 0 {
                self.wrap(true);
                continue;
            }
            let (head, rest) = split_characters(text, count, fitting);
            self.put(head, fitting, shape);
            let (end, columns) = (self.column() + fitting * width, self.columns);
            let cursor = self.cursor_mut();
            (cursor.point.column, cursor.input_needs_wrap) = (Column(end.min(columns - 1)), end == columns);
            (text, count) = (rest, count - fitting);
        }
    }

    /// Writes characters that fit the cursor's row, and leaves the cursor.
    #[inline(always)]
    fn put(&mut self, text: &str, count: usize, shape: Shape) {
        let (row, column, width) = (self.row(), self.column(), usize::from(shape.width()));
        let end = column + count * width;
        if self.stream.is_active {
            let pen = &self.term.grid().cursor.template;
            if pen.extra.is_none() && !self.typing.insert && self.stream.reaches(column) {
                return self.stream.current.push(text, end - column, shape, cells::style_of(pen));
            }
            self.settle();
        }
        if self.typing.insert {
            self.insert_blanks(end - column);
        }
        self.rows[row].fingerprint = None;
        let grid = self.term.grid_mut();
        let (line, pen) = (grid.cursor.point.line, grid.cursor.template.clone());
        let target = &mut grid[line][Column(column)..Column(end)];
        let cuts_wide = target[0].flags.contains(Flags::WIDE_CHAR_SPACER)
            || target[target.len() - 1].flags.contains(Flags::WIDE_CHAR);
        if text.len() == count {
            cells::fill(target, text.bytes().map(char::from), width, &pen);
        } else {
            cells::fill(target, text.chars(), width, &pen);
        }
        if cuts_wide {
            self.mend([column, end]);
        }
    }

    /// `padded` is for a wide character that finds only the last column free.
    #[inline(never)]
    fn wrap(&mut self, padded: bool) {
        if !self.typing.wrap {
            return;
        }
        let (row, last) = (self.row(), self.columns - 1);
        if padded {
            self.put(" ", 1, Shape::Narrow);
        }
        if self.stream.is_active {
            let line = &mut self.stream.current;
            line.extend_to(self.columns);
            (line.row.wrapped, line.padded) = (true, padded);
        } else {
            let cell = self.cell_mut(row, last);
            cell.flags.insert(Flags::WRAPLINE);
            if padded {
                // The pen may hold the marks of a cluster that is moving to the next row.
                cell.clear_wide();
                cell.flags.insert(Flags::LEADING_WIDE_CHAR_SPACER);
            }
        }
        self.line_feed();
        self.go_to_column(0);
    }

    /// A tab stays in the cell where it began, so that a copy has it.
    pub fn tab(&mut self) {
        if self.cursor().input_needs_wrap {
            self.wrap(false);
        } else if self.stream.is_active && self.stream.reaches(self.column()) {
            self.stream.current.push("\t", 1, Shape::Narrow, Style::default());
            self.term.move_forward_tabs(1);
        } else {
            self.edit_row().put_tab(1);
        }
    }
}

#[inline]
fn shape(width: usize) -> Shape {
    if width == 1 { Shape::Narrow } else { Shape::Wide }
}
