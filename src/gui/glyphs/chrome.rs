//! The fonts of the chrome: the bundled ones, and installed ones once some text needs them.
//!
//! For a character that no font has, cosmic-text opens and tries every font that it knows. With 3,000 installed, one
//! such character in a pane's title cost 35 MB and 40 ms for each change of the title. So it gets to know only a few.

use glyphon::FontSystem;
use glyphon::fontdb::{Database, ID};
use unicode_segmentation::UnicodeSegmentation;

use super::emoji;
use super::fonts::{CHROME_FAMILY, Families, bundled};

/// Enough for as many scripts as a person reads, and for what random output brings in before them.
const MOST_BORROWED: usize = 32;

pub struct ChromeFonts {
    pub system: FontSystem,
    /// Made when the first text outside ASCII comes.
    families: Option<Families>,
    /// By their ids among the installed fonts.
    borrowed: Vec<ID>,
}

impl ChromeFonts {
    pub fn new(installed: &FontSystem) -> Self {
        let mut database = Database::new();
        bundled().into_iter().for_each(|font| drop(database.load_font_source(font)));
        let system = FontSystem::new_with_locale_and_db(installed.locale().to_owned(), database);
        Self { system, families: None, borrowed: Vec::new() }
    }

    /// Borrows the installed fonts that this text needs.
    pub fn provide_for(&mut self, installed: &FontSystem, text: &str) {
        if text.is_ascii() {
            return;
        }
        let families = self.families.get_or_insert_with(|| Families::new(installed, Some(CHROME_FAMILY)));
        for grapheme in text.graphemes(true).filter(|grapheme| !grapheme.is_ascii()) {
            let (Some(base), colored) = (grapheme.chars().next(), emoji::wants_color(grapheme)) else { continue };
            let mut kinds = [colored, !colored].into_iter();
            let family = kinds.find_map(|emoji| families.next_with(installed, base, Families::PRIMARY, emoji));
            if let Some(face) = family
                .filter(|family| *family != Families::PRIMARY)
                .and_then(|family| families.regular(installed, family))
                && self.borrowed.len() < MOST_BORROWED
                && !self.borrowed.contains(&face.id)
            {
                self.borrowed.push(face.id);
                self.system.db_mut().push_face_info(face.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::gui::glyphs::font_system;
    use crate::gui::text::{Specification, Typesetter};

    #[test]
    #[ignore = "needs system fonts"]
    fn only_the_installed_fonts_that_text_needs_are_borrowed() {
        let mut typesetter = Typesetter::new(font_system());
        let mut missing_and_borrowed = |text: &str| {
            let shaped = typesetter.shape(Specification { text: text.into(), size_tenths: 130, ..Default::default() });
            let missing =
                shaped.buffer.layout_runs().flat_map(|run| run.glyphs).filter(|glyph| glyph.glyph_id == 0).count();
            (missing, typesetter.chrome.borrowed.len())
        };
        assert_eq!(missing_and_borrowed("café \u{10fffd}"), (1, 0));
        assert_eq!(missing_and_borrowed("漢字"), (0, 1));
        assert_eq!(missing_and_borrowed("漢 🦀"), (0, 2));
    }
}
