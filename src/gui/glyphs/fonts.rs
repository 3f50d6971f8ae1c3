//! Which fonts there are, and which of them has a character.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glyphon::fontdb::{Database, FaceInfo, Query, Source};
use glyphon::{Family, Font, FontSystem, Style, Weight};
use swash::FontRef;

use super::Glyph;

/// The bundled family for all text outside terminals.
pub const CHROME_FAMILY: &str = "Inter Variable";
pub const DEFAULT_FAMILY: &str = "JetBrains Mono";
const SYMBOL_FAMILY: &str = "DejaVu Sans Mono";

/// The installed fonts and the bundled ones. Only their names are read until a font is used.
pub fn font_system() -> FontSystem {
    FontSystem::new_with_fonts(bundled())
}

pub(super) fn bundled() -> [Source; 5] {
    [
        damascene_fonts_inter::INTER_VARIABLE,
        damascene_fonts_inter::INTER_VARIABLE_ITALIC,
        damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE,
        damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE_ITALIC,
        dejavu::sans_mono::regular(),
    ]
    .map(|data| Source::Binary(Arc::new(data)))
}

/// A font, and what must be done to it to get the style that was asked for.
pub(super) struct Face {
    pub font: Arc<Font>,
    /// The place on the weight axis, for a font that has one.
    pub weight: Weight,
    pub embolden: bool,
    pub slant: bool,
    pub is_primary: bool,
}

struct Candidate {
    name: String,
    is_emoji: bool,
    /// Read when first needed and then kept, so that a character that no font has costs file reads only once.
    coverage: Option<Vec<RangeInclusive<u32>>>,
}

impl Candidate {
    fn new(name: &str) -> Self {
        Self { name: name.to_owned(), is_emoji: name.contains("Emoji") || name.contains("emoji"), coverage: None }
    }
}

/// The chosen family, then every other one in the order in which they stand in for it.
pub(super) struct Families {
    candidates: Vec<Candidate>,
    pub found: bool,
}

impl Families {
    pub const PRIMARY: usize = 0;

    pub fn new(fonts: &FontSystem, wanted: Option<&str>) -> Self {
        let installed = |wanted: &str| {
            let wanted = wanted.trim().to_lowercase();
            let mut names = fonts.db().faces().flat_map(|face| &face.families).map(|(name, _)| name.as_str());
            names.find(|name| name.to_lowercase() == wanted)
        };
        // The database's own idea of "monospace" is the last of fontconfig's aliases, which is the least preferred.
        let name = match wanted {
            Some(name) if name.trim().eq_ignore_ascii_case("monospace") => installed("Menlo").or(Some(SYMBOL_FAMILY)),
            Some(name) => installed(name),
            None => Some(DEFAULT_FAMILY),
        };
        let primary = name.unwrap_or(DEFAULT_FAMILY);

        let han = han_family(fonts.locale());
        let mut faces: Vec<_> = fonts.db().faces().filter_map(|face| Some((&face.families.first()?.0, face))).collect();
        faces.sort_by_cached_key(|&(name, face)| (rank(name, face, han), name));
        let mut seen = HashSet::new();
        let names = std::iter::once(primary).chain(faces.iter().map(|(name, _)| name.as_str()));
        Self {
            candidates: names.filter(|name| seen.insert(*name)).map(Candidate::new).collect(),
            found: name.is_some(),
        }
    }

    /// The first family from `start` on that has the character, among either the emoji fonts or the others.
    pub fn next_with(&mut self, fonts: &FontSystem, character: char, start: usize, emoji: bool) -> Option<usize> {
        let code = u32::from(character);
        self.candidates.iter_mut().enumerate().skip(start).find_map(|(index, candidate)| {
            if candidate.is_emoji != emoji {
                return None;
            }
            let ranges = candidate.coverage.get_or_insert_with(|| read_coverage(fonts.db(), &candidate.name));
            let range = ranges.get(ranges.partition_point(|range| *range.end() < code))?;
            range.contains(&code).then_some(index)
        })
    }

    pub fn regular<'fonts>(&self, fonts: &'fonts FontSystem, family: usize) -> Option<&'fonts FaceInfo> {
        best_match(fonts.db(), &self.candidates[family].name, Weight::NORMAL, false)
    }

    pub fn face(&self, fonts: &mut FontSystem, family: usize, bold: bool, italic: bool) -> Option<Face> {
        let weight = if bold { Weight::BOLD } else { Weight::NORMAL };
        let info = best_match(fonts.db(), &self.candidates[family].name, weight, italic)?;
        let (id, is_light, is_upright) = (info.id, info.weight < Weight::SEMIBOLD, info.style == Style::Normal);
        let font = fonts.get_font(id, weight)?;
        let is_variable = font.as_swash().variations().find_by_tag(swash::tag_from_bytes(b"wght")).is_some();
        let embolden = bold && is_light && !is_variable;
        Some(Face { font, weight, embolden, slant: italic && is_upright, is_primary: family == Self::PRIMARY })
    }

    /// Bold and italic faces often have fewer characters than the regular one, which then stands in.
    pub fn face_with(&self, fonts: &mut FontSystem, family: usize, base: char, glyph: &Glyph<'_>) -> Option<Face> {
        let styled = self.face(fonts, family, glyph.bold, glyph.italic);
        styled.filter(|face| face.font.as_swash().charmap().map(base) != 0).or_else(|| {
            let regular = self.face(fonts, family, false, false)?;
            Some(Face { embolden: glyph.bold, slant: glyph.italic, ..regular })
        })
    }
}

fn best_match<'a>(database: &'a Database, name: &str, weight: Weight, italic: bool) -> Option<&'a FaceInfo> {
    let style = if italic { Style::Italic } else { Style::Normal };
    database.face(database.query(&Query { families: &[Family::Name(name)], weight, style, ..Query::default() })?)
}

/// The same Han character is written differently from one country to the next.
fn han_family(locale: &str) -> &'static str {
    match locale.split('-').next() {
        Some("ja") => "CJK JP",
        Some("ko") => "CJK KR",
        _ if ["TW", "HK", "Hant"].iter().any(|part| locale.contains(part)) => "CJK TC",
        _ => "CJK SC",
    }
}

/// Lower comes first.
fn rank(name: &str, face: &FaceInfo, han: &str) -> u8 {
    match name {
        _ if name.contains("Color Emoji") => 0,
        SYMBOL_FAMILY => 1,
        _ if name.contains("Nerd Font") => 2,
        DEFAULT_FAMILY => 3,
        "DejaVu Sans" => 4,
        // These have a poor glyph for nearly everything, or private-use glyphs that would hide icons.
        _ if name == CHROME_FAMILY || name.contains("Unifont") || name.contains("LastResort") => 9,
        _ if name.contains("Sans") && name.contains(han) => 5,
        _ if face.monospaced => 6,
        _ if name.contains("Sans") => 7,
        _ => 8,
    }
}

/// The sorted ranges of characters that a family's regular face has. A font that cannot be read has none.
fn read_coverage(database: &Database, name: &str) -> Vec<RangeInclusive<u32>> {
    let mut codes = Vec::new();
    let read = best_match(database, name, Weight::NORMAL, false).and_then(|face| {
        database.with_face_data(face.id, |data, index| {
            let charmap = FontRef::from_index(data, index as usize)?.charmap();
            charmap.enumerate(|code, glyph| codes.extend((glyph != 0).then_some(code)));
            Some(())
        })?
    });
    if read.is_none() {
        tracing::warn!("cannot read the font {name}");
    }
    codes.sort_unstable();
    codes.chunk_by(|left, right| right - left <= 1).map(|run| run[0]..=run[run.len() - 1]).collect()
}
