//! Looks into a CLI's own files for a conversation, or for the user's consent. It changes none of them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use globset::Glob;
use serde_json::Value;

use super::definition::{Conversations, Definition};
use super::launch::{Opening, is_plain_word};
use super::template::fill;
use crate::host::process;
use crate::model::agent::Conversation;
use crate::model::pane::Environment;

/// Of a file that names folders, or of a transcript's first line.
const MOST_BYTES: u64 = 4 << 20;
const SHORT_ID: usize = 8;

/// The folder under which the CLI keeps its files.
pub fn home(rules: &Conversations, environment: &Environment) -> Option<PathBuf> {
    let own = rules.home_variable.as_ref().and_then(|variable| environment.get(variable));
    own.map(PathBuf::from).or_else(|| Some(Path::new(environment.get("HOME")?).join(&rules.home)))
}

/// How to go on with a conversation, and where its transcript is. `None` where the CLI has no record of it.
pub fn reopen(
    rules: &Conversations,
    home: &Path,
    known: Conversation,
    folder: &Path,
) -> Option<(Opening, Conversation)> {
    rules.resume.as_ref()?;
    let transcript = known.transcript.filter(|path| path.is_file()).or_else(|| transcript(rules, home, &known.id));
    if transcript.is_none() && rules.transcript.is_some() {
        return None;
    }
    let is_foreign = |path: &&PathBuf| folder_of(rules, path).is_some_and(|own| own != folder);
    let opening = match transcript.as_ref().filter(|_| rules.resume_elsewhere.is_some()).filter(is_foreign) {
        Some(path) => Opening::Elsewhere(path.clone()),
        None => Opening::Resume(known.id.clone()),
    };
    Some((opening, Conversation { id: known.id, transcript }))
}

pub fn transcript(rules: &Conversations, home: &Path, id: &str) -> Option<PathBuf> {
    let short_id = id.get(..SHORT_ID).unwrap_or(id);
    let pattern = fill(rules.transcript.as_ref().filter(|_| is_plain_word(id))?, &[("id", id), ("short_id", short_id)]);
    matching(home, &pattern).into_iter().max_by_key(|path| modified(path))
}

/// For a CLI that tells no id: the one conversation in this folder that has been written since the launch.
pub fn discover(rules: &Conversations, home: &Path, folder: &Path, launched: SystemTime) -> Option<Conversation> {
    let field = rules.id_field.as_ref()?;
    let mut found = matching(home, &fill(rules.transcript.as_ref()?, &[("id", "*"), ("short_id", "*")]));
    found.retain(|path| modified(path) >= Some(launched) && folder_of(rules, path).is_some_and(|own| own == folder));
    let [transcript] = <[_; 1]>::try_from(found).ok()?;
    let first_line = BufReader::new(File::open(&transcript).ok()?.take(MOST_BYTES)).lines().next()?.ok()?;
    let id = serde_json::from_str::<Value>(&first_line).ok()?.pointer(field)?.as_str()?.to_owned();
    is_plain_word(&id).then_some(Conversation { id, transcript: Some(transcript) })
}

/// For an agent that Muster has not started: the conversation that one of its processes names, or has open.
pub fn of_processes(rules: &Conversations, home: &Path, pids: &[u32]) -> Option<Conversation> {
    let named = |pid: &u32| {
        let (file, field) = rules.process_file.as_ref()?;
        let record = small_text(&home.join(fill(file, &[("pid", &pid.to_string())])))?;
        let id = serde_json::from_str::<Value>(&record).ok()?.pointer(field)?.as_str()?.to_owned();
        Some(Conversation { id, transcript: None })
    };
    pids.iter().find_map(named).or_else(|| {
        let pattern = fill(rules.transcript.as_ref()?, &[("id", "?*"), ("short_id", "?*")]);
        let (is_transcript, home) = (Glob::new(&pattern).ok()?.compile_matcher(), home.canonicalize().ok()?);
        let open = pids.iter().flat_map(|pid| process::open_files(*pid));
        // Names start with the time, and a subagent's comes after its parent's.
        let first =
            open.filter(|path| path.strip_prefix(&home).is_ok_and(|path| is_transcript.is_match(path))).min()?;
        Some(Conversation { id: String::new(), transcript: Some(first) })
    })
}

/// Whether the user has told the CLI to trust this repository, in its main checkout or in another of its worktrees,
/// and has said nothing against the main checkout or this folder.
pub fn has_consent(definition: &Definition, home: &Path, folder: &Path, repository: &Path) -> bool {
    let Some(trust) = &definition.trust else { return false };
    let words = small_text(&home.join(&trust.file)).and_then(|text| serde_json::from_str(&text).ok());
    let words: BTreeMap<PathBuf, String> = words.unwrap_or_default();
    let is_parent = |word: &String| Some(word) == trust.parent.as_ref();
    let trusts = |word: &String| *word == trust.folder || is_parent(word);
    // The entry nearest to a folder speaks for it.
    let word_on = |folder: &Path| {
        let covers = |(path, word): &(&PathBuf, &String)| {
            folder.starts_with(path.parent().filter(|_| is_parent(word)).unwrap_or(path))
        };
        words.iter().filter(covers).max_by_key(|(path, _)| path.as_os_str().len()).map(|(_, word)| trusts(word))
    };
    // Git's own list is asked, since any folder can claim to be a worktree.
    let is_worktree = |path: &Path| {
        let links = matching(repository, ".git/worktrees/*/gitdir");
        links.iter().filter_map(|link| small_text(link)).any(|link| Path::new(&link) == path.join(".git"))
    };
    let of_sibling = || words.iter().any(|(path, word)| trusts(word) && is_worktree(path));
    word_on(folder).is_none() && word_on(repository).unwrap_or_else(of_sibling)
}

fn folder_of(rules: &Conversations, transcript: &Path) -> Option<PathBuf> {
    small_text(&transcript.parent()?.join(rules.folder_file.as_ref()?)).map(PathBuf::from)
}

/// A file that cannot be read says nothing.
fn small_text(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|metadata| metadata.is_file() && metadata.len() <= MOST_BYTES)?;
    Some(fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}').trim().to_owned())
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

/// The files under a folder that fit a pattern in which `*` stands for part of one name.
fn matching(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let descend = |folders: Vec<PathBuf>, step: &str| match Glob::new(step).ok().filter(|_| step.contains('*')) {
        None => folders.iter().map(|folder| folder.join(step)).collect(),
        Some(glob) => {
            let (matcher, entries) =
                (glob.compile_matcher(), folders.iter().flat_map(fs::read_dir).flatten().flatten());
            entries.filter(|entry| matcher.is_match(entry.file_name())).map(|entry| entry.path()).collect()
        }
    };
    pattern.split('/').fold(vec![root.to_owned()], descend).into_iter().filter(|path| path.is_file()).collect()
}
