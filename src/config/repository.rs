//! What a repository asks of Muster, in `.muster/config.toml`. None of it acts until the user has trusted it.

use std::path::Path;

use super::error::ConfigError;
use super::files;
use super::source::Source;
use crate::base::text::reorders;

pub const FOLDER: &str = ".muster";

/// The shell line to run in each new worktree.
pub fn setup_command(folder: &Path) -> Result<Option<String>, ConfigError> {
    let path = folder.join(FOLDER).join("config.toml");
    let source = Source::parse(&path, &files::read(&path)?.unwrap_or_default().replace("\r\n", "\n"))?;
    let [worktree] = source.root().only(["worktree"])?;
    let [setup] = worktree.only(["setup"])?;
    let command = setup.text()?.filter(|command| !command.is_empty());
    if command.is_some_and(|command| command.contains(hides_text)) {
        return Err(setup.error("setup has a control character"));
    }
    Ok(command.map(str::to_owned))
}

/// The user agrees to what they see, so nothing in it may be invisible or reorder the rest. Models read tag characters.
pub fn hides_text(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || reorders(character)
        || matches!(character, '\u{e0000}'..='\u{e007f}')
}
