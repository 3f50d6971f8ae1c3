use glyphon::fontdb::Database;

use super::*;

/// A rasterizer and its fonts.
struct Sheet {
    fonts: FontSystem,
    rasterizer: Rasterizer,
}

impl Sheet {
    /// As on a machine with no fonts.
    fn bundled(family: Option<&str>, size: f32) -> Self {
        let mut database = Database::new();
        for source in fonts::bundled() {
            database.load_font_source(source);
        }
        Self::new(FontSystem::new_with_locale_and_db("en-US".into(), database), family, size)
    }

    fn new(mut fonts: FontSystem, family: Option<&str>, size: f32) -> Self {
        Self { rasterizer: Rasterizer::new(&mut fonts, family, size), fonts }
    }

    fn styled(&mut self, text: &str, columns: u16, bold: bool, italic: bool) -> Bitmap {
        let bitmap = self.rasterizer.rasterize(&mut self.fonts, &Glyph { text, columns, bold, italic });
        let cell = self.rasterizer.cell();
        assert_eq!(bitmap.pixels.len() as i32, cell.width * i32::from(columns) * cell.height, "{text:?}");
        bitmap
    }

    fn plain(&mut self, text: &str, columns: u16) -> Bitmap {
        self.styled(text, columns, false, false)
    }

    fn is_missing(&mut self, text: &str, columns: u16) -> bool {
        self.plain(text, columns) == self.plain("\u{10ffff}", columns)
    }
}

fn ink(bitmap: &Bitmap) -> u32 {
    bitmap.pixels.iter().map(|pixel| u32::from(pixel[3])).sum()
}

/// Every cell size from 5 by 10 to 24 by 52, with each stroke that fits it.
fn cell_sizes() -> impl Iterator<Item = Metrics> {
    (5..=24)
        .flat_map(|width| (2 * width..=2 * width + 4).map(move |height| Size { width, height }))
        .map(|cell| Metrics { cell, ..Metrics::new(None, cell.width as f32 / 0.6) })
}

fn shape(metrics: &Metrics, character: char) -> Vec<u8> {
    let mut canvas = canvas::Canvas::new(metrics, 1);
    shapes::find(character).unwrap()(&mut canvas, character);
    canvas.into_bitmap().pixels.iter().map(|pixel| pixel[3]).collect()
}

/// The left, right, top and bottom pixels.
fn edges(metrics: &Metrics, character: char) -> [Vec<u8>; 4] {
    let (pixels, width) = (shape(metrics, character), metrics.cell.width as usize);
    let column = |x| pixels.iter().copied().skip(x).step_by(width).collect();
    [column(0), column(width - 1), pixels[..width].to_vec(), pixels[pixels.len() - width..].to_vec()]
}

#[test]
fn every_arm_meets_the_straight_line_of_its_weight() {
    for metrics in cell_sizes() {
        let straight = [[' ', '─', '━', '═'], [' ', '│', '┃', '║']];
        for character in ('─'..='╿').filter(|character| !matches!(character, '┄'..='┋' | '╌'..='╏' | '╱'..='╳'))
        {
            for (side, (edge, weight)) in edges(&metrics, character).iter().zip(boxes::arms(character)).enumerate() {
                if weight > 0 {
                    let neighbour = &edges(&metrics, straight[side / 2][weight as usize])[side ^ 1];
                    assert!(neighbour.contains(&255));
                    assert_eq!(edge, neighbour, "{character} side {side} in {:?}", metrics.cell);
                }
            }
        }
        assert_eq!(shape(&metrics, '⎿'), shape(&metrics, '└'));
    }
}

#[test]
fn junctions_are_drawn_as_their_names_say() {
    let metrics = Metrics { cell: Size { width: 5, height: 5 }, ..Metrics::new(None, 10.0) };
    let picture = |character| {
        let pixels: Vec<_> =
            shape(&metrics, character).iter().map(|&alpha| if alpha > 0 { "#" } else { "." }).collect();
        pixels.chunks(5).map(|row| row.concat()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(picture('┌'), "..... ..... ..### ..#.. ..#..");
    assert_eq!(picture('╔'), "..... .#### .#... .#.## .#.#.");
    assert_eq!(picture('╬'), ".#.#. ##.## ..... ##.## .#.#.");
    assert_eq!(picture('╤'), "..... ##### ..... ##### ..#..");
    assert_eq!(picture('╘'), "..#.. ..### ..#.. ..### .....");
    assert_eq!(picture('╫'), ".#.#. .#.#. ##### .#.#. .#.#.");
}

#[test]
fn complementary_blocks_fill_a_cell_exactly_once() {
    let sets = ["█", "▀▄", "▌▐", "▘▟", "▝▙", "▖▜", "▗▛", "▚▞", "▔▇", "▉▕", "\u{1fb00}\u{1fb3b}", "\u{1fb14}\u{1fb27}"];
    for (metrics, set) in cell_sizes().flat_map(|metrics| sets.map(|set| (metrics, set))) {
        let layers: Vec<_> = set.chars().map(|character| shape(&metrics, character)).collect();
        let sum = |index: usize| layers.iter().map(|layer| u32::from(layer[index])).sum::<u32>();
        assert!((0..layers[0].len()).all(|index| sum(index) == 255), "{set} in {:?}", metrics.cell);
    }
}

#[test]
fn braille_dots_are_equal_and_apart() {
    for metrics in cell_sizes() {
        let count = |character| shape(&metrics, character).iter().filter(|&&alpha| alpha > 0).count();
        assert!(count('⠁') > 0);
        for character in ['⠀', '⠈', '⢀', '⡇', '⠛', '⣿'] {
            assert_eq!(count(character), count('⠁') * (character as u8).count_ones() as usize, "{:?}", metrics.cell);
        }
    }
}

#[test]
fn powerline_shapes_are_solid_against_their_segment() {
    for metrics in cell_sizes() {
        for (character, side) in [('\u{e0b0}', 0), ('\u{e0b2}', 1), ('\u{e0b4}', 0), ('\u{e0b6}', 1)] {
            let edge = &edges(&metrics, character)[side];
            // The two pixels at each end hold the sloping edge.
            assert!(edge[2..edge.len() - 2].iter().all(|&alpha| alpha == 255), "{character:?} {edge:?}");
        }
    }
}

#[test]
fn decorations_differ_and_lines_reach_both_sides() {
    use Decoration::*;
    for size in [9.0, 13.33, 20.0, 31.0] {
        let rasterizer = Sheet::bundled(None, size).rasterizer;
        let joined = [Underline, DoubleUnderline, CurlyUnderline, Strikeout, UnderlineCursor, HollowCursor];
        let all: Vec<_> = joined.iter().chain(&[DottedUnderline, DashedUnderline, BeamCursor]).collect();
        let bitmaps: Vec<_> = all.iter().map(|&&kind| rasterizer.decoration(kind)).collect();
        for (index, bitmap) in bitmaps.iter().enumerate() {
            assert!(ink(bitmap) > 0 && !bitmaps[..index].contains(bitmap), "{:?} at {size}", all[index]);
        }
        for (kind, bitmap) in joined.iter().zip(&bitmaps) {
            let mut rows = bitmap.pixels.chunks(rasterizer.cell().width as usize);
            assert!(rows.any(|row| row[0][3] > 128 && row[row.len() - 1][3] > 128), "{kind:?} at {size}");
        }
    }
}

#[test]
fn families_are_found_in_any_letter_case() {
    for family in ["DejaVu Sans Mono", " dejavu SANS mono", "Monospace"] {
        let rasterizer = Sheet::bundled(Some(family), 13.33).rasterizer;
        assert!(rasterizer.found_family());
        assert_eq!(rasterizer.cell(), Size { width: 8, height: 16 });
    }
    let (unknown, default) = (Sheet::bundled(Some("No Such Font"), 13.33), Sheet::bundled(None, 13.33));
    assert!(!unknown.rasterizer.found_family() && default.rasterizer.found_family());
    assert_eq!(unknown.rasterizer.cell(), default.rasterizer.cell());
    assert!(Sheet::bundled(Some(CHROME_FAMILY), 13.33).rasterizer.found_family());
}

#[test]
fn styles_show_with_real_faces_and_without() {
    for family in [None, Some("DejaVu Sans Mono")] {
        let mut sheet = Sheet::bundled(family, 16.0);
        let regular = sheet.plain("H", 1);
        assert!(ink(&sheet.styled("H", 1, true, false)) * 10 > ink(&regular) * 11, "{family:?}");
        assert_ne!(sheet.styled("H", 1, false, true), regular);
        assert_eq!(sheet.plain("H", 1), regular);
    }
}

#[test]
fn marks_are_drawn_on_their_letter() {
    let mut sheet = Sheet::bundled(None, 16.0);
    assert_eq!(sheet.plain("e\u{301}", 1), sheet.plain("é", 1));
    assert!(ink(&sheet.plain("x\u{302}\u{323}", 1)) > ink(&sheet.plain("x", 1)));
}

#[test]
fn the_symbols_of_agents_need_no_installed_font() {
    let mut sheet = Sheet::bundled(None, 13.33);
    for symbol in "•…›←→↓⇆⊶⎿⏵⏸⏺■▣△▸◇●◐⚠✓✔✢✦✳✻✽❯⬝".split_inclusive(|_| true)
    {
        assert!(ink(&sheet.plain(symbol, 1)) > 0 && !sheet.is_missing(symbol, 1), "{symbol}");
    }
    assert!(sheet.is_missing("漢", 2) && ink(&sheet.plain("漢", 2)) > 0);
    assert_eq!(ink(&sheet.plain("\u{a0}", 1)), 0);
}

#[test]
fn room_is_for_icons_and_leaves_a_small_symbol_in_place() {
    assert!(["\u{f07b}", "\u{f0001}", "⚠", "❤"].into_iter().all(wants_room));
    assert!(!["", "a", "é", "漢", "🚀", "─", "⣿", "\u{e0b0}"].into_iter().any(wants_room));
    let mut sheet = Sheet::bundled(None, 16.0);
    let width = sheet.rasterizer.cell().width as usize;
    let left: Vec<_> = sheet.plain("▸", 2).pixels.chunks(width).step_by(2).flatten().copied().collect();
    assert_eq!(left, sheet.plain("▸", 1).pixels);
}

#[test]
fn any_text_at_any_size_gives_a_whole_bitmap() {
    let mut random = fastrand::Rng::with_seed(7);
    for size in [1.0, 4.0, 13.33, 70.0] {
        let mut sheet = Sheet::bundled(None, size);
        for _ in 0..300 {
            let ranges = ['\0'..='\u{36f}', '\u{2000}'..='\u{2bff}', '\u{e0a0}'..='\u{e0c0}', '\0'..=char::MAX];
            let text: String = (0..random.usize(..4))
                .map(|_| {
                    let range = ranges[random.usize(..4)].clone();
                    random.char(range)
                })
                .collect();
            let bitmap = sheet.styled(&text, random.u16(1..=2), random.bool(), random.bool());
            assert!(!bitmap.colored && bitmap.pixels.iter().all(|pixel| pixel[..3] == [0; 3]), "{text:?}");
        }
    }
}

#[test]
#[ignore = "needs the Noto Color Emoji font and a CJK font"]
fn installed_fonts_give_cjk_and_colour_emoji() {
    let mut sheet = Sheet::new(font_system(), None, 16.0);
    for text in ["漢", "か", "한"] {
        assert!(!sheet.is_missing(text, 2) && !sheet.plain(text, 2).colored, "{text}");
    }
    // Each sequence must be a picture of its own, not that of its first character.
    let emoji = ["🚀", "👩", "👩‍💻", "👍", "👍🏽", "🇯🇵", "🇯🇲", "1️⃣", "2️⃣", "❤️", "❤️‍🔥", "✳️", "⏺️"];
    let bitmaps = emoji.map(|text| sheet.plain(text, 2));
    for (index, bitmap) in bitmaps.iter().enumerate() {
        assert!(bitmap.colored && !bitmaps[..index].contains(bitmap), "{}", emoji[index]);
        assert!(bitmap.pixels.iter().all(|pixel| pixel[..3].iter().all(|channel| *channel <= pixel[3])));
    }
    for text in ["✳", "✻", "⏺", "✓", "✔", "●", "◐", "⚠", "❤", "1", "⚡\u{fe0e}", "🚀\u{fe0e}"] {
        assert!(!sheet.plain(text, 1).colored && !sheet.is_missing(text, 1), "{text}");
    }
}
