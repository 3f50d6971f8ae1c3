//! What the palette and its pickers offer.

use std::cmp::Reverse;

use strum::IntoEnumIterator;

use super::bus::mailbox::Recipients;
use super::fields::Setting;
use super::{action_label, sessions, state, words};
use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::client::Mirror;
use crate::message;
use crate::model::action::Action;
use crate::model::approval::Level;
use crate::model::pane::PaneInfo;
use crate::model::session::{Phase, Repository, Session, Site};

/// What follows this in a row is searched too, but is dim.
pub const DETAIL: &str = "   ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    Action(Action),
    Session(SessionId),
    Pane(PaneId),
    /// Runs the action on it.
    Workspace(WorkspaceId, Action),
    /// Moves the session there.
    Site(SessionId, Site),
    /// Shows this team, and runs the action.
    Team(SessionId, Action),
    Recipients(SessionId, Recipients),
    /// With whether it is in the broadcast.
    Broadcast(PaneId, bool),
    Theme(String),
    Keymap(String),
    Link(String),
    Approvals(Vec<SessionId>, Option<Level>),
    /// For the form on view.
    Setting(Setting),
    /// Opens a workspace of these folders.
    Open(Vec<String>),
    /// Asks for one more beside these.
    AnotherFolder(Vec<String>),
    /// Puts this text in the field.
    Complete(String),
}

pub struct Candidate {
    pub choice: Choice,
    pub text: String,
    /// At the right edge, and not searched.
    pub note: String,
}

impl Candidate {
    pub fn new(choice: Choice, text: impl Into<String>) -> Self {
        Self { choice, text: text.into(), note: String::new() }
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

impl Choice {
    pub fn section(&self) -> Option<String> {
        Some(match self {
            Self::Action(_) => message!("palette-commands"),
            Self::Session(_) => message!("sessions-title"),
            Self::Pane(_) => message!("palette-panes"),
            Self::Site(..) => message!("palette-sites"),
            Self::Theme(_) => message!("palette-themes"),
            Self::Keymap(_) => message!("palette-keymaps"),
            Self::Link(_) => message!("palette-links"),
            Self::Team(..) | Self::Recipients(..) | Self::Broadcast(..) => return None,
            Self::Complete(_) => message!("palette-folders"),
            Self::Workspace(..) | Self::Approvals(..) | Self::Setting(_) | Self::Open(_) | Self::AnotherFolder(_) => {
                return None;
            }
        })
    }
}

/// Commands, open sessions and panes. The session that was left last comes first, so that Enter goes back to it.
pub fn everything(mirror: &Mirror) -> Vec<Candidate> {
    let actions = Action::iter().filter(|action| !matches!(action, Action::Palette | Action::LeaveMode));
    let commands = actions.map(|action| Candidate::new(Choice::Action(action), action_label(action)));
    let current = sessions::current(mirror).map(|session| session.id);
    let mut open: Vec<_> = mirror.sessions.values().filter(|session| session.phase == Phase::Open).collect();
    open.sort_by_key(|session| (Some(session.id) == current, Reverse(session.shown.unwrap_or(session.created))));
    let open = open.into_iter().map(|session| {
        let workspace = sessions::workspace_name(mirror, session.workspace);
        Candidate::new(
            Choice::Session(session.id),
            [session.title(), &words::site(&session.checkouts), workspace].join(DETAIL),
        )
    });
    // A session stands for its only agent.
    let is_only_agent =
        |pane: &PaneInfo| sessions::of_pane(mirror, pane).is_some_and(|session| sessions::stands_for(session, pane.id));
    let panes = mirror.panes.values().filter(|each| !is_only_agent(each)).map(|each| pane(mirror, each));
    commands.chain(open).chain(panes).collect()
}

pub fn pane(mirror: &Mirror, pane: &PaneInfo) -> Candidate {
    let place = sessions::of_pane(mirror, pane).map_or_else(|| state::folder_name(pane), |it| it.title().into());
    let (name, program) = state::names(mirror, pane);
    let parts: Vec<_> = [name, program, &place].into_iter().filter(|part| !part.is_empty()).collect();
    Candidate::new(Choice::Pane(pane.id), parts.join(DETAIL))
}

/// The plain folder, the worktrees, and the branches that have none.
pub fn sites(repository: &Repository, choice: impl Fn(Site) -> Choice) -> Vec<Candidate> {
    let folder = match &repository.head {
        Some(branch) => message!("site-folder-on", branch = branch),
        None => message!("site-folder"),
    };
    let mut sites = vec![Candidate::new(choice(Site::Folder), folder).note(message!("site-folder-note"))];
    let present = || repository.worktrees.iter().filter(|worktree| !worktree.missing);
    sites.extend(present().filter(|worktree| !worktree.main).map(|worktree| {
        let name = worktree.branch.clone().unwrap_or_else(|| words::folder_name(&worktree.path));
        Candidate::new(choice(Site::Worktree(worktree.path.clone())), name).note(message!("site-worktree-note"))
    }));
    let taken: foldhash::HashSet<_> = present().filter_map(|worktree| worktree.branch.as_ref()).collect();
    sites.extend(repository.branches.iter().filter(|branch| !taken.contains(branch)).map(|branch| {
        let site = Site::Branch { name: Some(branch.clone()), base: None };
        Candidate::new(choice(site), branch).note(message!("site-branch-note"))
    }));
    sites
}

/// Where a session is not already.
pub fn other_sites(repository: &Repository, session: &Session) -> Vec<Candidate> {
    let top = session.checkouts.first().and_then(|checkout| checkout.worktree.as_ref()).map(|worktree| &worktree.top);
    let here = Choice::Site(session.id, top.cloned().map_or(Site::Folder, Site::Worktree));
    let mut sites = sites(repository, |site| Choice::Site(session.id, site));
    sites.retain(|candidate| candidate.choice != here);
    sites
}

/// The rows for a path that is being typed, beside the folders that were chosen before it.
pub fn folders(chosen: &[String], typed: &str, found: &[String]) -> Vec<Candidate> {
    let typed = typed.trim();
    let all: Vec<_> = chosen.iter().cloned().chain((!typed.is_empty()).then(|| typed.to_owned())).collect();
    let mut rows = Vec::new();
    if !all.is_empty() {
        let open = message!("folders-open", folders = all.join(", "));
        rows.push(Candidate::new(Choice::Open(all.clone()), open).note(message!("key-enter")));
        rows.push(Candidate::new(Choice::AnotherFolder(all), message!("folders-another")));
    }
    let complete = |folder: &String| format!("{}/", folder.trim_end_matches('/'));
    rows.extend(found.iter().map(|folder| Candidate::new(Choice::Complete(complete(folder)), folder)));
    rows
}
