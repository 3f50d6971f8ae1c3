//! Bytes to screen, and input to bytes. No IO.

pub mod input;
pub mod status;
