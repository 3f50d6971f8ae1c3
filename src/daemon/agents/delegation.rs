//! Keeps a lead that may only delegate from doing the work itself.

use anyhow::Result;

use crate::agents::definition::{Definition, ToolKind};
use crate::agents::policy::{Policy, ToolCall};
use crate::agents::signals::Hook;
use crate::base::PaneId;
use crate::daemon::Daemon;
use crate::daemon::approvals::policy;
use crate::daemon::tasks::{Link, blocking};
use crate::model::approval::{Approvals, Decision, Level};

pub const REFUSAL: &str = "Refused by Muster: as this team's lead you may only read and delegate. \
    Give this work to a teammate as a task.";

impl Daemon {
    /// For such a lead, the policy that approves of reading in its team's folders, and whether the team is native.
    fn limits_of_lead(&self, pane: PaneId) -> Option<(Policy, bool)> {
        let (session, _) = self.sessions.with_member(pane)?;
        let team = session.team.as_ref().filter(|team| team.lead == pane && team.rules.delegate_only)?;
        let checkouts = session.checkouts.iter().chain(session.members.iter().flat_map(|each| &each.seat.checkouts));
        let roots = checkouts.map(|checkout| checkout.root().into()).collect();
        Some((policy(&self.paths, Approvals { level: Level::Safe, ..Approvals::default() }, roots), team.rules.native))
    }
}

/// For the hook before a tool call. The team is looked up each time, since its lead can change.
pub async fn refuses(link: &Link, pane: PaneId, definition: &Definition, hook: &Hook, call: &ToolCall) -> Result<bool> {
    let kind = definition.tool(&hook.payload.tool_name).map(|tool| tool.kind);
    if !matches!(kind, Some(ToolKind::Shell | ToolKind::Edit | ToolKind::Patch | ToolKind::Subagent)) {
        return Ok(false);
    }
    let Some((reading, is_native)) = link.with(move |daemon| Ok(daemon.limits_of_lead(pane))).await? else {
        return Ok(false);
    };
    // A native team's members are the CLI's own subagents.
    if is_native && (kind == Some(ToolKind::Subagent) || hook.is_from_subagent()) {
        return Ok(false);
    }
    // Claude Code searches, and Codex reads, only with commands.
    let call = call.clone();
    Ok(kind != Some(ToolKind::Shell) || blocking(move || Ok(reading.judge(&call).decision != Decision::Allow)).await?)
}
