//! Sessions as scripts and people read them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::output::{print_json, print_table};
use super::session::{self, ask};
use super::unexpected_reply;
use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::client::Connection;
use crate::model::approval::Level;
use crate::model::pane::{Exit, Need, PaneInfo, State};
use crate::model::session::{PORTS, Phase, Session, Usage};
use crate::protocol::{SessionReply, SessionRequest};

/// Scripts rely on these names.
#[derive(Serialize)]
pub struct Listed<'list> {
    id: SessionId,
    title: &'list str,
    state: State,
    path: &'list Path,
    branch: Option<&'list str>,
    pub members: Vec<ListedMember<'list>>,
    profile: Option<&'list str>,
    workspace: WorkspaceId,
    phase: &'static str,
    pinned: bool,
    paths: Vec<&'list Path>,
    missing: bool,
    ports: Option<[u16; 2]>,
    approvals: Option<Level>,
    kept_bytes: u64,
    dropped: &'list [PathBuf],
    #[serde(flatten)]
    usage: Option<Usage>,
}

#[derive(Serialize)]
pub struct ListedMember<'list> {
    name: &'list str,
    pane: PaneId,
    state: State,
    agent: &'list str,
    need: Option<Need>,
    asleep: bool,
    conversation: Option<&'list str>,
    role: Option<&'list str>,
    lead: bool,
    capabilities: &'list [String],
    path: &'list Path,
    branch: Option<&'list str>,
}

impl ListedMember<'_> {
    pub fn row(&self) -> [String; 6] {
        let state = if self.asleep { "asleep" } else { self.state.into() };
        let role = format!("{} {}", self.role.unwrap_or_default(), if self.lead { "(leads)" } else { "" });
        [self.name, role.trim(), state, self.agent, &self.pane.to_string(), self.branch.unwrap_or_default()]
            .map(String::from)
    }
}

impl<'list> Listed<'list> {
    pub fn new(session: &'list Session, pane_of: impl Fn(PaneId) -> Option<&'list PaneInfo>) -> Self {
        let (phase, kept_bytes, dropped) = match &session.phase {
            Phase::Open => ("open", 0, &[][..]),
            Phase::Archived => ("archived", 0, &[][..]),
            Phase::Removed { kept_bytes, dropped } => ("removed", *kept_bytes, &dropped[..]),
        };
        let members = session.members.iter().map(|member| {
            let (pane, checkouts) = (pane_of(member.pane), session.checkouts_of(member));
            ListedMember {
                name: &member.name,
                pane: member.pane,
                state: pane.map_or(State::Exited, PaneInfo::state),
                agent: &member.choice.agent,
                need: pane.filter(|pane| pane.exit.is_none()).and_then(|pane| pane.status.summary.need),
                asleep: pane.is_none_or(|pane| pane.exit == Some(Exit::Asleep)),
                conversation: member.conversation.as_ref().map(|conversation| conversation.id.as_str()),
                role: Some(member.seat.role.as_str()).filter(|role| !role.is_empty()),
                lead: session.team.as_ref().is_some_and(|team| team.lead == member.pane),
                capabilities: &member.seat.capabilities,
                path: checkouts.first().map_or(session.path(), |checkout| &checkout.path),
                branch: checkouts.iter().find_map(|checkout| checkout.branch.as_deref()),
            }
        });
        Self {
            id: session.id,
            title: session.title(),
            state: session.state(|pane| pane_of(pane).map(PaneInfo::state)),
            path: session.path(),
            branch: session.branch(),
            members: members.collect(),
            profile: session.team.as_ref().map(|team| team.profile.as_str()),
            workspace: session.workspace,
            phase,
            pinned: session.pinned,
            paths: session.checkouts.iter().map(|checkout| checkout.path.as_path()).collect(),
            missing: session.all_checkouts().any(|checkout| checkout.missing),
            ports: session.first_port.map(|first| [first, first + PORTS - 1]),
            approvals: session.approvals,
            kept_bytes,
            dropped,
            usage: None,
        }
    }

    fn row(&self) -> [String; 6] {
        let state = match self.phase {
            "open" if self.missing => "missing",
            "open" if self.members.iter().all(|member| member.asleep) => "asleep",
            "open" => self.state.into(),
            phase => phase,
        };
        let takes = match self.usage {
            _ if self.phase == "removed" => format!("{} kept", size(self.kept_bytes)),
            Some(usage) => format!("{:.0}% CPU, {}", usage.cpu, size(usage.memory_bytes)),
            None => String::new(),
        };
        let branch = self.branch.unwrap_or_default().into();
        [self.id.to_string(), state.into(), self.title.into(), branch, self.path.display().to_string(), takes]
    }
}

pub fn size(bytes: u64) -> String {
    match bytes as f64 {
        bytes @ 1e9.. => format!("{:.1} GB", bytes / 1e9),
        bytes @ 1e6.. => format!("{:.0} MB", bytes / 1e6),
        bytes => format!("{:.0} KB", bytes / 1e3),
    }
}

pub fn print(connection: &mut Connection, json: bool, all: bool, measure: bool) -> Result<()> {
    let usage = match measure.then(|| ask(connection, SessionRequest::Usage)).transpose()? {
        Some(Some(SessionReply::Usage(usage))) => usage,
        Some(_) => return Err(unexpected_reply()),
        None => Vec::new(),
    };
    let (sessions, panes) = session::all(connection)?;
    let pane_of = |id: PaneId| panes.binary_search_by_key(&id, |pane| pane.id).ok().map(|index| &panes[index]);
    let usage_of =
        |id: SessionId| usage.iter().find(|(each, _)| *each == id).map(|(_, usage)| *usage).unwrap_or_default();
    let shown = sessions.iter().filter(|session| all || !matches!(session.phase, Phase::Removed { .. }));
    let listed: Vec<_> = shown
        .map(|session| Listed { usage: measure.then(|| usage_of(session.id)), ..Listed::new(session, pane_of) })
        .collect();
    if json {
        return print_json(&listed);
    }
    let heading =
        ["ID", "STATE", "TITLE", "BRANCH", "FOLDER", if all || measure { "TAKES" } else { "" }].map(String::from);
    print_table(std::iter::once(heading).chain(listed.iter().map(Listed::row)))
}
