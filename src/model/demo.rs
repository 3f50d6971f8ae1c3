//! What the daemon, the window and the scripted agents of `muster demo` agree on.

use super::pane::Environment;
use super::session::Workspace;
use crate::base::paths::DEMO_FOLDER;

pub const USUAL_AGENTS: u32 = 5;
/// The key of git's configuration that only the scratch repository has.
pub const MARK: &str = "muster.demo";
pub const BRANCH: &str = "main";
pub const TESTS: &str = "tests.txt";
/// The ignored folder from which artifacts are published, and to which they are fetched.
pub const PATCHES: &str = "patches";
/// These tell the scripted agents' commits and files from the user's.
pub const SCRIPTED_EMAIL: &str = "scripted@muster.invalid";
pub const SCRIPTED_FILES: [&str; 4] = [TESTS, "convert/*.awk", "docs/*.md", "notes/task-*.md"];
/// The capabilities that tasks require.
pub const BUILD: &str = "build";
pub const REVIEW: &str = "review";

/// Whether the next demo takes its place.
pub fn is_scratch(workspace: &Workspace) -> bool {
    workspace.folders.iter().flat_map(|folder| folder.iter()).any(|name| name == DEMO_FOLDER)
}

/// How many a round has, unless the user names a number.
pub fn conversions_for(agents: usize) -> usize {
    (agents / 2).max(2) * 3
}

/// Keeps the user's hooks, signing, templates and repositories away from git.
pub fn without_git_settings(mut environment: Environment) -> Environment {
    environment.0.retain(|(name, _)| name == "GIT_EXEC_PATH" || !name.as_encoded_bytes().starts_with(b"GIT_"));
    environment.set("GIT_CONFIG_GLOBAL", "/dev/null");
    environment.set("GIT_CONFIG_NOSYSTEM", "1");
    environment
}
