//! Takes a linked worktree out of its repository, with all that it holds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::ignore::NestedRules;
use super::repository::{self, Registration};
use super::shelf::{Record, Shelf};
use super::tree::{self, Next};
use super::{Git, Kept, caches, may_crash_here, references};

impl Git {
    /// Moves a linked worktree with all of its state to `shelf`. Can be called again after it was cut short.
    pub fn put_away(&self, repository: &Path, worktree: &Path, shelf: &Path) -> Result<Kept> {
        let (top, folder) = (tree::resolved(worktree), tree::resolved(shelf));
        let begun = match Shelf::open(&folder)? {
            Some(shelf) => self.take_up(shelf, &top)?,
            None => None,
        };
        let shelf = match begun {
            Some(shelf) => shelf,
            None => match registration(repository, &top, &folder)? {
                Some(linked) => self.unregister(&linked, &folder)?,
                None => return Ok(Kept::default()),
            },
        };

        let files = shelf.files();
        if let Some(place) = shelf.record.place.as_deref().filter(|place| tree::exists(place) && !tree::exists(&files))
            && let Err(error) = shelf.transfer(place, &files).run(&shelf.caches())
        {
            return Err(match self.bring_back(&folder) {
                Ok(_) => error,
                Err(second) => error.context(format!("the worktree is half put away ({second:#})")),
            });
        }
        shelf.drop_caches();
        // These are shown and stored as text.
        let dropped = shelf.record.caches.iter().map(|cache| cache.to_string_lossy().into_owned().into()).collect();
        Ok(Kept { bytes: tree::size(&files)? + tree::size(&shelf.git_folder())?, dropped })
    }

    /// `None` where nothing had moved yet. Work may have gone on since, so its record is worthless.
    fn take_up(&self, shelf: Shelf, top: &Path) -> Result<Option<Shelf>> {
        let Record { top: recorded, place, purging, .. } = &shelf.record;
        let is_same = **recorded == *top || place.as_deref() == Some(top);
        ensure!(is_same && !purging, "{} already holds {}", shelf.folder.display(), recorded.display());
        if !tree::exists(&shelf.git_folder()) && !tree::exists(&shelf.files()) {
            return self.discard(shelf).map(|()| None);
        }
        Ok(Some(shelf))
    }

    /// The git folder goes before the files: git would prune a worktree that had none.
    fn unregister(&self, linked: &Registration, folder: &Path) -> Result<Shelf> {
        let checkout = repository::open(&linked.git_folder)?;
        let branch = references::branch_in_use(&checkout)?;
        let mut record = Record {
            id: uuid::Uuid::new_v4().simple().to_string(),
            common: tree::canonical(checkout.common_dir())?.as_path().into(),
            top: linked.top.as_path().into(),
            git_folder: linked.git_folder.as_path().into(),
            place: tree::exists(&linked.top).then(|| linked.top.as_path().into()),
            tip: branch.map_or(Ok(None), |branch| references::tip(&checkout, &branch))?,
            submodules: Vec::new(),
            caches: Vec::new(),
            relink: linked.is_missing(),
            purging: false,
        };
        inspect(linked, &mut record)?;
        let objects = self.objects_in_use(&linked.git_folder)?;

        let shelf = Shelf { folder: folder.to_owned(), record };
        ensure!(!tree::exists(&shelf.files()), "{} is not empty", folder.display());
        shelf.save()?;
        let moved = self.pin(&shelf.record.common, &shelf.pins(), &objects).and_then(|()| {
            may_crash_here();
            tree::rename(&linked.git_folder, &shelf.git_folder())
                .with_context(|| format!("cannot move {}", linked.git_folder.display()))
        });
        if let Err(error) = moved {
            self.discard(shelf).unwrap_or_else(|error| tracing::warn!("{error:#}"));
            return Err(error);
        }
        may_crash_here();
        Ok(shelf)
    }
}

/// Fails where `put_away` would refuse, and changes nothing.
pub fn check_removal(repository: &Path, worktree: &Path, shelf: &Path) -> Result<()> {
    let folder = tree::resolved(shelf);
    if Shelf::open(&folder)?.is_none() {
        registration(repository, &tree::resolved(worktree), &folder)?;
    }
    Ok(())
}

/// Refuses what must not be taken. `None` where nothing is left of the worktree.
fn registration(repository: &Path, top: &Path, shelf: &Path) -> Result<Option<Registration>> {
    let name = top.display();
    if !tree::exists(top) && !tree::exists(repository) {
        return Ok(None);
    }
    let main = repository::main(&repository::open(repository)?)?;
    ensure!(repository::top(&main)? != top && !top.join(".git").is_dir(), "{name} is a main checkout");
    let (own, others): (Vec<_>, Vec<_>) = repository::registrations(&main)?.into_iter().partition(|one| one.top == top);
    let Some(linked) = own.into_iter().next() else {
        ensure!(!tree::exists(top), "{name} is not a linked worktree of {}", repository.display());
        return Ok(None);
    };
    ensure!(!linked.locked, "the worktree {name} is locked (see git worktree unlock)");
    let is_its_own = linked.is_missing() || repository::link_in(top).as_ref() == Some(&linked.git_folder);
    ensure!(is_its_own, "{name} now belongs to another repository");
    if let Some(inner) = others.iter().find(|other| other.top.starts_with(top) && !other.is_missing()) {
        bail!("{name} holds another worktree, {}", inner.top.display());
    }
    ensure!(!linked.git_folder.starts_with(top), "{name} holds its own repository");
    ensure!(!shelf.starts_with(top), "{name} holds the folder that it would be kept in");
    Ok(Some(linked))
}

/// Notes the submodules and the caches.
fn inspect(Registration { top, git_folder, .. }: &Registration, record: &mut Record) -> Result<()> {
    let mut rules = NestedRules::default();
    rules.enter(top);
    let look = |path: &Path, kind: std::fs::FileType| {
        if !kind.is_dir() || tree::is_git_entry(path) {
            return Ok(Next::Pass);
        }
        let inside = path.strip_prefix(top)?;
        if let Some(target) = repository::link_in(path) {
            if !tree::exists(&target.join("commondir")) {
                record.submodules.extend(target.strip_prefix(git_folder).map(|module| (inside.into(), module.into())));
            } else if !target.starts_with(top) && !target.starts_with(git_folder) {
                // Its own repository would prune it while it is away.
                bail!("{} holds another worktree, {}", top.display(), path.display());
            }
        }
        if let Some(outer) = worktree_outside(path, top) {
            bail!("{} holds the repository of another worktree, {}", top.display(), outer.display());
        }
        if caches::can_be_dropped(path, &mut rules)? {
            record.caches.push(inside.into());
            return Ok(Next::Pass);
        }
        rules.enter(path);
        Ok(Next::Enter)
    };
    tree::walk(top, look).map(drop)
}

/// One that a submodule or nested repository has, and that would be cut off from it.
fn worktree_outside(folder: &Path, top: &Path) -> Option<PathBuf> {
    let nested = tree::exists(&folder.join(".git")).then(|| repository::open(folder).ok())??;
    let mut linked = repository::registrations(&nested).ok()?.into_iter();
    linked.find(|linked| !linked.top.starts_with(top) && !linked.is_missing()).map(|linked| linked.top)
}
