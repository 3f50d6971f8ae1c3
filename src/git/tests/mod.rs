//! A repository made with the real `git`, and a way to crash at each step.

mod adding;
mod crashes;
mod including;
mod reading;
mod removing;
mod returning;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::tree::{self, Next};
use super::{Git, Kept, Location};
use crate::model::pane::Environment;

thread_local! {
    static STEPS_TO_CRASH: Cell<Option<usize>> = const { Cell::new(None) };
}

struct Crash;

pub fn count_step() {
    if STEPS_TO_CRASH.replace(STEPS_TO_CRASH.get().and_then(|steps| steps.checked_sub(1))) == Some(0) {
        std::panic::resume_unwind(Box::new(Crash));
    }
}

/// Whether the work got as far as that step, and so crashed.
fn crashes_at<T>(step: usize, work: impl FnOnce() -> T) -> bool {
    STEPS_TO_CRASH.set(Some(step));
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    STEPS_TO_CRASH.set(None);
    match outcome {
        Err(cause) if !cause.is::<Crash>() => std::panic::resume_unwind(cause),
        outcome => outcome.is_err(),
    }
}

const SETTINGS: &str = "[user]\nname = Ada\nemail = ada@example.org\n[init]\ndefaultBranch = main\n\
    [protocol \"file\"]\nallow = always\n[core]\neditor = true\n[maintenance]\nauto = false\n";

/// `main` is the main checkout, and `tree` is where `add` makes a worktree.
struct Place {
    root: PathBuf,
    main: PathBuf,
    tree: PathBuf,
    shelf: PathBuf,
    git: Git,
    _folders: Vec<TempDir>,
}

impl Place {
    fn empty() -> Self {
        let folder = TempDir::with_prefix("muster-git-").unwrap();
        let root = folder.path().canonicalize().unwrap();
        std::fs::write(root.join(".gitconfig"), SETTINGS).unwrap();
        let mut environment = Environment::default();
        environment.set("PATH", std::env::var_os("PATH").unwrap());
        environment.set("HOME", &root);
        environment.set("GIT_CONFIG_NOSYSTEM", "1");
        let [main, tree, shelf] = ["main", "tree", "shelf"].map(|name| root.join(name));
        Self { root, main, tree, shelf, git: Git(environment), _folders: vec![folder] }
    }

    fn new() -> Self {
        Self::with("")
    }

    /// Takes options of `git init`.
    fn with(options: &str) -> Self {
        let place = Self::empty();
        place.sh(&place.root, &format!("git init {options} main; cd main; echo one >file; commit first"));
        place
    }

    /// The usual one, SHA-256, and reftable where git is new enough to have it.
    fn of_each_format() -> impl Iterator<Item = Self> {
        let has_reftable = Self::empty().sh(Path::new("/"), "git init -h || true").contains("--ref-format");
        ["", "--object-format=sha256"]
            .into_iter()
            .chain(has_reftable.then_some("--ref-format=reftable"))
            .map(Self::with)
    }

    fn with_worktree() -> Self {
        let place = Self::new();
        place.add("topic", None).unwrap();
        place
    }

    /// Only Linux is sure to have a second file system.
    fn with_distant_shelf(mut self) -> Self {
        if cfg!(target_os = "linux") {
            let folder = TempDir::with_prefix_in("muster-git-", "/dev/shm").unwrap();
            self.shelf = folder.path().join("shelf");
            self._folders.push(folder);
        }
        self
    }

    /// Stops at the first failure. `commit TEXT` commits everything, and `edit TEXT` does so with a new `file`.
    #[track_caller]
    fn sh(&self, folder: &Path, script: &str) -> String {
        let helpers = r#"commit() { git add -A; git commit -qm "$1"; }; edit() { echo "$1" >file; commit "$1"; }"#;
        let mut shell = Command::new("sh");
        shell.arg("-ec").arg(format!("{helpers}\n{script}")).current_dir(folder);
        let output = shell.env_clear().envs(self.git.0.0.clone()).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    #[track_caller]
    fn in_main(&self, script: &str) -> String {
        self.sh(&self.main, script)
    }

    #[track_caller]
    fn in_tree(&self, script: &str) -> String {
        self.sh(&self.tree, script)
    }

    fn add(&self, branch: &str, base: Option<&str>) -> Result<Vec<String>> {
        self.git.add_worktree(&self.main, &self.tree, branch, base)
    }

    fn put_away(&self) -> Result<Kept> {
        self.git.put_away(&self.main, &self.tree, &self.shelf)
    }

    fn collect_garbage(&self) {
        self.in_main(
            "git worktree prune; git reflog expire --expire=now --expire-unreachable=now --all; git gc -q --prune=now",
        );
    }

    /// Also checks that nothing of the shelf is left, and that git finds the repository sound.
    #[track_caller]
    fn bring_back(&self) -> (Location, String) {
        let (location, notes) = self.git.bring_back(&self.shelf).unwrap();
        self.assert_nothing_is_kept();
        self.sh(&location.top, "git fsck --no-dangling");
        (location, notes.join("\n"))
    }

    #[track_caller]
    fn assert_nothing_is_kept(&self) {
        assert!(!tree::exists(&self.shelf));
        assert_eq!(self.in_main("git for-each-ref refs/muster/kept; ls .git/muster-kept || true"), "");
    }

    /// Puts the worktree away, and brings it back after the script and a harsh collection.
    #[track_caller]
    fn round_trip(&self, meanwhile: &str) -> (Location, String) {
        let before = self.state(&self.tree);
        self.put_away().unwrap();
        assert!(!tree::exists(&self.tree));
        self.in_main(meanwhile);
        self.collect_garbage();
        let (location, notes) = self.bring_back();
        assert_eq!(self.state(&location.top), before);
        (location, notes)
    }

    /// All that a user could see of a worktree, but for the name of its branch.
    #[track_caller]
    fn state(&self, top: &Path) -> (String, BTreeMap<PathBuf, String>) {
        let script = "git status --porcelain=v2 --ignored; git ls-files --stage; git diff --cached; git diff
            git rev-parse -q --verify HEAD || true";
        (self.sh(top, script), contents(top))
    }
}

fn contents(top: &Path) -> BTreeMap<PathBuf, String> {
    let mut all = BTreeMap::new();
    let note = |path: &Path, kind: std::fs::FileType| {
        if tree::is_git_entry(path) {
            return Ok(Next::Pass);
        }
        let metadata = path.symlink_metadata()?;
        let file =
            kind.is_file().then(|| (std::fs::read(path).unwrap(), metadata.nlink(), metadata.modified().unwrap()));
        let description = format!("{:o} {:?} {file:?}", metadata.mode(), path.read_link().ok());
        all.insert(path.strip_prefix(top)?.to_owned(), description);
        Ok(Next::Enter)
    };
    assert!(tree::walk(top, note).unwrap());
    all
}

/// The plain files and links in a folder.
fn file_names(top: &Path) -> Vec<String> {
    let files = contents(top).into_keys().filter(|path| !top.join(path).symlink_metadata().unwrap().is_dir());
    files.map(|path| path.display().to_string()).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let error = format!("{:#}", result.unwrap_err());
    assert!(error.contains(cause), "{error}");
}

/// Leaves one of each kind of uncommitted thing.
const MESS: &str = "
    echo '*.log' >.gitignore; echo gone >deleted; commit more; rm deleted
    echo staged >file; git add file; echo unstaged >>file
    echo only-staged >ghost; git add ghost; rm ghost
    echo later >intended; git add -N intended
    echo new >untracked; chmod 751 untracked; ln untracked twin; echo secret >private.log; chmod 600 private.log
    mkdir -p empty/inner; ln -s /nowhere dangling; ln -s .. up; mkfifo pipe
    echo odd >'-a b
c'";
