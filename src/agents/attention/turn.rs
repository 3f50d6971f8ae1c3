//! The state of a turn as hooks alone tell it. They may come late, twice, or not at all.

use std::time::Duration;

use super::Ask;
use crate::agents::limits;
use crate::base::Time;
use crate::model::pane::State;

/// A CLI that waits this long before it tries again was told to by its provider.
const LONG_RETRY: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signal {
    Started,
    /// It has taken a prompt or is about to use a tool. The CLI waits for these hooks, so they are never late.
    Working,
    /// As `Working`, but it may be late.
    Busy,
    /// A subagent has done something.
    Alive,
    Asked(Ask),
    /// With the request's id.
    Answered(String),
    /// With the summary that an ask for this call has.
    ToolEnded(String),
    Retrying(String, Option<Time>),
    Finished(Option<String>),
    Interrupted,
    Failed(Option<String>),
}

#[derive(Default)]
pub(super) struct Turn {
    state: State,
    pub message: Option<String>,
    /// The user has pressed a key whose outcome no hook reports.
    pub is_doubted: bool,
    retry: Option<Option<Time>>,
}

impl Turn {
    pub fn state(&self) -> State {
        if self.is_doubted { State::Unknown } else { self.state }
    }

    pub fn doubt(&mut self) {
        self.is_doubted = true;
    }

    /// Set while the CLI waits out a rate limit by itself.
    pub fn limited_until(&self, now: Time) -> Option<Option<Time>> {
        let is_named = self.message.as_deref().is_some_and(limits::is_rate_limit);
        self.retry.filter(|at| is_named || at.is_some_and(|at| at.since(now) >= LONG_RETRY))
    }

    pub fn take(&mut self, signal: Signal) {
        let is_running = matches!(self.state, State::Working | State::Unknown);
        let mut retry = None;
        (self.state, self.message) = match signal {
            // A CLI also "starts" when it has compacted its context in the middle of a turn.
            Signal::Started if self.state == State::Unknown => (State::Idle, None),
            Signal::Working => (State::Working, None),
            Signal::Busy if self.state != State::Error => (State::Working, None),
            Signal::Retrying(message, at) if is_running => {
                retry = Some(at);
                (State::Working, Some(message))
            }
            Signal::Finished(message) if is_running => (State::Done, message),
            Signal::Interrupted if self.state != State::Error => (State::Idle, None),
            Signal::Failed(message) => (State::Error, message),
            Signal::Asked(_) => return self.is_doubted = false,
            _ => return,
        };
        (self.is_doubted, self.retry) = (false, retry);
    }
}
