//! What a blocked agent asks, and which answers are safe to give from outside its pane.
//!
//! A hook tells all of a call, but keys answer whichever dialog is on the screen. So a hook's text is shown only where
//! it alone fits that dialog, and keys are offered only while nobody has typed there.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};

use super::Signal;
use crate::agents::definition::{Definition, Rule};
use crate::agents::sight::{essence, options};
use crate::agents::signals::one_line;
use crate::base::Time;
use crate::model::agent::{Prompt, Response};
use crate::model::input::{Chord, Key, Modifiers};
use crate::model::pane::Need;

/// More subagents than this do not ask at once.
const MOST_ASKS: usize = 64;
/// The start of a subject that a dialog or a status message is sure to have room for.
const MARK_LENGTH: usize = 40;

/// What a hook says is being asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ask {
    /// Where a later hook tells that it is answered.
    pub id: Option<String>,
    /// Its hook takes the answer, so no key is needed.
    pub waits: bool,
    pub need: Need,
    pub summary: String,
    pub detail: String,
    /// Text that its dialog shows.
    pub mark: String,
    /// Nothing is cut from `detail`.
    pub is_whole: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Keys(Vec<Chord>),
    Hook { request: String, allows: bool },
}

/// What tells one prompt from the next.
#[derive(Clone, PartialEq, Eq)]
enum Identity {
    Request(String),
    Shown { dialog: Option<String>, message: Option<String> },
}

pub(super) struct Prompts {
    /// Oldest first.
    asks: Vec<Ask>,
    /// Ids, so that a request which comes after its answer is not shown.
    answered: VecDeque<String>,
    /// The essence of the dialog on the screen.
    dialog: Option<String>,
    /// When it starts to take keys, until that time has come.
    pub ready_at: Option<Time>,
    /// Inputs since that dialog came. After one, its highlight may have moved or it may be answered.
    touches: u32,
    /// The prompt that waits, and the ask that gives its text.
    current: Option<(Identity, Option<Ask>)>,
    number: u64,
}

impl Prompts {
    pub fn new(first: u64) -> Self {
        let (asks, answered) = Default::default();
        Self { asks, answered, dialog: None, ready_at: None, touches: 0, current: None, number: first - 1 }
    }

    pub fn first(&self) -> Option<&Ask> {
        self.asks.first()
    }

    pub fn awaits(&self, request: &str) -> bool {
        self.asks.iter().any(|ask| ask.waits && ask.id.as_deref() == Some(request))
    }

    pub fn forget_asks(&mut self) {
        self.asks.clear();
    }

    /// An agent can run the hook command itself. Where its terminal reports its status, only that ends an ask, so
    /// that it cannot swap a real one for a harmless one.
    pub fn hear(&mut self, signal: &Signal, has_status: bool) {
        match signal {
            Signal::Asked(ask) => {
                let is_known = |id: &String| self.answered.contains(id) || self.asks.iter().any(|it| it.id == ask.id);
                if self.asks.len() < MOST_ASKS && !ask.id.as_ref().is_some_and(is_known) {
                    self.asks.push(ask.clone());
                }
            }
            Signal::Answered(id) => self.settle(id),
            _ if has_status => {}
            Signal::ToolEnded(summary) => self.asks.retain(|ask| ask.id.is_some() || ask.summary != *summary),
            Signal::Working if self.current.is_none() => self.asks.retain(|ask| ask.id.is_some()),
            // A subagent in the background may still wait, and its request has an answer of its own.
            Signal::Finished(_) | Signal::Failed(_) => self.asks.retain(|ask| ask.id.is_some()),
            Signal::Interrupted => self.asks.clear(),
            _ => {}
        }
    }

    fn settle(&mut self, id: &str) {
        self.asks.retain(|ask| ask.id.as_deref() != Some(id));
        self.answered.push_back(id.to_owned());
        self.answered.drain(..self.answered.len().saturating_sub(MOST_ASKS));
    }

    pub fn touch(&mut self) {
        self.touches = self.touches.saturating_add((self.current.is_some() || self.dialog.is_some()).into());
    }

    pub fn untouch(&mut self, number: u64) {
        self.touches = self.touches.saturating_sub((self.number == number).into());
    }

    pub fn see(&mut self, dialog: Option<&str>, ready_at: Time) {
        let dialog = dialog.map(essence);
        if self.dialog != dialog {
            self.ready_at = dialog.as_ref().map(|_| ready_at);
        }
        // Keys that came before the dialog was drawn are still on their way to it.
        if self.dialog.is_some() && self.dialog != dialog {
            if self.touches > 0 {
                self.drop_shown();
            }
            self.touches = 0;
        }
        self.dialog = dialog;
    }

    /// For when the agent is not blocked.
    pub fn close(&mut self) {
        self.drop_shown();
        self.current = None;
        self.touches *= u32::from(self.dialog.is_some());
    }

    fn drop_shown(&mut self) {
        if let Some(shown) = self.current.as_mut().and_then(|(_, ask)| ask.take()).filter(|ask| ask.id.is_none()) {
            self.asks.retain(|ask| *ask != shown);
        }
    }

    /// `message` is the CLI's own, from its status. `need` counts where no rule and no hook knows better.
    pub fn show(
        &mut self,
        definition: &Definition,
        dialog: Option<(&Rule, &str)>,
        need: Need,
        message: Option<&str>,
        by_hooks: bool,
    ) -> Prompt {
        let waiting = self.asks.iter().find(|ask| ask.waits).cloned();
        let identity = match waiting.as_ref().and_then(|ask| ask.id.clone()) {
            Some(request) => Identity::Request(request),
            None => Identity::Shown { dialog: self.dialog.clone(), message: message.map(String::from) },
        };
        let rule = dialog.map(|(rule, _)| rule).filter(|_| waiting.is_none());
        let shown = dialog.map(|(_, text)| text);
        let known_need = rule.and_then(|rule| rule.need).or(message.map(|_| need));
        let ask = waiting.or_else(|| self.fitting(known_need, shown, message, by_hooks).cloned());
        if self.current.as_ref().is_none_or(|(current, _)| *current != identity) {
            self.number += 1;
        }
        self.current = Some((identity, ask.clone()));

        let need = ask.as_ref().map(|ask| ask.need).or(known_need).unwrap_or(need);
        let responses = match (&ask, dialog) {
            (Some(ask), _) if ask.waits => [Response::Approve, Response::Deny].into(),
            (_, Some((rule, text))) if rule.answerable && self.touches == 0 && self.ready_at.is_none() => {
                responses(definition, rule, need, text)
            }
            _ => Vec::new(),
        };
        let is_whole = ask.as_ref().is_none_or(|ask| ask.is_whole);
        let responses = responses.into_iter().filter(|response| is_whole || *response == Response::Deny).collect();
        let (summary, detail) = match ask {
            Some(ask) => (ask.summary, ask.detail),
            None => {
                let detail = shown.or(message).unwrap_or_default();
                (one_line(message.or(detail.lines().next()).unwrap_or_default()), detail.to_owned())
            }
        };
        Prompt { number: self.number, need, summary, detail, responses }
    }

    /// The one ask that can be what is shown.
    fn fitting(&self, need: Option<Need>, dialog: Option<&str>, message: Option<&str>, by_hooks: bool) -> Option<&Ask> {
        if by_hooks && dialog.is_none() {
            return self.asks.first();
        }
        let shown = essence(&[dialog.unwrap_or_default(), message.unwrap_or_default()].concat());
        let mut fitting = self.asks.iter().filter(|ask| {
            let mark: String = essence(&ask.mark).chars().take(MARK_LENGTH).collect();
            need.is_none_or(|need| need == ask.need) && shown.contains(&mark)
        });
        let first = fitting.next()?;
        fitting.all(|other| other.detail == first.detail).then_some(first)
    }

    pub fn respond(
        &mut self,
        definition: &Definition,
        prompt: Option<&Prompt>,
        number: u64,
        response: &Response,
    ) -> Result<Answer> {
        let prompt = prompt.filter(|prompt| prompt.number == number).context("that prompt waits no longer")?;
        ensure!(prompt.responses.contains(response), "that prompt cannot be answered so from here; go to its pane");
        if let Some((Identity::Request(request), _)) = self.current.clone() {
            self.settle(&request);
            return Ok(Answer::Hook { request, allows: *response == Response::Approve });
        }
        Ok(Answer::Keys(match response {
            Response::Approve => definition.keys.approve.iter().map(|key| key.0).collect(),
            Response::Deny => definition.keys.deny.iter().map(|key| key.0).collect(),
            Response::Choose { number, .. } => {
                let digit = char::from_digit(*number as u32, 10).context("an option has one digit")?;
                vec![Chord { modifiers: Modifiers::empty(), key: Key::Character(digit) }]
            }
        }))
    }
}

fn responses(definition: &Definition, rule: &Rule, need: Need, text: &str) -> Vec<Response> {
    if need == Need::Question {
        let is_whole = |label: &String| rule.other_options.as_ref().is_none_or(|other| !other.is_match(label));
        let options = options(text).into_iter().filter(|(_, label)| is_whole(label));
        return options.map(|(number, label)| Response::Choose { number, label }).collect();
    }
    let keyed = [(Response::Approve, &definition.keys.approve), (Response::Deny, &definition.keys.deny)];
    keyed.into_iter().filter(|(_, keys)| !keys.is_empty()).map(|(response, _)| response).collect()
}
