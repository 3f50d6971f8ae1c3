//! Counts the times that line numbers lost their meaning, and remembers where the lines went.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::model::screen::LineNumber;
use crate::term::history::reflow::Moves;

/// A client asks as soon as it sees a new epoch, so it is seldom more than one behind.
const MOST_EPOCHS: usize = 32;
/// 64 KB. The latest reflow is remembered whatever its size.
const MOST_MOVES: usize = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Ended {
    was_alternate: bool,
    /// Of the main screen's lines.
    moves: Moves,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Epochs {
    current: u32,
    /// Oldest first, up to the one before `current`.
    ended: VecDeque<Ended>,
}

impl Epochs {
    pub fn current(&self) -> u32 {
        self.current
    }

    pub fn advance(&mut self, was_alternate: bool, moves: Moves) {
        let moves_held = |ended: &VecDeque<Ended>| ended.iter().map(|epoch| epoch.moves.count()).sum::<usize>();
        while self.ended.len() >= MOST_EPOCHS || moves_held(&self.ended) > MOST_MOVES {
            self.ended.pop_front();
        }
        self.ended.push_back(Ended { was_alternate, moves });
        self.current = self.current.wrapping_add(1);
    }

    pub fn after_reset(&self) -> Self {
        Self { current: self.current.wrapping_add(1), ended: VecDeque::new() }
    }

    /// The present number of a line of the main screen.
    pub fn relocate(&self, epoch: u32, line: LineNumber) -> Option<LineNumber> {
        let first = self.ended.len().checked_sub(self.current.wrapping_sub(epoch) as usize)?;
        let was_main = self.ended.get(first).is_none_or(|ended| !ended.was_alternate);
        was_main.then(|| self.ended.range(first..).fold(line, |line, ended| ended.moves.follow(line)))
    }
}
