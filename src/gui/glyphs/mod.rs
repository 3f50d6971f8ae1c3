//! Turns one grapheme into the pixels of exactly the cells that it takes. It knows nothing of the GPU.

mod boxes;
mod canvas;
mod chrome;
mod decorations;
mod emoji;
mod fonts;
mod outline;
mod shapes;
#[cfg(test)]
mod tests;

use glyphon::cosmic_text::harfrust::UnicodeBuffer;
use glyphon::{Font, FontSystem};
use swash::scale::ScaleContext;
use unicode_width::UnicodeWidthChar;

pub use self::chrome::ChromeFonts;
pub use self::decorations::Decoration;
pub use self::fonts::{CHROME_FAMILY, DEFAULT_FAMILY, font_system};
use self::fonts::{Face, Families};
use crate::base::geometry::Size;

pub struct Glyph<'a> {
    /// One grapheme.
    pub text: &'a str,
    /// 1 or 2.
    pub columns: u16,
    pub bold: bool,
    pub italic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bitmap {
    /// Row after row. Plain text has its coverage in alpha and zero elsewhere; colour is premultiplied RGBA.
    pub pixels: Vec<[u8; 4]>,
    pub colored: bool,
}

/// The cell and the lines in it, in whole pixels from its top.
#[derive(Clone, Copy, Debug)]
struct Metrics {
    pixels_per_em: f32,
    cell: Size,
    baseline: i32,
    underline: i32,
    strikeout: i32,
    /// The thickness of a light line.
    stroke: i32,
}

impl Metrics {
    fn new(font: Option<&Font>, pixels_per_em: f32) -> Self {
        // In ems. The defaults serve a font that cannot be read, so that its missing glyphs still show.
        let (mut advance, mut ascent, mut descent, mut leading, mut underline) = (0.6, 0.95, 0.25, 0.0, 0.1);
        if let Some(font) = font.map(Font::as_swash) {
            let metrics = font.metrics(&[]).scale(1.0);
            advance = font.glyph_metrics(&[]).scale(1.0).advance_width(font.charmap().map('0'));
            (ascent, descent, leading) = (metrics.ascent, metrics.descent.abs(), metrics.leading.max(0.0));
            underline = -metrics.underline_offset;
        }
        let pixels = |ems: f32| (ems * pixels_per_em).round() as i32;
        let height = ((ascent + descent + leading) * pixels_per_em).ceil().max(2.0) as i32;
        let baseline = (height - pixels(descent + leading / 2.0)).clamp(1, height);
        // A fourteenth of an em is the stem of a regular monospaced face.
        let stroke = pixels(1.0 / 14.0).max(1);
        Self {
            pixels_per_em,
            cell: Size { width: pixels(advance).max(1), height },
            baseline,
            underline: (baseline + pixels(underline).max(1)).min(height - stroke).max(0),
            strikeout: (baseline - pixels(0.28) - (stroke + 1) / 2).max(0),
            stroke,
        }
    }
}

/// A glyph of a font and where it lies, in ems from the start of the baseline, with y upward.
struct Placed {
    id: u16,
    x: f32,
    y: f32,
}

struct Shaped {
    glyphs: Vec<Placed>,
    /// In ems.
    advance: f32,
    /// Whether the font had every part of the grapheme.
    complete: bool,
}

impl Shaped {
    fn new(font: &Font, text: &str) -> Self {
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        buffer.guess_segment_properties();
        let output = font.shaper().shape(buffer, &[]);
        let ems = |units: i32| units as f32 / f32::from(font.metrics().units_per_em.max(1));
        let mut shaped = Self { glyphs: Vec::new(), advance: 0.0, complete: true };
        for (info, position) in output.glyph_infos().iter().zip(output.glyph_positions()) {
            if info.glyph_id == 0 {
                shaped.complete = false;
                continue;
            }
            let (x, y) = (shaped.advance + ems(position.x_offset), ems(position.y_offset));
            shaped.glyphs.push(Placed { id: info.glyph_id as u16, x, y });
            shaped.advance += ems(position.x_advance);
        }
        shaped
    }
}

/// Draws the cells of one font family at one size.
pub struct Rasterizer {
    families: Families,
    metrics: Metrics,
    scaler: ScaleContext,
}

impl Rasterizer {
    /// `None` asks for the bundled font.
    pub fn new(fonts: &mut FontSystem, family: Option<&str>, pixels_per_em: f32) -> Self {
        let families = Families::new(fonts, family);
        let regular = families.face(fonts, Families::PRIMARY, false, false);
        let metrics = Metrics::new(regular.as_ref().map(|face| &*face.font), pixels_per_em);
        Self { families, metrics, scaler: ScaleContext::new() }
    }

    /// False when the family asked for is not installed, so that the bundled font stands in.
    pub fn found_family(&self) -> bool {
        self.families.found
    }

    pub fn cell(&self) -> Size {
        self.metrics.cell
    }

    /// The cell that the same family has at another size.
    pub fn cell_at(&self, fonts: &mut FontSystem, pixels_per_em: f32) -> Size {
        let regular = self.families.face(fonts, Families::PRIMARY, false, false);
        Metrics::new(regular.as_ref().map(|face| &*face.font), pixels_per_em).cell
    }

    /// One cell, which joins with its neighbours.
    pub fn decoration(&self, kind: Decoration) -> Bitmap {
        decorations::draw(kind, &self.metrics).into_bitmap()
    }

    pub fn rasterize(&mut self, fonts: &mut FontSystem, glyph: &Glyph<'_>) -> Bitmap {
        let mut canvas = canvas::Canvas::new(&self.metrics, glyph.columns);
        let Some(base) = glyph.text.chars().next().filter(|_| !is_blank(glyph.text)) else {
            return canvas.into_bitmap();
        };
        let wants_color = emoji::wants_color(glyph.text);
        if wants_color && let Some(bitmap) = self.draw_from_fonts(fonts, glyph, base, true) {
            return bitmap;
        }
        if let Some(shape) = shapes::find(base) {
            shape(&mut canvas, base);
            return canvas.into_bitmap();
        }
        if let Some(bitmap) = self.draw_from_fonts(fonts, glyph, base, false) {
            return bitmap;
        }
        match self.draw_from_fonts(fonts, glyph, base, true) {
            Some(bitmap) if glyph.text.contains(emoji::TEXT_SELECTOR) => emoji::without_color(bitmap),
            Some(bitmap) => bitmap,
            None => {
                shapes::missing(&mut canvas);
                canvas.into_bitmap()
            }
        }
    }

    /// Prefers the first family that has the whole grapheme, then the first that has its base character.
    fn draw_from_fonts(
        &mut self,
        fonts: &mut FontSystem,
        glyph: &Glyph<'_>,
        base: char,
        emoji_fonts: bool,
    ) -> Option<Bitmap> {
        // Each family that is tried stays open, so an odd mark on a common letter must not open them all.
        const MOST_TRIES: usize = 8;
        let mut partial = None;
        let mut next = Families::PRIMARY;
        for _ in 0..MOST_TRIES {
            let Some(family) = self.families.next_with(fonts, base, next, emoji_fonts) else { break };
            next = family + 1;
            let Some(face) = self.families.face_with(fonts, family, base, glyph) else { continue };
            let shaped = Shaped::new(&face.font, glyph.text);
            if !shaped.complete {
                partial.get_or_insert((face, shaped));
            } else if let Some(bitmap) = self.draw(&face, &shaped, glyph) {
                return Some(bitmap);
            }
        }
        partial.and_then(|(face, shaped)| self.draw(&face, &shaped, glyph))
    }

    fn draw(&mut self, face: &Face, shaped: &Shaped, glyph: &Glyph<'_>) -> Option<Bitmap> {
        emoji::draw(&mut self.scaler, face, shaped, &self.metrics, glyph.columns)
            .or_else(|| outline::draw(&mut self.scaler, face, shaped, &self.metrics, glyph))
    }
}

/// Whether this one-column symbol is better drawn over two columns when a blank follows it.
///
/// A symbol that fits in one cell looks the same either way.
pub fn wants_room(text: &str) -> bool {
    text.chars().next().is_some_and(|base| {
        let symbol = matches!(
            base,
            '\u{2190}'..='\u{2bff}' | '\u{e000}'..='\u{f8ff}' | '\u{1f000}'..='\u{1faff}' | '\u{f0000}'..
        );
        symbol && base.width() == Some(1) && shapes::find(base).is_none()
    })
}

/// Spaces, controls and the format characters that have no picture.
fn is_blank(text: &str) -> bool {
    use swash::text::{Category, Codepoint};
    text.chars().all(|character| {
        character.is_whitespace()
            || matches!(character.category(), Category::Control | Category::Format)
            || matches!(character, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}')
    })
}
