//! The top bar, with the tabs, and the status bar.

use std::path::Path;

use accesskit::Role;

use super::{Plan, action_keys, action_label, state};
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::gui::target::Target;
use crate::gui::widgets::button::{Button, icon_button};
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{Label, Painter, SMALL};
use crate::gui::widgets::tabs;
use crate::message;
use crate::model::action::Action;
use crate::model::layout::{Desk, Tab};
use crate::model::pane::State;

/// The folder stands in for a missing name, since a program's title changes too often to find a tab by.
pub fn tab_name(mirror: &Mirror, tab: &Tab) -> String {
    tab.name.clone().or_else(|| mirror.panes.get(&tab.focus).map(state::folder_name)).unwrap_or_default()
}

pub fn paint_top(painter: &mut Painter<'_>, plan: &Plan, mirror: &Mirror, desk: &Desk) {
    let theme = painter.theme;
    let keymap = &mirror.settings.keymap;
    let mut room = painter.inset(plan.top_bar, 6.0, 6.0);
    let brand_width = if desk.sidebar { plan.viewport.sidebar_width } else { painter.pixels(116.0) };
    let mut brand = room.cut(Direction::Left, brand_width);
    let logo = painter.cut(&mut brand, Direction::Left, 30.0);
    icon::paint(painter, logo, Icon::Logo, theme.accent);
    painter.cut(&mut brand, Direction::Right, 8.0);
    let toggle = Action::ToggleSidebar;
    icon_button(painter, &mut brand, Direction::Right, Icon::Sidebar, Target::Action(toggle), action_label(toggle));
    painter.label(&mut brand, Direction::Left, &Label::new(message!("product"), theme.text).strong(), 0.0);

    let roomy = room.width > painter.pixels(820.0);
    let search = Button {
        label: Label::new(
            if roomy { message!("palette-invitation") } else { message!("palette-invitation-short") },
            theme.dim,
        ),
        icon: None,
        key: action_keys(keymap, Action::Palette).map(|keys| Label::new(keys, theme.dim)),
        fill: theme.window.mix(theme.highlight, 0.5),
        target: Target::Action(Action::Palette),
    };
    search.paint(painter, &mut room, Direction::Right);
    let waiting = mirror.blocked().len();
    if waiting > 0 {
        let fill = theme.window.mix(theme.needs_you, 0.18);
        let attention = Button {
            label: Label::new(message!("needs-you-count", count = waiting), theme.needs_you),
            icon: Some(state::icon(State::Blocked, theme)),
            key: action_keys(keymap, Action::NextAttention)
                .map(|keys| Label::new(keys, theme.needs_you.mix(fill, 0.25))),
            fill,
            target: Target::Action(Action::NextAttention),
        };
        attention.paint(painter, &mut room, Direction::Right);
    }

    let describe = |tab: &Tab| tabs::Tab {
        name: tab_name(mirror, tab),
        icon: state::most_urgent(tab.panes().iter().filter_map(|pane| Some(mirror.panes.get(pane)?.state())))
            .map(|urgent| state::icon(urgent, theme)),
    };
    let reserved = painter.cut(&mut room, Direction::Right, 26.0);
    tabs::paint(painter, &mut room, &desk.tabs.iter().map(describe).collect::<Vec<_>>(), desk.active);
    room.width += reserved.width;
    icon_button(
        painter,
        &mut room,
        Direction::Left,
        Icon::Plus,
        Target::Action(Action::NewTab),
        action_label(Action::NewTab),
    );
}

/// What the left of the status bar says instead of the focused pane's folder.
pub struct Hint {
    pub mode: String,
    pub text: String,
}

pub fn paint_status(painter: &mut Painter<'_>, plan: &Plan, mirror: &Mirror, home: Option<&Path>, hint: Option<Hint>) {
    let theme = painter.theme;
    let small = |text: String, color| Label::new(text, color).size(SMALL);
    let mut room = painter.inset(plan.status_bar, 16.0, 0.0);
    painter.region(plan.status_bar, Target::Panel, Role::Status, String::new());
    for counted in [State::Error, State::Done, State::Blocked, State::Working] {
        let count = mirror.panes.values().filter(|pane| pane.state() == counted).count();
        if count > 0 {
            painter.label(&mut room, Direction::Right, &small(count.to_string(), theme.dim), 3.0);
            let (icon, color) = state::icon(counted, theme);
            let slot = painter.cut(&mut room, Direction::Right, 14.0);
            icon::paint(painter, slot, icon, color);
            painter.cut(&mut room, Direction::Right, 10.0);
        }
    }
    let focused = mirror.focused().and_then(|pane| mirror.panes.get(&pane));
    match (hint, &mirror.settings_problem, focused) {
        (Some(Hint { mode, text }), ..) => {
            painter.label(&mut room, Direction::Left, &small(mode, theme.accent).strong(), 12.0);
            painter.label(&mut room, Direction::Left, &small(text, theme.dim), 0.0);
        }
        (None, Some(problem), _) => {
            painter.label(
                &mut room,
                Direction::Left,
                &small(message!("settings-problem"), theme.failed).strong(),
                12.0,
            );
            painter.label(&mut room, Direction::Left, &small(problem.clone(), theme.failed), 0.0);
        }
        (None, None, Some(pane)) => {
            let size = message!("pane-size", columns = pane.size.columns, rows = pane.size.rows);
            painter.label(&mut room, Direction::Right, &small(size, theme.dim), 16.0);
            let in_home = home.and_then(|home| pane.directory.strip_prefix(home).ok());
            let folder =
                in_home.map_or_else(|| pane.directory.clone(), |rest| Path::new("~").iter().chain(rest).collect());
            painter.label(&mut room, Direction::Left, &small(folder.display().to_string(), theme.dim), 0.0);
        }
        (None, None, None) => {}
    }
}

/// Fills the room for tiles while there is none.
pub fn paint_empty(painter: &mut Painter<'_>, area: Rect, mirror: &Mirror) {
    let theme = painter.theme;
    let mut room = area.centred(area.width, painter.pixels(110.0));
    let title = painter.cut(&mut room, Direction::Up, 30.0);
    painter.label_centred(title, &Label::new(message!("empty-title"), theme.text).size(17.0).strong());
    let text = painter.cut(&mut room, Direction::Up, 30.0);
    painter.label_centred(text, &Label::new(message!("empty-text"), theme.dim));
    let button = Button {
        label: Label::new(message!("empty-first-step"), theme.text),
        icon: Some((Icon::Plus, theme.accent)),
        key: action_keys(&mirror.settings.keymap, Action::NewPane).map(|keys| Label::new(keys, theme.dim)),
        fill: theme.highlight,
        target: Target::Action(Action::NewPane),
    };
    let mut row = painter.cut(&mut room, Direction::Down, 32.0);
    row = row.centred(button.width(painter), row.height);
    button.paint(painter, &mut row, Direction::Left);
}
