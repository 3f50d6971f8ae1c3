//! Starts the daemon.
//!
//! The client makes the listening socket and hands it over as the daemon's standard input. So it can connect at once,
//! and there is no moment at which a daemon runs but does not yet listen.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::base::paths::Paths;
use crate::host::{files, socket};

/// The one argument that makes the program a daemon.
pub const DAEMON_ARGUMENT: &str = "--serve";

/// `None` if the daemon ended at once.
pub fn connect_or_start(paths: &Paths, program: &Path) -> Result<Option<UnixStream>> {
    if let Some(stream) = socket::connect(&paths.socket)? {
        return Ok(Some(stream));
    }
    files::make_private_directory(&paths.state_directory)?;
    let open = |path: &Path| files::private_append().open(path).with_context(|| format!("cannot open {path:?}"));
    let lock = open(&paths.start_lock())?;
    lock.lock().context("cannot take the lock for starting the daemon")?;
    if let Some(stream) = socket::connect(&paths.socket)? {
        return Ok(Some(stream));
    }

    // The first process ends as soon as it has forked the daemon proper.
    let status = Command::new(program)
        .arg(DAEMON_ARGUMENT)
        .env_clear()
        .envs(std::env::var_os("HOME").map(|home| ("HOME", home)))
        .envs(paths.variables())
        .current_dir("/")
        .stdin(OwnedFd::from(socket::listen(&paths.socket)?))
        .stdout(Stdio::null())
        .stderr(open(&paths.log())?)
        .status()
        .with_context(|| format!("cannot start the daemon, {}", program.display()))?;
    ensure!(status.success(), "the daemon did not start ({status}); see {}", paths.log().display());
    socket::connect(&paths.socket)
}
