//! Muster's ways to reach a person who is not looking at it. Knows nothing of the daemon's state.

pub mod notifications;
