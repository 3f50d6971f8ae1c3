//! `muster daemon`.

use anyhow::{Context, Result};

use super::arguments::DaemonCommand;
use super::output::{print_json, print_table};
use crate::base::paths::Paths;
use crate::client;

pub fn run(paths: &Paths, command: DaemonCommand) -> Result<()> {
    let json = match command {
        DaemonCommand::Stop { force } => return client::stop_daemon(paths, force),
        DaemonCommand::Status { json } => json,
    };
    let status = client::daemon_status(paths)?.context("the daemon is not running")?;
    if json {
        return print_json(&status);
    }
    print_table([
        ["pid".into(), status.pid.to_string()],
        ["version".into(), status.version],
        ["panes".into(), status.panes.to_string()],
        ["windows".into(), status.windows.to_string()],
        ["log".into(), paths.log().display().to_string()],
    ])
}
