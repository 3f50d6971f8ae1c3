//! From roles to members: checks their agents, and gives each its name and pane.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::naming;
use crate::agents::membership::Membership;
use crate::daemon::tasks::Link;
use crate::daemon::{Daemon, agents};
use crate::model::agent::AgentChoice;
use crate::model::pane::Environment;
use crate::model::profile::{Profile, Role, Rules, is_reserved};
use crate::model::session::{Checkout, Member, Seat};

/// Members to be, whose agents can be launched.
#[derive(Default)]
pub struct Roster {
    recruits: Vec<(String, Role)>,
    pub memory_bytes: u64,
    pub notes: Vec<String>,
}

/// The lead comes first. What the launch chose fills in what a role leaves open. Also gives a note.
pub fn roles_of(profile: &Profile, launch: &AgentChoice) -> (Vec<Role>, Option<String>) {
    let (mut roles, mut is_used) = (profile.roles.clone(), false);
    roles.sort_by_key(|role| !role.name.eq_ignore_ascii_case(&profile.lead));
    for Role { choice, .. } in &mut roles {
        if choice.agent.is_empty() || choice.agent.eq_ignore_ascii_case(launch.agent.trim()) {
            is_used = true;
            choice.agent.clone_from(&launch.agent);
            choice.model = choice.model.take().or(launch.model.clone());
            choice.effort = choice.effort.take().or(launch.effort.clone());
            choice.mode = choice.mode.take().or(launch.mode.clone());
            choice.arguments.extend(launch.arguments.clone());
        }
        let prompts = choice.instructions.take().into_iter().chain(launch.instructions.clone());
        choice.instructions = prompts.reduce(|role, more| format!("{role}\n\n{more}"));
        choice.servers.extend(launch.servers.clone());
    }
    let has_options = launch.model.as_ref().or(launch.effort.as_ref()).or(launch.mode.as_ref()).is_some();
    let is_lost = !is_used && (has_options || !launch.arguments.is_empty());
    let note = "Each member names its own agent, so the launch's model, effort, mode and arguments were not used.";
    (roles, is_lost.then(|| note.into()))
}

impl Roster {
    /// A role with no name is a plain agent, which is called after its CLI. `team` has its rules and leading role.
    pub async fn check(
        link: &Link,
        roles: Vec<Role>,
        team: Option<(Rules, Option<&str>)>,
        others: &[Member],
        environment: &Environment,
    ) -> Result<Self> {
        let mut taken: BTreeSet<_> = others.iter().map(|other| other.name.to_lowercase()).collect();
        let mut roster = Self::default();
        for role in roles {
            let place = team.map(|(rules, lead)| {
                Membership::planned(rules, lead.is_some_and(|lead| lead.eq_ignore_ascii_case(&role.name)))
            });
            let checked = agents::check(link, role.choice.clone(), place, environment.clone()).await;
            let agents::Checked { choice, memory_bytes, notes } = match role.name.as_str() {
                "" => checked?,
                name => checked.with_context(|| format!("the member {name} cannot start"))?,
            };
            roster.memory_bytes += memory_bytes * u64::from(role.replicas);
            roster.notes.extend(notes);
            let role = Role { choice, ..role };
            let stem = if role.name.is_empty() { &role.choice.agent } else { &role.name };
            let has_peers = others.iter().any(|other| other.seat.role.eq_ignore_ascii_case(stem));
            let mut numbered = (1..).map(|number| format!("{stem}-{number}"));
            for _ in 0..role.replicas {
                let is_taken = |name: &str| is_reserved(name) || taken.contains(&name.to_lowercase());
                let name = match role.replicas {
                    // Beside worker-1 and worker-2, the next is worker-3.
                    1 => naming::unused(stem, |name| is_taken(name) || (has_peers && name == stem)),
                    _ => numbered.find(|name| !is_taken(name)).unwrap_or_default(),
                };
                taken.insert(name.to_lowercase());
                roster.recruits.push((name, role.clone()));
            }
        }
        Ok(roster)
    }

    /// Each one's name and agent.
    pub fn agents(&self) -> impl Iterator<Item = (String, String)> {
        self.recruits.iter().map(|(name, role)| (name.clone(), role.choice.agent.clone()))
    }

    /// The names of those that get their own worktrees.
    pub fn owners(&self) -> Vec<String> {
        self.recruits.iter().filter(|(_, role)| role.own_worktree).map(|(name, _)| name.clone()).collect()
    }

    /// `own` has the checkouts of each of the `owners`.
    pub fn into_members(self, daemon: &mut Daemon, own: Vec<Vec<Checkout>>) -> Vec<Member> {
        let mut own = own.into_iter();
        let member = |(name, Role { name: role, choice, capabilities, own_worktree, lazy, .. })| {
            let checkouts = own_worktree.then(|| own.next()).flatten().unwrap_or_default();
            let seat = Seat { role, capabilities, checkouts, lazy };
            Member { name, pane: daemon.reserve_pane(), choice, conversation: None, seat }
        };
        self.recruits.into_iter().map(member).collect()
    }
}
