//! Those that need a person, each workspace's sessions, and the panes that are in none. One line each.

use accesskit::Role;
use foldhash::{HashMap, HashSet};

use super::{Context, action_label, bars, sessions, state, welcome, words};
use crate::base::geometry::{Direction, Rect};
use crate::base::{PaneId, SessionId};
use crate::client::Mirror;
use crate::config::Theme;
use crate::gui::target::Target;
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::list::{self, Entry, List};
use crate::gui::widgets::painter::{Label, Painter};
use crate::message;
use crate::model::action::Action;
use crate::model::layout::Desk;
use crate::model::pane::{PaneInfo, State, StatusRecord};
use crate::model::session::{Member, Phase, Session, Workspace};

const ROW_HEIGHT: f32 = 26.0;
/// Of the sidebar's height, so that the sessions keep the rest.
const NEEDS_SHARE: i32 = 3;
/// A larger team would push the other sessions out of view, so it unfolds only when asked to.
const SMALL_TEAM: usize = 12;

#[derive(Default)]
pub struct Sidebar {
    pub list: List,
    /// Panes whose child records are hidden.
    pub folded: HashSet<PaneId>,
    /// The teams that the user has unfolded or folded.
    unfolded: HashMap<SessionId, bool>,
}

/// Costs next to nothing, since only the rows on view become entries.
enum Row<'mirror> {
    Workspace(&'mirror Workspace),
    FirstSession(&'mirror Workspace),
    /// Of several sessions, given by the first.
    Worktree(&'mirror Session),
    Session(&'mirror Session, u8),
    Pane(&'mirror PaneInfo, u8),
    /// Of a team that is not loaded, and so has no panes.
    Member(&'mirror Session, &'mirror Member, u8),
    Child(PaneId, &'mirror StatusRecord, u8),
    Heading(String, usize, Option<Target>),
    Action(Action, Icon, String),
}

pub fn pane_entry(mirror: &Mirror, pane: &PaneInfo, theme: &Theme, target: Target) -> Entry {
    let (icon, color) = state::pane_icon(pane, theme);
    let loud = matches!(pane.state(), State::Blocked | State::Error) || state::trouble(pane).is_some();
    let (name, program) = state::names(mirror, pane);
    Entry {
        icon: Some((icon, color)),
        trailing: Some(Label::new(state::pane_word(pane), if loud { color } else { theme.dim })),
        detail: Some(Label::new(program, theme.dim)),
        ..Entry::new(Label::new(name, theme.text), target)
    }
}

/// Who waits, for what, and for how long.
pub fn need_entry(context: &Context<'_>, pane: &PaneInfo, theme: &Theme) -> Entry {
    Entry {
        icon: Some(state::pane_icon(pane, theme)),
        detail: Some(Label::new(state::wish(pane), theme.dim)),
        shares: true,
        trailing: Some(Label::new(words::age(context.time.since(pane.since)), theme.dim)),
        ..Entry::new(Label::new(state::who(context.mirror, pane), theme.text), Target::Need(pane.id))
    }
}

fn heading(title: &str, count: usize, target: Option<Target>, theme: &Theme) -> Entry {
    Entry { trailing: Some(Label::new(count.to_string(), theme.dim)), target, ..Entry::heading(title, theme.dim) }
}

fn lead_mark(target: Target) -> (Icon, Target, String) {
    (Icon::Crown, target, message!("field-lead"))
}

impl Sidebar {
    fn is_unfolded(&self, team: &Session, current: Option<SessionId>) -> bool {
        self.unfolded.get(&team.id).copied().unwrap_or(current == Some(team.id) && team.members.len() <= SMALL_TEAM)
    }

    pub fn fold_team(&mut self, team: &Session, current: Option<SessionId>) {
        self.unfolded.insert(team.id, !self.is_unfolded(team, current));
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, mut area: Rect, context: &Context<'_>, desk: &Desk) {
        painter.region(area, Target::Sidebar, Role::Tree, message!("sidebar"));
        paint_needs(painter, &mut area, context);
        let rows = self.rows(context.mirror, desk);
        let is_chosen = |row: &Row<'_>| match row {
            Row::Session(session, _) => desk.session == Some(session.id),
            Row::Pane(pane, _) => desk.session.is_none() && desk.focused() == Some(pane.id),
            _ => false,
        };
        for (index, rect) in self.list.rows(painter, area, ROW_HEIGHT, rows.len(), rows.iter().position(is_chosen)) {
            let entry = self.entry(&rows[index], context.mirror, desk, painter.theme);
            list::paint_entry(painter, rect, Role::TreeItem, &Entry { chosen: is_chosen(&rows[index]), ..entry });
        }
    }

    fn rows<'mirror>(&self, mirror: &'mirror Mirror, desk: &Desk) -> Vec<Row<'mirror>> {
        let mut rows = Vec::new();
        for workspace in &mirror.workspaces {
            let groups = sessions::groups(mirror, workspace.id);
            rows.push(Row::Workspace(workspace));
            rows.extend(groups.is_empty().then_some(Row::FirstSession(workspace)));
            for group in &groups {
                let depth = u8::from(group.len() > 1);
                rows.extend(group.first().filter(|_| depth > 0).map(|first| Row::Worktree(first)));
                for session in group {
                    rows.push(Row::Session(session, depth));
                    if session.team.is_some() {
                        self.add_team(&mut rows, session, mirror, desk, depth + 1);
                    } else if desk.session == Some(session.id) {
                        let mut panes = desk.panes();
                        panes.sort_by_key(|pane| (session.member(*pane).is_none(), *pane));
                        self.add_panes(&mut rows, panes.iter().filter_map(|pane| mirror.panes.get(pane)), depth + 1);
                    }
                }
            }
        }
        let closed = mirror.sessions.values().filter(|session| session.phase != Phase::Open).count();
        if closed > 0 {
            rows.push(Row::Heading(message!("sidebar-archive"), closed, Some(Target::Action(Action::Sessions))));
        }
        if mirror.workspaces.is_empty() {
            rows.push(Row::Heading(message!("sessions-title"), 0, None));
        }
        if mirror.sessions.is_empty() {
            // Each workspace offers the first of these itself.
            let steps = welcome::steps().into_iter().skip(usize::from(!mirror.workspaces.is_empty()));
            let steps = steps.chain([(Action::Welcome, Icon::Question, action_label(Action::Welcome))]);
            rows.extend(steps.map(|(action, icon, text)| Row::Action(action, icon, text)));
        }
        let mut loose: Vec<_> = mirror.panes.values().filter(|pane| pane.session.is_none()).collect();
        for tab in desk.tabs.iter().filter(|_| desk.session.is_none()) {
            let panes = tab.panes();
            loose.retain(|pane| !panes.contains(&pane.id));
            // A tab is named after its folder, as a workspace is.
            let name = bars::tab_name(mirror, tab);
            let name = if mirror.workspaces.is_empty() { name } else { message!("sidebar-loose-tab", tab = name) };
            rows.push(Row::Heading(name, panes.len(), None));
            self.add_panes(&mut rows, panes.iter().filter_map(|pane| mirror.panes.get(pane)), 0);
        }
        if desk.session.is_some() {
            rows.push(Row::Heading(message!("sidebar-loose"), loose.len(), Some(Target::LoosePanes)));
        } else if !loose.is_empty() {
            rows.push(Row::Heading(message!("sidebar-elsewhere"), loose.len(), None));
        }
        self.add_panes(&mut rows, loose.into_iter(), 0);
        rows
    }

    /// The lead, the other members, and then the panes that are none.
    fn add_team<'mirror>(
        &self,
        rows: &mut Vec<Row<'mirror>>,
        team: &'mirror Session,
        mirror: &'mirror Mirror,
        desk: &Desk,
        depth: u8,
    ) {
        if !self.is_unfolded(team, desk.session) {
            return;
        }
        let mut members: Vec<_> = team.members.iter().collect();
        members.sort_by_key(|member| !sessions::leads(team, member.pane));
        for member in members {
            match mirror.panes.get(&member.pane) {
                Some(pane) => self.add_panes(rows, std::iter::once(pane), depth),
                None => rows.push(Row::Member(team, member, depth)),
            }
        }
        let members: HashSet<_> = team.members.iter().map(|member| member.pane).collect();
        let others = mirror.panes.values().filter(|pane| pane.session == Some(team.id) && !members.contains(&pane.id));
        self.add_panes(rows, others, depth);
    }

    fn add_panes<'mirror>(
        &self,
        rows: &mut Vec<Row<'mirror>>,
        panes: impl Iterator<Item = &'mirror PaneInfo>,
        depth: u8,
    ) {
        for pane in panes {
            rows.push(Row::Pane(pane, depth));
            if pane.exit.is_none() && !self.folded.contains(&pane.id) {
                rows.extend(pane.status.children.iter().map(|child| Row::Child(pane.id, child, depth + 1)));
            }
        }
    }

    fn entry(&self, row: &Row<'_>, mirror: &Mirror, desk: &Desk, theme: &Theme) -> Entry {
        let quiet = |text: String, icon, target| Entry {
            icon: Some((icon, theme.dim)),
            ..Entry::new(Label::new(text, theme.dim), target)
        };
        match *row {
            Row::Workspace(Workspace { id, name, .. }) => Entry {
                target: Some(Target::Workspace(*id)),
                button: Some((Icon::Plus, Target::NewSessionIn(*id), action_label(Action::NewSession))),
                ..Entry::heading(name, theme.dim)
            },
            Row::FirstSession(workspace) => {
                quiet(message!("launch-title"), Icon::Plus, Target::NewSessionIn(workspace.id))
            }
            Row::Worktree(first) => {
                Entry { target: None, ..quiet(words::site(&first.checkouts), Icon::Branch, Target::Panel) }
            }
            Row::Session(session, depth) => {
                let (target, count) = (Target::Session(session.id), session.members.len());
                let mut entry = Entry {
                    icon: Some(sessions::icon(mirror, session, theme)),
                    trailing: sessions::remark(mirror, session, theme),
                    button: session.pinned.then(|| (Icon::Pin, target, session.title().to_owned())),
                    depth,
                    ..Entry::new(Label::new(session.title(), theme.text), target)
                };
                if session.team.is_some() {
                    let arrow =
                        if self.is_unfolded(session, desk.session) { Direction::Down } else { Direction::Right };
                    let name = message!("sidebar-fold-team", count = count);
                    entry.button = Some((Icon::Chevron(arrow), Target::FoldTeam(session.id), name));
                    entry.trailing = Some(match entry.trailing {
                        Some(remark) => remark.followed_by(&format!(" · {count}")),
                        None => Label::new(count.to_string(), theme.dim),
                    });
                }
                entry
            }
            Row::Member(team, member, depth) => Entry {
                detail: Some(Label::new(&member.choice.agent, theme.dim)),
                button: sessions::leads(team, member.pane).then(|| lead_mark(Target::SidebarPane(member.pane))),
                depth,
                ..quiet(member.name.clone(), Icon::Pause, Target::SidebarPane(member.pane))
            },
            Row::Pane(pane, depth) => {
                let arrow = if self.folded.contains(&pane.id) { Direction::Right } else { Direction::Down };
                let folds = pane.exit.is_none() && !pane.status.children.is_empty();
                let button = folds.then(|| (Icon::Chevron(arrow), Target::Fold(pane.id), message!("sidebar-fold")));
                let target = Target::SidebarPane(pane.id);
                let leads = sessions::of_pane(mirror, pane).is_some_and(|session| sessions::leads(session, pane.id));
                let button = button.or_else(|| leads.then(|| lead_mark(target)));
                Entry { button, depth, ..pane_entry(mirror, pane, theme, target) }
            }
            Row::Child(pane, child, depth) => {
                let name = child.title.as_ref().or(child.message.as_ref()).unwrap_or(&child.id);
                Entry {
                    icon: Some(state::icon(child.state, theme)),
                    trailing: Some(Label::new(state::word(child), theme.dim)),
                    depth,
                    ..Entry::new(Label::new(name, theme.dim), Target::SidebarPane(pane))
                }
            }
            Row::Heading(ref title, count, target) => heading(title, count, target, theme),
            Row::Action(action, icon, ref text) => quiet(text.clone(), icon, Target::Action(action)),
        }
    }
}

/// These stay on top while the rest scrolls.
fn paint_needs(painter: &mut Painter<'_>, area: &mut Rect, context: &Context<'_>) {
    let (theme, blocked) = (painter.theme, context.mirror.blocked());
    if blocked.is_empty() {
        return;
    }
    let (fitting, all) = ((area.height / NEEDS_SHARE / painter.pixels(ROW_HEIGHT)).max(2) as usize, Action::NeedsYou);
    let shown = if blocked.len() > fitting { fitting - 1 } else { fitting };
    let mut entries = vec![heading(&message!("state-blocked"), blocked.len(), Some(Target::Action(all)), theme)];
    entries.extend(blocked.iter().take(shown).map(|pane| need_entry(context, pane, theme)));
    if blocked.len() > shown {
        let more = Label::new(message!("sidebar-more", count = blocked.len() - shown), theme.needs_you);
        entries.push(Entry { depth: 1, ..Entry::new(more, Target::Action(all)) });
    }
    for entry in &entries {
        let row = painter.cut(area, Direction::Up, ROW_HEIGHT);
        list::paint_entry(painter, painter.inset(row, 8.0, 0.0), Role::TreeItem, entry);
    }
}
