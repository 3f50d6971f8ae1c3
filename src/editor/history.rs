//! Undo and redo, in steps of the size that a person thinks in.

use ropey::Rope;

use super::selection::Selections;
use super::transaction::Transaction;

/// An edit joins the step before it where both are of one kind and the cursor has not been moved in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EditKind {
    Typing,
    /// Joins typing, but the next word starts a new step.
    TypingBlank,
    Erasing,
    /// A paste or a deleted selection, which is a step by itself.
    Single,
}

/// Holds what takes the text to the other side of the step, whichever side it is on.
#[derive(Clone, Debug)]
struct Step {
    /// To be inverted and applied, last first.
    transactions: Vec<Transaction>,
    from: Selections,
    to: Selections,
}

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    /// The kind of the last edit, while its step can still grow.
    open: Option<EditKind>,
}

impl History {
    pub fn record(&mut self, transaction: Transaction, kind: EditKind, from: Selections, to: Selections) {
        use EditKind::{Erasing, Typing, TypingBlank};
        let joins = matches!(
            (self.open, kind),
            (Some(Typing), Typing | TypingBlank) | (Some(TypingBlank), TypingBlank) | (Some(Erasing), Erasing)
        );
        match self.done.last_mut().filter(|_| joins) {
            Some(step) => {
                step.transactions.push(transaction);
                step.to = to;
            }
            None => self.done.push(Step { transactions: vec![transaction], from, to }),
        }
        self.open = Some(kind);
        self.undone.clear();
    }

    pub fn end_step(&mut self) {
        self.open = None;
    }

    /// Gives the selections from before the step.
    pub fn undo(&mut self, text: &mut Rope) -> Option<Selections> {
        self.end_step();
        reverse_last(&mut self.done, &mut self.undone, text)
    }

    pub fn redo(&mut self, text: &mut Rope) -> Option<Selections> {
        reverse_last(&mut self.undone, &mut self.done, text)
    }
}

fn reverse_last(source: &mut Vec<Step>, destination: &mut Vec<Step>, text: &mut Rope) -> Option<Selections> {
    let Step { mut transactions, from, to } = source.pop()?;
    transactions.reverse();
    for transaction in &mut transactions {
        transaction.invert();
        transaction.apply(text);
    }
    destination.push(Step { transactions, from: to, to: from.clone() });
    Some(from)
}
