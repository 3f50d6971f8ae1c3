//! Draws a font's outlines, moved or squeezed so that no ink falls outside the cells.

use swash::scale::ScaleContext;
use swash::zeno::{Angle, Bounds, Command, Mask, PathData, Point, Transform};
use unicode_width::UnicodeWidthStr;

use super::fonts::Face;
use super::{Bitmap, Glyph, Metrics, Shaped};

/// The slope of most oblique faces.
const SLANT_DEGREES: f32 = 11.0;
/// Added to each side of a stem, this makes a regular face about as heavy as a bold one.
const EMBOLDEN_EMS: f32 = 0.022;

/// `None` when the font has no outline for the grapheme.
pub(super) fn draw(
    context: &mut ScaleContext,
    face: &Face,
    shaped: &Shaped,
    metrics: &Metrics,
    glyph: &Glyph<'_>,
) -> Option<Bitmap> {
    let size = metrics.pixels_per_em;
    let (width, height) = (metrics.cell.width * i32::from(glyph.columns), metrics.cell.height);
    let is_letter = glyph.text.starts_with(|base: char| base.is_alphanumeric() || base.is_ascii());
    // Hinting is vertical only: it sharpens letters but turns circles into eggs.
    let builder = context.builder(face.font.as_swash()).size(size).hint(is_letter);
    let mut scaler = builder.variations([("wght", f32::from(face.weight.0))]).build();

    // A narrow symbol that was given a second column stays over its own.
    let own_columns = glyph.text.width().clamp(1, usize::from(glyph.columns).max(1));
    let left = ((own_columns as f32 * metrics.cell.width as f32 - shaped.advance * size) / 2.0).round();
    let baseline = metrics.baseline as f32;
    let mut path = Vec::new();
    let mut points = Vec::new();
    for placed in &shaped.glyphs {
        let Some(mut outline) = scaler.scale_outline(placed.id) else { continue };
        if face.embolden {
            outline.embolden(size * EMBOLDEN_EMS, 0.0);
        }
        outline.transform(&Transform::translation(placed.x * size, (placed.y * size).round()));
        if face.slant {
            let slant = Angle::from_degrees(SLANT_DEGREES);
            // Leaning about the middle of a capital keeps the glyph in the middle of its cell.
            let back = -slant.to_radians().tan() * size * 0.35;
            outline.transform(&Transform::skew(slant, Angle::ZERO).then_translate(back, 0.0));
        }
        outline.transform(&Transform::scale(1.0, -1.0).then_translate(left, baseline));
        points.extend_from_slice(outline.points());
        path.extend(outline.path().commands());
    }
    if points.is_empty() {
        return None;
    }

    let ink = Bounds::from_points(&points);
    let room = Point::new(width as f32, height as f32);
    let across = (room.x / ink.width()).min(1.0);
    // Letters are squeezed toward the baseline, so that they still stand in line. Symbols keep their shape.
    let stands_in_line = is_letter && (face.is_primary || across > 0.7);
    let scale = if stands_in_line { across } else { across.min(room.y / ink.height()) };
    let fit_x = fit(ink.min.x, ink.max.x, scale, room.x);
    let fit_y = fit(ink.min.y, ink.max.y, scale, room.y);
    let above = baseline / (baseline - ink.min.y).max(baseline);
    let below = (room.y - baseline) / (ink.max.y - baseline).max(room.y - baseline).max(1.0);
    let place = |point: Point| {
        let y = match point.y - baseline {
            _ if !stands_in_line => fit_y(point.y),
            drop if drop < 0.0 => baseline + drop * above,
            drop => baseline + drop * below,
        };
        Point::new(fit_x(point.x), y)
    };
    for command in &mut path {
        *command = match *command {
            Command::MoveTo(to) => Command::MoveTo(place(to)),
            Command::LineTo(to) => Command::LineTo(place(to)),
            Command::QuadTo(control, to) => Command::QuadTo(place(control), place(to)),
            Command::CurveTo(first, second, to) => Command::CurveTo(place(first), place(second), place(to)),
            Command::Close => Command::Close,
        };
    }

    let (coverage, _) = Mask::new(&path).size(width as u32, height as u32).render();
    Some(Bitmap { pixels: coverage.into_iter().map(|alpha| [0, 0, 0, alpha]).collect(), colored: false })
}

/// Scales `start..end` about its middle, then moves it no further than it must to lie in `0..room`.
fn fit(start: f32, end: f32, scale: f32, room: f32) -> impl Fn(f32) -> f32 {
    let (middle, half) = ((start + end) / 2.0, (end - start) / 2.0 * scale);
    let moved = middle.min(room - half).max(half);
    move |value| moved + (value - middle) * scale
}
