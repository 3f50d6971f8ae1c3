//! Which lines of a pane a window shows, and the history that it has fetched to show them.

use std::ops::Range;
use std::sync::Arc;

use super::selection::Selection;
use crate::model::color::{Palette, PaletteSlot, Rgb};
use crate::model::query::{Answer, Position, Query};
use crate::model::row::Row;
use crate::model::screen::{Header, LineNumber, Screen};

/// Screens of history fetched on each side of the view, so that scrolling seldom waits.
const FETCHED_AHEAD: u64 = 2;

#[derive(Default)]
pub struct Reader {
    epoch: u32,
    /// The first line to show. `None` follows the output.
    anchor: Option<LineNumber>,
    /// An anchor from before a reflow, whose new number is not known yet.
    displaced: Option<(u32, LineNumber)>,
    /// Rows in history never change, so these stay true for the whole epoch.
    history: Vec<Arc<Row>>,
    history_first: LineNumber,
    asking: bool,
    /// What is on view. It stays as it is until all rows of a new position are here, so no blank row flashes.
    pub page: Vec<Arc<Row>>,
    pub page_first: LineNumber,
    pub selection: Option<Selection>,
    /// The keyboard's place while selecting by keyboard.
    pub caret: Option<Position>,
    palette: Option<ResolvedPalette>,
}

struct ResolvedPalette {
    theme: Arc<Palette>,
    overrides: Vec<(PaletteSlot, Rgb)>,
    resolved: Arc<Palette>,
}

impl Reader {
    pub fn is_scrolled(&self) -> bool {
        self.anchor.is_some() || self.displaced.is_some()
    }

    /// The first line that is, or is about to be, on view.
    pub fn first(&self, header: &Header) -> LineNumber {
        self.anchor.unwrap_or(header.top)
    }

    pub fn follow_output(&mut self) {
        (self.anchor, self.displaced) = (None, None);
    }

    pub fn scroll_to(&mut self, header: &Header, line: LineNumber) {
        self.displaced = None;
        self.anchor = Some(line.max(header.oldest)).filter(|line| *line < header.top);
    }

    pub fn scroll_by(&mut self, header: &Header, lines: i64) {
        self.scroll_to(header, self.first(header).saturating_add_signed(lines));
    }

    /// Scrolls as little as it takes to show the line, with `margin` lines around it.
    pub fn reveal(&mut self, header: &Header, line: LineNumber, margin: u64) {
        let (first, rows) = (self.first(header), u64::from(header.size.rows));
        if line < first {
            self.scroll_to(header, line.saturating_sub(margin));
        } else if line >= first + rows {
            self.scroll_to(header, (line + 1 + margin).saturating_sub(rows));
        }
    }

    /// A row that is on the screen or has been fetched.
    pub fn row<'a>(&'a self, screen: &'a Screen, line: LineNumber) -> Option<&'a Arc<Row>> {
        screen.line(line).or_else(|| self.history.get(usize::try_from(line.checked_sub(self.history_first)?).ok()?))
    }

    /// Brings the page up to date. The answer to a query that it returns must go to `receive`.
    pub fn refresh(&mut self, screen: &Screen) -> Option<Query> {
        let header = &screen.header;
        if header.epoch != self.epoch {
            let anchored = self.anchor.take().map(|line| (self.epoch, line));
            self.displaced = self.displaced.or(anchored).filter(|_| !header.alternate);
            (self.epoch, self.selection, self.history) = (header.epoch, None, Vec::new());
            self.caret = self.caret.map(|_| Position { line: header.top + u64::from(header.cursor.row), column: 0 });
        }
        if let Some((epoch, line)) = self.displaced {
            return self.ask(Query::Relocate { epoch, line });
        }
        let (first, rows) = (self.first(header), u64::from(header.size.rows));
        let page: Option<Vec<_>> = (first..first + rows).map(|line| self.row(screen, line).cloned()).collect();
        match page {
            Some(page) => (self.page, self.page_first) = (page, first),
            // The lines were dropped from history before they could be fetched.
            None if first < header.oldest => {
                self.scroll_to(header, first);
                return self.refresh(screen);
            }
            None => {}
        }
        let around = |screens: u64| {
            first.saturating_sub(screens * rows).max(header.oldest)..(first + (screens + 1) * rows).min(header.top)
        };
        let is_reading = self.anchor.is_some() || self.caret.is_some();
        if !is_reading || self.holds(around(1)) {
            return None;
        }
        let wanted = around(FETCHED_AHEAD);
        // Replacing the fetched rows must not lose a page that history itself has dropped.
        (first >= header.oldest).then(|| {
            self.ask(Query::Rows {
                epoch: header.epoch,
                first: wanted.start,
                count: (wanted.end - wanted.start) as u16,
            })
        })?
    }

    fn holds(&self, lines: Range<LineNumber>) -> bool {
        lines.is_empty()
            || (self.history_first <= lines.start && lines.end <= self.history_first + self.history.len() as u64)
    }

    fn ask(&mut self, query: Query) -> Option<Query> {
        (!std::mem::replace(&mut self.asking, true)).then_some(query)
    }

    /// `asked_in` is the epoch that the screen had when the query went out.
    pub fn receive(&mut self, header: &Header, asked_in: u32, answer: Answer) {
        self.asking = false;
        match answer {
            Answer::Rows { first, rows } if asked_in == self.epoch => {
                (self.history_first, self.history) = (first, rows.into_iter().map(Arc::new).collect());
            }
            Answer::Moved { epoch, line } if self.displaced.is_some() => match line {
                Some(line) if epoch == header.epoch => self.scroll_to(header, line),
                // The answer has overtaken the diff of its epoch.
                line => self.displaced = line.map(|line| (epoch, line)),
            },
            Answer::Stale if asked_in == self.epoch => self.displaced = None,
            _ => {}
        }
    }

    /// Keeps the place and the selection, and frees the rows of a pane that is no longer on view.
    pub fn hide(&mut self) {
        (self.page, self.history, self.asking) = (Vec::new(), Vec::new(), false);
    }

    /// Resolves the program's own colours over the theme's. The result keeps its address while neither changes.
    pub fn update_palette(&mut self, theme: &Arc<Palette>, header: &Header) {
        if !self.palette.as_ref().is_some_and(|old| Arc::ptr_eq(&old.theme, theme) && old.overrides == header.colors) {
            let mut resolved = Arc::clone(theme);
            for (slot, color) in &header.colors {
                Arc::make_mut(&mut resolved).set(*slot, *color);
            }
            self.palette =
                Some(ResolvedPalette { theme: Arc::clone(theme), overrides: header.colors.clone(), resolved });
        }
    }

    pub fn palette(&self) -> Option<&Arc<Palette>> {
        self.palette.as_ref().map(|palette| &palette.resolved)
    }
}
