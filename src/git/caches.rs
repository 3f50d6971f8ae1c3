//! Recognises the folders that a build makes again.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Result;

use super::ignore::NestedRules;
use super::tree::{self, Next};

/// How a `CACHEDIR.TAG` file starts.
const SIGNATURE: &[u8; 43] = b"Signature: 8a477f597d28d172789f06886806bc55";

const GRADLE: &[&str] = &["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const NODE: &[&str] = &["package.json"];

/// A folder's name, the files of which one must be beside it, and what must be inside it, if anything.
const KNOWN: [(&str, &[&str], &[&str]); 14] = [
    ("node_modules", NODE, &[]),
    (".next", NODE, &[]),
    (".nuxt", NODE, &[]),
    (".parcel-cache", NODE, &[]),
    (".svelte-kit", NODE, &[]),
    (".turbo", NODE, &[]),
    ("target", &["Cargo.toml"], &[".rustc_info.json", "debug", "release"]),
    ("target", &["pom.xml"], &["maven-status", "classes"]),
    ("build", GRADLE, &["classes", "intermediates"]),
    (".gradle", GRADLE, &["buildOutputCleanup"]),
    (".build", &["Package.swift"], &[]),
    (".dart_tool", &["pubspec.yaml"], &[]),
    (".zig-cache", &["build.zig"], &[]),
    ("_build", &["mix.exs", "dune-project"], &[]),
];

/// Whether a tool has left its mark on the folder. A name alone proves nothing.
pub fn is_marked(folder: &Path) -> bool {
    let is_called = |name: &str| folder.file_name().is_some_and(|own| own == name);
    let is_known = KNOWN.iter().any(|(name, beside, inside)| {
        is_called(name)
            && beside.iter().any(|manifest| folder.with_file_name(manifest).is_file())
            && (inside.is_empty() || inside.iter().any(|entry| folder.join(entry).exists()))
    });
    is_known || is_tagged(folder) || is_called("__pycache__") && holds_only_bytecode(folder)
}

fn is_tagged(folder: &Path) -> bool {
    let (tag, mut start) = (folder.join("CACHEDIR.TAG"), [0; SIGNATURE.len()]);
    tag.is_file() && File::open(tag).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *SIGNATURE
}

fn holds_only_bytecode(folder: &Path) -> bool {
    let is_bytecode = |path: &Path| path.extension().is_some_and(|extension| extension == "pyc");
    tree::entries(folder).is_ok_and(|entries| entries.iter().all(|(path, kind)| kind.is_file() && is_bytecode(path)))
}

pub fn can_be_dropped(folder: &Path, rules: &mut NestedRules) -> Result<bool> {
    Ok(is_marked(folder) && is_wholly_ignored(folder, rules)? && holds_nothing_foreign(folder)?)
}

/// Some tools ignore their cache with a `.gitignore` inside it.
fn is_wholly_ignored(folder: &Path, rules: &mut NestedRules) -> Result<bool> {
    if rules.ignore(folder, true)? {
        return Ok(true);
    }
    let all_ignored = |path: &Path, kind: std::fs::FileType| {
        Ok(if rules.ignore(path, kind.is_dir())? { Next::Pass } else { Next::Stop })
    };
    Ok(tree::exists(&folder.join(".gitignore")) && tree::walk(folder, all_ignored)?)
}

/// A repository inside a cache may hold someone's work, and a mounted folder is not the worktree's at all.
fn holds_nothing_foreign(folder: &Path) -> Result<bool> {
    let device = |path: &Path| path.symlink_metadata().ok().map(|metadata| metadata.dev());
    let home = folder.parent().and_then(device);
    let check = |path: &Path, kind: std::fs::FileType| {
        Ok(if tree::is_git_entry(path) || kind.is_dir() && device(path) != home { Next::Stop } else { Next::Enter })
    };
    Ok(device(folder) == home && tree::walk(folder, check)?)
}
