//! The parts of the window. Views paint state and name targets; they touch no file and start no process.

pub mod bars;
pub mod broadcast;
pub mod bus;
pub mod choice;
pub mod composer;
pub mod fields;
pub mod find;
pub mod inbox;
pub mod launcher;
pub mod member;
pub mod overview;
pub mod pages;
pub mod palette;
pub mod profiles;
pub mod sessions;
pub mod sidebar;
pub mod state;
pub mod tile;
pub mod transcript;
pub mod wall;
pub mod welcome;
pub mod words;

use std::path::Path;

use super::widgets::painter::scaled;
use crate::base::Time;
use crate::base::geometry::{Direction, Rect, Size};
use crate::client::Mirror;
use crate::config::{KeyContext, Keymap};
use crate::message;
use crate::model::action::Action;
use crate::model::layout::Viewport;

/// What views are painted from.
pub struct Context<'frame> {
    pub mirror: &'frame Mirror,
    pub time: Time,
    pub home: Option<&'frame Path>,
}

/// Where the bars are, and the measures that tiles are laid out by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    pub top_bar: Rect,
    pub status_bar: Rect,
    pub sidebar: Rect,
    pub viewport: Viewport,
}

impl Plan {
    pub fn new(size: Size, scale: f32, cell: Size) -> Self {
        let pixels = |logical| scaled(logical, scale);
        let mut room = Rect::new(0, 0, size.width, size.height);
        let top_bar = room.cut(Direction::Up, pixels(38.0));
        let status_bar = room.cut(Direction::Down, pixels(27.0));
        let gap = pixels(6.0);
        let sidebar = Rect { width: (size.width / 5).clamp(pixels(190.0), pixels(272.0)).min(size.width / 2), ..room };
        let viewport = Viewport {
            area: room.inset(gap, 0),
            sidebar_width: (sidebar.width - gap).max(0),
            gap,
            title_height: pixels(28.0),
            // No narrower than a tile's corner radius, so that redrawing a border never touches a cell.
            padding: Size { width: (tile::RADIUS * scale).ceil() as i32, height: pixels(4.0) },
            cell,
        };
        Self { top_bar, status_bar, sidebar, viewport }
    }
}

pub fn action_label(action: Action) -> String {
    message!(&format!("action-{}", action.name()))
}

/// Without the subject before its colon, for where the subject is plain.
pub fn action_verb(action: Action) -> String {
    let label = action_label(action);
    label.split_once(": ").map_or(label.as_str(), |(_, verb)| verb).to_owned()
}

/// The keys to press for an action, from wherever the focus is.
pub fn action_keys(keymap: &Keymap, action: Action) -> Option<String> {
    let chord = |context| {
        let found = keymap.bindings.iter().find(|binding| binding.action == action && binding.context == context);
        found.map(|binding| binding.chord.label())
    };
    let after = |first: Option<String>, context| Some(format!("{}, {}", first?, chord(context)?));
    let layout_mode = || (action != Action::LayoutMode).then(|| action_keys(keymap, Action::LayoutMode))?;
    chord(KeyContext::Global)
        .or_else(|| after(keymap.prefix.map(|prefix| prefix.label()), KeyContext::Prefix))
        .or_else(|| after(layout_mode(), KeyContext::Layout))
}
