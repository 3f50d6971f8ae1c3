//! Picks the mode: the daemon, or the command line and through it the window.

use std::process::ExitCode;

use anyhow::Result;
use muster::base::paths::Paths;
use muster::{agents, cli, client, daemon, host};

fn main() -> ExitCode {
    let is_daemon = std::env::args_os().skip(1).eq([client::DAEMON_ARGUMENT]);
    match if is_daemon { serve() } else { cli::run(agents::catalog::check) } {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("muster: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn serve() -> Result<()> {
    // SAFETY: Nothing has started a thread or opened a file yet.
    let listener = unsafe { host::background::detach() }?;
    daemon::run(Paths::discover()?, listener)
}
