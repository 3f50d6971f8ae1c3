//! Bounds the work for one call, whatever the line and the disk hold.

use std::cell::Cell;

/// A unit is about one byte parsed.
const UNITS: usize = 4_000_000;
/// A name read from a folder.
pub const ENTRY: usize = 10;
/// A word or a command, which may lead to a path being resolved.
pub const STEP: usize = 50;

pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new() -> Self {
        Self(Cell::new(UNITS))
    }

    /// `None` once it is spent.
    pub fn spend(&self, units: usize) -> Option<()> {
        self.0.set(self.0.get().saturating_sub(units));
        (!self.is_spent()).then_some(())
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
