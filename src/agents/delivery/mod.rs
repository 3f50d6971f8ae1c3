//! When text may be typed into an agent: wait for readiness, paste, submit, confirm. Nothing here does any IO.

mod draft;
mod input_box;
mod machine;
mod pastes;
#[cfg(test)]
mod tests;

pub use self::draft::{Stroke, strokes};
pub use self::input_box::InputBox;
pub use self::machine::{Delivery, Effect, Event, Readiness};
pub use self::pastes::{Letter, image_extension};
