//! Moves dividers.

use super::frames::{across, distance, divide, extent, overlap, reach};
use super::placing::Room;
use super::{Divider, DividerId, Node};
use crate::base::PaneId;
use crate::base::geometry::{Axis, Direction, Rect};

/// Cells that one key press moves a divider. A cell is about twice as high as wide, so both look alike.
const STEP_COLUMNS: i32 = 4;
const STEP_ROWS: i32 = 2;

impl Room {
    /// Moves the divider after the pane, or the one before it where the pane is last.
    pub fn resize(&self, root: &mut Node, pane: PaneId, direction: Direction) {
        let frames = self.frames(root);
        let Some(frame) = frames.of(pane) else { return };
        let axis = direction.axis();
        let (sides, step) = match axis {
            Axis::Horizontal => ([Direction::Right, Direction::Left], STEP_COLUMNS * self.viewport.cell.width),
            Axis::Vertical => ([Direction::Down, Direction::Up], STEP_ROWS * self.viewport.cell.height),
        };
        let touches = |divider: &Divider, side| {
            divider.axis == axis
                && distance(frame, divider.gap, side) == 0
                && overlap(frame, divider.gap, across(axis)) > 0
        };
        if let Some(divider) = sides.iter().find_map(|side| frames.dividers.iter().find(|each| touches(each, *side))) {
            self.shift(
                root,
                self.area,
                &mut (divider.id.0 as usize),
                if direction.is_forward() { step } else { -step },
            );
        }
    }

    pub fn drag(&self, root: &mut Node, divider: DividerId, position: i32) {
        let mut index = divider.0 as usize;
        if let Some(divider) = self.frames(root).dividers.get(index) {
            let (start, end) = reach(divider.gap, divider.axis);
            self.shift(root, self.area, &mut index, position.saturating_sub(start.midpoint(end)));
        }
    }

    /// Counts `skip` down through the dividers in the order of `Frames`, and says whether it reached the one to move.
    fn shift(&self, node: &mut Node, frame: Rect, skip: &mut usize, pixels: i32) -> bool {
        let Node::Split { axis, children } = node else { return false };
        let (axis, index) = (*axis, *skip);
        let frames = divide(frame, axis, children, self.viewport.gap);
        if index + 1 >= children.len() {
            *skip -= children.len() - 1;
            return children.iter_mut().zip(frames).any(|((_, child), frame)| self.shift(child, frame, skip, pixels));
        }
        let spare = |at: usize| (extent(frames[at], axis) - self.least_extent(&children[at].1, axis)).max(0);
        let pixels = pixels.clamp(-spare(index), spare(index + 1));
        if pixels != 0 {
            let room: i32 = frames.iter().map(|frame| extent(*frame, axis)).sum();
            let moved = pixels as f32 / room as f32;
            children[index].0 += moved;
            children[index + 1].0 -= moved;
        }
        true
    }

    /// The extent at which the narrowest tile inside reaches the smallest size, with the shares as they are.
    fn least_extent(&self, node: &Node, along: Axis) -> i32 {
        let Node::Split { axis, children } = node else { return self.viewport.smallest_tile(along) };
        let needs = children.iter().map(|(share, child)| {
            let least = self.least_extent(child, along);
            // The added pixel covers the rounding of edges.
            if *axis == along { ((least as f32 + 1.0) / share) as i32 } else { least }
        });
        let gaps = if *axis == along { children.len() as i32 - 1 } else { 0 };
        needs.max().unwrap_or(0).saturating_add(gaps.saturating_mul(self.viewport.gap))
    }
}
