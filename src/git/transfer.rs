//! Moves a folder, also to another file system, so that a crash always leaves one whole copy of it.

use std::collections::HashMap;
use std::ffi::CString;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};

use super::may_crash_here;
use super::tree::{self, Next};
use crate::host::files::flush_file_system;

pub struct Transfer<'paths> {
    pub from: &'paths Path,
    pub to: &'paths Path,
    /// Names the folders that a move between file systems has for a while.
    pub id: &'paths str,
}

impl Transfer<'_> {
    fn arriving(&self) -> PathBuf {
        self.to.with_file_name(format!(".muster-arriving-{}", self.id))
    }

    /// Its being there says that the copy is whole.
    fn leaving(&self) -> PathBuf {
        self.from.with_file_name(format!(".muster-leaving-{}", self.id))
    }

    /// `expendable` are folders inside it that need not arrive.
    pub fn run(&self, expendable: &[PathBuf]) -> Result<()> {
        let run = || match tree::rename(self.from, self.to) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                let copied = copy(self.from, &self.arriving(), expendable).and_then(|()| {
                    may_crash_here();
                    Ok(fs::rename(self.from, self.leaving())?)
                });
                may_crash_here();
                copied.and(self.settle())
            }
            renamed => Ok(renamed?),
        };
        run().with_context(|| format!("cannot move {} to {}", self.from.display(), self.to.display()))?;
        may_crash_here();
        Ok(())
    }

    /// Finishes a move whose copy is whole, and takes back any other.
    pub fn settle(&self) -> Result<()> {
        let (arriving, leaving) = (self.arriving(), self.leaving());
        if !tree::exists(&leaving) {
            return tree::remove(&arriving);
        }
        if tree::exists(&arriving) {
            fs::rename(&arriving, self.to).with_context(|| format!("cannot make {}", self.to.display()))?;
            may_crash_here();
        }
        // Under another name, what cannot be deleted does not vouch for a later, half-made copy.
        let spent = leaving.with_extension("spent");
        tree::remove(&spent)?;
        fs::rename(&leaving, &spent)?;
        tree::remove(&spent).unwrap_or_else(|error| tracing::warn!("{error:#}"));
        Ok(())
    }
}

/// Keeps modes, times and links of both kinds, and makes sure that the copy is right and on disk.
fn copy(from: &Path, to: &Path, expendable: &[PathBuf]) -> Result<()> {
    let mut originals = vec![(from.to_owned(), from.symlink_metadata()?)];
    let complete = tree::walk(from, |path, kind| {
        let inside = path.strip_prefix(from)?;
        // A socket is nothing without the program that listened on it.
        if kind.is_socket() || kind.is_dir() && expendable.iter().any(|folder| folder == inside) {
            return Ok(Next::Pass);
        }
        originals.push((path.to_owned(), path.symlink_metadata()?));
        Ok(Next::Enter)
    })?;
    ensure!(complete, "it holds a folder that cannot be read");
    let copy_of = |path: &Path| anyhow::Ok(to.join(path.strip_prefix(from)?));

    let mut first_names = HashMap::new();
    for (path, metadata) in &originals {
        let copy = copy_of(path)?;
        ensure!(!metadata.is_dir() || metadata.dev() == originals[0].1.dev(), "{} is mounted", path.display());
        let made = match first_names.get(&(metadata.dev(), metadata.ino())) {
            Some(first) => fs::hard_link(first, &copy).map_err(Into::into),
            None => copy_entry(path, metadata, &copy),
        };
        made.with_context(|| format!("cannot copy {}", path.display()))?;
        if metadata.is_file() && metadata.nlink() > 1 {
            first_names.insert((metadata.dev(), metadata.ino()), copy);
        }
    }
    may_crash_here();
    // The deepest first, since a folder may end up read-only.
    for (path, metadata) in originals.iter().rev() {
        let (copy, now) = (copy_of(path)?, path.symlink_metadata()?);
        let is_same = now.modified()? == metadata.modified()? && (!metadata.is_file() || same_bytes(path, &copy)?);
        ensure!(is_same, "{} changed while it was copied", path.display());
        let time = Timespec { tv_sec: metadata.mtime(), tv_nsec: metadata.mtime_nsec() as _ };
        let times = Timestamps { last_access: time, last_modification: time };
        rustix::fs::utimensat(CWD, &copy, &times, AtFlags::SYMLINK_NOFOLLOW)?;
        if !metadata.is_symlink() {
            fs::set_permissions(&copy, metadata.permissions())?;
        }
    }
    flush_file_system(to)
}

fn copy_entry(path: &Path, metadata: &Metadata, copy: &Path) -> Result<()> {
    if metadata.is_dir() {
        DirBuilder::new().mode(0o700).create(copy)?;
    } else if metadata.is_symlink() {
        symlink(fs::read_link(path)?, copy)?;
    } else if metadata.is_file() {
        fs::copy(path, copy)?;
    } else {
        ensure!(metadata.file_type().is_fifo(), "it is a device");
        let name = CString::new(copy.as_os_str().as_bytes())?;
        // SAFETY: `name` is a C string that outlives the call.
        ensure!(unsafe { libc::mkfifo(name.as_ptr(), 0o600) } == 0, std::io::Error::last_os_error());
    }
    Ok(())
}

fn same_bytes(one: &Path, other: &Path) -> Result<bool> {
    let (mut one, mut other) = (BufReader::with_capacity(1 << 16, File::open(one)?), File::open(other)?);
    if one.get_ref().metadata()?.len() != other.metadata()?.len() {
        return Ok(false);
    }
    let mut copied = Vec::new();
    loop {
        let original = one.fill_buf()?;
        copied.resize(original.len(), 0);
        other.read_exact(&mut copied)?;
        if original != copied || original.is_empty() {
            return Ok(original.is_empty());
        }
        one.consume(copied.len());
    }
}
