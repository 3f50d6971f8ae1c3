//! Looks at processes, and measures and ends those that the daemon started.
//!
//! A process can end at any moment, so one that cannot be looked at counts as gone.

mod ending;
mod family;
mod mark;
mod meter;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod platform;

use std::io;
use std::time::Duration;

pub use platform::{arguments, describe, directory, ended_children, open_files};
use rustix::io::Errno;
use rustix::process::{Pid, WaitOptions};

pub use self::ending::{Ending, Target};
pub use self::mark::{MARK_VARIABLE, Mark, Owner};
pub use self::meter::Meter;
use crate::model::pane::Exit;

/// A process that is not a zombie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub group: u32,
    pub name: String,
    /// In the system's own units. It tells a process from a later one with the same pid.
    pub started: u64,
}

struct Load {
    /// With that of the children which it has reaped.
    cpu: Duration,
    resident_bytes: u64,
}

impl Process {
    fn identity(&self) -> (u32, u64) {
        (self.pid, self.started)
    }

    fn still_runs(&self) -> bool {
        describe(self.pid).is_some_and(|now| now.started == self.started)
    }
}

fn to_pid(pid: u32) -> Option<Pid> {
    Pid::from_raw(i32::try_from(pid).ok()?)
}

pub fn session_of(pid: u32) -> Option<u32> {
    let pid = to_pid(pid)?.as_raw_pid();
    // SAFETY: It takes and gives a number. rustix's version cannot give the session zero that kernel threads have.
    u32::try_from(unsafe { libc::getsid(pid) }).ok()
}

pub fn in_session(session: u32) -> Vec<Process> {
    platform::all_pids().into_iter().filter(|pid| session_of(*pid) == Some(session)).filter_map(describe).collect()
}

/// A process and its ancestors, nearest first.
pub fn lineage(pid: u32) -> impl Iterator<Item = u32> {
    // Parents are read one at a time, so reused pids could make a ring.
    const DEEPEST: usize = 256;
    std::iter::successors(Some(pid), |pid| Some(describe(*pid)?.parent)).take(DEEPEST)
}

/// Whether a job has ended: a stopped one has not. Children that its program left behind do not keep it alive.
pub fn job_is_gone(group: u32, session: u32) -> bool {
    if describe(group).is_some_and(|leader| leader.group == group) {
        return false;
    }
    if to_pid(group).is_none_or(|group| rustix::process::test_kill_process_group(group) == Err(Errno::SRCH)) {
        return true;
    }
    // A pipeline outlives its first command. Its members are children of the shell, and orphans are not.
    let members = in_session(session);
    let is_outside_job = |pid| members.iter().any(|other| other.pid == pid && other.group != group);
    !members.iter().any(|member| member.group == group && is_outside_job(member.parent))
}

/// Collects a child's exit status if it has ended.
pub fn reap(pid: u32) -> io::Result<Option<Exit>> {
    let pid = to_pid(pid).ok_or(Errno::CHILD)?;
    let Some((_, status)) = rustix::process::waitpid(Some(pid), WaitOptions::NOHANG)? else { return Ok(None) };
    Ok(status.exit_status().map(Exit::Code).or(status.terminating_signal().map(Exit::Signal)))
}
