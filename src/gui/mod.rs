//! The window. It reaches the daemon only through `client`.

pub mod glyphs;
