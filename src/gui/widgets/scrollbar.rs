//! A thin scrollbar, and the sums that turn a pointer position back into a scroll position.

use super::painter::Painter;
use crate::base::geometry::Rect;

/// In any one unit: pixels or lines.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub total: u64,
    pub visible: u64,
    pub offset: u64,
}

impl Extent {
    fn range(self) -> u64 {
        self.total.saturating_sub(self.visible)
    }

    fn thumb(self, track: Rect) -> Rect {
        let share = (track.height as u64 * self.visible / self.total.max(1)) as i32;
        let height = share.max(track.width * 3).min(track.height);
        let travelled = (track.height - height) as u64 * self.offset.min(self.range()) / self.range().max(1);
        Rect { y: track.y + travelled as i32, height, ..track }
    }

    /// The offset that puts the thumb's middle at `y`.
    pub fn offset_at(self, track: Rect, y: i32) -> u64 {
        let height = self.thumb(track).height;
        let travel = (track.height - height).max(1);
        (y - track.y - height / 2).clamp(0, travel) as u64 * self.range() / travel as u64
    }
}

pub fn paint(painter: &mut Painter<'_>, track: Rect, extent: Extent, active: bool) {
    if extent.range() > 0 {
        let color = painter.theme.border.mix(painter.theme.dim, if active { 0.9 } else { 0.45 });
        painter.fill(painter.inset(extent.thumb(track), 2.0, 0.0), 2.0, color);
    }
}
