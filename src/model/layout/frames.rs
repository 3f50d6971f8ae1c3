//! From a split tree to whole-pixel frames, and which frame lies beside which.

use super::{Divider, DividerId, Node, Tile};
use crate::base::PaneId;
use crate::base::geometry::{Axis, Direction, Rect};

/// Where a rectangle starts and ends along an axis.
pub(super) fn reach(frame: Rect, axis: Axis) -> (i32, i32) {
    match axis {
        Axis::Horizontal => (frame.x, frame.right()),
        Axis::Vertical => (frame.y, frame.bottom()),
    }
}

pub(super) fn extent(frame: Rect, axis: Axis) -> i32 {
    let (start, end) = reach(frame, axis);
    end - start
}

pub(super) fn across(axis: Axis) -> Axis {
    match axis {
        Axis::Horizontal => Axis::Vertical,
        Axis::Vertical => Axis::Horizontal,
    }
}

/// How many pixels two rectangles have in common along an axis; negative where they are apart.
pub(super) fn overlap(first: Rect, second: Rect, axis: Axis) -> i32 {
    let (first, second) = (reach(first, axis), reach(second, axis));
    first.1.min(second.1) - first.0.max(second.0)
}

/// The pixels from one rectangle to another that lies in the given direction; negative where it does not.
pub(super) fn distance(from: Rect, to: Rect, direction: Direction) -> i32 {
    let (from, to) = (reach(from, direction.axis()), reach(to, direction.axis()));
    if direction.is_forward() { to.0 - from.1 } else { from.0 - to.1 }
}

fn slice(frame: Rect, axis: Axis, start: i32, end: i32) -> Rect {
    match axis {
        Axis::Horizontal => Rect::new(start, frame.y, end - start, frame.height),
        Axis::Vertical => Rect::new(frame.x, start, frame.width, end - start),
    }
}

/// The frames of a split's children. Edges are rounded, not sizes, so that no pixel is left over.
pub(super) fn divide(frame: Rect, axis: Axis, children: &[(f32, Node)], gap: i32) -> Vec<Rect> {
    let gaps = children.len().saturating_sub(1) as i32;
    let gap = gap.min(extent(frame, axis) / gaps.max(1));
    let room = f64::from(extent(frame, axis) - gap * gaps);
    let total: f64 = children.iter().map(|(share, _)| f64::from(*share)).sum();
    // The shares' own error would otherwise decide an exact half, and the rows of a grid would not line up.
    let edge = |shares: f64| (room * shares / total + 0.01).round() as i32;
    let (mut origin, mut before) = (reach(frame, axis).0, 0.0);
    let frames = children.iter().map(|(share, _)| {
        let through = before + f64::from(*share);
        let child = slice(frame, axis, origin + edge(before), origin + edge(through));
        (origin, before) = (origin + gap, through);
        child
    });
    frames.collect()
}

#[derive(Default)]
pub(super) struct Frames {
    pub tiles: Vec<Tile>,
    /// A split's own dividers come before those inside its children.
    pub dividers: Vec<Divider>,
}

impl Frames {
    pub fn new(root: &Node, room: Rect, gap: i32) -> Self {
        let mut frames = Self::default();
        frames.add(root, room, gap);
        frames
    }

    fn add(&mut self, node: &Node, frame: Rect, gap: i32) {
        let (axis, children) = match node {
            Node::Pane(pane) => return self.tiles.push(Tile { pane: *pane, frame }),
            Node::Split { axis, children } => (*axis, children),
        };
        let frames = divide(frame, axis, children, gap);
        for pair in frames.windows(2) {
            let gap = slice(frame, axis, reach(pair[0], axis).1, reach(pair[1], axis).0);
            self.dividers.push(Divider { id: DividerId(self.dividers.len() as u32), axis, gap });
        }
        for ((_, child), frame) in children.iter().zip(frames) {
            self.add(child, frame, gap);
        }
    }

    pub fn of(&self, pane: PaneId) -> Option<Rect> {
        self.tiles.iter().find(|tile| tile.pane == pane).map(|tile| tile.frame)
    }

    /// The next tile that way. Of several, the one used last wins, so that going there and back ends where it began.
    pub fn neighbour(&self, pane: PaneId, direction: Direction, recent: &[PaneId]) -> Option<PaneId> {
        let from = self.of(pane)?;
        let shared = |tile: &Tile| overlap(from, tile.frame, across(direction.axis()));
        let ahead = |tile: &Tile| distance(from, tile.frame, direction);
        let candidates = self.tiles.iter().filter(|tile| tile.pane != pane && ahead(tile) >= 0 && shared(tile) > 0);
        let best = candidates.min_by_key(|tile| {
            let last_use = recent.iter().rposition(|used| *used == tile.pane);
            (ahead(tile), std::cmp::Reverse(last_use), -shared(tile))
        });
        best.map(|tile| tile.pane)
    }
}
