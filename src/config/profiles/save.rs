//! Writes a profile's file, and leaves all that has not changed as its owner wrote it.

use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::{ArrayOfTables, DocumentMut, Item, TableLike, Value};

use super::read::{self, LAYOUT, STARTS, WORKTREES};
use super::{built_in_text, clean, digest, key, own_folder};
use crate::config::error::{ConfigError, plain};
use crate::config::files::{self, link_chain, name_of, toml_files};
use crate::config::save::{dressed_like, replace, set, slot};
use crate::config::source::Source;
use crate::model::profile::{ExtraPane, Profile, Role, Rules};

const LONGEST_FILE_NAME: usize = 64;
/// The keys whose words mean the same in any letter case.
const CASELESS: [&str; 5] = ["lead", "layout", "worktree", "start", "capabilities"];

type Entries = Vec<(&'static str, Value)>;

/// `replaces` is the name that the profile had. Gives the digest of what was written.
pub fn save(folder: &Path, replaces: Option<&str>, profile: &Profile) -> Result<String, ConfigError> {
    let old = replaces.map(|name| find(folder, name)).transpose()?.flatten();
    let path = place(folder, old.as_deref(), &profile.name)?;
    profile.check().map_err(|fault| ConfigError::new(&path, fault.cause))?;
    if let Some(role) = profile.roles.iter().find(|role| !role.choice.servers.is_empty()) {
        return Err(ConfigError::new(&path, format_args!("a profile cannot hold the MCP servers of {}", role.name)));
    }
    let before = match &old {
        Some(old) => files::read(old)?.unwrap_or_default(),
        None => replaces.and_then(built_in_text).unwrap_or_default().into(),
    };
    let mut document = Source::parse(old.as_ref().unwrap_or(&path), &clean(&before))?.into_editable();
    edit(&mut document, profile);
    let text = document.to_string();
    // The text that a line would count in is not the one on disk.
    read::profile(&path, &profile.name, &text).map_err(|error| ConfigError { line: None, ..error })?;
    let after = dressed_like(&before, &text);
    files::check_size(&path, after.len() as u64)?;

    let failed = |error| ConfigError::new(&path, format_args!("cannot write the file: {error}"));
    if after != before || old.is_none() {
        let target = old.as_deref().and_then(|old| link_chain(old).last());
        replace(target.as_ref().unwrap_or(&path), &after).map_err(failed)?;
    }
    old.map_or(Ok(()), |old| fs::rename(old, &path)).map_err(failed)?;
    Ok(digest(&clean(&after)))
}

pub fn delete(config_directory: &Path, name: &str) -> Result<(), ConfigError> {
    let folder = own_folder(config_directory);
    let missing = || ConfigError::new(&folder, format_args!("you have no profile {name:?} of your own"));
    let path = find(&folder, name)?.ok_or_else(missing)?;
    fs::remove_file(&path).map_err(|error| ConfigError::new(&path, format_args!("cannot delete the file: {error}")))
}

fn find(folder: &Path, name: &str) -> Result<Option<PathBuf>, ConfigError> {
    Ok(toml_files(folder)?.into_iter().find(|path| name_of(path).is_some_and(|each| key(each) == key(name))))
}

/// The file for a name, which may be the old one but no other that exists.
fn place(folder: &Path, old: Option<&Path>, name: &str) -> Result<PathBuf, ConfigError> {
    if let Some(old) = old.filter(|old| name_of(old) == Some(name)) {
        return Ok(old.into());
    }
    let fits = |character: char| character.is_alphanumeric() || "-_ ".contains(character);
    if !name.starts_with(char::is_alphanumeric) || !name.chars().all(fits) || name.len() > LONGEST_FILE_NAME {
        let rule = format!("up to {LONGEST_FILE_NAME} letters, digits, blanks, - and _");
        return Err(ConfigError::new(folder, format_args!("a profile's name has {rule}, unlike {name:?}")));
    }
    match find(folder, name)?.filter(|other| Some(other.as_path()) != old) {
        Some(other) => Err(ConfigError::new(&other, "there is a profile of this name already")),
        None => Ok(folder.join(format!("{}.toml", name.trim_end()))),
    }
}

fn edit(document: &mut DocumentMut, profile: &Profile) {
    let first = profile.roles.first().map(|role| role.name.clone()).unwrap_or_default();
    let usual =
        Profile { description: String::new(), rules: Rules::default(), lead: first, layout: LAYOUT, ..profile.clone() };
    put(document.as_table_mut(), top_entries(profile), &top_entries(&usual));
    let roles = profile.roles.iter().map(role_entries).collect();
    put_tables(document, "member", roles, &role_entries(&Role::default()));
    let panes = profile.panes.iter().map(pane_entries).collect();
    put_tables(document, "pane", panes, &pane_entries(&ExtraPane::default()));
}

fn top_entries(Profile { description, lead, layout, rules, .. }: &Profile) -> Entries {
    let Rules { native, delegate_only, blocking_waits, wait_before_stop, longest_exchange } = *rules;
    vec![
        ("description", description.trim().into()),
        ("lead", lead.into()),
        ("layout", <&str>::from(layout).into()),
        ("native", native.into()),
        ("delegate_only", delegate_only.into()),
        ("blocking_waits", blocking_waits.into()),
        ("wait_before_stop", wait_before_stop.into()),
        ("longest_exchange", i64::from(longest_exchange).into()),
    ]
}

fn role_entries(Role { name, choice, replicas, capabilities, own_worktree, lazy }: &Role) -> Entries {
    // Removing a key would take its comments along, so none is written as blank.
    let text = |text: &Option<String>| text.as_deref().unwrap_or_default().trim().replace("\r\n", "\n").into();
    vec![
        ("name", name.into()),
        ("agent", choice.agent.trim().into()),
        ("model", text(&choice.model)),
        ("effort", text(&choice.effort)),
        ("mode", text(&choice.mode)),
        ("arguments", choice.arguments.iter().collect()),
        ("replicas", i64::from(*replicas).into()),
        ("capabilities", capabilities.iter().collect()),
        ("worktree", WORKTREES[usize::from(*own_worktree)].into()),
        ("start", STARTS[usize::from(*lazy)].into()),
        ("prompt", text(&choice.instructions)),
    ]
}

fn pane_entries(ExtraPane { name, command }: &ExtraPane) -> Entries {
    vec![("name", name.into()), ("command", command.trim().into())]
}

/// Writes the entries that the table does not mean already. A key that it lacks has its `usual` value.
fn put(table: &mut dyn TableLike, entries: Entries, usual: &Entries) {
    for ((key, value), (_, usual)) in entries.into_iter().zip(usual) {
        let stays = written(table, key).map_or(Some(usual), Item::as_value).is_some_and(|old| means(key, old, &value));
        if !stays {
            set(table, key, value);
        }
    }
}

fn written<'table>(table: &'table dyn TableLike, key: &str) -> Option<&'table Item> {
    table.iter().find(|(each, _)| plain(each) == plain(key)).map(|(_, item)| item)
}

fn means(key: &str, old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| means(key, old, new))
        }
        (Value::String(old), Value::String(new)) => match (old.value(), new.value()) {
            (old, new) if key == "arguments" => old == new,
            (old, new) if CASELESS.contains(&key) => old.trim().eq_ignore_ascii_case(new),
            (old, new) => old.trim() == new,
        },
        (Value::Integer(old), Value::Integer(new)) => old.value() == new.value(),
        _ => old.as_bool().is_some_and(|old| Some(old) == new.as_bool()),
    }
}

/// Each table goes to the entries of its name, with its comments. The list keeps its form, inline or not.
fn put_tables(document: &mut DocumentMut, key: &str, wanted: Vec<Entries>, usual: &Entries) {
    if wanted.is_empty() && written(document.as_table(), key).is_none() {
        return;
    }
    let list = slot(document.as_table_mut(), key, toml_edit::array());
    let old: Vec<Item> = match &*list {
        Item::ArrayOfTables(tables) => tables.iter().cloned().map(Item::Table).collect(),
        other => other.as_array().into_iter().flatten().cloned().map(Item::Value).collect(),
    };
    let positions: Vec<_> = old.iter().filter_map(|item| item.as_table()?.position()).collect();
    let tables = pair(old, &wanted).into_iter().zip(wanted).map(|(old, entries)| {
        let mut item = old.filter(Item::is_table_like).unwrap_or_else(toml_edit::table);
        item.as_table_like_mut().into_iter().for_each(|table| put(table, entries.clone(), usual));
        item
    });
    if let Some(inline) = list.as_array_mut() {
        inline.clear();
        return tables.filter_map(|item| item.into_value().ok()).for_each(|value| inline.push_formatted(value));
    }
    let mut tables: ArrayOfTables = tables.filter_map(|item| item.into_table().ok()).collect();
    for (index, table) in tables.iter_mut().enumerate() {
        table.set_position(positions.get(index).copied());
    }
    *list = Item::ArrayOfTables(tables);
}

/// The old table for each of the wanted ones: that of its name, or else a spare one in its place, which was renamed.
fn pair(old: Vec<Item>, wanted: &[Entries]) -> Vec<Option<Item>> {
    let name_of = |item: &Item| Some(plain(written(item.as_table_like()?, "name")?.as_str()?));
    let mut old: Vec<_> = old.into_iter().map(|item| (name_of(&item), Some(item))).collect();
    let by_name = wanted.iter().map(|entries| {
        let name = entries.first().and_then(|(_, name)| name.as_str()).map(plain);
        old.iter_mut().find(|(each, _)| *each == name)?.1.take()
    });
    let by_name: Vec<_> = by_name.collect();
    by_name.into_iter().enumerate().map(|(index, item)| item.or_else(|| old.get_mut(index)?.1.take())).collect()
}
