//! What clients and the daemon say to each other. Knows nothing of sockets or of who is asking.

mod messages;

pub use messages::*;
