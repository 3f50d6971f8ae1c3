//! Processes as libproc shows them.

use std::ffi::{OsString, c_char};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::time::Duration;

use super::{Load, Process};

pub fn all_pids() -> Vec<u32> {
    /// macOS gives out no higher pid.
    const MOST: usize = 100_000;
    let mut pids = vec![0u32; MOST];
    // SAFETY: The size is that of the buffer.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(pids.as_slice()) as i32) };
    pids.truncate(usize::try_from(count).unwrap_or(0));
    pids
}

pub fn describe(pid: u32) -> Option<Process> {
    let info: libc::proc_bsdinfo = read(pid, libc::PROC_PIDTBSDINFO)?;
    let name = text(&info.pbi_comm).to_string_lossy().into_owned();
    let (parent, group) = (info.pbi_ppid, info.pbi_pgid);
    let started = info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec;
    (info.pbi_status != libc::SZOMB).then_some(Process { pid, parent, group, name, started })
}

/// A number that grows whenever the process reaps a child: the time that they lived.
pub fn ended_children(pid: u32) -> Option<u64> {
    Some(usage(pid)?.ri_child_elapsed_abstime)
}

#[allow(deprecated, reason = "libc points to another crate for this one call")]
pub fn load(pid: u32) -> Option<Load> {
    let (usage, mut unit) = (usage(pid)?, libc::mach_timebase_info { numer: 1, denom: 1 });
    // SAFETY: It fills two numbers.
    unsafe { libc::mach_timebase_info(&mut unit) };
    let ticks = usage.ri_user_time + usage.ri_system_time + usage.ri_child_user_time + usage.ri_child_system_time;
    let cpu = Duration::from_nanos(ticks) * unit.numer / unit.denom;
    Some(Load { cpu, resident_bytes: usage.ri_resident_size })
}

/// The figure that Activity Monitor shows.
pub fn share_of_memory(pid: u32) -> Option<u64> {
    Some(usage(pid)?.ri_phys_footprint)
}

fn usage(pid: u32) -> Option<libc::rusage_info_v1> {
    let mut usage = MaybeUninit::<libc::rusage_info_v1>::uninit();
    // SAFETY: The flavour is that of the buffer, which is used only if the kernel filled it.
    unsafe {
        let filled = libc::proc_pid_rusage(pid as i32, libc::RUSAGE_INFO_V1, usage.as_mut_ptr().cast()) == 0;
        filled.then(|| usage.assume_init())
    }
}

/// Without the program's name.
pub fn arguments(pid: u32) -> Option<Vec<OsString>> {
    // The count comes first, then the executable's path, padding, and the words.
    let area = variables(pid)?;
    let (count, words) = area.split_first_chunk()?;
    let words = words.split(|byte| *byte == 0).skip(1).skip_while(|word| word.is_empty());
    Some(words.take(u32::from_ne_bytes(*count) as usize).skip(1).map(|word| OsString::from_vec(word.into())).collect())
}

/// They follow the arguments.
pub fn variables(pid: u32) -> Option<Vec<u8>> {
    /// `kern.argmax`.
    const MOST: usize = 1 << 20;
    let (mut name, mut area, mut size) = ([libc::CTL_KERN, libc::KERN_PROCARGS2, pid as i32], vec![0u8; MOST], MOST);
    // SAFETY: The lengths are those of the name and the buffer.
    let failed =
        unsafe { libc::sysctl(name.as_mut_ptr(), 3, area.as_mut_ptr().cast(), &mut size, std::ptr::null_mut(), 0) };
    area.truncate(size);
    (failed == 0).then_some(area)
}

/// Every resource limit is enforced here, so none can hold a number.
pub fn carries_numbers() -> bool {
    false
}

pub fn carry(_number: Option<u64>) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}

pub fn carried(_pid: u32) -> Option<u64> {
    None
}

pub fn directory(pid: u32) -> Option<PathBuf> {
    let info: libc::proc_vnodepathinfo = read(pid, libc::PROC_PIDVNODEPATHINFO)?;
    Some(text(info.pvi_cdir.vip_path.as_flattened()).into())
}

fn read<T: Copy>(pid: u32, flavour: i32) -> Option<T> {
    let (mut info, size) = (MaybeUninit::<T>::uninit(), size_of::<T>() as i32);
    // SAFETY: The value is used only if the kernel filled all of it, and the callers' types are plain integers.
    unsafe {
        (libc::proc_pidinfo(pid as i32, flavour, 0, info.as_mut_ptr().cast(), size) == size).then(|| info.assume_init())
    }
}

fn text(characters: &[c_char]) -> OsString {
    OsString::from_vec(characters.iter().map(|character| *character as u8).take_while(|byte| *byte != 0).collect())
}

/// Not looked into here.
pub fn open_files(_pid: u32) -> Vec<PathBuf> {
    Vec::new()
}
