//! Makes a new repository.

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
}
