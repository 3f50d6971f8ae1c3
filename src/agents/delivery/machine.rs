//! The delivery of one pane's messages. Each paste and each Enter follows a look at the screen that nothing has
//! outdated, and a message is on record as delivered before its Enter, so it cannot go twice.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::draft::{Draft, Stroke};
use super::input_box::InputBox;
use crate::base::MessageId;
use crate::model::mail::{Hold, Progress};

/// A CLI reports its state a moment before it has drawn it.
const SETTLE: Duration = Duration::from_millis(100);
/// Someone who has pressed a key is likely to press another.
const PAUSE: Duration = Duration::from_millis(400);
/// By this time a CLI has drawn what was typed, and begun the turn that the user has submitted.
const CAUGHT_UP: Duration = Duration::from_secs(2);
/// How long a paste may take to show, and a turn to begin.
pub(super) const PATIENCE: Duration = Duration::from_secs(8);
/// Some CLIs take an Enter that comes too soon for a new line.
const MOST_ENTERS: u8 = 3;
/// In a row, which takes about a minute.
const MOST_LOOKS: u32 = 50;
const FIRST_RETRY: Duration = Duration::from_millis(40);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Readiness {
    /// No agent has the terminal.
    #[default]
    Absent,
    Unknown,
    Dialog,
    Working,
    Ready,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Queued(MessageId),
    Agent(Readiness),
    /// The agent has taken a prompt, by its own word.
    Prompted,
    /// The user's input has gone to the pane.
    Typed(Stroke),
    Saw {
        look: u64,
        input_box: InputBox,
    },
    /// With the time that the CLI needs before Enter.
    Pasted(Duration),
    Recorded,
    Entered,
    /// The last paste, record or Enter did not happen.
    Refused,
    /// The screen has changed, and then been quiet.
    Rested,
    /// The deadline has come.
    Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Gives `Saw`.
    Look(u64),
    /// Gives `Pasted` or `Refused`.
    Paste { message: MessageId, after_draft: bool },
    /// Stores that it is delivered. Gives `Recorded` or `Refused`.
    Record(MessageId),
    /// Gives `Entered` or `Refused`.
    Enter,
    /// Stores a change that nothing waits for.
    Note(MessageId, Progress),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    Pasting,
    Pasted,
    Recording,
    /// In the box, and on record.
    Staged,
    Entering,
    Entered,
}

/// The message that is being typed.
#[derive(Clone, Copy, Debug)]
struct Flight {
    message: MessageId,
    step: Step,
    /// Of its paste, and then of its last Enter.
    since: Instant,
    enters: u8,
    forced: bool,
    /// The user has edited the box since the paste, so what is in it is theirs.
    touched: bool,
    /// Its agent has ended.
    orphaned: bool,
    /// A turn has begun before it is known whether Enter was pressed.
    overtaken: bool,
}

impl Flight {
    fn new(message: MessageId, forced: bool, since: Instant) -> Self {
        let [touched, orphaned, overtaken] = [false; 3];
        Self { message, step: Step::Pasting, since, enters: 0, forced, touched, orphaned, overtaken }
    }
}

#[derive(Debug, Default)]
pub struct Delivery {
    waiting: BTreeSet<MessageId>,
    flight: Option<Flight>,
    /// Submitted, and read once a turn begins.
    unread: Option<MessageId>,
    readiness: Readiness,
    /// The turn that runs has begun before the last Enter.
    turn_is_older: bool,
    draft: Draft,
    /// What the last look has found in the way.
    obstacle: Option<Hold>,
    has_seen_box: bool,
    first_missed: Option<Instant>,
    /// The user has pressed a key that may have ended the dialog.
    has_answered: bool,
    forced: bool,
    last_key: Option<Instant>,
    /// A turn is about to begin, so nothing is pasted before this.
    turn_due: Option<Instant>,
    /// The user's keys wait until then, or until Enter has gone.
    keys_wait: Option<Instant>,
    wake_at: Option<Instant>,
    /// Only the answer to the look of this number counts.
    look: u64,
    retries: u32,
}

impl Delivery {
    pub fn deadline(&self) -> Option<Instant> {
        self.wake_at.into_iter().chain(self.keys_wait).min()
    }

    /// Whether the user's input must wait, so that it does not land between a paste and its Enter.
    pub fn holds_keys(&self) -> bool {
        self.keys_wait.is_some()
    }

    /// Those that have not been submitted, oldest first.
    pub fn unsent(&self) -> impl Iterator<Item = MessageId> {
        let flight = self.flight.filter(|flight| flight.enters == 0);
        flight.map(|flight| flight.message).into_iter().chain(self.waiting.iter().copied())
    }

    /// The one that `hold` speaks of.
    pub fn first(&self) -> Option<MessageId> {
        self.flight.map(|flight| flight.message).or(self.waiting.first().copied())
    }

    pub fn has_unsent_text(&self) -> bool {
        self.first().is_some() || (self.readiness != Readiness::Absent && !self.draft.is_empty())
    }

    /// Whether the user's Enter would now send words of theirs, and not answer a dialog.
    pub fn has_prompt_to_submit(&self) -> bool {
        !matches!(self.readiness, Readiness::Absent | Readiness::Dialog) && !self.draft.is_empty()
    }

    /// Whether a message will begin a turn with no help from the user.
    pub fn turn_is_due(&self, now: Instant) -> bool {
        let is_coming = match self.flight {
            Some(flight) => flight.step != Step::Entered || now < flight.since + CAUGHT_UP,
            None => !self.waiting.is_empty() && self.draft.is_empty(),
        };
        is_coming && matches!(self.obstacle, None | Some(Hold::Starting))
    }

    pub fn hold(&self) -> Option<Hold> {
        self.first()?;
        let draft = (self.flight.is_none() && !self.draft.is_empty()).then_some(Hold::Draft);
        self.state_hold(false).or(self.obstacle).or(draft)
    }

    fn state_hold(&self, forced: bool) -> Option<Hold> {
        match self.readiness {
            Readiness::Absent => Some(Hold::Starting),
            Readiness::Dialog => Some(Hold::Dialog),
            Readiness::Unknown if !forced => Some(Hold::Unknown),
            Readiness::Working if !forced => Some(Hold::Working),
            _ => None,
        }
    }

    pub fn deliver_now(&mut self, now: Instant) -> Result<()> {
        ensure!(self.first().is_some(), "no message waits");
        ensure!(self.readiness != Readiness::Absent, "its agent does not run");
        let has_dialog = self.readiness == Readiness::Dialog || self.obstacle == Some(Hold::Dialog);
        ensure!(!has_dialog, "a dialog is up, which Enter would answer; answer it first");
        match &mut self.flight {
            Some(flight) => flight.forced = true,
            None => self.forced = true,
        }
        self.start_over(now);
        Ok(())
    }

    /// Also lets go of one that was pasted in vain.
    pub fn withdraw(&mut self, message: MessageId, now: Instant) -> bool {
        let is_stuck = self.obstacle == Some(Hold::Unconfirmed);
        let is_it = |flight: &mut Flight| flight.message == message && flight.step == Step::Staged;
        let was_first = self.first() == Some(message);
        let found = self.waiting.remove(&message) || self.flight.take_if(|flight| is_stuck && is_it(flight)).is_some();
        if found && was_first {
            (self.forced, self.obstacle) = (false, None);
            self.start_over(now);
        }
        found
    }

    pub fn step(&mut self, event: Event, now: Instant) -> Vec<Effect> {
        let mut effects = Vec::new();
        match event {
            Event::Queued(message) => {
                let is_first = self.first().is_none();
                self.waiting.insert(message);
                if is_first && self.wake_at.is_none() {
                    self.start_over(now);
                }
            }
            Event::Agent(readiness) if readiness == self.readiness => {}
            Event::Agent(readiness) => self.follow_agent(readiness, now, &mut effects),
            Event::Prompted => {
                self.turn_due = (self.readiness == Readiness::Ready).then(|| now + CAUGHT_UP);
                self.confirm(&mut effects);
                self.start_over(now + SETTLE);
            }
            Event::Typed(stroke) => self.follow_user(stroke, now),
            Event::Saw { look, input_box } if look == self.look => self.decide(input_box, now, &mut effects),
            Event::Saw { .. } => {}
            Event::Pasted(_) | Event::Recorded | Event::Entered | Event::Refused => {
                self.proceed(event, now, &mut effects)
            }
            Event::Rested if self.wake_at.is_none() && self.has_unsent_text() => self.wake_at = Some(now),
            Event::Rested | Event::Tick => {}
        }
        self.land(now, &mut effects);
        let is_typing = self.flight.is_some_and(|flight| flight.step != Step::Entered);
        let is_interrupted = self.flight.is_some_and(|flight| self.state_hold(flight.forced).is_some());
        self.keys_wait.take_if(|until| *until <= now || !is_typing || is_interrupted);
        if self.wake_at.take_if(|at| *at <= now).is_some() {
            self.wake(&mut effects);
        }
        effects
    }

    /// Outdates the look that is under way, and takes another.
    fn start_over(&mut self, at: Instant) {
        (self.look, self.retries) = (self.look + 1, 0);
        // The gap between a paste and its Enter is never cut short.
        let gap = self.wake_at.filter(|_| self.flight.is_some_and(|flight| flight.step == Step::Pasted));
        let is_wanted = self.has_unsent_text();
        self.wake_at = gap.or(is_wanted.then_some(at));
    }

    fn retry(&mut self, now: Instant) {
        self.wake_at = Some(now + (FIRST_RETRY * (1 << self.retries.min(5))));
        self.retries = self.retries.saturating_add(1);
    }

    /// A screen gives notice only when it rests, which one with a blinking mark never does.
    fn look_again(&mut self, now: Instant) {
        if self.retries < MOST_LOOKS {
            self.retry(now);
        }
    }

    fn wake(&mut self, effects: &mut Vec<Effect>) {
        match &mut self.flight {
            Some(flight) if flight.step == Step::Pasted => {
                flight.step = Step::Recording;
                effects.push(Effect::Record(flight.message));
            }
            Some(Flight { step: Step::Pasting | Step::Recording | Step::Entering, .. }) => {}
            _ if matches!(self.readiness, Readiness::Absent | Readiness::Dialog) => {}
            _ => {
                self.look += 1;
                effects.push(Effect::Look(self.look));
            }
        }
    }

    fn follow_agent(&mut self, readiness: Readiness, now: Instant, effects: &mut Vec<Effect>) {
        (self.readiness, self.obstacle) = (readiness, None);
        match readiness {
            Readiness::Absent => {
                (self.draft, self.has_seen_box, self.forced) = Default::default();
                (self.unread, self.turn_due, self.first_missed, self.last_key) = Default::default();
                self.flight.iter_mut().for_each(|flight| flight.orphaned = true);
            }
            Readiness::Dialog => (self.forced, self.has_answered) = (false, false),
            Readiness::Working if !self.turn_is_older => {
                self.turn_due = None;
                self.confirm(effects);
            }
            Readiness::Ready => self.turn_is_older = false,
            Readiness::Working | Readiness::Unknown => {}
        }
        self.start_over(now + SETTLE);
    }

    fn confirm(&mut self, effects: &mut Vec<Effect>) {
        if let Some(flight) = self.flight.as_mut().filter(|flight| flight.step == Step::Entering) {
            flight.overtaken = true;
        } else if let Some(message) = self.unread.take() {
            self.flight.take_if(|flight| flight.message == message);
            self.obstacle = None;
            effects.push(Effect::Note(message, Progress::Read));
        }
    }

    fn follow_user(&mut self, stroke: Stroke, now: Instant) {
        if self.readiness == Readiness::Dialog {
            // A key after the one that answers may have found the dialog gone, and the pasted text.
            let picks = matches!(stroke, Stroke::Move | Stroke::Other | Stroke::Recall);
            if picks || !std::mem::replace(&mut self.has_answered, true) || self.flight.is_none() {
                return;
            }
        }
        if !matches!(stroke, Stroke::Move | Stroke::Other)
            && let Some(flight) = self.flight.as_mut().filter(|flight| !flight.touched)
        {
            flight.touched = true;
            if flight.enters == 0 || self.obstacle.is_some() {
                self.draft = Draft::UNCOUNTED;
            }
        }
        if stroke == Stroke::Submit && self.readiness != Readiness::Working {
            self.turn_due = self.turn_due.max(Some(now + CAUGHT_UP));
        }
        self.draft.take(stroke);
        self.last_key = Some(now);
        self.start_over(now + PAUSE);
    }

    /// Takes the outcome of an effect.
    fn proceed(&mut self, outcome: Event, now: Instant, effects: &mut Vec<Effect>) {
        let Some(flight) = &mut self.flight else { return };
        match (flight.step, outcome) {
            (Step::Pasting, Event::Pasted(gap)) => {
                (flight.step, flight.since, self.wake_at) = (Step::Pasted, now + gap, Some(now + gap));
                self.keys_wait = self.keys_wait.map(|until| until + gap);
            }
            (Step::Pasting, _) => {
                self.waiting.insert(flight.message);
                self.forced = flight.forced && !matches!(self.readiness, Readiness::Absent | Readiness::Dialog);
                self.flight = None;
                self.retry(now);
            }
            (Step::Recording, Event::Recorded) => {
                flight.step = Step::Staged;
                self.start_over(now);
            }
            (Step::Recording, _) => {
                flight.step = Step::Pasted;
                self.retry(now);
            }
            (Step::Entering, Event::Entered) => {
                (flight.step, flight.since, flight.forced) = (Step::Entered, now, false);
                flight.enters += 1;
                if !flight.touched {
                    self.draft = Draft::default();
                }
                self.unread = Some(flight.message).filter(|_| !flight.orphaned);
                self.start_over(now + SETTLE);
            }
            (Step::Entering, _) => {
                flight.step = if flight.enters == 0 { Step::Staged } else { Step::Entered };
                self.turn_is_older = false;
                self.retry(now);
            }
            _ => {}
        }
        if self.flight.as_mut().is_some_and(|flight| std::mem::take(&mut flight.overtaken)) {
            self.confirm(effects);
        }
    }

    /// Ends a flight that the user has taken over, or whose agent is gone.
    fn land(&mut self, now: Instant, effects: &mut Vec<Effect>) {
        let is_over = |flight: &mut Flight| {
            (flight.touched || flight.orphaned) && matches!(flight.step, Step::Staged | Step::Entered)
        };
        let Some(flight) = self.flight.take_if(is_over) else { return };
        // Text that nobody has submitted has gone with its agent.
        if flight.enters == 0 && !flight.touched {
            self.waiting.insert(flight.message);
            effects.push(Effect::Note(flight.message, Progress::Queued));
        }
        self.obstacle = None;
        self.start_over(now + PAUSE);
    }

    fn decide(&mut self, input_box: InputBox, now: Instant, effects: &mut Vec<Effect>) {
        self.has_seen_box |= matches!(input_box, InputBox::Empty | InputBox::Filled);
        let input_box = match input_box {
            InputBox::Undescribed | InputBox::Unrecognised if self.has_seen_box => InputBox::Missing,
            // With no key pressed, no menu has been opened.
            InputBox::Unrecognised => match *self.first_missed.get_or_insert(now) + CAUGHT_UP {
                drawn_by if drawn_by <= now && self.last_key.is_none() => InputBox::Undescribed,
                _ => InputBox::Missing,
            },
            found => found,
        };
        let forced = self.flight.map_or(self.forced, |flight| flight.forced);
        // A box that has never been seen may only look other than its definition says.
        let is_covered = input_box == InputBox::Missing && (self.has_seen_box || !forced);
        self.obstacle = is_covered.then_some(if self.has_seen_box { Hold::Dialog } else { Hold::Starting });
        if is_covered {
            self.forced = false;
            if self.first().is_some() && self.state_hold(forced).is_none() {
                self.look_again(now);
            }
            return;
        }
        match self.flight {
            None => self.consider_paste(input_box, now, effects),
            // The CLI keeps a hurried message until its turn has room for it.
            Some(Flight { step: Step::Entered, forced: false, .. }) if self.turn_is_older => match input_box {
                InputBox::Filled => self.look_again(now),
                _ => self.flight = None,
            },
            Some(flight) if self.state_hold(flight.forced).is_some() => {}
            Some(flight) => self.consider_enter(flight, input_box, now, effects),
        }
    }

    fn consider_paste(&mut self, input_box: InputBox, now: Instant, effects: &mut Vec<Effect>) {
        let drawn_at = self.last_key.map_or(now, |key| key + CAUGHT_UP);
        match input_box {
            InputBox::Filled if self.draft.is_empty() => self.draft = Draft::UNCOUNTED,
            InputBox::Empty if drawn_at <= now => self.draft = Draft::default(),
            InputBox::Empty if !self.draft.is_empty() => self.wake_at = Some(drawn_at),
            _ => {}
        }
        let Some(&message) = self.waiting.first().filter(|_| self.state_hold(self.forced).is_none()) else { return };
        let calm_at = self.turn_due.max(self.last_key.map(|key| key + PAUSE)).filter(|at| *at > now);
        if !self.forced && (calm_at.is_some() || !self.draft.is_empty()) {
            match calm_at {
                _ if input_box == InputBox::Filled => self.look_again(now),
                Some(at) => self.wake_at = Some(self.wake_at.map_or(at, |other| other.min(at))),
                None => {}
            }
            return;
        }
        self.waiting.remove(&message);
        self.flight = Some(Flight::new(message, std::mem::take(&mut self.forced), now));
        (self.unread, self.wake_at, self.keys_wait) = (None, None, Some(now + CAUGHT_UP));
        effects.push(Effect::Paste { message, after_draft: !self.draft.is_empty() });
    }

    fn consider_enter(&mut self, flight: Flight, input_box: InputBox, now: Instant, effects: &mut Vec<Effect>) {
        let is_overdue = now >= flight.since + PATIENCE;
        let may_repeat = flight.forced || (flight.enters < MOST_ENTERS && now >= flight.since + CAUGHT_UP);
        let enters = match (flight.step, input_box) {
            (Step::Staged, InputBox::Empty) => false,
            (Step::Staged, _) => true,
            (Step::Entered, _) => input_box == InputBox::Filled && may_repeat,
            _ => return,
        };
        if enters {
            self.flight = Some(Flight { step: Step::Entering, ..flight });
            self.turn_is_older = self.readiness == Readiness::Working;
            self.turn_due = (!self.turn_is_older).then(|| now + PATIENCE);
            effects.push(Effect::Enter);
        } else if flight.forced || (is_overdue && flight.step == Step::Entered && input_box == InputBox::Empty) {
            if flight.step == Step::Staged && !is_overdue {
                return self.retry(now);
            }
            // A command such as `/clear` leaves the box and begins no turn. A paste that never showed goes again.
            if flight.step == Step::Staged {
                self.waiting.insert(flight.message);
                effects.push(Effect::Note(flight.message, Progress::Queued));
            }
            (self.flight, self.forced) = (None, flight.forced && !self.waiting.is_empty());
            self.start_over(now);
        } else {
            self.obstacle = is_overdue.then_some(Hold::Unconfirmed);
            if !is_overdue {
                self.retry(now);
            } else if input_box != InputBox::Undescribed {
                self.look_again(now);
            }
        }
    }
}
