//! The machine against a simulated agent, user and disk, whose messages all come late.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use super::draft::Draft;
use super::machine::PATIENCE;
use super::*;
use crate::agents::catalog::Catalog;
use crate::base::MessageId;
use crate::config::Settings;
use crate::model::input::{Input, KeyEvent};
use crate::model::mail::{Hold, Progress};
use crate::model::screen::{GridSize, Screen};
use crate::term::{Terminal, Viewer};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Piece {
    Message(MessageId),
    Users,
}

struct World {
    random: fastrand::Rng,
    now: Instant,
    delivery: Delivery,
    has_rule: bool,
    state: Readiness,
    input_box: Vec<Piece>,
    /// Counts changes of state and inputs, as a pane does.
    changes: u64,
    seen_changes: u64,
    /// On their way to the pane, and from it.
    commands: VecDeque<Result<(Effect, u64), Stroke>>,
    reports: VecDeque<(Event, u64)>,
    records: VecDeque<MessageId>,
    held: Vec<Stroke>,
    stored: BTreeMap<MessageId, Progress>,
    submitted: Vec<MessageId>,
    /// The user has pressed a key while a message was in the box.
    taken_over: Vec<MessageId>,
    /// The agent takes no notice of so many Enters.
    deaf_for: u8,
    forced: bool,
    /// The daemon knows of a dialog that has had no key. The first is taken to reach it.
    asks: bool,
}

impl World {
    fn new(seed: u64, has_rule: bool) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            now: Instant::now(),
            delivery: Delivery::default(),
            has_rule,
            state: Readiness::Absent,
            input_box: Vec::new(),
            changes: 0,
            seen_changes: 0,
            commands: VecDeque::new(),
            reports: VecDeque::new(),
            records: VecDeque::new(),
            held: Vec::new(),
            stored: BTreeMap::new(),
            submitted: Vec::new(),
            taken_over: Vec::new(),
            deaf_for: 0,
            forced: false,
            asks: false,
        }
    }

    fn tell(&mut self, event: Event) {
        if let Event::Agent(state) = event {
            self.asks = state == Readiness::Dialog;
        }
        for effect in self.delivery.step(event, self.now) {
            match effect {
                Effect::Record(message) => self.records.push_back(message),
                Effect::Note(message, progress) => drop(self.stored.insert(message, progress)),
                effect => self.commands.push_back(Ok((effect, self.seen_changes))),
            }
        }
        if !self.delivery.holds_keys() && !self.held.is_empty() {
            let stroke = self.held.remove(0);
            self.commands.push_back(Err(if std::mem::take(&mut self.asks) { Stroke::Other } else { stroke }));
            self.tell(Event::Typed(stroke));
        }
    }

    fn send(&mut self) -> MessageId {
        let message = MessageId(self.stored.len() as u32 + 1);
        self.stored.insert(message, Progress::Queued);
        self.tell(Event::Queued(message));
        message
    }

    fn press(&mut self, stroke: Stroke) {
        self.held.push(stroke);
        self.tell(Event::Tick);
    }

    fn report(&mut self, state: Readiness) {
        (self.state, self.changes) = (state, self.changes + 1);
        self.input_box.retain(|_| state != Readiness::Absent);
        self.reports.push_back((Event::Agent(state), 0));
    }

    fn messages_in_box(&self) -> Vec<MessageId> {
        self.input_box
            .iter()
            .filter_map(|piece| if let Piece::Message(id) = piece { Some(*id) } else { None })
            .collect()
    }

    fn submit(&mut self) {
        for message in self.messages_in_box() {
            assert!(self.submitted.last() < Some(&message), "{message} comes twice or late: {:?}", self.submitted);
            self.submitted.push(message);
        }
        if !std::mem::take(&mut self.input_box).is_empty() {
            self.report(Readiness::Working);
        }
    }

    fn run_pane(&mut self) {
        let report = match self.commands.pop_front() {
            None => return,
            Some(Err(stroke)) => {
                self.changes += 1;
                if stroke != Stroke::Other && !matches!(self.state, Readiness::Dialog | Readiness::Absent) {
                    self.taken_over.extend(self.messages_in_box());
                    match stroke {
                        Stroke::Submit => self.submit(),
                        Stroke::Discard => self.input_box.clear(),
                        _ => self.input_box.push(Piece::Users),
                    }
                }
                return;
            }
            Some(Ok((Effect::Look(look), _))) => {
                let input_box = match self.state {
                    _ if !self.has_rule => InputBox::Undescribed,
                    Readiness::Dialog | Readiness::Absent => InputBox::Missing,
                    _ if self.input_box.is_empty() => InputBox::Empty,
                    _ => InputBox::Filled,
                };
                Event::Saw { look, input_box }
            }
            Some(Ok((_, seen))) if seen != self.changes => Event::Refused,
            Some(Ok((effect, _))) => {
                let is_allowed = self.forced && matches!(self.state, Readiness::Working | Readiness::Unknown);
                assert!(self.state == Readiness::Ready || is_allowed, "{effect:?} while {:?}", self.state);
                assert!(self.forced || !self.input_box.contains(&Piece::Users), "{effect:?} onto the user's text");
                self.changes += 1;
                if let Effect::Paste { message, .. } = effect {
                    assert!(self.forced || self.input_box.is_empty());
                    self.input_box.push(Piece::Message(message));
                    Event::Pasted(Duration::from_millis(100))
                } else {
                    let is_ours = |each: &MessageId| !self.taken_over.contains(each);
                    let first = self.messages_in_box().into_iter().rfind(is_ours);
                    assert!(first.is_none_or(|each| self.stored[&each] != Progress::Queued), "Enter before the record");
                    match self.deaf_for.checked_sub(1) {
                        Some(less) => self.deaf_for = less,
                        None => self.submit(),
                    }
                    Event::Entered
                }
            }
        };
        self.reports.push_back((report, self.changes));
    }

    fn run_daemon(&mut self) {
        if let Some((event, changes)) = self.reports.pop_front() {
            if matches!(event, Event::Saw { .. }) {
                self.seen_changes = changes;
            }
            self.tell(event);
        }
    }

    fn run_disk(&mut self) {
        if let Some(message) = self.records.pop_front() {
            self.stored.insert(message, Progress::Delivered);
            self.tell(Event::Recorded);
        }
    }

    fn pass(&mut self, time: Duration) {
        self.now += time;
        if self.delivery.deadline().is_some_and(|deadline| deadline <= self.now) {
            self.tell(Event::Tick);
        }
    }

    /// With nothing late.
    fn run_for(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end {
            while !(self.commands.is_empty() && self.reports.is_empty() && self.records.is_empty()) {
                self.run_pane();
                self.run_daemon();
                self.run_disk();
            }
            let next = self.delivery.deadline().map_or(end, |deadline| deadline.min(end));
            self.pass(next.saturating_duration_since(self.now));
        }
    }

    fn stir(&mut self, may_force: bool) {
        use Readiness::{Absent, Dialog, Ready, Unknown, Working};
        match self.random.u8(..100) {
            0..2 => drop(self.send()),
            2..6 => {
                let state = self.random.choice([Absent, Unknown, Dialog, Working, Ready, Ready, Ready, Ready]).unwrap();
                self.report(state);
            }
            6..8 => {
                let stroke = self.random.choice([Stroke::Write(1), Stroke::Submit, Stroke::Discard]).unwrap();
                self.press(stroke);
            }
            9 => self.tell(Event::Rested),
            8 if may_force => self.forced |= self.delivery.deliver_now(self.now).is_ok(),
            10..35 => self.run_pane(),
            35..60 => self.run_daemon(),
            60..70 => self.run_disk(),
            _ => {
                let time = Duration::from_millis(self.random.u64(..300));
                self.pass(time);
            }
        }
    }
}

#[test]
fn messages_go_once_in_order_and_only_into_an_empty_box_of_a_ready_agent() {
    let mut delivered = 0;
    for seed in 0..400 {
        let mut world = World::new(seed, true);
        (0..1500).for_each(|_| world.stir(seed % 4 == 0));
        for _ in 0..=world.stored.len() {
            world.report(Readiness::Ready);
            world.run_for(PATIENCE * 2);
            if world.delivery.hold() == Some(Hold::Unconfirmed) {
                world.forced = true;
                world.delivery.deliver_now(world.now).unwrap();
            } else if world.delivery.hold() == Some(Hold::Draft) {
                world.press(Stroke::Discard);
            }
            world.run_for(PATIENCE * 2);
        }
        assert_eq!((world.delivery.first(), world.delivery.deadline()), (None, None), "seed {seed}");
        for (message, progress) in &world.stored {
            assert!(*progress != Progress::Queued, "seed {seed}");
            assert!(*progress != Progress::Read || world.submitted.contains(message), "seed {seed}: {message}");
        }
        delivered += world.submitted.len() * 100 / world.stored.len();
    }
    assert!(delivered / 400 > 90, "only what the user takes over may be lost, not {}%", 100 - delivered / 400);
}

fn ready(has_rule: bool) -> World {
    let mut world = World::new(0, has_rule);
    world.report(Readiness::Ready);
    world.run_for(PATIENCE);
    world
}

/// Runs until the first message is in the box.
fn paste(world: &mut World) -> MessageId {
    let message = world.send();
    while world.input_box.is_empty() {
        world.run_for(Duration::from_millis(10));
    }
    message
}

#[test]
fn keys_pressed_between_paste_and_enter_come_after_it() {
    let mut world = ready(false);
    let message = paste(&mut world);
    world.press(Stroke::Write(1));
    world.run_for(PATIENCE);
    assert_eq!((world.submitted, world.input_box), (vec![message], vec![Piece::Users]));
    assert_eq!(world.stored[&message], Progress::Read);
}

#[test]
fn a_dialog_after_the_paste_puts_enter_off_and_an_exit_queues_the_message_again() {
    for (interruption, hold) in [(Readiness::Dialog, Hold::Dialog), (Readiness::Absent, Hold::Starting)] {
        let mut world = ready(false);
        let message = paste(&mut world);
        world.report(interruption);
        world.run_for(PATIENCE * 2);
        assert_eq!((world.delivery.hold(), world.delivery.holds_keys()), (Some(hold), false));
        assert!(world.delivery.deliver_now(world.now).is_err());
        assert_eq!(world.delivery.deadline(), None, "nothing wakes meanwhile");
        world.report(Readiness::Ready);
        world.run_for(PATIENCE);
        assert_eq!(world.submitted, [message]);
    }
}

#[test]
fn an_enter_that_is_not_taken_is_pressed_again_and_then_the_rest_waits() {
    for (has_rule, deaf_for, goes) in [(true, 2, true), (true, 3, false), (false, 1, false)] {
        let mut world = ready(has_rule);
        world.deaf_for = deaf_for;
        let (first, second) = (world.send(), world.send());
        world.run_for(PATIENCE * 3);
        assert_eq!(world.submitted.contains(&first), goes);
        assert_eq!(world.delivery.hold(), Some(if goes { Hold::Working } else { Hold::Unconfirmed }));
        assert_eq!(world.stored[&second], Progress::Queued);
    }
}

#[test]
fn a_command_that_begins_no_turn_holds_nothing_up_for_long() {
    let mut world = ready(true);
    world.deaf_for = 1;
    let (command, next) = (paste(&mut world), world.send());
    world.run_for(Duration::from_secs(1));
    world.input_box.clear();
    world.run_for(PATIENCE * 2);
    assert_eq!((world.stored[&command], world.submitted), (Progress::Delivered, vec![next]));
}

#[test]
fn keys_alone_tell_of_a_draft_and_in_doubt_there_is_one() {
    let leaves_draft = |keys: &str| {
        let mut draft = Draft::default();
        for word in keys.split(' ') {
            let input = word.parse().map_or_else(|_| Input::Text(word.into()), |key| Input::Key(KeyEvent::press(key)));
            strokes(&input).into_iter().for_each(|stroke| draft.take(stroke));
        }
        !draft.is_empty()
    };
    let gone = ["a b backspace backspace", "word enter", "word ctrl+u", "up ctrl+c", "left esc", "ab\x7f\x7f", "ab\r"];
    let there = ["a b backspace", "up", "a left backspace", "a shift+enter ctrl+u", "ab\x1b\r", "a enter b", "x\x1b[A"];
    assert_eq!(gone.map(leaves_draft), [false; 7]);
    assert_eq!(there.map(leaves_draft), [true; 7]);
}

#[test]
fn a_paste_presses_no_key_and_opens_no_list() {
    let pastes = |text: &str, bracketed| Letter { text: text.into(), images: Vec::new() }.pastes(bracketed, false);
    assert_eq!(pastes("a\n\tb", true), ["a\n\tb"]);
    assert_eq!(pastes("a\n\tb", false), ["a  b"]);
    assert_eq!(pastes("see @src/main.rs", true), ["see @src/main.rs "]);
    assert_eq!(pastes("C:\\", true), ["C:\\ "]);
}

/// Screens as the real CLIs draw them, with `|` for the cursor.
#[test]
fn each_built_in_box_is_found_empty_filled_or_covered() {
    use InputBox::{Empty, Filled, Missing};
    let footer = "\n  ┃\n  ┃  Build · demo\n  ╹▀▀";
    let screens = [
        ("claude", "❯ earlier\n───\n❯\u{a0}|T\x1b[2mry this\x1b[m\n───\n  ? for shortcuts".into(), Empty),
        ("claude", "───\n❯ |x\n───".into(), Filled),
        ("claude", "───\n❯ one\n\n  two|\n───".into(), Filled),
        ("claude", "───\n! ls|\n───".into(), Filled),
        ("claude", "❯ earlier\n▔▔▔\n  |❯ 1. Default\n    2. Opus".into(), Missing),
        ("codex", "  ⠂\n› |\x1b[2mAsk Codex\x1b[m⡀  ⠈\n   ⠠⢀\n  GPT · ~/shop".into(), Empty),
        ("codex", "───\n› |\x1b[2mAsk Codex\x1b[m\n───\n  GPT · ~/shop".into(), Empty),
        ("codex", "› |\n\n  further down\n\n  GPT · ~/shop".into(), Filled),
        ("codex", "› 101 102  ↑\n  103 104|".into(), Filled),
        ("gemini", "▄▄▄\n > |  Type your message or @path\n▀▀▀".into(), Empty),
        ("gemini", "▄▄▄\n > one\n\n   two|\n▀▀▀".into(), Filled),
        ("gemini", " > earlier\n╭──╮\n│ ● 1. Yes │\n╰──╯\n|".into(), Missing),
        ("opencode", format!("  ┃\n  ┃  |Ask anything… \"What is the\n  ┃  stack?\"{footer}"), Empty),
        ("opencode", format!("  ┃\n  ┃  one\n  ┃  |{footer}"), Filled),
        ("opencode", format!("     |Search\n\n  ┃\n  ┃{footer}"), Missing),
    ];
    for (agent, text, expected) in screens {
        let mut terminal =
            Terminal::new(GridSize { columns: 44, rows: 16 }, 0, Settings::default().theme.palette.clone());
        terminal.feed_all((text.replace('\n', "\r\n").replace('|', "\x1b7") + "\x1b8").as_bytes());
        let mut screen = Screen::default();
        screen.apply(terminal.diff(&mut Viewer::default()).unwrap());
        let found = InputBox::on(&screen, &Catalog::built_in().get(agent).unwrap().input);
        assert_eq!(found, expected, "{agent}:\n{text}");
    }
}
