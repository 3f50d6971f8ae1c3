//! Plain data that the daemon and its clients share, and the pure rules over it. No IO.

pub mod action;
pub mod agent;
pub mod approval;
pub mod chord;
pub mod color;
pub mod demo;
pub mod finding;
pub mod input;
pub mod layout;
pub mod mail;
pub mod pane;
pub mod profile;
pub mod query;
pub mod row;
pub mod screen;
pub mod session;
pub mod team;
pub mod transcript;
