//! The one integration binary: each further one would link wgpu again.

// A helper that cannot go on fails its test, as the test itself would.
#![allow(clippy::unwrap_used)]

#[cfg(feature = "gui")]
mod agents;
mod cli;
mod layers;
#[cfg(feature = "gui")]
mod programs;
mod support;
#[cfg(feature = "gui")]
mod window;
