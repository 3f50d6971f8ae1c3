//! Fonts, and the shaping of the chrome's proportional text.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use glyphon::cosmic_text::{Ellipsize, EllipsizeHeightLimit, FeatureTag, FontFeatures};
use glyphon::{Attrs, Buffer, Family, FontSystem, Metrics, Shaping, Weight, Wrap};

use super::glyphs::{CHROME_FAMILY, ChromeFonts, DEFAULT_FAMILY};
use crate::base::geometry::Size;
use crate::base::text::reorders;
use crate::model::color::Rgb;

/// Far more than a window shows, and little enough to shape within a frame.
pub const LONGEST_TEXT: usize = 2000;
const LINE_SPACING: f32 = 1.4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Face {
    #[default]
    Plain,
    Strong,
    /// Shows each character as it is, in its order.
    Code,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Specification {
    pub text: String,
    /// In tenths of a pixel, so that it can be a key.
    pub size_tenths: u32,
    pub face: Face,
    /// Byte ranges in a colour of their own, in order.
    pub accents: Vec<(Range<usize>, Rgb)>,
    /// A width, past which the text ends in an ellipsis.
    pub limit: Option<i32>,
}

pub struct Shaped {
    pub buffer: Buffer,
    pub size: Size,
}

impl Shaped {
    /// Each byte offset at which a caret can stand on the first line, with its distance from the left.
    pub fn stops(&self) -> Vec<(usize, i32)> {
        let glyphs = self.buffer.layout_runs().next().map_or(&[][..], |run| run.glyphs);
        let ends = glyphs.iter().map(|glyph| (glyph.end, (glyph.x + glyph.w).round() as i32));
        std::iter::once((0, 0)).chain(ends).collect()
    }

    /// How far from the left a caret at this byte offset stands.
    pub fn along(&self, offset: usize) -> i32 {
        let glyphs = self.buffer.layout_runs().next().map_or(&[][..], |run| run.glyphs);
        let before = glyphs.iter().filter(|glyph| glyph.end <= offset).max_by_key(|glyph| glyph.end);
        before.map_or(0, |glyph| (glyph.x + glyph.w).round() as i32)
    }
}

pub struct Typesetter {
    /// Every font, for terminal cells.
    pub fonts: FontSystem,
    pub chrome: ChromeFonts,
    current: HashMap<Specification, Rc<Shaped>>,
    previous: HashMap<Specification, Rc<Shaped>>,
    advances: HashMap<(char, Face, u32), f32>,
}

impl Typesetter {
    pub fn new(fonts: FontSystem) -> Self {
        let (current, previous, advances) = Default::default();
        Self { chrome: ChromeFonts::new(&fonts), fonts, current, previous, advances }
    }

    /// Forgets text that the last scene did not use.
    pub fn start_scene(&mut self) {
        self.previous = std::mem::take(&mut self.current);
    }

    pub fn shape(&mut self, mut specification: Specification) -> Rc<Shaped> {
        specification.text.truncate(specification.text.floor_char_boundary(LONGEST_TEXT));
        if let Some(shaped) = self.current.get(&specification) {
            return Rc::clone(shaped);
        }
        let shaped = self.previous.remove(&specification).unwrap_or_else(|| Rc::new(self.lay_out(&specification)));
        self.current.insert(specification, Rc::clone(&shaped));
        shaped
    }

    /// The width of a character by itself.
    pub fn advance(&mut self, character: char, face: Face, size_tenths: u32) -> f32 {
        if let Some(advance) = self.advances.get(&(character, face, size_tenths)) {
            return *advance;
        }
        let shaped = self.lay_out(&Specification { text: character.into(), size_tenths, face, ..Default::default() });
        let advance = shaped.buffer.layout_runs().flat_map(|run| run.glyphs).map(|glyph| glyph.w).sum();
        self.advances.insert((character, face, size_tenths), advance);
        advance
    }

    fn lay_out(&mut self, specification: &Specification) -> Shaped {
        let size = (specification.size_tenths as f32 / 10.0).max(1.0);
        let line_height = (size * LINE_SPACING).round();
        let mut buffer = Buffer::new_empty(Metrics::new(size, line_height));
        buffer.set_wrap(Wrap::None);
        if let Some(width) = specification.limit {
            buffer.set_size(Some(width.max(1) as f32), None);
            buffer.set_ellipsize(Ellipsize::End(EllipsizeHeightLimit::Lines(1)));
        }
        // Contextual forms would show `--` or `->` in a command as other signs.
        let mut literal = FontFeatures::new();
        literal.disable(FeatureTag::CONTEXTUAL_ALTERNATES);
        let plain = match specification.face {
            Face::Plain => Attrs::new().family(Family::Name(CHROME_FAMILY)),
            Face::Strong => Attrs::new().family(Family::Name(CHROME_FAMILY)).weight(Weight::SEMIBOLD),
            Face::Code => Attrs::new().family(Family::Name(DEFAULT_FAMILY)).font_features(literal),
        };
        // A control character would start a new paragraph. Each becomes blanks of its length, so offsets hold.
        let mut text = String::with_capacity(specification.text.len());
        for character in specification.text.chars() {
            if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
                text.extend(std::iter::repeat_n(' ', character.len_utf8()));
            } else if specification.face == Face::Code && reorders(character) {
                // These reorder what follows, so that a command would read as another.
                text.push(char::REPLACEMENT_CHARACTER);
            } else {
                text.push(character);
            }
        }
        let (mut spans, mut done) = (Vec::new(), 0);
        for (range, color) in &specification.accents {
            let (Some(before), Some(accented)) = (text.get(done..range.start), text.get(range.clone())) else { break };
            spans.push((before, plain.clone()));
            spans.push((accented, plain.clone().color(glyphon::Color::rgb(color.red, color.green, color.blue))));
            done = range.end;
        }
        spans.push((&text[done..], plain.clone()));
        buffer.set_rich_text(spans, &plain, Shaping::Advanced, Some(glyphon::cosmic_text::Align::Left));
        self.chrome.provide_for(&self.fonts, &text);
        buffer.shape_until_scroll(&mut self.chrome.system, false);
        let width = buffer.layout_runs().map(|run| run.line_w).fold(0.0, f32::max).ceil() as i32;
        let height = buffer.layout_runs().count().max(1) as i32 * line_height as i32;
        Shaped { buffer, size: Size { width, height } }
    }
}
