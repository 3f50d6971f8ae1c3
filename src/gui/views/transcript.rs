//! An agent's conversation, to read, search and copy. Tool calls are folded.

use accesskit::Role;
use foldhash::HashSet;
use regex::{Regex, RegexBuilder};

use super::action_keys;
use crate::base::PaneId;
use crate::base::geometry::{Direction, Rect};
use crate::config::Keymap;
use crate::gui::target::{Command, Target};
use crate::gui::widgets::button::{Button, icon_button};
use crate::gui::widgets::document::{Block, Document, Kind, Tone};
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::painter::{BODY, Label, Painter, SMALL};
use crate::gui::widgets::sheet;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::action::Action;
use crate::model::transcript::{Entry, TranscriptTail};

pub struct Transcript {
    pub pane: PaneId,
    /// Unset until the first answer has come.
    pub mark: Option<u64>,
    pub problem: Option<String>,
    pub field: TextField,
    pub document: Document,
    entries: Vec<Entry>,
    unfolded: HashSet<usize>,
    /// The call that is unfolded only because the current match is in it.
    peeked: Option<usize>,
    searched: String,
    /// How many matches each entry has.
    matches: Vec<usize>,
}

/// The texts of an entry that a search reads, in order.
fn parts(entry: &Entry) -> Vec<&str> {
    match entry {
        Entry::User(text) | Entry::Agent(text) | Entry::Note(text) => vec![text],
        Entry::Tool { input, output, .. } => vec![input, output.as_deref().unwrap_or_default()],
    }
}

/// The line that stands for a tool call.
fn headline(entry: &Entry) -> Option<String> {
    let Entry::Tool { name, summary, output, .. } = entry else { return None };
    Some(format!("{name}  {summary}{}", if output.is_none() { " …" } else { "" }))
}

fn is_fence(line: &str) -> bool {
    line.trim_start().strip_prefix("```").is_some_and(|language| !language.contains('`'))
}

/// Fenced lines are code, and their ground stands for the fences.
fn paragraphs(text: &str) -> Vec<Block> {
    let (mut runs, mut fenced) = (Vec::<(bool, Vec<&str>)>::new(), false);
    for line in text.trim_end().lines() {
        match runs.last_mut().filter(|(code, _)| *code == fenced) {
            _ if is_fence(line) => fenced = !fenced,
            Some((_, lines)) => lines.push(line),
            None => runs.push((fenced, vec![line])),
        }
    }
    let kind = |code| if code { Kind::Code } else { Kind::Prose };
    runs.into_iter().map(|(code, lines)| Block::new(kind(code), Tone::Plain, lines.join("\n"))).collect()
}

impl Transcript {
    pub fn new(pane: PaneId) -> Self {
        let mut document = Document::default();
        document.follows = true;
        let (mark, problem, entries, unfolded, peeked, searched, matches) = Default::default();
        Self { pane, mark, problem, field: TextField::new(""), document, entries, unfolded, peeked, searched, matches }
    }

    fn blocks(&self, index: usize) -> Vec<Block> {
        let (entry, before) = (&self.entries[index], index.checked_sub(1).map(|before| &self.entries[before]));
        let in_run = matches!((before, entry), (None, _) | (Some(Entry::Tool { .. }), Entry::Tool { .. }));
        let mut blocks: Vec<_> = (!in_run).then(Block::default).into_iter().collect();
        if matches!(entry, Entry::Agent(_) | Entry::Tool { .. }) && matches!(before, Some(Entry::User(_))) {
            blocks.push(Block::new(Kind::Heading, Tone::Dim, message!("transcript-agent")));
        }
        match entry {
            Entry::User(text) => {
                blocks.push(Block::new(Kind::Heading, Tone::Accent, message!("transcript-you")));
                blocks.extend(paragraphs(text));
            }
            Entry::Agent(text) => blocks.extend(paragraphs(text)),
            Entry::Note(text) => blocks.push(Block::prose(Tone::Warning, text.trim_end())),
            Entry::Tool { failed, .. } => {
                let open = self.unfolded.contains(&index) || self.peeked == Some(index);
                let tone = if *failed { Tone::Failed } else { Tone::Dim };
                blocks.extend(headline(entry).map(|line| Block::new(Kind::Fold(open), tone, line)));
                let shown =
                    parts(entry).into_iter().zip([Tone::Plain, tone]).filter(|(text, _)| open && !text.is_empty());
                blocks.extend(shown.map(|(text, tone)| Block::new(Kind::Code, tone, text.trim_end())));
            }
        }
        blocks
    }

    fn rebuild(&mut self, index: usize) {
        if index < self.entries.len() {
            self.document.items[index] = self.blocks(index);
        }
    }

    pub fn update(&mut self, tail: TranscriptTail) {
        let first = tail.first.min(self.entries.len());
        (self.mark, self.problem) = (Some(tail.mark), None);
        self.entries.truncate(first);
        self.entries.extend(tail.entries);
        let items: Vec<_> = (first..self.entries.len()).map(|index| self.blocks(index)).collect();
        self.document.items.truncate(first);
        self.document.items.extend(items);
        self.document.chosen.take_if(|chosen| *chosen >= self.entries.len());
        self.count_matches(first);
    }

    fn count_matches(&mut self, first: usize) {
        let count = |needle: &Regex, entry: &Entry| {
            let headline = headline(entry);
            let texts = headline.as_deref().into_iter().chain(parts(entry));
            let spoken = matches!(entry, Entry::User(_) | Entry::Agent(_));
            let lines = texts.filter(|text| needle.is_match(text)).flat_map(|text| text.trim_end().lines());
            lines.filter(|line| !spoken || !is_fence(line)).map(|line| needle.find_iter(line).count()).sum::<usize>()
        };
        let needle = self.document.needle.as_ref();
        self.matches.truncate(first);
        self.matches.extend(self.entries[first..].iter().map(|entry| needle.map_or(0, |needle| count(needle, entry))));
    }

    /// Follows the field, and goes to the latest match. Case counts only where the text has a capital.
    pub fn search(&mut self) {
        let text = self.field.text();
        if text == self.searched {
            return;
        }
        let mut pattern = RegexBuilder::new(&regex::escape(&text));
        let built = (!text.is_empty()).then(|| pattern.case_insensitive(!text.contains(char::is_uppercase)).build());
        self.document.needle = built.transpose().unwrap_or_else(|error| {
            self.problem = Some(error.to_string());
            None
        });
        (self.searched, self.document.current) = (text, None);
        self.count_matches(0);
        self.step_match(true);
    }

    /// Of the current match, among all of them.
    fn place(&self) -> Option<usize> {
        let (chosen, current) = (self.document.chosen?, self.document.current?);
        (current < *self.matches.get(chosen)?).then(|| self.matches[..chosen].iter().sum::<usize>() + current)
    }

    pub fn step_match(&mut self, older: bool) {
        let total: usize = self.matches.iter().sum();
        let Some(last) = total.checked_sub(1) else { return };
        let mut place = self.place().map_or(last, |place| (place + if older { last } else { 1 }) % total);
        let found = self.matches.iter().position(|count| place.checked_sub(*count).map(|rest| place = rest).is_none());
        self.choose(found);
        self.document.current = Some(place);
        let before = std::mem::replace(&mut self.peeked, found);
        before.into_iter().chain(found).for_each(|index| self.rebuild(index));
    }

    fn choose(&mut self, index: Option<usize>) {
        (self.document.chosen, self.document.current, self.document.reveal) = (index, None, true);
    }

    /// The first step takes the last entry.
    pub fn step_entry(&mut self, by: isize) {
        let Some(last) = self.entries.len().checked_sub(1) else { return };
        self.choose(Some(self.document.chosen.map_or(last, |chosen| chosen.saturating_add_signed(by).min(last))));
    }

    pub fn toggle(&mut self, index: usize) {
        let peeked = self.peeked.take_if(|peeked| *peeked == index).is_some();
        if !self.unfolded.remove(&index) && !peeked {
            self.unfolded.insert(index);
        }
        self.document.follows = false;
        self.rebuild(index);
    }

    pub fn toggle_all(&mut self) {
        self.unfolded = if self.unfolded.is_empty() { (0..self.entries.len()).collect() } else { HashSet::default() };
        (self.peeked, self.document.reveal) = (None, true);
        (0..self.entries.len()).for_each(|index| self.rebuild(index));
    }

    /// The chosen entry, or else the agent's last words.
    pub fn chosen_text(&self) -> Option<String> {
        let last = || self.entries.iter().rfind(|entry| matches!(entry, Entry::Agent(_)));
        Some(parts(self.document.chosen.and_then(|chosen| self.entries.get(chosen)).or_else(last)?).join("\n"))
    }

    pub fn whole_text(&self) -> String {
        let described = self.entries.iter().map(|entry| {
            let speaker = match entry {
                Entry::User(_) => Some(message!("transcript-you")),
                Entry::Agent(_) => Some(message!("transcript-agent")),
                _ => headline(entry),
            };
            speaker.as_deref().into_iter().chain(parts(entry)).collect::<Vec<_>>().join("\n")
        });
        described.collect::<Vec<_>>().join("\n\n")
    }

    pub fn paint(&mut self, painter: &mut Painter<'_>, who: &str, keymap: &Keymap) {
        let (theme, compose_key) = (painter.theme, action_keys(keymap, Action::Compose));
        let frame = sheet::place(painter, 940.0, 1600.0);
        let mut room = sheet::paint_head(painter, frame, &message!("transcript-title"), who);
        let button = |label, key, command| Button::plain(theme, label, Some(key), Target::Command(command));
        let folds = if self.unfolded.is_empty() { message!("transcript-unfold") } else { message!("transcript-fold") };
        let buttons = [
            Button::plain(theme, message!("composer-write"), compose_key, Target::Action(Action::Compose)),
            button(message!("transcript-copy-all"), message!("transcript-copy-all-key"), Command::CopyAll),
            button(message!("action-copy"), message!("transcript-copy-key"), Command::CopyItem),
            button(folds, message!("transcript-fold-key"), Command::FoldAll),
        ];
        let keys = match &self.problem {
            Some(problem) if !self.entries.is_empty() => Label::new(problem, theme.failed),
            _ => Label::new(message!("transcript-keys"), theme.dim),
        };
        sheet::paint_foot(painter, &mut room, &buttons, &keys);
        let field = painter.cut(&mut room, Direction::Up, 32.0);
        self.paint_search(painter, painter.inset(field, sheet::MARGIN, 0.0));
        let room = painter.inset(room, 4.0, 8.0);
        let (title, text) = match (&self.problem, self.mark) {
            _ if !self.entries.is_empty() => return self.document.paint(painter, room, message!("transcript-title")),
            (Some(problem), _) => (message!("transcript-failed"), problem.clone()),
            (None, None) => (message!("transcript-reading"), String::new()),
            (None, Some(_)) => (message!("transcript-empty"), message!("transcript-empty-text")),
        };
        sheet::paint_empty(painter, room, title, text);
    }

    fn paint_search(&mut self, painter: &mut Painter<'_>, rect: Rect) {
        let theme = painter.theme;
        painter.well(rect, true);
        let mut room = painter.inset(rect, 9.0, 1.0);
        if !self.searched.is_empty() {
            let steps =
                [(Direction::Down, false, message!("find-newer")), (Direction::Up, true, message!("find-older"))];
            for (arrow, older, name) in steps {
                let target = Target::Command(Command::Step { older });
                icon_button(painter, &mut room, Direction::Right, Icon::Chevron(arrow), target, name);
            }
            let tally = match self.matches.iter().sum::<usize>() {
                0 => message!("find-none"),
                count => message!("find-tally", place = self.place().map_or(0, |place| place + 1), count = count),
            };
            painter.cut(&mut room, Direction::Right, 6.0);
            painter.region(room, Target::Panel, Role::Status, tally.clone());
            painter.label(&mut room, Direction::Right, &Label::new(tally, theme.dim).size(SMALL), 10.0);
        }
        self.field.paint(painter, room, &message!("transcript-find"), BODY, Target::Field(0), true);
    }
}
