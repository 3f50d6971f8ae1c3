//! Files and folders that only their owner can read.

use std::fs::{self, DirBuilder, OpenOptions, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Makes the folder, or closes an existing one to other users.
pub fn make_private_directory(path: &Path) -> Result<()> {
    let make = || {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        ensure!(fs::metadata(path)?.uid() == rustix::process::geteuid().as_raw(), "it belongs to another user");
        Ok(fs::set_permissions(path, Permissions::from_mode(0o700))?)
    };
    make().with_context(|| format!("cannot use the folder {}", path.display()))
}

/// For a removal that has nothing to do where the file is gone already.
pub fn unless_gone(removed: std::io::Result<()>) -> std::io::Result<()> {
    removed.or_else(|error| if error.kind() == std::io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Options that append to a private file, and make it if need be.
pub fn private_append() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).append(true).create(true).mode(0o600);
    options
}

/// Waits until all that was written to this path's file system is on disk. Far quicker than a wait for each file.
pub fn flush_file_system(path: &Path) -> Result<()> {
    let _folder = fs::File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(&_folder).with_context(|| format!("cannot write {} to disk", path.display()))?;
    #[cfg(not(target_os = "linux"))]
    rustix::fs::sync();
    Ok(())
}
