//! Requests about launch profiles, and about who is in a team. `Draft::profile` starts one.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::model::agent::AgentChoice;
use crate::model::profile::{Profile, ProfileOffer, Role};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TeamRequest {
    /// Gives `Profiles`, one for each name: the built-in ones, the user's, and those of the workspace's repository.
    /// After them come the repository's that are not trusted, and would hide one of those if they were.
    Profiles(Option<WorkspaceId>),
    /// The same for the workspace of these folders, which need not have been added.
    ProfilesAt(Vec<PathBuf>),
    /// Writes the profile's file, and keeps the comments of the one that it replaces. Fails, and writes nothing, if the
    /// profile is not valid or another file has its name. What the user saves is trusted.
    Save {
        /// With none, the file is the user's.
        repository_of: Option<WorkspaceId>,
        /// The name that it had when it was opened.
        replaces: Option<String>,
        profile: Box<Profile>,
    },
    /// Deletes a file of the user's.
    Delete(String),
    /// Records the user's consent to a repository's profile, as it was when it had this digest.
    Trust { workspace: WorkspaceId, name: String, digest: String },
    /// Gives `Notes`.
    Member(SessionId, MemberChange),
    /// Gives `Demo` once a scripted team runs in a new scratch repository. A window turns to its session.
    Demo { agents: u32 },
    /// Gives `Notes` once the demo is deleted, with its repository. Without `force`, work of the user's there is a refusal.
    RemoveDemo { force: bool },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MemberChange {
    /// A name that is taken gets a number.
    Add(Box<Role>),
    /// Ends its agent, and starts it again in its conversation, or in a new one.
    Restart {
        pane: PaneId,
        afresh: bool,
    },
    /// It keeps its name, role prompt, worktree, mail and tasks.
    Swap(PaneId, Box<AgentChoice>),
    /// Its tasks go back to the board. No work in its worktree is lost.
    Remove(PaneId),
    MakeLead(PaneId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TeamReply {
    Profiles(Vec<ProfileOffer>),
    /// Sentences that the user should read.
    Notes(Vec<String>),
    Demo(SessionId),
}
