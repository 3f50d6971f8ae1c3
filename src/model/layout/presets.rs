//! The ready-made arrangements.

use super::placing::Room;
use super::{Node, Preset};
use crate::base::PaneId;
use crate::base::geometry::{Axis, Direction};

/// At 1920 pixels this leaves about 80 columns beside the main pane.
const MAIN_SHARE: f32 = 0.6;

/// `panes` holds `focus`.
pub(super) fn arrange(preset: Preset, panes: &[PaneId], focus: PaneId, room: &Room) -> Node {
    match preset {
        Preset::Grid => grid(panes, (panes.len() - 1).isqrt() + 1),
        Preset::Columns => grid(panes, panes.len()),
        Preset::Rows => grid(panes, 1),
        Preset::Main => {
            let others: Vec<_> = panes.iter().copied().filter(|pane| *pane != focus).collect();
            if others.is_empty() {
                return Node::Pane(focus);
            }
            let columns = others.len().div_ceil(room.capacity(Axis::Vertical));
            Node::Pane(focus).joined(grid(&others, columns), Direction::Right, 1.0 - MAIN_SHARE)
        }
    }
}

/// Rows of at most `columns` panes, which differ by at most one pane.
fn grid(mut panes: &[PaneId], columns: usize) -> Node {
    let rows = (1..=panes.len().div_ceil(columns)).rev().map(|rows_left| {
        let (row, rest) = panes.split_at(panes.len().div_ceil(rows_left));
        panes = rest;
        (1.0, Node::split(Axis::Horizontal, row.iter().map(|pane| (1.0, Node::Pane(*pane)))))
    });
    Node::split(Axis::Vertical, rows)
}
