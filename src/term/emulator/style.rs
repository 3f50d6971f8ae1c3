//! Colours and attributes (SGR).

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{Color, Rgb};

use crate::model::color;
use crate::model::row::{Attributes, Style};
use crate::term::parser::Sequence;
use crate::term::surface::{DEFAULT_BACKGROUND, DEFAULT_FOREGROUND};

/// By the number after `4:`.
const UNDERLINES: [Flags; 6] = [
    Flags::empty(),
    Flags::UNDERLINE,
    Flags::DOUBLE_UNDERLINE,
    Flags::UNDERCURL,
    Flags::DOTTED_UNDERLINE,
    Flags::DASHED_UNDERLINE,
];

/// What one sequence does to any pen.
#[derive(Clone, Copy, Debug)]
pub struct Restyle {
    foreground: Option<Color>,
    background: Option<Color>,
    /// The inner `None` is the text's own colour.
    underline: Option<Option<Color>>,
    removed: Flags,
    added: Flags,
}

impl Restyle {
    pub const NOTHING: Self =
        Self { foreground: None, background: None, underline: None, removed: Flags::empty(), added: Flags::empty() };
    const RESET: Self = Self {
        foreground: Some(DEFAULT_FOREGROUND),
        background: Some(DEFAULT_BACKGROUND),
        underline: Some(None),
        removed: Flags::all(),
        added: Flags::empty(),
    };

    #[inline(always)]
    pub fn apply(&self, pen: &mut Cell) {
        (pen.fg, pen.bg) = (self.foreground.unwrap_or(pen.fg), self.background.unwrap_or(pen.bg));
        pen.flags = (pen.flags - self.removed) | self.added;
        if (pen.extra.is_some() || matches!(self.underline, Some(Some(_))))
            && let Some(color) = self.underline
        {
            pen.set_underline_color(color);
        }
    }

    pub fn of(sequence: &Sequence) -> Self {
        let (mut restyle, all) = (Self::NOTHING, sequence.parameters());
        let mut rest = all;
        while let [code, after @ ..] = rest {
            let parts = (sequence.colons >> (all.len() - rest.len())).trailing_ones() as usize;
            rest = after;
            if parts > 0 {
                let (parts, after) = rest.split_at(parts.min(rest.len()));
                restyle.add_with_parts(*code, parts);
                rest = after;
            } else if matches!(code, 38 | 48 | 58) {
                restyle.set_color(*code, &mut rest);
            } else {
                restyle.add(*code);
            }
        }
        restyle
    }

    #[inline]
    fn add(&mut self, code: u16) {
        match code {
            0 => *self = Self::RESET,
            1 => self.added |= Flags::BOLD,
            2 => self.added |= Flags::DIM,
            3 => self.added |= Flags::ITALIC,
            4 => self.set_underline(1),
            7 => self.added |= Flags::INVERSE,
            8 => self.added |= Flags::HIDDEN,
            9 => self.added |= Flags::STRIKEOUT,
            21 => self.set_underline(2),
            22 => self.remove(Flags::DIM_BOLD),
            23 => self.remove(Flags::ITALIC),
            24 => self.set_underline(0),
            27 => self.remove(Flags::INVERSE),
            28 => self.remove(Flags::HIDDEN),
            29 => self.remove(Flags::STRIKEOUT),
            30..=37 => self.foreground = Some(Color::Indexed(code as u8 - 30)),
            39 => self.foreground = Some(DEFAULT_FOREGROUND),
            40..=47 => self.background = Some(Color::Indexed(code as u8 - 40)),
            49 => self.background = Some(DEFAULT_BACKGROUND),
            59 => self.underline = Some(None),
            90..=97 => self.foreground = Some(Color::Indexed(code as u8 - 90 + 8)),
            100..=107 => self.background = Some(Color::Indexed(code as u8 - 100 + 8)),
            _ => {}
        }
    }

    /// For a code with colons.
    fn add_with_parts(&mut self, code: u16, mut parts: &[u16]) {
        match (code, parts) {
            (4, [style, ..]) => self.set_underline(*style),
            // The standard form names a colour space, which no program uses.
            (38 | 48 | 58, &[2, _, red, green, blue, ..]) => self.set_color(code, &mut &[2, red, green, blue][..]),
            (38 | 48 | 58, _) => self.set_color(code, &mut parts),
            _ => {}
        }
    }

    fn remove(&mut self, flags: Flags) {
        (self.removed, self.added) = (self.removed | flags, self.added - flags);
    }

    fn set_underline(&mut self, style: u16) {
        self.remove(Flags::ALL_UNDERLINES);
        self.added |= *UNDERLINES.get(usize::from(style)).unwrap_or(&Flags::UNDERLINE);
    }

    /// Takes the colour's parameters off the front of `rest`.
    #[inline]
    fn set_color(&mut self, code: u16, rest: &mut &[u16]) {
        let (color, after) = match **rest {
            [2, red, green, blue, ref after @ ..] => {
                let color = Color::Spec(Rgb { r: red as u8, g: green as u8, b: blue as u8 });
                ((red | green | blue <= 255).then_some(color), after)
            }
            [5, index, ref after @ ..] => ((index <= 255).then_some(Color::Indexed(index as u8)), after),
            [] | [2, ..] => (None, &[][..]),
            [_, ref after @ ..] => (None, after),
        };
        *rest = after;
        match code {
            _ if color.is_none() => {}
            38 => self.foreground = color,
            48 => self.background = color,
            _ => self.underline = Some(color),
        }
    }
}

/// The parameters that give this style.
pub fn describe(style: &Style) -> String {
    const CODES: [(Attributes, &str); 11] = [
        (Attributes::BOLD, ";1"),
        (Attributes::DIM, ";2"),
        (Attributes::ITALIC, ";3"),
        (Attributes::UNDERLINE, ";4"),
        (Attributes::DOUBLE_UNDERLINE, ";4:2"),
        (Attributes::CURLY_UNDERLINE, ";4:3"),
        (Attributes::DOTTED_UNDERLINE, ";4:4"),
        (Attributes::DASHED_UNDERLINE, ";4:5"),
        (Attributes::INVERSE, ";7"),
        (Attributes::HIDDEN, ";8"),
        (Attributes::STRIKEOUT, ";9"),
    ];
    let mut text = String::from("0");
    text.extend(CODES.iter().filter(|(attribute, _)| style.attributes.contains(*attribute)).map(|(_, code)| *code));
    for (code, color) in [(38, style.foreground), (48, style.background), (58, style.underline)] {
        match color {
            color::Color::Default => {}
            color::Color::Indexed(index @ ..8) if code != 58 => text += &format!(";{}", code - 8 + index),
            color::Color::Indexed(index) => text += &format!(";{code}:5:{index}"),
            color::Color::Rgb(color::Rgb { red, green, blue }) => text += &format!(";{code}:2::{red}:{green}:{blue}"),
        }
    }
    text
}
