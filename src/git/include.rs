//! Copies the ignored files that `.worktreeinclude` names into a new worktree.

use std::collections::HashSet;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gix::bstr::{BStr, BString, ByteSlice};
use gix::glob::pattern::{Case, Mode};
use gix::glob::{Pattern, wildmatch};

use super::ignore::{Rules, bytes};
use super::tree::{self, Next};
use super::{caches, repository};

const FILE: &str = ".worktreeinclude";
const MOST_BYTES: u64 = 1 << 20;
/// An ignored folder that no pattern names is searched only up to this size, so that it cannot slow a new session.
const MOST_ENTRIES_UNNAMED: usize = 1000;
const SLASHES_COUNT: wildmatch::Mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;

struct Patterns {
    all: Vec<Pattern>,
    /// The folders that patterns go through: `a` and `a/*` for `a/*/b`.
    ways: Vec<BString>,
    /// Some pattern has no slash, and so matches at any depth.
    match_anywhere: bool,
}

impl Patterns {
    fn parse(text: &[u8]) -> Self {
        let all: Vec<_> = gix::ignore::parse(text, false).map(|(pattern, ..)| pattern).collect();
        let wanted = || all.iter().filter(|pattern| !pattern.is_negative());
        let ways = wanted().flat_map(|Pattern { text, .. }| text.find_iter("/").map(|slash| text[..slash].into()));
        let is_loose = |pattern: &Pattern| pattern.mode & (Mode::NO_SUB_DIR | Mode::ABSOLUTE) == Mode::NO_SUB_DIR;
        Self { ways: ways.collect(), match_anywhere: wanted().any(is_loose), all }
    }

    /// The last pattern that matches decides.
    fn verdict(&self, path: &BStr, is_folder: bool) -> Option<bool> {
        let name = path.rfind_byte(b'/').map(|slash| slash + 1);
        let matches = |pattern: &&Pattern| {
            pattern.matches_repo_relative_path(path, name, Some(is_folder), Case::Sensitive, SLASHES_COUNT)
        };
        self.all.iter().rev().find(matches).map(|pattern| !pattern.is_negative())
    }

    fn ways_through(&self, folder: &BStr) -> impl Iterator<Item = &BString> {
        self.ways.iter().filter(move |way| wildmatch(way.as_bstr(), folder, SLASHES_COUNT))
    }
}

/// The files to copy, relative to the main checkout.
pub fn find(main: &Path, new_worktree: &Path) -> Result<Vec<PathBuf>> {
    let Ok(metadata) = main.join(FILE).symlink_metadata() else { return Ok(Vec::new()) };
    ensure!(metadata.is_file() && metadata.len() <= MOST_BYTES, "{FILE} must be a plain file of at most 1 MiB");
    let patterns = Patterns::parse(&fs::read(main.join(FILE))?);
    let mut rules = Rules::of(repository::open(main)?)?;

    // Folders that match, and ignored ones that were found fit to search.
    let (mut included, mut searched) = (HashSet::<PathBuf>::new(), HashSet::<PathBuf>::new());
    let mut found = Vec::new();
    tree::walk(main, |path, kind| {
        let (relative, parent) = (path.strip_prefix(main)?, path.parent().unwrap_or(main));
        let matches = patterns.verdict(bytes(relative), kind.is_dir()).unwrap_or_else(|| included.contains(parent));
        if tree::is_git_entry(path) || path == new_worktree {
            return Ok(Next::Pass);
        }
        if !kind.is_dir() {
            if matches && (kind.is_file() || kind.is_symlink()) && rules.ignore(path, false)? {
                found.push(relative.to_owned());
            }
            return Ok(Next::Pass);
        }
        let ways: Vec<_> = patterns.ways_through(bytes(relative)).collect();
        if !matches && !patterns.match_anywhere && ways.is_empty() || tree::exists(&path.join(".git")) {
            return Ok(Next::Pass);
        }
        if matches {
            included.insert(path.to_owned());
        } else if rules.ignore(path, true)? {
            // A way such as `a/**` goes into any folder, so it names only those under a named `a`.
            let names = |way: &&BString| match way.strip_suffix(b"**") {
                None => true,
                Some(start) => !start.is_empty() && searched.contains(parent),
            };
            if !ways.iter().any(names) && !is_small(path)? {
                return Ok(Next::Pass);
            }
            searched.insert(path.to_owned());
        }
        Ok(Next::Enter)
    })?;
    Ok(found)
}

fn is_small(folder: &Path) -> Result<bool> {
    if folder.ends_with("node_modules") || caches::is_marked(folder) {
        return Ok(false);
    }
    // Not `tree::walk`, which reads all of a folder before it shows the first entry.
    let (mut folders, mut left) = (vec![folder.to_owned()], MOST_ENTRIES_UNNAMED);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten() {
            let (entry, Some(fewer)) = (entry?, left.checked_sub(1)) else { return Ok(false) };
            left = fewer;
            folders.extend(entry.file_type()?.is_dir().then(|| entry.path()));
        }
    }
    Ok(true)
}

/// Gives notes. What the branch has of its own stays.
pub fn copy(main: &Path, worktree: &Path, files: &[PathBuf]) -> Result<Vec<String>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let mut rules = Rules::of(repository::open(worktree)?)?;
    let (mut failures, mut exposed) = (Vec::new(), Vec::new());
    for file in files {
        match copy_one(main, worktree, file).with_context(|| format!("{file:?}")) {
            Ok(true) if !rules.ignore(&worktree.join(file), false)? => exposed.push(format!("{file:?}")),
            Ok(_) => {}
            Err(error) => failures.push(format!("{error:#}")),
        }
    }
    let note = |what: &str, files: &[String]| match files {
        [] => None,
        [only] => Some(format!("{what}: {only}.")),
        [first, others @ ..] => Some(format!("{what}: {first}, and {} more.", others.len())),
    };
    let not_copied = note(&format!("Named in {FILE}, but not copied"), &failures);
    Ok(not_copied.into_iter().chain(note("Copied, but not ignored on this branch", &exposed)).collect())
}

fn copy_one(main: &Path, worktree: &Path, file: &Path) -> Result<bool> {
    let mut folder = PathBuf::new();
    for name in file.parent().into_iter().flatten() {
        folder.push(name);
        match worktree.join(&folder).symlink_metadata() {
            // Through a link, the copy could land anywhere.
            Ok(metadata) => ensure!(metadata.is_dir(), "{folder:?} is no folder on this branch"),
            Err(_) => {
                DirBuilder::new().mode(main.join(&folder).metadata()?.mode() | 0o700).create(worktree.join(&folder))?
            }
        }
    }
    let (from, to) = (main.join(file), worktree.join(file));
    if tree::exists(&to) {
        return Ok(false);
    }
    if from.is_symlink() {
        symlink(fs::read_link(from)?, to)?;
    } else {
        fs::copy(from, to)?;
    }
    Ok(true)
}
