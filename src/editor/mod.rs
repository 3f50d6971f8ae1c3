//! Text being edited: a rope, its selections and its undo history. No IO, and nothing of how text is drawn.
//!
//! Positions are byte offsets. Every edit is one invertible `Transaction`, through which positions are mapped.

mod buffer;
mod graphemes;
mod history;
mod movement;
mod selection;
#[cfg(test)]
mod tests;
mod transaction;

pub use buffer::Buffer;
pub use movement::Motion;
pub use selection::Selection;
