//! Where the files are: the user's in the configuration directory, the built-in ones in the binary.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::error::{ConfigError, plain, unknown};
use super::source::{Field, Source};

/// In bytes. A theme that sets all 256 colours takes about 12 KB.
const LARGEST_FILE: u64 = 256 * 1024;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// One kind of named file.
pub(super) struct Kind {
    noun: &'static str,
    folder: &'static str,
    built_in: Dir<'static>,
    pub default: &'static str,
}

pub(super) static THEMES: Kind =
    Kind { noun: "theme", folder: "themes", built_in: include_dir!("$CARGO_MANIFEST_DIR/themes"), default: "dusk" };

pub(super) static KEYMAPS: Kind = Kind {
    noun: "keymap",
    folder: "keymaps",
    built_in: include_dir!("$CARGO_MANIFEST_DIR/keymaps"),
    default: if cfg!(target_os = "macos") { "macos" } else { "default" },
};

/// The files of one kind that can be chosen. None is read until it is.
pub(super) struct Shelf {
    kind: &'static Kind,
    /// By plain name.
    entries: BTreeMap<String, Entry>,
}

struct Entry {
    name: String,
    path: PathBuf,
    built_in: Option<&'static str>,
}

impl Shelf {
    /// A user's file replaces the built-in one of its name.
    pub fn list(kind: &'static Kind, directory: Option<&Path>) -> Result<Self, ConfigError> {
        let built_in =
            kind.built_in.files().map(|file| (Path::new(kind.folder).join(file.path()), file.contents_utf8()));
        let own = directory.map(|directory| toml_files(&directory.join(kind.folder))).transpose()?.unwrap_or_default();
        let entries = built_in.chain(own.into_iter().map(|path| (path, None))).filter_map(|(path, built_in)| {
            let name = name_of(&path)?.to_owned();
            Some((plain(&name), Entry { name, path, built_in }))
        });
        Ok(Self { kind, entries: entries.collect() })
    }

    pub fn names(&self) -> Vec<String> {
        self.entries.values().map(|entry| entry.name.clone()).collect()
    }

    /// The name and content of the file that a setting names, or of the default.
    pub fn open(&self, choice: &Field) -> Result<(String, Source), ConfigError> {
        let name = choice.text()?.unwrap_or(self.kind.default);
        let entry = self.entries.get(plain(name).trim_end_matches(".toml"));
        let entry = entry.ok_or_else(|| choice.error(unknown(self.kind.noun, name, &self.names())))?;
        let text = match entry.built_in {
            Some(text) => text.to_owned(),
            None => read(&entry.path)?.ok_or_else(|| ConfigError::new(&entry.path, "the link leads to no file"))?,
        };
        Ok((entry.name.clone(), Source::parse(&entry.path, &text)?))
    }
}

pub fn config_file(config_directory: &Path) -> PathBuf {
    config_directory.join("config.toml")
}

/// The directories in which a change can change the settings; none needs watching recursively. One that does not
/// exist is stood in for by its nearest ancestor, so ask again after each change.
pub fn watched_paths(config_directory: &Path) -> Vec<PathBuf> {
    let mut folders = BTreeSet::from([config_directory.to_owned()]);
    let mut files = vec![config_file(config_directory)];
    for folder in [&THEMES, &KEYMAPS].map(|kind| config_directory.join(kind.folder)) {
        // `load` reports a folder that cannot be listed.
        files.extend(toml_files(&folder).unwrap_or_default());
        folders.insert(folder);
    }
    folders.extend(files.iter().flat_map(|file| link_chain(file)).filter_map(|step| step.parent().map(Path::to_owned)));
    let existing =
        |folder: &PathBuf| folder.ancestors().filter_map(|path| path.canonicalize().ok()).find(|path| path.is_dir());
    folders.iter().filter_map(existing).collect::<BTreeSet<_>>().into_iter().collect()
}

/// A path, and each one that it leads to as a link. The last need not exist.
pub(super) fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), target).take(MOST_LINKS + 1)
}

/// `None` for a file that does not exist.
pub(super) fn read(path: &Path) -> Result<Option<String>, ConfigError> {
    let failed = |error| ConfigError::new(path, format_args!("cannot read the file: {error}"));
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other.map_err(failed)?,
    };
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(ConfigError::new(path, "this is not a regular file"));
    }
    check_size(path, metadata.len())?;
    String::from_utf8(fs::read(path).map_err(failed)?).map(Some).map_err(|error| {
        let problem = ConfigError::new(path, "the text is not UTF-8; save the file as UTF-8");
        problem.at(error.as_bytes(), error.utf8_error().valid_up_to())
    })
}

pub(super) fn check_size(path: &Path, bytes: u64) -> Result<(), ConfigError> {
    if bytes > LARGEST_FILE {
        return Err(ConfigError::new(path, format_args!("the file is larger than {} KiB", LARGEST_FILE / 1024)));
    }
    Ok(())
}

pub(super) fn toml_files(folder: &Path) -> Result<Vec<PathBuf>, ConfigError> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match listed {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        other => other.map_err(|error| ConfigError::new(folder, format_args!("cannot list the folder: {error}")))?,
    };
    paths.retain(|path| name_of(path).is_some());
    paths.sort();
    Ok(paths)
}

/// Editors keep their locks and drafts in hidden files.
pub(super) fn name_of(path: &Path) -> Option<&str> {
    let is_toml = path.extension()?.eq_ignore_ascii_case("toml");
    path.file_stem()?.to_str().filter(|name| is_toml && !name.starts_with('.') && !name.contains(char::is_control))
}
