//! Every pane on one line each, with those that need a person on top.

use accesskit::Role;
use foldhash::HashSet;

use super::{bars, state};
use crate::base::PaneId;
use crate::base::geometry::Rect;
use crate::client::Mirror;
use crate::config::Theme;
use crate::gui::target::Target;
use crate::gui::widgets::list::{Entry, List};
use crate::gui::widgets::painter::{Label, Painter};
use crate::message;
use crate::model::layout::Desk;
use crate::model::pane::{PaneInfo, State};

const ROW_HEIGHT: f32 = 26.0;

#[derive(Default)]
pub struct Sidebar {
    pub list: List,
    /// Panes whose child records are hidden.
    pub folded: HashSet<PaneId>,
}

pub fn pane_entry(pane: &PaneInfo, theme: &Theme, target: Target) -> Entry {
    let (icon, color) = state::pane_icon(pane, theme);
    let loud = matches!(pane.state(), State::Blocked | State::Error);
    Entry {
        icon: Some((icon, color)),
        trailing: Some(Label::new(state::pane_word(pane), if loud { color } else { theme.dim })),
        detail: Some(Label::new(state::program(pane), theme.dim)),
        ..Entry::new(Label::new(state::name(pane), theme.text), target)
    }
}

impl Sidebar {
    pub fn paint(&mut self, painter: &mut Painter<'_>, area: Rect, mirror: &Mirror, desk: &Desk) {
        let theme = painter.theme;
        let mut entries = Vec::new();
        let mut section = |title: &str, rows: Vec<Entry>, count: usize| {
            if !rows.is_empty() {
                entries.push(Entry {
                    trailing: Some(Label::new(count.to_string(), theme.dim)),
                    ..Entry::heading(title, theme.dim)
                });
                entries.extend(rows);
            }
        };
        let waiting = |pane: &&PaneInfo| Entry {
            trailing: Some(Label::new(state::need(&pane.status.summary), theme.dim)),
            ..pane_entry(pane, theme, Target::SidebarPane(pane.id))
        };
        let blocked = mirror.blocked();
        section(&message!("state-blocked"), blocked.iter().map(waiting).collect(), blocked.len());
        let mut elsewhere = mirror.panes.iter().collect::<std::collections::BTreeMap<_, _>>();
        for tab in &desk.tabs {
            let panes: Vec<_> = tab.panes().iter().filter_map(|pane| elsewhere.remove(pane)).collect();
            section(&bars::tab_name(mirror, tab), self.rows(&panes, theme, desk.focused()), panes.len());
        }
        let panes: Vec<_> = elsewhere.into_values().collect();
        section(&message!("sidebar-elsewhere"), self.rows(&panes, theme, None), panes.len());
        painter.region(area, Target::Sidebar, Role::Tree, message!("sidebar"));
        self.list.paint(painter, area, ROW_HEIGHT, Role::TreeItem, &entries);
    }

    fn rows(&self, panes: &[&PaneInfo], theme: &Theme, focused: Option<PaneId>) -> Vec<Entry> {
        let mut rows = Vec::new();
        for pane in panes {
            let (target, open) = (Target::SidebarPane(pane.id), !self.folded.contains(&pane.id));
            let children = if pane.exit.is_none() { &pane.status.children[..] } else { &[] };
            let fold = (!children.is_empty()).then_some((open, Target::Fold(pane.id)));
            rows.push(Entry { chosen: focused == Some(pane.id), fold, ..pane_entry(pane, theme, target) });
            rows.extend(children.iter().filter(|_| open).map(|child| Entry {
                icon: Some(state::icon(child.state, theme)),
                trailing: Some(Label::new(state::word(child), theme.dim)),
                depth: 1,
                ..Entry::new(
                    Label::new(child.title.as_ref().or(child.message.as_ref()).unwrap_or(&child.id), theme.dim),
                    target,
                )
            }));
        }
        rows
    }
}
