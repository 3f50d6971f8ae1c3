//! Where the timeline stands. It is held by a letter, so nothing moves when old ones go or new ones come, and only
//! the letters near the view are ever measured.

use crate::base::MessageId;
use crate::base::geometry::Rect;
use crate::gui::widgets::scrollbar::Extent;

/// A letter's place among those shown, and a row of it.
pub type Place = (usize, usize);

#[derive(Default)]
pub struct Scroll {
    /// The letter and the row at the top. With none, it follows the end.
    top: Option<(MessageId, usize)>,
    /// These three take effect when it is next painted.
    rows: isize,
    dragged: Option<i32>,
    pub reveal: Option<MessageId>,
    /// As last painted.
    pub visible: usize,
    pub last: Option<MessageId>,
}

impl Scroll {
    pub fn follows(&self) -> bool {
        self.top.is_none()
    }

    pub fn follow(&mut self) {
        (self.top, self.rows, self.reveal) = (None, 0, None);
    }

    pub fn by(&mut self, rows: isize) {
        self.rows = self.rows.saturating_add(rows);
    }

    pub fn by_pages(&mut self, pages: isize) {
        self.by(pages * self.visible.saturating_sub(1).max(1) as isize);
    }

    pub fn rewind(&mut self) {
        (self.top, self.rows) = (Some((MessageId(0), 0)), 0);
    }

    pub fn drag_to(&mut self, y: i32) {
        self.dragged = Some(y);
    }

    /// Gives the place at the top, and the scrollbar's extent, in letters.
    pub fn settle(
        &mut self,
        shown: &[MessageId],
        track: Rect,
        height: &mut impl FnMut(usize) -> usize,
    ) -> (Place, Extent) {
        let count = shown.len();
        let end = back((count, 0), self.visible, height);
        let mut top = self.top.map_or(end, |(id, row)| match shown.binary_search(&id) {
            Ok(place) => (place, row.min(height(place) - 1)),
            Err(place) => (place, 0),
        });
        let rows = std::mem::take(&mut self.rows);
        top = back(top.min(end), rows.min(0).unsigned_abs(), height);
        top.1 += rows.max(0).unsigned_abs();
        while top < end && top.1 >= height(top.0) {
            top = (top.0 + 1, top.1 - height(top.0));
        }
        let range = end.0 + usize::from(end.1 > 0);
        let mut extent = Extent { total: (range + count - end.0) as u64, visible: (count - end.0) as u64, offset: 0 };
        let dragged = self.dragged.take().map(|y| (extent.offset_at(track, y) as usize, 0));
        top = dragged.unwrap_or(top);
        let revealed = self.reveal.take().and_then(|id| shown.binary_search(&id).ok());
        if let Some(place) = revealed {
            top = top.max(back((place + 1, 0), self.visible, height)).min((place, 0));
        }
        let follows = revealed.is_none() && top >= end && (self.follows() || rows > 0 || dragged.is_some());
        top = top.min(end);
        self.top = shown.get(top.0).filter(|_| !follows).map(|id| (*id, top.1));
        extent.offset = if top == end { range } else { top.0 } as u64;
        (top, extent)
    }
}

fn back((mut place, mut row): Place, rows: usize, height: &mut impl FnMut(usize) -> usize) -> Place {
    while row < rows && place > 0 {
        place -= 1;
        row += height(place);
    }
    (place, row.saturating_sub(rows))
}
