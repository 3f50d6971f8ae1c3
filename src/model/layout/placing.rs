//! Finds room for a pane in a tree, without making a tile too small to use.

use super::frames::{Frames, extent};
use super::tree::Donor;
use super::{Node, Preset, Viewport, presets};
use crate::base::PaneId;
use crate::base::geometry::{Axis, Direction, Rect};

/// Halving an 8K display by turns reaches the smallest tile in 13 steps. The limit keeps recursion shallow.
pub(super) const DEEPEST: usize = 16;

/// The pixels that a tab's tiles share.
pub(super) struct Room {
    pub area: Rect,
    pub viewport: Viewport,
}

impl Room {
    pub fn new(viewport: &Viewport, sidebar: bool) -> Self {
        let viewport = viewport.bounded();
        Self { area: viewport.room(sidebar), viewport }
    }

    pub fn frames(&self, root: &Node) -> Frames {
        Frames::new(root, self.area, self.viewport.gap)
    }

    /// How many of the smallest tiles fit along an axis; at least one.
    pub fn capacity(&self, axis: Axis) -> usize {
        let gap = self.viewport.gap;
        ((extent(self.area, axis) + gap) / (self.viewport.smallest_tile(axis) + gap)).max(1) as usize
    }

    pub fn beside(&self, root: &Node, pane: PaneId, target: PaneId, side: Direction) -> Option<Node> {
        self.fitted(root.clone().with_pane_beside(pane, target, side, Donor::EqualSiblings))
    }

    pub fn along_edge(&self, root: &Node, pane: PaneId, side: Direction) -> Option<Node> {
        let share = 1.0 / (root.span(side.axis()) + 1) as f32;
        self.fitted(root.clone().joined(Node::Pane(pane), side, share))
    }

    /// Halves the largest tile. A tab too full for that becomes a grid, since a pane must go somewhere.
    pub fn anywhere(&self, root: &Node, pane: PaneId) -> Node {
        let tiles = self.frames(root).tiles;
        let largest = tiles.iter().min_by_key(|tile| -i64::from(tile.frame.width) * i64::from(tile.frame.height));
        let halved = largest.and_then(|tile| {
            let side = if tile.frame.width >= tile.frame.height { Direction::Right } else { Direction::Down };
            self.fitted(root.clone().with_pane_beside(pane, tile.pane, side, Donor::Target))
        });
        halved.unwrap_or_else(|| {
            let panes: Vec<_> = tiles.iter().map(|tile| tile.pane).chain([pane]).collect();
            presets::arrange(Preset::Grid, &panes, pane, self)
        })
    }

    /// The tree as it is if every tile is large enough, or else evened out if that helps.
    fn fitted(&self, root: Node) -> Option<Node> {
        if root.depth() > DEEPEST {
            None
        } else if self.fits(&root) {
            Some(root)
        } else {
            Some(root.evened()).filter(|evened| self.fits(evened))
        }
    }

    fn fits(&self, root: &Node) -> bool {
        let (width, height) =
            (self.viewport.smallest_tile(Axis::Horizontal), self.viewport.smallest_tile(Axis::Vertical));
        self.frames(root).tiles.iter().all(|tile| tile.frame.width >= width && tile.frame.height >= height)
    }
}
