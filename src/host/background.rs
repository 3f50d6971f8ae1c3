//! Turns this process into a daemon that keeps nothing of the client which started it.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixListener;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use rustix::process::{Resource, Rlimit};

/// A pane takes four descriptors, and macOS starts at 256. It refuses more than this.
const WANTED_DESCRIPTORS: u64 = 10_240;
/// Linux has the most signals.
const LAST_SIGNAL: i32 = 64;

static INHERITED_DESCRIPTOR_LIMIT: OnceLock<Rlimit> = OnceLock::new();

/// Returns in a new process and session, with the listening socket that was standard input.
///
/// # Safety
///
/// The process must have one thread, and own no descriptor but the standard three.
pub unsafe fn detach() -> Result<UnixListener> {
    let inherited = std::fs::read_dir("/dev/fd").context("cannot list open files")?.flatten();
    let inherited: Vec<i32> = inherited.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in inherited.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: Nothing in this process owns it. The listing's own descriptor is closed already, which is harmless.
        unsafe { libc::close(descriptor) };
    }

    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    listener.local_addr().context("the daemon is started by the other commands, not by hand")?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;

    // SAFETY: With one thread, the child may go on as the parent would have.
    match unsafe { libc::fork() } {
        -1 => return Err(io::Error::last_os_error()).context("cannot fork"),
        0 => {}
        _ => std::process::exit(0),
    }
    rustix::process::setsid()?;
    reset_signals();
    raise_descriptor_limit()?;
    super::process::Mark::shed()?;
    Ok(listener)
}

/// Programs would inherit a signal that the client ignored or blocked, as it does under `nohup`.
fn reset_signals() {
    // Rust ignores SIGPIPE here, and restores it in children.
    for signal in (1..=LAST_SIGNAL).filter(|signal| *signal != libc::SIGPIPE) {
        let mut action = std::mem::MaybeUninit::<libc::sigaction>::uninit();
        // SAFETY: The action is read only after a call that filled it. A number that is no signal fails that call.
        unsafe {
            if libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr()) == 0
                && (*action.as_ptr()).sa_sigaction == libc::SIG_IGN
            {
                libc::signal(signal, libc::SIG_DFL);
            }
        }
    }
    let mut none = std::mem::MaybeUninit::uninit();
    // SAFETY: The first call fills the set that the second reads.
    unsafe {
        libc::sigemptyset(none.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, none.as_ptr(), std::ptr::null_mut());
    }
}

fn raise_descriptor_limit() -> io::Result<()> {
    let limit = *INHERITED_DESCRIPTOR_LIMIT.get_or_init(|| rustix::process::getrlimit(Resource::Nofile));
    let wanted = limit.maximum.map_or(WANTED_DESCRIPTORS, |most| most.min(WANTED_DESCRIPTORS));
    let current = limit.current.map(|current| current.max(wanted));
    Ok(rustix::process::setrlimit(Resource::Nofile, Rlimit { current, ..limit })?)
}

/// Gives a program the limit that the daemon was started with. Safe to call between fork and exec.
pub(super) fn restore_descriptor_limit() -> io::Result<()> {
    let Some(limit) = INHERITED_DESCRIPTOR_LIMIT.get() else { return Ok(()) };
    Ok(rustix::process::setrlimit(Resource::Nofile, *limit)?)
}
