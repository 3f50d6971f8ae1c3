//! The one integration binary: each further one would link wgpu again.

// A helper that cannot go on fails its test, as the test itself would.
#![allow(clippy::unwrap_used)]

#[cfg(feature = "gui")]
mod agents;
mod broadcast;
mod bus;
mod bus_artifacts;
mod bus_clients;
mod bus_server;
mod cli;
mod daemon_desks;
mod daemon_lifetime;
mod daemon_limits;
mod daemon_programs;
mod daemon_screens;
mod daemon_settings;
mod demo;
mod doctor;
mod init;
mod layers;
mod login_shell;
mod mail;
#[cfg(feature = "gui")]
mod mail_clis;
mod members;
mod notifications;
mod policy;
#[cfg(feature = "gui")]
mod programs;
mod sessions;
mod sessions_stored;
#[cfg(target_os = "linux")]
mod stragglers;
mod support;
mod team_agents;
#[cfg(feature = "gui")]
mod team_clis;
mod teams;
#[cfg(feature = "gui")]
mod window;
mod worktrees;
