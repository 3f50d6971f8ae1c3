//! Reads `config.toml`, and the theme and keymap that it names.

use std::ops::RangeInclusive;
use std::path::Path;

use super::error::ConfigError;
use super::files::{self, KEYMAPS, Shelf, THEMES, config_file};
use super::source::{Field, Source};
use super::{Font, Sessions, Settings, Terminal, approvals, keymap, theme};

/// In points.
pub const FONT_SIZES: RangeInclusive<f32> = 4.0..=96.0;
pub const SCROLLBACK_LINES: RangeInclusive<usize> = 0..=1_000_000;
const SLEEP_MINUTES: RangeInclusive<usize> = 0..=100_000;
const DEFAULT_FONT_SIZE: f32 = 10.0;
const DEFAULT_SCROLLBACK: usize = 10_000;

/// A missing directory or file gives the defaults.
pub fn load(config_directory: &Path) -> Result<Settings, ConfigError> {
    let path = config_file(config_directory);
    resolve(&Source::parse(&path, &files::read(&path)?.unwrap_or_default())?, Some(config_directory))
}

/// Reads no file.
impl Default for Settings {
    fn default() -> Self {
        let settings = Source::parse(Path::new(""), "").and_then(|empty| resolve(&empty, None));
        settings.expect("tests load every built-in theme and keymap")
    }
}

pub(super) fn resolve(config: &Source, directory: Option<&Path>) -> Result<Settings, ConfigError> {
    let root = config.root();
    refuse_misplaced_keys(&root)?;
    let [theme, keymap, prefix, font, terminal, keys, sessions, approvals] = root.only(TOP_KEYS)?;
    let [agent, sleep_after, resume_all, notifications] = sessions.only(SESSION_KEYS)?;
    let [family, size] = font.only(FONT_KEYS)?;
    let [scrollback, shell] = terminal.only(TERMINAL_KEYS)?;
    let (themes, keymaps) = (Shelf::list(&THEMES, directory)?, Shelf::list(&KEYMAPS, directory)?);
    let ((theme_name, theme), (keymap_name, keymap)) = (themes.open(&theme)?, keymaps.open(&keymap)?);
    Ok(Settings {
        font: Font {
            family: family.text()?.filter(|family| !family.is_empty()).map(str::to_owned),
            size: size.number(FONT_SIZES)?.unwrap_or(DEFAULT_FONT_SIZE),
        },
        terminal: Terminal {
            scrollback: scrollback.count(SCROLLBACK_LINES)?.unwrap_or(DEFAULT_SCROLLBACK),
            shell: command(&shell)?,
        },
        sessions: Sessions {
            agent: agent.text()?.filter(|agent| !agent.is_empty()).map(str::to_lowercase),
            sleep_after: sleep_after.count(SLEEP_MINUTES)?.unwrap_or(0),
            resume_all: resume_all.flag()?.unwrap_or(false),
            notifications: notifications.flag()?.unwrap_or(true),
        },
        approvals: approvals::read(&approvals)?,
        theme: theme::read(theme_name, &theme)?,
        keymap: keymap::read(keymap_name, &keymap, &prefix, &keys)?,
        theme_names: themes.names(),
        keymap_names: keymaps.names(),
    })
}

const TOP_KEYS: [&str; 8] = ["theme", "keymap", "prefix", "font", "terminal", "keys", "sessions", "approvals"];
const SESSION_KEYS: [&str; 4] = ["agent", "sleep_after", "resume_all", "notifications"];
const FONT_KEYS: [&str; 2] = ["family", "size"];
const TERMINAL_KEYS: [&str; 2] = ["scrollback", "shell"];

/// A line added at the end of a file lands in the last table. "Unknown key" would not tell its writer what to do.
fn refuse_misplaced_keys(root: &Field) -> Result<(), ConfigError> {
    let homes: [(&str, &[&str]); 5] = [
        ("", &TOP_KEYS[..3]),
        ("font", &FONT_KEYS),
        ("terminal", &TERMINAL_KEYS),
        ("sessions", &SESSION_KEYS),
        ("approvals", &approvals::KEYS),
    ];
    let check = |table: &str, entry: &Field| {
        let home = homes.iter().find(|(_, keys)| keys.iter().any(|key| key.eq_ignore_ascii_case(&entry.key)));
        match home.map(|(home, _)| *home).filter(|home| !entry.is_table() && !home.eq_ignore_ascii_case(table)) {
            None => Ok(()),
            Some("") => {
                Err(entry.error(format_args!("{} belongs at the top of the file, above every [table]", entry.key)))
            }
            Some(home) => Err(entry.error(format_args!("{} belongs under [{home}]", entry.key))),
        }
    };
    for entry in root.entries()? {
        check("", &entry)?;
        if entry.is_table() {
            entry.entries()?.iter().try_for_each(|inner| check(&entry.key, inner))?;
        }
    }
    Ok(())
}

fn command(field: &Field) -> Result<Vec<String>, ConfigError> {
    let wrong = || field.expected(r#"a program, or a list such as ["zsh", "-l"]"#);
    let words = match field.as_text() {
        Some("") => Vec::new(),
        // No shell splits this text, so an option in it would become part of the program's name.
        Some(program) if program.contains(" -") => return Err(wrong()),
        Some(program) => vec![program.to_owned()],
        None => {
            let elements = field.elements().map_err(|_| wrong())?;
            let words = elements.iter().map(|word| word.as_exact_text().map(str::to_owned));
            words.collect::<Option<_>>().ok_or_else(wrong)?
        }
    };
    let can_run = words.first().is_none_or(|program| !program.is_empty()) && !words.concat().contains('\0');
    if can_run { Ok(words) } else { Err(wrong()) }
}
