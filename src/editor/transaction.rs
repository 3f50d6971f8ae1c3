//! An edit at one or more places, which can be applied, inverted and mapped through.

use std::ops::Range;

use ropey::Rope;

#[derive(Clone, Debug)]
struct Replacement {
    /// In the text before the transaction.
    old_start: usize,
    /// In the text after it.
    new_start: usize,
    removed: String,
    inserted: String,
}

#[derive(Clone, Debug)]
pub(super) struct Transaction {
    /// In order and apart.
    replacements: Vec<Replacement>,
}

impl Transaction {
    /// The ranges lie on character boundaries. Where two overlap, the later keeps only its own part.
    pub fn new<'a>(text: &Rope, edits: impl IntoIterator<Item = (Range<usize>, &'a str)>) -> Self {
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.sort_by_key(|(range, _)| range.start);
        let (mut replacements, mut old_end, mut new_end) = (Vec::new(), 0, 0);
        for (range, inserted) in edits {
            let (old_start, end) = (range.start.max(old_end), range.end.max(old_end));
            let new_start = new_end + (old_start - old_end);
            if old_start < end || !inserted.is_empty() {
                let removed = text.byte_slice(old_start..end).into();
                replacements.push(Replacement { old_start, new_start, removed, inserted: inserted.into() });
                (old_end, new_end) = (end, new_start + inserted.len());
            }
        }
        Self { replacements }
    }

    pub fn is_empty(&self) -> bool {
        self.replacements.is_empty()
    }

    pub fn apply(&self, text: &mut Rope) {
        for Replacement { new_start, removed, inserted, .. } in &self.replacements {
            let start = text.byte_to_char(*new_start);
            text.remove(start..text.byte_to_char(new_start + removed.len()));
            text.insert(start, inserted);
        }
    }

    pub fn invert(&mut self) {
        for replacement in &mut self.replacements {
            std::mem::swap(&mut replacement.old_start, &mut replacement.new_start);
            std::mem::swap(&mut replacement.removed, &mut replacement.inserted);
        }
    }

    /// Where a position is afterwards. One in replaced text, or where text is inserted, ends up after the new text.
    pub fn map(&self, offset: usize) -> usize {
        let reached = self.replacements.partition_point(|replacement| replacement.old_start <= offset);
        self.replacements[..reached].last().map_or(offset, |last| {
            last.new_start + last.inserted.len() + offset.saturating_sub(last.old_start + last.removed.len())
        })
    }
}
