//! The controls that views are made of. Each has a role and a label, and knows nothing of panes or the daemon.

pub mod button;
pub mod chip;
pub mod document;
pub mod form;
pub mod icon;
pub mod list;
pub mod menu;
pub mod painter;
mod paragraph;
pub mod scrollbar;
pub mod sheet;
pub mod tabs;
pub mod text_field;
pub mod toast;
mod wrap;
