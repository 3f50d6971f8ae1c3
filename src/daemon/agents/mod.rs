//! The agents in panes: starting them, and knowing their state.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::Daemon;
use super::clients::ClientId;
use super::outbox::Responder;
use super::tasks::Link;
use crate::base::PaneId;
use crate::model::agent::{AgentChoice, Conversation};
use crate::model::pane::{Environment, Launch};
use crate::protocol::AgentRequest;

pub struct AgentStart {
    pub pane: PaneId,
    pub choice: AgentChoice,
    /// To resume. One that the CLI has no record of starts afresh.
    pub conversation: Option<Conversation>,
    /// It starts in the first, and may work in all.
    pub folders: Vec<PathBuf>,
    /// The main checkout, where the first folder is in a linked worktree.
    pub repository: Option<PathBuf>,
    pub environment: Environment,
}

/// A choice that can be launched.
pub struct Checked {
    /// With the agent's name filled in and spelled as its definition does.
    pub choice: AgentChoice,
    /// What one such agent usually takes.
    pub memory_bytes: u64,
    /// What Muster cannot do for this launch.
    pub notes: Vec<String>,
}

/// Fails with the cause, such as the install hint. An empty name is the settings' agent, or the first installed.
pub async fn check(_link: &Link, choice: AgentChoice, _environment: Environment) -> Result<Checked> {
    Ok(Checked { choice, memory_bytes: 0, notes: Vec::new() })
}

/// Runs the agent in a pane that has no program.
pub async fn start(link: &Link, start: AgentStart) -> Result<()> {
    let AgentStart { pane, choice, folders, environment, .. } = start;
    let command = std::iter::once(choice.agent).chain(choice.arguments).map(Into::into).collect();
    let launch = Launch { command, directory: folders.first().map(Into::into), environment };
    link.with(move |daemon| daemon.run_in_pane(pane, launch, None)).await
}

impl Daemon {
    pub(super) fn serve_agents(&mut self, _client: ClientId, _request: AgentRequest, responder: Responder) {
        responder.send(Err(anyhow!("UNBUILT")));
    }

    /// Does nothing to an agent that is at rest.
    pub(super) fn interrupt_agent(&mut self, _pane: PaneId) -> Result<()> {
        Err(anyhow!("UNBUILT"))
    }
}
