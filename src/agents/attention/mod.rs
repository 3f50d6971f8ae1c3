//! One verdict on an agent from all of its signals. Pure: the time comes with each event.
//!
//! Each source keeps a state of its own, and the most trusted one that has something to say decides: OSC 7501, then
//! hooks, then the title, then the screen. So a late word from a lesser source changes nothing.

mod explain;
mod prompts;
mod start;
#[cfg(test)]
mod tests;
mod turn;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use jiff::tz::TimeZone;

use self::prompts::Prompts;
pub use self::prompts::{Answer, Ask};
use self::start::Start;
pub use self::turn::Signal;
use self::turn::Turn;
use super::definition::{Definition, Moment, Rule};
use super::limits;
use super::sight::Sight;
use super::signals::one_line;
use crate::base::Time;
use crate::model::agent::{PermissionMode, Prompt, Response, Trouble};
use crate::model::pane::{Need, State, StatusRecord};

/// Longer than a CLI lets one command run by default.
pub const STALL: Duration = Duration::from_secs(11 * 60);
const REMEMBERED_EVENTS: usize = 20;

#[derive(Clone, Debug)]
pub enum Event {
    /// It is launched to go on with a conversation.
    Resumes,
    /// It is launched with a prompt.
    HasPrompt,
    Saw(Sight),
    Hook(Signal),
    /// A hook has named the mode, which is this one of the definition's.
    Mode(usize),
    /// Input has gone to the agent. `cancels` is set for Esc and Ctrl+C.
    Typed {
        cancels: bool,
    },
    /// The words on the screen have changed.
    Progress,
    GoOnAtReset(bool),
    /// The deadline has come.
    Tick,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Source {
    #[default]
    Nothing,
    Status,
    Hooks,
    Title,
    Screen,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub record: StatusRecord,
    pub prompt: Option<Prompt>,
    pub trouble: Option<Trouble>,
    pub mode: Option<PermissionMode>,
    source: Source,
}

pub struct Attention {
    definition: Arc<Definition>,
    zone: TimeZone,
    sight: Sight,
    start: Start,
    turn: Turn,
    prompts: Prompts,
    /// A turn has run and was not cut short, so a title or screen that is at rest means done.
    has_worked: bool,
    has_had_turn: bool,
    /// From the launch or a hook, and from the screen.
    told_mode: Option<usize>,
    seen_mode: Option<usize>,
    last_sign: Time,
    /// The message that told of a rate limit, and the reset as it was read then.
    limit: Option<(String, Option<Time>)>,
    goes_on: bool,
    events: VecDeque<(Time, String)>,
    verdict: Verdict,
}

impl Attention {
    /// Its prompts are numbered from `first_prompt`.
    pub fn new(definition: Arc<Definition>, mode: Option<usize>, first_prompt: u64, zone: TimeZone, now: Time) -> Self {
        let mut attention = Self {
            definition,
            zone,
            sight: Sight::default(),
            start: Start::default(),
            turn: Turn::default(),
            prompts: Prompts::new(first_prompt),
            has_worked: false,
            has_had_turn: false,
            told_mode: mode,
            seen_mode: None,
            last_sign: now,
            limit: None,
            goes_on: false,
            events: VecDeque::new(),
            verdict: Verdict::default(),
        };
        attention.judge(now);
        attention
    }

    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// What the verdict rests on, as far as the terminal shows it.
    pub fn sight(&self) -> &Sight {
        &self.sight
    }

    /// When `Tick` is due.
    pub fn deadline(&self) -> Option<Time> {
        let can_stall = self.verdict.record.state == State::Working && self.verdict.trouble.is_none();
        let stall = can_stall.then(|| Time(self.last_sign.0 + STALL.as_millis() as u64));
        stall.into_iter().chain(self.prompts.ready_at).chain(self.start.deadline).min()
    }

    /// Whether a hook should still wait for the user's answer to this request.
    pub fn awaits(&self, request: &str) -> bool {
        self.prompts.awaits(request)
    }

    /// How to give this response, if the prompt still waits and offers it. It is offered no more.
    pub fn respond(&mut self, number: u64, response: &Response, now: Time) -> anyhow::Result<Answer> {
        let answer = self.prompts.respond(&self.definition, self.verdict.prompt.as_ref(), number, response)?;
        self.take(Event::Typed { cancels: *response == Response::Deny }, now);
        Ok(answer)
    }

    /// The answer that `respond` gave was not typed after all.
    pub fn not_answered(&mut self, number: u64, now: Time) {
        self.prompts.untouch(number);
        self.judge(now);
    }

    pub fn take(&mut self, event: Event, now: Time) {
        let note = self.describe(&event);
        match event {
            Event::Saw(sight) => self.see(sight, now),
            Event::Hook(signal) => {
                self.last_sign = now;
                self.prompts.hear(&signal, self.sight.status.state != State::Unknown);
                self.has_worked &= signal != Signal::Interrupted;
                self.turn.take(signal);
            }
            Event::Mode(mode) => (self.told_mode, self.seen_mode) = (Some(mode), self.sight.mode),
            Event::Typed { cancels } => {
                let is_busy = matches!(self.verdict.record.state, State::Working | State::Blocked);
                // Where no hook follows an Esc or an answer, what the hooks said last may be over.
                let may_answer = self.prompts.first().is_some_and(|ask| ask.id.is_none());
                if may_answer || (cancels && !self.definition.has_hook(Moment::Interrupted)) {
                    self.turn.doubt();
                }
                self.has_worked &= !(cancels && is_busy) || self.definition.screen.iter().any(|rule| rule.interrupted);
                self.prompts.touch();
            }
            Event::HasPrompt => self.start.has_prompt = true,
            Event::Resumes => self.start.resumes = true,
            Event::Progress => self.last_sign = now,
            Event::GoOnAtReset(goes_on) => self.goes_on = goes_on,
            Event::Tick => {}
        }
        self.judge(now);
        if let Some(note) = note.filter(|note| self.events.back().is_none_or(|(_, last)| last != note)) {
            self.events.push_back((now, note));
            self.events.drain(..self.events.len().saturating_sub(REMEMBERED_EVENTS));
        }
    }

    fn see(&mut self, sight: Sight, now: Time) {
        let before = std::mem::replace(&mut self.sight, sight);
        if before.status != self.sight.status {
            self.last_sign = now;
            if is_at_rest(self.sight.status.state) && !is_at_rest(before.status.state) {
                self.prompts.forget_asks();
            }
        }
        // A dialog or a menu covers the footer that names the mode.
        let is_covered = self.screen_rule().is_none_or(|rule| rule.state == State::Blocked);
        self.seen_mode = self.sight.mode.or(self.seen_mode.filter(|_| is_covered));
        let ready_at = Time(now.0 + self.definition.keys.wait_milliseconds);
        self.prompts.see(self.dialog().map(|(_, text)| text.to_owned()).as_deref(), ready_at);
    }

    fn title_rule(&self) -> Option<&Rule> {
        self.definition.title.get(self.sight.title.as_ref()?.rule)
    }

    fn screen_rule(&self) -> Option<&Rule> {
        self.definition.screen.get(self.sight.screen.as_ref()?.rule)
    }

    fn dialog(&self) -> Option<(&Rule, &str)> {
        Some((self.screen_rule().filter(|rule| rule.state == State::Blocked)?, &self.sight.screen.as_ref()?.text))
    }

    fn weigh(&self) -> (Source, State) {
        let (title, screen) = (self.title_rule().map(|rule| rule.state), self.screen_rule().map(|rule| rule.state));
        let is_asking = self.prompts.first().is_some_and(|ask| ask.id.is_some() || !self.turn.is_doubted);
        let hooks = if is_asking { State::Blocked } else { self.turn.state() };
        // No hook and no title knows of every dialog: a title may say "ready" above a question of trust.
        // During a turn, hooks that report each answer know better than a screen that is a frame behind.
        let has_dialog =
            screen == Some(State::Blocked) && !(hooks == State::Working && self.definition.has_hook(Moment::Answered));
        let at_rest = |source| match screen {
            // Before any turn, it is the end of a conversation that the CLI shows again.
            Some(State::Error) if self.has_had_turn => (Source::Screen, State::Error),
            _ if self.has_worked && !self.screen_rule().is_some_and(|rule| rule.interrupted) => (source, State::Done),
            None if self.definition.has_screen_rule(State::Idle) => (Source::Nothing, State::Unknown),
            _ => (source, State::Idle),
        };
        match (self.sight.status.state, hooks, title, screen) {
            (status, ..) if status != State::Unknown => (Source::Status, status),
            (_, State::Blocked, ..) => (Source::Hooks, State::Blocked),
            (_, _, Some(State::Blocked), _) if hooks == State::Unknown => (Source::Title, State::Blocked),
            _ if has_dialog => (Source::Screen, State::Blocked),
            (_, _, None, Some(State::Error)) if !self.definition.has_hook(Moment::Failed) => {
                (Source::Screen, State::Error)
            }
            (_, hooks, ..) if hooks != State::Unknown => (Source::Hooks, hooks),
            (_, _, Some(State::Idle), Some(State::Working)) => (Source::Screen, State::Working),
            (_, _, Some(State::Idle), _) => at_rest(Source::Title),
            (_, _, Some(title), _) => (Source::Title, title),
            (.., Some(State::Idle)) => at_rest(Source::Screen),
            (.., Some(screen)) => (Source::Screen, screen),
            _ => (Source::Nothing, State::Unknown),
        }
    }

    fn judge(&mut self, now: Time) {
        self.prompts.ready_at.take_if(|at| *at <= now);
        let weighed = Some(self.weigh()).filter(|(_, state)| !self.start.withholds(*state, &self.sight, now));
        let (source, state) = weighed.unwrap_or_default();
        let was = self.verdict.record.state;
        if state == State::Working && was != State::Working {
            (self.has_worked, self.has_had_turn, self.last_sign) = (true, true, now);
        }
        self.has_worked &= state != State::Idle;
        let app = Some(self.definition.name.clone());
        let mut record = match source {
            Source::Status => self.sight.status.clone(),
            Source::Hooks => StatusRecord { state, app, message: self.turn.message.clone(), ..Default::default() },
            _ => StatusRecord { state, app, ..Default::default() },
        };
        let said = self.sight.screen.as_ref().filter(|_| self.screen_rule().is_some_and(|rule| rule.state == state));
        if state == State::Error && record.message.is_none() {
            record.message = said.map(|cue| one_line(&cue.text));
        }

        let definition = self.definition.clone();
        let dialog = said.filter(|_| state == State::Blocked).map(|cue| (&definition.screen[cue.rule], &*cue.text));
        let need =
            record.need.or(self.title_rule().filter(|rule| rule.state == State::Blocked).and_then(|rule| rule.need));
        let prompt = if state == State::Blocked {
            let message = record.message.as_deref().filter(|_| source == Source::Status);
            Some(self.prompts.show(
                &definition,
                dialog,
                need.unwrap_or(Need::Question),
                message,
                source == Source::Hooks,
            ))
        } else {
            self.prompts.close();
            None
        };
        if let Some(prompt) = &prompt {
            (record.need, record.message) = (Some(prompt.need), Some(prompt.summary.clone()));
        }

        let is_limit = |message: &String| limits::is_rate_limit(message);
        let limit = match (state, dialog) {
            // The message is cut short, and the reset comes last.
            (State::Error, _) => {
                said.map(|cue| cue.text.replace('\n', " ")).filter(is_limit).or(record.message.clone().filter(is_limit))
            }
            (_, Some((rule, text))) if rule.limited => Some(text.to_owned()),
            // A CLI may follow the error with a dialog on what to do about it.
            (State::Blocked, _) if self.turn.state() == State::Error => self.turn.message.clone().filter(is_limit),
            _ => None,
        };
        let trouble = self.trouble(state, limit, now);
        let [seen, told] = [self.seen_mode, self.told_mode].map(|mode| definition.modes.get(mode?));
        // A bypass that the screen cannot show holds whichever other mode the screen names.
        let mode = told.filter(|mode| mode.bypasses && mode.screen.is_none()).or(seen).or(told).map(Into::into);
        self.verdict = Verdict { record, prompt, trouble, mode, source };
    }

    fn trouble(&mut self, state: State, limit: Option<String>, now: Time) -> Option<Trouble> {
        self.limit = limit.map(|message| match self.limit.take() {
            Some(known) if known.0 == message => known,
            _ => (message.clone(), limits::reset_time(&message, now, &self.zone)),
        });
        let retry = self.turn.limited_until(now).filter(|_| state == State::Working);
        let resets = self.limit.as_ref().map(|(_, resets)| *resets).or(retry);
        self.goes_on &= resets.flatten().is_some();
        match resets {
            Some(resets) => Some(Trouble::RateLimited { resets, goes_on: self.goes_on }),
            None => (state == State::Working && now.since(self.last_sign) >= STALL).then_some(Trouble::Stalled),
        }
    }
}

fn is_at_rest(state: State) -> bool {
    matches!(state, State::Idle | State::Done | State::Error)
}
