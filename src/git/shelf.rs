//! Where a worktree lies while it is put away, and the record from which each step can be taken up again.
//!
//! The shelf has the record and the files. The worktree's git folder stays inside the repository, under another
//! name: there it moves in one step, and `git worktree prune` does not see it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::transfer::Transfer;
use super::{Git, may_crash_here, tree};
use crate::host::files::make_private_directory;

const FILES: &str = "files";
const RECORD: &str = "record.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub id: String,
    /// The repository's git folder.
    pub common: AnyPath,
    /// Where the worktree and its git folder were.
    pub top: AnyPath,
    pub git_folder: AnyPath,
    /// Where its files are if they are not on the shelf. `None` while there are none.
    pub place: Option<AnyPath>,
    /// Where its branch was.
    pub tip: Option<String>,
    /// Each one's folder inside the worktree, and its git folder inside the worktree's.
    pub submodules: Vec<(AnyPath, AnyPath)>,
    pub caches: Vec<AnyPath>,
    /// The links between its folders no longer hold as they were.
    pub relink: bool,
    pub purging: bool,
}

/// A path that JSON can hold even where it is not UTF-8.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum AnyPath {
    Text(String),
    Bytes(OsString),
}

impl From<&Path> for AnyPath {
    fn from(path: &Path) -> Self {
        path.to_str().map_or_else(|| Self::Bytes(path.into()), |text| Self::Text(text.into()))
    }
}

impl Deref for AnyPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        match self {
            Self::Text(text) => Path::new(text),
            Self::Bytes(bytes) => Path::new(bytes),
        }
    }
}

pub(super) struct Shelf {
    pub folder: PathBuf,
    pub record: Record,
}

/// Whether there is anything to bring back. There is not where `put_away` never began, or found the worktree
/// gone and forgotten by git, nor once `bring_back` has ended.
pub fn holds_worktree(shelf: &Path) -> bool {
    tree::exists(&shelf.join(RECORD))
}

impl Shelf {
    /// Afterwards the files are in one place, whatever move was cut short.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(RECORD);
        let record = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.and_then(|text| Ok(serde_json::from_slice(&text)?)),
        };
        let record = record.with_context(|| format!("cannot read {}", path.display()))?;
        let shelf = Self { folder: tree::canonical(folder)?, record };
        if let Some(place) = &shelf.record.place {
            shelf.transfer(place, &shelf.files()).settle()?;
            shelf.transfer(&shelf.files(), place).settle()?;
        }
        Ok(Some(shelf))
    }

    pub fn save(&self) -> Result<()> {
        make_private_directory(&self.folder)?;
        let save = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec_pretty(&self.record)?)?;
            file.as_file().sync_all()?;
            file.persist(self.folder.join(RECORD))?;
            File::open(&self.folder)?.sync_all()
        };
        save().with_context(|| format!("cannot write to {}", self.folder.display()))?;
        may_crash_here();
        Ok(())
    }

    pub fn files(&self) -> PathBuf {
        self.folder.join(FILES)
    }

    /// As deep as `worktrees/NAME`, so that its relative way to the repository still holds, and git can work on it.
    pub fn git_folder(&self) -> PathBuf {
        self.record.common.join("muster-kept").join(&self.record.id)
    }

    pub fn pins(&self) -> String {
        format!("refs/muster/kept/{}/", self.record.id)
    }

    pub fn transfer<'paths>(&'paths self, from: &'paths Path, to: &'paths Path) -> Transfer<'paths> {
        Transfer { from, to, id: &self.record.id }
    }

    pub fn caches(&self) -> Vec<PathBuf> {
        self.record.caches.iter().map(|cache| cache.to_path_buf()).collect()
    }

    /// What another user owns, as after a build in a container, stays and counts as kept.
    pub fn drop_caches(&self) {
        for cache in self.caches() {
            tree::remove(&self.files().join(cache)).unwrap_or_else(|error| tracing::warn!("{error:#}"));
        }
    }
}

impl Git {
    /// Deletes a shelf, and what holds its commits. Branches stay.
    pub fn purge(&self, shelf: &Path) -> Result<()> {
        let Some(mut shelf) = Shelf::open(shelf)? else {
            ensure!(!tree::exists(&shelf.join(FILES)), "{} has lost its {RECORD}, but holds files", shelf.display());
            return tree::remove(shelf);
        };
        shelf.record.purging = true;
        shelf.save()?;
        tree::remove(&shelf.git_folder())?;
        may_crash_here();
        tree::remove(&shelf.files())?;
        self.discard(shelf)
    }

    /// For a shelf that has no more of the worktree.
    pub(super) fn discard(&self, shelf: Shelf) -> Result<()> {
        if tree::exists(&shelf.record.common.join("HEAD")) {
            self.unpin(&shelf.record.common, &shelf.pins())?;
        }
        may_crash_here();
        tree::remove(&shelf.folder)
    }
}
