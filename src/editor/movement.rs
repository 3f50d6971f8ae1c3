//! Where a cursor goes.

use std::borrow::Cow;
use std::ops::Range;

use ropey::Rope;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::graphemes;

/// Columns from one tab stop to the next.
const TAB_WIDTH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Left,
    Right,
    /// To the start of this word or the one before.
    WordLeft,
    /// To the end of this word or the next.
    WordRight,
    LineStart,
    LineEnd,
    Up,
    Down,
    Start,
    End,
}

/// A word is a run of one class, so that the cursor stops within `src/main.rs`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Letter,
    Mark,
    Blank,
    LineEnd,
}

/// `column` is the one that `Up` and `Down` aim for, if not the cursor's own.
pub(super) fn destination(text: &Rope, offset: usize, motion: Motion, column: Option<usize>) -> usize {
    let line = text.byte_to_line(offset);
    let in_line = |line| at_column(text, line, column.unwrap_or_else(|| column_of(text, offset)));
    let is_space = |class| matches!(class, Class::Blank | Class::LineEnd);
    match motion {
        Motion::Left => graphemes::before(text, offset),
        Motion::Right => graphemes::after(text, offset),
        Motion::WordLeft => {
            let end = run_start(text, offset, is_space);
            let word = class_at(text, graphemes::before(text, end));
            run_start(text, end, |class| class == word)
        }
        Motion::WordRight => {
            let start = run_end(text, offset, is_space);
            let word = class_at(text, start);
            run_end(text, start, |class| class == word)
        }
        Motion::LineStart => text.line_to_byte(line),
        Motion::LineEnd => line_range(text, line).end,
        Motion::Up if line > 0 => in_line(line - 1),
        Motion::Down if line + 1 < text.len_lines() => in_line(line + 1),
        Motion::Up | Motion::Start => 0,
        Motion::Down | Motion::End => text.len_bytes(),
    }
}

/// The run at a boundary. A word that ends there goes before a blank that starts there.
pub(super) fn word_at(text: &Rope, offset: usize) -> Range<usize> {
    let class = match (class_at(text, graphemes::before(text, offset)), class_at(text, offset)) {
        (Class::LineEnd, Class::LineEnd) => return offset..offset,
        (left, Class::LineEnd) | (left @ Class::Letter, Class::Blank) => left,
        (_, right) => right,
    };
    run_start(text, offset, |other| other == class)..run_end(text, offset, |other| other == class)
}

/// In cells of a fixed-width font.
pub(super) fn column_of(text: &Rope, offset: usize) -> usize {
    let before = Cow::from(text.byte_slice(text.line_to_byte(text.byte_to_line(offset))..offset));
    before.graphemes(true).fold(0, advance)
}

fn at_column(text: &Rope, line: usize, goal: usize) -> usize {
    let range = line_range(text, line);
    let mut column = 0;
    let content = Cow::from(text.byte_slice(range.clone()));
    let passing = content.grapheme_indices(true).find(|(_, grapheme)| {
        column = advance(column, grapheme);
        column > goal
    });
    passing.map_or(range.end, |(index, _)| range.start + index)
}

fn advance(column: usize, grapheme: &str) -> usize {
    if grapheme == "\t" { (column / TAB_WIDTH + 1) * TAB_WIDTH } else { column + grapheme.width() }
}

/// Without its line end.
fn line_range(text: &Rope, line: usize) -> Range<usize> {
    let next = text.line_to_byte(line + 1);
    text.line_to_byte(line)..if line + 1 < text.len_lines() { graphemes::before(text, next) } else { next }
}

fn class_at(text: &Rope, offset: usize) -> Class {
    match text.get_char(text.byte_to_char(offset)) {
        None | Some('\n' | '\r') => Class::LineEnd,
        Some(character) if character.is_whitespace() => Class::Blank,
        Some(character) if character.is_alphanumeric() || character == '_' => Class::Letter,
        Some(_) => Class::Mark,
    }
}

fn run_start(text: &Rope, mut offset: usize, belongs: impl Fn(Class) -> bool) -> usize {
    loop {
        let previous = graphemes::before(text, offset);
        if offset == 0 || !belongs(class_at(text, previous)) {
            return offset;
        }
        offset = previous;
    }
}

fn run_end(text: &Rope, mut offset: usize, belongs: impl Fn(Class) -> bool) -> usize {
    while offset < text.len_bytes() && belongs(class_at(text, offset)) {
        offset = graphemes::after(text, offset);
    }
    offset
}
