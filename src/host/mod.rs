//! The operating system: sockets, PTYs, processes and private files. Knows nothing of what is said over them.

pub mod files;
pub mod socket;
