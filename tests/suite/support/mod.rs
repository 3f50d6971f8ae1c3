//! Fixtures that several tests share.

#[allow(dead_code)]
pub mod muster;
