//! A connection to the daemon, and the state that it mirrors. Needs no async runtime, and knows nothing of windows.

pub mod bus;
mod connection;
mod halves;
mod mirror;
mod start;

pub use connection::{Connection, daemon_status, stop_daemon};
pub use halves::{Receiver, Sender};
pub use mirror::Mirror;
pub use start::DAEMON_ARGUMENT;
