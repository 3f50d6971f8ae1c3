//! A checkout of the scratch repository, as a scripted agent works in it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::model::demo;
use crate::model::pane::Environment;

pub struct Checkout {
    pub folder: PathBuf,
    author: String,
}

/// What a program has printed.
pub struct Ran {
    pub succeeded: bool,
    pub output: String,
}

impl Checkout {
    /// Refuses every repository but the demo's, since anyone can name this agent for a session of their own.
    pub fn open(folder: PathBuf, author: &str) -> Result<Self> {
        let checkout = Self { folder, author: author.into() };
        let is_scratch = checkout.run("git", &["config", "--local", demo::MARK])?.succeeded;
        ensure!(is_scratch, "the scripted agent works only in the scratch repository of `muster demo`");
        Ok(checkout)
    }

    /// The checkout that has `main`.
    pub fn main(&self) -> Result<Self> {
        let shared = self.folder.join(self.git(&["rev-parse", "--git-common-dir"])?);
        let folder = shared.parent().context("the repository has no checkout")?.into();
        Ok(Self { folder, author: self.author.clone() })
    }

    pub fn run(&self, program: &str, arguments: &[&str]) -> Result<Ran> {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.folder).stdin(Stdio::null()).env_clear();
        command.envs(demo::without_git_settings(Environment::of_this_process()).0);
        command.envs([("GIT_AUTHOR_NAME", &*self.author), ("GIT_AUTHOR_EMAIL", demo::SCRIPTED_EMAIL), ("LC_ALL", "C")]);
        let ended = command.output().with_context(|| format!("cannot run {program}"))?;
        let output = String::from_utf8_lossy(&[ended.stderr, ended.stdout].concat()).trim().to_owned();
        Ok(Ran { succeeded: ended.status.success(), output })
    }

    pub fn git(&self, arguments: &[&str]) -> Result<String> {
        let Ran { succeeded, output } = self.run("git", arguments)?;
        ensure!(succeeded, "git {} failed: {output}", arguments.join(" "));
        Ok(output)
    }

    pub fn has(&self, file: &str) -> bool {
        self.folder.join(file).exists()
    }

    pub fn read(&self, file: &str) -> Result<String> {
        fs::read_to_string(self.folder.join(file)).with_context(|| format!("cannot read {file}"))
    }

    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.folder.join(file);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("cannot write {file}"))
    }

    /// Leaves out whatever else has changed, which may be the user's. Gives the commit, or `None` if nothing is new.
    pub fn commit(&self, path: &str, subject: &str) -> Result<Option<String>> {
        self.git(&["add", "--", path])?;
        if self.run("git", &["diff", "--cached", "--quiet", "--", path])?.succeeded {
            return Ok(None);
        }
        self.git(&["commit", "--quiet", "--message", subject, "--", path])?;
        self.git(&["rev-parse", "--short", "HEAD"]).map(Some)
    }

    /// One that fails is undone.
    pub fn merge(&self, branch: &str) -> Result<()> {
        let merged = self.git(&["merge", "--quiet", "--no-edit", "--", branch]);
        if merged.is_err() {
            self.run("git", &["merge", "--abort"])?;
        }
        merged.map(drop)
    }
}
