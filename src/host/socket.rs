//! The local socket between clients and the daemon, open to one user only.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::event::{PollFd, PollFlags, Timespec};

/// A connection that does not block, or `None` where nothing listens.
pub fn connect(path: &Path) -> Result<Option<UnixStream>> {
    let stream = match with_short_name(path, |name| UnixStream::connect(name)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => return Ok(None),
        result => result.with_context(|| format!("cannot connect to {}", path.display()))?,
    };
    own_peer(&stream).with_context(|| format!("will not talk to {}", path.display()))?;
    stream.set_nonblocking(true)?;
    Ok(Some(stream))
}

/// Replaces any socket at the path, so the caller must know that nothing listens there.
pub fn listen(path: &Path) -> Result<UnixListener> {
    let bind = || {
        match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let listener = with_short_name(path, |name| UnixListener::bind(name))?;
        fs::set_permissions(path, Permissions::from_mode(0o600))?;
        Ok(listener)
    };
    bind().with_context(|| format!("cannot listen at {}", path.display()))
}

/// A socket's address holds about 100 bytes. Linux can name a deeper one through an open folder.
fn with_short_name<T>(path: &Path, action: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    use std::os::fd::AsRawFd;
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if cfg!(target_os = "linux") && path.as_os_str().len() > 100 => {
            let folder = fs::File::open(folder)?;
            action(&Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(name))
        }
        _ => action(path),
    }
}

/// The process at the other end, which must be this user's. Zero where it is in an outer pid namespace.
pub fn own_peer(stream: &UnixStream) -> Result<u32> {
    let (user, process) = credentials(stream).context("cannot tell who is at the other end")?;
    ensure!(user == rustix::process::geteuid().as_raw(), "the other end belongs to user {user}");
    Ok(process as u32)
}

#[cfg(target_os = "linux")]
fn credentials(stream: &UnixStream) -> io::Result<(libc::uid_t, libc::pid_t)> {
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    read_option(stream, libc::SOL_SOCKET, libc::SO_PEERCRED, &mut peer)?;
    Ok((peer.uid, peer.pid))
}

#[cfg(target_os = "macos")]
fn credentials(stream: &UnixStream) -> io::Result<(libc::uid_t, libc::pid_t)> {
    let mut peer = libc::xucred { cr_version: 0, cr_uid: 0, cr_ngroups: 0, cr_groups: [0; 16] };
    let mut process = 0;
    read_option(stream, libc::SOL_LOCAL, libc::LOCAL_PEERCRED, &mut peer)?;
    read_option(stream, libc::SOL_LOCAL, libc::LOCAL_PEERPID, &mut process)?;
    Ok((peer.cr_uid, process))
}

fn read_option<T: Copy>(stream: &UnixStream, level: i32, name: i32, value: &mut T) -> io::Result<()> {
    use std::os::fd::AsRawFd;
    let mut size = size_of::<T>() as libc::socklen_t;
    // SAFETY: The kernel writes at most `size` bytes, and the callers' types are plain integers throughout.
    let result = unsafe { libc::getsockopt(stream.as_raw_fd(), level, name, (&raw mut *value).cast(), &mut size) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub fn wait_until_readable(socket: impl AsFd, patience: Option<Duration>) -> io::Result<()> {
    wait(socket, PollFlags::IN, patience)
}

pub fn wait_until_writable(socket: impl AsFd) -> io::Result<()> {
    wait(socket, PollFlags::OUT, None)
}

fn wait(socket: impl AsFd, flags: PollFlags, patience: Option<Duration>) -> io::Result<()> {
    let timeout = patience.map(Timespec::try_from).transpose().map_err(io::Error::other)?;
    let poll = || rustix::event::poll(&mut [PollFd::new(&socket, flags)], timeout.as_ref());
    if rustix::io::retry_on_intr(poll)? == 0 { Err(ErrorKind::TimedOut.into()) } else { Ok(()) }
}
