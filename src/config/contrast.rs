//! Contrast as WCAG 2 defines it, from 1 for equal colours to 21 for black on white.

use crate::model::color::Rgb;

/// WCAG's level AA for text.
pub(super) const READABLE: f32 = 4.5;
pub(super) const BLACK: Rgb = Rgb::from_hex(0);
pub(super) const WHITE: Rgb = Rgb::from_hex(0xffffff);
/// Finer steps could not be told apart.
const STEPS: u8 = 40;

pub(super) fn contrast(first: Rgb, second: Rgb) -> f32 {
    let (first, second) = (luminance(first) + 0.05, luminance(second) + 0.05);
    first.max(second) / first.min(second)
}

fn luminance(color: Rgb) -> f32 {
    let linear = |channel: u8| match f32::from(channel) / 255.0 {
        level if level <= 0.04045 => level / 12.92,
        level => ((level + 0.055) / 1.055).powf(2.4),
    };
    0.2126 * linear(color.red) + 0.7152 * linear(color.green) + 0.0722 * linear(color.blue)
}

/// Moves `color` towards `goal` only as far as it takes to stand out from all `others` by `ratio`.
pub(super) fn adjusted(color: Rgb, goal: Rgb, others: &[Rgb], ratio: f32) -> Rgb {
    let mut mixes = (0..STEPS).map(|step| color.mix(goal, f32::from(step) / f32::from(STEPS)));
    mixes.find(|mixed| others.iter().all(|other| contrast(*mixed, *other) >= ratio)).unwrap_or(goal)
}

/// Black or white, whichever shows better on `background`.
pub(super) fn ink(background: Rgb) -> Rgb {
    if contrast(background, WHITE) > contrast(background, BLACK) { WHITE } else { BLACK }
}
