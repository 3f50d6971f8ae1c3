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
    pub checkouts: Vec<Checkout>,
    /// The tops of the worktrees that are new.
    pub made: Vec<PathBuf>,
    pub notes: Vec<String>,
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
    pub fn provide(&self, folders: &[PathBuf], site: &Site, topic: Option<&str>) -> Result<Provided> {
        let is_own = |path: &Path| path.canonicalize().is_ok_and(|path| path == folders[0]);
        let site = if matches!(site, Site::Worktree(path) if is_own(path)) { &Site::Folder } else { site };
        let located = folders.iter().map(|folder| checkout_at(folder).and_then(|_| git::locate(folder)));
        let located = located.collect::<Result<Vec<_>>>()?;
        let mut repositories = BTreeMap::new();
        for found in located.iter().flatten().filter(|_| *site != Site::Folder) {
            repositories.insert(found.repository.clone(), git::survey(&found.repository)?);
        }
        let (mut provided, mut tops) = (Provided::default(), BTreeMap::new());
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
        if let Some(branch) = branch {
            tops.extend(self.check_out(&repositories, &branch, base, &mut provided)?);
        }
        for (folder, found) in folders.iter().zip(located) {
            provided.checkouts.push(
                match found.as_ref().and_then(|found| Some((tops.get(&found.repository)?, found))) {
                    Some((top, found)) => checkout_in(top, folder.strip_prefix(&found.top)?)?,
                    None => checkout_at(folder)?,
                },
            );
        }
        Ok(provided)
    }

    /// In all of the repositories, or in none. Gives each one's worktree.
    fn check_out(
        &self,
        repositories: &BTreeMap<PathBuf, Repository>,
        branch: &str,
        base: Option<&str>,
        provided: &mut Provided,
    ) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut tops: Vec<(PathBuf, PathBuf)> = Vec::new();
        for (repository, survey) in repositories {
            let local = git::local_name(repository, branch)?;
            let has_branch = survey.worktrees.iter().find(|tree| !tree.missing && tree.branch.as_ref() == Some(&local));
            let top = match has_branch
                .map(|tree| Ok(tree.path.clone()))
                .unwrap_or_else(|| self.make(repository, survey, branch, base, provided))
            {
                Ok(top) => top,
                Err(error) => {
                    for (repository, top) in tops.iter().filter(|(_, top)| provided.made.contains(top)) {
                        let is_new = !repositories[repository].branches.iter().any(|old| old == branch);
                        self.git
                            .undo_worktree(repository, top, is_new)
                            .with_context(|| format!("{error:#}; and then"))?;
                    }
                    return Err(error);
                }
            };
            tops.push((repository.clone(), top));
        }
        Ok(tops)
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
        provided.made.push(top.clone());
        Ok(top)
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
