//! The order of sessions, and how one looks in a list.

use std::path::Path;

use foldhash::HashMap;

use super::{state, words};
use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::client::Mirror;
use crate::config::Theme;
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::painter::Label;
use crate::message;
use crate::model::color::Rgb;
use crate::model::pane::{Exit, PaneInfo, State};
use crate::model::session::{Checkout, Member, Phase, Session, branch_of};

pub fn current(mirror: &Mirror) -> Option<&Session> {
    mirror.sessions.get(&mirror.desk.as_ref()?.session?)
}

pub fn of_pane<'mirror>(mirror: &'mirror Mirror, pane: &PaneInfo) -> Option<&'mirror Session> {
    mirror.sessions.get(&pane.session?)
}

/// Whether the pane has its only agent. In a team, each member goes by its own name.
pub fn stands_for(session: &Session, pane: PaneId) -> bool {
    session.team.is_none() && matches!(&session.members[..], [one] if one.pane == pane)
}

pub fn leads(session: &Session, pane: PaneId) -> bool {
    session.team.as_ref().is_some_and(|team| team.lead == pane)
}

/// That of a member which has a worktree of its own.
pub fn own_branch(session: &Session, pane: PaneId) -> Option<&str> {
    branch_of(&session.member(pane)?.seat.checkouts)
}

/// In a team, the lead.
pub fn first_member(session: &Session) -> Option<&Member> {
    session.team.as_ref().and_then(|team| session.member(team.lead)).or(session.members.first())
}

/// For a tab of members without their lead, since a large team has many tabs.
pub fn team_tab_name(session: &Session, panes: &[PaneId]) -> Option<String> {
    session.team.as_ref().filter(|team| !panes.contains(&team.lead))?;
    let first = session.members.iter().find(|member| panes.contains(&member.pane))?;
    Some(message!("team-tab", name = &first.name, others = panes.len() - 1))
}

pub fn workspace_name(mirror: &Mirror, workspace: WorkspaceId) -> &str {
    mirror.workspaces.iter().find(|each| each.id == workspace).map_or("", |workspace| &workspace.name)
}

/// A workspace's open sessions: each pinned one by itself, then those of each worktree together, oldest first.
/// No state has a say in the order, so rows do not move under the pointer.
pub fn groups(mirror: &Mirror, workspace: WorkspaceId) -> Vec<Vec<&Session>> {
    let open =
        mirror.sessions.values().filter(|session| session.workspace == workspace && session.phase == Phase::Open);
    let (pinned, rest): (Vec<_>, Vec<_>) = open.partition(|session| session.pinned);
    let mut groups: Vec<_> = pinned.into_iter().map(|session| vec![session]).collect();
    let mut places = HashMap::default();
    for session in rest {
        let root = session.checkouts.first().map_or(Path::new(""), Checkout::root);
        let place = *places.entry(root.as_os_str()).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(session);
    }
    groups
}

/// The open ones, as the sidebar has them.
pub fn in_order(mirror: &Mirror) -> Vec<SessionId> {
    let groups = mirror.workspaces.iter().flat_map(|workspace| groups(mirror, workspace.id));
    groups.flatten().map(|session| session.id).collect()
}

pub fn is_missing(session: &Session) -> bool {
    !matches!(session.phase, Phase::Removed { .. }) && session.all_checkouts().any(|checkout| checkout.missing)
}

/// The member that most wants a look.
fn speaker<'mirror>(mirror: &'mirror Mirror, session: &Session) -> Option<&'mirror PaneInfo> {
    let state = mirror.state_of(session);
    let panes = session.members.iter().filter_map(|member| mirror.panes.get(&member.pane));
    panes.filter(|pane| pane.state() == state).min_by_key(|pane| state::trouble(pane).is_none())
}

pub fn icon(mirror: &Mirror, session: &Session, theme: &Theme) -> (Icon, Rgb) {
    match speaker(mirror, session) {
        _ if session.phase != Phase::Open => (Icon::Archive, theme.dim),
        Some(pane) => state::pane_icon(pane, theme),
        None => (Icon::Pause, theme.dim),
    }
}

pub fn word(mirror: &Mirror, session: &Session, theme: &Theme) -> Label {
    match (&session.phase, speaker(mirror, session)) {
        (Phase::Archived, _) => Label::new(message!("session-archived"), theme.dim),
        (Phase::Removed { kept_bytes, .. }, _) => {
            Label::new(message!("session-removed", kept = words::bytes(*kept_bytes)), theme.dim)
        }
        _ if is_missing(session) => Label::new(message!("session-missing"), theme.failed),
        (_, Some(pane)) => Label::new(state::pane_word(pane), state::pane_icon(pane, theme).1),
        (_, None) => Label::new(message!("exit-asleep"), theme.dim),
    }
}

/// The word, where the shape does not say enough.
pub fn remark(mirror: &Mirror, session: &Session, theme: &Theme) -> Option<Label> {
    let notable = |pane: &PaneInfo| {
        let failed = !matches!(pane.exit, None | Some(Exit::Asleep | Exit::Code(0)));
        failed || state::trouble(pane).is_some() || pane.state() == State::Error
    };
    if is_missing(session) || speaker(mirror, session).is_some_and(notable) {
        return Some(word(mirror, session, theme));
    }
    let agents = session.members.iter().filter_map(|member| mirror.panes.get(&member.pane)?.agent.as_ref());
    let held: usize = agents.map(|agent| agent.queued).sum();
    (held > 0).then(|| Label::new(message!("held-count", count = held), theme.dim))
}
