//! `muster config`. It reads the files itself, so it works whatever state the daemon is in.

use anyhow::Result;

use super::output::{print_json, print_table};
use crate::base::paths::Paths;
use crate::config;

pub fn check(paths: &Paths, json: bool) -> Result<()> {
    let settings = config::load(&paths.config_directory)?;
    if json {
        return print_json(&settings);
    }
    let shell = Some(settings.terminal.shell.join(" ")).filter(|shell| !shell.is_empty());
    print_table([
        ["folder".into(), paths.config_directory.display().to_string()],
        ["theme".into(), settings.theme.name],
        ["keymap".into(), settings.keymap.name],
        ["font.family".into(), settings.font.family.unwrap_or_else(|| "(built in)".into())],
        ["font.size".into(), settings.font.size.to_string()],
        ["terminal.scrollback".into(), settings.terminal.scrollback.to_string()],
        ["terminal.shell".into(), shell.unwrap_or_else(|| "($SHELL)".into())],
    ])
}
