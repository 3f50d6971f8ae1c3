//! Muster: tiled agent terminals, drawn by the GPU and kept alive by a daemon.
//!
//! A module imports only from the layers below it; `docs/architecture.md` has the order.

pub mod agents;
pub mod base;
pub mod bridges;
pub mod cli;
pub mod client;
pub mod config;
pub mod daemon;
pub mod editor;
pub mod git;
#[cfg(feature = "gui")]
pub mod gui;
pub mod host;
pub mod model;
pub mod protocol;
pub mod store;
pub mod team;
pub mod term;
