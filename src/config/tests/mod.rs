//! Tests through real files in a scratch directory.

mod keymaps;
mod loading;
mod saving;
mod themes;

use std::fs;

use tempfile::TempDir;

use super::{Settings, load};

const MANUAL: &str = include_str!("../../../docs/configuration.md");

pub(super) fn directory(files: &[(&str, &str)]) -> TempDir {
    let directory = TempDir::new().unwrap();
    for (name, text) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    directory
}

fn settings(config: &str) -> Settings {
    load(directory(&[("config.toml", config)]).path()).unwrap()
}

/// The error, with its path counted from the directory.
fn problem(directory: &TempDir) -> String {
    let error = load(directory.path()).unwrap_err().to_string();
    error.strip_prefix(&format!("{}/", directory.path().display())).unwrap().to_owned()
}

/// The manual's example that starts with a comment naming `file`.
fn example(file: &str) -> &'static str {
    let start = MANUAL.find(&format!("```toml\n# {file}\n")).unwrap() + "```toml\n".len();
    MANUAL[start..].split("```").next().unwrap()
}
