//! The command palette, and the pickers that share its look: a field over a list that filters as one types.

use std::ops::Range;

use accesskit::Role;
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use strum::IntoEnumIterator;
use unicode_segmentation::UnicodeSegmentation;

use super::{action_keys, action_label, sidebar, state};
use crate::base::PaneId;
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::gui::target::Target;
use crate::gui::widgets::list::{self, Entry, List};
use crate::gui::widgets::painter::{Label, Painter, SMALL};
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::action::Action;

const ROW_HEIGHT: f32 = 32.0;
const MOST_ROWS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    Action(Action),
    Pane(PaneId),
    Theme(String),
    Keymap(String),
    Link(String),
}

struct Candidate {
    choice: Choice,
    text: String,
}

pub struct Palette {
    pub field: TextField,
    /// Whether it lists commands and panes, which `>` and `@` choose between.
    general: bool,
    placeholder: String,
    /// Taken when it opens, so that rows do not move under the choice while titles change.
    candidates: Vec<Candidate>,
    filtered_for: Option<String>,
    /// Indexes of candidates, each with the bytes that matched.
    shown: Vec<(usize, Vec<Range<usize>>)>,
    chosen: usize,
    list: List,
    matcher: Matcher,
}

impl Choice {
    fn section(&self) -> String {
        match self {
            Self::Action(_) => message!("palette-commands"),
            Self::Pane(_) => message!("palette-panes"),
            Self::Theme(_) => message!("palette-themes"),
            Self::Keymap(_) => message!("palette-keymaps"),
            Self::Link(_) => message!("palette-links"),
        }
    }
}

impl Palette {
    pub fn general(mirror: &Mirror, start: &str) -> Self {
        let actions = Action::iter().filter(|action| !matches!(action, Action::Palette | Action::LeaveMode));
        let commands = actions.map(|action| Candidate { choice: Choice::Action(action), text: action_label(action) });
        let panes = mirror.panes.values().map(|pane| Candidate {
            choice: Choice::Pane(pane.id),
            text: [state::name(pane), state::program(pane), &state::folder_name(pane)].join("  "),
        });
        Self::new(true, message!("palette-invitation"), start, commands.chain(panes).collect())
    }

    pub fn picker(placeholder: String, names: &[String], current: &str, choice: fn(String) -> Choice) -> Self {
        let candidates = names.iter().map(|name| Candidate { choice: choice(name.clone()), text: name.clone() });
        let picker = Self::new(false, placeholder, "", candidates.collect());
        Self { chosen: names.iter().position(|name| name == current).unwrap_or(0), ..picker }
    }

    fn new(general: bool, placeholder: String, start: &str, candidates: Vec<Candidate>) -> Self {
        let (field, list, matcher) = (TextField::continuing(start), List::default(), Matcher::new(Config::DEFAULT));
        let mut palette = Self {
            field,
            general,
            placeholder,
            candidates,
            filtered_for: None,
            shown: Vec::new(),
            chosen: 0,
            list,
            matcher,
        };
        palette.filter();
        palette
    }

    fn filter(&mut self) {
        let text = self.field.text();
        if self.filtered_for.as_ref() == Some(&text) {
            return;
        }
        let (panes, query) = match text.split_at_checked(1).filter(|_| self.general) {
            Some(("@", query)) => (Some(true), query),
            Some((">", query)) => (Some(false), query),
            _ => (None, text.as_str()),
        };
        let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let is_pane = |candidate: &Candidate| matches!(candidate.choice, Choice::Pane(_));
        let (mut scored, mut characters) = (Vec::new(), Vec::new());
        for (index, candidate) in self.candidates.iter().enumerate() {
            let mut matched = Vec::new();
            let score =
                pattern.indices(Utf32Str::new(&candidate.text, &mut characters), &mut self.matcher, &mut matched);
            if let Some(score) = score.filter(|_| panes.is_none_or(|panes| panes == is_pane(candidate))) {
                let graphemes =
                    (0..).zip(candidate.text.grapheme_indices(true)).filter(|(place, _)| matched.contains(place));
                scored.push((
                    is_pane(candidate),
                    score,
                    index,
                    graphemes.map(|(_, (at, text))| at..at + text.len()).collect(),
                ));
            }
        }
        // The section with the best match comes first, so that Enter takes that match.
        let panes_first = scored.iter().max_by_key(|(pane, score, ..)| (*score, !pane)).is_some_and(|(pane, ..)| *pane);
        scored.sort_by_key(|(pane, score, ..)| (*pane != panes_first, std::cmp::Reverse(*score)));
        self.shown = scored.into_iter().map(|(_, _, index, matched)| (index, matched)).collect();
        (self.filtered_for, self.chosen, self.list) = (Some(text), 0, List::default());
    }

    pub fn step(&mut self, by: isize) {
        self.filter();
        self.chosen = list::step(self.chosen, by, self.shown.len());
    }

    pub fn scroll_by(&mut self, rows: isize) {
        self.list.scroll_by(rows);
    }

    /// The given row, or else the chosen one.
    pub fn choice(&mut self, row: Option<usize>) -> Option<Choice> {
        self.filter();
        self.shown.get(row.unwrap_or(self.chosen)).map(|(index, _)| self.candidates[*index].choice.clone())
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, mirror: &Mirror) {
        self.filter();
        let (theme, window) = (painter.theme, painter.window());
        let (mut entries, mut section) = (Vec::new(), None);
        for (row, (index, matched)) in self.shown.iter().enumerate() {
            let Candidate { choice, text } = &self.candidates[*index];
            if section.replace(std::mem::discriminant(choice)) != Some(std::mem::discriminant(choice)) {
                entries.push(Entry::heading(&choice.section(), theme.dim));
            }
            let label = Label::new(text, theme.text)
                .accents(matched.iter().map(|bytes| (bytes.clone(), theme.accent)).collect());
            let mut entry = Entry { chosen: row == self.chosen, ..Entry::new(label, Target::Row(row)) };
            match choice {
                Choice::Action(action) => {
                    entry.trailing =
                        action_keys(&mirror.settings.keymap, *action).map(|keys| Label::new(keys, theme.dim));
                }
                Choice::Pane(pane) => {
                    if let Some(pane) = mirror.panes.get(pane) {
                        Entry { icon: entry.icon, trailing: entry.trailing, .. } =
                            sidebar::pane_entry(pane, theme, Target::Row(row));
                    }
                }
                _ => {}
            }
            entries.push(entry);
        }
        if entries.is_empty() {
            entries.push(Entry {
                target: None,
                ..Entry::new(Label::new(message!("palette-nothing"), theme.dim), Target::Panel)
            });
        }

        let (top, frame) = (window.height / 8, painter.pixels(52.0 + 12.0 + 34.0));
        let fitting =
            ((window.height - top - frame - painter.pixels(12.0)) / painter.pixels(ROW_HEIGHT)).max(1) as usize;
        let rows = entries.len().min(MOST_ROWS).min(fitting) as i32;
        let width = painter.pixels(720.0).min(window.width - painter.pixels(40.0));
        let mut room = Rect::new(
            (window.width - width) / 2,
            top,
            width,
            frame + rows * painter.pixels(ROW_HEIGHT) + 2 * painter.hairline(),
        );
        painter.backdrop(true);
        painter.panel(room, Role::Dialog, self.placeholder.clone());
        let field = painter.cut(&mut room, Direction::Up, 52.0);
        self.field.paint(painter, painter.inset(field, 17.0, 0.0), &self.placeholder, 15.0, Target::Field(0), true);
        painter.rule(&mut room, Direction::Up);
        let footer = painter.cut(&mut room, Direction::Down, 34.0);
        let keys = if self.general { message!("palette-keys") } else { message!("picker-keys") };
        painter.label(
            &mut painter.inset(footer, 17.0, 0.0),
            Direction::Left,
            &Label::new(keys, theme.dim).size(SMALL),
            0.0,
        );
        painter.rule(&mut room, Direction::Down);
        let area = room.centred(room.width, rows * painter.pixels(ROW_HEIGHT));
        self.list.paint(painter, area, ROW_HEIGHT, Role::ListBoxOption, &entries);
    }
}
