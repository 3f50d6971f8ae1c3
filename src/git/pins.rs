//! Keeps `git gc` from the objects that a worktree needs, while git does not know the worktree.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gix::objs::Kind;
use gix::{ObjectId, Repository};

use super::references::{self, LOCAL};
use super::tree::{self, Next};
use super::{Git, repository};

/// The last part of the name of the commit that holds all but tags.
pub const MAIN: &str = "all";

const SHORTEST_ABBREVIATION: usize = 4;

/// With reftable these are no files, so git is asked for them.
const ROOT_REFERENCES: &str = "HEAD\nORIG_HEAD\nREBASE_HEAD\nCHERRY_PICK_HEAD\nREVERT_HEAD\nBISECT_HEAD\n\
    BISECT_EXPECTED_REV\nAUTO_MERGE\nMERGE_AUTOSTASH\nNOTES_MERGE_PARTIAL\n";

pub type Objects = BTreeSet<(Kind, ObjectId)>;

impl Git {
    /// Any word in the worktree's git folder that names an object counts. That covers each operation that git can be
    /// in the middle of, with no knowledge of its files.
    pub(super) fn objects_in_use(&self, git_folder: &Path) -> Result<Objects> {
        let checkout = repository::open(git_folder)?;
        let mut words = HashSet::new();
        let whole = checkout.object_hash().len_in_hex();
        let mut note = |text: &[u8], shortest: usize| {
            let lengths = shortest..=whole;
            let all = text.split(|byte| !byte.is_ascii_alphanumeric());
            let hexadecimal =
                all.filter(|word| lengths.contains(&word.len()) && word.iter().all(u8::is_ascii_hexdigit));
            words.extend(hexadecimal.map(|word| String::from_utf8_lossy(word).into_owned()));
        };
        let complete = tree::walk(git_folder, |path, kind| {
            let name = path.strip_prefix(git_folder)?.to_string_lossy();
            // These are binary, or are repositories with objects of their own.
            if matches!(&*name, "index" | "modules" | "reftable") || name.starts_with("sharedindex.") {
                return Ok(Next::Pass);
            }
            if kind.is_file() {
                // Each line of a reflog has a time, which would cost a look-up in vain.
                let shortest = if name.starts_with("logs/") { whole } else { SHORTEST_ABBREVIATION };
                note(&fs::read(path).with_context(|| format!("cannot read {}", path.display()))?, shortest);
            }
            Ok(Next::Enter)
        })?;
        ensure!(complete, "cannot read all of {}", git_folder.display());

        let git = |arguments: &[&str]| self.on(git_folder, arguments);
        let branch = references::branch_in_use(&checkout)?.map(|branch| format!("{LOCAL}{branch}"));
        let own = ["for-each-ref", "--format=%(objectname)", "refs/worktree/", "refs/bisect/", "refs/rewritten/"];
        let logs = ["rev-list", "--walk-reflogs", "--ignore-missing", "HEAD"];
        // Staged files, each side of a conflict, also of a resolved one, and the trees that the index remembers.
        let index = ["rev-list", "--single-worktree", "--objects", "--no-object-names", "--missing=allow-any"];
        for call in [
            git(&["cat-file", "--batch-check=%(objectname)"]).input(ROOT_REFERENCES.into()),
            git(&own).and(branch.as_slice()),
            git(&logs).and(branch.as_slice()).and(&["--"]),
            git(&index).and(&["--ignore-missing", "--indexed-objects", "--not", "HEAD^{tree}", "--"]),
        ] {
            note(call.run()?.as_bytes(), whole);
        }

        let (mut objects, mut candidates) = (Objects::new(), HashSet::new());
        for word in &words {
            checkout.objects.lookup_prefix(gix::hash::Prefix::from_hex(word)?, Some(&mut candidates))?;
            for id in candidates.drain() {
                let kind = checkout.find_header(id)?.kind();
                // Short words are mostly mere numbers. Git abbreviates only commits that far.
                if kind == Kind::Commit || word.len() > 6 {
                    objects.insert((kind, id));
                }
            }
        }
        Ok(objects)
    }

    /// Whether any of them would be lost without a pin.
    pub(super) fn has_work_of_its_own(&self, main: &Repository, objects: &Objects) -> Result<bool> {
        if objects.iter().any(|(kind, _)| *kind != Kind::Commit) {
            return Ok(true);
        }
        let unshared = ["rev-list", "--max-count=1", "--stdin", "--not", "--branches", "--tags", "--remotes"];
        let commits = objects.iter().map(|(_, id)| format!("{id}\n")).collect();
        Ok(!self.on(main.common_dir(), &unshared).input(commits).run()?.is_empty())
    }

    /// One commit has the commits as its parents, and the trees and files in its tree. Only a reference holds a tag.
    pub(super) fn pin(&self, common: &Path, prefix: &str, objects: &Objects) -> Result<()> {
        let (mut entries, mut parents, mut updates) = (String::new(), String::new(), String::new());
        for (kind, id) in objects {
            match kind {
                Kind::Blob => entries += &format!("100644 blob {id}\t{id}\n"),
                Kind::Tree => entries += &format!("040000 tree {id}\t{id}\n"),
                Kind::Commit => parents += &format!("parent {id}\n"),
                Kind::Tag => updates += &format!("update {prefix}{id} {id}\n"),
            }
        }
        let tree = self.on(common, &["mktree"]).input(entries).run()?;
        // Written out, since `commit-tree` wants the user's identity, and has a limit on its arguments.
        let person = format!("Muster <muster@localhost> {} +0000", jiff::Timestamp::now().as_second());
        let text = format!("tree {tree}\n{parents}author {person}\ncommitter {person}\n\nKeep a worktree's work\n");
        let commit = self.on(common, &["hash-object", "-t", "commit", "-w", "--stdin"]).input(text).run()?;
        updates += &format!("update {prefix}{MAIN} {commit}\n");
        self.on(common, &["update-ref", "--stdin"]).input(updates).run().map(drop)
    }

    pub(super) fn unpin(&self, common: &Path, prefix: &str) -> Result<()> {
        let deletions = self.on(common, &["for-each-ref", "--format=delete %(refname)", prefix]).run()?;
        if !deletions.is_empty() {
            self.on(common, &["update-ref", "--stdin"]).input(deletions + "\n").run()?;
        }
        Ok(())
    }
}
