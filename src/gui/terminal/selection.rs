//! A selection on line numbers, so that it stays on its text while the text scrolls.

use super::line::Line;
use crate::model::query::{Position, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Cell,
    Word,
    /// With all of its wrapped rows.
    Line,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    pub unit: Unit,
    anchor: Span,
    head: Span,
}

impl Unit {
    /// `line` is the one around the position.
    fn at(self, line: &Line, position: Position) -> Span {
        match self {
            Self::Cell | Self::Block => line.cell_at(position),
            Self::Word => line.word_at(position),
            Self::Line => Span {
                start: Position { line: line.rows.start, column: 0 },
                end: Position { line: line.rows.end - 1, column: u16::MAX },
            },
        }
    }
}

impl Selection {
    pub fn new(unit: Unit, line: &Line, position: Position) -> Self {
        Self { unit, ..Self::of(unit.at(line, position)) }
    }

    pub fn of(span: Span) -> Self {
        Self { unit: Unit::Cell, anchor: span, head: span }
    }

    pub fn extend(&mut self, line: &Line, position: Position) {
        self.head = self.unit.at(line, position);
    }

    /// For a block, its top left and bottom right corners.
    pub fn span(&self) -> Span {
        let (anchor, head) = (self.anchor, self.head);
        let mut span = Span { start: anchor.start.min(head.start), end: anchor.end.max(head.end) };
        if self.unit == Unit::Block {
            span.start.column = anchor.start.column.min(head.start.column);
            span.end.column = anchor.end.column.max(head.end.column);
        }
        span
    }
}
