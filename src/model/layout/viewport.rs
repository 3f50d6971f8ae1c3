//! A window's measures, and the sizes that follow from them.

use serde::{Deserialize, Serialize};

use crate::base::geometry::{Axis, Direction, Rect, Size};
use crate::model::screen::GridSize;

/// No command shrinks a tile below this: enough to see which program it is.
const SMALLEST_TILE: GridSize = GridSize { columns: 8, rows: 2 };
/// Wider than any display, and small enough that sums of measures cannot overflow.
const LARGEST_MEASURE: i32 = 1 << 16;

/// A window's measures in pixels: enough for the daemon to start a program at its final size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewport {
    /// The room for tiles with the sidebar folded.
    pub area: Rect,
    pub sidebar_width: i32,
    pub gap: i32,
    pub title_height: i32,
    /// Between a tile's edge and its cells.
    pub padding: Size,
    pub cell: Size,
}

impl Viewport {
    /// The room for cells in a tile.
    pub fn content(&self, mut frame: Rect) -> Rect {
        frame.cut(Direction::Up, self.title_height);
        frame.inset(self.padding.width, self.padding.height)
    }

    pub fn grid_size(&self, frame: Rect) -> GridSize {
        let content = self.content(frame);
        GridSize::clamped(content.width / self.cell.width.max(1), content.height / self.cell.height.max(1))
    }

    /// The room for tiles.
    pub(super) fn room(&self, sidebar: bool) -> Rect {
        let mut area = self.area;
        if sidebar {
            area.cut(Direction::Left, self.sidebar_width);
        }
        area
    }

    pub(super) fn smallest_tile(&self, axis: Axis) -> i32 {
        match axis {
            Axis::Horizontal => i32::from(SMALLEST_TILE.columns) * self.cell.width + 2 * self.padding.width,
            Axis::Vertical => {
                i32::from(SMALLEST_TILE.rows) * self.cell.height + 2 * self.padding.height + self.title_height
            }
        }
    }

    /// Measures come from another process, so they are made safe to compute with.
    pub(super) fn bounded(&self) -> Self {
        let bound = |measure: i32| measure.clamp(0, LARGEST_MEASURE);
        let Self { area, padding, cell, .. } = *self;
        Self {
            area: Rect::new(bound(area.x), bound(area.y), bound(area.width), bound(area.height)),
            sidebar_width: bound(self.sidebar_width),
            gap: bound(self.gap),
            title_height: bound(self.title_height),
            padding: Size { width: bound(padding.width), height: bound(padding.height) },
            cell: Size { width: bound(cell.width).max(1), height: bound(cell.height).max(1) },
        }
    }
}

/// For a desk that no window has shown yet: a lone tile has 120 columns and 40 rows.
impl Default for Viewport {
    fn default() -> Self {
        let (cell, padding, title_height) = (Size { width: 8, height: 18 }, Size { width: 8, height: 4 }, 28);
        let (width, height) = (120 * cell.width + 2 * padding.width, 40 * cell.height + 2 * padding.height);
        Self {
            area: Rect::new(0, 0, width, height + title_height),
            sidebar_width: 0,
            gap: 6,
            title_height,
            padding,
            cell,
        }
    }
}
