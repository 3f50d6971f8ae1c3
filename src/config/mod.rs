//! Settings, themes and keymaps: the files that people edit, read into plain values.

mod settings;

pub use settings::*;
