//! Converts between the grid's cells and lines of styled text.

use std::sync::Arc;

use alacritty_terminal::term::cell::{Cell, Flags, Hyperlink};
use alacritty_terminal::vte::ansi::{self, NamedColor};

use crate::model::color::{Color, Rgb};
use crate::model::row::{Attributes, Shape, Style};
use crate::term::line::Line;

pub const DEFAULT_FOREGROUND: ansi::Color = ansi::Color::Named(NamedColor::Foreground);
pub const DEFAULT_BACKGROUND: ansi::Color = ansi::Color::Named(NamedColor::Background);

const ATTRIBUTES: [(Flags, Attributes); 11] = [
    (Flags::BOLD, Attributes::BOLD),
    (Flags::ITALIC, Attributes::ITALIC),
    (Flags::DIM, Attributes::DIM),
    (Flags::INVERSE, Attributes::INVERSE),
    (Flags::HIDDEN, Attributes::HIDDEN),
    (Flags::STRIKEOUT, Attributes::STRIKEOUT),
    (Flags::UNDERLINE, Attributes::UNDERLINE),
    (Flags::DOUBLE_UNDERLINE, Attributes::DOUBLE_UNDERLINE),
    (Flags::UNDERCURL, Attributes::CURLY_UNDERLINE),
    (Flags::DOTTED_UNDERLINE, Attributes::DOTTED_UNDERLINE),
    (Flags::DASHED_UNDERLINE, Attributes::DASHED_UNDERLINE),
];

/// The pen holds a named colour only for the default ones.
#[inline]
fn color_of(color: ansi::Color) -> Color {
    match color {
        ansi::Color::Named(_) => Color::Default,
        ansi::Color::Indexed(index) => Color::Indexed(index),
        ansi::Color::Spec(ansi::Rgb { r, g, b }) => Color::Rgb(Rgb { red: r, green: g, blue: b }),
    }
}

fn cell_color(color: Color) -> Option<ansi::Color> {
    match color {
        Color::Default => None,
        Color::Indexed(index) => Some(ansi::Color::Indexed(index)),
        Color::Rgb(Rgb { red, green, blue }) => Some(ansi::Color::Spec(ansi::Rgb { r: red, g: green, b: blue })),
    }
}

/// All but the link.
#[inline(always)]
pub fn style_of(cell: &Cell) -> Style {
    let mut attributes = Attributes::empty();
    if !cell.flags.is_empty() {
        for (flag, attribute) in ATTRIBUTES {
            attributes.set(attribute, cell.flags.contains(flag));
        }
    }
    let underline = cell.underline_color().map_or(Color::Default, color_of);
    Style { foreground: color_of(cell.fg), background: color_of(cell.bg), underline, attributes, link: 0 }
}

pub fn hyperlink(target: &str) -> Hyperlink {
    Hyperlink::new(Some(""), target.to_owned())
}

/// A blank cell in this style.
pub fn pen_for(style: &Style, link: Option<Hyperlink>) -> Cell {
    let flags = ATTRIBUTES.iter().filter(|(_, attribute)| style.attributes.contains(*attribute));
    let mut pen = Cell {
        fg: cell_color(style.foreground).unwrap_or(DEFAULT_FOREGROUND),
        bg: cell_color(style.background).unwrap_or(DEFAULT_BACKGROUND),
        flags: flags.map(|(flag, _)| *flag).collect(),
        ..Cell::default()
    };
    pen.set_underline_color(cell_color(style.underline));
    pen.set_hyperlink(link);
    pen
}

/// The characters that follow a cell's first.
pub fn marks(cell: &Cell) -> &[char] {
    cell.zerowidth().unwrap_or_default()
}

#[inline]
fn is_untouched(cell: &Cell) -> bool {
    cell.c == ' '
        && cell.flags.is_empty()
        && cell.extra.is_none()
        && matches!((cell.fg, cell.bg), (ansi::Color::Named(_), ansi::Color::Named(_)))
}

#[inline]
fn look_alike(one: &Cell, other: &Cell) -> bool {
    one.flags == other.flags
        && one.extra.as_ref().map(Arc::as_ptr) == other.extra.as_ref().map(Arc::as_ptr)
        && (one.fg, one.bg) == (other.fg, other.bg)
}

pub fn read(cells: &[Cell], line: &mut Line) {
    line.clear();
    let mut rest = &cells[..cells.iter().rposition(|cell| !is_untouched(cell)).map_or(0, |last| last + 1)];
    while let Some(first) = rest.first() {
        let link = first.hyperlink().map_or(0, |link| line.link_to(link.uri()));
        let is_wide = first.flags.contains(Flags::WIDE_CHAR) && rest.len() > 1;
        let (text, width) = (&mut line.row.text, 1 + usize::from(is_wide));
        let start = text.len();
        text.push(first.c);
        let mut columns = width;
        let shape = if marks(first).is_empty() {
            while let Some(cell) = rest.get(columns).filter(|cell| look_alike(cell, first)) {
                text.push(cell.c);
                columns += width;
            }
            if is_wide { Shape::Wide } else { Shape::Narrow }
        } else {
            text.extend(marks(first));
            if is_wide { Shape::WideCluster } else { Shape::NarrowCluster }
        };
        let bytes = text.len() - start;
        line.end_run(bytes, columns, shape, Style { link, ..style_of(first) });
        rest = rest.get(columns..).unwrap_or_default();
    }
    if let Some(last) = cells.last().filter(|last| last.flags.contains(Flags::WRAPLINE)) {
        line.row.wrapped = true;
        line.padded = last.flags.contains(Flags::LEADING_WIDE_CHAR_SPACER) && line.row.text.ends_with(' ');
    }
    line.trim();
}

/// Fills blank cells with as much of a line as they hold.
pub fn write(line: &Line, cells: &mut [Cell]) {
    let links: Vec<_> = line.row.links.iter().map(|target| hyperlink(target)).collect();
    let mut column = 0;
    for (run, text) in line.row.spans() {
        let link = usize::from(run.style.link).checked_sub(1).and_then(|index| links.get(index));
        let (mut pen, mut characters) = (pen_for(&run.style, link.cloned()), text.chars());
        let mut count = text.chars().count();
        if run.shape.is_cluster() {
            text.chars().skip(1).for_each(|mark| pen.push_zerowidth(mark));
            count = count.min(1);
        }
        let width = usize::from(run.shape.width());
        let end = column + width * count.min((cells.len() - column) / width);
        fill(&mut cells[column..end], &mut characters, width, &pen);
        if end < column + width * count {
            break;
        }
        column = end;
    }
    if let Some(last) = cells.last_mut().filter(|_| line.row.wrapped) {
        last.flags.insert(Flags::WRAPLINE);
        last.flags.set(Flags::LEADING_WIDE_CHAR_SPACER, line.padded);
    }
}

/// Gives each character `width` cells.
#[inline(always)]
pub fn fill(cells: &mut [Cell], characters: impl Iterator<Item = char>, width: usize, pen: &Cell) {
    let (fg, bg, flags) = (pen.fg, pen.bg, pen.flags);
    // Nearly no cell has the extra part, so only a change of it pays for its reference count.
    let has_extra = pen.extra.is_some();
    let set = |cell: &mut Cell, character: char, flags: Flags| {
        (cell.c, cell.fg, cell.bg, cell.flags) = (character, fg, bg, flags);
        if has_extra || cell.extra.is_some() {
            copy_extra(cell, pen);
        }
    };
    if width == 1 {
        cells.iter_mut().zip(characters).for_each(|(cell, character)| set(cell, character, flags));
    } else {
        for ([first, second], character) in cells.as_chunks_mut().0.iter_mut().zip(characters) {
            set(first, character, flags | Flags::WIDE_CHAR);
            set(second, ' ', flags | Flags::WIDE_CHAR_SPACER);
        }
    }
}

#[cold]
#[inline(never)]
fn copy_extra(cell: &mut Cell, pen: &Cell) {
    cell.extra.clone_from(&pen.extra);
}
