//! Cursors and selected ranges.

use std::ops::Range;

/// The head moves and shows the cursor; the anchor stays. They are equal where nothing is selected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub anchor: usize,
    pub head: usize,
}

impl Selection {
    pub fn cursor(offset: usize) -> Self {
        Self { anchor: offset, head: offset }
    }

    pub fn range(self) -> Range<usize> {
        self.anchor.min(self.head)..self.anchor.max(self.head)
    }

    pub fn is_empty(self) -> bool {
        self.anchor == self.head
    }

    /// Covers both, and points the way that `self` does.
    fn union(self, other: Self) -> Self {
        let (start, end) = (self.range().start.min(other.range().start), self.range().end.max(other.range().end));
        if self.head < self.anchor { Self { anchor: end, head: start } } else { Self { anchor: start, head: end } }
    }
}

/// One or more selections, in order and apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Selections {
    all: Vec<Selection>,
    primary: usize,
}

impl Selections {
    pub fn single(selection: Selection) -> Self {
        Self { all: vec![selection], primary: 0 }
    }

    pub fn all(&self) -> &[Selection] {
        &self.all
    }

    pub fn primary(&self) -> Selection {
        self.all[self.primary]
    }

    /// The new one becomes the primary.
    pub fn with(&self, selection: Selection) -> Self {
        Self::merged(self.all.iter().copied().chain([selection]), self.all.len())
    }

    /// Visits the selections in order.
    pub fn map(&self, change: impl FnMut(Selection) -> Selection) -> Self {
        Self::merged(self.all.iter().copied().map(change), self.primary)
    }

    /// Selections that overlap become one, and so does a cursor with what it touches.
    fn merged(selections: impl Iterator<Item = Selection>, primary: usize) -> Self {
        let mut numbered: Vec<_> = selections.enumerate().collect();
        numbered.sort_by_key(|(_, selection)| (selection.range().start, selection.range().end));
        let mut merged = Self { all: Vec::with_capacity(numbered.len()), primary: 0 };
        for (index, next) in numbered {
            let start = next.range().start;
            match merged.all.last_mut() {
                Some(last) if start == last.range().end && last.is_empty() => *last = next,
                Some(last) if start < last.range().end || (start == last.range().end && next.is_empty()) => {
                    *last = last.union(next);
                }
                _ => merged.all.push(next),
            }
            if index == primary {
                merged.primary = merged.all.len() - 1;
            }
        }
        merged
    }
}
