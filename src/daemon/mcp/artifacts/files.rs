//! Copies files out of and into a member's folders. No link is followed, so one that is made after a path was checked
//! leads nowhere.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{AtFlags, Mode, OFlags, RenameFlags};
use rustix::io::Errno;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::agents::policy::Located;
use crate::host::files::make_private_directory;

const LARGEST_FILE: u64 = 64 << 20;
const NO_LINK: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC);

#[derive(Clone, PartialEq, Serialize)]
pub struct Content {
    pub bytes: u32,
    pub sha256: String,
    #[serde(skip)]
    pub executable: bool,
}

/// Of the copies that this daemon is still writing.
pub fn unfinished_prefix() -> String {
    format!("unfinished-{}-", std::process::id())
}

/// The copy is deleted if it is dropped.
pub fn copy_in(source: &Located, folder: &Path) -> Result<(NamedTempFile, Content)> {
    let publish = || {
        let (parent, name) = open_parent(source, false)?;
        // Opening a FIFO would otherwise wait for a writer.
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | NO_LINK;
        let file = File::from(rustix::fs::openat(parent, name, flags, Mode::empty())?);
        let metadata = file.metadata()?;
        ensure!(metadata.is_file(), "it is not a regular file; pack a folder into an archive first");
        check_size(metadata.len())?;
        make_private_directory(folder)?;
        let copy = NamedTempFile::with_prefix_in(unfinished_prefix(), folder)?;
        let content = copy_to_disk(file, copy.as_file(), metadata.mode() & 0o100 != 0)?;
        Ok::<_, anyhow::Error>((copy, content))
    };
    publish().with_context(|| format!("cannot publish {:?}", source.path()))
}

/// The target is whole or untouched.
pub fn copy_out(stored: File, content: &Content, target: &Located, overwrite: bool) -> Result<()> {
    let fetch = || {
        let (parent, name) = open_parent(target, true)?;
        let unfinished = format!(".muster-fetch-{}", uuid::Uuid::new_v4());
        let mode = Mode::from_raw_mode(if content.executable { 0o777 } else { 0o666 });
        let file =
            rustix::fs::openat(&parent, &unfinished, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | NO_LINK, mode)?;
        let placed = copy_to_disk(stored, &file.into(), content.executable).and_then(|copied| {
            ensure!(copied == *content, "the stored copy does not have its SHA-256; have it published again");
            let flags = if overwrite { RenameFlags::empty() } else { RenameFlags::NOREPLACE };
            match rustix::fs::renameat_with(&parent, &unfinished, &parent, name, flags) {
                Err(Errno::EXIST) => bail!("it exists; name another file, or set overwrite"),
                renamed => Ok(renamed?),
            }
        });
        if placed.is_err() {
            rustix::fs::unlinkat(&parent, &unfinished, AtFlags::empty())?;
        }
        placed
    };
    fetch().with_context(|| format!("cannot write {:?}", target.path()))
}

/// The folder that holds the file, and the file's name.
fn open_parent(file: &Located, makes_folders: bool) -> Result<(OwnedFd, &OsStr)> {
    let mut names = file.relative.iter();
    let name = names.next_back().context("it is your folder itself; name a file in it")?;
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | NO_LINK;
    let mut folder = rustix::fs::open(&file.root, flags, Mode::empty())?;
    for name in names {
        if makes_folders {
            let made = rustix::fs::mkdirat(&folder, name, Mode::from_raw_mode(0o777));
            made.or_else(|error| if error == Errno::EXIST { Ok(()) } else { Err(error) })?;
        }
        folder = rustix::fs::openat(&folder, name, flags, Mode::empty())?;
    }
    Ok((folder, name))
}

fn copy_to_disk(from: File, to: &File, executable: bool) -> Result<Content> {
    let mut to = Hashing { file: to, hash: Sha256::new() };
    // A file may grow while it is read.
    let bytes = io::copy(&mut from.take(LARGEST_FILE + 1), &mut to)?;
    check_size(bytes)?;
    to.file.sync_all()?;
    let sha256 = to.hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(Content { bytes: bytes.try_into()?, sha256, executable })
}

fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= LARGEST_FILE, "an artifact has at most {} MiB", LARGEST_FILE >> 20);
    Ok(())
}

struct Hashing<'file> {
    file: &'file File,
    hash: Sha256,
}

impl Write for Hashing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|written| self.hash.update(&bytes[..*written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
