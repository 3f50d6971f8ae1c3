//! Colours and attributes (SGR).

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{Color, NamedColor, Rgb};

use crate::model::color;
use crate::model::row::Attributes;
use crate::term::parser::Sequence;
use crate::term::surface::style_of;

/// By the number after `4:`.
const UNDERLINES: [Flags; 6] = [
    Flags::empty(),
    Flags::UNDERLINE,
    Flags::DOUBLE_UNDERLINE,
    Flags::UNDERCURL,
    Flags::DOTTED_UNDERLINE,
    Flags::DASHED_UNDERLINE,
];

#[inline]
pub fn apply(pen: &mut Cell, sequence: &Sequence) {
    let all = sequence.parameters();
    let mut rest = all;
    while let [code, after @ ..] = rest {
        let parts = (sequence.colons >> (all.len() - rest.len())).trailing_ones() as usize;
        rest = after;
        if parts > 0 {
            let (parts, after) = rest.split_at(parts.min(rest.len()));
            apply_with_parts(pen, *code, parts);
            rest = after;
        } else if matches!(code, 38 | 48 | 58) {
            set_color(pen, *code, &mut rest);
        } else {
            apply_simple(pen, *code);
        }
    }
}

#[inline]
fn apply_simple(pen: &mut Cell, code: u16) {
    match code {
        0 => {
            (pen.fg, pen.bg) = (Color::Named(NamedColor::Foreground), Color::Named(NamedColor::Background));
            pen.flags = Flags::empty();
            if pen.extra.is_some() {
                pen.set_underline_color(None);
            }
        }
        1 => pen.flags.insert(Flags::BOLD),
        2 => pen.flags.insert(Flags::DIM),
        3 => pen.flags.insert(Flags::ITALIC),
        4 => set_underline(pen, 1),
        7 => pen.flags.insert(Flags::INVERSE),
        8 => pen.flags.insert(Flags::HIDDEN),
        9 => pen.flags.insert(Flags::STRIKEOUT),
        21 => set_underline(pen, 2),
        22 => pen.flags.remove(Flags::DIM_BOLD),
        23 => pen.flags.remove(Flags::ITALIC),
        24 => set_underline(pen, 0),
        27 => pen.flags.remove(Flags::INVERSE),
        28 => pen.flags.remove(Flags::HIDDEN),
        29 => pen.flags.remove(Flags::STRIKEOUT),
        30..=37 => pen.fg = Color::Indexed(code as u8 - 30),
        39 => pen.fg = Color::Named(NamedColor::Foreground),
        40..=47 => pen.bg = Color::Indexed(code as u8 - 40),
        49 => pen.bg = Color::Named(NamedColor::Background),
        59 => pen.set_underline_color(None),
        90..=97 => pen.fg = Color::Indexed(code as u8 - 90 + 8),
        100..=107 => pen.bg = Color::Indexed(code as u8 - 100 + 8),
        _ => {}
    }
}

/// For a code with colons.
fn apply_with_parts(pen: &mut Cell, code: u16, mut parts: &[u16]) {
    match (code, parts) {
        (4, [style, ..]) => set_underline(pen, *style),
        // The standard form names a colour space, which no program uses.
        (38 | 48 | 58, &[2, _, red, green, blue, ..]) => set_color(pen, code, &mut &[2, red, green, blue][..]),
        (38 | 48 | 58, _) => set_color(pen, code, &mut parts),
        _ => {}
    }
}

fn set_underline(pen: &mut Cell, style: u16) {
    let underline = UNDERLINES.get(usize::from(style)).unwrap_or(&Flags::UNDERLINE);
    pen.flags = (pen.flags - Flags::ALL_UNDERLINES) | *underline;
}

/// Takes the colour's parameters off the front of `rest`.
#[inline]
fn set_color(pen: &mut Cell, code: u16, rest: &mut &[u16]) {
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
    match (code, color) {
        (_, None) => {}
        (38, Some(color)) => pen.fg = color,
        (48, Some(color)) => pen.bg = color,
        (_, color) => pen.set_underline_color(color),
    }
}

/// The parameters that give this pen.
pub fn describe(pen: &Cell) -> String {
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
    let (style, mut text) = (style_of(pen), String::from("0"));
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
