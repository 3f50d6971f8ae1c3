//! One team's artifacts: their rows, their files and their limits. All of it runs on the database's thread, so no file
//! is swept between the reading of its row and its opening.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use tempfile::NamedTempFile;

use super::files::{Content, unfinished_prefix};
use crate::base::SessionId;
use crate::store::Database;

/// The list of this many still fits into a tool's answer.
const MOST_ARTIFACTS: usize = 400;
const MOST_BYTES: u64 = 1 << 30;
const NAMES_IN_AN_ERROR: usize = 20;

#[derive(Clone, Serialize)]
pub struct Artifact {
    pub name: String,
    pub publisher: String,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Clone)]
pub struct Shelf {
    pub session: SessionId,
    pub folder: PathBuf,
}

impl Shelf {
    /// Oldest first.
    pub fn list(&self, database: &Database) -> Result<Vec<Artifact>> {
        let mut query = database.prepare_cached(
            "SELECT name, publisher, bytes, sha256, executable FROM artifacts WHERE session = ? ORDER BY rowid",
        )?;
        let rows = query.query_map([self.session.0], |row| {
            let content = Content { bytes: row.get(2)?, sha256: row.get(3)?, executable: row.get(4)? };
            Ok(Artifact { name: row.get(0)?, publisher: row.get(1)?, content })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn put(&self, database: &Database, new: Artifact, copy: NamedTempFile, overwrite: bool) -> Result<Artifact> {
        let (same, others): (Vec<_>, Vec<_>) = self.list(database)?.into_iter().partition(|old| old.name == new.name);
        // The same again is no clash, so a call that got no answer can be repeated.
        if let Some(Artifact { name, publisher, .. }) = same.iter().find(|old| !overwrite && old.content != new.content)
        {
            bail!("{publisher} has published another {name:?}; choose another name, or set overwrite");
        }
        check_room(&others, &new)?;
        let Artifact { name, publisher, content: Content { bytes, sha256, executable } } = &new;
        let row = (self.session.0, name, publisher, bytes, sha256, executable);
        database.execute("INSERT OR REPLACE INTO artifacts VALUES (?, ?, ?, ?, ?, ?)", row)?;
        copy.persist(self.folder.join(sha256)).context("cannot keep the copy")?;
        File::open(&self.folder)?.sync_all()?;
        Ok(new)
    }

    pub fn open(&self, database: &Database, name: &str) -> Result<(Artifact, File)> {
        let all = self.list(database)?;
        let artifact = all.iter().find(|each| each.name == name).with_context(|| {
            let newest: Vec<_> = all.iter().rev().take(NAMES_IN_AN_ERROR).map(|each| &each.name).collect();
            format!("there is no artifact {name:?}; the newest are {newest:?}")
        })?;
        let file = File::open(self.folder.join(&artifact.content.sha256));
        Ok((artifact.clone(), file.with_context(|| format!("the copy of {name:?} is lost; have it published again"))?))
    }

    /// Deletes the files that no row names, and those that an earlier daemon did not finish.
    pub fn sweep(&self, database: &Database) -> Result<()> {
        let used: HashSet<_> = self.list(database)?.into_iter().map(|each| each.content.sha256).collect();
        let unfinished = unfinished_prefix();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            if entry.file_name().to_str().is_some_and(|name| !used.contains(name) && !name.starts_with(&unfinished)) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

fn check_room(others: &[Artifact], new: &Artifact) -> Result<()> {
    let advice = "replace one that is no longer needed, with its name and overwrite";
    ensure!(others.len() < MOST_ARTIFACTS, "a team has at most {MOST_ARTIFACTS} artifacts; {advice}");
    let total: u64 = others.iter().chain([new]).map(|each| u64::from(each.content.bytes)).sum();
    ensure!(total <= MOST_BYTES, "a team's artifacts take at most {} GiB; {advice}", MOST_BYTES >> 30);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_size(bytes: u32) -> Artifact {
        let content = Content { bytes, sha256: String::new(), executable: false };
        Artifact { name: String::new(), publisher: String::new(), content }
    }

    #[test]
    fn a_shelf_is_full_by_count_or_by_size() {
        let refusal = |count, each, new| check_room(&vec![of_size(each); count], &of_size(new)).err();
        assert!(refusal(399, 1, 1).is_none());
        assert!(refusal(400, 1, 1).unwrap().to_string().contains("at most 400 artifacts"));
        assert!(refusal(15, 64 << 20, 64 << 20).is_none());
        assert!(refusal(16, 64 << 20, 1).unwrap().to_string().contains("at most 1 GiB"));
    }
}
