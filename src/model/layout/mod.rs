//! Tabs and tiles as pure data. The daemon applies commands; both sides derive the same geometry.

mod commands;
mod desk;
mod frames;
mod placing;
mod presets;
mod resizing;
mod spreading;
#[cfg(test)]
mod tests;
mod tree;
mod viewport;

use serde::{Deserialize, Serialize};

use crate::base::geometry::{Axis, Direction, Rect};
use crate::base::{DeskId, PaneId, SessionId};
pub use viewport::Viewport;

/// What one window shows. It stays in the daemon when the window closes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Desk {
    pub id: DeskId,
    /// Every pane on a session's desk belongs to that session.
    pub session: Option<SessionId>,
    /// No tab is empty, and no pane is in a desk twice.
    pub tabs: Vec<Tab>,
    pub active: usize,
    pub sidebar: bool,
    /// Set for `muster -e`.
    pub closes_with_last_pane: bool,
    /// The panes that have had the focus, the latest last.
    pub recent: Vec<PaneId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tab {
    pub name: Option<String>,
    pub root: Node,
    pub focus: PaneId,
    pub zoomed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Node {
    Pane(PaneId),
    /// Each child with its share of the room.
    Split {
        axis: Axis,
        children: Vec<(f32, Node)>,
    },
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Preset {
    Grid,
    Columns,
    Rows,
    /// The focused pane large on the left, the others stacked beside it.
    Main,
}

/// Where a new pane goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    /// Halves the largest tile of the active tab across its longer side.
    Anywhere,
    /// Beside the focused pane.
    Beside(Direction),
    NewTab,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LayoutCommand {
    /// Also selects the pane's tab.
    Focus(PaneId),
    FocusToward(Direction),
    /// Steps through the tab's panes, and wraps around.
    FocusBy(i32),
    Swap(PaneId, PaneId),
    SwapToward(Direction),
    /// Takes the focused pane out and puts it beyond its neighbour, or along the tab's edge where it has none.
    MoveToward(Direction),
    MoveBeside {
        pane: PaneId,
        target: PaneId,
        side: Direction,
    },
    /// An index past the last tab makes a new one.
    MoveToTab {
        pane: PaneId,
        tab: usize,
    },
    /// Moves the focused pane's divider one step that way.
    Resize(Direction),
    /// Puts a divider's middle at a pixel coordinate along its axis.
    DragDivider {
        divider: DividerId,
        position: i32,
    },
    ToggleZoom,
    Preset(Preset),
    SelectTab(usize),
    /// Steps through the tabs, and wraps around.
    SelectTabBy(i32),
    RenameTab {
        tab: usize,
        name: Option<String>,
    },
    ToggleSidebar,
}

/// Counts the active tab's dividers in the order of `Desk::dividers`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DividerId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divider {
    pub id: DividerId,
    /// The axis of the split, along which the divider moves.
    pub axis: Axis,
    pub gap: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub pane: PaneId,
    pub frame: Rect,
}
