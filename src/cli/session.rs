//! `muster session`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use strum::VariantNames;

use super::input::agrees;
use super::output::{print, print_notes};
use super::{connect, session_list, task, unexpected_reply, workspace};
use crate::base::SessionId;
use crate::base::paths::Paths;
use crate::client::{Connection, Mirror};
use crate::model::agent::AgentChoice;
use crate::model::approval::Level;
use crate::model::pane::{PaneInfo, State};
use crate::model::session::{Draft, Session, Site};
use crate::protocol::{Reply, Request, SessionChange, SessionReply, SessionRequest};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum SessionCommand {
    /// Start an agent or a team in a repository or on a branch of its own, and print the session's id
    New(Box<New>),
    /// List the sessions
    List {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
        /// Also list removed sessions, with the space that they keep
        #[arg(long)]
        all: bool,
        /// Also measure CPU and memory, which takes a moment
        #[arg(long)]
        usage: bool,
    },
    /// Wait until a session has a state
    Wait {
        id: SessionId,
        /// Several may be given, with commas
        #[arg(long, required = true, value_delimiter = ',', ignore_case = true)]
        #[arg(value_parser = PossibleValuesParser::new(State::VARIANTS).try_map(|name| name.parse::<State>()))]
        state: Vec<State>,
        /// Fail after this long
        #[arg(long, value_name = "SECONDS", value_parser = seconds)]
        timeout: Option<Duration>,
    },
    /// Turn the last focused window to a session
    Show { id: SessionId },
    /// Give a session a title; with none, it is named after its first prompt again
    Rename { id: SessionId, title: Option<String> },
    /// Keep sessions at the top of the sidebar
    Pin(Many),
    /// Undo `pin`
    Unpin(Many),
    /// Choose how much Muster approves in a session; with no level, it follows the settings
    Approvals {
        id: SessionId,
        #[arg(ignore_case = true, value_parser = level())]
        level: Option<Level>,
    },
    /// End the turns that run
    Interrupt(Many),
    /// End the agents that are at rest, until they are wanted
    Sleep(Many),
    /// Start the agents that do not run, in their conversations; also reopens an archived session
    #[command(visible_alias = "reopen")]
    Resume(Many),
    /// Start another agent in a session
    Add {
        id: SessionId,
        #[command(flatten)]
        agent: Agent,
    },
    /// Move a session to another worktree; with no option, to the main checkout
    Switch {
        id: SessionId,
        #[command(flatten)]
        place: Place,
    },
    /// End all of a session's processes; its worktree, layout and scrollback stay
    Archive(Many),
    /// As `archive`, and take its worktree away; all of its work is kept
    Remove(Many),
    /// Bring a removed session back, or make its deleted worktree again
    Restore(Many),
    /// Delete what removed sessions have kept, for good; their branches stay
    Purge(Many),
}

#[derive(Debug, Args)]
pub struct Many {
    #[arg(required = true)]
    id: Vec<SessionId>,
}

#[derive(Debug, Args)]
pub struct New {
    /// The folder to work in; repeat it for a session that spans several
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: Vec<PathBuf>,
    #[command(flatten)]
    place: Place,
    /// Start a team: one of `muster profile list`. The agent's options are for the members that name no agent
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The first prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Instead of the start of the first prompt
    #[arg(long)]
    title: Option<String>,
    /// How much Muster approves by itself
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = level())]
    approvals: Option<Level>,
    /// Agree to the repository's set-up command, as it is now
    #[arg(long)]
    trust: bool,
    /// Do not warn or ask when memory is short
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    agent: Agent,
}

#[derive(Debug, Args)]
pub struct Place {
    /// Work on this branch, in the worktree that has it or in a new one; with no name, on a new branch
    #[arg(long, value_name = "BRANCH", num_args = 0..=1)]
    worktree: Option<Option<String>>,
    /// Where a new branch starts, instead of the main checkout's head
    #[arg(long, value_name = "REVISION", requires = "worktree")]
    base: Option<String>,
    /// Work in this worktree, which was made elsewhere
    #[arg(long, value_name = "DIR", conflicts_with = "worktree")]
    adopt: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Agent {
    /// One of `muster agent list`
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Instead of the CLI's own choice
    #[arg(long)]
    model: Option<String>,
    /// How hard the model thinks
    #[arg(long)]
    effort: Option<String>,
    /// The CLI's permission mode
    #[arg(long)]
    mode: Option<String>,
    /// Text to add to the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instructions: Option<String>,
    /// An MCP server to add to the agent's own; may be given several times
    #[arg(long, value_name = "NAME=URL", value_parser = server)]
    mcp: Vec<(String, String)>,
    /// Passed to the agent as they are
    #[arg(last = true, value_name = "AGENT-ARG")]
    arguments: Vec<String>,
}

fn level() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(Level::VARIANTS).try_map(|name| name.parse::<Level>())
}

fn server(text: &str) -> Result<(String, String)> {
    text.split_once('=').map(|(name, address)| (name.into(), address.into())).context("write it as NAME=URL")
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl From<Agent> for AgentChoice {
    fn from(Agent { agent, model, effort, mode, instructions, mcp, arguments }: Agent) -> Self {
        Self { agent: agent.unwrap_or_default(), model, effort, mode, instructions, servers: mcp, arguments }
    }
}

impl Place {
    fn site(self) -> Result<Option<Site>> {
        let adopted = self.adopt.map(std::path::absolute).transpose()?.map(Site::Worktree);
        Ok(adopted.or(self.worktree.map(|name| Site::Branch { name, base: self.base })))
    }
}

pub fn ask(connection: &mut Connection, request: SessionRequest) -> Result<Option<SessionReply>> {
    match connection.call(Request::Session(request))? {
        Reply::Session(reply) => Ok(Some(reply)),
        Reply::Done => Ok(None),
        _ => Err(unexpected_reply()),
    }
}

/// Every session, and the panes in the order of their ids.
pub fn all(connection: &mut Connection) -> Result<(Vec<Session>, Vec<PaneInfo>)> {
    match ask(connection, SessionRequest::List)? {
        Some(SessionReply::List { sessions, panes, .. }) => Ok((sessions, panes)),
        _ => Err(unexpected_reply()),
    }
}

pub fn run(paths: &Paths, command: SessionCommand) -> Result<()> {
    let connection = &mut connect(paths)?;
    let (ids, change) = match command {
        SessionCommand::New(new) => return start(connection, *new),
        SessionCommand::List { json, all, usage } => return session_list::print(connection, json, all, usage),
        SessionCommand::Wait { id, state, timeout } => return wait(connection, id, &state, timeout),
        SessionCommand::Show { id } => return ask(connection, SessionRequest::Show(Some(id))).map(drop),
        SessionCommand::Rename { id, title } => (vec![id], SessionChange::Rename(title)),
        SessionCommand::Approvals { id, level } => (vec![id], SessionChange::Approvals(level)),
        SessionCommand::Add { id, agent } => (vec![id], SessionChange::AddAgent(agent.into())),
        SessionCommand::Switch { id, place } => {
            (vec![id], SessionChange::Switch(place.site()?.unwrap_or(Site::Folder)))
        }
        SessionCommand::Pin(Many { id }) => (id, SessionChange::Pin(true)),
        SessionCommand::Unpin(Many { id }) => (id, SessionChange::Pin(false)),
        SessionCommand::Interrupt(Many { id }) => (id, SessionChange::Interrupt),
        SessionCommand::Sleep(Many { id }) => (id, SessionChange::Sleep),
        SessionCommand::Resume(Many { id }) => (id, SessionChange::Resume),
        SessionCommand::Archive(Many { id }) => (id, SessionChange::Archive),
        SessionCommand::Remove(Many { id }) => (id, SessionChange::Remove),
        SessionCommand::Restore(Many { id }) => (id, SessionChange::Restore),
        SessionCommand::Purge(Many { id }) => (id, SessionChange::Purge),
    };
    match ask(connection, SessionRequest::Change(ids, change))? {
        Some(SessionReply::Notes(notes)) => print_notes(&notes),
        _ => return Err(unexpected_reply()),
    }
    Ok(())
}

fn start(connection: &mut Connection, new: New) -> Result<()> {
    let workspace = workspace::add(connection, &new.repo)?;
    if new.trust {
        workspace::trust(connection, workspace)?;
    }
    // The folder that was named may itself be a linked worktree.
    let named = || std::path::absolute(new.repo.first().map_or(Path::new("."), PathBuf::as_path)).map(Site::Worktree);
    let site = new.place.site()?.map_or_else(named, Ok)?;
    let (name, prompt, choice) = (new.title, new.prompt, new.agent.into());
    let mut draft = Draft {
        workspace,
        name,
        prompt,
        choice,
        profile: new.profile,
        site,
        approvals: new.approvals,
        despite_memory: new.force,
    };
    let mut reply = ask(connection, SessionRequest::New(Box::new(draft.clone())))?;
    if let Some(SessionReply::ShortOfMemory { needed_bytes, available_bytes }) = reply {
        let [needed, available] = [needed_bytes, available_bytes].map(session_list::size);
        let what = if draft.profile.is_some() { "team" } else { "agent" };
        print_notes(&[format!("This {what} takes about {needed} of memory, and only {available} is left.")]);
        ensure!(
            agrees("Start it anyway?")?,
            "nothing was started; `muster session sleep` frees an idle agent's memory"
        );
        draft.despite_memory = true;
        reply = ask(connection, SessionRequest::New(Box::new(draft)))?;
    }
    let Some(SessionReply::Created(id, notes)) = reply else { return Err(unexpected_reply()) };
    print_notes(&notes);
    print(&format!("{id}\n"))
}

/// Looks after each event, so that a state which lasts only a moment is seen.
/// A team rests for a moment between one member's turn and the next's. If this is such a moment, waits for a change.
fn outwait_handover(connection: &mut Connection, id: SessionId) -> Result<bool> {
    let view = task::look(connection, id, None)?;
    let goes_on = view.members.iter().any(|member| member.turn_is_due);
    if goes_on {
        task::look(connection, id, Some(view.revision))?;
    }
    Ok(goes_on)
}

fn wait(connection: &mut Connection, id: SessionId, wanted: &[State], timeout: Option<Duration>) -> Result<()> {
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let is_over = || deadline.is_some_and(|deadline| deadline <= Instant::now());
    connection.call(Request::Observe)?;
    let mut mirror = Mirror::new(connection.take_events())?;
    loop {
        let session = mirror.sessions.get(&id).with_context(|| format!("there is no session {id}"))?;
        let state = mirror.state_of(session);
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        // Else a wait that follows `send` would end on the turn before.
        let mut agents = session.members.iter().filter_map(|member| mirror.panes.get(&member.pane)?.agent.as_ref());
        let rests = matches!(state, State::Idle | State::Done | State::Error) && left != Some(Duration::ZERO);
        if wanted.contains(&state) && !(rests && agents.any(|agent| agent.turn_is_due)) {
            if !rests || session.bus_team().is_none() {
                return Ok(());
            }
            connection.set_patience(left);
            let goes_on = match outwait_handover(connection, id) {
                Err(_) if is_over() => true,
                outcome => outcome?,
            };
            connection.take_events().into_iter().for_each(|event| drop(mirror.apply(event)));
            if !goes_on && mirror.sessions.get(&id).is_some_and(|session| mirror.state_of(session) == state) {
                return Ok(());
            }
            continue;
        }
        ensure!(
            left != Some(Duration::ZERO),
            "the time is up, and the state of session {id} is {}",
            <&str>::from(state)
        );
        connection.set_patience(left);
        match connection.next_event() {
            Ok(event) => drop(mirror.apply(event)),
            Err(_) if is_over() => {}
            Err(error) => return Err(error),
        }
    }
}
