//! Reads, copies and searches the screen and its history.

use std::collections::VecDeque;

use regex::{Regex, RegexBuilder};

use super::line::Line;
use super::surface::{Surface, TAB_WIDTH};
use crate::model::query::{Answer, MOST_MATCHES, Position, Query, Span};
use crate::model::screen::LineNumber;

/// History is read forwards, so a search for the prompt before a line looks at this many rows at a time.
const PROMPT_STRIDE: u64 = 1024;
/// Keeps the compiled search far below the regex crate's size limit.
const LONGEST_SEARCH: usize = 4096;

pub fn answer(surface: &mut Surface, query: &Query) -> Answer {
    let (current, lines) = (surface.epochs.current(), surface.lines());
    match *query {
        Query::Read { history } => Answer::Text(read(surface, if history { lines.start } else { surface.top() })),
        Query::Relocate { epoch, line } => {
            let moved = surface.epochs.relocate(epoch, line).filter(|_| epoch == current || !surface.is_alternate());
            Answer::Moved { epoch: current, line: moved.filter(|line| lines.contains(line)) }
        }
        Query::Rows { epoch, first, count } if epoch == current => {
            let mut rows = Vec::new();
            surface.read(first..first.saturating_add(count.into()), |_, line| rows.push(line.row.clone()));
            Answer::Rows { first: first.max(lines.start), rows }
        }
        Query::Copy { epoch, span, block } if epoch == current => Answer::Text(copy(surface, span, block)),
        Query::Search { epoch, ref text } if epoch == current => Answer::Matches(search(surface, text)),
        Query::Prompt { epoch, from, backward } if epoch == current => Answer::Line(prompt(surface, from, backward)),
        Query::Rows { .. } | Query::Copy { .. } | Query::Search { .. } | Query::Prompt { .. } => Answer::Stale,
    }
}

/// A line for every row, each ending in a newline.
fn read(surface: &mut Surface, first: LineNumber) -> String {
    let mut text = String::new();
    surface.read(first..LineNumber::MAX, |_, line| {
        text += &line.row.text.trim_end_matches([' ', '\t']).replace('\t', " ");
        text.push('\n');
    });
    text
}

fn copy(surface: &mut Surface, span: Span, block: bool) -> String {
    let (start, end) = (span.start.min(span.end), span.start.max(span.end));
    let (mut text, mut needs_newline) = (String::new(), false);
    surface.read(start.line..end.line.saturating_add(1), |number, line| {
        let (left, right) = if block {
            (start.column.min(end.column), start.column.max(end.column))
        } else {
            let left = if number == start.line { start.column } else { 0 };
            (left, if number == end.line { end.column } else { u16::MAX })
        };
        if needs_newline {
            text.push('\n');
        }
        let mut in_tab = false;
        for cell in line.row.cells().take_while(|cell| cell.column <= right && cell.offset < line.text().len()) {
            // The blanks that a tab has jumped over are part of it.
            in_tab &= cell.text == " " && usize::from(cell.column) % TAB_WIDTH != 0;
            if cell.column + cell.width > left && !in_tab {
                text += cell.text;
                in_tab = cell.text == "\t";
            }
        }
        needs_newline = block || !line.row.wrapped;
        if block || (needs_newline && usize::from(right) + 1 >= line.columns) {
            text.truncate(text.trim_end_matches([' ', '\t']).len());
        }
    });
    text
}

fn prompt(surface: &mut Surface, from: LineNumber, backward: bool) -> Option<LineNumber> {
    let lines = surface.lines();
    let mut left =
        if backward { lines.start..from.min(lines.end) } else { from.saturating_add(1).max(lines.start)..lines.end };
    let mut prompts = Vec::new();
    while prompts.is_empty() && !left.is_empty() {
        let count = PROMPT_STRIDE.min(left.end - left.start);
        let stride = if backward { left.end - count..left.end } else { left.start..left.start + count };
        left = if backward { left.start..stride.start } else { stride.end..left.end };
        surface.read(stride, |number, line| prompts.extend(line.prompt.then_some(number)));
    }
    if backward { prompts.last() } else { prompts.first() }.copied()
}

fn search(surface: &mut Surface, text: &str) -> Vec<Span> {
    if !(1..=LONGEST_SEARCH).contains(&text.len()) {
        return Vec::new();
    }
    let pattern = RegexBuilder::new(&regex::escape(text)).case_insensitive(!text.contains(char::is_uppercase)).build();
    let Ok(pattern) = pattern.inspect_err(|error| tracing::warn!(%error, "cannot search")) else { return Vec::new() };
    let mut search = Search { pattern, text: String::new(), wrapped: Vec::new(), matches: VecDeque::new() };
    let lines = surface.lines();
    surface.read(lines.clone(), |number, line| search.add(number, line, number + 1 == lines.end));
    search.matches.into()
}

struct Search {
    pattern: Regex,
    /// The line so far, with its rows joined.
    text: String,
    /// Its rows but the last.
    wrapped: Vec<Line>,
    matches: VecDeque<Span>,
}

impl Search {
    fn add(&mut self, number: LineNumber, line: &Line, is_last: bool) {
        self.text += line.text();
        if line.row.wrapped && !is_last {
            return self.wrapped.push(line.clone());
        }
        self.find(number, line);
        self.text.clear();
        self.wrapped.clear();
    }

    /// `line` is the last of the joined rows.
    fn find(&mut self, number: LineNumber, line: &Line) {
        // Each cell with the offset in `text` at which it ends. Matches come in order, so one pass serves them all.
        let rows = self.wrapped.iter().chain([line]).zip(number - self.wrapped.len() as u64..);
        let cells = rows.flat_map(|(line, number)| {
            line.row.cells().take_while(|cell| cell.offset < line.text().len()).map(move |cell| (number, cell))
        });
        let ends = cells.scan(0, |end, (line, cell)| {
            *end += cell.text.len();
            Some((*end, Position { line, column: cell.column }, cell.width))
        });
        let mut ends = ends.peekable();
        let mut cell_at = |offset: usize| {
            while ends.next_if(|(end, ..)| *end <= offset).is_some() {}
            ends.peek().copied()
        };
        for found in self.pattern.find_iter(&self.text) {
            if let (Some((_, start, _)), Some((_, last, width))) = (cell_at(found.start()), cell_at(found.end() - 1)) {
                if self.matches.len() == MOST_MATCHES {
                    self.matches.pop_front();
                }
                self.matches.push_back(Span { start, end: Position { column: last.column + width - 1, ..last } });
            }
        }
    }
}
