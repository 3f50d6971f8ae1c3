//! An agent as `muster agent` shows it.

use muster::base::PaneId;
use muster::model::pane::{Need, State};
use serde::Deserialize;

use crate::support::muster::Muster;

/// One entry of `muster agent status --json`.
#[derive(Clone, Debug, Deserialize)]
pub struct Agent {
    pub pane: PaneId,
    pub agent: String,
    pub state: State,
    pub message: Option<String>,
    pub mode: Option<String>,
    pub bypasses: bool,
    pub trouble: Option<String>,
    pub resets: Option<u64>,
    pub goes_on: bool,
    pub prompt: Option<Prompt>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Prompt {
    pub number: u64,
    pub need: Need,
    pub detail: String,
    pub answers: Vec<String>,
}

pub fn agent(muster: &Muster, pane: PaneId) -> Option<Agent> {
    let all: Vec<Agent> = serde_json::from_str(&muster.run(&["agent", "status", "--json"])).unwrap();
    all.into_iter().find(|agent| agent.pane == pane)
}

#[track_caller]
pub fn wait_for_agent(muster: &Muster, pane: PaneId, what: &str, holds: impl Fn(&Agent) -> bool) -> Agent {
    muster.wait_for(what, || agent(muster, pane).filter(&holds))
}

/// One that shows this text and can be answered.
#[track_caller]
pub fn wait_for_prompt(muster: &Muster, pane: PaneId, text: &str) -> Prompt {
    let fits = |prompt: &Prompt| prompt.detail.contains(text) && !prompt.answers.is_empty();
    let agent = wait_for_agent(muster, pane, text, |agent| agent.prompt.as_ref().is_some_and(fits));
    assert_eq!(agent.state, State::Blocked);
    agent.prompt.unwrap()
}

#[track_caller]
pub fn answer(muster: &Muster, pane: PaneId, prompt: &Prompt, answer: &str) {
    muster.run(&["agent", "answer", &pane.to_string(), answer, "--prompt", &prompt.number.to_string()]);
}
