//! Makes a worktree from its shelf again, in a repository that has moved on meanwhile.

use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gix::Repository;

use super::references::{self, LOCAL};
use super::shelf::Shelf;
use super::{Git, Location, may_crash_here, repository, tree};

impl Git {
    /// Brings it back, to its old path if that is free, and removes the shelf. Gives its place, and notes.
    pub fn bring_back(&self, shelf: &Path) -> Result<(Location, Vec<String>)> {
        let open = || Shelf::open(shelf)?.with_context(|| format!("no worktree is kept in {}", shelf.display()));
        let mut shelf = open()?;
        ensure!(!shelf.record.purging, "what was kept of {} is partly purged", shelf.record.top.display());
        if !tree::exists(&shelf.git_folder()) {
            let (common, files) = (&shelf.record.common, shelf.files());
            ensure!(
                !tree::exists(&files),
                "the repository is no longer at {}; the worktree's files are in {}",
                common.display(),
                files.display()
            );
            // Nothing had moved yet. If git lists a worktree with no files, the long way round gives it some.
            if !shelf.record.place.as_ref().is_some_and(|place| tree::exists(&place.join(".git"))) {
                self.put_away(common, shelf.record.place.as_ref().unwrap_or(&shelf.record.top), &shelf.folder)?;
                shelf = open()?;
            }
        }

        let mut notes = Vec::new();
        if tree::exists(&shelf.git_folder()) {
            // The files go before the git folder: git would prune a worktree that had none.
            let main = repository::open(&shelf.record.common)?;
            let top = self.return_files(&mut shelf, &main, &mut notes)?;
            remove_locks(&shelf.git_folder())?;
            notes.extend(self.return_branch(&shelf, &main)?);
            self.register(&mut shelf, &top)?;
        }
        let top = shelf.record.place.as_ref().unwrap_or(&shelf.record.top);
        if **top != *shelf.record.top {
            notes.push(format!("{} is taken, so the worktree is now {}.", shelf.record.top.display(), top.display()));
        }
        let location = repository::locate(top)?.with_context(|| format!("{} is no worktree", top.display()))?;
        self.discard(shelf)?;
        Ok((location, notes))
    }

    fn return_files(&self, shelf: &mut Shelf, main: &Repository, notes: &mut Vec<String>) -> Result<PathBuf> {
        let files = shelf.files();
        if !tree::exists(&files) {
            if let Some(place) = shelf.record.place.as_ref().filter(|place| tree::exists(place)) {
                return Ok(place.to_path_buf());
            }
            self.check_out_index(shelf)?;
            notes.push("Its folder had been deleted elsewhere. What was committed or staged is back.".into());
        }
        shelf.drop_caches();
        if !shelf.record.caches.is_empty() {
            let caches: Vec<_> = shelf.record.caches.iter().map(|cache| format!("{:?}", &**cache)).collect();
            notes.push(format!("These build caches were not kept: {}.", caches.join(", ")));
        }
        let registered = repository::registrations(main)?;
        let top = first_free(&shelf.record.top, |path| registered.iter().all(|other| other.top != path));
        shelf.record.relink |= top != *shelf.record.top;
        shelf.record.place = Some(top.as_path().into());
        shelf.save()?;
        shelf.transfer(&files, &top).run(&[])?;
        Ok(top)
    }

    fn check_out_index(&self, shelf: &mut Shelf) -> Result<()> {
        let (unfinished, git_folder) = (shelf.folder.join("unfinished"), shelf.git_folder());
        shelf.record.relink = true;
        shelf.save()?;
        tree::remove(&unfinished)?;
        fs::create_dir(&unfinished)?;
        write_link(&unfinished.join(".git"), "gitdir: ", &git_folder)?;
        self.inside(&unfinished, &["checkout-index", "--all"]).run()?;
        may_crash_here();
        Ok(fs::rename(unfinished, shelf.files())?)
    }

    /// Its index and any half-done rebase fit only the commit that its branch was on. No branch is ever moved
    /// there: the worktree gets another instead. Gives a note.
    fn return_branch(&self, shelf: &Shelf, main: &Repository) -> Result<Option<String>> {
        let git_folder = shelf.git_folder();
        let checkout = repository::open(&git_folder)?;
        let Some(branch) = references::branch_in_use(&checkout)? else { return Ok(None) };
        let (tip, now) = (&shelf.record.tip, references::tip(main, &branch)?);
        let worktrees = repository::survey(&shelf.record.common)?.worktrees;
        let user_of = |name: &str| worktrees.iter().find(|worktree| worktree.branch.as_deref() == Some(name));
        let existing = references::names(main, LOCAL)?;
        let is_under = |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
        let is_free = |name: &str| {
            let clashes = |other: &String| other == name || is_under(other, name) || is_under(name, other);
            user_of(name).is_none() && !existing.iter().any(clashes)
        };
        let create = |name: &str| {
            let Some(tip) = tip else { return Ok(()) };
            self.on(&shelf.record.common, &["branch", "--no-track", "--", name, tip]).run().map(drop)
        };

        let cause = match user_of(&branch) {
            Some(other) => format!("is checked out in {}", other.path.display()),
            None if now == *tip => return Ok(None),
            None if now.is_some() => "has moved".into(),
            None if is_free(&branch) => {
                create(&branch)?;
                return Ok(Some(format!("The branch {branch} had been deleted, and is back where it was.")));
            }
            None => "was deleted, and another branch is in the way of its name".into(),
        };
        let is_blocked = existing.iter().any(|other| is_under(&branch, other));
        let stem = if is_blocked { branch.replace('/', "-") } else { branch.clone() } + "-restored";
        let name = numbered(stem.as_ref()).map(|name| name.display().to_string()).find(|name| is_free(name));
        let name = name.context("no name is left for a branch")?;
        create(&name)?;
        may_crash_here();
        for each in references::returns(&git_folder)?.iter().filter(|each| each.branch == branch) {
            write_link(&each.file, each.prefix, name.as_ref())?;
        }
        if references::head(&checkout)?.is_some() {
            self.on(&git_folder, &["symbolic-ref", "HEAD", &format!("{LOCAL}{name}")]).run()?;
        }
        Ok(Some(format!("The branch {branch} {cause}, so the worktree is on the new branch {name}, as it was left.")))
    }

    fn register(&self, shelf: &mut Shelf, top: &Path) -> Result<()> {
        let (kept, git_folder) = (shelf.git_folder(), first_free(&shelf.record.git_folder, |_| true));
        if shelf.record.relink || git_folder != *shelf.record.git_folder {
            shelf.record.relink = true;
            shelf.save()?;
            write_link(&top.join(".git"), "gitdir: ", &git_folder)?;
            write_link(&kept.join("gitdir"), "", &top.join(".git"))?;
            for (folder, module) in &shelf.record.submodules {
                let folder = top.join(&**folder);
                if folder.is_dir() {
                    write_link(&folder.join(".git"), "gitdir: ", &git_folder.join(&**module))?;
                    self.point_at(&kept.join(&**module), &folder)?;
                }
            }
        }
        may_crash_here();
        tree::rename(&kept, &git_folder).with_context(|| format!("cannot make {}", git_folder.display()))?;
        may_crash_here();
        Ok(())
    }

    /// Tells a submodule's repository where its files are. A sparse checkout has that in the second file.
    fn point_at(&self, module: &Path, folder: &Path) -> Result<()> {
        for file in ["config", "config.worktree"].map(|name| module.join(name)) {
            // From the root, since git stops in a repository whose files it cannot find.
            let config = || self.inside(Path::new("/"), &["config", "--file"]).and(&[&file]).and(&["core.worktree"]);
            if file.is_file() && config().ask()?.is_some() {
                config().and(&[folder]).run()?;
            }
        }
        Ok(())
    }
}

/// A git that was ended with its session leaves these, and they would stop every later one.
fn remove_locks(git_folder: &Path) -> Result<()> {
    let mut locks = ["index.lock", "HEAD.lock"].iter().map(|name| git_folder.join(name)).filter(|lock| lock.exists());
    locks.try_for_each(|lock| fs::remove_file(&lock).with_context(|| format!("cannot delete {}", lock.display())))
}

/// `name`, `name-2`, `name-3` and so on.
fn numbered(path: &Path) -> impl Iterator<Item = PathBuf> {
    let with_number = |number: u32| {
        let mut name = path.as_os_str().to_owned();
        name.push(format!("-{number}"));
        name.into()
    };
    std::iter::once(path.to_owned()).chain((2..).map(with_number))
}

fn first_free(path: &Path, is_fit: impl Fn(&Path) -> bool) -> PathBuf {
    numbered(path).find(|path| !tree::exists(path) && is_fit(path)).unwrap_or_else(|| path.to_owned())
}

/// Replaces, in one step, one of git's files that name a path or a branch.
fn write_link(file: &Path, prefix: &str, target: &Path) -> Result<()> {
    let write = || {
        let plain = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        let mut new = tempfile::Builder::new().permissions(plain).tempfile_in(file.parent().unwrap_or(file))?;
        new.write_all(&[prefix.as_bytes(), target.as_os_str().as_bytes(), b"\n"].concat())?;
        new.as_file().sync_all()?;
        anyhow::Ok(new.persist(file).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", file.display()))
}
