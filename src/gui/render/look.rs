//! Turns a row, its palette and its marks into exactly what each cell looks like.

use glyphon::FontSystem;

use super::atlas::{Atlas, Tile};
use crate::gui::glyphs::{Decoration, Glyph, wants_room};
use crate::gui::scene::{Highlight, Mark};
use crate::model::color::{Palette, Rgb};
use crate::model::row::{Attributes, Row, Style};

/// How far dim text moves towards its background.
const DIMMING: f32 = 0.42;

const UNDERLINES: [(Attributes, Decoration); 5] = [
    (Attributes::UNDERLINE, Decoration::Underline),
    (Attributes::DOUBLE_UNDERLINE, Decoration::DoubleUnderline),
    (Attributes::CURLY_UNDERLINE, Decoration::CurlyUnderline),
    (Attributes::DOTTED_UNDERLINE, Decoration::DottedUnderline),
    (Attributes::DASHED_UNDERLINE, Decoration::DashedUnderline),
];

/// A tile in two colours, as `shaders/cells.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Stamp {
    ink: u32,
    paper: u32,
}

pub const NO_LINES: [Stamp; 3] = [Stamp { ink: 0, paper: 0 }; 3];

impl Stamp {
    fn new(tile: Tile, ink: Rgb, paper: Rgb) -> Self {
        let [column, row] = tile.0.to_le_bytes();
        // A blank cell shows no ink, so a change of ink must not redraw it.
        let ink = if tile == Tile::BLANK { Rgb::default() } else { ink };
        Self {
            ink: u32::from_le_bytes([ink.red, ink.green, ink.blue, column]),
            paper: u32::from_le_bytes([paper.red, paper.green, paper.blue, row]),
        }
    }

    fn tile(self) -> Tile {
        Tile(u16::from_le_bytes([self.ink.to_le_bytes()[3], self.paper.to_le_bytes()[3]]))
    }

    fn ink(self) -> Rgb {
        let [red, green, blue, _] = self.ink.to_le_bytes();
        Rgb { red, green, blue }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    pub glyph: Stamp,
    /// An underline, a strikeout and a cursor, drawn over the glyph. The default stamp draws nothing.
    pub lines: [Stamp; 3],
}

impl Look {
    /// Equals no real look, so whatever comes next is drawn.
    pub const UNKNOWN: Self = Self { glyph: Stamp { ink: u32::MAX, paper: 0 }, lines: NO_LINES };

    /// The packed colour of a cell that shows nothing else.
    pub fn plain_color(&self) -> Option<u32> {
        (self.glyph.tile() == Tile::BLANK && self.lines == NO_LINES).then_some(self.glyph.paper)
    }

    pub fn blank(background: Rgb) -> Self {
        Self { glyph: Stamp::new(Tile::BLANK, background, background), lines: NO_LINES }
    }
}

pub struct Composer<'frame> {
    pub atlas: &'frame mut Atlas,
    pub fonts: &'frame mut FontSystem,
    /// Cleared when a glyph had to wait for a later frame.
    pub complete: bool,
}

impl Composer<'_> {
    /// Fills `looks`, which is as long as the grid is wide.
    pub fn compose(&mut self, row: Option<&Row>, palette: &Palette, marks: &[Mark], looks: &mut [Look]) {
        let filled = row.map_or(0, |row| self.compose_text(row, palette, looks));
        looks[filled..].fill(Look::blank(palette.background));
        for mark in marks {
            let end = usize::from(mark.columns.end).min(looks.len());
            for look in &mut looks[usize::from(mark.columns.start).min(end)..end] {
                let (tile, ink) = (look.glyph.tile(), look.glyph.ink());
                match mark.highlight {
                    Highlight::Background(color) => look.glyph = Stamp::new(tile, ink, color),
                    Highlight::Colors { foreground, background } => {
                        look.glyph = Stamp::new(tile, foreground, background)
                    }
                    Highlight::Underline => {
                        let color = if tile == Tile::BLANK { palette.foreground } else { ink };
                        look.lines[0] = self.line(Decoration::Underline, color);
                    }
                    Highlight::Outline(kind, color) => look.lines[2] = self.line(kind, color),
                }
            }
        }
    }

    /// Returns how many cells it filled.
    fn compose_text(&mut self, row: &Row, palette: &Palette, looks: &mut [Look]) -> usize {
        let mut column = 0;
        // The right half of a symbol that spreads into the blank after it.
        let mut spill: Option<(Tile, Rgb)> = None;
        let mut offset = 0;
        for (run, text) in row.spans() {
            let (ink, paper) = colors(&run.style, palette);
            let attributes = run.style.attributes;
            let lines = self.lines(&run.style, palette, ink);
            let (bold, italic) = (attributes.contains(Attributes::BOLD), attributes.contains(Attributes::ITALIC));
            let (width, hidden) = (run.shape.width(), attributes.contains(Attributes::HIDDEN));
            let mut rest = text;
            while let Some(first) = rest.chars().next() {
                let (text, after) = rest.split_at(if run.shape.is_cluster() { rest.len() } else { first.len_utf8() });
                (rest, offset) = (after, offset + text.len());
                if column + usize::from(width) > looks.len() {
                    return column;
                }
                let spilled = spill.take();
                let (tile, ink) = if hidden || (text.len() == 1 && first <= ' ') {
                    spilled.unwrap_or((Tile::BLANK, ink))
                } else {
                    let spreads = width == 1
                        && !first.is_ascii()
                        && matches!(row.text.as_bytes().get(offset), None | Some(b' '))
                        && column + 1 < looks.len()
                        && wants_room(text);
                    let glyph = Glyph { text, columns: if spreads { 2 } else { width }, bold, italic };
                    let tile = self.atlas.glyph(self.fonts, &glyph);
                    self.complete &= tile.is_some();
                    spill = tile.filter(|_| spreads).map(|tile| (Tile(tile.0 + 1), ink));
                    (tile.unwrap_or(Tile::BLANK), ink)
                };
                looks[column] = Look { glyph: Stamp::new(tile, ink, paper), lines };
                if width > 1 {
                    let right = if tile == Tile::BLANK { tile } else { Tile(tile.0 + 1) };
                    looks[column + 1] = Look { glyph: Stamp::new(right, ink, paper), lines };
                }
                column += usize::from(width);
            }
        }
        if let Some((tile, ink)) = spill {
            looks[column] = Look { glyph: Stamp::new(tile, ink, palette.background), lines: NO_LINES };
            column += 1;
        }
        column
    }

    fn lines(&mut self, style: &Style, palette: &Palette, ink: Rgb) -> [Stamp; 3] {
        let mut lines = NO_LINES;
        if let Some((_, kind)) = UNDERLINES.iter().find(|(attribute, _)| style.attributes.contains(*attribute)) {
            lines[0] = self.line(*kind, palette.resolve(style.underline, ink));
        }
        if style.attributes.contains(Attributes::STRIKEOUT) {
            lines[1] = self.line(Decoration::Strikeout, ink);
        }
        lines
    }

    fn line(&mut self, kind: Decoration, color: Rgb) -> Stamp {
        let tile = self.atlas.decoration(kind);
        self.complete &= tile.is_some();
        Stamp::new(tile.unwrap_or(Tile::BLANK), color, Rgb::default())
    }
}

fn colors(style: &Style, palette: &Palette) -> (Rgb, Rgb) {
    let mut ink = palette.resolve(style.foreground, palette.foreground);
    let mut paper = palette.resolve(style.background, palette.background);
    if style.attributes.contains(Attributes::INVERSE) {
        (ink, paper) = (paper, ink);
    }
    if style.attributes.contains(Attributes::DIM) {
        ink = ink.mix(paper, DIMMING);
    }
    (ink, paper)
}
