//! Launch profiles: where their files are, and which of several with one name counts.

mod read;
mod save;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

pub use self::save::{delete, save};
use super::error::{ConfigError, plain, unknown};
use super::files::{self, name_of, toml_files};
use super::repository::{self, hides_text};
use super::source::BYTE_ORDER_MARK;
use crate::model::profile::{Profile, ProfileOffer, Source};

const FOLDER: &str = "profiles";
const MOST_FILES: usize = 500;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/profiles");

/// A workspace's folder, with the digests that the user has trusted there, by `key`.
pub struct Trust<'workspace> {
    pub folder: &'workspace Path,
    pub digests: &'workspace BTreeMap<String, String>,
}

pub fn own_folder(config_directory: &Path) -> PathBuf {
    config_directory.join(FOLDER)
}

pub fn repository_folder(folder: &Path) -> PathBuf {
    folder.join(repository::FOLDER).join(FOLDER)
}

/// The form in which names are compared.
pub fn key(name: &str) -> String {
    plain(name).trim_end_matches(".toml").into()
}

/// By name, the one that counts. After those come the repository's that would hide one, were they trusted.
pub fn offers(config_directory: &Path, repository: Option<Trust>) -> Result<Vec<ProfileOffer>, ConfigError> {
    let mut offers = BTreeMap::new();
    for (name, path, text) in built_in() {
        offers.insert(key(name), offer(name, Source::BuiltIn, read::profile(&path, name, text)));
    }
    for File { name, path, text } in files_in(&own_folder(config_directory))? {
        let profile = text.and_then(|text| read::profile(&path, &name, &text));
        offers.insert(key(&name), offer(&name, Source::User(path), profile));
    }
    let mut hidden = Vec::new();
    if let Some(Trust { folder, digests }) = repository {
        for File { name, path, text } in files_in(&repository_folder(folder))? {
            let profile = text.clone().and_then(|text| read_foreign(&path, &name, &text));
            let (text, key) = (text.unwrap_or_default(), key(&name));
            let digest = digest(&text);
            let trusted = digests.get(&key) == Some(&digest);
            let offer = offer(&name, Source::Repository { path, text, digest, trusted }, profile);
            if trusted || !offers.contains_key(&key) {
                offers.insert(key, offer);
            } else {
                hidden.push(offer);
            }
        }
    }
    Ok(offers.into_values().chain(hidden).collect())
}

/// Those of this name, of which the first counts.
pub fn named<'all>(offers: &'all [ProfileOffer], name: &str) -> Result<Vec<&'all ProfileOffer>, String> {
    let wanted = key(name);
    let found: Vec<_> = offers.iter().filter(|offer| key(&offer.name) == wanted).collect();
    if found.is_empty() {
        return Err(unknown("profile", name, &offers.iter().map(|offer| &offer.name).collect::<Vec<_>>()));
    }
    Ok(found)
}

/// The path, text and digest of the repository's profile of this name, if that can be trusted.
pub fn foreign<'all>(offers: &'all [ProfileOffer], name: &str) -> Result<(&'all Path, &'all str, &'all str), String> {
    let found = named(offers, name)?.into_iter().find_map(|offer| match &offer.source {
        Source::Repository { path, text, digest, .. } => Some((&offer.profile, (&**path, &**text, &**digest))),
        _ => None,
    });
    let (profile, file) = found.ok_or_else(|| format!("{name} is not the repository's, so it needs no trust"))?;
    profile.as_ref().map(|_| file).map_err(String::clone)
}

/// All of an offer's file.
pub fn text_of(offer: &ProfileOffer) -> Result<String, ConfigError> {
    match &offer.source {
        Source::BuiltIn => Ok(built_in_text(&offer.name).unwrap_or_default().into()),
        Source::User(path) => open(path),
        Source::Repository { text, .. } => Ok(text.clone()),
    }
}

fn offer(name: &str, source: Source, profile: Result<Profile, ConfigError>) -> ProfileOffer {
    ProfileOffer { name: name.into(), source, profile: profile.map_err(|error| error.to_string()) }
}

fn built_in() -> impl Iterator<Item = (&'static str, PathBuf, &'static str)> {
    let read = |file: &'static include_dir::File| {
        Some((name_of(file.path())?, Path::new(FOLDER).join(file.path()), file.contents_utf8()?))
    };
    BUILT_IN.files().filter_map(read)
}

fn built_in_text(name: &str) -> Option<&'static str> {
    built_in().find(|(each, ..)| key(each) == key(name)).map(|(.., text)| text)
}

struct File {
    name: String,
    path: PathBuf,
    text: Result<String, ConfigError>,
}

fn files_in(folder: &Path) -> Result<impl Iterator<Item = File> + use<>, ConfigError> {
    let paths = toml_files(folder)?;
    if paths.len() > MOST_FILES {
        return Err(ConfigError::new(folder, format_args!("the folder has more than {MOST_FILES} profiles")));
    }
    let mut files = BTreeMap::<_, File>::new();
    for (name, path) in paths.iter().filter_map(|path| Some((name_of(path)?, path))) {
        let text = match files.get(&key(name)) {
            Some(twin) => Err(ConfigError::new(path, format_args!("{:?} has the same name; rename one", twin.path))),
            None => open(path),
        };
        files.insert(key(name), File { name: name.into(), path: path.clone(), text });
    }
    Ok(files.into_values())
}

fn open(path: &Path) -> Result<String, ConfigError> {
    files::read(path)?.map(|text| clean(&text)).ok_or_else(|| ConfigError::new(path, "the link leads to no file"))
}

/// The same whichever system has checked the file out.
fn clean(text: &str) -> String {
    text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n")
}

fn digest(clean_text: &str) -> String {
    Sha256::digest(clean_text).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn read_foreign(path: &Path, name: &str, text: &str) -> Result<Profile, ConfigError> {
    match text.char_indices().find(|(_, character)| hides_text(*character)) {
        Some((at, character)) => {
            let cause = format!("the character {} cannot be seen, so it cannot be trusted", character.escape_unicode());
            Err(ConfigError::new(path, cause).at(text.as_bytes(), at))
        }
        None => read::profile(path, name, text),
    }
}
