//! `muster agent`.

use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use clap::Subcommand;
use serde::Serialize;

use super::output::{print, print_json, print_notes, print_table};
use super::session::Agent;
use super::{call, connect, unexpected_reply};
use crate::base::paths::{HOOK_SOCKET_VARIABLE, Paths};
use crate::base::{PaneId, SessionId, Time};
use crate::client::Connection;
use crate::model::agent::{AgentInfo, AgentOffer, Response, Trouble};
use crate::model::pane::{Need, PaneInfo, State};
use crate::protocol::framing::LARGEST_PAYLOAD;
use crate::protocol::{AgentReply, AgentRequest, Reply, Request};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum AgentCommand {
    /// List the agents that can be chosen, and what Muster cannot do with each
    List {
        /// Print JSON instead of text
        #[arg(long)]
        json: bool,
    },
    /// List the agents that run, the longest in its state first, with all that each asks
    Status {
        /// Print JSON instead of text
        #[arg(long)]
        json: bool,
    },
    /// Say why a pane has its state
    Explain { pane: PaneId },
    /// Answer what the agent in a pane asks
    Answer {
        pane: PaneId,
        /// approve, deny, or an option's number
        answer: String,
        /// Fail unless the prompt with this number, from `agent status`, is still the one that waits
        #[arg(long, value_name = "NUMBER")]
        prompt: Option<u64>,
    },
    /// Stop the turn of the agent in a pane
    Interrupt { pane: PaneId },
    /// Tell a rate-limited agent to go on when its limit resets
    GoOn {
        pane: PaneId,
        /// Take that back
        #[arg(long)]
        cancel: bool,
    },
    /// Give an agent one prompt in the current folder, with no pane, and print its answer
    Run {
        prompt: String,
        #[command(flatten)]
        agent: Agent,
    },
    /// What an agent's hooks run
    #[command(hide = true)]
    Hook,
}

/// A running agent as scripts see it.
#[derive(Serialize)]
struct Listed<'info> {
    pane: PaneId,
    session: Option<SessionId>,
    agent: &'info str,
    state: State,
    message: Option<&'info str>,
    mode: Option<&'info str>,
    bypasses: bool,
    trouble: Option<&'static str>,
    /// In milliseconds since 1970.
    resets: Option<Time>,
    goes_on: bool,
    prompt: Option<ListedPrompt<'info>>,
}

#[derive(Serialize)]
struct ListedPrompt<'info> {
    number: u64,
    need: Need,
    detail: &'info str,
    answers: Vec<String>,
}

pub fn run(paths: &Paths, command: AgentCommand) -> Result<()> {
    let ask = |request| call(paths, Request::Agent(request));
    match command {
        AgentCommand::List { json } => match connect(paths)?.call(Request::Agent(AgentRequest::Offers))? {
            Reply::Agent(AgentReply::Offers(offers)) if json => print_json(&offers),
            Reply::Agent(AgentReply::Offers(offers)) => list(&offers),
            _ => Err(unexpected_reply()),
        },
        AgentCommand::Status { json } => status(&panes(paths)?, json),
        AgentCommand::Explain { pane } => match ask(AgentRequest::Explain(pane))? {
            Reply::Agent(AgentReply::Explanation(text)) => print(&text),
            _ => Err(unexpected_reply()),
        },
        AgentCommand::Answer { pane, answer, prompt } => ask(response(paths, pane, &answer, prompt)?).map(drop),
        AgentCommand::Interrupt { pane } => ask(AgentRequest::Interrupt(pane)).map(drop),
        AgentCommand::GoOn { pane, cancel } => ask(AgentRequest::GoOnAtReset(pane, !cancel)).map(drop),
        AgentCommand::Run { prompt, agent } => run_headless(paths, agent, prompt),
        AgentCommand::Hook => hook(paths),
    }
}

fn panes(paths: &Paths) -> Result<Vec<PaneInfo>> {
    match call(paths, Request::ListPanes)? {
        Reply::Panes(panes) => Ok(panes),
        _ => Err(unexpected_reply()),
    }
}

fn list(offers: &[AgentOffer]) -> Result<()> {
    let rows = offers.iter().flat_map(|offer| {
        let missing = || match &offer.fault {
            Some(fault) => format!("its definition is broken: {fault}"),
            None => format!("not installed. {}", offer.install_hint),
        };
        let program = offer.program.as_ref().map_or_else(missing, |program| program.display().to_string());
        let modes: Vec<_> = offer.modes.iter().map(|mode| mode.name.clone()).collect();
        let choices = [("modes", modes), ("efforts", offer.efforts.clone())].into_iter();
        let choices =
            choices.filter(|(_, all)| !all.is_empty()).map(|(kind, all)| format!("{kind}: {}", all.join(", ")));
        let details = choices.chain(offer.gaps.clone()).filter(|_| offer.program.is_some());
        std::iter::once([offer.name.clone(), program]).chain(details.map(|line| [String::new(), line]))
    });
    print_table(rows)
}

fn word(response: &Response) -> String {
    match response {
        Response::Approve => "approve".into(),
        Response::Deny => "deny".into(),
        Response::Choose { number, .. } => number.to_string(),
    }
}

fn listed<'info>(info: &'info PaneInfo, agent: &'info AgentInfo) -> Listed<'info> {
    let (trouble, resets, goes_on) = match agent.trouble {
        Some(Trouble::Stalled) => (Some("stalled"), None, false),
        Some(Trouble::RateLimited { resets, goes_on }) => (Some("rate-limited"), resets, goes_on),
        None => (None, None, false),
    };
    Listed {
        pane: info.id,
        session: info.session,
        agent: &agent.name,
        state: info.state(),
        message: info.status.summary.message.as_deref(),
        mode: agent.mode.as_ref().map(|mode| mode.name.as_str()),
        bypasses: agent.mode.as_ref().is_some_and(|mode| mode.bypasses),
        trouble,
        resets,
        goes_on,
        prompt: agent.prompt.as_ref().map(|prompt| ListedPrompt {
            number: prompt.number,
            need: prompt.need,
            detail: &prompt.detail,
            answers: prompt.responses.iter().map(word).collect(),
        }),
    }
}

fn status(panes: &[PaneInfo], json: bool) -> Result<()> {
    let mut panes: Vec<_> = panes.iter().filter(|info| info.exit.is_none()).collect();
    panes.sort_by_key(|info| info.state_order);
    let agents: Vec<_> = panes.into_iter().filter_map(|info| Some(listed(info, info.agent.as_ref()?))).collect();
    if json {
        return print_json(&agents);
    }
    let heading = ["PANE", "AGENT", "MODE", "STATE", "MESSAGE"].map(String::from);
    print_table(std::iter::once(heading).chain(agents.iter().map(|each| {
        let state = [Some(each.state.into()), each.trouble].into_iter().flatten().collect::<Vec<_>>().join(", ");
        let [mode, message] = [each.mode, each.message].map(|text| text.unwrap_or_default().to_owned());
        [each.pane.to_string(), each.agent.into(), mode, state, message]
    })))?;
    for (pane, prompt) in agents.iter().filter_map(|each| Some((each.pane, each.prompt.as_ref()?))) {
        let answers = if prompt.answers.is_empty() { "only in its pane".into() } else { prompt.answers.join(", ") };
        let detail = prompt.detail.replace('\n', "\n  ");
        print(&format!("\nPane {pane}, prompt {} (answers: {answers}):\n  {detail}\n", prompt.number))?;
    }
    Ok(())
}

fn response(paths: &Paths, pane: PaneId, answer: &str, number: Option<u64>) -> Result<AgentRequest> {
    let info = panes(paths)?.into_iter().find(|info| info.id == pane);
    let agent = info.with_context(|| format!("there is no pane {pane}"))?.agent;
    let prompt = agent.and_then(|agent| agent.prompt).with_context(|| format!("no prompt waits in pane {pane}"))?;
    let words: Vec<_> = prompt.responses.iter().map(word).collect();
    let Some(index) = words.iter().position(|word| word.eq_ignore_ascii_case(answer.trim())) else {
        if words.is_empty() {
            bail!("that prompt can only be answered in its pane");
        }
        bail!("that prompt takes {}, not {answer:?}", words.join(", "));
    };
    Ok(AgentRequest::Respond {
        pane,
        prompt: number.unwrap_or(prompt.number),
        response: prompt.responses[index].clone(),
    })
}

/// Becomes the CLI, so that its output, status and signals are its own.
fn run_headless(paths: &Paths, agent: Agent, prompt: String) -> Result<()> {
    let folder = std::env::current_dir().context("cannot tell the current folder")?;
    let request = AgentRequest::Headless { choice: agent.into(), prompt, folder };
    let Reply::Agent(AgentReply::Headless { launch, notes }) = connect(paths)?.call(Request::Agent(request))? else {
        return Err(unexpected_reply());
    };
    print_notes(&notes);
    let (program, arguments) = launch.command.split_first().ok_or_else(unexpected_reply)?;
    let mut command = Command::new(program);
    // A CLI adds what it reads to the prompt, and would wait for the terminal to end.
    if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        command.stdin(Stdio::null());
    }
    Err(command.args(arguments).env_clear().envs(launch.environment.0).exec())
        .context(format!("cannot run {program:?}"))
}

fn hook(paths: &Paths) -> Result<()> {
    let mut payload = Vec::new();
    std::io::stdin()
        .take(LARGEST_PAYLOAD as u64 + 1)
        .read_to_end(&mut payload)
        .context("cannot read the hook's input")?;
    anyhow::ensure!(payload.len() <= LARGEST_PAYLOAD, "a hook's input may have {} MiB", LARGEST_PAYLOAD >> 20);
    let socket = std::env::var_os(HOOK_SOCKET_VARIABLE).map_or(paths.socket.clone(), Into::into);
    let request = Request::Agent(AgentRequest::Hook(String::from_utf8_lossy(&payload).into_owned()));
    match Connection::open_running(&socket)?.call(request)? {
        Reply::Agent(AgentReply::HookAnswer(answer)) => print(&answer),
        _ => Err(unexpected_reply()),
    }
}
