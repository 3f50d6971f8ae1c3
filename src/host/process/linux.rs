//! Processes as `/proc` shows them.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use super::Process;

pub fn all_pids() -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// The name, and the fields from the state on.
fn stat(pid: u32) -> Option<(String, String)> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name may hold spaces and brackets of its own.
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
    Some((name.into(), fields.into()))
}

pub fn describe(pid: u32) -> Option<Process> {
    let (name, fields) = stat(pid)?;
    let mut fields = fields.split(' ');
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    Some(Process { pid, parent: fields.next()?.parse().ok()?, group: fields.next()?.parse().ok()?, name })
}

/// A number that grows whenever the process reaps a child: their page faults, `cminflt`.
pub fn ended_children(pid: u32) -> Option<u64> {
    stat(pid)?.1.split(' ').nth(8)?.parse().ok()
}

/// Without the program's name.
pub fn arguments(pid: u32) -> Option<Vec<OsString>> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    Some(
        line.strip_suffix(&[0])?.split(|byte| *byte == 0).skip(1).map(|word| OsString::from_vec(word.into())).collect(),
    )
}

pub fn directory(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}
