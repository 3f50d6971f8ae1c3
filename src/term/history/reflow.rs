//! Wraps history and the main screen anew for another size.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::History;
use crate::model::row::{Run, Shape, Style};
use crate::model::screen::{GridSize, LineNumber};
use crate::term::line::{Line, is_blank, split_characters};

/// Where a reflow has put each row, as the pairs of old and new number at which their difference changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Moves(Vec<(LineNumber, LineNumber)>);

impl Moves {
    pub fn follow(&self, line: LineNumber) -> LineNumber {
        let known = &self.0[..self.0.partition_point(|(old, _)| *old <= line)];
        known.last().map_or(line, |(old, new)| new.saturating_add(line - old))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    fn record(&mut self, old: LineNumber, new: LineNumber) {
        if self.0.last().map_or(old, |(last_old, last_new)| last_new + (old - last_old)) != new {
            self.0.push((old, new));
        }
    }
}

/// A place on the screen. The column is one past the last where the next character wraps.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    pub row: usize,
    pub column: usize,
}

/// Text that reaches the screen's last row stays at the bottom. Other text keeps its first row while there is room.
pub fn reflow(
    history: &mut History,
    screen: &mut Vec<Line>,
    cursor: &mut Place,
    old: GridSize,
    new: GridSize,
) -> Moves {
    let (old_top, rows) = (history.end, usize::from(new.rows));
    let used = screen.iter().rposition(|line| !line.is_blank()).unwrap_or(0).max(cursor.row) + 1;
    screen.resize_with(used, Line::default);

    let source = history.split_off(if old.columns == new.columns { old_top.saturating_sub(rows as u64) } else { 0 });
    let mut flow = Flow {
        history,
        columns: new.columns.into(),
        rows,
        screen: VecDeque::new(),
        current: Line::default(),
        cursor: None,
        moves: Moves::default(),
    };
    source.read(source.lines(), |number, line| flow.add(number, line, None));
    for (row, line) in screen.iter_mut().enumerate() {
        flow.add(old_top + row as u64, line, (row == cursor.row).then_some(cursor.column));
    }
    if flow.current.columns > 0 || flow.cursor.is_some_and(|(line, _)| line == flow.number()) {
        flow.end_row();
    }

    let (cursor_line, column) = flow.cursor.unwrap_or_default();
    if used < usize::from(old.rows) {
        while flow.history.end < flow.moves.follow(old_top).min(cursor_line) && flow.scroll().is_some() {}
    }
    *cursor = Place { row: cursor_line.saturating_sub(flow.history.end) as usize, column };
    *screen = flow.screen.into();
    flow.history.compress();
    flow.moves
}

struct Flow<'history> {
    history: &'history mut History,
    columns: usize,
    rows: usize,
    /// The newest finished rows.
    screen: VecDeque<Line>,
    current: Line,
    cursor: Option<(LineNumber, usize)>,
    moves: Moves,
}

impl Flow<'_> {
    /// The new number of the row in hand.
    fn number(&self) -> LineNumber {
        self.history.end + self.screen.len() as u64
    }

    fn add(&mut self, number: LineNumber, line: &mut Line, cursor: Option<usize>) {
        if self.current.columns > 0 && line.prompt {
            self.end_row();
        } else if self.current.columns == self.columns && line.columns > 0 {
            self.wrap();
        }
        self.moves.record(number, self.number());
        if self.current.columns == 0 && !line.row.wrapped && line.columns <= self.columns && cursor.is_none() {
            line.prompt |= self.current.prompt;
            std::mem::swap(&mut self.current, line);
            return self.end_row();
        }

        self.current.prompt |= line.prompt;
        let cursor = cursor.map(|column| if line.row.wrapped { column.min(line.text_columns()) } else { column });
        // Blanks at the end of a line, as an erase in colour leaves them, are not worth a row of their own.
        let blanks = line.row.text.bytes().rev().take_while(|byte| !line.row.wrapped && is_blank(*byte)).count();
        let worth_wrapping = line.columns.saturating_sub(blanks).max(cursor.unwrap_or(0));
        line.extend_to(cursor.unwrap_or(0));

        let (mut column, mut unread) = (0, line.text().len());
        for (run, text) in line.row.spans() {
            let text = &text[..text.len().min(unread)];
            unread -= text.len();
            if self.add_run(line, run, text, &mut column, worth_wrapping, cursor).is_none() {
                break;
            }
        }
        if cursor.is_some_and(|cursor| cursor >= column) {
            self.cursor = Some((self.number(), self.current.columns));
        }
        if !line.row.wrapped {
            self.end_row();
        }
    }

    /// Gives `None` where the rest of the line is cut. `column` counts the columns of `line` that are done.
    fn add_run(
        &mut self,
        line: &Line,
        run: &Run,
        mut text: &str,
        column: &mut usize,
        worth_wrapping: usize,
        cursor: Option<usize>,
    ) -> Option<()> {
        let width = usize::from(run.shape.width());
        let mut count = if run.shape.is_cluster() { 1 } else { text.chars().count() };
        while count > 0 {
            let fitting = count.min((self.columns - self.current.columns) / width);
            if fitting == 0 {
                (*column < worth_wrapping).then(|| self.wrap())?;
                continue;
            }
            if let Some(offset) = cursor.and_then(|cursor| cursor.checked_sub(*column))
                && offset < fitting * width
            {
                self.cursor = Some((self.number(), self.current.columns + offset));
            }
            let link = line.row.link(&run.style).map_or(0, |target| self.current.link_to(target));
            let (head, rest) = split_characters(text, count, fitting);
            self.current.push(head, fitting * width, run.shape, Style { link, ..run.style });
            (text, count, *column) = (rest, count - fitting, *column + fitting * width);
        }
        Some(())
    }

    fn wrap(&mut self) {
        if self.current.columns < self.columns {
            self.current.push(" ", 1, Shape::Narrow, Style::default());
            self.current.padded = true;
        }
        self.current.row.wrapped = true;
        self.end_row();
    }

    fn end_row(&mut self) {
        self.current.trim();
        let mut next = Line::default();
        if self.screen.len() == self.rows {
            // The cursor has to stay on the screen, so rows too far below it are lost.
            if self.cursor.is_some_and(|(line, _)| line == self.history.end) {
                return self.current.clear();
            }
            next = self.scroll().unwrap_or_default();
            next.clear();
        }
        self.screen.push_back(std::mem::replace(&mut self.current, next));
    }

    fn scroll(&mut self) -> Option<Line> {
        let line = self.screen.pop_front()?;
        self.history.push(&line);
        Some(line)
    }
}
