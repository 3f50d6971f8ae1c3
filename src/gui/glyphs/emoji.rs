//! Decides which graphemes are pictures in colour, and fits those pictures to their cells.

use swash::scale::image::Content;
use swash::scale::{Render, ScaleContext, Source, StrikeWith};
use swash::text::Codepoint;
use unicode_width::UnicodeWidthChar;

use super::fonts::Face;
use super::{Bitmap, Metrics, Shaped};

pub(super) const TEXT_SELECTOR: char = '\u{fe0e}';
/// Layered outlines are drawn this large and then shrunk, like the bitmaps of other emoji fonts.
const OUTLINE_PIXELS_PER_EM: f32 = 128.0;

/// Emoji presentation, as in Unicode's UTS #51. The pictographs that have it by default are the wide ones.
pub(super) fn wants_color(text: &str) -> bool {
    let Some(base) = text.chars().next() else { return false };
    // The emoji selector, the keycap, the halves of a flag and the skin tones.
    let forces_color = |character| matches!(character, '\u{fe0f}' | '\u{20e3}' | '\u{1f1e6}'..='\u{1f1ff}' | '\u{1f3fb}'..='\u{1f3ff}');
    !text.contains(TEXT_SELECTOR)
        && (text.contains(forces_color) || base.is_extended_pictographic() && base.width() == Some(2))
}

/// `None` when the glyph has no colour. A sequence that the font cannot join shows as its first part.
pub(super) fn draw(
    context: &mut ScaleContext,
    face: &Face,
    shaped: &Shaped,
    metrics: &Metrics,
    columns: u16,
) -> Option<Bitmap> {
    let (font, id) = (face.font.as_swash(), shaped.glyphs.first()?.id);
    // Size zero leaves a bitmap as it is stored. Swash's own resizing would blend colours without their alpha.
    let sources =
        [(Source::ColorBitmap(StrikeWith::LargestSize), 0.0), (Source::ColorOutline(0), OUTLINE_PIXELS_PER_EM)];
    let (image, least_side) = sources.into_iter().find_map(|(source, size)| {
        let image = Render::new(&[source]).render(&mut context.builder(font).size(size).build(), id)?;
        (image.content == Content::Color && !image.data.is_empty()).then_some((image, size))
    })?;
    let is_premultiplied = matches!(image.source, Source::ColorOutline(_));
    let (source_width, source_height) = (image.placement.width as i32, image.placement.height as i32);
    let (width, height) = (metrics.cell.width * i32::from(columns), metrics.cell.height);
    let step = ((source_width as f32).max(least_side) / width as f32)
        .max((source_height as f32).max(least_side) / height as f32);

    // The source pixels under one target pixel along an axis, each with its share.
    let shares = |target: i32, target_length: i32, source_length: i32| {
        let start = (target as f32 - target_length as f32 / 2.0) * step + source_length as f32 / 2.0;
        let end = start + step;
        ((start as i32).max(0)..(end.ceil() as i32).min(source_length))
            .map(move |source| (source, (end.min(source as f32 + 1.0) - start.max(source as f32)) / step))
    };
    let source = image.data.as_chunks::<4>().0;
    let mut pixels = Vec::with_capacity((width * height) as usize);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let mut sum = [0.0; 4];
        for (row, row_share) in shares(y, height, source_height) {
            for (column, column_share) in shares(x, width, source_width) {
                let [red, green, blue, alpha] = source.get((row * source_width + column) as usize)?.map(f32::from);
                let opacity = if is_premultiplied { 1.0 } else { alpha / 255.0 };
                for (total, value) in sum.iter_mut().zip([red * opacity, green * opacity, blue * opacity, alpha]) {
                    *total += value * row_share * column_share;
                }
            }
        }
        pixels.push(sum.map(|total| total.round() as u8));
    }
    Some(Bitmap { pixels, colored: true })
}

/// For a symbol that was asked for as text and that only a colour font has. Brightness keeps its inner lines.
pub(super) fn without_color(bitmap: Bitmap) -> Bitmap {
    if !bitmap.colored {
        return bitmap;
    }
    let coverage = |[red, green, blue, alpha]: [u8; 4]| [0, 0, 0, alpha / 3 + red.max(green).max(blue) / 3 * 2];
    Bitmap { pixels: bitmap.pixels.into_iter().map(coverage).collect(), colored: false }
}
