//! Makes a scratch repository, and tells what others have put into it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::Git;

impl Git {
    /// With these settings of its own, and one commit of these files.
    pub fn start_repository(
        &self,
        folder: &Path,
        branch: &str,
        settings: &[(&str, &str)],
        files: &[(&str, &str)],
    ) -> Result<()> {
        fs::create_dir(folder).with_context(|| format!("cannot make {folder:?}"))?;
        self.inside(folder, &["init", "--template=", "--initial-branch", branch]).run()?;
        for (key, value) in settings {
            self.inside(folder, &["config", "--local", key, value]).run()?;
        }
        for (name, text) in files {
            fs::write(folder.join(name), text).with_context(|| format!("cannot write {name} in {folder:?}"))?;
        }
        self.inside(folder, &["add", "."]).run()?;
        self.inside(folder, &["commit", "--message", "Start the project"]).run().map(drop)
    }

    /// The latest on any branch or in the stash whose author has another address, leaving out the very first.
    pub fn commit_of_another(&self, repository: &Path, email: &str) -> Result<Option<String>> {
        let log = ["log", "--branches", "--tags", "--glob=refs/stash*", "--min-parents=1", "--format=%h %ae"];
        let log = self.inside(repository, &log).run()?;
        let mut commits = log.lines().filter_map(|line| line.split_once(' '));
        Ok(commits.find(|(_, author)| *author != email).map(|(commit, _)| commit.into()))
    }

    /// A file that is new or changed, and matches none of the patterns. It takes no lock from those who work there.
    pub fn change_outside(&self, folder: &Path, patterns: &[&str]) -> Result<Option<String>> {
        let status = ["--no-optional-locks", "status", "--porcelain=v1", "-z", "--untracked-files=all", "--", "."];
        let excluded: Vec<_> = patterns.iter().map(|pattern| format!(":(exclude){pattern}")).collect();
        let changes = self.inside(folder, &status).and(&excluded).run()?;
        // Each starts with two letters of status, of which the first may be a blank.
        let first = changes.split('\0').next().and_then(|change| change.trim_start().split_once(' '));
        Ok(first.map(|(_, file)| file.trim_start().into()))
    }
}
