//! Settings, themes and keymaps: the files that people edit, read into plain values.

mod agents;
mod approvals;
pub mod catalog;
mod contrast;
mod error;
mod files;
mod keymap;
mod load;
pub mod profiles;
mod repository;
mod save;
mod settings;
mod source;
#[cfg(test)]
mod tests;
mod theme;
mod typed;

pub use agents::{AgentFiles, built_in_agent_file, built_in_agents, own_agents};
pub use error::ConfigError;
pub use files::{config_file, watched_paths};
pub use load::{FONT_SIZES, SCROLLBACK_LINES, load};
pub use repository::setup_command;
pub use save::save_changes;
pub use settings::*;
