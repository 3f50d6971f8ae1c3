//! Makes a linked worktree, and takes one back that was just made.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gix::Repository;

use super::references::{self, LOCAL, REMOTE};
use super::repository::{self, Registration};
use super::{Git, include, pins, tree};

/// Where the worktree's branch comes from.
enum Start {
    Existing,
    /// The full name of the remote's branch that it follows.
    Remote(String),
    Commit(String),
    /// The repository has no commit yet.
    Nothing,
}

/// The local branch that `add_worktree` would check out, which for `origin/topic` is `topic`.
pub fn local_name(repository: &Path, branch: &str) -> Result<String> {
    let main = repository::open(repository)?;
    let is_remote = references::is_branch_name(branch) && references::tip(&main, branch)?.is_none();
    Ok(is_remote.then(|| remote_branch(&main, branch)).transpose()?.flatten().map_or(branch.into(), |(local, _)| local))
}

impl Git {
    /// Checks a branch out at `path`, which must not exist: a local one, a remote's, or else a new one from `base`.
    /// Also copies what `.worktreeinclude` names. Gives notes.
    pub fn add_worktree(
        &self,
        repository: &Path,
        path: &Path,
        branch: &str,
        base: Option<&str>,
    ) -> Result<Vec<String>> {
        ensure!(references::is_branch_name(branch), "{branch:?} cannot be the name of a branch");
        ensure!(!tree::exists(path), "{} exists already", path.display());
        let path = tree::resolved(&std::path::absolute(path)?);
        let main = repository::open(repository)?;
        let top = repository::top(&main)?;
        let (branch, start) = self.choose_start(&main, branch, base)?;

        let mut notes = Vec::new();
        match (&start, base) {
            (Start::Nothing, _) => notes.push("The repository has no commit yet, so the worktree starts empty.".into()),
            (Start::Existing | Start::Remote(_), Some(base)) => {
                notes.push(format!("The branch {branch} exists already, so it does not start from {base}."));
            }
            _ => {}
        }
        let mut missing = repository::registrations(&main)?;
        missing.retain(Registration::is_missing);
        for (stale, its_branch) in missing.iter().zip(references::branches_in_use(&main, &missing)?) {
            if stale.top == path || its_branch.as_ref() == Some(&branch) {
                notes.push(self.clear_stale(&main, stale)?);
            }
        }

        // The search takes less time than the checkout, so beside it, it costs none.
        let (added, included) = std::thread::scope(|scope| {
            let search = scope.spawn(|| include::find(&top, &path));
            (self.check_out(&top, &path, &branch, &start), search.join().unwrap_or(Err(anyhow!("the search failed"))))
        });
        if let Err(error) = added {
            // Git removes a worktree that it could not fill, but not the branch that it made for it.
            if !tree::exists(&path.join(".git")) {
                if !matches!(start, Start::Existing) {
                    self.delete_if_redundant(&main, &branch).unwrap_or_else(|error| tracing::warn!("{error:#}"));
                }
                return Err(error);
            }
            notes.push(format!("The worktree is there, but its post-checkout hook did not succeed: {error:#}"));
        }
        match included.and_then(|files| include::copy(&top, &path, &files)) {
            Ok(more) => notes.extend(more),
            Err(error) => notes.push(format!("What .worktreeinclude names was not copied: {error:#}.")),
        }
        Ok(notes)
    }

    /// Takes back `add_worktree`, for a session that could not be made in its other repositories.
    pub fn undo_worktree(&self, repository: &Path, path: &Path, delete_branch: bool) -> Result<()> {
        let branch = references::head(&repository::open(path)?)?;
        self.inside(repository, &["worktree", "remove", "--force", "--"]).and(&[tree::canonical(path)?]).run()?;
        match branch {
            Some(branch) if delete_branch => self.delete_if_redundant(&repository::open(repository)?, &branch),
            _ => Ok(()),
        }
    }

    /// Also gives the local name, which for `origin/topic` is `topic`.
    fn choose_start(&self, main: &Repository, branch: &str, base: Option<&str>) -> Result<(String, Start)> {
        if references::tip(main, branch)?.is_some() {
            return Ok((branch.into(), Start::Existing));
        }
        if let Some((local, followed)) = remote_branch(main, branch)? {
            let start =
                if references::tip(main, &local)?.is_some() { Start::Existing } else { Start::Remote(followed) };
            return Ok((local, start));
        }
        let commit = |name: &str| {
            let verify = ["rev-parse", "--quiet", "--verify", "--end-of-options"];
            // In two steps, since in `:/text` a suffix would be part of the text.
            let Some(object) = self.on(main.git_dir(), &verify).and(&[name]).ask()? else { return Ok(None) };
            self.on(main.git_dir(), &verify).and(&[format!("{object}^{{commit}}")]).ask()
        };
        let start = match base {
            Some(base) => {
                let mut found = commit(base)?;
                if found.is_none() && references::is_branch_name(base) {
                    found = remote_branch(main, base)?.map_or(Ok(None), |(_, followed)| commit(&followed))?;
                }
                Start::Commit(found.with_context(|| format!("there is no branch or commit {base:?} to start from"))?)
            }
            None => match references::head(main)? {
                Some(head) if references::tip(main, &head)?.is_none() => {
                    ensure!(references::names(main, LOCAL)?.is_empty(), "{head} has no commit, so name a base");
                    ensure!(head != branch || main.is_bare(), "the main checkout has the branch {branch}");
                    Start::Nothing
                }
                _ => Start::Commit("HEAD".into()),
            },
        };
        Ok((branch.into(), start))
    }

    fn check_out(&self, top: &Path, path: &Path, branch: &str, start: &Start) -> Result<()> {
        let (options, source): (&[&str], _) = match start {
            Start::Existing => (&[], Some(branch)),
            Start::Remote(followed) => (&["--track", "-b", branch], Some(followed.as_str())),
            // A branch that followed its base could be pushed onto it.
            Start::Commit(commit) => (&["--no-track", "-b", branch], Some(commit.as_str())),
            Start::Nothing => (&["--orphan", "-b", branch], None),
        };
        let call = self.inside(top, &["worktree", "add", "--quiet"]).and(options);
        let added = call.and(&["--"]).and(&[path]).and(source.as_slice()).run().map(drop);
        match start {
            Start::Nothing => added.context("cannot make a worktree with no commit, which takes git 2.42 or later"),
            _ => added,
        }
    }

    /// A branch with commits of its own stays.
    fn delete_if_redundant(&self, main: &Repository, branch: &str) -> Result<()> {
        let Some(tip) = references::tip(main, branch)? else { return Ok(()) };
        let itself = format!("--exclude={LOCAL}{branch}");
        if self.on(main.git_dir(), &["rev-list", "--max-count=1", &tip, "--not", &itself, "--all"]).run()?.is_empty() {
            self.on(main.git_dir(), &["branch", "--quiet", "-D", "--", branch]).run()?;
        }
        Ok(())
    }

    /// Unlike `git worktree prune`, this touches no other worktree, and keeps what only this one had. Gives a note.
    fn clear_stale(&self, main: &Repository, stale: &Registration) -> Result<String> {
        let top = stale.top.display();
        ensure!(!stale.locked, "the worktree {top} is in the way: it is missing, but locked (see git worktree unlock)");
        let objects = self.objects_in_use(&stale.git_folder)?;
        let cleared = format!("The worktree {top} was deleted elsewhere, and git has now forgotten it.");
        if !self.has_work_of_its_own(main, &objects)? && !tree::exists(&stale.git_folder.join("modules")) {
            tree::remove(&stale.git_folder)?;
            return Ok(cleared);
        }
        let id = uuid::Uuid::new_v4().simple().to_string();
        let (prefix, folder) = (format!("refs/muster/lost/{id}/"), main.common_dir().join("muster-lost").join(id));
        self.pin(main.common_dir(), &prefix, &objects)?;
        tree::rename(&stale.git_folder, &folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let (pin, folder) = (pins::MAIN, folder.display());
        Ok(format!("{cleared} Its commits are the parents of {prefix}{pin}; its index and submodules are in {folder}."))
    }
}

/// The local name and the full name of the remote's branch that `origin/topic` or `topic` means.
fn remote_branch(main: &Repository, name: &str) -> Result<Option<(String, String)>> {
    let mut having = Vec::new();
    for remote in main.remote_names().iter().map(ToString::to_string) {
        let local = name.strip_prefix(&format!("{remote}/")).filter(|local| references::is_branch_name(local));
        if let Some(local) = local
            && references::target(main, &format!("{REMOTE}{name}"))?.is_some()
        {
            return Ok(Some((local.into(), format!("{REMOTE}{name}"))));
        }
        let there = format!("{remote}/{name}");
        if references::is_branch_name(&there) && references::target(main, &format!("{REMOTE}{there}"))?.is_some() {
            having.push(there);
        }
    }
    let preferred = main.config_snapshot().string("checkout.defaultRemote").map(|remote| format!("{remote}/{name}"));
    let chosen = match (preferred.filter(|preferred| having.contains(preferred)), having.as_slice()) {
        (Some(preferred), _) => preferred,
        (None, []) => return Ok(None),
        (None, [only]) => only.clone(),
        (None, _) => bail!("several remotes have the branch {name}: choose one of {}", having.join(", ")),
    };
    Ok(Some((name.into(), format!("{REMOTE}{chosen}"))))
}
