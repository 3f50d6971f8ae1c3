//! The files that describe agent CLIs. What is in them is the business of `agents`.

use std::path::Path;

use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;

use super::error::{ConfigError, plain, unknown};
use super::files::{name_of, read, toml_files};
use super::source::Source;
use super::typed::read_table;

const FOLDER: &str = "agents";
/// Names a built-in definition, which gives each top-level key that the file lacks.
const LIKE: &str = "like";

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/agents");

/// Each by its name in lower case. One that is broken spoils no other.
pub type AgentFiles<T> = Vec<(String, Result<T, ConfigError>)>;

pub fn built_in_agents<T: DeserializeOwned>() -> AgentFiles<T> {
    built_in().map(|(name, source)| (name.to_owned(), source().and_then(resolve))).collect()
}

pub fn own_agents<T: DeserializeOwned>(config_directory: &Path) -> Result<AgentFiles<T>, ConfigError> {
    let open = |path: &Path| {
        let text = read(path)?.ok_or_else(|| ConfigError::new(path, "the link leads to no file"))?;
        resolve(Source::parse(path, &text)?)
    };
    let paths = toml_files(&config_directory.join(FOLDER))?;
    Ok(paths.iter().filter_map(|path| Some((name_of(path)?.to_lowercase(), open(path)))).collect())
}

/// The text of a file that lies beside the built-in definitions, such as a plugin.
pub fn built_in_agent_file(name: &str) -> Option<&'static str> {
    BUILT_IN.get_file(name)?.contents_utf8()
}

fn built_in() -> impl Iterator<Item = (&'static str, impl Fn() -> Result<Source, ConfigError>)> {
    BUILT_IN.files().filter_map(|file| {
        let (name, text) = (name_of(file.path())?, file.contents_utf8()?);
        Some((name, move || Source::parse(&Path::new(FOLDER).join(file.path()), text)))
    })
}

fn resolve<T: DeserializeOwned>(source: Source) -> Result<T, ConfigError> {
    let mut sources = vec![source];
    while let Some(base) = sources.last().map(base_of).transpose()?.flatten() {
        sources.push(base);
    }
    let (mut entries, mut keys) = (Vec::new(), vec![LIKE.to_owned()]);
    for source in &sources {
        let mut own = source.root().entries()?;
        own.retain(|entry| !keys.contains(&plain(&entry.key)));
        keys.extend(own.iter().map(|entry| plain(&entry.key)));
        entries.extend(own);
    }
    read_table(&sources[0].root(), entries)
}

fn base_of(source: &Source) -> Result<Option<Source>, ConfigError> {
    let ([like], _) = source.root().sort([LIKE])?;
    let Some(wanted) = like.text()? else { return Ok(None) };
    match built_in().find(|(name, _)| *name == plain(wanted)) {
        Some((_, source)) => source().map(Some),
        None => Err(like.error(unknown("agent", wanted, &built_in().map(|(name, _)| name).collect::<Vec<_>>()))),
    }
}
