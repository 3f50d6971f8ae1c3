//! What the daemon and the scripted agents of `muster demo` agree on.

use super::pane::Environment;

pub const USUAL_AGENTS: u32 = 5;
/// The key of git's configuration that only the scratch repository has.
pub const MARK: &str = "muster.demo";
pub const BRANCH: &str = "main";
pub const TESTS: &str = "tests.txt";
/// The ignored folder from which artifacts are published, and to which they are fetched.
pub const PATCHES: &str = "patches";
/// The capabilities that tasks require.
pub const BUILD: &str = "build";
pub const REVIEW: &str = "review";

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
