//! Starts a program on a new PTY.
//!
//! What is left of that is a descriptor and a pid, with no state beside them, so another process could take them over.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags};
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, QueueSelector, Winsize};

use super::process::Mark;
use crate::base::geometry::Size;
use crate::model::screen::GridSize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PtySize {
    pub grid: GridSize,
    /// In pixels.
    pub cell: Size,
}

/// The terminal's end. It never blocks.
pub struct Pty(File);

/// The program's end. While it is held, a program that closes its own and opens `/dev/tty` later is still heard.
pub struct ProgramEnd(OwnedFd);

pub struct Started {
    pub pty: Pty,
    pub program_end: ProgramEnd,
    /// Also the id of the program's session and of its process group.
    pub pid: u32,
}

/// The login shell in the user database.
pub fn login_shell() -> OsString {
    let mut builder = portable_pty::CommandBuilder::new_default_prog();
    builder.env_clear();
    builder.get_shell().into()
}

/// The program gets these variables and no others.
pub fn start(
    program: &OsStr,
    arguments: &[OsString],
    directory: &Path,
    variables: impl IntoIterator<Item = (OsString, OsString)>,
    size: PtySize,
    mark: Option<Mark>,
) -> Result<Started> {
    let (pty, program_end) = open().context("cannot open a terminal device")?;
    pty.resize(size)?;

    // portable-pty's own spawn adds SHELL, and closes the pipe by which a failed exec would report its cause.
    let mut command = Command::new(program);
    command.args(arguments).current_dir(directory).env_clear().envs(variables);
    command.stdin(program_end.0.try_clone()?).stdout(program_end.0.try_clone()?).stderr(program_end.0.try_clone()?);
    mark.into_iter().for_each(|mark| mark.put_on(&mut command));
    // SAFETY: The closure makes system calls, and neither allocates nor locks.
    unsafe {
        command.pre_exec(|| {
            rustix::process::setsid()?;
            rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?;
            super::background::restore_descriptor_limit()
        });
    }
    let child = command.spawn().with_context(|| format!("cannot start {program:?}"))?;
    Ok(Started { pty, program_end, pid: child.id() })
}

fn open() -> Result<(Pty, ProgramEnd)> {
    let pair = portable_pty::native_pty_system().openpty(portable_pty::PtySize::default())?;
    let (descriptor, name) = pair.master.as_raw_fd().zip(pair.master.tty_name()).context("it has no name")?;
    // SAFETY: `pair` keeps the descriptor open until this function returns.
    let master = unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?;
    rustix::io::ioctl_fionbio(&master, true)?;
    let program_end = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;

    // Backspace in the kernel's line editor then erases a character, not a byte.
    let mut modes = termios::tcgetattr(&program_end)?;
    modes.input_modes |= InputModes::IUTF8;
    termios::tcsetattr(&program_end, OptionalActions::Now, &modes)?;
    Ok((Pty(master.into()), ProgramEnd(program_end)))
}

impl Pty {
    pub fn resize(&self, PtySize { grid, cell }: PtySize) -> io::Result<()> {
        let pixels = |cells: u16, each: i32| i32::from(cells).saturating_mul(each).clamp(0, u16::MAX.into()) as u16;
        let (ws_xpixel, ws_ypixel) = (pixels(grid.columns, cell.width), pixels(grid.rows, cell.height));
        Ok(termios::tcsetwinsize(&self.0, Winsize { ws_row: grid.rows, ws_col: grid.columns, ws_xpixel, ws_ypixel })?)
    }

    /// The process group that has the terminal. `None` once the session is over.
    pub fn foreground(&self) -> Option<u32> {
        termios::tcgetpgrp(&self.0).ok().map(|group| group.as_raw_pid() as u32)
    }

    /// Whether the kernel edits the input a line at a time, as it does for a program with no editor of its own.
    pub fn edits_lines(&self) -> bool {
        termios::tcgetattr(&self.0).is_ok_and(|modes| modes.local_modes.contains(LocalModes::ICANON))
    }

    /// Zero once every program has let go of the terminal.
    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        match (&self.0).read(buffer) {
            Err(error) if error.raw_os_error() == Some(libc::EIO) => Ok(0),
            result => result,
        }
    }

    pub fn writer(&self) -> impl Write {
        &self.0
    }
}

impl AsFd for Pty {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl ProgramEnd {
    /// How much input the kernel has ready for the program.
    pub fn unread_input(&self) -> io::Result<u64> {
        Ok(rustix::io::ioctl_fionread(&self.0)?)
    }

    pub fn discard_input(&self) -> io::Result<()> {
        Ok(termios::tcflush(&self.0, QueueSelector::IFlush)?)
    }
}
