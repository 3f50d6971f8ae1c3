//! What clients and the daemon say to each other. Knows nothing of sockets or of who is asking.
//!
//! A connection opens with one line of JSON each way (`hello`), and goes on in frames (`framing`) that hold messages.

mod agents;
mod bus;
pub mod framing;
pub mod hello;
mod mail;
mod messages;
mod policy;
mod sessions;
mod teams;

pub use agents::*;
pub use bus::*;
pub use mail::*;
pub use messages::*;
pub use policy::*;
pub use sessions::*;
pub use teams::*;
