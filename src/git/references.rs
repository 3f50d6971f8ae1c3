//! Reads branches. gix cannot read the reftable format, so git is asked in repositories that use it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gix::Repository;

use super::Git;
use super::ignore::bytes;
use super::repository::Registration;
use crate::model::pane::Environment;

pub const LOCAL: &str = "refs/heads/";
pub const REMOTE: &str = "refs/remotes/";

/// Where a rebase or a bisection notes the branch to go back to, and what it writes before the name.
const RETURNS: [(&str, &str); 3] =
    [("rebase-merge/head-name", LOCAL), ("rebase-apply/head-name", LOCAL), ("BISECT_START", "")];

/// A file that names the branch on which an operation will end.
pub struct Return {
    pub file: PathBuf,
    pub prefix: &'static str,
    pub branch: String,
}

fn reftable_reader(repository: &Repository) -> Option<Git> {
    let format = repository.config_snapshot().string("extensions.refStorage")?;
    (format == "reftable").then(|| Git(Environment::of_this_process()))
}

/// `None` with a detached head. The branch may have no commit yet.
pub fn head(checkout: &Repository) -> Result<Option<String>> {
    let name = match reftable_reader(checkout) {
        Some(git) => git.on(checkout.git_dir(), &["symbolic-ref", "--quiet", "HEAD"]).ask()?,
        None => checkout.head_name().context("cannot read HEAD")?.map(|name| name.as_bstr().to_string()),
    };
    Ok(name.as_deref().and_then(local_name))
}

/// As `head`, but also the branch that is being rebased or bisected.
pub fn branch_in_use(checkout: &Repository) -> Result<Option<String>> {
    Ok(head(checkout)?.or(first_return(checkout.git_dir())?))
}

/// `branch_in_use` for each, without the cost of opening it: a new session waits for this.
pub fn branches_in_use(main: &Repository, worktrees: &[Registration]) -> Result<Vec<Option<String>>> {
    let list = |git: Git| git.on(main.git_dir(), &["worktree", "list", "--porcelain", "-z"]).run();
    let listing = reftable_reader(main).map(list).transpose()?;
    let branch = |linked: &Registration| {
        let name = match &listing {
            Some(listing) => listed_head(listing, &linked.top),
            None => {
                let head = Path::new("worktrees").join(linked.git_folder.file_name().unwrap_or_default()).join("HEAD");
                main.find_reference(bytes(&head))?.target().try_name().map(|name| name.as_bstr().to_string())
            }
        };
        anyhow::Ok(name.as_deref().and_then(local_name).or(first_return(&linked.git_folder)?))
    };
    // One damaged worktree must not hide the others.
    let or_none = |found: Result<_>| found.inspect_err(|error| tracing::warn!("{error:#}")).unwrap_or_default();
    Ok(worktrees.iter().map(branch).map(or_none).collect())
}

fn listed_head(listing: &str, top: &Path) -> Option<String> {
    let start = format!("worktree {}\0", top.display());
    let mut fields = listing.split("\0\0").find_map(|entry| entry.strip_prefix(&start))?.split('\0');
    fields.find_map(|field| field.strip_prefix("branch ")).map(String::from)
}

fn local_name(full: &str) -> Option<String> {
    full.strip_prefix(LOCAL).map(String::from)
}

fn first_return(git_folder: &Path) -> Result<Option<String>> {
    Ok(returns(git_folder)?.into_iter().next().map(|each| each.branch))
}

pub fn returns(git_folder: &Path) -> Result<Vec<Return>> {
    let mut returns = Vec::new();
    for (name, prefix) in RETURNS {
        let file = git_folder.join(name);
        let text = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            read => read.with_context(|| format!("cannot read {}", file.display()))?,
        };
        // A bisection that began on a detached head notes the commit.
        let is_name = |name: &&str| gix::ObjectId::from_hex(name.as_bytes()).is_err();
        if let Some(branch) = String::from_utf8_lossy(&text).trim_end().strip_prefix(prefix).filter(is_name) {
            returns.push(Return { file, prefix, branch: branch.into() });
        }
    }
    Ok(returns)
}

/// Sorted, and without the prefix, which ends in a slash.
pub fn names(repository: &Repository, prefix: &str) -> Result<Vec<String>> {
    let names: Vec<String> = match reftable_reader(repository) {
        Some(git) => {
            let listed = git.on(repository.git_dir(), &["for-each-ref", "--format=%(refname)", prefix]).run()?;
            listed.lines().map(String::from).collect()
        }
        None => {
            let references = repository.references()?;
            let all = references.prefixed(prefix)?;
            let readable = all.filter_map(|each| each.inspect_err(|error| tracing::warn!("{error}")).ok());
            readable.map(|reference| reference.name().as_bstr().to_string()).collect()
        }
    };
    Ok(names.iter().filter_map(|name| Some(name.strip_prefix(prefix)?.to_owned())).collect())
}

/// The object that a full name points to.
pub fn target(repository: &Repository, name: &str) -> Result<Option<String>> {
    if let Some(git) = reftable_reader(repository) {
        let format = "--format=%(refname) %(objectname)";
        let listed = git.on(repository.git_dir(), &["for-each-ref", "--count=1", format, name]).run()?;
        return Ok(listed.split_once(' ').filter(|(found, _)| *found == name).map(|(_, id)| id.into()));
    }
    let found = repository.try_find_reference(name).with_context(|| format!("cannot read {name}"))?;
    let Some(mut reference) = found.filter(|reference| reference.name().as_bstr() == name) else { return Ok(None) };
    Ok(Some(reference.peel_to_id()?.to_string()))
}

pub fn tip(repository: &Repository, branch: &str) -> Result<Option<String>> {
    target(repository, &format!("{LOCAL}{branch}"))
}

pub fn is_branch_name(name: &str) -> bool {
    let valid = gix::validate::reference::branch_name(format!("{LOCAL}{name}").as_str().into()).is_ok();
    valid && !name.starts_with('-') && name != "@"
}
