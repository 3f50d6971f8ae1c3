//! Requests about workspaces and sessions.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::model::agent::AgentChoice;
use crate::model::approval::Level;
use crate::model::pane::PaneInfo;
use crate::model::session::{Draft, Session, Setup, Site, Survey, Usage, Workspace};

/// Programs that these start get the environment of `Request::Introduce` or `Request::OpenWindow`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SessionRequest {
    /// Gives `Workspace`: the one that has exactly these folders, or a new one. A leading `~` is the home folder.
    AddWorkspace(Vec<PathBuf>),
    RenameWorkspace(WorkspaceId, String),
    /// Refused while it has sessions. Touches no folder.
    ForgetWorkspace(WorkspaceId),
    /// Gives `Survey`.
    Survey(WorkspaceId),
    /// Records the user's consent to exactly these commands.
    Trust(WorkspaceId, Vec<Setup>),
    /// Gives `Paths`: the folders whose paths start with this text, for completion.
    Folders(String),
    /// Gives `Paths`: up to 50 of the files in a pane's worktree that match this text best, relative to its folder.
    Files(PaneId, String),

    /// Gives `Created` once the agent or the set-up command runs, or `ShortOfMemory`. A window turns to the session.
    New(Box<Draft>),
    /// Gives `List`.
    List,
    /// Turns the window to a session, or to its panes that are in none.
    Show(Option<SessionId>),
    /// Gives `Notes`. Tries every session, and fails with the causes of all that it could not change.
    Change(Vec<SessionId>, SessionChange),
    /// Gives `Notes`. Starts the member of this pane again, in its conversation.
    Wake(PaneId),
    /// Gives `Usage`, with the CPU share since the last such request, or else over a moment.
    Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SessionChange {
    Pin(bool),
    /// `None` goes back to the first prompt.
    Rename(Option<String>),
    Approvals(Option<Level>),
    /// Ends the turns that run.
    Interrupt,
    /// Ends the agents that are not at work, until they are wanted.
    Sleep,
    /// Starts the agents that do not run. Also reopens an archived session.
    Resume,
    AddAgent(AgentChoice),
    /// New shells start there, and each agent moves there once its turn is over.
    Switch(Site),
    /// Ends all of its processes.
    Archive,
    /// As `Archive`, and puts its worktrees away.
    Remove,
    /// Undoes `Remove`, or makes a worktree that was deleted elsewhere again.
    Restore,
    /// Deletes all that Muster keeps of a removed session, for good. Its branch stays.
    Purge,
}

impl SessionChange {
    /// Whether it may start an agent or git.
    pub fn runs_programs(&self) -> bool {
        !matches!(
            self,
            Self::Pin(_) | Self::Rename(_) | Self::Approvals(_) | Self::Interrupt | Self::Sleep | Self::Archive
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SessionReply {
    Workspace(WorkspaceId),
    Survey(Survey),
    Paths(Vec<String>),
    /// With sentences that the user should read, as has `Notes`.
    Created(SessionId, Vec<String>),
    ShortOfMemory {
        needed_bytes: u64,
        available_bytes: u64,
    },
    List {
        workspaces: Vec<Workspace>,
        sessions: Vec<Session>,
        panes: Vec<PaneInfo>,
    },
    Notes(Vec<String>),
    Usage(Vec<(SessionId, Usage)>),
}
