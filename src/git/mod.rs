//! Repositories and worktrees. Reads with gix, and writes with the `git` program. Every call blocks.

mod add;
mod bring_back;
mod caches;
mod ignore;
mod include;
mod pins;
mod program;
mod put_away;
mod references;
mod repository;
mod scratch;
mod shelf;
#[cfg(test)]
mod tests;
mod transfer;
mod tree;

use std::path::PathBuf;

pub use self::add::local_name;
pub use self::ignore::files;
pub use self::put_away::check_removal;
pub use self::repository::{head_commit, locate, survey};
pub use self::shelf::holds_worktree;
use crate::model::pane::Environment;

/// Where a folder lies in a repository. The paths are canonical.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub top: PathBuf,
    /// The main checkout, or the repository's own folder where it is bare.
    pub repository: PathBuf,
    pub branch: Option<String>,
}

/// What was left out when a worktree was put away.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kept {
    pub bytes: u64,
    /// Relative to the worktree.
    pub dropped: Vec<PathBuf>,
}

/// The `git` program, as the user who asked would run it. Results named `notes` are sentences for that user.
pub struct Git(pub Environment);

/// Marks a state on disk that a crash can leave behind. Tests stop at each in turn.
fn may_crash_here() {
    #[cfg(test)]
    tests::count_step();
}
