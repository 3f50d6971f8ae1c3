//! The screen as a queue of lines, for output that only adds text at the bottom.
//!
//! Such a line would be spread over cells of 24 bytes, read back a screenful later and wiped, which is most of the cost
//! of a flood. So after a screenful of scrolling the rows move here, and go to history without ever being cells. They
//! move back as soon as anything else wants the grid, which is stale meanwhile but for its cursor.

use std::collections::VecDeque;

use super::Surface;
use crate::term::line::Line;

#[derive(Debug, Default)]
pub struct Stream {
    pub is_active: bool,
    /// The last row, which has the cursor.
    pub current: Line,
    above: VecDeque<Line>,
    /// Since the rows last moved back. Waiting for a screenful keeps the moves from costing more than the scrolling.
    scrolls: usize,
}

impl Stream {
    /// Makes the last row end at `column`, unless it has text there.
    #[inline]
    pub fn reaches(&mut self, column: usize) -> bool {
        self.current.extend_to(column);
        self.current.columns == column
    }
}

impl Surface {
    /// Scrolls the whole screen by a row, with the cursor on the last and the default background.
    #[inline]
    pub(super) fn scroll_plainly(&mut self) {
        if !self.stream.is_active {
            if self.stream.scrolls < self.rows.len() {
                self.stream.scrolls += 1;
                return self.scroll_up(0, 1);
            }
            self.start_stream();
        }
        let stream = &mut self.stream;
        stream.current.trim();
        if let Some(oldest) = stream.above.front_mut() {
            std::mem::swap(oldest, &mut stream.current);
            stream.above.rotate_left(1);
        }
        match self.parked {
            Some(_) => self.alternate_top += 1,
            None => self.work += self.history.push(&stream.current),
        }
        stream.current.clear();
    }

    #[cold]
    fn start_stream(&mut self) {
        let mut lines = std::mem::take(&mut self.stream.above);
        lines.resize_with(self.rows.len(), Line::default);
        lines.iter_mut().enumerate().for_each(|(row, line)| self.read_row(row, line));
        self.stream =
            Stream { is_active: true, current: lines.pop_back().unwrap_or_default(), above: lines, scrolls: 0 };
    }

    /// Makes the grid true. Whatever reads or changes cells, or moves the cursor to another row, calls this first.
    #[inline]
    pub(super) fn settle(&mut self) {
        if self.stream.is_active {
            self.end_stream();
        }
    }

    #[cold]
    fn end_stream(&mut self) {
        let stream = std::mem::take(&mut self.stream);
        self.fill_grid(stream.above.iter().chain([&stream.current]));
        self.stream = Stream { is_active: false, ..stream };
    }
}
