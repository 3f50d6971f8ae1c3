//! Ids, geometry, paths and time. Knows nothing of terminals, windows or the daemon.

pub mod geometry;
mod ids;
pub mod paths;
pub mod text;
mod time;

pub use ids::{DeskId, MessageId, PaneId, SessionId, TaskId, WorkspaceId};
pub use time::Time;
