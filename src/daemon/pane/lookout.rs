//! Keeps up with what a pane's terminal shows of its agent, at a cost that no output can raise.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::reports::Reporter;
use crate::agents::definition::{Definition, InputRules, Rule};
use crate::agents::sight::{Cue, Sight, fingerprint};
use crate::model::pane::State;
use crate::model::query::{Answer, Query};
use crate::term::{Terminal, TerminalEvent};

/// A frame that comes in several writes is whole by this time.
const SETTLE: Duration = Duration::from_millis(10);
/// Between looks at a screen that keeps changing, and at one whose program says itself that it works.
const PACE: Duration = Duration::from_millis(100);
const SLOW_PACE: Duration = Duration::from_secs(2);
/// Progress only has to be told often enough to keep a stall away.
const PROGRESS_PACE: Duration = Duration::from_secs(30);

/// A line of its own, above which nothing speaks for the agent.
const DIVIDER: &str = "┄┄┄┄";

#[derive(Default)]
pub struct Lookout {
    definition: Option<Arc<Definition>>,
    title: String,
    sight: Sight,
    due: Option<Instant>,
    looked: Option<Instant>,
    /// The screen's words when progress was last told.
    progress: Option<(u64, Instant)>,
}

impl Lookout {
    pub fn follow(&mut self, definition: Option<Arc<Definition>>, terminal: &mut Terminal, reporter: &mut Reporter) {
        self.definition = definition;
        self.look(terminal, reporter);
        if self.definition.is_some() {
            reporter.saw(self.sight.clone());
        }
    }

    pub fn input_rules(&self) -> Option<&InputRules> {
        self.definition.as_ref().map(|definition| &definition.input)
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.due.filter(|_| self.definition.is_some())
    }

    /// A status is passed on at once. A title waits for the screen that goes with it.
    pub fn take(&mut self, event: &TerminalEvent, reporter: &mut Reporter, now: Instant) {
        let is_news = match event {
            TerminalEvent::Title(title) => {
                let rule =
                    |title: &str| self.definition.as_ref()?.title.iter().position(|it| it.pattern.is_match(title));
                let is_news = rule(title) != rule(&self.title);
                self.title.clone_from(title);
                is_news
            }
            TerminalEvent::Status(status) => {
                let before = std::mem::replace(&mut self.sight.status, status.summary.clone());
                if self.definition.is_some() {
                    reporter.saw(self.sight.clone());
                }
                before.state != State::Working || status.summary.state != State::Working
            }
            _ => false,
        };
        if is_news {
            // The next frame is looked at without delay too.
            self.looked = None;
            self.look_by(now + SETTLE);
        }
    }

    pub fn screen_changed(&mut self, now: Instant) {
        let has_text = self.sight.screen.as_ref().is_some_and(|cue| !cue.text.is_empty());
        let pace = if self.sight.status.state == State::Working && !has_text { SLOW_PACE } else { PACE };
        self.look_by(self.looked.map_or(now, |looked| looked + pace).max(now + SETTLE));
    }

    fn look_by(&mut self, time: Instant) {
        self.due = Some(self.due.map_or(time, |due| due.min(time)));
    }

    /// By any one sign, since a key that is held back does less harm than one that answers.
    pub fn sees_dialog(&mut self, terminal: &mut Terminal, reporter: &mut Reporter) -> bool {
        self.look(terminal, reporter);
        let asks = |rules: &[Rule], cue: &Option<Cue>| {
            cue.as_ref().and_then(|cue| rules.get(cue.rule)).is_some_and(|rule| rule.state == State::Blocked)
        };
        let Sight { status, title, screen, .. } = &self.sight;
        status.state == State::Blocked
            || self.definition.as_ref().is_some_and(|it| asks(&it.title, title) || asks(&it.screen, screen))
    }

    /// Reports what has changed.
    pub fn look(&mut self, terminal: &mut Terminal, reporter: &mut Reporter) -> &Sight {
        let now = Instant::now();
        // Half a frame says nothing. Its end is a change of the screen, which brings the next look.
        self.due = None;
        let Some(definition) = self.definition.as_ref().filter(|_| !terminal.is_synchronizing()) else {
            return &self.sight;
        };
        let whole = format!("\n{}", read(terminal));
        let screen = whole.rsplit(&format!("\n{DIVIDER}\n")).next().unwrap_or_default();
        let screen = screen.trim_start_matches('\n');
        let sight = Sight::of(definition, self.sight.status.clone(), &self.title, screen);
        self.looked = Some(now);
        if sight != self.sight {
            self.sight = sight;
            reporter.saw(self.sight.clone());
        }
        if self.progress.is_none_or(|(_, told)| now >= told + PROGRESS_PACE)
            && let words = fingerprint(screen)
            && self.progress.is_none_or(|(before, _)| before != words)
        {
            self.progress = Some((words, now));
            reporter.progressed();
        }
        &self.sight
    }
}

/// Sets off what earlier programs have left on the screen, which may look just like an agent at rest.
pub fn divide(terminal: &mut Terminal) {
    terminal.start_afresh();
    if !read(terminal).trim().is_empty() {
        terminal.feed_all(format!("\x1b[2m{DIVIDER}\x1b[m\r\n").as_bytes());
    }
}

fn read(terminal: &mut Terminal) -> String {
    match terminal.answer(&Query::Read { history: false }) {
        Answer::Text(screen) => screen,
        _ => String::new(),
    }
}
