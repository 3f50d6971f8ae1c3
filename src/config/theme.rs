//! Reads a theme: Alacritty's `[colors]` tables, and a `[chrome]` table whose missing colours follow from those.

use super::Theme;
use super::contrast::{BLACK, READABLE, WHITE, adjusted, contrast, ink};
use super::error::ConfigError;
use super::source::{Field, Source};
use crate::model::color::{Palette, PaletteSlot, Rgb};

const ANSI_NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const RED: u8 = 1;
const GREEN: u8 = 2;
const YELLOW: u8 = 3;
const BLUE: u8 = 4;
const MAGENTA: u8 = 5;

// Alacritty's defaults, so that a theme which leaves colours out looks as its author saw it.
const FOREGROUND: u32 = 0xd8d8d8;
const BACKGROUND: u32 = 0x181818;
const ANSI: [u32; 16] = [
    0x181818, 0xac4242, 0x90a959, 0xf4bf75, 0x6a9fb5, 0xaa759f, 0x75b5aa, 0xd8d8d8, //
    0x6b6b6b, 0xc55555, 0xaac474, 0xfeca88, 0x82b8c8, 0xc28cb8, 0x93d3c3, 0xf8f8f8,
];

pub(super) fn read(name: String, file: &Source) -> Result<Theme, ConfigError> {
    let [colors, chrome] = file.root().pick(["colors", "chrome"])?;
    if !colors.is_present() {
        return Err(colors.error("a theme needs a [colors] table, such as [colors.primary]"));
    }
    let [primary, normal, bright, indexed, cursor, selection, search] =
        colors.pick(["primary", "normal", "bright", "indexed_colors", "cursor", "selection", "search"])?;
    let [matches] = search.pick(["matches"])?;

    let mut palette = palette(&primary, [&normal, &bright], &indexed)?;
    palette.cursor = fill(&cursor)?.unwrap_or(palette.foreground);
    let mut theme = derive(name, palette, fill(&selection)?, fill(&matches)?);

    let Theme { window, surface, highlight, border, text, dim, accent, working, needs_you, done, failed, .. } =
        &mut theme;
    let slots = [window, surface, highlight, border, text, dim, accent, working, needs_you, done, failed];
    let fields = chrome.only([
        "window",
        "surface",
        "highlight",
        "border",
        "text",
        "dim",
        "accent",
        "working",
        "needs_you",
        "done",
        "failed",
    ])?;
    for (slot, field) in slots.into_iter().zip(&fields) {
        *slot = color(field)?.unwrap_or(*slot);
    }
    Ok(theme)
}

fn palette(primary: &Field, tables: [&Field; 2], indexed: &Field) -> Result<Palette, ConfigError> {
    let [foreground, background] = primary.pick(["foreground", "background"])?;
    let foreground = color(&foreground)?.unwrap_or(Rgb::from_hex(FOREGROUND));
    let background = color(&background)?.unwrap_or(Rgb::from_hex(BACKGROUND));
    let mut ansi = ANSI.map(Rgb::from_hex);
    for (slots, table) in ansi.chunks_mut(ANSI_NAMES.len()).zip(tables) {
        for (slot, field) in slots.iter_mut().zip(&table.pick(ANSI_NAMES)?) {
            *slot = color(field)?.unwrap_or(*slot);
        }
    }
    let mut palette = Palette::new(foreground, background, foreground, ansi);
    for entry in indexed.elements()? {
        let [index, value] = entry.pick(["index", "color"])?;
        let (Some(index), Some(value)) = (index.count(0..=255)?, color(&value)?) else {
            return Err(entry.error("an indexed colour needs an index and a color"));
        };
        // Alacritty, too, takes the first sixteen only by name.
        if index >= ansi.len() {
            palette.set(PaletteSlot::Indexed(index as u8), value);
        }
    }
    Ok(palette)
}

/// The background of a cursor, selection or match. `None` also where it is to follow the cell's own colours.
fn fill(table: &Field) -> Result<Option<Rgb>, ConfigError> {
    let [cursor, background] = table.pick(["cursor", "background"])?;
    let field = if cursor.is_present() { cursor } else { background };
    let is_word =
        |text: &str| ["CellForeground", "CellBackground", "None"].iter().any(|word| word.eq_ignore_ascii_case(text));
    if field.as_text().is_some_and(is_word) { Ok(None) } else { color(&field) }
}

fn color(field: &Field) -> Result<Option<Rgb>, ConfigError> {
    let digits = field.as_text().and_then(|text| ["#", "0x", "0X"].iter().find_map(|mark| text.strip_prefix(mark)));
    let digits = digits.filter(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    field.present(value.map(Rgb::from_hex), r##"a colour written "#rrggbb""##)
}

/// The shares are those between the default theme's colours.
fn derive(name: String, palette: Palette, selection: Option<Rgb>, search_match: Option<Rgb>) -> Theme {
    let (foreground, background) = (palette.foreground, palette.background);
    let ink = ink(background);
    let is_dark = ink == WHITE;
    // A middling background has little contrast to spare, and what is drawn on it comes first.
    let shade = |color: Rgb| adjusted(color, background, &[ink], READABLE);
    let window = shade(background.mix(BLACK, if is_dark { 0.3 } else { 0.05 }));
    let surface = shade(background.mix(WHITE, if is_dark { 0.035 } else { 0.5 }));
    let highlight = shade(background.mix(ink, 0.1));
    let readable = |color: Rgb| adjusted(color, ink, &[highlight, surface, background, window], READABLE);
    let ansi = |index: u8| palette.get(PaletteSlot::Indexed(index));
    let text = readable(foreground);
    // Selected text keeps its colour, so a fill that was meant to go with another one is toned down.
    let least = READABLE.min(0.75 * contrast(foreground, background));
    let behind_text = |color: Rgb| adjusted(color, background, &[foreground], least);
    let tinted = |index: u8| background.mix(readable(ansi(index)), 0.3);
    let chosen =
        |color: Option<Rgb>, index| behind_text(color.filter(|color| *color != background).unwrap_or(tinted(index)));
    Theme {
        name,
        selection: chosen(selection, BLUE),
        search_match: chosen(search_match, YELLOW),
        window,
        surface,
        highlight,
        border: background.mix(ink, if is_dark { 0.09 } else { 0.14 }),
        text,
        dim: adjusted(text.mix(background, 0.45), ink, &[surface, background, window], READABLE),
        accent: readable(ansi(MAGENTA)),
        working: readable(ansi(BLUE)),
        needs_you: readable(ansi(YELLOW)),
        done: readable(ansi(GREEN)),
        failed: readable(ansi(RED)),
        palette,
    }
}
