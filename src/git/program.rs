//! Runs the `git` program.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, bail};

use super::Git;

/// These tie git to the repository that the caller happened to be in, as inside a hook.
const OF_ANOTHER_REPOSITORY: [&str; 15] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// A checkout can fetch, in a partial clone or through a filter, and nobody is there to type a password.
const NO_PROMPTS: [(&str, &str); 4] =
    [("GIT_TERMINAL_PROMPT", "0"), ("GIT_ASKPASS", ""), ("SSH_ASKPASS_REQUIRE", "never"), ("GCM_INTERACTIVE", "never")];

/// Of a hook's output, only the end goes into an error.
const LINES_OF_COMPLAINT: usize = 10;
/// Git then names the cause first, and goes on to list all of its options.
const WRONG_USAGE: i32 = 129;

pub(super) struct Call<'git> {
    git: &'git Git,
    folder: &'git Path,
    git_folder: Option<&'git Path>,
    arguments: Vec<std::ffi::OsString>,
    input: String,
}

impl Git {
    /// Git finds the repository from the folder, as for a user who stands there.
    pub(super) fn inside<'git>(&'git self, folder: &'git Path, arguments: &[&str]) -> Call<'git> {
        Call { git: self, folder, git_folder: None, arguments: Vec::new(), input: String::new() }.and(arguments)
    }

    /// For commands that need no files, so that they also work where those are gone.
    pub(super) fn on<'git>(&'git self, git_folder: &'git Path, arguments: &[&str]) -> Call<'git> {
        Call { git_folder: Some(git_folder), ..self.inside(git_folder, arguments) }
    }
}

impl Call<'_> {
    pub fn and(mut self, arguments: &[impl AsRef<OsStr>]) -> Self {
        self.arguments.extend(arguments.iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    pub fn input(self, input: String) -> Self {
        Self { input, ..self }
    }

    /// The output, without its last line break.
    pub fn run(self) -> Result<String> {
        match self.finish()? {
            (status, output, _) if status.success() => Ok(output),
            (status, _, complaint) => Err(self.failure(status, &complaint)),
        }
    }

    /// For the commands that say "there is none" with status 1.
    pub fn ask(self) -> Result<Option<String>> {
        match self.finish()? {
            (status, output, _) if status.success() => Ok(Some(output)),
            (status, ..) if status.code() == Some(1) => Ok(None),
            (status, _, complaint) => Err(self.failure(status, &complaint)),
        }
    }

    fn failure(&self, status: ExitStatus, complaint: &str) -> anyhow::Error {
        let lines: Vec<_> = complaint.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let shown = match status.code() {
            Some(WRONG_USAGE) => &lines[..lines.len().min(1)],
            _ => &lines[lines.len().saturating_sub(LINES_OF_COMPLAINT)..],
        };
        let end = shown.join("; ").replace(char::is_control, " ");
        let name = self.arguments.first().map(|name| name.to_string_lossy()).unwrap_or_default();
        anyhow::anyhow!("git {name} failed: {}", if end.is_empty() { status.to_string() } else { end })
    }

    fn finish(&self) -> Result<(ExitStatus, String, String)> {
        let environment = &self.git.0;
        // Looking from the root keeps a relative entry of PATH from finding a program in the repository.
        let Ok(program) = which::which_in("git", environment.get("PATH"), "/") else {
            bail!("worktrees need the git program, which is not on PATH")
        };
        let mut command = Command::new(program);
        let inherited = environment.0.iter().filter(|(name, _)| !OF_ANOTHER_REPOSITORY.iter().any(|each| name == each));
        command.env_clear().envs(inherited.cloned()).envs(NO_PROMPTS);
        command.envs(self.git_folder.map(|folder| ("GIT_DIR", folder))).current_dir(self.folder).args(&self.arguments);

        // Files, since a hook's background job would hold a pipe open long after git has ended.
        let mut run = || -> std::io::Result<_> {
            let (mut input, output, complaint) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
            input.write_all(self.input.as_bytes())?;
            input.rewind()?;
            let status = command.stdin(input).stdout(output.try_clone()?).stderr(complaint.try_clone()?).status()?;
            Ok((status, text(output)?, text(complaint)?))
        };
        run().with_context(|| format!("cannot run git in {}", self.folder.display()))
    }
}

fn text(mut file: File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(&bytes)).into_owned())
}
