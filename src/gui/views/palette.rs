//! The command palette, and the pickers that share its look: a field over a list that filters as one types.

use std::cmp::Reverse;
use std::mem::discriminant;

use accesskit::Role;
use foldhash::HashMap;
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use unicode_segmentation::UnicodeSegmentation;

use super::choice::{self, Candidate, Choice};
use super::{action_keys, sessions, sidebar};
use crate::base::SessionId;
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::config::Theme;
use crate::gui::target::Target;
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::list::{self, Entry, List};
use crate::gui::widgets::painter::{Label, Painter, SMALL};
use crate::gui::widgets::text_field::TextField;
use crate::message;

const ROW_HEIGHT: f32 = 32.0;
const MOST_ROWS: usize = 12;

pub enum Kind {
    /// Commands and places, which `>` and `@` choose between.
    General,
    Picker,
    /// Also offers what was typed, which this makes a row of.
    Open(Box<dyn Fn(&str) -> Candidate>),
    /// The folders that are chosen already, and those that start with `asked`.
    Folders {
        chosen: Vec<String>,
        asked: Option<String>,
        found: Vec<String>,
    },
}

pub struct Palette {
    pub field: TextField,
    pub kind: Kind,
    pub awaits_sites_of: Option<SessionId>,
    placeholder: String,
    /// Taken when it opens, so that rows do not move under the choice while titles change.
    candidates: Vec<Candidate>,
    /// The row for what was typed, whose index follows the last candidate's.
    typed: Option<Candidate>,
    filtered_for: Option<String>,
    /// Indexes of candidates, each with the places of the characters that matched.
    shown: Vec<(usize, Vec<u32>)>,
    chosen: usize,
    pub list: List,
    matcher: Matcher,
}

impl Palette {
    pub fn general(mirror: &Mirror, start: &str) -> Self {
        Self::new(Kind::General, message!("palette-invitation"), start, choice::everything(mirror))
    }

    pub fn folders(chosen: Vec<String>, start: &str) -> Self {
        let kind = Kind::Folders { chosen, asked: None, found: Vec::new() };
        Self::new(kind, message!("folders-placeholder"), start, Vec::new())
    }

    pub fn new(kind: Kind, placeholder: String, start: &str, candidates: Vec<Candidate>) -> Self {
        let (field, list, matcher) = (TextField::continuing(start), List::default(), Matcher::new(Config::DEFAULT));
        let (awaits_sites_of, typed, filtered_for, shown) = Default::default();
        Self {
            field,
            kind,
            awaits_sites_of,
            placeholder,
            candidates,
            typed,
            filtered_for,
            shown,
            chosen: 0,
            list,
            matcher,
        }
    }

    pub fn starting_at(mut self, current: &Choice) -> Self {
        self.choose(current);
        self
    }

    fn choose(&mut self, choice: &Choice) {
        self.filter();
        self.chosen =
            (0..self.shown.len()).find(|row| self.row(*row).is_some_and(|it| it.choice == *choice)).unwrap_or(0);
    }

    /// For rows that come late. A row that was stepped to stays chosen.
    pub fn add(&mut self, candidates: Vec<Candidate>) {
        let chosen = self.choice(None).filter(|_| self.chosen > 0);
        self.candidates.extend(candidates);
        self.filtered_for = None;
        chosen.inspect(|chosen| self.choose(chosen));
    }

    fn row(&self, row: usize) -> Option<&Candidate> {
        self.candidates.get(self.shown.get(row)?.0).or(self.typed.as_ref())
    }

    fn filter(&mut self) {
        let text = self.field.text();
        if self.filtered_for.as_ref() == Some(&text) {
            return;
        }
        let (commands, query) = match (&self.kind, text.split_at_checked(1)) {
            (Kind::General, Some(("@", query))) => (Some(false), query),
            (Kind::General, Some((">", query))) => (Some(true), query),
            (Kind::Folders { chosen, asked, found }, _) => {
                let found = if asked.as_ref() == Some(&text) { &found[..] } else { &[] };
                self.candidates = choice::folders(chosen, &text, found);
                (None, "")
            }
            _ => (None, text.as_str()),
        };
        let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let (mut scored, mut characters, mut sections) = (Vec::new(), Vec::new(), HashMap::default());
        for (index, Candidate { choice, text, .. }) in self.candidates.iter().enumerate() {
            let mut matched = Vec::new();
            let wanted = commands.is_none_or(|commands| commands == matches!(choice, Choice::Action(_)));
            let score = pattern.indices(Utf32Str::new(text, &mut characters), &mut self.matcher, &mut matched);
            if let Some(score) = score.filter(|_| wanted) {
                let (best, _) = sections.entry(discriminant(choice)).or_insert((Reverse(score), index));
                *best = Reverse(score).min(*best);
                scored.push((choice, Reverse(score), index, matched));
            }
        }
        // The section with the best match comes first, so that Enter takes that match. But a branch's name finds
        // its session before it finds a worktree to move this session to.
        scored.sort_by_key(|(choice, score, ..)| {
            (matches!(choice, Choice::Site(..)), sections.get(&discriminant(*choice)).copied(), *score)
        });
        self.shown = scored.into_iter().map(|(_, _, index, matched)| (index, matched)).collect();
        let typed = text.trim();
        self.typed = match &self.kind {
            Kind::Open(offer) if !typed.is_empty() && self.candidates.iter().all(|it| it.text != typed) => {
                Some(offer(typed))
            }
            _ => None,
        };
        self.shown.extend(self.typed.as_ref().map(|_| (self.candidates.len(), Vec::new())));
        (self.filtered_for, self.chosen, self.list) = (Some(text), 0, List::default());
    }

    pub fn step(&mut self, by: isize) {
        self.filter();
        self.chosen = list::step(self.chosen, by, self.shown.len());
    }

    /// The given row, or else the chosen one.
    pub fn choice(&mut self, row: Option<usize>) -> Option<Choice> {
        self.filter();
        self.row(row.unwrap_or(self.chosen)).map(|candidate| candidate.choice.clone())
    }

    /// The chosen folder, or else the first.
    pub fn completion(&mut self) -> Option<String> {
        self.filter();
        (self.chosen..self.shown.len()).find_map(|row| match &self.row(row)?.choice {
            Choice::Complete(text) => Some(text.clone()),
            _ => None,
        })
    }

    fn entry(&self, row: usize, mirror: &Mirror, theme: &Theme) -> Option<Entry> {
        let (Candidate { choice, text, note }, matched) = (self.row(row)?, &self.shown[row].1);
        let detail = text.find(choice::DETAIL).unwrap_or(text.len());
        let accent = |(place, (at, grapheme)): (u32, (usize, &str))| {
            let color = if matched.contains(&place) { Some(theme.accent) } else { (at >= detail).then_some(theme.dim) };
            Some((at..at + grapheme.len(), color?))
        };
        let accents = (0..).zip(text.grapheme_indices(true)).filter_map(accent).collect();
        let mut entry = Entry {
            chosen: row == self.chosen,
            trailing: Some(Label::new(note, theme.dim)),
            ..Entry::new(Label::new(text, theme.text).accents(accents), Target::Row(row))
        };
        match choice {
            Choice::Action(action) => {
                entry.trailing = action_keys(&mirror.settings.keymap, *action).map(|keys| Label::new(keys, theme.dim));
            }
            Choice::Pane(pane) if let Some(pane) = mirror.panes.get(pane) => {
                Entry { icon: entry.icon, trailing: entry.trailing, .. } =
                    sidebar::pane_entry(mirror, pane, theme, Target::Row(row));
            }
            Choice::Broadcast(_, chosen) => {
                entry.icon = Some((Icon::Checkbox(*chosen), if *chosen { theme.accent } else { theme.dim }));
            }
            Choice::Session(session) if let Some(session) = mirror.sessions.get(session) => {
                entry.icon = Some(sessions::icon(mirror, session, theme));
                entry.trailing = Some(sessions::word(mirror, session, theme));
            }
            _ => {}
        }
        Some(entry)
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, mirror: &Mirror) {
        self.filter();
        let (theme, window) = (painter.theme, painter.window());
        // A heading's text, or the number of a row.
        let (mut entries, mut section) = (Vec::new(), None);
        for (row, Candidate { choice, .. }) in (0..self.shown.len()).filter_map(|row| Some((row, self.row(row)?))) {
            if section.replace(discriminant(choice)) != Some(discriminant(choice)) {
                entries.extend(choice.section().map(Err));
            }
            entries.push(Ok(row));
        }
        if entries.is_empty() {
            entries.push(Err(message!("palette-nothing")));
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
        let keys = match self.kind {
            Kind::General => message!("palette-keys"),
            Kind::Folders { .. } => message!("folders-keys"),
            Kind::Picker | Kind::Open(_) => message!("picker-keys"),
        };
        painter.label(
            &mut painter.inset(footer, 17.0, 0.0),
            Direction::Left,
            &Label::new(keys, theme.dim).size(SMALL),
            0.0,
        );
        painter.rule(&mut room, Direction::Down);
        let area = room.centred(room.width, rows * painter.pixels(ROW_HEIGHT));
        let chosen = entries.iter().position(|entry| *entry == Ok(self.chosen));
        for (index, rect) in self.list.rows(painter, area, ROW_HEIGHT, entries.len(), chosen) {
            let entry = match &entries[index] {
                Ok(row) => self.entry(*row, mirror, theme),
                Err(heading) => Some(Entry::heading(heading, theme.dim)),
            };
            entry.inspect(|entry| list::paint_entry(painter, rect, Role::ListBoxOption, entry));
        }
    }
}
