//! Requests about agent CLIs, and about the agent in a pane.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::PaneId;
use crate::model::agent::{AgentChoice, AgentOffer, Response};
use crate::model::pane::Launch;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AgentRequest {
    /// Gives `Offers`, by the caller's PATH.
    Offers,
    /// Fails, and types nothing, unless this prompt is still the one that waits.
    Respond {
        pane: PaneId,
        prompt: u64,
        response: Response,
    },
    Interrupt(PaneId),
    /// Whether to tell a rate-limited agent to go on at the reset.
    GoOnAtReset(PaneId, bool),
    /// Gives `Explanation`.
    Explain(PaneId),
    /// Gives `Headless`: what the caller has to run for one prompt with no pane.
    Headless {
        choice: AgentChoice,
        prompt: String,
        folder: PathBuf,
    },
    /// What a hook of the calling agent was given. Gives `HookAnswer`, which the hook prints.
    Hook(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AgentReply {
    Offers(Vec<AgentOffer>),
    /// Lines that say why the pane has its state.
    Explanation(String),
    Headless {
        launch: Launch,
        notes: Vec<String>,
    },
    HookAnswer(String),
}
