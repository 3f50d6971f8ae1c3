//! Looks at processes, and ends the sessions that the daemon started.
//!
//! A process can end at any moment, so one that cannot be looked at counts as gone.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod platform;

use std::collections::BTreeSet;
use std::io;
use std::time::{Duration, Instant};

pub use platform::{arguments, describe, directory, ended_children};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions};

use crate::model::pane::Exit;

/// A process that is not a zombie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub group: u32,
    pub name: String,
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

/// The sessions of a process and of its ancestors, nearest first.
pub fn lineage(pid: u32) -> impl Iterator<Item = u32> {
    // Parents are read one at a time, so reused pids could make a ring.
    const DEEPEST: usize = 256;
    std::iter::successors(Some(pid), |pid| Some(describe(*pid)?.parent)).take(DEEPEST).filter_map(session_of)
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

/// Hangs up every process group of a session, and kills what is left after `grace`. Blocks until then.
///
/// The caller must know that the id still names its session.
pub fn end_session(session: u32, grace: Duration) {
    let start = Instant::now();
    // A stopped job hears the hang-up only once it runs again.
    let mut signals: &[Signal] = &[Signal::HUP, Signal::CONT];
    loop {
        let groups: BTreeSet<u32> = in_session(session).iter().map(|member| member.group).collect();
        if groups.is_empty() {
            return;
        }
        if start.elapsed() > 2 * grace {
            return tracing::warn!("the process groups {groups:?} cannot be ended");
        }
        for (group, signal) in groups.iter().flat_map(|group| signals.iter().map(move |signal| (*group, *signal))) {
            match to_pid(group).map(|group| rustix::process::kill_process_group(group, signal)) {
                Some(Err(error)) if error != Errno::SRCH => tracing::warn!("cannot signal group {group}: {error}"),
                _ => {}
            }
        }
        // Most programs go at once. Only a parent can wait for a process, so the others are polled, ever more slowly.
        std::thread::sleep(start.elapsed().clamp(Duration::from_millis(2), Duration::from_millis(200)));
        signals = if start.elapsed() >= grace { &[Signal::KILL] } else { &[] };
    }
}
