//! Finds or makes the folders that a session works in, and its ports. Every call blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::naming;
use crate::git::{self, Git, Location};
use crate::host::files;
use crate::model::session::{Checkout, LinkedWorktree, PORTS, Repository, Site};

/// Above the ports that dev servers choose, and below those that Linux hands to outgoing connections.
const PORT_RANGE: std::ops::Range<u16> = 20_000..32_760;

#[derive(Default)]
pub struct Provided {
    pub made: Vec<Made>,
    pub notes: Vec<String>,
}

/// A worktree that is new.
pub struct Made {
    pub top: PathBuf,
    repository: PathBuf,
    with_branch: bool,
}

/// Takes back what was made before the error.
pub fn undo(git: &Git, made: &[Made], error: anyhow::Error) -> anyhow::Error {
    let undone = made.iter().rev().map(|made| git.undo_worktree(&made.repository, &made.top, made.with_branch));
    match undone.fold(Ok(()), Result::and) {
        Ok(()) => error,
        Err(second) => second.context(format!("{error:#}; and then")),
    }
}

pub struct Provider {
    pub git: Git,
    /// Where new worktrees go.
    pub home: PathBuf,
    /// The tops of all sessions' worktrees. A removed session's place stays free for it.
    pub reserved: BTreeSet<PathBuf>,
}

pub fn checkout_at(path: &Path) -> Result<Checkout> {
    ensure!(path.is_dir(), "{path:?} is gone");
    let found = git::locate(path)?;
    let linked = found.clone().filter(|found| found.top != found.repository);
    Ok(Checkout {
        path: path.components().collect(),
        branch: found.and_then(|found| found.branch),
        worktree: linked.map(|Location { top, repository, .. }| LinkedWorktree { top, repository }),
        missing: false,
        setup: None,
    })
}

/// The checkout at `inner` in a worktree, or at its top where the branch has no such folder.
pub fn checkout_in(top: &Path, inner: &Path) -> Result<Checkout> {
    checkout_at(&Some(top.join(inner)).filter(|path| path.is_dir()).unwrap_or_else(|| top.into()))
}

impl Provider {
    pub fn provide(
        &self,
        folders: &[PathBuf],
        site: &Site,
        topic: Option<&str>,
        provided: &mut Provided,
    ) -> Result<Vec<Checkout>> {
        let is_own = |path: &Path| path.canonicalize().is_ok_and(|path| path == folders[0]);
        let site = if matches!(site, Site::Worktree(path) if is_own(path)) { &Site::Folder } else { site };
        let located = folders.iter().map(|folder| checkout_at(folder).and_then(|_| git::locate(folder)));
        let located = located.collect::<Result<Vec<_>>>()?;
        let mut repositories = BTreeMap::new();
        for found in located.iter().flatten().filter(|_| *site != Site::Folder) {
            repositories.insert(found.repository.clone(), git::survey(&found.repository)?);
        }
        let mut tops = BTreeMap::new();
        let (branch, base) = match site {
            Site::Folder => (None, None),
            Site::Branch { name: Some(name), base } => {
                ensure!(!repositories.is_empty(), "{:?} is not in a git repository, so it has no branches", folders[0]);
                (Some(name.trim().to_owned()), base.as_deref())
            }
            Site::Branch { name: None, base } => {
                let is_taken = |name: &str| repositories.values().any(|repository| clashes(repository, name));
                (Some(naming::unused(&naming::branch(topic), is_taken)), base.as_deref())
            }
            Site::Worktree(path) => {
                let (chosen, own) = (checkout_at(path).and_then(|_| git::locate(path))?, located[0].as_ref());
                let Some(chosen) = chosen.filter(|chosen| own.is_some_and(|own| own.repository == chosen.repository))
                else {
                    bail!("{path:?} is not a worktree of {:?}", folders[0]);
                };
                tops.insert(chosen.repository, chosen.top);
                (chosen.branch, None)
            }
        };
        repositories.retain(|repository, _| !tops.contains_key(repository));
        for (repository, survey) in &repositories {
            let Some(branch) = &branch else { break };
            let local = git::local_name(repository, branch)?;
            let top = match survey.worktrees.iter().find(|tree| !tree.missing && tree.branch.as_ref() == Some(&local)) {
                Some(has_branch) => has_branch.path.clone(),
                None => self.make(repository, survey, branch, base, provided)?,
            };
            tops.insert(repository.clone(), top);
        }
        folders.iter().zip(&located).map(|(folder, found)| twin(folder, found.as_ref(), &tops)).collect()
    }

    /// Gives each owner a new branch and worktree in each repository, from the commit that the shared checkout has.
    pub fn fork(
        &self,
        shared: &[Checkout],
        stem: &str,
        owners: &[String],
        provided: &mut Provided,
    ) -> Result<Vec<Vec<Checkout>>> {
        let Some(first) = owners.first() else { return Ok(Vec::new()) };
        let located =
            shared.iter().map(|checkout| checkout_at(&checkout.path).and_then(|_| git::locate(&checkout.path)));
        let (located, mut origins) = (located.collect::<Result<Vec<_>>>()?, BTreeMap::new());
        for (checkout, found) in shared.iter().zip(&located) {
            match found {
                Some(Location { top, repository, .. }) => {
                    origins.insert(repository, (git::survey(repository)?, git::head_commit(top)?));
                }
                None => {
                    provided.notes.push(format!("{:?} is in no repository, so all members share it.", checkout.path))
                }
            }
        }
        ensure!(
            !origins.is_empty(),
            "{first} is to have its own worktree, but {:?} is not in a git repository",
            shared[0].path
        );
        let mut branches = BTreeSet::new();
        let fork = |owner: &String| {
            let is_taken =
                |name: &str| branches.contains(name) || origins.values().any(|(survey, _)| clashes(survey, name));
            let (branch, mut tops) =
                (naming::unused(&format!("{stem}-{}", owner.to_lowercase()), is_taken), BTreeMap::new());
            for (repository, (survey, commit)) in &origins {
                let top = self.make(repository, survey, &branch, commit.as_deref(), provided);
                tops.insert(
                    repository.to_path_buf(),
                    top.with_context(|| format!("cannot make the worktree of {owner}"))?,
                );
            }
            branches.insert(branch);
            shared.iter().zip(&located).map(|(checkout, found)| twin(&checkout.path, found.as_ref(), &tops)).collect()
        };
        owners.iter().map(fork).collect()
    }

    fn make(
        &self,
        repository: &Path,
        survey: &Repository,
        branch: &str,
        base: Option<&str>,
        provided: &mut Provided,
    ) -> Result<PathBuf> {
        let slug = |text: &str| naming::slug(text, usize::MAX).unwrap_or_else(|| "worktree".into());
        let parent = self.home.join(slug(&repository.file_name().unwrap_or_default().to_string_lossy()));
        files::make_private_directory(&parent)?;
        let parent = parent.canonicalize()?;
        ensure!(parent.to_str().is_some(), "the name of {parent:?} is not UTF-8");
        let is_taken = |name: &str| {
            let path = parent.join(name);
            path.symlink_metadata().is_ok()
                || self.reserved.contains(&path)
                || survey.worktrees.iter().any(|tree| tree.path == path)
        };
        let top = parent.join(naming::unused(&slug(branch), is_taken));
        provided.notes.extend(self.git.add_worktree(repository, &top, branch, base)?);
        let with_branch = !survey.branches.iter().any(|old| old == branch);
        provided.made.push(Made { top: top.clone(), repository: repository.into(), with_branch });
        Ok(top)
    }
}

/// The folder's like in its repository's worktree among `tops`, or else the folder itself.
fn twin(folder: &Path, found: Option<&Location>, tops: &BTreeMap<PathBuf, PathBuf>) -> Result<Checkout> {
    match found.and_then(|found| Some((tops.get(&found.repository)?, found))) {
        Some((top, found)) => checkout_in(top, folder.strip_prefix(&found.top)?),
        None => checkout_at(folder),
    }
}

/// Whether a new branch of this name would be, or be in the way of, one that exists here or on a remote.
fn clashes(repository: &Repository, name: &str) -> bool {
    let parts = repository.branches.iter().flat_map(|branch| branch.split('/').take(2));
    parts.chain(repository.head.as_deref()).any(|part| part.eq_ignore_ascii_case(name))
}

/// The first of a range that no session has and nothing listens on.
pub fn free_ports(taken: &BTreeSet<u16>) -> Option<u16> {
    let is_free =
        |first: &u16| (*first..first + PORTS).all(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok());
    PORT_RANGE.step_by(PORTS.into()).filter(|first| !taken.contains(first)).find(is_free)
}
