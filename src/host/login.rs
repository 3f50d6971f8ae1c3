//! Asks the user's shell which variables it has once it has read its start-up files.
//!
//! The answer comes through a named pipe, since those files may print anything, redirect the output, or start a
//! process that holds it open.

use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::process::{Ending, Target};
use super::{background, pty, socket};
use crate::model::pane::Environment;

/// Names the pipe. Start-up files can test it, to skip what only a person needs.
const PIPE_VARIABLE: &str = "MUSTER_ASKS_SHELL";
/// Every shell reads this line alike. An empty entry ends the answer.
const QUESTION: &str = r#"exec /bin/sh -c 'exec >"$MUSTER_ASKS_SHELL"; /usr/bin/env -0; printf "\000"'"#;
/// These describe the shell that was asked.
const ITS_OWN: &[&str] = &[PIPE_VARIABLE, "_", "GPG_TTY", "OLDPWD", "PS1", "PWD", "SHLVL", "TERM"];
/// No program can be started with more.
const LONGEST_ANSWER: u64 = 8 << 20;
/// How often to look whether the shell has left without an answer.
const LOOK: Duration = Duration::from_millis(25);

pub fn shell(environment: &Environment) -> OsString {
    environment.get("SHELL").map_or_else(pty::login_shell, OsString::from)
}

/// Blocks until the shell answers, `patience` is over or `is_wanted` says no.
pub fn ask(start: &Environment, patience: Duration, is_wanted: impl Fn() -> bool) -> Result<Environment> {
    let (shell, began) = (shell(start), Instant::now());
    let go_on = || {
        ensure!(began.elapsed() < patience, "its start-up files take over {} seconds", patience.as_secs());
        ensure!(is_wanted(), "the answer is no longer wanted");
        Ok(())
    };
    // The C shells take `-l` only alone. Files that replace an interactive shell by another leave a plain one be.
    let is_c_shell = shell.as_bytes().ends_with(b"csh");
    let tries: [&[&str]; 2] = if is_c_shell { [&["-i"], &[]] } else { [&["-l", "-i"], &["-l"]] };
    let answer = tries.iter().find_map(|options| ask_with(&shell, options, start, go_on).transpose());
    let answer = answer.context("its start-up files end it").flatten();
    answer.map(|bytes| parse(&bytes)).with_context(|| format!("{} does not tell its environment", shell.display()))
}

/// `None` if the shell ends with no answer.
fn ask_with(
    shell: &OsStr,
    options: &[&str],
    start: &Environment,
    go_on: impl Fn() -> Result<()>,
) -> Result<Option<Vec<u8>>> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let path = folder.path().join("answer");
    let pipe = make_pipe(&path).context("cannot make a pipe")?;

    let home = start.get("HOME").map(Path::new).filter(|home| home.is_dir());
    let mut command = Command::new(shell);
    command.args(options).args(["-c", QUESTION]).current_dir(home.unwrap_or(Path::new("/")));
    // Many start-up files stop early where they see no terminal's name.
    command.env_clear().envs(start.0.iter().cloned()).env("TERM", "xterm-256color").env(PIPE_VARIABLE, &path);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: The closure makes system calls, and neither allocates nor locks.
    unsafe {
        command.pre_exec(|| {
            rustix::process::setsid()?;
            background::restore_descriptor_limit()
        });
    }
    let mut child = command.spawn().context("it cannot be started")?;
    let answer = listen(&pipe, &mut child, go_on);
    // What a shell that answers has started, such as an agent for SSH keys, is named in its answer and stays.
    if answer.is_err() && child.try_wait()?.is_none() {
        Ending::of(Target::Session(child.id())).finish(Duration::ZERO)?;
    }
    child.kill()?;
    child.wait()?;
    answer
}

/// Open for writing too, so that it never reads as ended.
fn make_pipe(path: &Path) -> io::Result<File> {
    let name = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: The name ends with a zero. rustix has no such call on macOS.
    if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
        return Err(io::Error::last_os_error());
    }
    File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(path)
}

fn listen(pipe: &File, child: &mut Child, go_on: impl Fn() -> Result<()>) -> Result<Option<Vec<u8>>> {
    let (mut answer, mut limited) = (Vec::new(), pipe.take(LONGEST_ANSWER));
    loop {
        let has_left = child.try_wait()?.is_some();
        match limited.read_to_end(&mut answer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            result => drop(result?),
        }
        ensure!(limited.limit() > 0, "it has over {} MiB of variables", LONGEST_ANSWER >> 20);
        let is_whole = answer.ends_with(&[0, 0]);
        if is_whole || has_left {
            return Ok(is_whole.then_some(answer));
        }
        go_on()?;
        match socket::wait_until_readable(pipe, Some(LOOK)) {
            Err(error) if error.kind() == ErrorKind::TimedOut => {}
            result => result?,
        }
    }
}

fn parse(answer: &[u8]) -> Environment {
    let split = |entry: &[u8]| {
        let (name, value) = entry.split_at(entry.iter().position(|byte| *byte == b'=')?);
        Some((OsString::from(OsStr::from_bytes(name)), OsStr::from_bytes(&value[1..]).into()))
    };
    let variables = answer.split(|byte| *byte == 0).filter_map(split);
    Environment(variables.filter(|(name, _)| !name.is_empty() && !ITS_OWN.iter().any(|own| name == own)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::process;

    fn ask_after(
        shell: &str,
        file: &str,
        text: &str,
        is_wanted: impl Fn(&Path) -> bool,
    ) -> (Result<Environment>, String) {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        let mut start = Environment::default();
        start.set("HOME", home.path());
        start.set("PATH", "/usr/bin:/bin");
        start.set("SHELL", shell);
        let answer = ask(&start, Duration::from_secs(60), || is_wanted(home.path()));
        (answer, std::fs::read_to_string(home.path().join("pid")).unwrap_or_default())
    }

    fn found(shell: &str, file: &str, text: &str) -> Option<OsString> {
        let answer = ask_after(shell, file, text, |_| true).0.unwrap();
        assert!(ITS_OWN.iter().all(|name| answer.get(name).is_none()));
        answer.get("FOUND").map(OsString::from)
    }

    #[test]
    fn start_up_files_may_print_read_and_redirect() {
        let noisy = "head -c 300000 /dev/zero; echo FOUND=no; read line; exec >/dev/null\n\
                     case $- in *i*) export FOUND=\"a=b\n$(printf '\\377')\";; esac";
        assert_eq!(found("/bin/sh", ".profile", noisy).unwrap().as_bytes(), b"a=b\n\xff");
        let replaced = "export FOUND=plain; case $- in *i*) exec true;; esac";
        assert_eq!(found("/bin/sh", ".profile", replaced).unwrap(), "plain");
    }

    #[test]
    #[ignore = "needs fish and zsh"]
    fn other_shells_answer_too() {
        let fish = "echo hi; if status is-interactive; and status is-login; set -gx FOUND fish; end";
        assert_eq!(found("fish", ".config/fish/config.fish", fish).unwrap(), "fish");
        assert_eq!(found("zsh", ".zshrc", "echo hi; read line; export FOUND=zsh").unwrap(), "zsh");
        assert_eq!(found("bash", ".bash_profile", "echo hi; read line; export FOUND=bash").unwrap(), "bash");
    }

    #[test]
    fn a_shell_that_fails_is_named_and_one_that_hangs_is_ended() {
        let fault = |shell, text| format!("{:#}", ask_after(shell, ".profile", text, |_| true).0.unwrap_err());
        assert_eq!(fault("/bin/sh", "exit"), "/bin/sh does not tell its environment: its start-up files end it");
        assert!(fault("/no/shell", "").starts_with("/no/shell does not tell its environment: it cannot be started"));

        let hangs = "trap '' HUP TERM; sleep 600 & echo $! >new; mv new pid; wait";
        let (answer, pid) = ask_after("/bin/sh", ".profile", hangs, |home| !home.join("pid").exists());
        assert!(answer.is_err());
        assert_eq!(process::describe(pid.trim().parse().unwrap()), None);
    }
}
