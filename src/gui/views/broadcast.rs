//! The panes that get what is typed in any one of them, and how that shows.

use std::collections::BTreeMap;

use super::{action_keys, action_label, state, tile};
use crate::base::PaneId;
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::gui::target::Target;
use crate::gui::widgets::chip::Chip;
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::painter::{Label, Painter, SMALL};
use crate::message;
use crate::model::action::Action;
use crate::model::pane::State;

#[derive(Default)]
pub struct Broadcast {
    /// Each with the last line of which it has missed a part, until it takes a part of a later one.
    pub panes: BTreeMap<PaneId, Option<u64>>,
    /// Counts the lines that were ended.
    pub line: u64,
}

/// A tile's part while there is a broadcast.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Share {
    Outside,
    Chosen,
    Skipped,
}

impl Broadcast {
    pub fn share_of(&self, pane: PaneId) -> Option<Share> {
        match self.panes.get(&pane) {
            Some(Some(_)) => Some(Share::Skipped),
            Some(None) => Some(Share::Chosen),
            None => (!self.panes.is_empty()).then_some(Share::Outside),
        }
    }

    /// Takes what it needs off the left of the status bar.
    pub fn paint_status(&self, painter: &mut Painter<'_>, room: &mut Rect, mirror: &Mirror) {
        if self.panes.is_empty() {
            return;
        }
        let theme = painter.theme;
        let button = |action| Some((Target::StatusAction(action), action_label(action)));
        let text = message!("broadcast-count", count = self.panes.len());
        let (icon, target) = (Some(Icon::Waves), button(Action::BroadcastChoose));
        Chip { icon, solid: true, target, ..Chip::new(text, theme.accent) }.paint(painter, room, Direction::Left);
        let keys = [Action::StopBroadcast, Action::BroadcastTab].map(|it| action_keys(&mirror.settings.keymap, it));
        let stop = message!("broadcast-stop", keys = keys.into_iter().flatten().next().unwrap_or_default());
        let (icon, target) = (Some(Icon::Cross), button(Action::StopBroadcast));
        Chip { icon, target, ..Chip::new(stop.trim_end(), theme.accent) }.paint(painter, room, Direction::Left);
        painter.cut(room, Direction::Left, 8.0);

        let skipped = self.panes.iter().filter(|(_, missed)| missed.is_some());
        let skipped: Vec<_> =
            skipped.filter_map(|(pane, _)| Some(state::names(mirror, mirror.panes.get(pane)?).0)).collect();
        let note = match mirror.focused().and_then(|pane| mirror.panes.get(&pane)) {
            Some(pane) if !self.panes.contains_key(&pane.id) => message!("broadcast-outside"),
            Some(pane) if pane.state() == State::Blocked => message!("broadcast-answering"),
            _ if !skipped.is_empty() => message!("broadcast-skipped-panes", names = skipped.join(", ")),
            _ => return,
        };
        painter.label(room, Direction::Left, &Label::new(note, theme.needs_you).size(SMALL), 12.0);
    }
}

impl Share {
    /// In a tile's title. A click on it takes the pane in or out.
    pub fn paint_badge(self, painter: &mut Painter<'_>, room: &mut Rect, pane: PaneId) {
        let theme = painter.theme;
        let (text, color, icon) = match self {
            Self::Outside => (message!("broadcast-join"), theme.dim, Icon::Plus),
            Self::Chosen => (message!("broadcast-badge"), theme.accent, Icon::Waves),
            Self::Skipped => (message!("broadcast-skipped"), theme.needs_you, Icon::Waves),
        };
        let text = if room.width > painter.pixels(170.0) { text } else { String::new() };
        let target = Some((Target::Broadcast(pane), action_label(Action::BroadcastPane)));
        let chip = Chip { icon: Some(icon), solid: self != Self::Outside, target, ..Chip::new(text, color) };
        chip.paint(painter, room, Direction::Right);
        painter.cut(room, Direction::Right, 4.0);
    }

    /// A chosen tile's border is twice as thick as that of the focus.
    pub fn paint_border(self, painter: &mut Painter<'_>, frame: Rect, focused: bool) {
        if self != Self::Outside {
            let theme = painter.theme;
            let color = if self == Self::Skipped { theme.needs_you } else { theme.accent };
            let color = color.mix(theme.window, if focused { 0.0 } else { 0.45 });
            painter.outline(frame, tile::RADIUS, color);
            painter.outline(frame.inset(painter.hairline(), painter.hairline()), tile::RADIUS - 1.0, color);
        }
    }
}
