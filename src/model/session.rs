//! Workspaces and sessions. They are stored as JSON, so a change to these types needs a default or a migration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::agent::{AgentChoice, Conversation};
use super::approval::Level;
use super::pane::State;
use super::profile::ExtraPane;
use super::team::Team;
use crate::base::{PaneId, SessionId, Time, WorkspaceId};

/// How many ports each session has to itself.
pub const PORTS: u16 = 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace {
    pub id: WorkspaceId,
    pub name: String,
    /// At least one. That of a repository is in its main checkout.
    pub folders: Vec<PathBuf>,
    /// The set-up commands that the user has agreed to, each with its folder.
    pub trusted: Vec<Setup>,
    /// The digest of each of the repository's profiles that the user has agreed to, by its name.
    #[serde(default)]
    pub trusted_profiles: BTreeMap<String, String>,
}

/// The command that a repository wants run in each new worktree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub folder: PathBuf,
    pub command: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    pub id: SessionId,
    pub workspace: WorkspaceId,
    /// What the user has called it.
    pub name: Option<String>,
    /// The start of its first prompt.
    pub topic: Option<String>,
    pub pinned: bool,
    pub phase: Phase,
    /// One for each folder of the workspace. Programs start in the first.
    pub checkouts: Vec<Checkout>,
    pub members: Vec<Member>,
    /// `None` follows the settings.
    pub approvals: Option<Level>,
    pub first_port: Option<u16>,
    pub created: Time,
    /// When a window last turned to it or away from it.
    pub shown: Option<Time>,
    /// Set where it was made from a profile.
    #[serde(default)]
    pub team: Option<Team>,
    /// The profile's panes beside the agents.
    #[serde(default)]
    pub extras: Vec<(PaneId, ExtraPane)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Open,
    /// Nothing runs. Its worktrees stay.
    Archived,
    /// Its worktrees are put away, and can be restored.
    Removed {
        kept_bytes: u64,
        /// The build caches that were not kept.
        dropped: Vec<PathBuf>,
    },
}

/// Where a session has one of its workspace's folders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkout {
    pub path: PathBuf,
    /// `None` outside a repository, and with a detached head.
    pub branch: Option<String>,
    /// Set where `path` is in a linked worktree.
    pub worktree: Option<LinkedWorktree>,
    /// The folder was deleted by something else.
    pub missing: bool,
    /// The trusted command that has yet to run to its end here.
    pub setup: Option<Setup>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkedWorktree {
    pub top: PathBuf,
    /// The main checkout.
    pub repository: PathBuf,
}

/// One of a session's agents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    /// The same for the session's whole life. Daemon and window know the pane only while the session is loaded.
    pub pane: PaneId,
    pub choice: AgentChoice,
    pub conversation: Option<Conversation>,
    #[serde(default)]
    pub seat: Seat,
}

/// A member's place in a team. Outside one it is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seat {
    pub role: String,
    pub capabilities: Vec<String>,
    /// Its own worktrees. With none, it works in the session's.
    pub checkouts: Vec<Checkout>,
    /// It starts only for mail, for a task, or when the user wakes it. Its first start clears this.
    pub lazy: bool,
}

/// Where a session should work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Site {
    /// The workspace's own folders.
    Folder,
    /// The worktree that has this branch, or else a new one. With no name, a new branch is named after the prompt.
    /// A new branch starts at `base`, or else at the main checkout's head.
    Branch { name: Option<String>, base: Option<String> },
    /// A worktree that exists, of the workspace's first folder.
    Worktree(PathBuf),
}

/// The new-session form, filled in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub workspace: WorkspaceId,
    pub name: Option<String>,
    pub prompt: Option<String>,
    /// With a profile, it is for the roles that name no agent.
    pub choice: AgentChoice,
    /// The name of the profile to make a team from. The prompt goes to its lead.
    pub profile: Option<String>,
    pub site: Site,
    pub approvals: Option<Level>,
    /// Start it even if memory is short.
    pub despite_memory: bool,
}

/// What the new-session form needs to know of a workspace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Survey {
    /// Of the first folder. `None` where that is in no repository.
    pub repository: Option<Repository>,
    /// The commands that would run in new worktrees, had the user trusted them.
    pub untrusted: Vec<Setup>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repository {
    /// The main checkout's branch.
    pub head: Option<String>,
    /// Local ones, then those of remotes, as `origin/main`.
    pub branches: Vec<String>,
    /// The main checkout comes first, unless the repository is bare.
    pub worktrees: Vec<Worktree>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Worktree {
    pub path: PathBuf,
    pub branch: Option<String>,
    pub main: bool,
    /// Git still lists it, but its folder is gone.
    pub missing: bool,
}

/// Of all of a session's processes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// In percent of one core.
    pub cpu: f32,
    pub memory_bytes: u64,
    pub processes: usize,
}

impl Checkout {
    /// All that the session may edit here.
    pub fn root(&self) -> &Path {
        self.worktree.as_ref().map_or(&self.path, |worktree| &worktree.top)
    }
}

/// The first that any of them has.
pub fn branch_of(checkouts: &[Checkout]) -> Option<&str> {
    checkouts.iter().find_map(|checkout| checkout.branch.as_deref())
}

impl Session {
    pub fn title(&self) -> &str {
        let branch = || self.checkouts.iter().find(|checkout| checkout.worktree.is_some())?.branch.as_ref();
        let agent = || self.team.as_ref().map(|team| &team.profile).or(self.members.first().map(|member| &member.name));
        self.name.as_ref().or(self.topic.as_ref()).or_else(branch).or_else(agent).map_or("", String::as_str)
    }

    pub fn path(&self) -> &Path {
        self.checkouts.first().map_or(Path::new("/"), |checkout| &checkout.path)
    }

    pub fn branch(&self) -> Option<&str> {
        branch_of(&self.checkouts)
    }

    pub fn member(&self, pane: PaneId) -> Option<&Member> {
        self.members.iter().find(|member| member.pane == pane)
    }

    /// Where a member works.
    pub fn checkouts_of<'own>(&'own self, member: &'own Member) -> &'own [Checkout] {
        if member.seat.checkouts.is_empty() { &self.checkouts } else { &member.seat.checkouts }
    }

    /// Where a member or any other pane works.
    pub fn checkouts_at(&self, pane: PaneId) -> &[Checkout] {
        self.member(pane).map_or(&self.checkouts, |member| self.checkouts_of(member))
    }

    /// The shared ones, then each member's own.
    pub fn all_checkouts(&self) -> impl Iterator<Item = &Checkout> {
        self.checkouts.iter().chain(self.members.iter().flat_map(|member| &member.seat.checkouts))
    }

    pub fn all_checkouts_mut(&mut self) -> impl Iterator<Item = &mut Checkout> {
        self.checkouts.iter_mut().chain(self.members.iter_mut().flat_map(|member| &mut member.seat.checkouts))
    }

    pub fn member_mut(&mut self, pane: PaneId) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.pane == pane)
    }

    /// With no name, the first, which in a team is the lead. The error lists the names.
    pub fn member_named(&self, name: Option<&str>) -> Result<&Member, String> {
        let found = self.members.iter().find(|member| name.is_none_or(|name| member.name.eq_ignore_ascii_case(name)));
        found.ok_or_else(|| {
            let names: Vec<_> = self.members.iter().map(|member| member.name.as_str()).collect();
            format!("session {} has no member {:?}; it has {}", self.id, name.unwrap_or_default(), names.join(", "))
        })
    }

    pub fn extra(&self, pane: PaneId) -> Option<&ExtraPane> {
        self.extras.iter().find(|(each, _)| *each == pane).map(|(_, extra)| extra)
    }

    /// The members' panes, then the extra ones.
    pub fn own_panes(&self) -> impl Iterator<Item = PaneId> {
        self.members.iter().map(|member| member.pane).chain(self.extras.iter().map(|(pane, _)| *pane))
    }

    /// Those that run whenever the session does.
    pub fn eager_panes(&self) -> impl Iterator<Item = PaneId> {
        let members = self.members.iter().filter(|member| !member.seat.lazy).map(|member| member.pane);
        members.chain(self.extras.iter().map(|(pane, _)| *pane))
    }

    /// The lead, if the team is a native one.
    pub fn native_lead(&self) -> Option<&Member> {
        self.member(self.team.as_ref().filter(|team| team.rules.native)?.lead)
    }

    /// The team, if its members use TeamBus.
    pub fn bus_team(&self) -> Option<&Team> {
        self.team.as_ref().filter(|team| !team.rules.native)
    }

    /// That of the member which most wants a look. A member with no pane has `Exited`.
    pub fn state(&self, state_of: impl Fn(PaneId) -> Option<State>) -> State {
        use State::{Blocked, Done, Error, Exited, Idle, Unknown, Working};
        let states: Vec<_> = self.members.iter().filter_map(|member| state_of(member.pane)).collect();
        [Blocked, Error, Working, Unknown, Done, Idle]
            .into_iter()
            .find(|state| states.contains(state))
            .unwrap_or(Exited)
    }
}
