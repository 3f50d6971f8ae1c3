//! `muster member`.

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};

use super::mail::address;
use super::output::{print_json, print_notes, print_table};
use super::session::{self, Agent};
use super::session_list::{Listed, ListedMember};
use super::{connect, profile, unexpected_reply};
use crate::base::SessionId;
use crate::base::paths::Paths;
use crate::model::agent::AgentChoice;
use crate::model::profile::Role;
use crate::model::session::{Member, Session};
use crate::protocol::{Address, MemberChange, TeamReply, TeamRequest};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum MemberCommand {
    /// List a session's members
    List {
        session: SessionId,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Add a member; --instructions is its role prompt
    Add(Box<Add>),
    /// End a member's agent, and start it again in its conversation
    Restart {
        #[command(flatten)]
        who: Who,
        /// Start a new conversation
        #[arg(long)]
        afresh: bool,
    },
    /// Give a member another CLI, model or mode; it keeps its name, role prompt, worktree, mail and tasks
    Swap {
        #[command(flatten)]
        who: Who,
        #[command(flatten)]
        agent: Agent,
    },
    /// Take a member out; its tasks go back to the board, and its own worktree stays
    Remove(Who),
    /// Make a member the lead of its team
    Lead(Who),
}

#[derive(Debug, Args)]
pub struct Who {
    /// Or pane:ID
    #[arg(value_name = "SESSION/MEMBER", value_parser = address)]
    member: Address,
}

#[derive(Debug, Args)]
pub struct Add {
    session: SessionId,
    /// One that is taken gets a number; with none, it is called after its role or its agent
    name: Option<String>,
    /// Start from this member's role, agent, capabilities and kind of worktree
    #[arg(long, value_name = "MEMBER")]
    like: Option<String>,
    /// How many to add
    #[arg(long, default_value_t = 1)]
    replicas: u32,
    /// A word that tasks can require; several may be given, with commas
    #[arg(long, value_name = "WORD", value_delimiter = ',')]
    capability: Vec<String>,
    /// Give it a worktree and a branch of its own
    #[arg(long)]
    own_worktree: bool,
    /// Start it only when it has mail or a task
    #[arg(long)]
    lazy: bool,
    #[command(flatten)]
    agent: Agent,
}

pub fn run(paths: &Paths, command: MemberCommand) -> Result<()> {
    let connection = &mut connect(paths)?;
    let (sessions, panes) = session::all(connection)?;
    let change = |who: Who, change: &dyn Fn(&Member) -> MemberChange| {
        who.among(&sessions).map(|(session, member)| TeamRequest::Member(session.id, change(member)))
    };
    let request = match command {
        MemberCommand::List { session, json } => {
            let listed = Listed::new(find(&sessions, session)?, |id| panes.iter().find(|pane| pane.id == id));
            if json {
                return print_json(&listed.members);
            }
            let heading = ["NAME", "ROLE", "STATE", "AGENT", "PANE", "BRANCH"].map(String::from);
            return print_table(std::iter::once(heading).chain(listed.members.iter().map(ListedMember::row)));
        }
        MemberCommand::Add(add) => TeamRequest::Member(add.session, MemberChange::Add(Box::new(add.role(&sessions)?))),
        MemberCommand::Restart { who, afresh } => {
            change(who, &|member| MemberChange::Restart { pane: member.pane, afresh })?
        }
        MemberCommand::Swap { who, agent } => {
            let choice = AgentChoice::from(agent);
            ensure!(choice != AgentChoice::default(), "say what to swap to, as with --agent or --model");
            change(who, &|member| MemberChange::Swap(member.pane, Box::new(over(choice.clone(), &member.choice))))?
        }
        MemberCommand::Remove(who) => change(who, &|member| MemberChange::Remove(member.pane))?,
        MemberCommand::Lead(who) => change(who, &|member| MemberChange::MakeLead(member.pane))?,
    };
    let Some(TeamReply::Notes(notes)) = profile::ask(connection, request)? else { return Err(unexpected_reply()) };
    print_notes(&notes);
    Ok(())
}

fn find(sessions: &[Session], id: SessionId) -> Result<&Session> {
    sessions.iter().find(|session| session.id == id).with_context(|| format!("there is no session {id}"))
}

/// What the options leave open stays as it was, but one CLI's model, mode and arguments are not another's.
fn over(new: AgentChoice, old: &AgentChoice) -> AgentChoice {
    let instructions = new.instructions.or(old.instructions.clone());
    if !new.agent.is_empty() && !new.agent.eq_ignore_ascii_case(&old.agent) {
        return AgentChoice { instructions, ..new };
    }
    let old = old.clone();
    AgentChoice {
        agent: old.agent,
        model: new.model.or(old.model),
        effort: new.effort.or(old.effort),
        mode: new.mode.or(old.mode),
        instructions,
        servers: if new.servers.is_empty() { old.servers } else { new.servers },
        arguments: if new.arguments.is_empty() { old.arguments } else { new.arguments },
    }
}

impl Who {
    fn among(self, sessions: &[Session]) -> Result<(&Session, &Member)> {
        match self.member {
            Address::Pane(pane) => sessions
                .iter()
                .find_map(|session| Some((session, session.member(pane)?)))
                .with_context(|| format!("pane {pane} is no member's")),
            Address::Member(id, name) => {
                let session = find(sessions, id)?;
                ensure!(name.is_some() || session.members.len() == 1, "say which member, as {id}/NAME");
                Ok((session, session.member_named(name.as_deref()).map_err(anyhow::Error::msg)?))
            }
        }
    }
}

impl Add {
    fn role(self, sessions: &[Session]) -> Result<Role> {
        let Self { session, name, like, replicas, capability, own_worktree, lazy, agent } = self;
        let session = find(sessions, session)?;
        let like = like.map(|name| session.member_named(Some(&name))).transpose().map_err(anyhow::Error::msg)?;
        let (seat, choice) = like.map(|like| (like.seat.clone(), like.choice.clone())).unwrap_or_default();
        Ok(Role {
            name: name.unwrap_or(seat.role),
            choice: over(agent.into(), &choice),
            replicas,
            capabilities: [seat.capabilities, capability].concat(),
            own_worktree: own_worktree || !seat.checkouts.is_empty(),
            lazy,
        })
    }
}
