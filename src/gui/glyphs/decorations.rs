//! Underlines, the strike and the cursors that are not a filled cell.

use std::f32::consts::TAU;

use super::Metrics;
use super::canvas::{Canvas, parts};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Decoration {
    Underline,
    DoubleUnderline,
    CurlyUnderline,
    DottedUnderline,
    DashedUnderline,
    Strikeout,
    BeamCursor,
    UnderlineCursor,
    HollowCursor,
}

/// Each pattern repeats a whole number of times in a cell.
pub(super) fn draw(kind: Decoration, metrics: &Metrics) -> Canvas {
    let mut canvas = Canvas::new(metrics, 1);
    let (width, height, stroke) = (canvas.width, canvas.height, metrics.stroke);
    let line = |top: i32| top..top + stroke;
    // Where a pattern three strokes high starts, so that it stays in the cell.
    let tall = metrics.underline.min(height - 3 * stroke);
    match kind {
        Decoration::Underline => canvas.fill(0..width, line(metrics.underline)),
        Decoration::DoubleUnderline => {
            canvas.fill(0..width, line(tall));
            canvas.fill(0..width, line(tall + 2 * stroke));
        }
        Decoration::CurlyUnderline => {
            let (amplitude, frequency) = (stroke as f32, TAU / width as f32);
            canvas.trace(|x, y| {
                let (sine, cosine) = (x * frequency).sin_cos();
                (y - tall as f32 - amplitude * (1.5 + cosine)) / (amplitude * frequency * sine).hypot(1.0)
            });
        }
        Decoration::DottedUnderline => {
            let count = (width / (2 * stroke)).max(1);
            for dot in 0..count {
                canvas.fill(line(parts(width, dot..dot + 1, count).start), line(metrics.underline));
            }
        }
        Decoration::DashedUnderline => canvas.fill(parts(width, 1..6, 8), line(metrics.underline)),
        Decoration::Strikeout => canvas.fill(0..width, line(metrics.strikeout)),
        Decoration::BeamCursor => canvas.fill(0..stroke + 1, 0..height),
        Decoration::UnderlineCursor => canvas.fill(0..width, height - stroke - 1..height),
        Decoration::HollowCursor => canvas.frame(0..width, 0..height),
    }
    canvas
}
