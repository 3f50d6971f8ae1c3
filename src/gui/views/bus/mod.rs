//! The two pages about a team's bus, and what they know of it.

pub mod board;
pub mod frame;
pub mod mailbox;

use std::collections::BTreeMap;

use foldhash::HashMap;
use regex::{Regex, RegexBuilder};

use crate::base::text::is_unprintable;
use crate::base::{MessageId, PaneId, TaskId};
use crate::client::Mirror;
use crate::config::Theme;
use crate::gui::views::state;
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::color::Rgb;
use crate::model::pane::State;
use crate::model::session::{Phase, Session};
use crate::model::team::{Activity, Obstacle, Presence, Task};

/// What a pointer can be over on these pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Filter,
    Retry,
    Column(board::Column),
    Card(TaskId),
    /// On the first task's card, the chip of the second.
    Dependency(TaskId, TaskId),
    /// A name that leads to its pane.
    Agent(PaneId),
    /// A row of the list of members. The first stands for all.
    Member(Option<PaneId>),
    Timeline,
    Letter(MessageId),
    Fold(MessageId),
    CopyLetter(MessageId),
    Reply(MessageId),
    Follow,
    Recipient,
    Draft,
    Send,
}

/// A team's members and tasks, as of the last look.
#[derive(Default)]
pub struct Known {
    /// `None` until the first look is answered.
    pub revision: Option<u64>,
    pub members: HashMap<PaneId, Presence>,
    pub tasks: BTreeMap<TaskId, Task>,
    pub obstacles: HashMap<TaskId, Obstacle>,
    /// Why the last look failed.
    pub problem: Option<String>,
}

/// What both pages are painted from.
#[derive(Clone, Copy)]
pub struct TeamContext<'frame> {
    pub window: &'frame super::Context<'frame>,
    pub session: &'frame Session,
    pub known: &'frame Known,
}

impl TeamContext<'_> {
    /// A member's shape, colour and word. Its pane says more than the bus, except of a pause or a wait.
    pub fn mark(&self, member: PaneId) -> (Icon, Rgb, String) {
        let mirror = self.window.mirror;
        let theme: &Theme = &mirror.settings.theme;
        let pane = mirror.panes.get(&member).filter(|pane| pane.exit.is_none());
        match (self.known.members.get(&member), pane) {
            (_, Some(pane)) if pane.state() == State::Blocked => {
                (Icon::Diamond, theme.needs_you, state::pane_word(pane))
            }
            (Some(Presence { paused: true, .. }), _) => (Icon::Pause, theme.needs_you, message!("presence-paused")),
            (Some(Presence { activity: Activity::Waiting, .. }), _) => {
                (Icon::Ring, theme.working, message!("presence-waiting"))
            }
            (_, Some(pane)) => {
                let (icon, color) = state::pane_icon(pane, theme);
                (icon, color, state::pane_word(pane))
            }
            (_, None) => (Icon::Square, theme.dim, message!("presence-stopped")),
        }
    }
}

/// The open sessions whose members use the bus.
pub fn teams(mirror: &Mirror) -> impl Iterator<Item = &Session> {
    mirror.sessions.values().filter(|session| session.phase == Phase::Open && session.bus_team().is_some())
}

/// An agent's text, with nothing left that could break a line unseen or reorder what is around it.
pub fn harmless(text: &str) -> String {
    let plain = crate::model::mail::plain_text(text);
    plain.replace(|each| is_unprintable(each) && !matches!(each, '\n' | '\t'), "\u{fffd}")
}

/// A field whose words must all occur, in any case.
pub struct Filter {
    pub field: TextField,
    applied: String,
    words: Vec<Regex>,
}

impl Default for Filter {
    fn default() -> Self {
        Self { field: TextField::new(""), applied: String::new(), words: Vec::new() }
    }
}

impl Filter {
    /// Follows the field, and returns whether that had changed.
    pub fn update(&mut self) -> bool {
        let text = self.field.text();
        if text == self.applied {
            return false;
        }
        // A field's few literal bytes stay far below the only limit that building has.
        let word = |word| RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build().ok();
        self.words = text.split_whitespace().filter_map(word).collect();
        self.applied = text;
        true
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn accepts<'text>(&self, texts: impl Iterator<Item = &'text str> + Clone) -> bool {
        self.words.iter().all(|word| texts.clone().any(|text| word.is_match(text)))
    }

    pub fn words(&self) -> &[Regex] {
        &self.words
    }
}
