//! What runs in a pane, as the system sees it. Both the pane's thread and the daemon's loop ask.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::daemon::launch::{is_interactive, is_shell};
use crate::host::process;
use crate::host::pty::Pty;

pub struct Program {
    pub pty: Pty,
    /// Also the id of its session and process group.
    pub pid: u32,
    pub name: String,
    interactive_shell: bool,
    /// The process group that has reported its status as agents do, or zero.
    agent: AtomicU32,
}

/// A process can give itself any name.
fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}

impl Program {
    pub(super) fn new(pty: Pty, pid: u32, name: String, interactive_shell: bool) -> Self {
        Self { pty, pid, name, interactive_shell, agent: AtomicU32::new(0) }
    }

    /// The working folder of whatever has the terminal.
    pub fn directory(&self) -> Option<PathBuf> {
        self.pty.foreground().and_then(process::directory).or_else(|| process::directory(self.pid))
    }

    pub fn foreground_name(&self) -> String {
        let job = self.pty.foreground().filter(|group| *group != self.pid).and_then(process::describe);
        job.map_or_else(|| self.name.clone(), |job| printable(&job.name))
    }

    /// Whether this is the pane's own shell, and not a program that the shell has replaced itself with.
    pub(super) fn is_own_shell(&self, pid: u32) -> bool {
        let is_still_shell = |name: &str| is_shell(name) || name == self.name;
        self.interactive_shell && pid == self.pid && process::describe(pid).is_some_and(|now| is_still_shell(&now.name))
    }

    /// Whether this is a shell that takes the user's commands: the pane's own, or one started from it.
    pub fn prompts(&self, pid: u32) -> bool {
        let has_shell_name = || process::describe(pid).is_some_and(|now| is_shell(&now.name));
        self.is_own_shell(pid) || (has_shell_name() && process::arguments(pid).is_some_and(|all| is_interactive(&all)))
    }

    /// One name for each process group, stopped and background ones too, leaving out a shell that waits.
    pub fn jobs(&self) -> Vec<String> {
        let mut names = BTreeMap::new();
        for member in process::in_session(self.pid).into_iter().filter(|member| !self.is_own_shell(member.pid)) {
            if member.pid == member.group || !names.contains_key(&member.group) {
                names.insert(member.group, printable(&member.name));
            }
        }
        names.into_values().collect()
    }

    pub(super) fn agent(&self) -> Option<u32> {
        Some(self.agent.load(Ordering::Relaxed)).filter(|group| *group != 0)
    }

    pub(super) fn set_agent(&self, group: Option<u32>) {
        self.agent.store(group.unwrap_or(0), Ordering::Relaxed);
    }

    pub fn runs_agent(&self) -> bool {
        self.agent().is_some_and(|group| !process::job_is_gone(group, self.pid))
    }
}
