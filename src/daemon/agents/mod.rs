//! The agents in panes: starting them, knowing their state, and answering them.

mod answers;
mod conversations;
mod delegation;
mod hooks;
pub mod native;
mod recognition;
mod routes;
mod starting;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jiff::tz::TimeZone;
use tokio::sync::oneshot;

use self::conversations::Records;
pub use self::starting::{AgentStart, Checked, check, start};
use super::clients::ClientId;
use super::outbox::Responder;
use super::pane::Command;
use super::tasks::blocking;
use super::{Daemon, mail};
use crate::agents::attention::{Attention, Event};
use crate::agents::catalog::Catalog;
use crate::agents::definition::Definition;
use crate::base::paths::{Paths, own_program};
use crate::base::{PaneId, Time};
use crate::model::agent::Trouble;
use crate::model::pane::State;
use crate::protocol::{AgentReply, AgentRequest, Reply};

/// A CLI names the reset to the minute.
const AFTER_RESET: Duration = Duration::from_secs(60);
/// The clock that the loop sleeps by stands still while the computer does.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);
const GO_ON: &str = "The rate limit has reset. Please go on.";

pub struct Agents {
    running: BTreeMap<PaneId, Running>,
    /// For each pane, the job that was last asked whether it is an agent.
    examined: BTreeMap<PaneId, (u32, String)>,
}

struct Running {
    definition: Arc<Definition>,
    attention: Attention,
    /// Its process group.
    job: u32,
    /// `None` for an agent that was typed by hand.
    records: Option<Records>,
    /// For the hook at its start.
    late_instructions: Option<String>,
    /// Hooks that wait for the user, by request. Each is told whether it is allowed.
    waiting: BTreeMap<String, oneshot::Sender<bool>>,
    route: routes::Route,
    /// Its team relies on its hooks, and none has called yet.
    owes_hook: bool,
    /// Deleted with it.
    _files: Option<tempfile::TempDir>,
}

impl Agents {
    pub fn new(paths: &Paths) -> Self {
        // A daemon that was killed has left these.
        if let Err(error) = std::fs::remove_dir_all(paths.launches())
            && error.kind() != std::io::ErrorKind::NotFound
        {
            tracing::warn!("cannot clear {:?}: {error}", paths.launches());
        }
        if let Err(error) = own_program() {
            tracing::error!("{error:#}");
        }
        Self { running: BTreeMap::new(), examined: BTreeMap::new() }
    }

    pub fn runs_in(&self, pane: PaneId) -> bool {
        self.running.contains_key(&pane)
    }

    pub fn job_in(&self, pane: PaneId) -> Option<u32> {
        self.running.get(&pane).map(|agent| agent.job)
    }

    fn get(&mut self, pane: PaneId) -> Result<&mut Running> {
        self.running.get_mut(&pane).with_context(|| format!("no agent runs in pane {pane}"))
    }

    pub fn deadline(&self) -> Option<Instant> {
        let (now, wall) = (Instant::now(), Time::now());
        let waits = self.running.values().flat_map(|agent| {
            let stall = agent.attention.deadline().map(|at| at.since(wall));
            stall.into_iter().chain(agent.goes_on_at().map(|at| at.since(wall).min(LONGEST_SLEEP)))
        });
        waits.min().map(|wait| now + wait)
    }
}

impl Running {
    fn new(definition: Arc<Definition>, job: u32, mode: Option<usize>, zone: TimeZone) -> Self {
        // So that no prompt has the number of one from an earlier launch, or an earlier daemon.
        let (now, waiting, route) = (Time::now(), BTreeMap::new(), routes::Route::default());
        let attention = Attention::new(definition.clone(), mode, now.0 * 1000, zone, now);
        Self {
            definition,
            attention,
            job,
            records: None,
            late_instructions: None,
            waiting,
            route,
            owes_hook: false,
            _files: None,
        }
    }

    fn goes_on_at(&self) -> Option<Time> {
        match self.attention.verdict().trouble {
            Some(Trouble::RateLimited { resets: Some(at), goes_on: true }) => {
                Some(Time(at.0.saturating_add(AFTER_RESET.as_millis() as u64)))
            }
            _ => None,
        }
    }
}

impl Daemon {
    pub(super) fn serve_agents(&mut self, client: ClientId, request: AgentRequest, responder: Responder) {
        let done = |result: Result<()>| result.map(|()| Reply::Done);
        let result = match request {
            AgentRequest::Offers => {
                let (environment, directory) = (self.environment_of(client), self.paths.config_directory.clone());
                return self.answer_later(responder, async move {
                    let environment = environment.await;
                    let offers = blocking(move || Ok(Catalog::load(&directory)?.offers(&environment)));
                    Ok(Reply::Agent(AgentReply::Offers(offers.await?)))
                });
            }
            AgentRequest::Headless { choice, prompt, folder } => {
                let (link, environment) = (self.link(), self.environment_of(client));
                let task = async move { starting::headless(&link, choice, prompt, folder, environment.await).await };
                return self.answer_later(responder, task);
            }
            AgentRequest::Hook(payload) => return self.serve_hook(client, payload, responder),
            AgentRequest::Respond { pane, prompt, response } => {
                return self.respond(pane, prompt, &response, responder);
            }
            AgentRequest::Interrupt(pane) => {
                done(self.agents.get(pane).map(drop).and_then(|()| self.interrupt_agent(pane)))
            }
            AgentRequest::GoOnAtReset(pane, goes_on) => done(self.go_on_at_reset(pane, goes_on)),
            AgentRequest::Explain(pane) => self.explain(pane).map(|text| Reply::Agent(AgentReply::Explanation(text))),
        };
        responder.send(result);
    }

    pub(super) fn definition_of(&self, pane: PaneId) -> Option<&Arc<Definition>> {
        self.agents.running.get(&pane).map(|agent| &agent.definition)
    }

    fn adopt(&mut self, pane: PaneId, agent: Running) {
        self.panes.tell(pane, Command::Follow(Some(agent.definition.clone())));
        self.agents.running.insert(pane, agent);
        self.show_agent(pane);
    }

    /// For when the pane's program has ended or the pane is closed. What it was stays to be seen.
    pub(super) fn forget_agent(&mut self, id: PaneId) {
        self.agents.examined.remove(&id);
        if self.agents.running.remove(&id).is_some() {
            self.panes.tell(id, Command::Follow(None));
            self.update_pane(id, |pane| {
                pane.info.agent.iter_mut().for_each(|agent| (agent.prompt, agent.trouble) = (None, None));
            });
        }
    }

    pub(super) fn tell_attention(&mut self, pane: PaneId, event: Event) {
        if let Some(agent) = self.agents.running.get_mut(&pane) {
            agent.attention.take(event, Time::now());
            self.show_agent(pane);
        }
    }

    fn show_agent(&mut self, id: PaneId) {
        let Some(Running { definition, attention, waiting, .. }) = self.agents.running.get_mut(&id) else { return };
        waiting.retain(|request, _| attention.awaits(request));
        let (name, verdict, mut has_changed) = (definition.name.clone(), attention.verdict().clone(), false);
        self.update_pane(id, |pane| {
            has_changed = pane.info.status.summary.state != verdict.record.state;
            pane.info.status.summary = verdict.record;
            let agent = pane.info.agent.get_or_insert_default();
            (agent.name, agent.mode, agent.prompt, agent.trouble) =
                (name, verdict.mode, verdict.prompt, verdict.trouble);
        });
        if has_changed {
            self.look_for_transcript(id);
            self.warn_of_missing_hooks(id);
        }
    }

    fn go_on_at_reset(&mut self, pane: PaneId, goes_on: bool) -> Result<()> {
        let trouble = &self.agents.get(pane)?.attention.verdict().trouble;
        let has_reset = matches!(trouble, Some(Trouble::RateLimited { resets: Some(_), .. }));
        ensure!(has_reset || !goes_on, "the agent in pane {pane} waits for no rate limit whose end is known");
        self.tell_attention(pane, Event::GoOnAtReset(goes_on));
        Ok(())
    }

    pub(super) fn meet_agents_deadlines(&mut self) {
        let now = Time::now();
        for pane in self.agents.running.keys().copied().collect::<Vec<_>>() {
            let Some(agent) = self.agents.running.get(&pane) else { continue };
            if agent.goes_on_at().is_some_and(|at| at <= now) {
                // One that is still at work tries again by itself.
                if agent.attention.verdict().record.state != State::Working {
                    let link = self.link();
                    self.in_background(async move { mail::queue(&link, pane, GO_ON.into()).await.map(drop) });
                }
                self.tell_attention(pane, Event::GoOnAtReset(false));
            } else if agent.attention.deadline().is_some_and(|at| at <= now) {
                self.tell_attention(pane, Event::Tick);
            }
        }
    }

    fn explain(&self, pane: PaneId) -> Result<String> {
        let info = &self.panes.get(pane)?.info;
        let (program, state) = (&info.program, <&str>::from(info.state()));
        Ok(match (self.agents.running.get(&pane), info.state()) {
            (Some(agent), _) if agent.records.is_none() => {
                agent.attention.explain(Time::now())? + "\nIt was started by hand, so it has none of Muster's hooks.\n"
            }
            (Some(agent), _) => agent.attention.explain(Time::now())?,
            (None, State::Exited) => format!("No program runs in pane {pane}.\n"),
            (None, State::Unknown) => format!("{program} is no agent that Muster knows, and reports no state.\n"),
            (None, _) => format!("{program} is no agent that Muster knows. By OSC 7501 it says that it is {state}.\n"),
        })
    }
}
