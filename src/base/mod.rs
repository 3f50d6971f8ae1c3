//! Ids, geometry and paths. Knows nothing of terminals, windows or the daemon.

pub mod geometry;
mod ids;
pub mod paths;

pub use ids::{DeskId, PaneId};
