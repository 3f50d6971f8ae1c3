//! What clients and the daemon say to each other. Knows nothing of sockets or of who is asking.
//!
//! A connection opens with one line of JSON each way (`hello`), and goes on in frames (`framing`) that hold messages.

pub mod framing;
pub mod hello;
mod messages;

pub use messages::*;
