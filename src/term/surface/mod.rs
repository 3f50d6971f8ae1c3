//! The screen's cells and cursor, in an alacritty_terminal emulator that has no history of its own. A row is packed as
//! it leaves, so the grid stays small enough for the processor's cache. This layer knows no escape sequence.

mod cells;
mod edit;
mod epochs;
mod grapheme;
mod page;
mod print;
mod stream;

use std::hash::BuildHasher;
use std::ops::Range;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::{self, Grid};
use alacritty_terminal::index::{Column, Line as GridLine};
use alacritty_terminal::term::cell::{Cell, Flags, Hyperlink};
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi::{CharsetIndex, StandardCharset};
use serde::{Deserialize, Serialize};

pub use self::cells::{DEFAULT_BACKGROUND, DEFAULT_FOREGROUND, style_of};
pub use self::edit::Erase;
use self::epochs::Epochs;
use self::page::Page;
pub use self::page::SavedSurface;
use self::stream::Stream;
use super::history::History;
use super::line::Line;
use crate::model::row::Row;
use crate::model::screen::{GridSize, LineNumber};

/// Above the 2,083 bytes that OSC 8's specification names as the usual limit.
const LONGEST_LINK: usize = 4096;
/// A full screen of `ls --hyperlink` needs about a quarter of this.
const MOST_LINK_BYTES: usize = 1024 * 1024;

/// Until a program sets other stops.
pub const TAB_WIDTH: usize = 8;

const CHARSETS: [CharsetIndex; 4] = [CharsetIndex::G0, CharsetIndex::G1, CharsetIndex::G2, CharsetIndex::G3];

/// The modes that decide where text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Typing {
    pub wrap: bool,
    pub insert: bool,
    /// Rows count from the top of the scroll region.
    pub origin: bool,
    /// G1 is in use, not G0.
    pub shifted: bool,
}

impl Default for Typing {
    fn default() -> Self {
        Self { wrap: true, insert: false, origin: false, shifted: false }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct RowState {
    /// `None` from a change until the next diff.
    fingerprint: Option<u64>,
    prompt: bool,
}

pub struct Surface {
    term: Term<VoidListener>,
    columns: usize,
    /// One for each row of the grid.
    rows: Vec<RowState>,
    region: Range<usize>,
    stream: Stream,
    /// The main screen, while the grid holds the alternate one.
    parked: Option<Page>,
    alternate_top: LineNumber,
    last_printed: Option<char>,
    /// The size of the links opened since those on the screen were last counted.
    new_link_bytes: usize,
    scratch: Line,
    hasher: foldhash::fast::RandomState,
    pub typing: Typing,
    pub history: History,
    pub epochs: Epochs,
    /// What this turn has cost beyond reading its bytes, counted in cells.
    pub work: usize,
}

impl Surface {
    pub fn new(size: GridSize, scrollback: usize) -> Self {
        Self {
            term: new_term(size),
            columns: size.columns.into(),
            rows: vec![RowState::default(); size.rows.into()],
            region: 0..size.rows.into(),
            stream: Stream::default(),
            parked: None,
            alternate_top: 0,
            last_printed: None,
            new_link_bytes: 0,
            scratch: Line::default(),
            hasher: Default::default(),
            typing: Typing::default(),
            history: History::new(0, scrollback),
            epochs: Epochs::default(),
            work: 0,
        }
    }

    pub fn size(&self) -> GridSize {
        GridSize { columns: self.columns as u16, rows: self.rows.len() as u16 }
    }

    pub fn is_alternate(&self) -> bool {
        self.parked.is_some()
    }

    pub fn region(&self) -> Range<usize> {
        self.region.clone()
    }

    /// The number of the screen's first row.
    pub fn top(&self) -> LineNumber {
        if self.is_alternate() { self.alternate_top } else { self.history.lines().end }
    }

    /// The numbers of all rows, history included.
    pub fn lines(&self) -> Range<LineNumber> {
        let oldest = if self.is_alternate() { self.alternate_top } else { self.history.lines().start };
        oldest..self.top() + self.rows.len() as u64
    }

    #[inline]
    fn cursor(&self) -> &grid::Cursor<Cell> {
        &self.term.grid().cursor
    }

    #[inline]
    fn cursor_mut(&mut self) -> &mut grid::Cursor<Cell> {
        &mut self.term.grid_mut().cursor
    }

    #[inline]
    pub fn row(&self) -> usize {
        self.cursor().point.line.0 as usize
    }

    #[inline]
    pub fn column(&self) -> usize {
        self.cursor().point.column.0
    }

    /// The first column of the character under the cursor.
    pub fn character_column(&mut self) -> usize {
        self.settle();
        let is_second_half = self.cells(self.row())[self.column()].flags.contains(Flags::WIDE_CHAR_SPACER);
        self.column().saturating_sub(is_second_half.into())
    }

    /// The style of the text to come.
    #[inline]
    pub fn pen(&mut self) -> &mut Cell {
        &mut self.cursor_mut().template
    }

    #[inline]
    fn cells(&self, row: usize) -> &[Cell] {
        &self.term.grid()[GridLine(row as i32)][..]
    }

    /// The grid resets only as much of a row as was borrowed, so callers ask for no more than they need.
    #[inline]
    fn cells_mut(&mut self, row: usize, columns: Range<usize>) -> &mut [Cell] {
        self.rows[row].fingerprint = None;
        &mut self.term.grid_mut()[GridLine(row as i32)][Column(columns.start)..Column(columns.end)]
    }

    #[inline]
    fn cell_mut(&mut self, row: usize, column: usize) -> &mut Cell {
        &mut self.cells_mut(row, column..column + 1)[0]
    }

    fn read_row(&self, row: usize, line: &mut Line) {
        cells::read(self.cells(row), line);
        line.prompt = self.rows[row].prompt;
    }

    /// Calls `visit` for each of these rows that exists, in order.
    pub fn read(&mut self, lines: Range<LineNumber>, mut visit: impl FnMut(LineNumber, &Line)) {
        self.settle();
        if !self.is_alternate() {
            self.history.read(lines.clone(), |number, line| visit(number, line));
        }
        let mut line = Line::default();
        for number in lines.start.max(self.top())..lines.end.min(self.lines().end) {
            self.read_row((number - self.top()) as usize, &mut line);
            visit(number, &line);
        }
    }

    pub fn blank_fingerprint(&self) -> u64 {
        self.hasher.hash_one(Row::default())
    }

    /// Gives a row unless `known` is its fingerprint, which it then becomes.
    pub fn changed_row(&mut self, row: usize, known: &mut u64) -> Option<Row> {
        self.settle();
        if self.rows[row].fingerprint == Some(*known) {
            return None;
        }
        cells::read(&self.term.grid()[GridLine(row as i32)][..], &mut self.scratch);
        let fingerprint = *self.rows[row].fingerprint.get_or_insert_with(|| self.hasher.hash_one(&self.scratch.row));
        (std::mem::replace(known, fingerprint) != fingerprint).then(|| self.scratch.row.clone())
    }

    pub fn mark_prompt(&mut self) {
        self.settle();
        let row = self.row();
        self.rows[row].prompt = true;
    }

    /// An empty target ends the link.
    pub fn set_link(&mut self, target: &str) {
        let link = (1..=LONGEST_LINK).contains(&target.len()).then(|| cells::hyperlink(target));
        self.new_link_bytes += link.as_ref().map_or(0, |link| link.uri().len());
        if self.new_link_bytes > MOST_LINK_BYTES {
            self.new_link_bytes = 0;
            self.limit_links();
        }
        self.pen().set_hyperlink(link);
    }

    /// Drops the screen's links if they hold too much memory.
    fn limit_links(&mut self) {
        self.settle();
        self.work += self.rows.len() * self.columns;
        let links = (0..self.rows.len()).flat_map(|row| self.cells(row)).filter_map(Cell::hyperlink);
        let place_and_size = |link: Hyperlink| (link.uri().as_ptr(), link.uri().len());
        let sizes: foldhash::HashMap<_, _> = links.map(place_and_size).collect();
        if sizes.values().sum::<usize>() > MOST_LINK_BYTES {
            for row in 0..self.rows.len() {
                self.cells_mut(row, 0..self.columns).iter_mut().for_each(|cell| cell.set_hyperlink(None));
            }
        }
    }

    /// Makes one of G0 to G3 the line drawing set, or ASCII.
    pub fn set_charset(&mut self, slot: usize, draws_lines: bool) {
        self.cursor_mut().charsets[CHARSETS[slot]] = charset(draws_lines);
    }

    #[inline]
    fn charset(&self) -> StandardCharset {
        self.cursor().charsets[if self.typing.shifted { CharsetIndex::G1 } else { CharsetIndex::G0 }]
    }

    pub fn types_plainly(&self) -> bool {
        self.typing == Typing::default() && self.region.len() == self.rows.len() && self.charset() == charset(false)
    }

    /// Resets modes, scroll region, character sets and pen. The text and the cursor stay where they are.
    pub fn reset_typing(&mut self) {
        (self.typing, self.region) = (Typing::default(), 0..self.rows.len());
        let cursor = self.cursor_mut();
        (cursor.template, cursor.charsets) = Default::default();
    }

    pub fn reset(&mut self) {
        self.history.clear();
        let (history, epochs) = (std::mem::take(&mut self.history), self.epochs.after_reset());
        // Allocating the grid costs several times as much as filling it.
        let work = self.work + 4 * self.rows.len() * self.columns;
        *self = Self { history, epochs, work, ..Self::new(self.size(), 0) };
    }

    pub fn rest(&mut self) {
        self.settle();
        (self.stream, self.scratch) = Default::default();
        self.history.compress();
    }
}

fn charset(draws_lines: bool) -> StandardCharset {
    if draws_lines { StandardCharset::SpecialCharacterAndLineDrawing } else { StandardCharset::Ascii }
}

/// The emulator stays on its alternate grid for good, and its other grid shrinks to one cell: a screen that is not
/// shown waits as a `Page`, in a tenth of the memory.
fn new_term(size: GridSize) -> Term<VoidListener> {
    let shape = alacritty_terminal::term::test::TermSize::new(size.columns.into(), size.rows.into());
    let mut term = Term::new(Config { scrolling_history: 0, ..Config::default() }, &shape, VoidListener);
    *term.grid_mut() = Grid::new(1, 1, 0);
    term.swap_alt();
    term
}
