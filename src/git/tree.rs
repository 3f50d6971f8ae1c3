//! Folders as plain trees of files. Nothing here follows a link inside them.

use std::collections::VecDeque;
use std::fs::{self, DirEntry, FileType, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// For what is no folder, the same as `Pass`.
    Enter,
    Pass,
    Stop,
}

/// A dangling link exists too.
pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub fn canonical(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
}

/// Canonical as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    if let Ok(canonical) = path.canonicalize() {
        return canonical;
    }
    let mut whole = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
            whole = whole.canonicalize().unwrap_or(whole);
        }
    }
    whole
}

pub fn entries(folder: &Path) -> Result<Vec<(PathBuf, FileType)>> {
    let entry = |entry: std::io::Result<DirEntry>| entry.and_then(|entry| Ok((entry.path(), entry.file_type()?)));
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(entry).collect::<Result<Vec<_>, _>>());
    let mut listed = listed.with_context(|| format!("cannot read {}", folder.display()))?;
    listed.sort_unstable_by(|one, other| one.0.as_os_str().cmp(other.0.as_os_str()));
    Ok(listed)
}

/// Visits what is under a folder, the shallowest first. Gives whether it saw all that it was asked to: a folder
/// that cannot be read is passed.
pub fn walk(top: &Path, mut visit: impl FnMut(&Path, FileType) -> Result<Next>) -> Result<bool> {
    let (mut folders, mut complete) = (VecDeque::from([top.to_owned()]), true);
    while let Some(folder) = folders.pop_front() {
        let listed = entries(&folder).inspect_err(|error| tracing::debug!("{error:#}"));
        complete &= listed.is_ok();
        for (path, kind) in listed.unwrap_or_default() {
            match visit(&path, kind)? {
                Next::Enter if kind.is_dir() => folders.push_back(path),
                Next::Stop => return Ok(false),
                Next::Enter | Next::Pass => {}
            }
        }
    }
    Ok(complete)
}

/// The space that it takes on disk.
pub fn size(top: &Path) -> Result<u64> {
    let mut bytes = 0;
    walk(top, |path, _| {
        bytes += path.symlink_metadata().map_or(0, |metadata| metadata.blocks() * 512);
        Ok(Next::Enter)
    })?;
    Ok(bytes)
}

/// Deletes a folder if it is there, also where it holds read-only ones, as Go's module cache does.
pub fn remove(top: &Path) -> Result<()> {
    let open_up = |path: &Path| fs::set_permissions(path, Permissions::from_mode(0o700));
    let remove = || match fs::remove_dir_all(top) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied && !top.is_symlink() => {
            open_up(top)?;
            walk(top, |path, kind| Ok(if kind.is_dir() && open_up(path).is_ok() { Next::Enter } else { Next::Pass }))?;
            anyhow::Ok(fs::remove_dir_all(top)?)
        }
        removed => Ok(removed?),
    };
    remove().with_context(|| format!("cannot delete {}", top.display()))
}

/// Makes the folder that it goes into.
pub fn rename(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::rename(from, to)
}

pub fn is_git_entry(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == ".git")
}
