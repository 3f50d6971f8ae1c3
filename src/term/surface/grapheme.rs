//! How wide a character is, and whether it shares a cell with the one before it.
//!
//! Agents' interfaces measure text by grapheme cluster, shells by character. A cluster gets one cell wherever it fits
//! two columns, which gives emoji the width that the former expect and other scripts the width that both do.

use std::sync::atomic::{AtomicU8, Ordering};

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const JOINER: char = '\u{200d}';
const TEXT_STYLE: char = '\u{fe0e}';
const EMOJI_STYLE: char = '\u{fe0f}';
const REGIONAL_INDICATORS: std::ops::RangeInclusive<char> = '\u{1f1e6}'..='\u{1f1ff}';
/// After a joiner, a character from here on continues an emoji sequence. The joiner also shapes the scripts below it.
const FIRST_SYMBOL: char = '\u{2000}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Narrow = 1,
    Wide = 2,
    /// It has no width, or it may continue a cluster, or it is a control.
    Special = 3,
}

/// Filled in on first sight. It covers the planes of all living scripts and emoji, and takes memory only where used.
static CLASSES: [AtomicU8; 0x2_0000] = [const { AtomicU8::new(0) }; 0x2_0000];

#[inline]
pub fn classify(character: char) -> Class {
    match CLASSES.get(character as usize).map(|class| class.load(Ordering::Relaxed)) {
        Some(1) => Class::Narrow,
        Some(2) => Class::Wide,
        Some(3) => Class::Special,
        _ => learn(character),
    }
}

#[cold]
fn learn(character: char) -> Class {
    let class = match width(character) {
        _ if REGIONAL_INDICATORS.contains(&character) || is_one_cluster(&format!("a{character}")) => Class::Special,
        Some(1) => Class::Narrow,
        Some(2) => Class::Wide,
        _ => Class::Special,
    };
    if let Some(known) = CLASSES.get(character as usize) {
        known.store(class as u8, Ordering::Relaxed);
    }
    class
}

/// `None` for a control.
pub fn width(character: char) -> Option<usize> {
    character.width().map(|width| width.min(2))
}

/// The width of a cell that holds `cluster` in `columns` once `next` has joined it, if it does.
pub fn joined_width(cluster: impl Iterator<Item = char>, columns: usize, next: char) -> Option<usize> {
    let is_mark = width(next) == Some(0);
    if is_mark && next != TEXT_STYLE && next != EMOJI_STYLE {
        return Some(columns);
    }
    let mut text: String = cluster.collect();
    let makes_emoji = text.contains(JOINER) && next >= FIRST_SYMBOL;
    text.push(next);
    let joined = text.width();
    (is_mark || ((joined <= 2 || makes_emoji) && is_one_cluster(&text))).then(|| joined.clamp(1, 2))
}

fn is_one_cluster(text: &str) -> bool {
    text.graphemes(true).nth(1).is_none()
}
