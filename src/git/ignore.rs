//! Tells which files git ignores, and lists the others.

use std::collections::HashMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gix::bstr::BStr;
use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore::Source;

use super::repository;
use super::tree::{self, Next};

/// The rules of one checkout.
pub(super) struct Rules {
    top: PathBuf,
    repository: gix::Repository,
    index: gix::worktree::Index,
    patterns: gix::worktree::Stack,
}

impl Rules {
    pub fn of(repository: gix::Repository) -> Result<Self> {
        let top = repository::top(&repository)?;
        let index =
            repository.index_or_empty().with_context(|| format!("cannot read the index of {}", top.display()))?;
        let patterns = repository.excludes(&index, None, Source::WorktreeThenIdMappingIfNotSkipped)?.detach();
        Ok(Self { top, repository, index, patterns })
    }

    /// What is tracked is not ignored, nor is a folder that holds any of it.
    pub fn ignore(&mut self, path: &Path, is_folder: bool) -> Result<bool> {
        let relative = path.strip_prefix(&self.top)?;
        let mode = if is_folder { Mode::DIR } else { Mode::FILE };
        if !self.patterns.at_path(relative, Some(mode), &self.repository.objects)?.is_excluded() {
            return Ok(false);
        }
        let holds_tracked = is_folder && self.index.prefixed_entries(bytes(&relative.join(""))).is_some();
        Ok(!holds_tracked && self.index.entry_range(bytes(relative)).is_none())
    }
}

pub(super) fn bytes(path: &Path) -> &BStr {
    path.as_os_str().as_bytes().into()
}

/// The rules of each checkout that a walk has come into: a submodule or a nested repository has its own.
#[derive(Default)]
pub(super) struct NestedRules(HashMap<PathBuf, Option<Rules>>);

impl NestedRules {
    /// Where the rules cannot be read, nothing counts as ignored.
    pub fn add(&mut self, top: &Path) {
        let rules = repository::open(top).and_then(Rules::of).inspect_err(|error| tracing::debug!("{error:#}"));
        self.0.insert(top.to_owned(), rules.ok().filter(|rules| rules.top == top));
    }

    pub fn enter(&mut self, folder: &Path) {
        if tree::exists(&folder.join(".git")) {
            self.add(folder);
        }
    }

    pub fn ignore(&mut self, path: &Path, is_folder: bool) -> Result<bool> {
        let top = path.ancestors().skip(1).find(|folder| self.0.contains_key(*folder));
        top.and_then(|top| self.0.get_mut(top)?.as_mut()).map_or(Ok(false), |rules| rules.ignore(path, is_folder))
    }
}

/// Up to `most` paths under a folder that are not ignored, relative to it. The folder need not be in a repository.
pub fn files(folder: &Path, most: usize) -> Result<Vec<String>> {
    let folder = tree::canonical(folder)?;
    let mut rules = NestedRules::default();
    if let Some(checkout) = repository::discover(&folder)? {
        rules.add(&repository::top(&checkout)?);
    }
    let (mut files, mut folders) = (Vec::new(), 0);
    tree::walk(&folder, |path, kind| {
        if files.len() >= most {
            return Ok(Next::Stop);
        }
        if tree::is_git_entry(path) || rules.ignore(path, kind.is_dir())? {
            return Ok(Next::Pass);
        }
        if kind.is_dir() {
            folders += 1;
            rules.enter(path);
        } else {
            // A name that is not text cannot be typed into a prompt.
            files.extend(path.strip_prefix(&folder)?.to_str().map(String::from));
        }
        Ok(if folders <= most { Next::Enter } else { Next::Pass })
    })?;
    Ok(files)
}
