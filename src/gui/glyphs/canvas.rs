//! The coverage of one or two cells, and the few ways to draw on it.

use std::ops::Range;

use super::{Bitmap, Metrics};

pub(super) struct Canvas {
    pub width: i32,
    pub height: i32,
    pub metrics: Metrics,
    coverage: Vec<u8>,
}

impl Canvas {
    pub fn new(metrics: &Metrics, columns: u16) -> Self {
        let (width, height) = (metrics.cell.width * i32::from(columns), metrics.cell.height);
        Self { width, height, metrics: *metrics, coverage: vec![0; (width * height) as usize] }
    }

    /// Sets whole pixels. What lies outside the canvas is left out.
    pub fn set(&mut self, columns: Range<i32>, rows: Range<i32>, coverage: u8) {
        for y in rows.start.max(0)..rows.end.min(self.height) {
            for x in columns.start.max(0)..columns.end.min(self.width) {
                self.coverage[(y * self.width + x) as usize] = coverage;
            }
        }
    }

    pub fn fill(&mut self, columns: Range<i32>, rows: Range<i32>) {
        self.set(columns, rows, u8::MAX);
    }

    /// The outline of a rectangle, a light line thick.
    pub fn frame(&mut self, columns: Range<i32>, rows: Range<i32>) {
        let stroke = self.metrics.stroke;
        self.fill(columns.clone(), rows.clone());
        self.set(columns.start + stroke..columns.end - stroke, rows.start + stroke..rows.end - stroke, 0);
    }

    /// Adds a smooth shape, given as the distance in pixels from a point to its edge, negative inside.
    pub fn paint(&mut self, distance: impl Fn(f32, f32) -> f32) {
        for (index, pixel) in self.coverage.iter_mut().enumerate() {
            let (x, y) = (index as i32 % self.width, index as i32 / self.width);
            let coverage = (0.5 - distance(x as f32 + 0.5, y as f32 + 0.5)).clamp(0.0, 1.0);
            *pixel = (*pixel).max((coverage * 255.0).round() as u8);
        }
    }

    /// Paints the line, a light line thick, along which `distance` is zero.
    pub fn trace(&mut self, distance: impl Fn(f32, f32) -> f32) {
        let half = self.metrics.stroke as f32 / 2.0;
        self.paint(|x, y| distance(x, y).abs() - half);
    }

    pub fn into_bitmap(self) -> Bitmap {
        Bitmap { pixels: self.coverage.into_iter().map(|alpha| [0, 0, 0, alpha]).collect(), colored: false }
    }
}

/// The pixels that a line of this thickness takes in the middle of `length`.
pub(super) fn band(length: i32, thickness: i32) -> Range<i32> {
    let start = (length - thickness).div_euclid(2);
    start..start + thickness
}

/// The pixels of some of `count` equal parts of `length`. Neighbours meet exactly, and none is empty.
pub(super) fn parts(length: i32, parts: Range<i32>, count: i32) -> Range<i32> {
    let edge = |part: i32| (length * part + count / 2) / count;
    let start = edge(parts.start).min(length - 1);
    start..edge(parts.end).max(start + 1)
}

/// The distance from a point to the endless line through two others, positive to the left as seen on the screen.
pub(super) fn beside(from: (f32, f32), to: (f32, f32), x: f32, y: f32) -> f32 {
    let (across, down) = (to.0 - from.0, to.1 - from.1);
    ((x - from.0) * down - (y - from.1) * across) / across.hypot(down)
}
