//! Long text to read: wrapped, scrolled and searched. Only the rows on view are shaped.

use std::ops::Range;

use accesskit::Role;
use regex::Regex;

use super::icon::{self, Icon};
use super::painter::{BODY, Label, Painter, ROW};
use super::scrollbar::{self, Extent};
use super::wrap::row_of;
use crate::base::geometry::{Direction, Point, Rect};
use crate::config::Theme;
use crate::gui::target::Target;
use crate::gui::text::Face;
use crate::model::color::Rgb;
use crate::model::input::Key;

const MARGIN: f32 = 12.0;
const CODE_SIZE: f32 = 12.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Dim,
    Accent,
    Warning,
    Failed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Prose,
    Code,
    /// Not part of the text, so no search finds it.
    Heading,
    /// One line with an arrow, which says whether the rest of its item is shown.
    Fold(bool),
}

#[derive(Default)]
pub struct Block {
    text: String,
    kind: Kind,
    tone: Tone,
    /// Empty until it is wrapped.
    rows: Vec<Range<usize>>,
}

impl Tone {
    pub fn color(self, theme: &Theme) -> Rgb {
        match self {
            Self::Plain => theme.text,
            Self::Dim => theme.dim,
            Self::Accent => theme.accent,
            Self::Warning => theme.needs_you,
            Self::Failed => theme.failed,
        }
    }
}

impl Block {
    pub fn new(kind: Kind, tone: Tone, text: impl Into<String>) -> Self {
        Self { text: text.into(), kind, tone, rows: Vec::new() }
    }

    pub fn prose(tone: Tone, text: impl Into<String>) -> Self {
        Self::new(Kind::Prose, tone, text)
    }

    fn face(&self) -> (Face, f32) {
        match self.kind {
            Kind::Prose => (Face::Plain, BODY),
            Kind::Heading => (Face::Strong, BODY),
            Kind::Code | Kind::Fold(_) => (Face::Code, CODE_SIZE),
        }
    }
}

/// Its items are what can be chosen, and each is a run of blocks.
#[derive(Default)]
pub struct Document {
    pub items: Vec<Vec<Block>>,
    pub chosen: Option<usize>,
    /// Stays at its end while it grows.
    pub follows: bool,
    pub needle: Option<Regex>,
    /// Which of the needle's matches in the chosen item stands out.
    pub current: Option<usize>,
    /// Brings that match, or else the chosen item, into view when it is next painted.
    pub reveal: bool,
    /// The width and the row height that the blocks are wrapped for.
    measure: (i32, i32),
    first: usize,
    visible: usize,
    total: usize,
    track: Rect,
}

impl Document {
    /// Makes these blocks its only item. Returns whether they differ from the last ones.
    pub fn show(&mut self, blocks: Vec<Block>) -> bool {
        let old = self.items.iter().flatten().map(|block| (&block.text, block.kind, block.tone));
        let differs = !old.eq(blocks.iter().map(|block| (&block.text, block.kind, block.tone)));
        if differs {
            (self.items, self.first) = (vec![blocks], 0);
        }
        differs
    }

    pub fn text(&self) -> String {
        self.items.iter().flatten().map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n")
    }

    fn last_first(&self) -> usize {
        self.total.saturating_sub(self.visible)
    }

    pub fn rows_below(&self) -> usize {
        self.last_first().saturating_sub(self.first)
    }

    pub fn scroll_by(&mut self, rows: isize) {
        self.first = self.first.saturating_add_signed(rows).min(self.last_first());
        self.follows = rows > 0 && self.rows_below() == 0 || rows == 0 && self.follows;
    }

    /// Returns whether it is a key that scrolls.
    pub fn scroll_key(&mut self, key: Key) -> bool {
        let page = self.visible.saturating_sub(1).max(1) as isize;
        self.scroll_by(match key {
            Key::Up => -1,
            Key::Down => 1,
            Key::PageUp => -page,
            Key::PageDown => page,
            Key::Home => isize::MIN,
            Key::End => isize::MAX,
            _ => return false,
        });
        true
    }

    fn extent(&self) -> Extent {
        Extent { total: self.total as u64, visible: self.visible as u64, offset: self.first as u64 }
    }

    pub fn drag_to(&mut self, y: i32) {
        self.scroll_by(self.extent().offset_at(self.track, y) as isize - self.first as isize);
    }

    /// Wraps what is new, and gives the height that shows it all.
    pub fn height(&mut self, painter: &mut Painter<'_>, width: i32) -> i32 {
        let measure = (width - 2 * painter.pixels(MARGIN), painter.pixels(ROW));
        let stale = std::mem::replace(&mut self.measure, measure) != measure;
        self.total = 0;
        for block in self.items.iter_mut().flatten() {
            if stale || block.rows.is_empty() {
                block.rows = match block.kind {
                    Kind::Fold(_) => std::iter::once(0..block.text.len()).collect(),
                    _ => painter.wrap(&block.text, block.face(), measure.0),
                };
            }
            self.total += block.rows.len();
        }
        (self.total as i32).saturating_mul(measure.1)
    }

    /// The block of the chosen item that has the current match, and its bytes.
    fn current_match(&self) -> Option<(usize, Range<usize>)> {
        let (needle, blocks) = (self.needle.as_ref()?, self.items.get(self.chosen?)?.iter().enumerate());
        let searched = blocks.filter(|(_, block)| block.kind != Kind::Heading);
        searched
            .flat_map(|(index, block)| needle.find_iter(&block.text).map(move |found| (index, found.range())))
            .nth(self.current?)
    }

    fn scroll_to_chosen(&mut self, found: Option<&(usize, Range<usize>)>) {
        let Some((before, [item, ..])) = self.chosen.and_then(|chosen| self.items.split_at_checked(chosen)) else {
            return;
        };
        let rows = |blocks: &[Block]| blocks.iter().map(|block| block.rows.len()).sum::<usize>();
        let start: usize = before.iter().map(|item| rows(item)).sum();
        let wanted = match found {
            Some((block, bytes)) => {
                let row = start + rows(&item[..*block]) + row_of(&item[*block].rows, bytes.start);
                row.saturating_sub(self.visible / 4)..row + self.visible / 4 + 1
            }
            None => start..start + rows(item),
        };
        self.first = self.first.max(wanted.end.saturating_sub(self.visible)).min(wanted.start);
        self.follows = false;
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, area: Rect, label: String) {
        self.height(painter, area.width);
        self.visible = (area.height / self.measure.1).max(0) as usize;
        let current = self.current_match();
        if std::mem::take(&mut self.reveal) {
            self.scroll_to_chosen(current.as_ref());
        }
        self.first = if self.follows { self.last_first() } else { self.first.min(self.last_first()) };
        painter.region(area, Target::Panel, Role::Document, label.clone());
        let (mut room, mut skipped) = (area, self.first);
        self.track = painter.cut(&mut room, Direction::Right, 8.0);
        let blocks = self
            .items
            .iter()
            .enumerate()
            .flat_map(|(item, blocks)| blocks.iter().enumerate().map(move |(index, block)| (item, index, block)));
        for (item, index, block) in blocks {
            let passed = skipped.min(block.rows.len());
            skipped -= passed;
            let chosen = self.chosen == Some(item);
            let found = current.clone().filter(|(block, _)| chosen && *block == index).map(|(_, bytes)| bytes);
            for bytes in block.rows[passed..].iter().take((room.height / self.measure.1).max(0) as usize) {
                let row = room.cut(Direction::Up, self.measure.1);
                if chosen && !block.text.is_empty() {
                    painter.fill(painter.cut(&mut { row }, Direction::Left, 2.0), 0.0, painter.theme.accent);
                }
                painter.clipped(row, |painter| self.paint_row(painter, row, (item, block), bytes, found.as_ref()));
            }
            if room.height < self.measure.1 {
                break;
            }
        }
        let hovered = painter.region(self.track, Target::DocumentBar, Role::ScrollBar, label);
        scrollbar::paint(painter, self.track, self.extent(), hovered);
    }

    fn paint_row(
        &self,
        painter: &mut Painter<'_>,
        mut row: Rect,
        (item, block): (usize, &Block),
        bytes: &Range<usize>,
        current: Option<&Range<usize>>,
    ) {
        let (theme, text) = (painter.theme, &block.text[bytes.clone()]);
        let (mut limit, folds) = (None, matches!(block.kind, Kind::Fold(_)));
        let hovered = painter.region(row, Target::Item { item, folds }, Role::Paragraph, text.to_owned());
        let color = block.tone.color(theme).mix(theme.text, if hovered && folds { 0.6 } else { 0.0 });
        painter.cut(&mut row, Direction::Left, MARGIN / 2.0);
        if block.kind == Kind::Code {
            painter.wash(row, 0.0, theme.window, 0.65);
        }
        painter.cut(&mut row, Direction::Left, MARGIN / 2.0);
        if let Kind::Fold(open) = block.kind {
            let arrow = Icon::Chevron(if open { Direction::Down } else { Direction::Right });
            icon::paint_in(painter, &mut row, arrow, color, 4.0);
            limit = Some(row.width);
        }
        let (face, size) = block.face();
        let shaped = painter.typeset(&Label::new(text, color).face(face).size(size), limit);
        let searched = self.needle.iter().filter(|_| block.kind != Kind::Heading);
        let place = |found: Range<usize>| {
            let (from, to) = (shaped.along(found.start), shaped.along(found.end));
            Rect { x: row.x + from, width: to - from, ..row }
        };
        for found in searched.flat_map(|needle| needle.find_iter(text)) {
            painter.fill(place(found.range()), 2.0, theme.search_match);
        }
        let within = |offset: usize| offset.clamp(bytes.start, bytes.end) - bytes.start;
        current.inspect(|found| painter.outline(place(within(found.start)..within(found.end)), 2.0, theme.accent));
        let origin = Point { x: row.x, y: row.y + (row.height - shaped.size.height) / 2 };
        painter.place(shaped, origin, color);
    }
}
