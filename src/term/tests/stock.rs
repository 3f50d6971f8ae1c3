//! Stock alacritty_terminal with its own parser and history, and a form in which its rows and ours can be compared.

use std::time::Duration;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::{self, Processor, Timeout};

use crate::model::color::{Color, Rgb};
use crate::model::row::{Attributes, Row, Style};
use crate::model::screen::GridSize;

/// Makes the parser apply a synchronized update as it comes.
#[derive(Default)]
struct NeverHold;

impl Timeout for NeverHold {
    fn set_timeout(&mut self, _: Duration) {}
    fn clear_timeout(&mut self) {}
    fn pending_timeout(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glyph {
    pub text: String,
    width: u16,
    style: Style,
    link: Option<String>,
}

/// Without the unstyled blanks at its end. Whether a blank came from a tab makes no difference.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Picture {
    pub glyphs: Vec<Glyph>,
    pub wrapped: bool,
}

impl Picture {
    fn new(mut glyphs: Vec<Glyph>, wrapped: bool) -> Self {
        glyphs
            .iter_mut()
            .filter(|glyph| glyph.text.starts_with('\t'))
            .for_each(|glyph| glyph.text.replace_range(..1, " "));
        let is_blank = |last: &mut Glyph| last.text == " " && last.style == Style::default() && last.link.is_none();
        while !wrapped && glyphs.pop_if(is_blank).is_some() {}
        Self { glyphs, wrapped }
    }

    pub fn of(row: &Row) -> Self {
        let glyphs = row.cells().map(|cell| Glyph {
            text: cell.text.to_owned(),
            width: cell.width,
            style: Style { link: 0, ..*cell.style },
            link: row.link(cell.style).map(str::to_owned),
        });
        Self::new(glyphs.collect(), row.wrapped)
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text: String = self.glyphs.iter().map(|glyph| glyph.text.as_str()).collect();
        write!(formatter, "{text:?}{}", if self.wrapped { " wrapped" } else { "" })
    }
}

pub struct Stock {
    pub term: Term<VoidListener>,
    processor: Processor<NeverHold>,
}

impl Stock {
    pub fn new(size: GridSize, scrollback: usize) -> Self {
        let config = Config { scrolling_history: scrollback, ..Config::default() };
        Self { term: Term::new(config, &shape(size), VoidListener), processor: Processor::new() }
    }

    pub fn write(&mut self, output: &[u8]) {
        self.processor.advance(&mut self.term, output);
    }

    pub fn resize(&mut self, size: GridSize) {
        self.term.resize(shape(size));
    }

    pub fn has(&self, mode: TermMode) -> bool {
        self.term.mode().contains(mode)
    }

    /// The listed difference that an edit leaves no half of a wide character, and no mark of wrapping within a row.
    pub fn mend_cursor_row(&mut self) {
        let (line, last) = (self.term.grid().cursor.point.line, self.term.columns() - 1);
        let cells = &mut self.term.grid_mut()[line][..];
        for column in 0..=last {
            let next_is_half = column < last && cells[column + 1].flags.contains(Flags::WIDE_CHAR_SPACER);
            let follows_wide = column > 0 && cells[column - 1].flags.contains(Flags::WIDE_CHAR);
            let cell = &mut cells[column];
            if cell.flags.contains(Flags::WIDE_CHAR) && !next_is_half {
                cell.clear_wide();
            }
            if !follows_wide {
                cell.flags.remove(Flags::WIDE_CHAR_SPACER);
            }
            if column < last {
                cell.flags.remove(Flags::WRAPLINE | Flags::LEADING_WIDE_CHAR_SPACER);
            }
        }
    }

    pub fn cursor(&self) -> (u16, u16) {
        let point = self.term.grid().cursor.point;
        let is_half = self.term.grid()[point].flags.contains(Flags::WIDE_CHAR_SPACER);
        (point.line.0 as u16, point.column.0 as u16 - u16::from(is_half))
    }

    /// History, then the screen.
    pub fn pictures(&self) -> Vec<Picture> {
        let picture = |line| {
            let row = &self.term.grid()[Line(line)];
            let glyphs = row[..].iter().filter(|cell| !cell.flags.contains(Flags::WIDE_CHAR_SPACER)).map(glyph);
            Picture::new(glyphs.collect(), row[Column(row.len() - 1)].flags.contains(Flags::WRAPLINE))
        };
        (self.term.topmost_line().0..=self.term.bottommost_line().0).map(picture).collect()
    }
}

fn shape(size: GridSize) -> TermSize {
    TermSize::new(size.columns.into(), size.rows.into())
}

fn glyph(cell: &Cell) -> Glyph {
    let color = |color| match color {
        ansi::Color::Named(name) if (name as usize) < 16 => Color::Indexed(name as u8),
        ansi::Color::Named(_) => Color::Default,
        ansi::Color::Indexed(index) => Color::Indexed(index),
        ansi::Color::Spec(rgb) => Color::Rgb(Rgb { red: rgb.r, green: rgb.g, blue: rgb.b }),
    };
    // By name, so that this shares no table with the code under test.
    let names = cell.flags.iter_names().map(|(name, _)| if name == "UNDERCURL" { "CURLY_UNDERLINE" } else { name });
    Glyph {
        text: std::iter::once(&cell.c).chain(cell.zerowidth().unwrap_or_default()).collect(),
        width: 1 + u16::from(cell.flags.contains(Flags::WIDE_CHAR)),
        style: Style {
            foreground: color(cell.fg),
            background: color(cell.bg),
            underline: cell.underline_color().map_or(Color::Default, color),
            attributes: if cell.flags.is_empty() {
                Attributes::empty()
            } else {
                names.filter_map(Attributes::from_name).collect()
            },
            link: 0,
        },
        link: cell.hyperlink().map(|link| link.uri().to_owned()),
    }
}
