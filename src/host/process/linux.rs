//! Processes as `/proc` shows them.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::{Load, Process};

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
    let (parent, group) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    Some(Process { pid, parent, group, name, started: fields.nth(16)?.parse().ok()? })
}

pub fn load(pid: u32) -> Option<Load> {
    let fields: Vec<u64> = stat(pid)?.1.split(' ').map(|field| field.parse().unwrap_or(0)).collect();
    // `utime`, `stime`, `cutime` and `cstime`, and then `rss`.
    let ticks: u64 = fields.get(11..15)?.iter().sum();
    let cpu = Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    Some(Load { cpu, resident_bytes: fields.get(21)? * rustix::param::page_size() as u64 })
}

/// Its memory, with each shared page divided among those that have it. The kernel walks every page for this.
pub fn share_of_memory(pid: u32) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    Some(crate::host::memory::figure(&text, "Pss:")? * 1024)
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

pub fn variables(pid: u32) -> Option<Vec<u8>> {
    fs::read(format!("/proc/{pid}/environ")).ok()
}

/// Whether a process can carry a number as its limit on file locks, which the kernel passes on but does not enforce.
pub fn carries_numbers() -> bool {
    static CARRIES: LazyLock<bool> = LazyLock::new(|| {
        let limit = getrlimit(Resource::Locks);
        cfg!(target_pointer_width = "64") && limit.maximum.is_none() && setrlimit(Resource::Locks, limit).is_ok()
    });
    *CARRIES
}

/// Safe to call between fork and exec.
pub fn carry(number: Option<u64>) -> std::io::Result<()> {
    Ok(setrlimit(Resource::Locks, Rlimit { current: number, maximum: None })?)
}

pub fn carried(pid: u32) -> Option<u64> {
    let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: With no new limit it only fills the old one. rustix's version always sets one.
    let result = unsafe { libc::prlimit64(pid as i32, libc::RLIMIT_LOCKS, std::ptr::null(), &mut limit) };
    (result == 0).then_some(limit.rlim_cur)
}

pub fn open_files(pid: u32) -> Vec<PathBuf> {
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    descriptors.filter_map(|descriptor| fs::read_link(descriptor.path()).ok()).collect()
}
