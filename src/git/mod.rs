//! Repositories and worktrees. Reads with gix, and writes with the `git` program. Every call blocks.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::model::pane::Environment;
use crate::model::session::Repository;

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

/// `None` outside a repository.
pub fn locate(_folder: &Path) -> Result<Option<Location>> {
    Ok(None)
}

pub fn survey(_repository: &Path) -> Result<Repository> {
    bail!("UNBUILT")
}

/// Up to `most` paths under a folder that are not ignored, relative to it. The folder need not be in a repository.
pub fn files(_folder: &Path, _most: usize) -> Result<Vec<String>> {
    bail!("UNBUILT")
}

/// The `git` program, as the user who asked would run it. Results named `notes` are sentences for that user.
pub struct Git(pub Environment);

impl Git {
    /// Checks a branch out at `path`, which must not exist: a local one, a remote's, or else a new one from `base`.
    /// Also copies what `.worktreeinclude` names. Gives notes.
    pub fn add_worktree(
        &self,
        _repository: &Path,
        _path: &Path,
        _branch: &str,
        _base: Option<&str>,
    ) -> Result<Vec<String>> {
        bail!("UNBUILT")
    }

    /// Takes back `add_worktree`, for a session that could not be made in its other repositories.
    pub fn undo_worktree(&self, _repository: &Path, _path: &Path, _delete_branch: bool) -> Result<()> {
        bail!("UNBUILT")
    }

    /// Moves a linked worktree with all of its state to `shelf`. Can be called again after it was cut short.
    pub fn put_away(&self, _repository: &Path, _worktree: &Path, _shelf: &Path) -> Result<Kept> {
        bail!("UNBUILT")
    }

    /// Brings it back, to its old path if that is free, and removes the shelf. Gives its place, and notes.
    pub fn bring_back(&self, _shelf: &Path) -> Result<(Location, Vec<String>)> {
        bail!("UNBUILT")
    }

    /// Deletes a shelf, and what holds its commits. Branches stay.
    pub fn purge(&self, _shelf: &Path) -> Result<()> {
        bail!("UNBUILT")
    }
}
