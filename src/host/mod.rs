//! The operating system: sockets, PTYs, processes and private files. Knows nothing of what is said over them.

pub mod background;
pub mod files;
pub mod login;
pub mod memory;
pub mod name;
pub mod process;
pub mod pty;
pub mod socket;
pub mod watch;
