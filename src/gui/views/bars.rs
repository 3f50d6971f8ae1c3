//! The top bar, with the tabs, and the status bar.

use accesskit::Role;

use super::broadcast::Broadcast;
use super::pages::{self, Page};
use super::{Context, Plan, action_keys, action_label, action_verb, sessions, state, words};
use crate::base::PaneId;
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::gui::target::Target;
use crate::gui::widgets::button::{Button, icon_button};
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{Label, Painter, SMALL};
use crate::gui::widgets::{sheet, tabs};
use crate::message;
use crate::model::action::Action;
use crate::model::layout::{Desk, Tab};
use crate::model::pane::State;
use crate::model::session::{PORTS, Phase, Session};

/// In a narrower window the pages' tabs are icons, which leaves the desk's tabs their room.
const WIDE: f32 = 1240.0;

/// The folder stands in for a missing name, since a program's title changes too often to find a tab by.
pub fn tab_name(mirror: &Mirror, tab: &Tab) -> String {
    let unnamed = |pane| match sessions::of_pane(mirror, pane) {
        Some(session) if let Some(name) = sessions::team_tab_name(session, &tab.panes()) => name,
        Some(session) if tab.panes().iter().any(|pane| session.member(*pane).is_some()) => session.title().to_owned(),
        _ => state::folder_name(pane),
    };
    tab.name.clone().or_else(|| mirror.panes.get(&tab.focus).map(unnamed)).unwrap_or_default()
}

pub fn paint_top(painter: &mut Painter<'_>, plan: &Plan, mirror: &Mirror, desk: &Desk, page: Page) {
    let theme = painter.theme;
    let keymap = &mirror.settings.keymap;
    let mut room = painter.inset(plan.top_bar, 6.0, 6.0);
    let wide = plan.top_bar.width >= painter.pixels(WIDE);
    let least = painter.pixels(if wide { 116.0 } else { 64.0 + pages::ICON_TABS });
    let brand_width = if desk.sidebar { plan.viewport.sidebar_width.max(least) } else { least };
    let mut brand = room.cut(Direction::Left, brand_width);
    let logo = painter.cut(&mut brand, Direction::Left, 30.0);
    icon::paint(painter, logo, Icon::Logo, theme.accent);
    painter.cut(&mut brand, Direction::Right, 8.0);
    if page == Page::Workbench {
        let toggle = Action::ToggleSidebar;
        icon_button(painter, &mut brand, Direction::Right, Icon::Sidebar, Target::Action(toggle), action_label(toggle));
    }
    if wide {
        painter.label(&mut brand, Direction::Left, &Label::new(message!("product"), theme.text).strong(), 0.0);
    }
    pages::paint_tabs(painter, if wide { &mut room } else { &mut brand }, page, wide);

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
            key: action_keys(keymap, Action::NeedsYou).map(|keys| Label::new(keys, theme.needs_you.mix(fill, 0.25))),
            fill,
            target: Target::Action(Action::NeedsYou),
        };
        attention.paint(painter, &mut room, Direction::Right);
    }

    if page != Page::Workbench {
        let name = Label::new(if wide { String::new() } else { page.name() }, theme.text).strong();
        return painter.label(&mut room, Direction::Left, &name, 0.0);
    }
    if wide {
        let mut between = painter.cut(&mut room, Direction::Left, 17.0);
        between = painter.inset(between, 7.0, 5.0);
        painter.rule(&mut between, Direction::Left);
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

pub fn paint_status(
    painter: &mut Painter<'_>,
    plan: &Plan,
    context: &Context<'_>,
    focus: Option<PaneId>,
    broadcast: &Broadcast,
    hint: Option<Hint>,
) {
    let (theme, mirror) = (painter.theme, context.mirror);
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
    broadcast.paint_status(painter, &mut room, mirror);
    let focused = focus.and_then(|pane| mirror.panes.get(&pane));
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
        (None, None, focused) => {
            if let Some(pane) = focused {
                let size = message!("pane-size", columns = pane.size.columns, rows = pane.size.rows);
                painter.label(&mut room, Direction::Right, &small(size, theme.dim), 16.0);
            }
            sessions::current(mirror).inspect(|session| paint_session(painter, &mut room, session, focus));
            let folder = focused.map(|pane| words::path(&pane.directory, context.home)).unwrap_or_default();
            painter.label(&mut room, Direction::Left, &small(folder, theme.dim), 0.0);
        }
    }
}

/// Its branch, its ports, and the way back to a worktree that is gone.
fn paint_session(painter: &mut Painter<'_>, room: &mut Rect, session: &Session, focus: Option<PaneId>) {
    let theme = painter.theme;
    if let Some(first) = session.first_port {
        let ports = message!("status-ports", first = first, last = first.saturating_add(PORTS - 1));
        painter.label(room, Direction::Right, &Label::new(ports, theme.dim).size(SMALL), 16.0);
    }
    // A switch does not move a member that has its own worktree, so that branch is no button.
    let own = focus.and_then(|pane| sessions::own_branch(session, pane));
    if let Some(own) = own {
        icon::paint_in(painter, room, Icon::Branch, theme.dim, 5.0);
        painter.label(room, Direction::Left, &Label::new(own, theme.dim).size(SMALL), 16.0);
    }
    let shared = session.branch().filter(|_| own.is_none());
    let branch = shared.map(|branch| (Icon::Branch, branch.to_owned(), theme.dim, Action::SwitchWorktree));
    let missing = (Icon::Cross, message!("status-missing"), theme.failed, Action::RestoreSession);
    for (icon, text, color, action) in branch.into_iter().chain(sessions::is_missing(session).then_some(missing)) {
        let label = Label::new(text, color).size(SMALL);
        let rect = { *room }.cut(Direction::Left, painter.width(&label) + painter.pixels(17.0));
        if painter.region(rect, Target::StatusAction(action), Role::Button, action_label(action)) {
            painter.fill(painter.inset(rect, -5.0, 3.0), 5.0, theme.highlight);
        }
        icon::paint_in(painter, room, icon, color, 5.0);
        painter.label(room, Direction::Left, &label, 16.0);
    }
}

/// Fills the room for tiles while there is none.
pub fn paint_empty(painter: &mut Painter<'_>, area: Rect, mirror: &Mirror) {
    let (title, text, step) = match sessions::current(mirror) {
        None => (message!("empty-title"), message!("empty-text"), Action::NewSession),
        Some(session) if sessions::is_missing(session) || matches!(session.phase, Phase::Removed { .. }) => {
            (session.title().to_owned(), message!("empty-missing"), Action::RestoreSession)
        }
        Some(session) if session.members.is_empty() => {
            (session.title().to_owned(), message!("empty-session"), Action::AddAgent)
        }
        Some(session) => (session.title().to_owned(), message!("empty-session"), Action::ResumeSession),
    };
    let (theme, keys) = (painter.theme, |action| action_keys(&mirror.settings.keymap, action));
    let label = if step == Action::NewSession { message!("launch-title") } else { action_verb(step) };
    let buttons = [
        Button::filled(theme, theme.accent, label, keys(step), Target::Action(step)),
        Button::plain(theme, message!("empty-first-step"), keys(Action::NewPane), Target::Action(Action::NewPane)),
    ];
    let row = sheet::paint_empty(painter, area, title, text);
    sheet::paint_centred(painter, row, &buttons);
}
