//! A person's view of one terminal: scroll position, selection and links. No IO and no drawing.

pub mod caret;
pub mod line;
pub mod marks;
pub mod reader;
pub mod selection;
