//! Writes settings to `config.toml`, and leaves the rest of the file as its owner wrote it.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, TableLike, Value};

use super::Change;
use super::error::{ConfigError, plain};
use super::files::{self, config_file, link_chain};
use super::load::resolve;
use super::source::{BYTE_ORDER_MARK, Source};

/// Writes all changes or none. A file that would not load afterwards is left alone, and the error says why.
pub fn save_changes(config_directory: &Path, changes: &[Change]) -> Result<(), ConfigError> {
    let path = config_file(config_directory);
    let before = files::read(&path)?.unwrap_or_default();
    let mut document = Source::parse(&path, &before.replace("\r\n", "\n"))?.into_editable();
    for change in changes {
        apply(&mut document, change);
    }
    let after = dressed_like(&before, &document.to_string());
    if let Err(problem) = resolve(&Source::parse(&path, &after)?, Some(config_directory)) {
        // The text that the line counts in is not the one on disk.
        let on_disk = super::load(config_directory).err().filter(|old| old.cause == problem.cause);
        let line = problem.line.filter(|_| problem.path != path);
        return Err(on_disk.unwrap_or(ConfigError { line, ..problem }));
    }
    if after == before {
        return Ok(());
    }
    let target = link_chain(&path).last().unwrap_or(path);
    replace(&target, &after).map_err(|error| ConfigError::new(&target, format_args!("cannot write the file: {error}")))
}

/// With the line ends and the byte order mark of the earlier text.
pub(super) fn dressed_like(before: &str, text: &str) -> String {
    let mut after = if before.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into() };
    if before.starts_with(BYTE_ORDER_MARK) {
        after.insert(0, BYTE_ORDER_MARK);
    }
    after
}

fn apply(document: &mut DocumentMut, change: &Change) {
    let count = |count: usize| i64::try_from(count).unwrap_or(i64::MAX).into();
    let (table, key, value): (_, _, Value) = match change {
        Change::Theme(name) => (None, "theme", name.into()),
        Change::Keymap(name) => (None, "keymap", name.into()),
        // Removing the key would take its comments along.
        Change::FontFamily(family) => (Some("font"), "family", family.as_deref().unwrap_or_default().into()),
        // Widening alone would write 10.1 as 10.100000381469727.
        Change::FontSize(size) => (Some("font"), "size", ((f64::from(*size) * 100.0).round() / 100.0).into()),
        Change::Scrollback(lines) => (Some("terminal"), "scrollback", count(*lines)),
        Change::Approvals(level) => (Some("approvals"), "level", <&str>::from(level).into()),
        Change::Allow(rules) => (Some("approvals"), "allow", rules.iter().collect()),
        Change::Deny(rules) => (Some("approvals"), "deny", rules.iter().collect()),
        Change::SleepAfter(minutes) => (Some("sessions"), "sleep_after", count(*minutes)),
        Change::ResumeAll(all) => (Some("sessions"), "resume_all", (*all).into()),
        Change::Notifications(shown) => (Some("sessions"), "notifications", (*shown).into()),
    };
    let table = match table {
        Some(name) => slot(document.as_table_mut(), name, toml_edit::table()),
        None => document.as_item_mut(),
    };
    // Where a table is something else, the check before writing says so.
    let Some(table) = table.as_table_like_mut() else { return };
    if let Value::Array(new) = &value
        && let Some(old) = slot(table, key, value.clone().into()).as_array_mut()
    {
        // Elements that stay keep their comments.
        let holds = |list: &Array, wanted: &Value| list.iter().any(|each| each.as_str() == wanted.as_str());
        old.retain(|element| holds(new, element));
        let added: Vec<_> = new.iter().filter(|element| !holds(old, element)).filter_map(Value::as_str).collect();
        return old.extend(added);
    }
    set(table, key, value);
}

/// The comments around the old value stay.
pub(super) fn set(table: &mut dyn TableLike, key: &str, value: Value) {
    if let Some(old) = slot(table, key, value.clone().into()).as_value_mut() {
        let comments = old.decor().clone();
        *old = value;
        *old.decor_mut() = comments;
    }
}

/// The entry for a key in whatever letter case the file has it.
pub(super) fn slot<'a>(table: &'a mut dyn TableLike, key: &str, default: Item) -> &'a mut Item {
    let written =
        table.iter().map(|(written, _)| written).find(|written| plain(written) == plain(key)).unwrap_or(key).to_owned();
    table.entry(&written).or_insert(default)
}

/// A reader sees the old file or the new one, also after a crash.
pub(super) fn replace(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    if path.try_exists()? {
        let permissions = fs::metadata(path)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        draft.as_file().set_permissions(permissions)?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
