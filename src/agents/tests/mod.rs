//! Definitions, launches and hooks, with no CLI. The real ones are driven by `tests/suite/agents`.

mod definitions;
mod hooks;
mod launches;
mod teams;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::catalog::Catalog;
use super::definition::Definition;

pub fn built_in(name: &str) -> Arc<Definition> {
    Catalog::built_in().get(name).unwrap()
}

fn write(folder: &Path, path: &str, text: &str) -> PathBuf {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}
