//! Finds a folder's repository, and the worktrees that it has registered.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gix::sec::Permission;

use super::tree::{canonical, exists, resolved};
use super::{Location, references};
use crate::model::session::{Repository, Worktree};

/// A linked worktree, as its repository knows it.
pub(super) struct Registration {
    pub top: PathBuf,
    /// Holds its head, index and whatever git is in the middle of.
    pub git_folder: PathBuf,
    pub locked: bool,
}

impl Registration {
    pub fn is_missing(&self) -> bool {
        !exists(&self.top.join(".git"))
    }
}

/// `None` outside a repository.
pub fn locate(folder: &Path) -> Result<Option<Location>> {
    let Some(checkout) = discover(folder)? else { return Ok(None) };
    let repository = top(&main(&checkout)?)?;
    Ok(Some(Location { top: top(&checkout)?, repository, branch: references::head(&checkout)? }))
}

/// `None` before the first commit.
pub fn head_commit(top: &Path) -> Result<Option<String>> {
    Ok(open(top)?.head()?.id().map(|id| id.to_string()))
}

pub fn survey(repository: &Path) -> Result<Repository> {
    let main = main(&open(repository)?)?;
    let head = references::head(&main)?;
    let mut worktrees = Vec::new();
    if main.workdir().is_some() {
        let branch = references::branch_in_use(&main)?;
        worktrees.push(Worktree { path: top(&main)?, branch, main: true, missing: false });
    }
    let linked = registrations(&main)?;
    for (branch, linked) in references::branches_in_use(&main, &linked)?.into_iter().zip(linked) {
        worktrees.push(Worktree { missing: linked.is_missing(), path: linked.top, branch, main: false });
    }
    let mut branches = references::names(&main, references::LOCAL)?;
    branches.extend(references::names(&main, references::REMOTE)?.into_iter().filter(|name| !name.ends_with("/HEAD")));
    Ok(Repository { head, branches, worktrees })
}

fn options() -> gix::open::Options {
    let mut permissions = gix::open::Permissions::default();
    // The daemon's own GIT_WORK_TREE and the like say nothing about the repository that it is asked about.
    permissions.env.git_prefix = Permission::Deny;
    permissions.env.objects = Permission::Deny;
    gix::open::Options::default().permissions(permissions)
}

/// Takes the top of a checkout, or a git folder.
pub(super) fn open(path: &Path) -> Result<gix::Repository> {
    options().open(canonical(path)?).with_context(|| format!("cannot read the repository at {}", path.display()))
}

pub(super) fn discover(folder: &Path) -> Result<Option<gix::Repository>> {
    match gix::discover::upwards(&canonical(folder)?) {
        Ok(found) => {
            let (git_folder, top) = found.into_repository_and_work_tree_directories();
            // Only a guess where the search started inside a git folder.
            open(&top.filter(|top| exists(&top.join(".git"))).unwrap_or(git_folder)).map(Some)
        }
        Err(error) if error.is_not_found() => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot look for a repository at {}", folder.display())),
    }
}

pub(super) fn main(checkout: &gix::Repository) -> Result<gix::Repository> {
    // Not `main_repo`, which takes a submodule's linked worktree for the submodule itself.
    if checkout.git_dir() == checkout.common_dir() { Ok(checkout.clone()) } else { open(checkout.common_dir()) }
}

pub(super) fn top(checkout: &gix::Repository) -> Result<PathBuf> {
    canonical(checkout.workdir().unwrap_or(checkout.git_dir()))
}

pub(super) fn registrations(repository: &gix::Repository) -> Result<Vec<Registration>> {
    let worktrees = repository.worktrees().context("cannot list the worktrees")?;
    // As for git, a registration that names no folder is no worktree.
    let registration = |worktree: &gix::worktree::Proxy| {
        let (top, git_folder) = (resolved(&worktree.base().ok()?), resolved(worktree.git_dir()));
        Some(Registration { top, git_folder, locked: worktree.is_locked() })
    };
    Ok(worktrees.iter().filter_map(registration).collect())
}

/// Where the `.git` file in a folder leads.
pub(super) fn link_in(folder: &Path) -> Option<PathBuf> {
    gix::discover::path::from_gitdir_file(&folder.join(".git")).ok().map(|target| resolved(&target))
}
