//! The bytes that stand for a row in history: flags, sizes, the text, the runs and the links.
//!
//! A run is a tag, its length and only those parts of its style that are set: two bytes plain, five in a true colour.

use crate::model::color::{Color, Rgb};
use crate::model::row::{Attributes, Run, Shape, Style};
use crate::term::line::Line;

const WRAPPED: u8 = 1;
const PADDED: u8 = 1 << 1;
const PROMPT: u8 = 1 << 2;
const HAS_LINKS: u8 = 1 << 3;

/// A run's tag has its shape, the kind of its foreground and the kind of its background in two bits each, then these.
const HAS_ATTRIBUTES: u8 = 1 << 6;
const HAS_UNDERLINE_COLOR_OR_LINK: u8 = 1 << 7;

/// In the order of their discriminants.
const SHAPES: [Shape; 4] = [Shape::Narrow, Shape::Wide, Shape::NarrowCluster, Shape::WideCluster];

#[inline]
pub fn pack(line: &Line, out: &mut Vec<u8>) {
    let row = &line.row;
    let links = flag(!row.links.is_empty(), HAS_LINKS);
    out.push(flag(row.wrapped, WRAPPED) | flag(line.padded, PADDED) | flag(line.prompt, PROMPT) | links);
    put_number(line.columns, out);
    put_text(&row.text, out);
    put_number(row.runs.len(), out);
    for run in &row.runs {
        put_run(run, out);
    }
    if links != 0 {
        put_number(row.links.len(), out);
        row.links.iter().for_each(|link| put_text(link, out));
    }
}

/// Takes one row off the front of `bytes`. Gives `None` at their end.
pub fn unpack(bytes: &mut &[u8], line: &mut Line) -> Option<()> {
    line.clear();
    let flags = take_byte(bytes)?;
    (line.row.wrapped, line.padded, line.prompt) = (flags & WRAPPED != 0, flags & PADDED != 0, flags & PROMPT != 0);
    line.columns = take_number(bytes)?;
    line.row.text.push_str(take_text(bytes)?);
    for _ in 0..take_number(bytes)? {
        line.row.runs.push(take_run(bytes)?);
    }
    if flags & HAS_LINKS != 0 {
        for _ in 0..take_number(bytes)? {
            line.row.links.push(take_text(bytes)?.to_owned());
        }
    }
    Some(())
}

#[inline]
fn flag(is_set: bool, bit: u8) -> u8 {
    u8::from(is_set) * bit
}

#[inline]
fn put_run(Run { bytes, shape, style }: &Run, out: &mut Vec<u8>) {
    let has_attributes = !style.attributes.is_empty();
    let is_rare = style.underline != Color::Default || style.link != 0;
    let parts = flag(has_attributes, HAS_ATTRIBUTES) | flag(is_rare, HAS_UNDERLINE_COLOR_OR_LINK);
    out.push(*shape as u8 | kind(style.foreground) << 2 | kind(style.background) << 4 | parts);
    put_number(*bytes as usize, out);
    put_color(style.foreground, out);
    put_color(style.background, out);
    if has_attributes {
        put_number(style.attributes.bits().into(), out);
    }
    if is_rare {
        out.push(kind(style.underline));
        put_color(style.underline, out);
        put_number(style.link.into(), out);
    }
}

fn take_run(bytes: &mut &[u8]) -> Option<Run> {
    let tag = take_byte(bytes)?;
    let length = take_number(bytes)? as u32;
    let (foreground, background) = (take_color(tag >> 2, bytes)?, take_color(tag >> 4, bytes)?);
    let mut style = Style { foreground, background, ..Style::default() };
    if tag & HAS_ATTRIBUTES != 0 {
        style.attributes = Attributes::from_bits_truncate(take_number(bytes)? as u16);
    }
    if tag & HAS_UNDERLINE_COLOR_OR_LINK != 0 {
        style.underline = take_color(take_byte(bytes)?, bytes)?;
        style.link = take_number(bytes)? as u16;
    }
    Some(Run { bytes: length, shape: SHAPES[usize::from(tag & 3)], style })
}

#[inline]
fn kind(color: Color) -> u8 {
    match color {
        Color::Default => 0,
        Color::Indexed(_) => 1,
        Color::Rgb(_) => 2,
    }
}

#[inline]
fn put_color(color: Color, out: &mut Vec<u8>) {
    match color {
        Color::Default => {}
        Color::Indexed(index) => out.push(index),
        Color::Rgb(Rgb { red, green, blue }) => out.extend_from_slice(&[red, green, blue]),
    }
}

fn take_color(kind: u8, bytes: &mut &[u8]) -> Option<Color> {
    Some(match kind & 3 {
        0 => Color::Default,
        1 => Color::Indexed(take_byte(bytes)?),
        _ => Color::Rgb(Rgb { red: take_byte(bytes)?, green: take_byte(bytes)?, blue: take_byte(bytes)? }),
    })
}

#[inline]
fn put_text(text: &str, out: &mut Vec<u8>) {
    put_number(text.len(), out);
    out.extend_from_slice(text.as_bytes());
}

fn take_text<'bytes>(bytes: &mut &'bytes [u8]) -> Option<&'bytes str> {
    let length = take_number(bytes)?;
    simdutf8::basic::from_utf8(bytes.split_off(..length)?).ok()
}

/// One byte below 255, which is nearly every number; else that byte and four more.
#[inline]
fn put_number(number: usize, out: &mut Vec<u8>) {
    out.push(number.min(u8::MAX.into()) as u8);
    if number >= usize::from(u8::MAX) {
        out.extend_from_slice(&(number as u32).to_le_bytes());
    }
}

fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    match take_byte(bytes)? {
        u8::MAX => Some(u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?) as usize),
        small => Some(small.into()),
    }
}

fn take_byte(bytes: &mut &[u8]) -> Option<u8> {
    bytes.split_off_first().copied()
}
