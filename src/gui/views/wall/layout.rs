//! How many tiles a wall has across and down, and how large their text is.

use std::time::Duration;

use crate::base::geometry::{Direction, Rect, Size};
use crate::gui::views::tile::RADIUS;
use crate::gui::widgets::painter::scaled;
use crate::model::screen::GridSize;

/// The sizes of a tile's text, as shares of the terminal font's. The first is that font itself.
pub const FONT_SHARES: [f32; 4] = [1.0, 0.86, 0.75, 0.62];
/// For each but the last, the columns and rows that a tile must hold to be given it.
const FONT_NEEDS: [(i32, i32); 3] = [(76, 14), (56, 10), (30, 6)];
/// The cell of each of those sizes.
pub type Cells = [Size; FONT_SHARES.len()];

/// The smallest that tiles may get before the wall scrolls, in logical pixels. A person steps through these.
pub const SMALLEST_TILES: [(f32, f32); 5] =
    [(112.0, 54.0), (168.0, 90.0), (260.0, 140.0), (420.0, 230.0), (680.0, 380.0)];
/// Width by height.
const BEST_SHAPE: f32 = 1.75;
/// A lower tile has a slim title bar.
const ROOMY_HEIGHT: f32 = 124.0;
/// Of all tiles together in a second: 12 for each of 64, and 3 for each of 256. Nobody reads more from a wall.
const UPDATES_A_SECOND: u32 = 768;
/// Up to this many tiles follow their programs frame by frame.
const UNPACED: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layout {
    pub area: Rect,
    pub columns: usize,
    /// Those on view.
    pub rows: usize,
    pub slim: bool,
    /// An index into `FONT_SHARES`.
    pub font: usize,
    pub cell: Size,
    pub grid: GridSize,
    pub title_height: i32,
    /// In logical pixels.
    pub radius: f32,
    gap: i32,
    padding: Size,
}

impl Layout {
    /// `smallest` is an index into `SMALLEST_TILES`.
    pub fn new(area: Rect, count: usize, smallest: usize, scale: f32, cells: &Cells) -> Self {
        let pixels = |logical| scaled(logical, scale);
        let (least_width, least_height) = SMALLEST_TILES[smallest];
        let most = |length: i32, least: f32| ((length + pixels(4.0)) / pixels(least + 4.0).max(1)).max(1) as usize;
        let (most_columns, most_rows) = (most(area.width, least_width), most(area.height, least_height));
        let fitting = (1..=most_columns).map(|columns| (columns, count.max(1).div_ceil(columns)));
        let merit = |&(columns, rows): &(usize, usize)| {
            (area.width as f32 / columns as f32 / BEST_SHAPE).min(area.height as f32 / rows as f32) as i32
        };
        // Of equals, the one with the widest tiles.
        let best = fitting.filter(|(_, rows)| *rows <= most_rows).rev().max_by_key(merit);
        let (columns, rows) = best.unwrap_or((most_columns, most_rows));

        let slim = area.height / (rows as i32) < pixels(ROOMY_HEIGHT);
        let (gap, title_height, radius, below) = if slim { (4.0, 19.0, 5.0, 1.0) } else { (6.0, 25.0, RADIUS, 3.0) };
        // No narrower than the corners, so that redrawing a border never touches a cell.
        let padding = Size { width: (radius * scale).ceil() as i32, height: pixels(below) };
        let (gap, title_height) = (pixels(gap), pixels(title_height));
        let mut layout = Self { area, columns, rows, slim, title_height, radius, gap, padding, ..Self::default() };

        let room = layout.room(layout.frame(0));
        let holds = |cell: Size| (room.width / cell.width.max(1), room.height / cell.height.max(1));
        let suits = |(cell, (columns, rows)): (&Size, (i32, i32))| holds(*cell).0 >= columns && holds(*cell).1 >= rows;
        layout.font = cells.iter().zip(FONT_NEEDS).position(suits).unwrap_or(FONT_NEEDS.len());
        layout.cell = cells[layout.font];
        layout.grid = GridSize::clamped(holds(layout.cell).0, holds(layout.cell).1);
        layout
    }

    /// How many tiles are on view at most.
    pub fn places(&self) -> usize {
        self.columns * self.rows
    }

    /// The first place's is the smallest.
    pub fn frame(&self, place: usize) -> Rect {
        let span = |index: usize, count: usize, length: i32| {
            let edge = |index: usize| (length + self.gap) * index as i32 / count.max(1) as i32;
            (edge(index), edge(index + 1) - edge(index) - self.gap)
        };
        let (x, width) = span(place % self.columns.max(1), self.columns, self.area.width);
        let (y, height) = span(place / self.columns.max(1), self.rows, self.area.height);
        Rect::new(self.area.x + x, self.area.y + y, width, height)
    }

    /// For the cells.
    pub fn room(&self, mut frame: Rect) -> Rect {
        frame.cut(Direction::Up, self.title_height);
        frame.inset(self.padding.width, self.padding.height)
    }

    /// The least time between two updates of a tile.
    pub fn pause(&self) -> Duration {
        let paced = if self.places() > UNPACED { self.places() as u32 } else { 0 };
        Duration::from_secs(1) * paced / UPDATES_A_SECOND
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CELLS: Cells = [
        Size { width: 8, height: 18 },
        Size { width: 7, height: 16 },
        Size { width: 6, height: 14 },
        Size { width: 5, height: 11 },
    ];

    #[test]
    fn tiles_and_their_text_shrink_until_the_wall_scrolls() {
        let shape = |count, smallest| {
            let layout = Layout::new(Rect::new(6, 72, 1908, 981), count, smallest, 1.0, &CELLS);
            (layout.columns, layout.rows, layout.font)
        };
        let shapes = [1, 2, 4, 16, 36, 64, 256].map(|count| shape(count, 1));
        assert_eq!(shapes, [(1, 1, 0), (2, 1, 0), (2, 2, 0), (4, 4, 1), (6, 6, 2), (8, 8, 2), (11, 10, 3)]);
        assert_eq!(shape(256, 0), (16, 16, 3));
    }

    #[test]
    fn tiles_stay_apart_and_hold_their_cells() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (area, scale) = (Rect::new(6, 70, random.i32(300..3000), random.i32(200..1600)), random.f32() + 1.0);
            let layout = Layout::new(area, random.usize(..400), random.usize(..SMALLEST_TILES.len()), scale, &CELLS);
            for place in 0..layout.places() {
                let (frame, Layout { grid, cell, .. }) = (layout.frame(place), layout);
                assert_eq!(frame.intersection(area), frame, "{layout:?}");
                assert!(![1, layout.columns].iter().any(|step| frame.intersects(layout.frame(place + step))));
                let room = layout.room(frame);
                assert!(i32::from(grid.columns) * cell.width <= room.width, "{layout:?}");
                assert!(i32::from(grid.rows) * cell.height <= room.height, "{layout:?}");
            }
        }
    }
}
