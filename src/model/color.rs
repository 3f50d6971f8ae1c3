//! Colours as programs name them, and the palette that gives the names a value.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rgb {
    pub red: u8,
    pub green: u8,
    pub blue: u8,
}

impl Rgb {
    /// From `0xRRGGBB`.
    pub const fn from_hex(value: u32) -> Self {
        Self { red: (value >> 16) as u8, green: (value >> 8) as u8, blue: value as u8 }
    }

    /// Moves towards `other`: 0 stays, 1 arrives.
    pub fn mix(self, other: Self, share: f32) -> Self {
        let channel = |from: u8, to: u8| (f32::from(from) + (f32::from(to) - f32::from(from)) * share).round() as u8;
        Self {
            red: channel(self.red, other.red),
            green: channel(self.green, other.green),
            blue: channel(self.blue, other.blue),
        }
    }

    pub fn is_dark(self) -> bool {
        299 * u32::from(self.red) + 587 * u32::from(self.green) + 114 * u32::from(self.blue) < 128_000
    }
}

/// Stays a name until it is drawn, so that a new theme recolours the scrollback too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Color {
    #[default]
    Default,
    Indexed(u8),
    Rgb(Rgb),
}

/// One entry of a palette that a program can ask for or set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PaletteSlot {
    Indexed(u8),
    Foreground,
    Background,
    Cursor,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Palette {
    pub foreground: Rgb,
    pub background: Rgb,
    pub cursor: Rgb,
    /// Always 256 entries.
    indexed: Vec<Rgb>,
}

impl Palette {
    /// The sixteen given colours, then xterm's colour cube and grey ramp.
    pub fn new(foreground: Rgb, background: Rgb, cursor: Rgb, ansi: [Rgb; 16]) -> Self {
        let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
        let cube = (0..216).map(|at: u8| Rgb { red: level(at / 36), green: level(at / 6 % 6), blue: level(at % 6) });
        let greys = (0..24).map(|step: u8| 8 + 10 * step).map(|grey| Rgb { red: grey, green: grey, blue: grey });
        Self { foreground, background, cursor, indexed: ansi.into_iter().chain(cube).chain(greys).collect() }
    }

    pub fn get(&self, slot: PaletteSlot) -> Rgb {
        match slot {
            PaletteSlot::Indexed(index) => self.indexed.get(usize::from(index)).copied().unwrap_or(self.foreground),
            PaletteSlot::Foreground => self.foreground,
            PaletteSlot::Background => self.background,
            PaletteSlot::Cursor => self.cursor,
        }
    }

    pub fn set(&mut self, slot: PaletteSlot, color: Rgb) {
        match slot {
            PaletteSlot::Indexed(index) => {
                if let Some(entry) = self.indexed.get_mut(usize::from(index)) {
                    *entry = color;
                }
            }
            PaletteSlot::Foreground => self.foreground = color,
            PaletteSlot::Background => self.background = color,
            PaletteSlot::Cursor => self.cursor = color,
        }
    }

    pub fn resolve(&self, color: Color, default: Rgb) -> Rgb {
        match color {
            Color::Default => default,
            Color::Indexed(index) => self.get(PaletteSlot::Indexed(index)),
            Color::Rgb(color) => color,
        }
    }
}
