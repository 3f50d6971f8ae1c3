//! Opens the database, and brings its tables up to date.

use std::path::Path;

use anyhow::{Result, ensure};
use include_dir::{Dir, include_dir};

use super::Database;
use crate::host::files;

/// Applied in the order of their names. One that has been released never changes.
static MIGRATIONS: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/src/store/migrations");

pub fn open(path: &Path) -> Result<Database> {
    // SQLite gives its other files the mode of this one.
    files::private_append().open(path)?;
    let mut database = Database::open(path)?;
    // The first two make deleted text leave the file, and its space go back to the disk. The log keeps the room
    // that it needs between two checkpoints, since a file that does not grow is synced much faster.
    database.execute_batch(
        "PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = ON;
         PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
         PRAGMA journal_size_limit = 6291456; PRAGMA cache_size = -512;",
    )?;
    let mut migrations: Vec<_> = MIGRATIONS.files().collect();
    migrations.sort_by_key(|file| file.path());
    let version: u32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(version as usize <= migrations.len(), "a later version of Muster wrote it; use that version");
    if let pending @ [_, ..] = &migrations[version as usize..] {
        let transaction = database.transaction()?;
        for migration in pending {
            transaction.execute_batch(std::str::from_utf8(migration.contents())?)?;
        }
        transaction.pragma_update(None, "user_version", migrations.len() as u32)?;
        transaction.commit()?;
    }
    Ok(database)
}
