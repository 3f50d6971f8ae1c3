//! "Needs you": all that waits for a person, with the whole of what is asked and the answers to give in place.
//!
//! An answer goes only to the prompt that is on view and has been for a moment. One that takes its place is never
//! answered until the person has asked to see it.

use std::time::{Duration, Instant};

use accesskit::Role;

use super::{Context, action_verb, sessions, sidebar, state, words};
use crate::base::PaneId;
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::config::Theme;
use crate::gui::target::{Command, Target};
use crate::gui::widgets::button::Button;
use crate::gui::widgets::document::{Block, Document, Kind, Tone};
use crate::gui::widgets::list::{self, Entry, List};
use crate::gui::widgets::painter::{Label, Painter};
use crate::gui::widgets::sheet;
use crate::message;
use crate::model::action::Action;
use crate::model::agent::{Prompt, Response, Trouble};
use crate::model::pane::{Need, PaneInfo, State};

/// Longer than a double click, and than the time in which a key that is on its way down can be stopped.
pub const GLANCE: Duration = Duration::from_millis(500);
const ROW_HEIGHT: f32 = 28.0;
const BUTTON_HEIGHT: f32 = 32.0;
const OPTION_HEIGHT: f32 = 34.0;

#[derive(Default)]
pub struct Inbox {
    pub pane: Option<PaneId>,
    /// What that pane asked when it was chosen.
    prompt: Option<Prompt>,
    /// From when it takes an answer. Unset until it is on the screen.
    pub armed: Option<Instant>,
    /// Prompts that were answered here, and which the daemon may still list for a moment.
    pub answered: Vec<u64>,
    pub list: List,
    pub options: List,
    pub document: Document,
}

pub fn is_troubled(pane: &PaneInfo) -> bool {
    pane.state() == State::Error || state::trouble(pane).is_some()
}

/// The key that gives a response.
pub fn key_of(response: &Response) -> Option<char> {
    match response {
        Response::Approve => Some('y'),
        Response::Deny => Some('n'),
        Response::Choose { number, .. } => char::from_digit(u32::try_from(*number).ok()?, 10),
    }
}

impl Inbox {
    /// Those that ask, then those in trouble, each oldest first.
    pub fn waiting<'mirror>(&self, mirror: &'mirror Mirror) -> Vec<&'mirror PaneInfo> {
        let mut troubled: Vec<_> = mirror.panes.values().filter(|pane| is_troubled(pane)).collect();
        troubled.sort_by_key(|pane| pane.state_order);
        let mut waiting = mirror.blocked();
        waiting.retain(|pane| state::prompt(pane).is_none_or(|prompt| !self.answered.contains(&prompt.number)));
        waiting.extend(troubled);
        waiting
    }

    /// With no pane, or one that does not wait, it takes the first.
    pub fn choose(&mut self, pane: Option<PaneId>, mirror: &Mirror) {
        let waiting = self.waiting(mirror);
        let chosen = waiting.iter().find(|each| Some(each.id) == pane).or(waiting.first());
        (self.pane, self.prompt) = (chosen.map(|pane| pane.id), chosen.and_then(|pane| state::prompt(pane)).cloned());
        (self.armed, self.options, self.document) = Default::default();
    }

    pub fn step(&mut self, by: isize, mirror: &Mirror) {
        let waiting = self.waiting(mirror);
        let place = waiting.iter().position(|pane| Some(pane.id) == self.pane);
        let next = place.and_then(|place| waiting.get(list::step(place, by, waiting.len())));
        self.choose(next.map(|pane| pane.id), mirror);
    }

    /// The chosen pane, while it still waits for what it waited for when it was chosen.
    pub fn current<'mirror>(&self, mirror: &'mirror Mirror) -> Option<&'mirror PaneInfo> {
        let pane = self.waiting(mirror).into_iter().find(|pane| Some(pane.id) == self.pane)?;
        let number = |prompt: &Prompt| prompt.number;
        (state::prompt(pane).map(number) == self.prompt.as_ref().map(number)).then_some(pane)
    }

    /// The prompt that an answer may go to now.
    pub fn answerable(&self, mirror: &Mirror, now: Instant) -> Option<(PaneId, &Prompt)> {
        let (pane, prompt) = (self.current(mirror)?, self.prompt.as_ref()?);
        (state::prompt(pane) == Some(prompt) && self.armed.is_some_and(|armed| armed <= now))
            .then_some((pane.id, prompt))
    }

    /// Gives the pane, the prompt's number and the response to send. A click names the prompt that its button was
    /// drawn for.
    pub fn answer(
        &mut self,
        mirror: &Mirror,
        now: Instant,
        clicked: Option<u64>,
        is_meant: impl Fn(usize, &Response) -> bool,
    ) -> Option<(PaneId, u64, Response)> {
        let answerable =
            self.answerable(mirror, now).filter(|(_, prompt)| clicked.is_none_or(|it| it == prompt.number));
        let answer = answerable.and_then(|(pane, prompt)| {
            let (_, response) = prompt.responses.iter().enumerate().find(|(index, it)| is_meant(*index, it))?;
            Some((pane, prompt.number, response.clone()))
        });
        // Keys that come in a row were not meant for this prompt, however long the row is. And someone who types words
        // has not noticed where they go.
        self.armed = None;
        self.answered
            .retain(|answered| mirror.blocked().into_iter().filter_map(state::prompt).any(|it| it.number == *answered));
        self.answered.extend(answer.as_ref().map(|(_, prompt, _)| *prompt));
        answer
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, context: &Context<'_>, now: Instant) {
        let (theme, mirror) = (painter.theme, context.mirror);
        // A CLI says that it is blocked before it draws its dialog. No key was meant for a prompt that took none.
        let asks_now = self.pane.and_then(|pane| state::prompt(mirror.panes.get(&pane)?));
        let was_early =
            |seen: &Prompt| seen.responses.is_empty() && asks_now.is_some_and(|now| now.number != seen.number);
        if self.pane.is_none() || self.prompt.as_ref().is_some_and(was_early) {
            self.choose(self.pane, mirror);
        }
        let (waiting, current) = (self.waiting(mirror), self.current(mirror));
        let frame = sheet::place(painter, 1040.0, 640.0);
        let mut room = sheet::paint_head(painter, frame, &message!("state-blocked"), "");
        if waiting.is_empty() && self.pane.is_none() {
            sheet::paint_empty(painter, room, message!("nobody-needs-you"), message!("inbox-empty"));
            return;
        }
        let pane = self.pane.and_then(|pane| mirror.panes.get(&pane));
        let keys = Label::new(message!("inbox-keys"), theme.dim);
        sheet::paint_foot(painter, &mut room, &pane.map(|pane| buttons(pane, theme)).unwrap_or_default(), &keys);
        painter.rule(&mut room, Direction::Up);
        let column = room.cut(Direction::Left, (room.width * 36 / 100).min(painter.pixels(350.0)));
        painter.rule(&mut room, Direction::Left);
        let entry = |pane: &&PaneInfo| Entry {
            chosen: Some(pane.id) == self.pane,
            ..sidebar::need_entry(context, pane, theme)
        };
        let entries: Vec<_> = waiting.iter().map(entry).collect();
        self.list.paint(painter, painter.inset(column, 0.0, 8.0), ROW_HEIGHT, Role::ListBoxOption, &entries);

        let room = painter.inset(room, 4.0, 10.0);
        let Some(pane) = current else {
            let row = sheet::paint_empty(painter, room, message!("inbox-gone"), message!("inbox-gone-text"));
            let next = Target::Command(Command::ReadNext);
            let button = Button::filled(theme, theme.accent, message!("inbox-next"), Some(message!("key-space")), next);
            return sheet::paint_centred(painter, row, &[button]);
        };
        self.paint_prompt(painter, room, pane, context, now);
    }

    /// What `paint_card` needs to show all of it.
    pub fn card_height(
        &mut self,
        painter: &mut Painter<'_>,
        pane: &PaneInfo,
        context: &Context<'_>,
        width: i32,
    ) -> i32 {
        self.take_latest(pane);
        self.document.show(self.blocks(pane, context));
        let responses = self.prompt.as_ref().map_or(&[][..], |prompt| &prompt.responses);
        let options = responses.iter().filter(|response| matches!(response, Response::Choose { .. })).count();
        let buttons = if options < responses.len() { BUTTON_HEIGHT } else { 0.0 };
        let (rest, options) = (painter.pixels(96.0 + buttons), painter.pixels(OPTION_HEIGHT) * options as i32);
        // Options get at most half of the room below the asker.
        rest + options + self.document.height(painter, width - painter.pixels(8.0)).max(options - painter.pixels(20.0))
    }

    /// The current prompt by itself, over whatever lies there.
    pub fn paint_card(
        &mut self,
        painter: &mut Painter<'_>,
        card: Rect,
        pane: &PaneInfo,
        context: &Context<'_>,
        now: Instant,
    ) {
        painter.raise();
        painter.panel(card, Role::AlertDialog, message!("state-blocked"));
        self.paint_prompt(painter, painter.inset(card, 4.0, 10.0), pane, context, now);
    }

    /// More may have become known of the same prompt, and that must be seen too.
    fn take_latest(&mut self, pane: &PaneInfo) {
        if let Some(latest) = state::prompt(pane).filter(|latest| Some(*latest) != self.prompt.as_ref()) {
            (self.prompt, self.armed) = (Some(latest.clone()), None);
        }
    }

    fn paint_prompt(
        &mut self,
        painter: &mut Painter<'_>,
        mut room: Rect,
        pane: &PaneInfo,
        context: &Context<'_>,
        now: Instant,
    ) {
        let (theme, mirror) = (painter.theme, context.mirror);
        self.take_latest(pane);
        self.armed.get_or_insert(now + GLANCE);
        paint_asker(painter, &mut room, pane, mirror);
        self.paint_responses(painter, &mut room, self.answerable(mirror, now).is_some());
        self.document.show(self.blocks(pane, context));
        let below = painter.cut(&mut room, Direction::Down, 20.0);
        self.document.paint(painter, room, message!("state-blocked"));
        if self.document.rows_below() > 0 {
            let more = Label::new(message!("lines-below", count = self.document.rows_below()), theme.needs_you);
            painter.label(&mut painter.inset(below, 12.0, 0.0), Direction::Right, &more, 0.0);
        }
    }

    fn blocks(&self, pane: &PaneInfo, context: &Context<'_>) -> Vec<Block> {
        let mut blocks = Vec::new();
        let said = pane.status.summary.message.iter().map(|message| Block::prose(Tone::Plain, message));
        match (&self.prompt, state::trouble(pane)) {
            (Some(prompt), _) => {
                let kind = if prompt.need == Need::Question { Kind::Prose } else { Kind::Code };
                if !prompt.detail.starts_with(&prompt.summary) || prompt.detail.is_empty() {
                    blocks.extend([Block::new(Kind::Heading, Tone::Plain, &prompt.summary), Block::default()]);
                }
                blocks.extend((!prompt.detail.is_empty()).then(|| Block::new(kind, Tone::Plain, &prompt.detail)));
            }
            (_, Some(Trouble::Stalled)) => blocks.push(Block::prose(Tone::Plain, message!("inbox-stalled"))),
            (_, Some(Trouble::RateLimited { resets, goes_on })) => {
                blocks.extend(said);
                blocks.push(Block::prose(Tone::Warning, words::reset(*resets, *goes_on, context.time)));
            }
            (None, None) => blocks.extend(said),
        }
        if pane.state() == State::Blocked && self.prompt.as_ref().is_none_or(|prompt| prompt.responses.is_empty()) {
            blocks.extend([Block::default(), Block::prose(Tone::Dim, message!("inbox-in-pane"))]);
        }
        blocks
    }

    /// Takes their room off the bottom.
    fn paint_responses(&mut self, painter: &mut Painter<'_>, room: &mut Rect, armed: bool) {
        let Some(prompt) = &self.prompt else { return };
        let (theme, mut buttons, mut options) = (painter.theme, Vec::new(), Vec::new());
        for (index, response) in prompt.responses.iter().enumerate() {
            let (key, target) = (key_of(response).map(String::from), Target::Respond { prompt: prompt.number, index });
            let fill = |color| if armed { color } else { theme.dim };
            match response {
                Response::Approve => {
                    buttons.push(Button::filled(theme, fill(theme.done), message!("inbox-approve"), key, target))
                }
                Response::Deny => {
                    buttons.push(Button::filled(theme, fill(theme.failed), message!("inbox-deny"), key, target))
                }
                Response::Choose { number, label } => {
                    let label = Label::new(format!("{number}   {label}"), if armed { theme.text } else { theme.dim });
                    let digits = 0..number.to_string().len();
                    options.push(Entry::new(label.accents(vec![(digits, theme.accent)]), target));
                }
            }
        }
        if !buttons.is_empty() {
            let row = painter.cut(room, Direction::Down, BUTTON_HEIGHT);
            let mut row = painter.inset(row, 12.0, 0.0);
            buttons.iter().for_each(|button| button.paint(painter, &mut row, Direction::Left));
        }
        if !options.is_empty() {
            let height = (painter.pixels(OPTION_HEIGHT) * options.len() as i32).min(room.height / 2);
            let area = room.cut(Direction::Down, height);
            for (index, row) in
                self.options.rows(painter, painter.inset(area, 4.0, 0.0), OPTION_HEIGHT, options.len(), None)
            {
                let row = painter.inset(row, 0.0, 2.0);
                painter.well(row, false);
                list::paint_entry(painter, row, Role::Button, &options[index]);
            }
        }
    }
}

fn paint_asker(painter: &mut Painter<'_>, room: &mut Rect, pane: &PaneInfo, mirror: &Mirror) {
    let theme = painter.theme;
    let line = painter.cut(room, Direction::Up, 24.0);
    let mut line = painter.inset(line, 12.0, 0.0);
    let word = if pane.state() == State::Blocked { state::need(&pane.status.summary) } else { state::pane_word(pane) };
    painter.label(&mut line, Direction::Right, &Label::new(word, state::pane_icon(pane, theme).1), 10.0);
    painter.label(&mut line, Direction::Left, &Label::new(state::who(mirror, pane), theme.text).strong(), 0.0);
    let place = match sessions::of_pane(mirror, pane) {
        Some(session) => {
            let site = words::site(session.checkouts_at(pane.id));
            format!("{} · {site}", sessions::workspace_name(mirror, session.workspace))
        }
        None => state::folder_name(pane),
    };
    let program = pane.agent.as_ref().map_or(&pane.program, |agent| &agent.name);
    let line = painter.cut(room, Direction::Up, 22.0);
    let label = Label::new(format!("{program} · {place}"), theme.dim);
    painter.label(&mut painter.inset(line, 12.0, 0.0), Direction::Left, &label, 0.0);
    painter.cut(room, Direction::Up, 10.0);
}

/// What can be done with a pane besides answering it, each with its letter. An interrupt would deny a prompt, so
/// it is not offered beside one.
pub fn actions(pane: &PaneInfo) -> Vec<(char, Action, String)> {
    let mut actions = vec![('e', Action::ExplainState, message!("inbox-explain"))];
    if pane.agent.is_some() {
        actions.push(('t', Action::Transcript, message!("transcript-title")));
        actions.push(('m', Action::Compose, message!("composer-write")));
    }
    actions.extend(state::trouble(pane).map(|trouble| match trouble {
        Trouble::Stalled => ('i', Action::InterruptAgent, action_verb(Action::InterruptAgent)),
        Trouble::RateLimited { goes_on: true, .. } => ('r', Action::GoOnAtReset, message!("inbox-stay")),
        Trouble::RateLimited { .. } => ('r', Action::GoOnAtReset, message!("inbox-go-on")),
    }));
    actions
}

fn buttons(pane: &PaneInfo, theme: &Theme) -> Vec<Button> {
    let go = Button::plain(theme, message!("inbox-go"), Some(message!("key-enter")), Target::Button { accept: true });
    let button =
        |(key, action, label): (char, _, _)| Button::plain(theme, label, Some(key.into()), Target::Action(action));
    std::iter::once(go).chain(actions(pane).into_iter().rev().map(button)).collect()
}
