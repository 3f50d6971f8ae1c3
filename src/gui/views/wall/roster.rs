//! Who is on the wall, in which order, and under which name.

use crate::base::{PaneId, SessionId};
use crate::client::Mirror;
use crate::config::Theme;
use crate::gui::views::{inbox, sessions, state, words};
use crate::gui::widgets::icon::Icon;
use crate::message;
use crate::model::color::Rgb;
use crate::model::pane::{Exit, PaneInfo, State};
use crate::model::session::Phase;

/// In the wall's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
pub enum Group {
    NeedsYou,
    Failed,
    Working,
    Done,
    Idle,
    Asleep,
}

impl Group {
    /// A member has no pane until its session is loaded.
    pub fn of(pane: Option<&PaneInfo>) -> Self {
        let Some(pane) = pane else { return Self::Asleep };
        match (&pane.exit, pane.state()) {
            (Some(Exit::Asleep | Exit::Code(0)), _) => Self::Asleep,
            (Some(_), _) => Self::Failed,
            _ if inbox::is_troubled(pane) => Self::Failed,
            (_, State::Blocked) => Self::NeedsYou,
            (_, State::Working) => Self::Working,
            (_, State::Done) => Self::Done,
            _ => Self::Idle,
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::NeedsYou => message!("state-blocked"),
            Self::Failed => message!("state-error"),
            Self::Working => message!("state-working"),
            Self::Done => message!("state-done"),
            Self::Idle => message!("state-idle"),
            Self::Asleep => message!("exit-asleep"),
        }
    }

    pub fn icon(self, theme: &Theme) -> (Icon, Rgb) {
        match self {
            Self::NeedsYou => state::icon(State::Blocked, theme),
            Self::Failed => state::icon(State::Error, theme),
            Self::Working => state::icon(State::Working, theme),
            Self::Done => state::icon(State::Done, theme),
            Self::Idle => state::icon(State::Idle, theme),
            Self::Asleep => (Icon::Pause, theme.dim),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Agent {
    pub pane: PaneId,
    pub session: Option<SessionId>,
}

/// By group. Those that need a person come longest wait first, and the rest by workspace, session and pane, so that
/// a team stays together.
pub fn everyone(mirror: &Mirror) -> Vec<(Group, Agent)> {
    let open = mirror.sessions.values().filter(|session| session.phase == Phase::Open);
    let members = open.flat_map(|session| session.members.iter().map(|member| (member.pane, Some(session.id))));
    let others = mirror.panes.values().filter(|pane| {
        let is_member = sessions::of_pane(mirror, pane).is_some_and(|session| session.member(pane.id).is_some());
        !is_member && (pane.agent.is_some() || !matches!(pane.state(), State::Unknown | State::Exited))
    });
    let all = members.chain(others.map(|pane| (pane.id, pane.session)));
    let mut all: Vec<_> =
        all.map(|(pane, session)| (Group::of(mirror.panes.get(&pane)), Agent { pane, session })).collect();
    all.sort_by_cached_key(|(group, agent)| {
        let waiting = mirror.panes.get(&agent.pane).filter(|_| *group == Group::NeedsYou);
        let workspace = agent.session.and_then(|session| mirror.sessions.get(&session)).map(|it| it.workspace);
        (*group, waiting.map(|pane| pane.state_order), workspace, agent.session, agent.pane)
    });
    all.dedup_by_key(|(_, agent)| agent.pane);
    all
}

impl Agent {
    /// Its name, and where it belongs if the name does not say. `None` once it is gone.
    pub fn names(self, mirror: &Mirror) -> Option<(String, String)> {
        let session = self.session.and_then(|session| mirror.sessions.get(&session));
        let member = session.filter(|session| session.phase == Phase::Open).and_then(|it| it.member(self.pane));
        Some(match (session, member) {
            (Some(session), Some(_)) if session.members.len() == 1 && session.team.is_none() => {
                (session.title().into(), String::new())
            }
            (Some(session), Some(member)) => (member.name.clone(), session.title().into()),
            _ => {
                let pane = mirror.panes.get(&self.pane)?;
                let place = session.map_or_else(|| state::folder_name(pane), |session| session.title().into());
                (state::name(pane).into(), place)
            }
        })
    }

    /// Each word must be in its names, its role, its CLI, its workspace or its branch. The words are in lower case.
    pub fn matches(self, mirror: &Mirror, words: &[&str]) -> bool {
        if words.is_empty() {
            return true;
        }
        let (name, place) = self.names(mirror).unwrap_or_default();
        let session = self.session.and_then(|session| mirror.sessions.get(&session));
        let running = || Some(&mirror.panes.get(&self.pane)?.agent.as_ref()?.name);
        let member = session.and_then(|session| session.member(self.pane));
        let program = member.map(|member| &member.choice.agent).or_else(running);
        let workspace = session.map_or("", |session| sessions::workspace_name(mirror, session.workspace));
        let program = program.map_or("", String::as_str);
        let site = session.map(|session| words::site(session.checkouts_at(self.pane))).unwrap_or_default();
        let role = member.map_or("", |member| &member.seat.role);
        let all = format!("{name} {place} {role} {program} {workspace} {site}").to_lowercase();
        words.iter().all(|word| all.contains(word))
    }
}

/// Whether the wall would look the same, as after most of the titles and messages that a busy agent sends.
pub fn looks_alike(mirror: &Mirror, old: &PaneInfo, new: &PaneInfo) -> bool {
    (old.state(), &old.exit, &old.agent, old.session, old.since, old.status.summary.progress, &old.directory)
        == (new.state(), &new.exit, &new.agent, new.session, new.since, new.status.summary.progress, &new.directory)
        && state::names(mirror, old) == state::names(mirror, new)
}
