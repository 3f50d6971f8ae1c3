//! The commands that open a window or need its picture.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use strum::IntoEnumIterator;

use super::output::{print, print_json};
use super::{launch, unexpected_reply};
use crate::base::paths::Paths;
use crate::client::Connection;
#[cfg(feature = "gui")]
use crate::gui;
use crate::model::action::Action;
use crate::protocol::{Opening, Reply, Request};

#[cfg(not(feature = "gui"))]
mod gui {
    use super::*;

    const ABSENT: &str = "this build of Muster has no window; build it with the `gui` feature";

    pub fn run(_: Paths, _: Opening) -> Result<()> {
        anyhow::bail!(ABSENT)
    }

    pub fn screenshot(_: Connection) -> Result<Vec<u8>> {
        anyhow::bail!(ABSENT)
    }
}

pub fn open(paths: Paths, folder: Option<PathBuf>, command: Vec<OsString>) -> Result<()> {
    if let Some(folder) = &folder {
        let found = folder.metadata().with_context(|| format!("{folder:?} is neither a command nor a folder"))?;
        ensure!(found.is_dir(), "{folder:?} is a file, and Muster opens only folders");
    }
    let opening = match (command.is_empty(), &folder) {
        (false, _) => Opening::Command,
        (true, Some(_)) => Opening::Folder,
        (true, None) => Opening::Resume,
    };
    gui::run(paths, opening(launch(command, folder.as_deref())?))
}

pub fn screenshot(paths: &Paths, file: &Path) -> Result<()> {
    let mut connection = Connection::open(paths)?;
    let picture = match connection.call(Request::Screenshot)? {
        Reply::Picture(Some(picture)) => picture,
        Reply::Picture(None) => gui::screenshot(connection)?,
        _ => return Err(unexpected_reply()),
    };
    std::fs::write(file, picture).with_context(|| format!("cannot write {file:?}"))
}

pub fn list_actions(json: bool) -> Result<()> {
    let names: Vec<_> = Action::iter().map(Action::name).collect();
    if json { print_json(&names) } else { print(&(names.join("\n") + "\n")) }
}
