//! The buffer that views edit.

use std::ops::Range;

use ropey::Rope;
use unicode_segmentation::UnicodeSegmentation;

use super::graphemes;
use super::history::{EditKind, History};
use super::movement::{self, Motion};
use super::selection::{Selection, Selections};
use super::transaction::Transaction;

/// Movements and edits act on every selection. Selections always lie on grapheme boundaries.
#[derive(Clone, Debug)]
pub struct Buffer {
    text: Rope,
    selections: Selections,
    /// For each selection, the column at which a run of `Up` and `Down` began; empty outside such a run.
    goal_columns: Vec<usize>,
    history: History,
}

impl Default for Buffer {
    fn default() -> Self {
        Self::new("")
    }
}

impl Buffer {
    /// The cursor starts at the end.
    pub fn new(text: &str) -> Self {
        let selections = Selections::single(Selection::cursor(text.len()));
        Self { text: Rope::from_str(text), selections, goal_columns: Vec::new(), history: History::default() }
    }

    pub fn text(&self) -> String {
        self.text.to_string()
    }

    pub fn primary(&self) -> Selection {
        self.selections.primary()
    }

    /// In order and apart.
    pub fn selections(&self) -> &[Selection] {
        self.selections.all()
    }

    /// Several selections are joined by line feeds.
    pub fn selected_text(&self) -> String {
        let selected = self.selections().iter().filter(|selection| !selection.is_empty());
        selected.map(|selection| self.text.byte_slice(selection.range()).to_string()).collect::<Vec<_>>().join("\n")
    }

    /// Replaces all selections. An offset past the end or inside a grapheme moves back to a boundary.
    pub fn select(&mut self, selection: Selection) {
        self.set_selections(Selections::single(self.aligned(selection)));
    }

    /// The new selection becomes the primary.
    pub fn add_selection(&mut self, selection: Selection) {
        self.set_selections(self.selections.with(self.aligned(selection)));
    }

    pub fn select_all(&mut self) {
        self.select(Selection { anchor: 0, head: self.text.len_bytes() });
    }

    pub fn select_word_at(&mut self, offset: usize) {
        let word = movement::word_at(&self.text, graphemes::floor(&self.text, offset));
        self.select(Selection { anchor: word.start, head: word.end });
    }

    /// Without `extend`, `Left` and `Right` only go to that end of a selection.
    pub fn move_by(&mut self, motion: Motion, extend: bool) {
        let mut columns = std::mem::take(&mut self.goal_columns);
        if !matches!(motion, Motion::Up | Motion::Down) {
            columns.clear();
        } else if columns.len() != self.selections().len() {
            columns = self.selections().iter().map(|each| movement::column_of(&self.text, each.head)).collect();
        }
        let mut goals = columns.iter().copied();
        self.set_selections(self.selections.map(|selection| {
            let collapses = !extend && !selection.is_empty();
            let head = match motion {
                Motion::Left if collapses => selection.range().start,
                Motion::Right if collapses => selection.range().end,
                _ => movement::destination(&self.text, selection.head, motion, goals.next()),
            };
            Selection { anchor: if extend { selection.anchor } else { head }, head }
        }));
        self.goal_columns = columns;
    }

    /// Replaces what is selected, and leaves the cursor after the new text.
    pub fn insert(&mut self, text: &str) {
        let kind = match text.graphemes(true).take(2).count() {
            1 if text.trim().is_empty() => EditKind::TypingBlank,
            1 => EditKind::Typing,
            _ => EditKind::Single,
        };
        self.replace(self.selections().iter().map(|selection| selection.range()).collect(), text, kind);
    }

    /// Deletes what is selected, or else from the cursor to where the motion leads.
    pub fn delete(&mut self, motion: Motion) {
        let reach = |selection: &Selection| match selection.is_empty() {
            true => Selection { head: movement::destination(&self.text, selection.head, motion, None), ..*selection },
            false => *selection,
        };
        let erases =
            matches!(motion, Motion::Left | Motion::Right) && self.selections().iter().all(|each| each.is_empty());
        let ranges = self.selections().iter().map(|selection| reach(selection).range()).collect();
        self.replace(ranges, "", if erases { EditKind::Erasing } else { EditKind::Single });
    }

    /// Takes back a typed word, a run of erasing or one other edit.
    pub fn undo(&mut self) {
        if let Some(selections) = self.history.undo(&mut self.text) {
            self.set_selections(selections);
        }
    }

    pub fn redo(&mut self) {
        if let Some(selections) = self.history.redo(&mut self.text) {
            self.set_selections(selections);
        }
    }

    /// Each range starts no later than its selection, and reaches it.
    fn replace(&mut self, ranges: Vec<Range<usize>>, text: &str, kind: EditKind) {
        let transaction = Transaction::new(&self.text, ranges.into_iter().map(|range| (range, text)));
        if transaction.is_empty() {
            return;
        }
        transaction.apply(&mut self.text);
        // An edit can join its neighbours into one grapheme.
        let after = self.selections.map(|selection| {
            Selection::cursor(graphemes::ceiling(&self.text, transaction.map(selection.range().start)))
        });
        let before = std::mem::replace(&mut self.selections, after.clone());
        self.history.record(transaction, kind, before, after);
        self.goal_columns.clear();
    }

    fn set_selections(&mut self, selections: Selections) {
        self.selections = selections;
        self.goal_columns.clear();
        self.history.end_step();
    }

    fn aligned(&self, Selection { anchor, head }: Selection) -> Selection {
        Selection { anchor: graphemes::floor(&self.text, anchor), head: graphemes::floor(&self.text, head) }
    }
}
