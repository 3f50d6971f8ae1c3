//! What it means for an agent to be on a team's bus: what it is told, and what its CLI must be able to do.

use anyhow::{Result, ensure};

use super::definition::{Definition, Moment};
use super::template::fill;
use crate::base::PaneId;
use crate::model::approval::{Rule, Subject};
use crate::model::profile::Rules;
use crate::model::session::{Member, Session};

/// As each CLI's configuration names the bus.
pub const SERVER: &str = "teambus";
/// Of those that the instructions name.
const MOST_LISTED: usize = 16;

const MEMBER: &str = include_str!("../../templates/team-member.md");
const LEAD: &str = include_str!("../../templates/team-lead.md");
const WORKER: &str = include_str!("../../templates/team-worker.md");
const BY_TOOLS: &str = "You reach them with the tools of the MCP server teambus, and with no tool of your own CLI.";
const BY_SHELL: &str = "You reach them with shell commands. `muster bus tools` describes the tools named below, and \
    `muster bus call TOOL 'JSON'` calls one, as in `muster bus call bus_send '{\"to\":\"NAME\",\"content\":\"TEXT\"}'`.";
const RESTS: &str = "When there is nothing to do, end your turn. Do not poll or sleep: Muster wakes you.";
const WAITS: &str =
    "While you expect mail or a task, call `bus_wait`. If it gives nothing, end your turn: Muster wakes you.";
const DELEGATES: &str =
    "You may only delegate. You can read and search, but your edits and other commands are refused.";

#[derive(Clone, Debug)]
pub struct Membership {
    pub rules: Rules,
    pub leads: bool,
    name: String,
    roster: String,
}

impl Membership {
    /// For a check before the team exists.
    pub fn planned(rules: Rules, leads: bool) -> Self {
        Self { rules, leads, name: String::new(), roster: String::new() }
    }

    pub fn of(session: &Session, pane: PaneId) -> Option<Self> {
        let (team, own) = (session.team.as_ref()?, session.members.iter().find(|member| member.pane == pane)?);
        let mut members: Vec<_> = session.members.iter().collect();
        members.sort_by_key(|member| (member.pane != team.lead, member.pane != pane));
        let mut lines: Vec<_> = members.iter().take(MOST_LISTED).map(|each| line(each, team.lead)).collect();
        if members.len() > MOST_LISTED {
            lines.push(format!("- and {} more", members.len() - MOST_LISTED));
        }
        Some(Self { rules: team.rules, leads: team.lead == pane, name: own.name.clone(), roster: lines.join("\n") })
    }

    pub fn is_on_bus(&self) -> bool {
        !self.rules.native
    }

    pub fn only_delegates(&self) -> bool {
        self.leads && self.rules.delegate_only
    }

    /// The role's prompt comes last.
    pub fn instructions(&self, definition: &Definition, role: Option<&str>) -> String {
        let has_tools = definition.team.as_ref().is_some_and(|team| !team.by_shell);
        let values = [
            ("name", &*self.name),
            ("roster", &self.roster),
            ("access", if has_tools { BY_TOOLS } else { BY_SHELL }),
            ("rest", if self.rules.blocking_waits || self.rules.wait_before_stop { WAITS } else { RESTS }),
            ("protocol", if self.leads { LEAD } else { WORKER }),
        ];
        let (common, role) = (fill(MEMBER, &values), role.map(|role| format!("# Your role\n\n{role}")));
        let parts = [Some(common.trim_end()), self.only_delegates().then_some(DELEGATES), role.as_deref()];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    /// Fails where a rule would be silently broken, and gives a sentence for each option that is merely off.
    pub fn check(&self, definition: &Definition, has_hooks: bool) -> Result<Vec<String>> {
        let label = definition.label();
        let answers = definition.hooks.as_ref().filter(|_| has_hooks).map(|hooks| &hooks.answers);
        let refuses = definition.has_hook(Moment::BeforeTool) && answers.is_some_and(|all| all.refuse.is_some());
        ensure!(
            refuses || !self.only_delegates(),
            "{label} cannot be a lead that only delegates: Muster has no hook in it that can refuse a tool call"
        );
        let goes_on = answers.is_some_and(|all| all.go_on.is_some());
        let waits = definition.team.as_ref().is_some_and(|team| team.longest_wait_seconds.is_some());
        let lacks = [
            (self.rules.wait_before_stop && !goes_on, "cannot be kept from ending its turn, so it is woken instead."),
            (self.rules.blocking_waits && !waits, "has no known time limit, so its waits stay short."),
        ];
        let lacks = lacks.into_iter().filter(|(holds, _)| *holds && self.is_on_bus());
        Ok(lacks.map(|(_, lack)| format!("{label} {lack}")).collect())
    }
}

/// They allow the bus's tools. opencode's names do not tell those from the tools of a server `teambus_other`.
pub fn bus_rules() -> [Rule; 3] {
    ["bus", "board", "artifact"].map(|family| {
        let pattern = format!("{SERVER}/{family}_*");
        Rule { text: format!("mcp({pattern})"), subject: Subject::Mcp, pattern }
    })
}

fn line(member: &Member, lead: PaneId) -> String {
    let seat = &member.seat;
    let facts = [
        (member.pane == lead).then(|| "the lead".to_owned()),
        (!seat.role.is_empty() && seat.role != member.name).then(|| format!("role {}", seat.role)),
        (!seat.capabilities.is_empty()).then(|| format!("capabilities {}", seat.capabilities.join(", "))),
        Some(if seat.checkouts.is_empty() { "in the shared folder" } else { "in its own worktree" }.to_owned()),
    ];
    format!("- {}: {}", member.name, facts.into_iter().flatten().collect::<Vec<_>>().join("; "))
}
